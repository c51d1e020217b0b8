"""Measures all of shapec, from source to header, on an arena of 10,000 members."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MEMBERS = 10_000


def network() -> str:
    """Each step reads the last result and one from up to 200 steps before."""
    chance = random.Random(1)
    lines = [f"activation_{i} : f32[n: 1, c: {chance.randint(1, 64)}, h: 14, w: 14];"
             for i in range(MEMBERS)]
    for i in range(1, MEMBERS):
        earlier = max(0, i - chance.randint(1, 200))
        lines.append(f"step op_{i} : activation_{i - 1}, activation_{earlier} -> activation_{i};")
    return "\n".join(["arena activations align(16) {", *lines, "}"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "net.shape"
        source.write_text(network(), encoding="utf-8")
        start = time.monotonic()
        subprocess.run([sys.argv[1], source, "-o", f"{source}.h"], check=True)
        seconds = time.monotonic() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    mebibytes = peak >> (20 if sys.platform == "darwin" else 10)
    verdict = "met" if seconds < 5 and mebibytes < 256 else "MISSED"
    print(f"Source to header, {MEMBERS:,} members: {seconds:.2f} s, {mebibytes} MiB "
          f"(5 s and 256 MiB: {verdict})")


if __name__ == "__main__":
    main()
