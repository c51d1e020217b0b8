"""Conversions that change only the layout and the element type: from real work, and from a seed.

A layout is written as oneDNN's documents do: its axes, outermost first, then its inner blocks.
"""

import math
import random
import re
from dataclasses import dataclass

from case import BYTES, Case, Tensor, loops, spread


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

    def tensor(self, extents: dict[str, int]) -> Tensor:
        blocks = ", ".join(f"{axis}: {size}" for axis, size in self.blocks())
        attributes = f" order({', '.join(self.order())})" + (f" block({blocks})" if blocks else "")
        return Tensor(self.dtype, extents, attributes, self.span(extents))


@dataclass(frozen=True)
class Reorder:
    extents: dict[str, int]
    src: Side
    dst: Side

    def label(self) -> str:
        cast = "" if self.src.dtype == self.dst.dtype else f">{self.dst.dtype}"
        size = "x".join(map(str, self.extents.values()))
        return f"{self.src.layout}>{self.dst.layout} {self.src.dtype}{cast} {size}"


def loop_digits(case: Reorder) -> list[Digit]:
    """The destination's digits, split further where the source has blocks."""
    digits = []
    for digit in case.dst.digits(case.extents):
        end = digit.weight * digit.extent
        for other in case.src.digits(case.extents):
            if other.axis == digit.axis and digit.weight < other.weight < end:
                digits.append(Digit(digit.axis, other.weight, -(-end // other.weight)))
                end = other.weight
        digits.append(Digit(digit.axis, digit.weight, end // digit.weight))
    return digits


def stride(side: Side, extents: dict[str, int], loop: Digit) -> int:
    digits = side.digits(extents)
    place = next(i for i, digit in enumerate(digits)
                 if digit.axis == loop.axis and digit.weight <= loop.weight)
    return (math.prod(digit.extent for digit in digits[place + 1:])
            * loop.weight // digits[place].weight)


def plain_loops(case: Reorder) -> str:
    """Loops in the destination's order, with constant bounds and no division."""
    nest = list(enumerate(loop_digits(case)))

    def offset(side: Side) -> str:
        return " + ".join(f"i{i} * {stride(side, case.extents, loop)}" for i, loop in nest)

    inside = [" + ".join(f"i{i} * {loop.weight}" for i, loop in nest if loop.axis == axis)
              + f" < {extent}" for axis, extent in case.extents.items()
              if math.prod(loop.extent for _, loop in nest if loop.axis == axis) > extent]
    value = f"src[{offset(case.src)}]"
    if case.src.dtype != case.dst.dtype:
        value = f"to_{case.dst.dtype}(from_{case.src.dtype}({value}))"
    target = f"dst[{offset(case.dst)}]"
    if not inside:
        body = f"{target} = {value};"
    elif case.dst.blocks():
        body = f"{target} = {' && '.join(inside)} ? {value} : 0;"
    else:
        body = f"if ({' && '.join(inside)}) {target} = {value};"
    return loops(**{f"i{i}": loop.extent for i, loop in nest}) + f"    {body}\n"


def merged_loops(case: Reorder) -> list[tuple[int, int]]:
    """The source's stride and the extent of as few loops as will do, in the destination's order."""
    merged: list[tuple[int, int]] = []
    for digit in loop_digits(case):
        step = stride(case.src, case.extents, digit)
        if digit.extent > 1 and merged and merged[-1][0] == step * digit.extent:
            merged[-1] = (step, merged[-1][1] * digit.extent)
        elif digit.extent > 1:
            merged.append((step, digit.extent))
    return merged


def peers(case: Reorder) -> list[str]:
    """oneDNN takes any layout. The others cast, or transpose matrices of items."""
    found = ["onednn_reorders(c)"]
    count = math.prod(case.extents.values())
    if case.src.span(case.extents) != count or case.dst.span(case.extents) != count:
        return found
    nest = merged_loops(case)
    if len(nest) == 1:
        return found + [f"{peer}_casts(c, {count})"
                        for peer in ("opencv", "xsmm", "xnnpack", "yuv")]
    item = nest.pop()[1] if nest[-1][0] == 1 else 1
    batch = nest.pop(0)[1] if len(nest) == 3 and nest[0][0] * nest[0][1] == count else 1
    if len(nest) == 2:
        matrices = f"{{{batch}, {nest[1][1]}, {nest[0][1]}, {item}}}"
        found += [f"{peer}_transposes(c, {matrices})"
                  for peer in ("opencv", "xsmm", "yuv", "swresample")]
    return found


def case(group: str, axes: str, extents: list[int], layouts: str, dtypes: str = "f32") -> Case:
    """`layouts` and `dtypes` name the source, then the destination."""
    src, dst = layouts.split()
    sizes = dict(zip(axes, extents))
    reorder = Reorder(sizes, Side(dtypes.split()[0], src), Side(dtypes.split()[-1], dst))
    return Case(group, reorder.label(), reorder.src.tensor(sizes), reorder.dst.tensor(sizes),
                plain_loops(reorder), peers(reorder))


def real_set() -> list[Case]:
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
        case("Large transposes", "rc", [4096, 4096], "rc cr"),
        case("Large transposes", "rc", [1080, 1920], "rc cr", "u8"),
        case("Small transposes", "rc", [32, 32], "rc cr"),
        case("Small transposes", "rc", [64, 64], "rc cr"),
        case("Small transposes", "rc", [100, 80], "rc cr"),
        case("Small transposes", "rc", [256, 256], "rc cr"),
        case("Items of 3, 6 and 12 bytes", "hwc", [720, 1280, 3], "hwc whc", "u8"),
        case("Items of 3, 6 and 12 bytes", "hwc", [480, 640, 3], "hwc whc", "i16"),
        case("Items of 3, 6 and 12 bytes", "hwc", [480, 640, 3], "hwc whc"),
        case("Channels", "chw", [3, 720, 1280], "chw hwc", "u8"),
        case("Channels", "chw", [2, 540, 960], "hwc chw", "u8"),
        case("Channels", "ct", [5, 48000], "tc ct"),
        case("Channels", "ct", [6, 48000], "ct tc", "i16"),
        case("Channels", "ct", [7, 48000], "tc ct", "i16"),
        case("Channels", "ct", [8, 48000], "ct tc"),
        case("Casts", "i", [1 << 20], "i i", "f32 bf16"),
        case("Casts", "i", [1 << 20], "i i", "bf16 f32"),
        case("Casts", "i", [1 << 20], "i i", "f32 f16"),
        case("Casts", "i", [1 << 20], "i i", "f16 f32"),
        case("Casts", "i", [1 << 20], "i i", "f32 i8"),
    ]


def draw(rng: random.Random) -> Case:
    def either_way(a: str, b: str) -> str:
        return rng.choice([f"{a} {b}", f"{b} {a}"])

    dtypes = rng.choice(["f32"] * 6 + ["u8", "bf16", "u8 f32", "f32 i8", "f32 bf16"])
    image = [spread(rng, 1, 8), spread(rng, 3, 700), spread(rng, 5, 200), spread(rng, 5, 200)]
    side = rng.choice([1, 3, 3, 5])
    axes = "abcde"[:rng.randint(2, 5)]
    kinds = [
        ("nchw", image, either_way("nchw", "nhwc")),
        ("nchw", image,
         either_way(rng.choice(["nchw", "nhwc"]), rng.choice(["nChw8c", "nChw16c"]))),
        ("oihw", [spread(rng, 16, 700), spread(rng, 16, 700), side, side],
         "oihw " + rng.choice(["hwio", "ohwi", "OIhw8i8o", "OIhw16i16o"])),
        ("chw", [rng.randint(2, 4), spread(rng, 100, 1200), spread(rng, 100, 2000)],
         either_way("chw", "hwc")),
        (axes, [spread(rng, 3, 5000 // len(axes) ** 2 * 2) for _ in axes],
         axes + " " + "".join(rng.sample(axes, len(axes)))),
    ]
    return case("Layouts drawn at random", *rng.choice(kinds), dtypes)


def drawn_set(seed: int, count: int = 30) -> list[Case]:
    """Cases of 64 KiB to 8 MiB that move at least one axis."""
    rng = random.Random(seed)
    cases: list[Case] = []
    while len(cases) < count:
        drawn = draw(rng)
        size = max(side.count() * BYTES[side.dtype] for side in (drawn.src, drawn.dst))
        only_casts = any("_casts" in peer for peer in drawn.peers)
        if 1 << 16 <= size <= 1 << 23 and not only_casts:
            cases.append(drawn)
    return cases
