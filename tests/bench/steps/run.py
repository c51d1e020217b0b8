"""What a step costs: the time of an inlined kernel, and the flash that a call takes.

Usage: run.py SHAPEC
"""

import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
INCLUDES = ["-I", ROOT / "runtime" / "include", "-I", ROOT / "tests", "-I", "."]
TIME_TARGET, BYTES_TARGET = 1.10, 150
BUILDS = [["gcc", "-O2"], ["gcc", "-O3", "-march=native"], ["clang-19", "-O2"],
          ["clang-19", "-O3", "-march=native"]]

# The fields that an int8 network's kernels take.
KERNELS = """
tensor map : i8[n: ?, h: ?, w: ?, c: ?];
tensor filters : i8[out: ?, h: ?, w: ?, in: ?];
tensor channel : i32[out: ?];
tensor run : i8[i: ?];
kernel conv_2d {
  input : map;  output : map;  filter : filters;  bias : channel;  multiplier : channel;
  shift : channel;  stride_h : i32;  stride_w : i32;  dilation_h : i32;  dilation_w : i32;
  pad_top : i32;  pad_left : i32;  input_zero_point : i32;  output_zero_point : i32;
  min : i32;  max : i32;
}
kernel pool {
  input : map;  output : map;  window_h : i32;  window_w : i32;  stride_h : i32;  stride_w : i32;
  pad_top : i32;  pad_left : i32;  min : i32;  max : i32;
}
kernel relu { input : run;  output : run over(input); }
"""
STEPS = 24


def run(*words: object, folder: Path) -> str:
    return subprocess.run([str(word) for word in words], cwd=folder, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def report_times(shapec: Path, folder: Path) -> None:
    print(f"Time of inlined kernels over hand-written code. Target: {TIME_TARGET:.2f}.")
    run(shapec, HERE / "net.shape", "-o", "net.shape.h", folder=folder)
    for build in BUILDS:
        run(*build, "-std=c11", "-DNDEBUG", "-D_POSIX_C_SOURCE=200809L", "-falign-loops=64",
            *INCLUDES, *sorted(HERE.glob("*.c")), "-o", "program", folder=folder)
        for line in run("./program", folder=folder).splitlines():
            name, ratio = line.split("\t")
            print(f"{' '.join(build):28} {name:14} {ratio}  {verdict(float(ratio) <= TIME_TARGET)}")


def chain_of(kernel: str) -> str:
    """An arena of steps that call one kernel, with sizes and numbers that all vary."""
    weights, members, steps = [], [], []
    channels = [8 if kernel == "relu" else 8 + 4 * i for i in range(STEPS + 1)]
    for i, count in enumerate(channels):
        side = 30 if kernel == "relu" else 30 - i
        members.append(f"m{i} : i8[n: 1, h: {side}, w: {side + 2}, c: {count}];")
    for i in range(STEPS):
        window = (f"stride_h: {1 + i % 2}, stride_w: {1 + i % 2}, pad_top: {i % 3}, "
                  f"pad_left: {i % 3}, min: -128, max: 127")
        arguments = {"relu": "", "pool": f"window_h: 3, window_w: 3, {window}"}.get(kernel)
        if arguments is None:
            axes = f"out: {channels[i + 1]}, h: 3, w: 3, in: {channels[i]}"
            weights.append(f"filter{i} : i8[{axes}];")
            arguments = (f"filter: weights.filter{i}, dilation_h: 1, dilation_w: 1, {window}, "
                         f"input_zero_point: {7 * i - 100}, output_zero_point: {7 * i - 93}")
            for name in ("bias", "multiplier", "shift"):
                weights.append(f"{name}{i} : i32[out: {channels[i + 1]}];")
                arguments += f", {name}: weights.{name}{i}"
        steps.append(f"step s{i} {kernel}({arguments}) : m{i} -> m{i + 1};")
    return "\n".join([KERNELS, "model weights {", *weights, "}",
                      "arena a {", *members, *steps, "}"])


def report_flash(shapec: Path, folder: Path) -> None:
    print(f"\nBytes of code for a step on Cortex-M4 at -Os. Target: under {BYTES_TARGET}.")
    print("No two steps here have the same sizes; the suite tinyml measures real models.")
    for kernel in ("conv_2d", "pool", "relu"):
        (folder / "chain.shape").write_text(chain_of(kernel), encoding="utf-8")
        run(shapec, "chain.shape", "-o", "chain.h", folder=folder)
        (folder / "chain.c").write_text(
            '#include "chain.h"\nvoid (*const entry)(void) = (void (*)(void))chain_a_run;\n',
            encoding="utf-8")
        run("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-Os", "-DNDEBUG", *INCLUDES, "-c",
            "chain.c", folder=folder)
        text, data = run("arm-none-eabi-size", "chain.o", folder=folder).splitlines()[1].split()[:2]
        each = (int(text) + int(data)) / STEPS
        print(f"{kernel:10} {each:6.0f}  {verdict(each < BYTES_TARGET)}")


def main() -> None:
    shapec = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        report_times(shapec, Path(name))
        report_flash(shapec, Path(name))


if __name__ == "__main__":
    main()
