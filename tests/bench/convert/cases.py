"""The conversions that the benchmark times: a fixed set from real work, and one drawn from a seed.

A layout is written as oneDNN's documents do: its axes, outermost first, then its inner blocks.
"""

import math
import random
import re
from dataclasses import dataclass

BYTES = {"u8": 1, "i8": 1, "f16": 2, "bf16": 2, "f32": 4}


@dataclass(frozen=True)
class Digit:
    """One loop over a layout: an axis, or a part of a blocked one."""

    axis: str
    weight: int
    extent: int


@dataclass(frozen=True)
class Side:
    dtype: str
    layout: str

    def order(self) -> str:
        return re.split(r"\d", self.layout)[0].lower()

    def blocks(self) -> list[tuple[str, int]]:
        return [(axis, int(size)) for size, axis in re.findall(r"(\d+)([a-z])", self.layout)]

    def digits(self, extents: dict[str, int]) -> list[Digit]:
        """Outermost first. Together they cover the padded tensor densely."""
        weights = dict.fromkeys(extents, 1)
        inner = []
        for axis, size in reversed(self.blocks()):
            inner.append(Digit(axis, weights[axis], size))
            weights[axis] *= size
        outer = [Digit(axis, weights[axis], -(-extents[axis] // weights[axis]))
                 for axis in self.order()]
        return outer + inner[::-1]

    def span(self, extents: dict[str, int]) -> int:
        return math.prod(digit.extent for digit in self.digits(extents))


@dataclass(frozen=True)
class Case:
    group: str
    extents: dict[str, int]
    src: Side
    dst: Side

    def label(self) -> str:
        cast = "" if self.src.dtype == self.dst.dtype else f">{self.dst.dtype}"
        size = "x".join(map(str, self.extents.values()))
        return f"{self.src.layout}>{self.dst.layout} {self.src.dtype}{cast} {size}"


def case(group: str, axes: str, extents: list[int], layouts: str, dtypes: str = "f32") -> Case:
    """`layouts` and `dtypes` name the source, then the destination."""
    src, dst = layouts.split()
    return Case(group, dict(zip(axes, extents)), Side(dtypes.split()[0], src),
                Side(dtypes.split()[-1], dst))


def first_set() -> list[Case]:
    def activations(group: str, n: int, c: int, side: int, layouts: str,
                    dtypes: str = "f32") -> Case:
        return case(group, "nchw", [n, c, side, side], layouts, dtypes)

    def weights(o: int, i: int, side: int, layouts: str, dtypes: str = "f32") -> Case:
        return case("Weights", "oihw", [o, i, side, side], layouts, dtypes)

    plain, blocked = "NCHW and NHWC", "Blocked activations"
    stages = [(1, 64, 112), (1, 256, 56), (1, 512, 28), (4, 1024, 14), (8, 2048, 7)]
    return [
        *(activations(plain, *stage, layouts)
          for stage in stages for layouts in ("nchw nhwc", "nhwc nchw")),
        activations(plain, 1, 96, 112, "nhwc nchw", "i8"),
        activations(plain, 1, 144, 56, "nchw nhwc", "f32 bf16"),
        activations(plain, 1, 128, 80, "nchw nhwc", "bf16"),
        activations(blocked, 1, 256, 56, "nchw nChw16c"),
        activations(blocked, 1, 256, 56, "nChw16c nchw"),
        activations(blocked, 1, 128, 56, "nchw nChw8c"),
        activations(blocked, 1, 512, 28, "nhwc nChw16c"),
        activations(blocked, 1, 512, 28, "nChw8c nhwc"),
        activations(blocked, 1, 3, 224, "nchw nChw8c"),
        activations(blocked, 4, 24, 56, "nchw nChw16c"),
        weights(256, 256, 3, "oihw OIhw16i16o"),
        weights(512, 512, 3, "oihw OIhw4i16o4i", "f32 i8"),
        weights(1024, 256, 1, "oihw OIhw16i16o"),
        weights(256, 256, 3, "oihw hwio"),
        weights(256, 128, 3, "oihw ohwi"),
        case("Camera frames", "chw", [3, 224, 224], "hwc chw", "u8 f32"),
        case("Camera frames", "chw", [3, 480, 640], "hwc chw", "u8 f32"),
        case("Camera frames", "chw", [3, 1080, 1920], "hwc chw", "u8"),
        case("Camera frames", "chw", [4, 720, 1280], "hwc chw", "u8 f32"),
        case("Camera frames", "chw", [3, 640, 640], "hwc chw", "u8 f16"),
        case("Camera frames", "chw", [3, 512, 512], "chw hwc", "f32 u8"),
        case("Camera frames", "chw", [3, 416, 416], "chw hwc"),
        case("Attention heads", "bshd", [1, 512, 12, 64], "bshd bhsd"),
        case("Attention heads", "bshd", [1, 512, 12, 64], "bshd bhds"),
        case("Attention heads", "bshd", [4, 197, 12, 64], "bhsd bshd"),
        case("Attention heads", "bshd", [1, 256, 32, 128], "bshd bhsd", "f32 bf16"),
        case("Large transposes", "rc", [1000, 1000], "rc cr"),
        case("Large transposes", "rc", [1024, 1024], "rc cr"),
        case("Large transposes", "rc", [768, 3072], "rc cr"),
        case("Large transposes", "rc", [2048, 2048], "rc cr", "bf16"),
    ]


def draw(rng: random.Random) -> Case:
    def spread(low: int, high: int) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(high))))

    def either_way(a: str, b: str) -> str:
        return rng.choice([f"{a} {b}", f"{b} {a}"])

    dtypes = rng.choice(["f32"] * 6 + ["u8", "bf16", "u8 f32", "f32 i8", "f32 bf16"])
    image = [spread(1, 8), spread(3, 700), spread(5, 200), spread(5, 200)]
    side = rng.choice([1, 3, 3, 5])
    axes = "abcde"[:rng.randint(2, 5)]
    kinds = [
        ("nchw", image, either_way("nchw", "nhwc")),
        ("nchw", image,
         either_way(rng.choice(["nchw", "nhwc"]), rng.choice(["nChw8c", "nChw16c"]))),
        ("oihw", [spread(16, 700), spread(16, 700), side, side],
         "oihw " + rng.choice(["hwio", "ohwi", "OIhw8i8o", "OIhw16i16o"])),
        ("chw", [rng.randint(2, 4), spread(100, 1200), spread(100, 2000)],
         either_way("chw", "hwc")),
        (axes, [spread(3, 5000 // len(axes) ** 2 * 2) for _ in axes],
         axes + " " + "".join(rng.sample(axes, len(axes)))),
    ]
    return case("Drawn at random", *rng.choice(kinds), dtypes)


def second_set(seed: int, count: int = 30) -> list[Case]:
    """Cases of 64 KiB to 8 MiB that move at least one axis."""
    rng = random.Random(seed)
    cases: list[Case] = []
    while len(cases) < count:
        drawn = draw(rng)
        size = max(side.span(drawn.extents) * BYTES[side.dtype] for side in (drawn.src, drawn.dst))
        orders = [[digit for digit in side.digits(drawn.extents) if digit.extent > 1]
                  for side in (drawn.src, drawn.dst)]
        if 1 << 16 <= size <= 1 << 23 and orders[0] != orders[1]:
            cases.append(drawn)
    return cases
