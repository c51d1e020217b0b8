"""Writes filters.npy and dense.npy, in place of the files that training would give."""

import struct
from itertools import product
from pathlib import Path

# As in main.c: along a stripe, h * down + w * across stays the same.
WAYS = [(1, 0), (0, 1), (1, 1), (1, -1)]


def save(name: str, shape: tuple[int, ...], values: list[int]) -> None:
    header = str({"descr": "<f4", "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    Path(name).write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() +
                           struct.pack(f"<{len(values)}f", *values))


# Each filter answers to a bright line through its centre, and not to an even surface.
save("filters.npy", (4, 3, 3), [2 if h * down + w * across == 0 else -1
                                for down, across in WAYS for h, w in product((-1, 0, 1), repeat=2)])
# A way scores for its own filter, and against the others.
save("dense.npy", (4, 4, 8, 8), [3 if way == own else -1
                                 for way, own, _ in product(range(4), range(4), range(64))])
