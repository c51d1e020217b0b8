"""Random tensors and views, each with an independent answer: a NumPy array of its offsets.

No stride is worked out here. A tensor's slots are dealt out one by one, and NumPy takes the steps.
"""

import itertools
import math

import numpy as np

SIZES = {"f16": 2, "bf16": 2, "f32": 4, "f64": 8, "i8": 1, "i16": 2, "i32": 4, "i64": 8,
         "u8": 1, "u16": 2, "u32": 4, "u64": 8, "bool": 1}


def listed(items):
    return ", ".join(str(item) for item in items)


def deal_slots(extents, pitches):
    """The offsets of a row-major array whose axes are padded to pitches, and its span."""
    if not extents:
        return np.array(0), 1
    inner, size = deal_slots(extents[1:], pitches[1:])
    while size % pitches[0]:
        size += 1
    return np.stack([inner + i * size for i in range(extents[0])]), size * extents[0]


class Sizes:
    """Writes numbers in the constants N0 to N12, which a file may leave open or give values."""

    MOST = 12

    def __init__(self, rng, chance):
        self.rng, self.chance = rng, chance

    def spell(self, number):
        if self.rng.random() >= self.chance:
            return str(number)
        if number > self.MOST:
            return f"N1 * {number}"
        low = self.rng.randint(0, number)
        forms = [f"N{number}"] * 4 + [f"N{low} + N{number - low}", f"max(N{low}, N{number})",
                                      f"N{self.MOST} - N{self.MOST - number}"]
        if 2 * number <= self.MOST:
            forms += [f"HALF{number}", f"N{2 * number} / 2", f"ceil_div(N{2 * number} - 1, N2)"]
        return self.rng.choice(forms)

    @classmethod
    def constants(cls, are_open):
        return ("".join(f"const N{n} = {'?' if are_open else n};\n" for n in range(cls.MOST + 1))
                + "".join(f"const HALF{n} = N{2 * n} / N2;\n" for n in range(cls.MOST // 2 + 1)))

    @classmethod
    def definitions(cls):
        """Every -D that agrees with the constants' names."""
        return ([f"-DN{n}={n}" for n in range(cls.MOST + 1)]
                + [f"-DHALF{n}={n}" for n in range(cls.MOST // 2 + 1)])


class Tensor:
    def __init__(self, rng, unknown, spell=str):
        """`unknown` is the chance that an extent or a stride is `?`; `spell` writes the others."""
        self.spell = spell
        self.dtype = rng.choice(list(SIZES))
        self.size = SIZES[self.dtype]
        self.names = list("nchwd"[:rng.choice([0, 1, 2, 2, 3, 3, 3, 4, 4, 5])])
        self.extents = [0 if rng.random() < 0.02 else rng.choice([1, 2, 3, 4, 4, 5, 6])
                        for _ in self.names]
        self.arguments = []
        self.blocked = {}  # from an axis's name to the product of its blocks
        axes = listed(f"{name}: {self.amount(rng, extent, unknown)}"
                      for name, extent in zip(self.names, self.extents))
        attributes = self.stride(rng, unknown) if rng.random() < 0.2 else self.arrange(rng)
        self.align = self.size * rng.choice([1, 1, 2, 16])
        self.text = f"{self.dtype}[{axes}]{attributes} align({self.align})"
        span = self.span if all(self.extents) else 0
        self.bytes = -(-span * self.size // self.align) * self.align

    def amount(self, rng, value, unknown):
        if rng.random() >= unknown:
            return self.spell(value)
        self.arguments.append(value)
        return "?"

    def stride(self, rng, unknown):
        strides = {name: rng.choice([0, 1, 2, 3, 4, 8, 12, 31]) for name in self.names}
        self.offsets = np.zeros(self.extents, dtype=int)
        for index in np.ndindex(*self.extents):
            self.offsets[index] = sum(i * strides[name] for i, name in zip(index, self.names))
        self.span = int(self.offsets.max(initial=0)) + 1
        return " strides({})".format(listed(f"{name}: {self.amount(rng, strides[name], unknown)}"
                                            for name in rng.sample(self.names, len(self.names))))

    def arrange(self, rng):
        rank = len(self.names)
        order = rng.sample(range(rank), rank) if rng.random() < 0.5 else list(range(rank))
        blocks = [(rng.randrange(rank), rng.choice([1, 2, 3, 4]))
                  for _ in range(rng.choice([0, 0, 0, 1, 2, 3]) if rank else 0)]
        pitches = {axis: rng.choice([2, 4, 5, 16]) for axis in range(rank) if rng.random() < 0.15}
        groups = [math.prod(size for axis, size in blocks if axis == a) for a in range(rank)]
        self.blocked = {self.names[axis]: groups[axis] for axis, _ in blocks}
        outer = [max(1, -(-self.extents[axis] // groups[axis])) for axis in order]
        slots, self.span = deal_slots(outer + [size for _, size in blocks],
                                      [pitches.get(axis, 1) for axis in order] + [1] * len(blocks))
        digits = [[order.index(a)] + [rank + i for i, (axis, _) in enumerate(blocks) if axis == a]
                  for a in range(rank)]
        padded = slots.transpose(list(itertools.chain(*digits))).reshape(
            [outer[order.index(axis)] * groups[axis] for axis in range(rank)])
        self.offsets = np.array(padded[tuple(slice(extent) for extent in self.extents)])

        text = f" order({listed(self.names[axis] for axis in order)})"
        if blocks:
            text += f" block({listed(f'{self.names[axis]}: {size}' for axis, size in blocks)})"
        if pitches:
            text += " pitch({})".format(listed(f"{self.names[axis]}: {pitch * self.size}"
                                               for axis, pitch in pitches.items()))
        return text


def is_evenly_spaced(offsets, axis):
    gaps = np.diff(offsets, axis=axis)
    return gaps.size == 0 or gaps.min() == gaps.max()


class View:
    """Steps on a tensor or a view: in the language, as runtime calls on `g`, and in NumPy."""

    def __init__(self, rng, source, steps):
        self.offsets, self.names = source.offsets, list(source.names)
        self.blocked, self.spell = dict(source.blocked), source.spell
        self.text, self.calls, self.arguments = "", [], []
        self.is_valid = True
        self.rng = rng
        for _ in range(steps):
            name = rng.choice(["at", "slice", "window", "every", "permute", "rename", "collapse",
                               "collapse", "split", "broadcast", "flip", "flip", "slide"])
            free = [i for i, axis in enumerate(self.names)
                    if axis not in self.blocked or name in ("at", "slice", "permute", "rename")]
            if free and self.is_valid and len(self.names) < 7:
                getattr(self, name)(rng.choice(free))

    def fresh_name(self):
        return f"x{self.rng.randrange(10**9)}"

    def add(self, text, call=None):
        self.text += text
        self.calls += [call] if call else []

    def amount(self, value, unknown):
        if self.rng.random() >= unknown:
            return self.spell(value)
        self.arguments.append(value)
        return "?"

    def take(self, axis, part):
        self.offsets = np.array(self.offsets[(slice(None),) * axis + (part,)])

    def at(self, axis):
        if self.offsets.shape[axis]:
            index = self.rng.randrange(self.offsets.shape[axis])
            self.add(f".at({self.names.pop(axis)}: {self.amount(index, 0.5)})",
                     f"at(&g, {axis}, {index})")
            self.take(axis, index)

    def pick_range(self, axis):
        extent = self.offsets.shape[axis]
        length = self.rng.randint(0 if self.rng.random() < 0.05 else min(1, extent), extent)
        begin = self.rng.randint(0, extent - length)
        group = self.blocked.get(self.names[axis], 1)
        end = min(extent, -(-(begin + length) // group) * group)
        begin -= begin % group
        length = end - begin
        self.take(axis, slice(begin, begin + length))
        return begin, length

    def slice(self, axis):
        extent = self.offsets.shape[axis]
        begin, length = self.pick_range(axis)
        end = begin + length
        is_whole = end % self.blocked.get(self.names[axis], 1) == 0
        first = "" if begin == 0 and self.rng.random() < 0.5 else self.spell(begin)
        ends_open = end == extent and (self.rng.random() < 0.7 or not is_whole)
        self.add(f".slice({self.names[axis]}: {first}..{'' if ends_open else self.spell(end)})",
                 f"slice(&g, {axis}, {begin}, {end})")

    def window(self, axis):
        begin, length = self.pick_range(axis)
        self.arguments.append(begin)
        self.add(f".window({self.names[axis]}: {self.amount(length, 0.4)})",
                 f"window(&g, {axis}, {begin}, {length})")

    def every(self, axis):
        step = self.rng.randint(1, 3)
        self.take(axis, slice(None, None, step))
        self.add(f".every({self.names[axis]}: {self.spell(step)})", f"every(&g, {axis}, {step})")

    def flip(self, axis):
        self.offsets = np.flip(self.offsets, axis)
        self.add(f".flip({self.names[axis]})", f"flip(&g, {axis})")

    def slide(self, axis):
        extent = self.offsets.shape[axis]
        length = self.rng.randint(0 if self.rng.random() < 0.05 else min(1, extent), extent)
        self.offsets = np.lib.stride_tricks.sliding_window_view(self.offsets, length, axis)
        self.names.append(self.fresh_name())
        self.add(f".slide({self.names[axis]}, {self.names[-1]}: {self.spell(length)})",
                 f"slide(&g, {axis}, {length})")

    def permute(self, _):
        order = self.rng.sample(range(len(self.names)), len(self.names))
        self.offsets = self.offsets.transpose(order)
        self.names = [self.names[axis] for axis in order]
        self.add(f".permute({listed(self.names)})", f"permute(&g, Ints({listed(order)}))")

    def rename(self, axis):
        old, self.names[axis] = self.names[axis], self.fresh_name()
        if old in self.blocked:
            self.blocked[self.names[axis]] = self.blocked[old]
        self.add(f".rename({self.names[axis]}: {old})")

    def collapse(self, axis):
        end = min(axis + self.rng.randint(2, 3), len(self.names))
        if not any(name in self.blocked for name in self.names[axis:end]):
            shape = self.offsets.shape
            self.offsets = self.offsets.reshape(shape[:axis] + (math.prod(shape[axis:end]),)
                                                + shape[end:])
            self.is_valid = is_evenly_spaced(self.offsets, axis)
            old, self.names[axis:end] = self.names[axis:end], [self.fresh_name()]
            self.add(f".collapse({listed(old)}, as: {self.names[axis]})",
                     f"collapse(&g, {axis}, {end - axis})")

    def split(self, axis):
        shape = self.offsets.shape
        inner = self.rng.choice([n for n in range(1, 7) if shape[axis] % n == 0])
        parts = (shape[axis] // inner, inner)
        self.offsets = self.offsets.reshape(shape[:axis] + parts + shape[axis + 1:])
        old, new = self.names[axis], [self.fresh_name(), self.fresh_name()]
        self.names[axis:axis + 1] = new
        written = listed(f"{name}: {self.amount(part, 0.3)}" for name, part in zip(new, parts))
        self.add(f".split({old}, {written})",
                 f"split(&g, {axis}, Longs({listed(parts)}), 2)")

    def broadcast(self, _):
        extent = self.rng.randint(1, 3)
        self.offsets = np.broadcast_to(self.offsets, (extent,) + self.offsets.shape)
        self.names.insert(0, self.fresh_name())
        self.add(f".broadcast({self.names[0]}: {self.spell(extent)})",
                 f"broadcast(&g, {extent})")
