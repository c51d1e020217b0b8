"""Prints what the benchmark's conversions cost to compile at plain -O2, in time and in code.

    cost.py COMPILER INCLUDE_FOLDER...
"""

import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

MOST_SECONDS = 0.3
MOST_BYTES = 6000


def compile_seconds(source: Path, output: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.argv[1], "-O2", *(f"-I{folder}" for folder in sys.argv[2:]),
                    "-DBENCH_TABLE=table", "-c", source, "-o", output], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def bytes_by_case(output: Path) -> Counter[str]:
    """Each of a case's functions has its number in its name."""
    symbols = subprocess.run(["nm", "--print-size", "--radix=d", output], check=True,
                             capture_output=True, text=True).stdout
    sizes: Counter[str] = Counter()
    for size, number in re.findall(r"^\d+ (\d+) [tT] \w*(?:_run|bench_table_)(\d+)", symbols, re.M):
        sizes[number] += int(size)
    return sizes


def verdict(value: float, bound: float) -> str:
    return f"(at most {bound}: {'met' if value <= bound else 'MISSED'})"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "out.o"
        empty = Path(scratch) / "empty.c"
        empty.write_text("#include <shape/detail/convert.h>\n", encoding="utf-8")
        header = compile_seconds(empty, output)
        whole = compile_seconds(Path(__file__).with_name("generated.c"), output)
        sizes = bytes_by_case(output)
    each = (whole - header) / len(sizes)
    number, largest = sizes.most_common(1)[0]
    print(f"Compiling at plain -O2: {header:.2f} s for the kernels' header, and {each:.2f} s "
          f"for the mean conversion {verdict(each, MOST_SECONDS)}")
    print(f"Code at plain -O2: {sizes.total() // len(sizes)} bytes for the mean conversion, and "
          f"{largest} for the largest, number {number} {verdict(largest, MOST_BYTES)}")


if __name__ == "__main__":
    main()
