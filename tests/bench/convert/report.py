"""Prints the benchmark's times as ratios, each target with its verdict, and the cost of compiling.

    report.py RESULTS.tsv [COMPILER INCLUDE_FOLDER...]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from results import Row, ratio, read

COLUMNS = ["native", "baseline", "shape_copy", "threads", "onednn", "eigen", "loops"]


def print_cases(rows: list[Row]) -> None:
    print(f"{'Time / memcpy, aligned and unaligned':46}" + "".join(f"{c:>12}" for c in COLUMNS))

    def line(label: str, some: list[Row]) -> None:
        halves = [[row for row in some if row.aligned == aligned] for aligned in (True, False)]
        cells = ["".join(f"{ratio(half, column, 'memcpy'):6.{1 + (len(some) > 2)}f}"
                         for half in halves) for column in COLUMNS]
        print(f"{label:46}" + "".join(cells).replace("nan", "  -"))

    for number in sorted({row.set for row in rows}):
        members = [row for row in rows if row.set == number]
        for first in range(0, len(members), 2):
            line(members[first].label, members[first:first + 2])
        line(f"Set {number}: geometric mean of {len(members) // 2}", members)
        print()


def print_target(name: str, rows: list[Row], above: str, below: str, bound: float,
                 at_least: bool) -> None:
    values = [ratio([row for row in rows if row.aligned == aligned], above, below)
              for aligned in (True, False)]
    verdicts = [f"{value:6.2f} {'met' if (value >= bound) == at_least else 'MISSED':7}"
                for value in values]
    print(f"{name:46}{'>=' if at_least else '<='} {bound:<5}" + "".join(verdicts))


def print_losses(name: str, rows: list[Row], above: str, below: str, bound: float) -> None:
    losses = [row for row in rows if ratio([row], above, below) > bound]
    print(f"{name}: {f'MISSED in {len(losses)} of {len(rows)}' if losses else 'met'}")
    for row in losses:
        alignment = "" if row.aligned else ", unaligned"
        print(f"  {ratio([row], above, below):5.2f}  {row.label}{alignment}")


def print_targets(version: str, rows: list[Row]) -> None:
    old = version.startswith("2.")
    print(f"{f'Targets, against oneDNN {version}':56}aligned       unaligned")
    for number in sorted({row.set for row in rows}):
        some = [row for row in rows if row.set == number]
        print_target(f"Set {number}: speed over oneDNN, native", some, "onednn", "native",
                     2 if old else 1.5, True)
        if old:
            print_target(f"Set {number}: speed over oneDNN, baseline", some, "onednn", "baseline",
                         1.5, True)
        if number == 1:
            print_target("Set 1: time over memcpy, native", some, "native", "memcpy", 1.5, False)
        print_target(f"Set {number}: shape_copy's time over native", some, "shape_copy", "native",
                     1.25, False)
    print(f"oneDNN is timed in the {sum('onednn' in row.seconds for row in rows)} of {len(rows)}"
          " cases for which it generates code")
    print_losses("No case slower than oneDNN", rows, "native", "onednn", 1)
    print_losses("No case slower than plain loops", rows, "native", "loops", 1)
    print_losses("shape_copy within 1.25 in every case", rows, "shape_copy", "native", 1.25)
    print(f"Two threads: {ratio(rows, 'native', 'threads'):.2f} times the speed of one")


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_compile_cost(compiler: str, folders: list[str], count: int) -> None:
    def cost(source: Path, *flags: str) -> tuple[float, int]:
        output = Path(scratch) / "out.o"
        before = children_seconds()
        subprocess.run([compiler, "-O2", *flags, *(f"-I{folder}" for folder in folders),
                        "-DBENCH_TABLE=table", "-c", source, "-o", output], check=True)
        seconds = children_seconds() - before
        sizes = subprocess.run(["size", output], check=True, capture_output=True, text=True)
        return seconds, int(sizes.stdout.splitlines()[1].split()[0])

    with tempfile.TemporaryDirectory() as scratch:
        empty = Path(scratch) / "empty.c"
        empty.write_text("#include <shape/convert.h>\n", encoding="utf-8")
        builds: dict[str, list[str]] = {"native": ["-march=native"], "baseline": []}
        for name, flags in builds.items():
            seconds, size = cost(Path(__file__).with_name("generated.c"), *flags)
            print(f"Compiling at -O2, {name}: {cost(empty, *flags)[0] * 1e3:.0f} ms for the header;"
                  f" {seconds / count * 1e3:.0f} ms and {size // count} bytes for each conversion")


def main() -> None:
    version, rows = read(Path(sys.argv[1]))
    print_cases(rows)
    print_targets(version, rows)
    if len(sys.argv) > 2:
        print_compile_cost(sys.argv[2], sys.argv[3:], len(rows) // 2)


if __name__ == "__main__":
    main()
