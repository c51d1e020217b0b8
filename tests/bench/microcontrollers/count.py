"""The instructions that conversions take on Arm cores, beside plain loops with the same flags.

    count.py SHAPEC INCLUDE FOLDER [TARGET...]

These are counts from qemu's trace, not cycles. Both sides must write the same bytes. With targets
named, it also shows each job's counts, code and stack on those.
"""

import math
import random
import re
import statistics
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import cortex
from jobs import JOBS, NARROW, Job

LEAST_NARROW_RATIO, LEAST_RATIO = 1.5, 1.0
JUDGED = ["M4", "M55"]
TARGETS = {"M4": (cortex.M4, "-O2"), "M55": (cortex.M55, "-O2"), "M0": (cortex.M0, "-O2"),
           "M4-Os": (cortex.M4, "-Os"), "NEON": (None, "-O2")}
C_TYPES = {"u8": "uint8_t", "i8": "int8_t", "u16": "uint16_t", "i16": "int16_t", "f32": "float"}
MOST_BYTES = 32768

# The scales are powers of two, so that a loop may fuse its product and still give the same bytes.
# Adding and taking away 1.5 * 2^23 rounds a float in fewer instructions than a call of lrintf.
PROGRAM = """
#include "t.shape.h"
#include <stdio.h>
#include <string.h>

#define FOR(i, n) for (int i = 0; i < n; i++)
#define COPY_PAIRS \\
  const float a[] = {scale[0], scale[1], scale[2]}, b[] = {bias[0], bias[1], bias[2]}
#define JOB __attribute__((noipa)) void

float scale[] = {0.5F, 1, 0.25F}, bias[] = {-60.25F, -110.5F, 3.75F};
static inline int nearest(float x) { return (int)(x + 12582912.0F - 12582912.0F); }
static inline int8_t to_i8(int x) { return (int8_t)(x < -128 ? -128 : x > 127 ? 127 : x); }
JOB mark(void) { __asm__ volatile(""); }

FUNCTIONS
int main(void) {
  static _Alignas(16) char in[MOST_BYTES], out[MOST_BYTES];
  FILE *input = fopen("input", "rb"), *output = fopen("output", "wb");
  setvbuf(input, NULL, _IONBF, 0);
  setvbuf(output, NULL, _IONBF, 0);
  if (fread(in, 1, sizeof in, input) != sizeof in) return 1;
#define RUN(job, bytes) \\
  memset(out, 0, bytes), mark(), job((void *)out, (void *)in), mark(), fwrite(out, 1, bytes, output)
CALLS
  return fclose(output);
}
"""


class Cost(NamedTuple):
    instructions: int
    code: int
    stack: int


def extents(side: str) -> list[int]:
    return [int(number) for number in re.findall(r": (\d+)", side)]


def element_type(side: str) -> str:
    return side.partition("[")[0]


def bytes_of(side: str) -> int:
    return math.prod(extents(side)) * int(element_type(side)[1:]) // 8


def array_parameter(side: str, name: str) -> str:
    inner = "".join(f"[{extent}]" for extent in extents(side)[1:])
    return f"{C_TYPES[element_type(side)]} (*restrict {name}){inner}"


def shape_source(number: int, job: Job) -> str:
    view = f"view v{number} = s{number}{job.steps};\n" if job.steps else ""
    return (f"tensor s{number} : {job.source};\ntensor d{number} : {job.target};\n{view}"
            f"convert k{number} {job.attributes} : {'v' if view else 's'}{number} -> d{number};\n")


def c_source(number: int, job: Job) -> str:
    source = f"t_v{number}_of_const(s)" if job.steps else "s"
    return (f"JOB loop_k{number}({array_parameter(job.target, 'd')}, "
            f"const {array_parameter(job.source, 's')}) {{ {job.loop} }}\n"
            f"JOB ours_t_k{number}(t_d{number} *d, const t_s{number} *s) "
            f"{{ t_k{number}(d, {source}{job.arguments}); }}\n")


def write_sources(folder: Path, shapec: str) -> None:
    (folder / "t.shape").write_text("".join(shape_source(i, job) for i, job in enumerate(JOBS)))
    subprocess.run([shapec, "t.shape", "-o", "t.shape.h"], cwd=folder, check=True)
    calls = "".join(f"  RUN({side}k{i}, {bytes_of(job.target)});\n"
                    for i, job in enumerate(JOBS) for side in ("loop_", "ours_t_"))
    functions = "".join(c_source(i, job) for i, job in enumerate(JOBS))
    (folder / "t.c").write_text(PROGRAM.replace("FUNCTIONS", functions).replace("CALLS", calls)
                                .replace("MOST_BYTES", str(MOST_BYTES)))
    rng = random.Random(1)  # floats of a usual size, whose bytes serve as integers too
    (folder / "input").write_bytes(b"".join(struct.pack("<f", rng.gauss(120, 200))
                                            for _ in range(MOST_BYTES // 4)))


def build(folder: Path, include: str, target: str) -> list[str]:
    """Gives the command that runs the program."""
    core, level = TARGETS[target]
    compiler = [cortex.COMPILER, *core.flags] if core else ["aarch64-linux-gnu-gcc"]
    subprocess.run([*compiler, level, "-DNDEBUG", "-fstack-usage", "-I", include, "-c", "t.c"],
                   cwd=folder, check=True)
    link = core.link_command(folder, ["t.o"], "t") if core else [*compiler, "-static", "t.o", "-ot"]
    subprocess.run(link, cwd=folder, check=True)
    return core.run_command("t") if core else ["qemu-aarch64", "t"]


def instructions_between_marks(folder: Path, command: list[str]) -> list[int]:
    """qemu traces each instruction on a line that ends with the name of its function."""
    counts: list[int] = []
    count, was_mark = 0, False
    traced = [command[0], "-singlestep", "-d", "exec,nochain", "-D", "/dev/stdout", *command[1:]]
    with subprocess.Popen(traced, cwd=folder, stdout=subprocess.PIPE) as emulator:
        for line in emulator.stdout or []:
            is_mark = line.endswith(b" mark\n")
            if is_mark and not was_mark:
                counts.append(count)
            count, was_mark = 0 if is_mark else count + 1, is_mark
    if emulator.returncode:
        sys.exit(f"{command[0]} ended with status {emulator.returncode}")
    return counts[1::2]


def total_for(name: str, rows: list[tuple[str, int]]) -> int:
    """The sum over a job's function and those that were generated for it."""
    return sum(size for function, size in rows if re.search(rf"{name}(?!\d)", function))


def measure(folder: Path, include: str, target: str) -> list[tuple[Cost, Cost]]:
    """For each job, the costs of the plain loop and of the conversion."""
    counts = instructions_between_marks(folder, build(folder, include, target))
    with open(folder / "output", "rb") as output:
        for job in JOBS:
            if output.read(bytes_of(job.target)) != output.read(bytes_of(job.target)):
                sys.exit(f"{job.name} on {target}: the results differ")
    symbols = subprocess.run(["readelf", "-sW", "t.o"], cwd=folder, capture_output=True, text=True,
                             check=True).stdout
    code = [(name, int(size)) for size, name in re.findall(r"(\d+) FUNC .* (\S+)", symbols)]
    stack = [(name, int(size))
             for name, size in re.findall(r":([^:\s]+)\t(\d+)", (folder / "t.su").read_text())]
    costs = [Cost(counts[2 * i + side], total_for(name, code), total_for(name, stack))
             for i in range(len(JOBS)) for side, name in enumerate([f"loop_k{i}", f"_t_k{i}"])]
    return list(zip(costs[::2], costs[1::2]))


def print_details(target: str, costs: list[tuple[Cost, Cost]]) -> None:
    print(f"\n{target:22} {'instructions an element':>24} {'bytes of code':>15} {'of stack':>11}")
    for job, (loop, ours) in zip(JOBS, costs):
        elements = math.prod(extents(job.target))
        print(f"{job.name:22} {loop.instructions / elements:11.2f} "
              f"{ours.instructions / elements:12.2f} {loop.code:7} {ours.code:7} "
              f"{loop.stack:5} {ours.stack:5}")


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:34}" + "".join(f"{cell:>8}" for cell in cells))


def print_summary(results: dict[str, list[tuple[Cost, Cost]]]) -> None:
    ratios = {target: [loop.instructions / ours.instructions for loop, ours in costs]
              for target, costs in results.items()}
    print("\nA plain loop's instructions over the conversion's. These are counts, not cycles.")
    print_row("", list(results))
    for i, job in enumerate(JOBS):
        print_row(job.name, [f"{column[i]:.2f}" for column in ratios.values()])
    means = {target: statistics.geometric_mean(column[:len(NARROW)])
             for target, column in ratios.items()}
    print_row("geometric mean, 8 and 16 bits", [f"{mean:.2f}" for mean in means.values()])
    print_row("median bytes of code", [f"{statistics.median(ours.code for _, ours in costs):.0f}"
                                       for costs in results.values()])
    print_row("  of the plain loops", [f"{statistics.median(loop.code for loop, _ in costs):.0f}"
                                       for costs in results.values()])
    print_row("most bytes of stack", [str(max(ours.stack for _, ours in costs))
                                      for costs in results.values()])
    for target in [target for target in JUDGED if target in results]:
        for least, jobs in (LEAST_NARROW_RATIO, NARROW), (LEAST_RATIO, JOBS):
            under = [job.name for job, ratio in zip(jobs, ratios[target]) if ratio < least]
            print(f"{target}: at least {least} in each of {len(jobs)} jobs: "
                  + (f"MISSED by {', '.join(under)}" if under else "met"))


def main() -> None:
    shapec, include, top, *named = sys.argv[1:]
    results = {}
    for target in named or TARGETS:
        folder = Path(top) / target
        folder.mkdir(parents=True, exist_ok=True)
        write_sources(folder, shapec)
        results[target] = measure(folder, include, target)
        if named:
            print_details(target, results[target])
    print_summary(results)


if __name__ == "__main__":
    main()
