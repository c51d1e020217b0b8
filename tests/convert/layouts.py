"""Random tensors and chains of view steps, each both as .shape text and as a NumPy array.

The array holds every element's offset, so applying NumPy's own slices, flips and windows to it
gives the offsets of a view without any of shapec's arithmetic.
"""

import math

import numpy
from numpy.lib.stride_tricks import sliding_window_view

SIZES = {"f16": 2, "bf16": 2, "f32": 4, "i8": 1, "i16": 2, "i32": 4, "u8": 1, "u16": 2, "bool": 1}
MOST_RANK = 5


class Side:
    """A tensor and a view of it, which starts as the whole tensor."""

    def __init__(self, rng, dtype, extents, openness):
        self.rng, self.dtype, self.openness = rng, dtype, openness
        self.names = list(extents)
        self.open = {name for name in extents if rng.random() < openness}
        self.fields = [extent for name, extent in extents.items() if name in self.open]
        self.steps, self.arguments, self.blocks = [], [], {}
        self.new_names = (f"x{number}" for number in range(99))
        axes = ", ".join(f"{name}: {'?' if name in self.open else extent}"
                         for name, extent in extents.items())
        self.type = f"{dtype}[{axes}]"
        if rng.random() < 0.2 and extents:
            self.give_strides(extents)
        else:
            self.arrange(extents)

    def give_strides(self, extents):
        strides, stride = {}, self.rng.choice([1, 1, 1, 2])
        for name in reversed(self.names):
            strides[name] = stride
            stride = stride * max(extents[name], 1) + self.rng.choice([0, 0, 5])
        given = self.names[:self.rng.randint(0, len(extents)) if self.openness else 0]
        self.fields += [strides[name] for name in given]
        self.type += " strides(%s)" % ", ".join(
            f"{name}: {'?' if name in given else strides[name]}" for name in self.names)
        self.offsets = sum(index * strides[name] for name, index
                           in zip(self.names, numpy.indices(list(extents.values()))))
        self.padded = self.offsets
        self.span = int(self.offsets.max(initial=-1)) + 1

    def arrange(self, extents):
        """Lays the axes out by `order`, `block` and `pitch`, as docs/language.md says."""
        rng = self.rng
        order = rng.sample(self.names, len(self.names)) if rng.random() < 0.4 else self.names
        blocks = [(rng.choice(order), rng.choice([2, 3, 4, 8, 16]))
                  for _ in range(rng.choice([0, 0, 0, 0, 0, 1, 1, 2]) if order else 0)]
        pitched = rng.choice(order) if order and rng.random() < 0.2 else None
        self.type += f" order({', '.join(order)})" if order != self.names else ""
        if blocks:
            self.type += " block(%s)" % ", ".join(f"{name}: {size}" for name, size in blocks)
        self.type += f" pitch({pitched}: 32)" if pitched else ""

        for name, size in blocks:
            self.blocks[name] = self.blocks.get(name, 1) * size
        groups = {name: -(-extents[name] // self.blocks.get(name, 1)) for name in order}
        shape = [groups[name] * self.blocks.get(name, 1) for name in self.names]
        index = dict(zip(self.names, numpy.indices(shape)))
        offsets, stride = numpy.zeros(shape, numpy.int64), 1
        for name, size in reversed(blocks):
            offsets += index[name] % size * stride
            index[name] = index[name] // size
            stride *= size
        for name in reversed(order):
            if name == pitched:
                stride += -stride % (32 // SIZES[self.dtype])
            offsets += index[name] * stride
            stride *= max(groups[name], 1)
        self.span = stride if offsets.size else 0
        self.padded = offsets
        self.offsets = offsets[(*(slice(extent) for extent in extents.values()), ...)]

    def extents(self):
        return dict(zip(self.names, self.offsets.shape))

    def apply(self, step, function):
        """Applies a step to the elements, and to the same with the block padding."""
        self.steps.append(step)
        self.offsets, self.padded = function(self.offsets), function(self.padded)

    def index(self, name, step, key):
        keys = (*[slice(None)] * self.names.index(name), key, ...)
        self.apply(step, lambda array: array[keys])

    def amount(self, value):
        """A number for a step, or sometimes a `?` that `_of` is given."""
        if self.rng.random() >= self.openness:
            return str(value)
        self.arguments.append(value)
        return "?"

    def at(self, name, index):
        given = self.openness and self.rng.random() < 0.5
        self.arguments += [index] if given else []
        self.index(name, f"at({name}: {'?' if given else index})", index)
        self.names.remove(name)

    def cut(self, name, begin, end):
        if self.rng.random() < 0.5:
            self.arguments.append(begin)
            self.index(name, f"window({name}: {self.amount(end - begin)})", slice(begin, end))
            return
        is_last = end == self.extents()[name] and self.rng.random() < 0.7
        self.index(name, f"slice({name}: {begin or ''}..{'' if is_last else end})",
                   slice(begin, end))

    def every(self, name, step):
        self.index(name, f"every({name}: {step})", slice(None, None, step))

    def flip(self, name):
        self.index(name, f"flip({name})", slice(None, None, -1))

    def permute(self):
        order = self.rng.sample(range(len(self.names)), len(self.names))
        self.names = [self.names[axis] for axis in order]
        self.apply(f"permute({', '.join(self.names)})", lambda array: array.transpose(order))

    def slide(self, name, length):
        axis, new = self.names.index(name), next(self.new_names)
        self.names.append(new)
        self.apply(f"slide({name}, {new}: {length})",
                   lambda array: sliding_window_view(array, length, axis))

    def broadcast(self, extent):
        self.names.insert(0, next(self.new_names))
        self.apply(f"broadcast({self.names[0]}: {extent})",
                   lambda array: numpy.broadcast_to(array, (extent, *array.shape)))

    def reshape(self, step, axis, count, names, extents):
        self.names[axis:axis + count] = names
        self.apply(step, lambda array: array.reshape(
            *array.shape[:axis], *extents, *array.shape[axis + count:]))

    def split(self, name, inner):
        """Splits an axis, and sometimes joins it again after flipping both parts."""
        axis, extent = self.names.index(name), self.extents()[name]
        a, b = next(self.new_names), next(self.new_names)
        self.reshape(f"split({name}, {a}: {self.amount(extent // inner)}, {b}: {inner})", axis, 1,
                     [a, b], [extent // inner, inner])
        if self.rng.random() < 0.3:
            self.flip(a)
            self.flip(b)
            self.reshape(f"collapse({a}, {b}, as: {name})", axis, 2, [name], [extent])

    def add_random_step(self):
        rng = self.rng
        plain = [name for name, extent in self.extents().items()
                 if name not in self.blocks and extent > 0]
        if not plain:
            return
        name = rng.choice(plain)
        extent = self.extents()[name]
        has_room = len(self.names) < MOST_RANK
        kind = rng.choice("at cut cut every flip flip flip permute slide broadcast split".split())
        if kind == "at":
            self.at(name, rng.randrange(extent))
        elif kind == "cut":
            begin = rng.randint(0, extent // 3)
            self.cut(name, begin, rng.choice([extent, extent, rng.randint(begin, extent)]))
        elif kind == "every":
            self.every(name, rng.randint(2, 4))
        elif kind == "flip":
            self.flip(name)
        elif kind == "permute":
            self.permute()
        elif kind == "slide" and has_room:
            self.slide(name, rng.randint(1, min(extent, rng.choice([3, 20]))))
        elif kind == "broadcast" and has_room:
            self.broadcast(rng.randint(1, 4))
        elif kind == "split" and has_room:
            self.split(name, rng.choice([n for n in range(1, 17) if extent % n == 0]))

    def declaration(self, name):
        text = f"tensor {name}_all : {self.type};\n"
        return text + (f"view {name} = {name}_all.{'.'.join(self.steps)};\n" if self.steps else "")


def random_source(rng, dtype, openness):
    while True:
        extents = {name: rng.choice([1, 2, 3, 3, 4, 6, 8, 16, 33, 64, rng.randint(1, 200)])
                   for name in "abcd"[:rng.choice([1, 2, 2, 3, 3, 3, 4])]}
        if rng.random() < 0.4:
            extents[rng.choice([min(extents), max(extents)])] = rng.choice([2, 3, 3, 4])  # channels
        if not 30 < math.prod(extents.values()) < 12000:
            continue
        side = Side(rng, dtype, extents, openness)
        for _ in range(rng.randint(0, 4)):
            side.add_random_step()
        if side.offsets.size < 30000:
            return side


def random_destination(rng, dtype, extents, openness):
    """A side with these extents whose elements are distinct. It may be a view with gaps."""
    names = rng.sample(list(extents), len(extents))
    spare = {name: rng.choice([0, 0, 0, 0, 2]) for name in names}
    steps = {name: rng.choice([1] * 9 + [2]) for name in names}
    whole = {name: extents[name] * steps[name] + spare[name] for name in names}
    while True:
        side = Side(rng, dtype, whole, openness)
        if all(whole[name] == extents[name] for name in side.blocks):
            break
    for name in names:
        if spare[name]:
            side.cut(name, 1, whole[name] - 1)
        if steps[name] > 1 and extents[name]:
            side.every(name, steps[name])
        if name not in side.blocks and rng.random() < 0.15:
            side.flip(name)
    return side
