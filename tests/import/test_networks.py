"""Random TFLite networks, imported for kernels of several layouts, give what NumPy gives."""

import random
import re
from typing import NamedTuple

import numpy
from numpy.lib.stride_tricks import sliding_window_view

import harness
from running import FLOATS, IS_THOROUGH, KernelCase
from tflite_models import NONE, RELU6, SAME, VALID, Model


class Value(NamedTuple):
    index: int
    array: numpy.ndarray


def windows(array, lengths, strides, dilations, padding, outside):
    """The windows over h and w, as [n, h, w, c, window's h, window's w]."""
    reach = [(length - 1) * dilation + 1 for length, dilation in zip(lengths, dilations)]
    if padding == SAME:
        totals = [max((-(-extent // stride) - 1) * stride + span - extent, 0)
                  for extent, stride, span in zip(array.shape[1:3], strides, reach)]
        amounts = [(0, 0), *[(total // 2, total - total // 2) for total in totals], (0, 0)]
        array = numpy.pad(array, amounts, constant_values=outside)
    return sliding_window_view(array, reach, (1, 2))[:, ::strides[0], ::strides[1], :,
                                                     ::dilations[0], ::dilations[1]]


class Network:
    """Each `add_` method adds an operator on `x`, and returns its result as NumPy has it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = numpy.random.default_rng(seed)
        self.model = Model()
        self.inputs = []

    def noise(self, shape):
        return self.numbers.uniform(-1, 1, shape).astype("f4")

    def input(self, shape):
        self.inputs.append(self.noise(shape))
        return Value(self.model.input(shape), self.inputs[-1])

    def weight(self, shape):
        array = self.noise(shape)
        if self.random.random() < 0.8:
            return Value(self.model.constant(array), array)
        half = self.model.constant(array.astype("f2"))
        return self.apply("DEQUANTIZE", [half], array.astype("f2").astype("f4"))

    def operand(self, shape):
        return self.random.choice([self.input, self.weight])(shape)

    def apply(self, kind, inputs, result, options=()):
        """An input is a Value, the index of a tensor, or a list that becomes a constant."""
        indices = [item.index if isinstance(item, Value) else item if isinstance(item, int)
                   else self.model.constant(item) for item in inputs]
        return Value(self.model.apply(kind, indices, result.shape, options), result)

    def small(self, count=None):
        return self.random.randint(1, 3) if count is None else [self.small() for _ in range(count)]

    def axis(self, x):
        return self.random.randrange(x.array.ndim)

    def as_map(self, x):
        if x.array.ndim == 4:
            return x
        shape = (1, 1, 1, *x.array.shape)[-3:]
        return self.apply("RESHAPE", [x, [-1, *shape]], x.array.reshape(-1, *shape))

    def window(self, x, may_dilate=False):
        lengths, strides = self.small(2), self.small(2)
        dilations = self.small(2) if may_dilate else [1, 1]
        fits = all((length - 1) * dilation < extent for length, dilation, extent
                   in zip(lengths, dilations, x.array.shape[1:3]))
        return lengths, strides, dilations, self.random.choice([SAME, VALID]) if fits else SAME

    def add_conv(self, x):
        x = self.as_map(x)
        lengths, strides, dilations, padding = window = self.window(x, may_dilate=True)
        channels = x.array.shape[3]
        groups = 2 if channels % 2 == 0 and self.random.random() < 0.3 else 1
        each = self.random.randint(1, 4)
        w, bias = self.weight((groups * each, *lengths,
                               channels // groups)), self.weight(groups * each)
        seen = windows(x.array, *window, 0)
        seen = seen.reshape(*seen.shape[:3], groups, -1, *lengths)
        sums = numpy.einsum("nhwgcyx,goyxc->nhwgo", seen,
                            w.array.reshape(groups, each, *lengths, -1))
        result = sums.reshape(*sums.shape[:3], -1) + bias.array
        activation = self.random.choice([NONE, RELU6])
        return self.apply("CONV_2D", [x, w, bias], result.clip(0, 6) if activation else result,
                          [padding, *strides[::-1], activation, *dilations[::-1]])

    def add_depthwise(self, x):
        x = self.as_map(x)
        lengths, strides, _, padding = window = self.window(x)
        multiplier = self.random.randint(1, 2)
        w = self.weight((1, *lengths, x.array.shape[3] * multiplier))
        seen = windows(x.array, *window, 0).repeat(multiplier, 3)
        result = numpy.einsum("nhwcyx,yxc->nhwc", seen, w.array[0])
        return self.apply("DEPTHWISE_CONV_2D", [x, w, -1], result, [padding, *strides[::-1]])

    def add_transpose_conv(self, x):
        x = self.as_map(x)
        n, height, width, channels = x.array.shape
        stride, length = self.random.randint(1, 2), self.random.randint(2, 4)
        padding = self.random.choice([SAME, VALID])
        w = self.weight((2, length, length, channels))
        result = numpy.zeros((n, (height - 1) * stride + length, (width - 1) * stride + length, 2))
        for y, z in numpy.ndindex(length, length):
            result[:, y::stride, z::stride][:, :height, :width] += x.array @ w.array[:, y, z].T
        if padding == SAME:
            cut = (length - stride) // 2
            result = result[:, cut:, cut:][:, :height * stride, :width * stride]
        return self.apply("TRANSPOSE_CONV", [list(result.shape), w, x], result,
                          [padding, stride, stride])

    def add_pool(self, x):
        x = self.as_map(x)
        lengths, strides, _, padding = window = self.window(x)
        return self.apply("MAX_POOL_2D", [x], windows(x.array, *window, -numpy.inf).max((4, 5)),
                          [padding, *strides[::-1], *lengths[::-1]])

    def add_dense(self, x):
        depth = int(numpy.prod(x.array.shape[self.axis(x):]))
        w, bias = self.weight((4, depth)), self.weight(4)
        return self.apply("FULLY_CONNECTED", [x, w, bias],
                          x.array.reshape(-1, depth) @ w.array.T + bias.array)

    def add_matmul(self, x):
        x = self.as_map(x)
        other = self.operand((*x.array.shape[self.small():2], 3, x.array.shape[3]))
        return self.apply("BATCH_MATMUL", [x, other], x.array @ other.array.swapaxes(-1, -2),
                          [0, 1])

    def add_softmax(self, x):
        powers = numpy.exp(0.5 * (x.array - x.array.max(-1, keepdims=True)))
        return self.apply("SOFTMAX", [x], powers / powers.sum(-1, keepdims=True), [0.5])

    def add_mean(self, x):
        axes = list({self.axis(x), self.axis(x)})
        keeps = len(axes) == x.array.ndim or self.random.random() < 0.5
        return self.apply("MEAN", [x, axes], x.array.mean(tuple(axes), keepdims=keeps), [keeps])

    def add_clip(self, x):
        return self.apply("RELU6", [x], x.array.clip(0, 6))

    def add_broadcast_operand(self, x):
        shape = [self.random.choice([extent, extent, 1]) for extent in x.array.shape]
        pair = [x, self.operand(shape[self.axis(x):])]
        self.random.shuffle(pair)
        kind, operation = self.random.choice([("ADD", numpy.add), ("SUB", numpy.subtract)])
        return self.apply(kind, pair, operation(pair[0].array, pair[1].array))

    def add_residual(self, x):
        branch = self.add_softmax(x)
        return self.apply("ADD", [x, branch], x.array + branch.array)

    def add_transpose(self, x):
        axes = self.random.sample(range(x.array.ndim), x.array.ndim)
        return self.apply("TRANSPOSE", [x, axes], x.array.transpose(axes))

    def add_reshape(self, x):
        shape, left = [], x.array.size
        for _ in range(self.random.randint(0, 3)):
            shape.append(self.random.choice([i for i in range(1, 9) if left % i == 0]))
            left //= shape[-1]
        self.random.shuffle(shape := [*shape, left])
        return self.apply("RESHAPE", [x, shape], x.array.reshape(shape))

    def add_strided_slice(self, x):
        while True:
            bounds = [[self.random.choice([None, self.random.randint(-extent - 1, extent + 1)])
                       for extent in x.array.shape] for _ in range(2)]
            steps = [self.random.choice([1, 1, 2, -1, -2]) for _ in x.array.shape]
            result = x.array[tuple(map(slice, *bounds, steps))]
            if result.size:
                break
        masks = [sum(1 << i for i, bound in enumerate(side) if bound is None) for side in bounds]
        lists = [[bound or 0 for bound in side] for side in bounds]
        return self.apply("STRIDED_SLICE", [x, *lists, steps], result, masks)

    def add_last_with_new_axis(self, x):
        return self.apply("STRIDED_SLICE", [x, [0, -1, 0], [0, 0, 0], [1, 1, 1]],
                          x.array[..., -1, None], [0, 0, 1, 4, 2])

    def add_slice(self, x):
        begin = [self.random.randrange(extent) for extent in x.array.shape]
        return self.apply("SLICE", [x, begin, [-1] * len(begin)],
                          x.array[tuple(slice(start, None) for start in begin)])

    def add_reverse(self, x):
        axis = self.axis(x)
        return self.apply("REVERSE_V2", [x, [axis]], numpy.flip(x.array, axis))

    def add_gather(self, x):
        axis = self.axis(x)
        indices = [self.random.randrange(x.array.shape[axis]) for _ in range(2)]
        return self.apply("GATHER", [x, indices], x.array.take(indices, axis), [axis])

    def add_concatenation(self, x):
        axis, shape = self.axis(x), list(x.array.shape)
        shape[axis] = self.small()
        parts = self.random.sample([x, self.operand(shape), self.add_clip(x)], 3)
        return self.apply("CONCATENATION", parts,
                          numpy.concatenate([part.array for part in parts], axis),
                          [axis - x.array.ndim])

    def add_unpack_and_pack(self, x):
        x = self.as_map(x)
        axis, new_axis = int(numpy.argmin(x.array.shape[1:])) + 1, self.axis(x)
        arrays = list(numpy.moveaxis(x.array, axis, 0))
        parts = [self.model.tensor(array.shape) for array in arrays]
        self.model.add("UNPACK", [x.index], parts, [len(parts), axis])
        return self.apply("PACK", parts[::-1], numpy.stack(arrays[::-1], new_axis),
                          [len(parts), new_axis])

    def add_split(self, x):
        axis = self.axis(x)
        arrays = numpy.split(x.array, 2 - x.array.shape[axis] % 2, axis)
        parts = [self.model.tensor(array.shape) for array in arrays]
        self.model.add("SPLIT", [self.model.constant(axis), x.index], parts)
        return Value(parts[-1], arrays[-1])

    def add_pad(self, x):
        amounts = [[self.random.randint(0, 1) for _ in range(2)] for _ in x.array.shape]
        if self.random.random() < 0.5:
            return self.apply("PAD", [x, amounts], numpy.pad(x.array, amounts))
        fill = self.random.choice([0.25, -numpy.inf])
        padded = self.apply("PADV2", [x, amounts, self.model.constant(fill, "float32")],
                            numpy.pad(x.array, amounts, constant_values=fill))
        return self.add_clip(padded)

    def add_mirror_pad(self, x):
        mode = self.random.randint(0, 1)
        amounts = [[self.random.randint(0, min(2, extent - 1 + mode)) for _ in range(2)]
                   if axis >= x.array.ndim - 2 else [0, 0]
                   for axis, extent in enumerate(x.array.shape)]
        return self.apply("MIRROR_PAD", [x, amounts],
                          numpy.pad(x.array, amounts, ["reflect", "symmetric"][mode]), [mode])

    def add_tile(self, x):
        repeats = [self.random.randint(1, 2) for _ in x.array.shape]
        return self.apply("TILE", [x, repeats], numpy.tile(x.array, repeats))

    def add_broadcast_to_computed_shape(self, x):
        like = self.model.apply("SHAPE", [x.index], [x.array.ndim], dtype="int32")
        row = self.operand(x.array.shape[-1:])
        wide = self.apply("BROADCAST_TO", [row, like], numpy.broadcast_to(row.array, x.array.shape))
        return self.apply("SUB", [wide, x], wide.array - x.array)

    def add_blocks(self, x):
        """Blocks go to the batch or to the channels, where the last is changed, and come back."""
        x = self.as_map(x)
        amounts = [[0, extent % 2] for extent in x.array.shape[1:3]]
        padded = numpy.pad(x.array, [[0, 0], *amounts, [0, 0]])
        phases = [padded[:, y::2, z::2] for y in range(2) for z in range(2)]
        result = padded.copy()
        result[:, 1::2, 1::2] += 1
        marks = numpy.float32([0, 0, 0, 1])
        if self.random.random() < 0.5:
            moved = self.apply("SPACE_TO_BATCH_ND", [x, [2, 2], amounts], numpy.concatenate(phases))
            marks = marks.repeat(len(padded)).reshape(-1, 1, 1, 1)
            moved = self.apply("ADD", [moved, self.model.constant(marks)], moved.array + marks)
            cropped = result[:, :x.array.shape[1], :x.array.shape[2]]
            return self.apply("BATCH_TO_SPACE_ND", [moved, [2, 2], amounts], cropped)
        x = self.apply("PAD", [x, [[0, 0], *amounts, [0, 0]]], padded)
        moved = self.apply("SPACE_TO_DEPTH", [x], numpy.concatenate(phases, 3), [2])
        marks = marks.repeat(padded.shape[3])
        moved = self.apply("ADD", [moved, self.model.constant(marks)], moved.array + marks)
        return self.apply("DEPTH_TO_SPACE", [moved], result, [2])

    def grow(self):
        """Adds every kind of operator once, in a random order, and returns the outputs."""
        methods = [getattr(self, name) for name in dir(self) if name.startswith("add_")]
        methods += [self.add_conv, self.add_broadcast_operand] * 3 + [self.add_transpose]
        self.random.shuffle(methods)
        outputs, x = [], None
        for method in methods:
            if x is None or not 8 <= x.array.size <= 800:
                outputs += [x] if x else []
                x = self.input([self.random.randint(1, 2), *self.random.sample(range(2, 7), 3)])
            elif self.random.random() < 0.3:
                outputs.append(x)
            x = method(x)
        outputs.append(x)
        self.model.outputs = [value.index for value in outputs]
        return outputs


def with_layouts(**layouts):
    kernels = FLOATS
    for name, layout in layouts.items():
        kernels = re.sub(rf"(tensor {name} .*);", rf"\1 {layout};", kernels)
    return kernels


class RandomNetworks(KernelCase):
    def check(self, kernels, salt):
        for round_number in range(4 if IS_THOROUGH else 1):
            seed = 100 * harness.SEED + 10 * round_number + salt
            with self.subTest(seed=seed):
                network = Network(seed)
                outputs = network.grow()
                self.import_for(network.model, kernels)
                found = self.run_floats([network.inputs], len(outputs))
                ends = numpy.cumsum([output.array.size for output in outputs])
                self.assertEqual(len(found), ends[-1])
                for i, (output, part) in enumerate(zip(outputs, numpy.split(found, ends))):
                    numpy.testing.assert_allclose(part, output.array.ravel(), 1e-3, 1e-3,
                                                  err_msg=f"output_{i}")

    def test_channels_last(self):
        self.check(FLOATS, 0)

    def test_channels_first_and_transposed_matrices(self):
        self.check(with_layouts(map="order(n, c, h, w)", filters="order(h, w, in, out)",
                                planes="order(out, h, w)", rows="order(c, n)",
                                matrix="order(in, out)"), 1)

    def test_blocks_and_alignment(self):
        self.check(with_layouts(map="order(n, c, h, w) block(c: 2)", matrix="block(out: 4, in: 2)",
                                filters="block(out: 4) align(64)"), 2)

    def test_pitches_and_free_strides(self):
        self.check(with_layouts(map="pitch(h: 32)", planes="pitch(w: 16)",
                                rows="strides(n: ?, c: ?)"), 3)


class State(KernelCase):
    def variable(self, graph, name, start=None):
        handle = graph.apply("VAR_HANDLE", [], [], ["", name], dtype="resource")
        if start is not None:
            graph.add("ASSIGN_VARIABLE", [handle, graph.constant(start, "float32")], [])
        return handle

    def test_a_variable_starts_as_its_setup_says(self):
        model = Model()
        self.variable(model.subgraph(), "sum", numpy.full((1, 8), 0.5))
        model.add("CALL_ONCE", [], [], [1])
        handle = self.variable(model, "sum")
        old = model.apply("READ_VARIABLE", [handle], [1, 8])
        model.outputs = [model.apply("ADD", [model.input([1, 8]), old], [1, 8])]
        model.add("ASSIGN_VARIABLE", [handle, *model.outputs], [])
        source = self.import_for(model, FLOATS)
        self.assertIn("state_0 : f32_1x8 state(weights.state_0.start);", source)
        self.assertEqual(self.arena_bytes(), 64)
        found = self.run_floats([[numpy.arange(8)]] * 3, 1)
        self.assertEqual(found.tolist(), [0.5 + run * i for run in (1, 2, 3) for i in range(8)])

    def test_a_value_that_was_read_outlasts_the_next_write(self):
        model = Model()
        x, handles = model.input([2, 2]), [self.variable(model, name) for name in "ab"]
        a, b = [model.apply("READ_VARIABLE", [handle], [2, 2]) for handle in handles]
        turned = model.apply("TRANSPOSE", [b, model.constant([1, 0])], [2, 2])
        model.add("ASSIGN_VARIABLE", [handles[0], x], [])
        model.add("ASSIGN_VARIABLE", [handles[1], model.apply("ADD", [turned, a], [2, 2])], [])
        model.outputs = [model.apply("SUB", [a, model.constant(1, "float32")], [2, 2]), turned]
        self.import_for(model, FLOATS)
        runs = [[numpy.arange(4.0).reshape(2, 2) * 10 ** run] for run in range(4)]
        expected, a, b = [], numpy.zeros((2, 2)), numpy.zeros((2, 2))
        for x, in runs:
            expected += [a - 1, b.T]
            a, b = x, b.T + a
        self.assertEqual(self.run_floats(runs, 2).tolist(), numpy.ravel(expected).tolist())


class Edges(KernelCase):
    def test_outputs_that_are_inputs_constants_or_each_other(self):
        model = Model()
        x, _ = model.input([2, 3]), model.input([2])
        y = model.apply("RELU6", [x], [2, 3])
        flat = model.apply("RESHAPE", [y, model.constant([6])], [6])
        model.outputs = [x, y, y, flat, model.constant([7, 8], "float32")]
        self.import_for(model, FLOATS)
        values = numpy.arange(-2, 10, 2)
        found = self.run_floats([[values, numpy.zeros(2)]], 5)
        self.assertEqual(found.tolist(), [*values, *list(values.clip(0, 6)) * 3, 7, 8])


if __name__ == "__main__":
    harness.main()
