"""What a `?` costs a conversion, beside a twin that has the same numbers written in its place.

    twins.py SHAPEC LIBSHAPE INCLUDE FOLDER [FLAG...]

Each twin is compiled at -O2 into a library of its own, whose code and data are its size. The cost
of a call is the difference in time when the open extents are small. A library is built only if it
is older than shapec or libshape, so a second run only measures.
"""

import ctypes
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

MOST_TIME, MOST_CALL_NS, MOST_BYTES = 1.15, 30, 16 * 1024
ROUNDS, SAMPLE_SECONDS = 41, 0.001
BUFFER_BYTES = 8 << 20
IN = ctypes.create_string_buffer(bytes(range(48, 65)) * (BUFFER_BYTES // 16))  # no NaN in any type
OUT = ctypes.create_string_buffer(BUFFER_BYTES)


class Job(NamedTuple):
    """<large|small> is a number that is a `?` in the open twin. Calls are timed on the second."""
    name: str
    source: str
    target: str
    attributes: str = ""
    arguments: str = ""
    steps: str = ""


JOBS = [
    Job("crop, row stride", "u8[h: <224|2>, w: 224, c: 3] strides(h: <1920|700>, w: 3, c: 1)",
        "f32[c: 3, h: <224|2>, w: 224]"),
    Job("RGB to planes, height", "u8[h: <224|1>, w: 224, c: 3]", "f32[c: 3, h: <224|1>, w: 224]"),
    Job("normalise, any size", "u8[h: <360|2>, w: <640|64>, c: 3]",
        "f32[c: 3, h: <360|2>, w: <640|64>]", "scale(c)", ", scale, scale"),
    Job("letterbox, any size", "u8[h: <360|2>, w: <600|64>, c: 3] pitch(h: 4)",
        "f32[c: 3, h: <640|4>, w: <640|80>]", "scale(c) pad(h: 1, w: 8)", ", scale, scale, 0.5F",
        ".flip(h, c)"),
    Job("RGB to RGBA, any size", "u8[h: <480|2>, w: <640|64>, c: 3]",
        "u8[h: <480|2>, w: <640|64>, c: 4]", "pad(c: 0)", ", 255"),
    Job("mirror, two row strides", "u8[h: <480|2>, w: 640] strides(h: <704|704>, w: 1)",
        "u8[h: <480|2>, w: 640] strides(h: <768|768>, w: 1)", steps=".flip(w)"),
    Job("rotate, height", "u8[h: <480|64>, w: 80]", "u8[w: 80, h: <480|64>]", steps=".flip(h)"),
    Job("stereo to planes, length", "i16[t: <48000|128>, c: 2]", "f32[c: 2, t: <48000|128>]",
        "scale()", ", 0.5F, 0"),
    Job("f32 to f16, length", "f32[i: <100000|64>]", "f16[i: <100000|64>]"),
    Job("NCHW to NHWC, batch", "f32[n: <8|1>, c: 32, s: <784|16>]",
        "f32[n: <8|1>, s: <784|16>, c: 32]"),
    Job("blocks of 16, batch", "f32[n: <64|1>, c: 24, s: 49]",
        "f32[n: <64|1>, c: 24, s: 49] block(c: 16)"),
    Job("heads to tokens, length", "f16[head: 8, t: <512|1>, d: 64]",
        "f32[t: <512|1>, head: 8, d: 64]"),
]

NUMBER = re.compile(r"<(\d+)\|(\d+)>")

LIBRARY = """
#include "t.shape.h"
static const float scale[] = {0.5F, 0.25F, 2};
static t_target *dst;
static const SOURCE *src;

int prepare(void *out, void *in, size_t bytes, const ptrdiff_t *n) {
  int failed = 0;
  PREPARE
  return failed;
}

static __attribute__((noinline)) void convert(void) { t_job(dst, src ARGUMENTS); }

void repeat(long count) {
  while (count-- > 0) convert();
}
"""


def numbers(text: str, is_small: bool) -> list[int]:
    return [int(pair[is_small]) for pair in NUMBER.findall(text)]


def shape_source(job: Job, is_open: bool, is_small: bool) -> str:
    text = f"tensor source : {job.source};\ntensor target : {job.target};\n"
    text += f"view turned = source{job.steps};\n" if job.steps else ""
    text += f"convert job {job.attributes} : {'turned' if job.steps else 'source'} -> target;\n"
    return NUMBER.sub(lambda match: "?" if is_open else match[1 + is_small], text)


def c_source(job: Job, is_open: bool) -> str:
    """The handles get their numbers at run time, so the compiler cannot fold them."""
    lines: list[str] = []
    used = 0
    for name, side, memory in ("source", job.source, "in"), ("target", job.target, "out"):
        count = len(numbers(side, False)) if is_open else 0
        fields = "".join(f", n[{i}]" for i in range(used, used + count))
        used += count
        if count:
            lines += [f"static t_{name} {name}_handle, *{name} = &{name}_handle;",
                      f"failed |= t_{name}_init({name}, {memory}, bytes{fields});"]
        else:
            lines.append(f"t_{name} *{name} = {memory};")
    lines.append("dst = target;")
    if not job.steps:
        lines.append("src = source;")
    elif is_open:
        lines += ["static t_turned turned;", "turned = t_turned_of(source);", "src = &turned;"]
    else:
        lines.append("src = t_turned_of(source);")
    if is_open:
        lines.append(f"failed |= t_job(dst, src{job.arguments});")
    return (LIBRARY.replace("PREPARE", "\n  ".join(lines)).replace("ARGUMENTS", job.arguments)
            .replace("SOURCE", "t_turned" if job.steps else "t_source"))


def build(job: Job, is_open: bool, is_small: bool) -> Path:
    shapec, libshape, include, top, *flags = sys.argv[1:]
    folder = Path(top) / f"{JOBS.index(job)}{'open' if is_open else 'fixed'}{'small' * is_small}"
    library = folder / "t.so"
    inputs = [shapec, libshape, __file__]
    if library.exists() and all(Path(path).stat().st_mtime < library.stat().st_mtime
                                for path in inputs):
        return library
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "t.shape").write_text(shape_source(job, is_open, is_small))
    (folder / "t.c").write_text(c_source(job, is_open))
    subprocess.run([shapec, folder / "t.shape", "-o", folder / "t.shape.h"], check=True)
    subprocess.run(["cc", "-O2", "-DNDEBUG", *flags, "-shared", "-fPIC", "-I", include,
                    folder / "t.c", libshape, "-o", library], check=True)
    return library


def size_of(library: Path) -> int:
    row = subprocess.run(["size", library], capture_output=True, check=True).stdout.splitlines()[1]
    return sum(int(column) for column in row.split()[:2])


def seconds_a_call(library: ctypes.CDLL, count: int) -> float:
    start = time.perf_counter()
    library.repeat(ctypes.c_long(count))
    return (time.perf_counter() - start) / count


def compare(job: Job, fixed: Path, opened: Path, is_small: bool) -> tuple[float, float]:
    """The fixed twin's time and the median ratio of the open one's to it, on the same buffers."""
    given = numbers(job.source + job.target, is_small)
    twins = [ctypes.CDLL(str(path.resolve())) for path in (fixed, opened)]
    results = []
    for twin in twins:
        ctypes.memset(OUT, 0, BUFFER_BYTES)
        if twin.prepare(OUT, IN, ctypes.c_size_t(BUFFER_BYTES),
                        (ctypes.c_ssize_t * len(given))(*given)):
            sys.exit(f"{job.name}: refused")
        twin.repeat(ctypes.c_long(1))
        results.append(OUT.raw)
    if results[0] != results[1]:
        sys.exit(f"{job.name}: the twins differ")
    count = 1 + int(SAMPLE_SECONDS / seconds_a_call(twins[0], 50))
    times = [[seconds_a_call(twin, count) for twin in twins] for _ in range(ROUNDS)]
    return (statistics.median(first for first, _ in times),
            statistics.median(second / first for first, second in times))


def main() -> None:
    print(f"Conversions with `?` beside their fixed twins. Targets: at most {MOST_TIME}x the time, "
          f"under {MOST_CALL_NS} ns more a call, at most {MOST_BYTES} bytes more.")
    print(f"{'job':28} {'fixed, us':>10} {'open':>7} {'ns more':>8} {'bytes more':>11}")
    for job in JOBS:
        fixed, small = build(job, False, False), build(job, False, True)
        opened = build(job, True, False)
        seconds, ratio = compare(job, fixed, opened, False)
        small_seconds, small_ratio = compare(job, small, opened, True)
        call, size = small_seconds * (small_ratio - 1) * 1e9, size_of(opened) - size_of(fixed)
        is_met = ratio <= MOST_TIME and call < MOST_CALL_NS and size <= MOST_BYTES
        print(f"{job.name:28} {seconds * 1e6:10.1f} {ratio:6.2f}x {call:8.1f} {size:11}  "
              + ("met" if is_met else "MISSED"), flush=True)


if __name__ == "__main__":
    main()
