"""Times six kernels through shapec's accessors and through their peers, and prints the ratios.

Where a loop falls in a cache line can change its time by more than the targets allow. So each
contender is compiled once and linked at all four 16-byte positions of a line; the copies run in
turn, many times over, and the best time counts. Every copy must first give NumPy's answer.
"""

import argparse
import ctypes
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

from problems import KERNELS, Problem

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[2] / "runtime" / "include"
SHIFTS = (0, 16, 32, 48)
ROUNDS = 60
CLANG = "clang-19"
MDSPAN = ["-std=c++23", "-stdlib=libc++"]


class Contender(NamedTuple):
    source: str
    flags: tuple[str, ...] = ()
    table: str = "kernels"


RUN_TIME = ("-DRUN_TIME_EXTENTS=1",)
FIXED_BY_D = ("-DFIXED_BY_D", "-DBY_VALUE")
CONTENDERS = {
    "by hand": Contender("plain.c"),
    "shapec": Contender("accessors.c"),
    "shapec, checks on": Contender("accessors.c", ("-DSHAPE_CHECKS=1",)),
    "shapec, -D with restrict": Contender("accessors.c", (*FIXED_BY_D, "-DRESTRICT_DATA")),
    "shapec, -D by value": Contender("accessors.c", FIXED_BY_D),
    "mdspan": Contender("mdspan.cpp"),
    "mdspan inside restrict": Contender("mdspan.cpp", table="restrict_kernels"),
    "Eigen": Contender("eigen.cpp"),
    "Eigen inside restrict": Contender("eigen.cpp", table="restrict_kernels"),
    "by hand, run-time extents": Contender("plain.c", RUN_TIME),
    "shapec, ? by value": Contender("accessors.c", (*RUN_TIME, "-DBY_VALUE")),
    "shapec, ? by pointer": Contender("accessors.c", RUN_TIME),
    "mdspan, dynamic extents": Contender("mdspan.cpp", RUN_TIME),
}
TARGETS = [("shapec", "by hand", 1.03), ("shapec, checks on", "by hand", 1.10),
           ("shapec, -D with restrict", "shapec", 1.10),
           ("shapec, ? by value", "mdspan, dynamic extents", 1.05),
           ("shapec, ? by pointer", "mdspan, dynamic extents", 1.05)]

Times = dict[str, list[float]]  # for each contender, the seconds of each kernel


def run(*words: object) -> str:
    return subprocess.run([str(word) for word in words], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def generate(shapec: Path, defines: list[str]) -> dict[str, list[int]]:
    """Writes the headers, and returns the extents of each fixed tensor."""
    sizes = [word for define in defines for word in ("-D", define)]
    run(shapec, HERE / "fixed.shape", "-o", "fixed.shape.h", *sizes)
    text = (HERE / "fixed.shape").read_text(encoding="utf-8")
    constant = re.compile(r"const (\w+) = (\d+);")
    Path("open.shape").write_text(constant.sub(r"const \1 = ?;", text), encoding="utf-8")
    usual = [f"-D{name}={value}" for name, value in constant.findall(text)]
    run(shapec, "open.shape", "-o", "open.shape.h", *usual, *sizes)
    for name in ("dynamic.shape", "twin.shape"):
        run(shapec, HERE / name, "-o", f"{name}.h")
    described = json.loads(run(shapec, "describe", HERE / "fixed.shape", "--json", *sizes))
    return {t["name"]: [axis["extent"] for axis in t["axes"]] for t in described["tensors"]}


def build(command: list[str], source: str, options: argparse.Namespace) -> list[ctypes.CDLL]:
    language = {"mdspan.cpp": MDSPAN, "eigen.cpp": ["-std=c++17", "-isystem", options.eigen]}
    stem = Path(tempfile.mkdtemp(dir=".")).resolve() / "kernels"
    run(*command, *language.get(source, ["-std=gnu11"]), "-DNDEBUG", "-fPIC", "-I.", "-I", INCLUDE,
        "-c", HERE / source, "-o", f"{stem}.o")
    for shift in SHIFTS:
        run("gcc", "-shared", f"shift{shift}.o", f"{stem}.o", options.runtime,
            "-o", f"{stem}{shift}.so")
    return [ctypes.CDLL(f"{stem}{shift}.so") for shift in SHIFTS]


def load(compiler: list[str], options: argparse.Namespace) -> dict[str, list[Any]]:
    """Each contender's table of kernels, once for each shift."""
    # gcc 12 has no <mdspan>, and cannot read libc++'s.
    contenders = {name: c for name, c in CONTENDERS.items()
                  if (compiler[0] == CLANG or c.source != "mdspan.cpp")
                  and (name == "by hand" or re.search(options.only, name))}
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        builds = {(source, flags): workers.submit(build, [*compiler, *flags], source, options)
                  for source, flags in {(c.source, c.flags) for c in contenders.values()}}
    table = ctypes.CFUNCTYPE(None, ctypes.c_void_p) * len(KERNELS)
    return {name: [table.in_dll(library, c.table) for library in builds[c.source, c.flags].result()]
            for name, c in contenders.items()}


def measure(tables: dict[str, list[Any]], problems: list[Problem]) -> Times:
    best = {name: [float("inf")] * len(problems) for name in tables}
    copies = [(name, table) for name in tables for table in tables[name]]
    for turn in range(ROUNDS):
        for index, problem in enumerate(problems):
            for name, table in copies:
                kernel = table[index]
                if turn == 0 and not problem.is_solved_by(kernel):
                    sys.exit(f"{name} gives a wrong answer for {list(KERNELS)[index]}")
                for _ in range(2):  # the first call warms the branch predictor
                    start = time.perf_counter()
                    kernel(problem.operands)
                    best[name][index] = min(best[name][index], time.perf_counter() - start)
    return best


def ratios(times: Times, name: str, peer: str) -> list[float]:
    return [ours / theirs for ours, theirs in zip(times[name], times[peer])]


def print_times(title: str, times: Times) -> None:
    print(f"\n{title:30}" + "".join(f"{name:>10}" for name in [*KERNELS, "geomean"]))
    print(f"{'by hand, microseconds':30}" + "".join(f"{t * 1e6:10.1f}" for t in times["by hand"]))
    for name in list(times)[1:]:
        row = ratios(times, name, "by hand")
        print(f"{name:30}" + "".join(f"{r:10.2f}" for r in [*row, geometric_mean(row)]), flush=True)


def print_targets(results: dict[str, Times]) -> None:
    for name, peer, limit in TARGETS:
        if not any(name in times for times in results.values()):
            continue
        print(f"\n{name} / {peer}: at most {limit:.2f}")
        for title, times in results.items():
            if peer in times:
                mean = geometric_mean(ratios(times, name, peer))
                print(f"  {title:28}{mean:10.3f}  {'met' if mean <= limit else 'MISSED'}")


def compile_seconds(*words: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*words, "-O2", "-I.", "-I", INCLUDE, "-c", "-o", "twin.o")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def print_compile_times() -> None:
    Path("empty.c").touch()
    files: dict[str, list[object]] = {
        "an empty file": ["empty.c"], "by hand, with no header": [HERE / "twin_plain.c"],
        "shapec": [HERE / "twin.c"], "mdspan": [*MDSPAN, HERE / "twin.cpp"]}
    turns = [[compile_seconds(CLANG, *file) for file in files.values()] for _ in range(11)]
    empty, _, ours, theirs = best = [min(column) for column in zip(*turns)]
    print(f"\nCompiling a loop over one tensor with {CLANG} -O2, milliseconds")
    for title, seconds in zip(files, best):
        print(f"  {title:28}{seconds * 1e3:10.1f}")
    print("\nmdspan / shapec, to compile: at least 5")
    for title, ratio in (("the whole run", theirs / ours),
                         ("beyond an empty file", (theirs - empty) / (ours - empty))):
        print(f"  {title:28}{ratio:10.1f}  {'met' if ratio >= 5 else 'MISSED'}")


def benchmark(options: argparse.Namespace) -> None:
    shapes = generate(options.shapec, options.defines)
    problems = [Problem(name, shapes) for name in KERNELS]
    for shift in SHIFTS:
        Path("shift.s").write_text(f".text\n.p2align 6\n.fill {shift}\n", encoding="ascii")
        run("as", "--noexecstack", "shift.s", "-o", f"shift{shift}.o")
    print("Time as a multiple of hand-written code with restrict and constant strides.")
    results = {}
    for compiler in ("gcc", CLANG):
        for flags in (["-O2"], ["-O2", "-march=native"]):
            title = " ".join([compiler, *flags])
            results[title] = measure(load([compiler, *flags], options), problems)
            print_times(title, results[title])
    print_targets(results)
    if not options.only:
        print_compile_times()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, meaning in (("shapec", "the program"), ("runtime", "libshape.a"),
                          ("eigen", "Eigen's include folder")):
        parser.add_argument(name, type=lambda path: Path(path).resolve(), help=meaning)
    parser.add_argument("-D", dest="defines", action="append", default=[], metavar="NAME=VALUE",
                        help="replaces a size of fixed.shape")
    parser.add_argument("--only", default="", metavar="PATTERN",
                        help="times only the contenders whose names match")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        benchmark(options)


if __name__ == "__main__":
    main()
