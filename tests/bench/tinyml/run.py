"""What examples/tinyml takes on a Cortex-M4 at -Os, beside TFLite Micro.

usage: run.py SHAPEC DATA
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
EXAMPLE = ROOT / "examples" / "tinyml"
KERNELS = [path for path in sorted(EXAMPLE.glob("*.c")) if path.name != "main.c"]
COMPILER = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-std=c11", "-Os", "-DNDEBUG",
            "-Werror", "-ffunction-sections", "-fdata-sections", "-I.",
            f"-I{ROOT / 'runtime' / 'include'}"]
MOST_CODE_RATIO, MOST_STEP_BYTES = 1 / 3, 150


class Sizes(NamedTuple):
    code: int  # with its constants
    weights: int
    ram: int


def run(folder: Path, *words: object) -> str:
    return subprocess.run([str(word) for word in words], cwd=folder, check=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300).stdout


def recorded(data: Path) -> dict[str, Sizes]:
    """TFLite Micro's figures, which the data's notes give with their method."""
    notes = (data / "SOURCES.md").read_text(encoding="utf-8").split("TFLite Micro (commit")[1]
    rows = re.findall(r"^\| `(\w+)` \| ([\d,]+) \| ([\d,]+) \| ([\d,]+) \|$", notes, re.M)
    return {name: Sizes(*(int(cell.replace(",", "")) for cell in cells)) for name, *cells in rows}


def measure(folder: Path, shapec: str, model: Path) -> tuple[Sizes, int, float]:
    """Gives the sizes, the part of RAM that is stack, and the code of a step."""
    shutil.copy(EXAMPLE / "tiny.shape", folder)
    run(folder, shapec, "import", model, "--kernels", "tiny.shape", "-o", "net.shape")
    for name in "tiny", "net":
        run(folder, shapec, f"{name}.shape", "-o", f"{name}.shape.h")
    run(folder, shapec, "pack", "net.shape", "weights", model, "-o", "weights.c")
    run(folder, *COMPILER, "-c", HERE / "board.c", "weights.c")
    run(folder, *COMPILER, "board.o", "weights.o", HERE / "board.S", *KERNELS, "-lm",
        "-nostartfiles", "--specs=nano.specs", "-Wl,--gc-sections",
        f"-T{EXAMPLE / 'cortex-m4' / 'memory.ld'}", "-o", "firmware")

    def flash_and_ram(file: str) -> tuple[int, int]:
        row = run(folder, "arm-none-eabi-size", file).splitlines()[1]
        text, data, zeros = map(int, row.split()[:3])
        return text + data, data + zeros

    printed = run(folder, "qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-nic", "none",
                  "-semihosting", "-kernel", "firmware")
    stack = int(printed.split()[-1])
    if stack == 0:
        sys.exit(f"{model.name}: a kernel failed")
    flash, ram = flash_and_ram("firmware")
    weights = flash_and_ram("weights.o")[0]
    steps = len(re.findall(r"^\s*step ", (folder / "net.shape").read_text(encoding="utf-8"), re.M))
    return Sizes(flash - weights, weights, ram + stack), stack, flash_and_ram("board.o")[0] / steps


def main() -> None:
    if len(sys.argv) < 3:
        print("skipped: SHAPEC_TEST_DATA is not set")
        return
    shapec, data = sys.argv[1], Path(sys.argv[2])
    print("Cortex-M4 at -Os, in bytes, with the ratio to TFLite Micro. RAM includes the stack,\n"
          "which TFLite Micro's figure does not. A step's share includes the start-up code.\n"
          f"Targets: code at most {MOST_CODE_RATIO:.2f}, the others below 1, a step under "
          f"{MOST_STEP_BYTES}.\n")
    print(f"{'':20}{'code':>16}{'weights':>16}{'RAM':>16}{'stack':>7}{'a step':>8}")
    for name, peer in recorded(data).items():
        with tempfile.TemporaryDirectory() as folder:
            ours, stack, step = measure(Path(folder), shapec, data / "arena" / f"{name}.tflite")
        code, weights, ram = (size / theirs for size, theirs in zip(ours, peer))
        is_met = code <= MOST_CODE_RATIO and weights < 1 and ram < 1 and step < MOST_STEP_BYTES
        cells = "".join(f"{size:9,} ({size / theirs:.2f})" for size, theirs in zip(ours, peer))
        print(f"{name:20}{cells}{stack:7}{step:8.0f}  {'met' if is_met else 'MISSED'}")


if __name__ == "__main__":
    main()
