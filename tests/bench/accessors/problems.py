"""The operands of each kernel, and its right answer from NumPy.

Values are small integers, so every sum is exact in any order and with or without fused operations.
"""

import ctypes
from typing import Any, Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

PAGE = 4096


def windows(array: Any, axis: int) -> Any:
    """Every 3 by 3 window of this axis and the next, as two more axes."""
    return sliding_window_view(sliding_window_view(array, 3, axis), 3, axis + 1)


def laplacian(grid: Any) -> Any:
    return np.pad(grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]
                  - 4 * grid[1:-1, 1:-1], 1)


# In the order of kernel.h: the tensors of fixed.shape, output first, and what the kernel computes.
KERNELS: dict[str, tuple[list[str], Callable[..., Any]]] = {
    "conv": (["conv_out", "conv_in", "conv_filter"],
             lambda x, f: np.einsum("iyxvu,oivu->oyx", windows(x, 1), f)),
    "depthwise": (["depth_out", "depth_in", "depth_filter"],
                  lambda x, f: np.einsum("yxcvu,vuc->yxc", windows(x, 0), f)),
    "pool": (["pool_out", "pool_in"],
             lambda x: windows(x, 1)[:, ::2, ::2].max(axis=(3, 4))),
    "stencil": (["grid", "grid"], laplacian),
    "matmul": (["product", "left", "right"], np.matmul),
    "gather": (["gathered", "table", "picks"], lambda table, picks: table[:, picks]),
}


class Operand(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("extent", ctypes.c_int64 * 4)]


def placed(values: Any, offset: int) -> Any:
    """A copy at `offset` bytes into a page, so that every run meets the caches in the same way."""
    room = np.empty(values.nbytes + PAGE, np.uint8)
    start = (offset - room.ctypes.data) % PAGE
    copy = room[start:start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


class Problem:
    def __init__(self, name: str, shapes: dict[str, list[int]]) -> None:
        tensors, answer = KERNELS[name]
        random = np.random.default_rng(1)
        self.arrays = []
        for position, tensor in enumerate(tensors):
            if tensor == "picks":
                values: Any = random.integers(0, shapes["table"][1], shapes[tensor], np.int32)
            else:
                values = random.integers(-8, 9, shapes[tensor]).astype(np.float32)
            self.arrays.append(placed(values, position * 1280))
        self.expected = answer(*self.arrays[1:])
        self.operands = (Operand * 3)(*[Operand(a.ctypes.data, a.shape) for a in self.arrays])

    def is_solved_by(self, kernel: Callable[[Any], None]) -> bool:
        self.arrays[0].fill(0)
        kernel(self.operands)
        return bool(np.array_equal(self.arrays[0], self.expected))
