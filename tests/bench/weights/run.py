"""Times import, pack and _map on a 2 GiB model, and the compiler on 10 MB of packed C source.

Usage: run.py SHAPEC CC SOURCE_DIR LIBSHAPE. The files go in a temporary folder below the current
one. They are in the page cache, for shapec and for cp alike.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MIB = 1 << 20
HEAP_LIMIT = 64 * MIB
ROUNDS = 5

MAP_PROGRAM = r"""
#define _POSIX_C_SOURCE 200809L
#include "model.shape.h"
#include "timing.h"

int main(void) {
  double best = 1e9;
  for (int i = 0; i < 2000; i++) {
    const model_weights *weights;
    shape_file file;
    double start = timing_seconds();
    if (model_weights_map(&weights, &file, "model.image") != SHAPE_OK) return 1;
    shape_file_close(&file);
    double time = timing_seconds() - start;
    if (time < best) best = time;
  }
  return printf("%.9f", best) < 0;
}
"""


def write_model(folder: Path, layers: int, width: int) -> Path:
    """A transformer's tensors, with 16 * width * width + 2 * width f32 in each layer."""
    shapes = {"norm1": [width], "qkv": [3 * width, width], "out": [width, width], "norm2": [width],
              "gate": [4 * width, width], "up": [4 * width, width], "down": [width, 4 * width]}
    header, end = {}, 0
    for layer in range(layers):
        for name, shape in shapes.items():
            begin, end = end, end + 4 * int(np.prod(shape))
            header[f"layers.{layer}.{name}"] = {"dtype": "F32", "shape": shape,
                                                "data_offsets": [begin, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    values = np.random.default_rng(1).normal(0, 0.02, end // layers // 4).astype("<f4")
    folder.mkdir()
    with open(folder / "model.safetensors", "wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for _ in range(layers):
            file.write(values.data)
        os.fsync(file.fileno())
    return folder


def limit_heap() -> None:
    """RLIMIT_DATA covers all private writable memory, and no read-only mapping of a file."""
    resource.setrlimit(resource.RLIMIT_DATA, (HEAP_LIMIT, HEAP_LIMIT))


def seconds(folder: Path, *words: str) -> float:
    start = time.perf_counter()
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def report(what: str, result: str, target: str = "", met: bool = True) -> None:
    verdict = ("met" if met else "MISSED") if target else ""
    print(f"{what:<40}{result:>26}  {target:<18}{verdict}", flush=True)


def pack_command(shapec: str, shape: str, output: str) -> list[str]:
    return [shapec, "pack", shape, "weights", "model.safetensors", "-o", output]


def write_transposed(folder: Path, layers: int, width: int) -> None:
    matrices = {"qkv": (3, 1), "out": (1, 1), "gate": (4, 1), "up": (4, 1), "down": (1, 4)}
    members = "".join(f"{name} : f16[o: {rows * width}, i: {columns * width}] order(i, o);"
                      for name, (rows, columns) in matrices.items())
    (folder / "transposed.shape").write_text(
        f"model layer {{ {members} }} model weights {{ layers[{layers}] : layer; }}")


def measure_pack(shapec: str, folder: Path) -> None:
    commands = {"cp": ["cp", "--reflink=never", "model.safetensors", "output"],
                "pack": pack_command(shapec, "model.shape", "output"),
                "pack, transposed to f16": pack_command(shapec, "transposed.shape", "output")}
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(ROUNDS):
        for name, words in commands.items():
            best[name] = min(best[name], seconds(folder, *words))
            (folder / "output").unlink()
    for name in list(commands)[1:]:
        ratio = best[name] / best["cp"]
        report(name, f"{best[name]:.2f} s, {ratio:.2f}x cp",
               "at most 1.5x" if name == "pack" else "", ratio <= 1.5)
        fits = subprocess.run(commands[name], cwd=folder, preexec_fn=limit_heap).returncode == 0
        (folder / "output").unlink(missing_ok=True)
        report(f"{name}, heap", "runs" if fits else "fails", "within 64 MiB", fits)


def time_tall_transpose(shapec: str, folder: Path, mebibytes: int) -> float:
    """Each window of the result has a few bytes of every row of the source."""
    rows = mebibytes * MIB // 128
    np.save(folder / "w.npy", np.tile(np.arange(64, dtype="<u2"), (rows, 1)))
    (folder / "tall.shape").write_text(f"model m {{ w : u16[a: {rows}, b: 64] order(b, a); }}")
    words = [shapec, "pack", "tall.shape", "m", "w.npy", "--raw", "-o", os.devnull]
    took = min(seconds(folder, *words) for _ in range(ROUNDS))
    (folder / "w.npy").unlink()
    return took


def measure_growth(shapec: str, folder: Path) -> None:
    small, large = (time_tall_transpose(shapec, folder, size) for size in (64, 640))
    report("transpose [N, 64], 640 MiB", f"{large:.2f} s, {large / small:.1f}x 64 MiB",
           "at most 13x", large <= 13 * small)


def build_map(shapec: str, compiler: list[str], folder: Path) -> None:
    seconds(folder, *pack_command(shapec, "model.shape", "model.image"))
    seconds(folder, shapec, "model.shape", "-o", "model.shape.h")
    (folder / "map.c").write_text(MAP_PROGRAM)
    seconds(folder, compiler[0], "-O2", "map.c", *compiler[1:], "-o", "map")


def measure_map(small: Path, large: Path) -> None:
    times = [[float(subprocess.check_output([folder / "map"], cwd=folder))
              for folder in (small, large)] for _ in range(4 * ROUNDS)]
    base, took = (min(column) for column in zip(*times))
    report("_map and close, 2 GiB", f"{took * 1e6:.1f} us, {took / base:.2f}x 10 MB",
           "at most 1.5x", took <= 1.5 * base)


def measure_source(shapec: str, cc: str, folder: Path) -> None:
    seconds(folder, *pack_command(shapec, "model.shape", "model.c"))
    start = time.perf_counter()
    child = subprocess.Popen([cc, "-O2", "-c", "model.c"], cwd=folder)
    _, status, usage = os.wait4(child.pid, 0)
    elapsed, peak = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6
    if status != 0:
        sys.exit("the packed source did not compile")
    report("compile 10 MB of weights", f"{elapsed:.1f} s", "under 10 s", elapsed < 10)
    report("compile 10 MB of weights, memory", f"{peak:.0f} MB", "under 500 MB", peak < 500)


def main() -> None:
    shapec, cc, root, libshape = sys.argv[1:]
    compiler = [cc, f"-I{root}/runtime/include", f"-I{root}/tests/support", libshape]
    importing = [shapec, "import", "model.safetensors", "-o", "model.shape"]
    with tempfile.TemporaryDirectory(dir=".") as name:
        small = write_model(Path(name, "small").resolve(), layers=10, width=128)
        seconds(small, *importing)
        measure_source(shapec, cc, small)
        measure_growth(shapec, small)

        large = write_model(Path(name, "large").resolve(), layers=32, width=1024)
        took = min(seconds(large, *importing) for _ in range(ROUNDS))
        report("import 2 GiB", f"{took * 1e3:.1f} ms", "under 50 ms", took < 0.05)
        write_transposed(large, layers=32, width=1024)
        measure_pack(shapec, large)

        for folder in (small, large):
            build_map(shapec, compiler, folder)
        measure_map(small, large)


if __name__ == "__main__":
    main()
