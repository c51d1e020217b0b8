"""How shapec's time and memory grow with the number of tensors, and how it compares with gcc.

Times are those of the processor, in user code and in the kernel, for the whole process, which
writes its header to a file. The commands that are compared run in turn, and the best time counts.
"""

import os
import random
import sys
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

INCLUDE = Path(__file__).resolve().parents[3] / "runtime" / "include"
LAYOUTS = ["f32[i: {}]", "f16[out: {}, in: {}]", "u8[h: {}, w: {}, c: 3] pitch(h: 64)",
           "f32[n: {}, c: {}, h: {}, w: {}] order(n, h, w, c)",
           "i8[o: {}, i: {}, h: 3, w: 3] block(i: 4, o: 16) align(64)"]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def types(count: int) -> list[str]:
    chance = random.Random(count)
    return [chance.choice(LAYOUTS).format(*chance.choices(range(1, 65), k=4)) for _ in range(count)]


def tensors(count: int) -> str:
    return "".join(f"tensor block_{i}_weight : {t};\n" for i, t in enumerate(types(count)))


def model(count: int) -> str:
    members = "".join(f'  block_{i}_weight : {t} key("block.{i}.weight");\n'
                      for i, t in enumerate(types(count)))
    return f"model weights {{\n{members}}}\n"


def run(command: list[str]) -> Cost:
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def generation(shapec: str, source: Callable[[int], str], count: int) -> Callable[[], Cost]:
    name = f"{source.__name__}{count}.shape"
    Path(name).write_text(source(count), encoding="ascii")

    def generate() -> Cost:
        Path(f"{name}.h").unlink(missing_ok=True)
        return run([shapec, name, "-o", f"{name}.h"])

    return generate


def best_of(turns: int, *jobs: Callable[[], Cost]) -> list[Cost]:
    return [min(costs) for costs in zip(*[[job() for job in jobs] for _ in range(turns)])]


def print_row(title: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"{target:14}{'met' if met else 'MISSED'}" if target else ""
    print(f"{title:48}{figure:>12}   {verdict}".rstrip(), flush=True)


def print_growth(shapec: str, title: str, source: Callable[[int], str]) -> None:
    small, large = best_of(7, generation(shapec, source, 3000), generation(shapec, source, 30000))
    growth = large.seconds / small.seconds
    print_row(f"3,000 {title}", f"{small.seconds * 1e3:.1f} ms")
    print_row(f"30,000 {title}", f"{large.seconds * 1e3:.1f} ms")
    print_row("  growth", f"{growth:.1f}", "at most 13", growth <= 13)
    print_row("  peak memory", f"{large.mebibytes:.0f} MiB", "under 1024", large.mebibytes < 1024)


def print_against_gcc(shapec: str) -> None:
    Path("include.c").write_text('#include "model300.shape.h"\n', encoding="ascii")
    gcc = ["gcc", "-O2", "-I", str(INCLUDE), "-c", "include.c"]
    ours, theirs = best_of(11, generation(shapec, model, 300), lambda: run(gcc))
    share = ours.seconds / theirs.seconds
    print_row("a model of 300 tensors", f"{ours.seconds * 1e3:.1f} ms")
    print_row("gcc -O2 on a file that only includes its header", f"{theirs.seconds * 1e3:.1f} ms")
    print_row("  shapec / gcc", f"{share:.3f}", "under 0.1", share < 0.1)


def main() -> None:
    shapec = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print_growth(shapec, "tensors", tensors)
        print_growth(shapec, "tensors in one model", model)
        print_against_gcc(shapec)


if __name__ == "__main__":
    main()
