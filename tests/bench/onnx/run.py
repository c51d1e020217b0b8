"""Real ONNX graphs, imported for the kernels that `--list-kernels` gives: arenas, time and headers.

Those kernels have channels last, and the ones that go element by element work in place. A time is
the best of several runs of the whole process, by the clock on the wall.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ARENA_TARGETS = {"squeezenet": 3_928_576, "inception_v1": 4_646_400, "resnet50": 7_225_344,
                 "densenet121": 7_225_344}


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          encoding="utf-8").stdout


def best_seconds(*command: str) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        run(*command)
        times.append(time.perf_counter() - start)
    return min(times)


def arena_bytes(shapec: str, shape: str) -> int:
    return int(json.loads(run(shapec, "describe", shape, "--json"))["arenas"][0]["bytes"])


def print_row(title: str, figure: str, target: str = "", met: bool = True) -> None:
    verdict = f"{target:20}{'met' if met else 'MISSED'}" if target else ""
    print(f"{title:44}{figure:>12}   {verdict}".rstrip(), flush=True)


def print_model(shapec: str, model: str, name: str) -> None:
    run(shapec, "import", model, "-o", "plain.shape")
    run(shapec, "import", model, "--list-kernels", "-o", "kernels.shape")
    seconds = best_seconds(shapec, "import", model, "--kernels", "kernels.shape", "-o", "net.shape")
    size, most = arena_bytes(shapec, "net.shape"), ARENA_TARGETS[name]
    print(name)
    print_row("  arena with nothing in place, bytes", f"{arena_bytes(shapec, 'plain.shape'):,}")
    print_row("  arena for kernels, bytes", f"{size:,}", f"at most {most:,}", size <= most)
    if name != "densenet121":
        return
    generating = best_seconds(shapec, "net.shape", "-o", "net.shape.h")
    lines = len(Path("net.shape.h").read_text(encoding="utf-8").splitlines())
    print_row("  import for kernels", f"{seconds:.3f} s", "under 1 s", seconds < 1)
    print_row("  generating the header", f"{generating:.3f} s")
    print_row("  lines in the header", f"{lines:,}", "under 15,000", lines < 15_000)


def main() -> None:
    if len(sys.argv) < 3 or not sys.argv[2]:
        print("skipped: SHAPEC_TEST_DATA is not set")
        return
    shapec, data = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in ARENA_TARGETS:
            print_model(shapec, str(data / "arena" / f"light_{name}.onnx"), name)


if __name__ == "__main__":
    main()
