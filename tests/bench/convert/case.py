"""What the benchmark needs to know of one conversion."""

import math
import random
from dataclasses import dataclass, field

BYTES = {"u8": 1, "i8": 1, "i16": 2, "f16": 2, "bf16": 2, "f32": 4}
C_TYPES = {"u8": "uint8_t", "i8": "int8_t", "i16": "int16_t", "f16": "uint16_t",
           "bf16": "uint16_t", "f32": "float"}


@dataclass(frozen=True)
class Tensor:
    dtype: str
    axes: dict[str, int]
    attributes: str = ""
    padded_count: int = 0  # if blocks make it more than the extents do

    def count(self) -> int:
        return self.padded_count or math.prod(self.axes.values())

    def text(self) -> str:
        axes = ", ".join(f"{axis}: {extent}" for axis, extent in self.axes.items())
        return f"{self.dtype}[{axes}]{self.attributes}"


@dataclass(frozen=True)
class Case:
    group: str
    label: str
    src: Tensor
    dst: Tensor
    loop: str  # C statements that do the same from `src` to `dst`
    peers: list[str] = field(default_factory=list)  # calls of functions in peers.h
    view: str = ""  # steps to take on the source
    scale_axis: str | None = None  # "" for one pair
    pair: tuple[str, str] = ("bench_scale", "bench_bias")  # the arrays of bench.h
    pad: str = ""
    fill: str = ""

    def is_plain(self) -> bool:
        """Whether it only changes the layout and the element type."""
        return not self.view and self.scale_axis is None and not self.pad


def loops(**extents: int) -> str:
    return "".join(f"  for (ptrdiff_t {index} = 0; {index} < {extent}; {index}++)\n"
                   for index, extent in extents.items())


def spread(rng: random.Random, low: int, high: int) -> int:
    """A number of which each order of magnitude is as likely."""
    return round(math.exp(rng.uniform(math.log(low), math.log(high))))
