"""Small graphs with the answers that ONNX's specification gives for them, worked out with NumPy.

A case adds its nodes to a graph that many cases share. `x = data(2, 3)` is an array that the model
gets as an input, or holds as a constant when the folds are tested. Plain arrays are constants.
"""

import itertools

import numpy as np

from graphs import Graph, as_array


class Data(np.ndarray):
    """An array that stands for a value of the graph."""
    name = None


class Cases:
    def __init__(self, opset, seed, are_inputs_constant=False):
        self.graph, self.random = Graph(opset), np.random.default_rng(seed)
        self.are_inputs_constant = are_inputs_constant
        self.inputs, self.expected = [], []

    def weights(self, *shape, dtype="f4", low=-2, high=2):
        if np.dtype(dtype).kind == "f":
            return self.random.uniform(low, high, shape).astype(dtype)
        return self.random.integers(low, high, shape, endpoint=True).astype(dtype)

    def data(self, *shape, **options):
        array = self.weights(*shape, **options).view(Data)
        if self.are_inputs_constant:
            array.name = self.graph.constant(np.asarray(array))
        else:
            array.name = self.graph.input(shape, array.dtype)
            self.inputs.append(np.asarray(array))
        return array

    def node(self, kind, *inputs, **attributes):
        names = [getattr(value, "name", None) or value for value in inputs]
        return self.graph.node(kind, *names, **attributes)

    def expect(self, name, answer, what):
        self.graph.output(name)
        self.expected.append((what, np.asarray(answer)))

    def check(self, answer, kind, *inputs, **attributes):
        """One node, with one answer or a list of them."""
        answers = answer if isinstance(answer, list) else [answer]
        names = self.node(kind, *inputs, out=len(answers), **attributes)
        shapes = [None if value is None or isinstance(value, str) else as_array(value).shape
                  for value in inputs]
        for name, each in zip(names, answers):
            self.expect(name, each, f"{kind} of {shapes} with {attributes}")


def windows(x, lengths, strides, dilations, pads, fill, extents=None):
    """[n, c, positions..., window...] of an input [n, c, ...]. Past the padding it holds NaN."""
    rank = len(lengths)
    x = np.pad(np.asarray(x, "f8"), [(0, 0)] * 2 + list(zip(pads[:rank], pads[rank:])),
               constant_values=fill)
    reach = [(length - 1) * dilation + 1 for length, dilation in zip(lengths, dilations)]
    extents = extents or [(x.shape[2 + i] - reach[i]) // strides[i] + 1 for i in range(rank)]
    x = np.pad(x, [(0, 0)] * 2 + [(0, stride) for stride in strides], constant_values=np.nan)
    view = np.lib.stride_tricks.sliding_window_view(x, reach, range(2, 2 + rank))
    positions = [slice(0, extent * stride, stride) for extent, stride in zip(extents, strides)]
    return view[(..., *positions, *[slice(None, None, dilation) for dilation in dilations])]


def same_pads(x, lengths, strides, dilations, mode):
    totals = [max(0, (-(-extent // stride) - 1) * stride + (length - 1) * dilation + 1 - extent)
              for extent, length, stride, dilation in zip(x.shape[2:], lengths, strides, dilations)]
    small, large = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return small + large if mode == "SAME_UPPER" else large + small


def conv(x, w, bias=None, group=1, strides=None, dilations=None, pads=None, auto_pad=None):
    rank = w.ndim - 2
    strides, dilations = strides or [1] * rank, dilations or [1] * rank
    if auto_pad and auto_pad != "VALID":
        pads = same_pads(x, w.shape[2:], strides, dilations, auto_pad)
    patches = windows(x, w.shape[2:], strides, dilations, pads or [0] * 2 * rank, 0)
    at, within = "hw"[:rank], "yx"[:rank]
    groups = zip(np.split(patches, group, 1), np.split(np.asarray(w), group))
    y = np.concatenate([np.einsum(f"nc{at}{within},oc{within}->no{at}", part, filters)
                        for part, filters in groups], 1)
    return y if bias is None else y + bias.reshape(-1, *[1] * rank)


def convolutions(c):
    for channels, shape, has_bias, options in [
            ((2, 3, 6, 5), (4, 3, 3, 2), True, {}),
            ((1, 2, 7, 6), (3, 2, 3, 3), False, dict(strides=[2, 1], pads=[1, 0, 2, 1])),
            ((1, 4, 7, 7), (6, 2, 2, 3), True, dict(group=2, dilations=[3, 2])),
            ((1, 3, 5, 6), (6, 1, 3, 2), True, dict(group=3, auto_pad="SAME_LOWER")),
            ((1, 1, 6, 5), (2, 1, 3, 4), False, dict(strides=[2, 2], auto_pad="SAME_UPPER")),
            ((2, 3, 9), (2, 3, 3), True, dict(strides=[2], dilations=[2], pads=[4, 0])),
            ((1, 4, 8), (4, 1, 3), False, dict(group=4, auto_pad="VALID"))]:
        x, w = c.data(*channels), c.weights(*shape)
        bias = c.weights(shape[0]) if has_bias else None
        c.check(conv(x, w, bias, **options), "Conv", x, w, bias, **options)
    x, w = c.data(1, 2, 4, 4), c.data(3, 2, 2, 2)
    c.check(conv(x, w), "Conv", x, w)

    x, w = c.data(1, 3, 8, 8), c.weights(4, 3, 3, 3, dtype="i1", low=-100, high=100)
    scales, zeros = c.weights(4, low=0.01, high=0.1), c.weights(4, dtype="i1")
    real = (w.astype("f4") - zeros.reshape(4, 1, 1, 1)) * scales.reshape(4, 1, 1, 1)
    c.check(conv(x, real), "Conv", x, c.node("DequantizeLinear", w, scales, zeros, axis=0))


def transposed_convolutions(c):
    for group, (top, left, bottom, right), options in [
            (1, (0, 0, 0, 0), {}),
            (2, (1, 0, -1, 1), dict(pads=[1, 0, 0, 1], output_padding=[1, 0])),
            (1, (1, 1, 0, 0), dict(auto_pad="SAME_LOWER")),
            (4, (1, 1, 0, 1), dict(output_shape=[6, 3]))]:
        x, w, bias = c.data(1, 4, 3, 4), c.weights(4, 3, 3, 2), c.weights(3 * group)
        whole = np.zeros([1, 3 * group, 8, 5])
        for channel, y, i in itertools.product(range(4), range(3), range(4)):
            first = channel // (4 // group) * 3
            whole[0, first:first + 3, 2 * y:2 * y + 3, i:i + 2] += x[0, channel, y, i] * w[channel]
        answer = whole[:, :, top:7 - bottom, left:5 - right] + bias[:, None, None]
        c.check(answer, "ConvTranspose", x, w, bias, strides=[2, 1], group=group, **options)


def pools(c):
    x = c.data(2, 3, 6, 7)
    for lengths, strides, pads, extents in [([2, 2], [2, 2], [0] * 4, None),
                                            ([3, 2], [1, 3], [1, 0, 1, 1], None),
                                            ([3, 3], [2, 3], [1, 0, 1, 0], [4, 3])]:
        options = dict(kernel_shape=lengths, strides=strides, pads=pads, ceil_mode=bool(extents))
        inside = windows(x, lengths, strides, [1, 1], pads, np.nan, extents)
        padded = windows(x, lengths, strides, [1, 1], pads, 0, extents)
        c.check(np.nanmax(inside, (4, 5)), "MaxPool", x, **options)
        c.check(np.nanmean(inside, (4, 5)), "AveragePool", x, **options)
        c.check(np.nanmean(padded, (4, 5)), "AveragePool", x, count_include_pad=1, **options)
    line, volume = c.data(1, 2, 9), c.data(2, 3, 2, 3, 4)
    c.check(windows(line, [2], [1], [3], [0, 0], 0).max(3), "MaxPool", line, kernel_shape=[2],
            dilations=[3])
    c.check(x.mean((2, 3), keepdims=True), "GlobalAveragePool", x)
    c.check(volume.max((2, 3, 4), keepdims=True), "GlobalMaxPool", volume)


def products(c):
    a, b = c.data(3, 4), c.weights(4, 5)
    for addend in c.weights(5), c.weights(1, 1), c.weights(3, 1), c.data(3, 5):
        c.check(0.5 * a @ b + 2 * addend, "Gemm", a, b, addend, alpha=0.5, beta=2.0)
    tall, wide = c.data(4, 3), c.data(5, 4)
    c.check(tall.T @ b, "Gemm", tall, b.T.copy(), transA=1, transB=1)
    c.check(3 * a @ wide.T, "Gemm", a, wide, transB=1, alpha=3.0)
    for left, right in [(c.data(2, 3, 4), b), (a, c.weights(1, 4, 2)), (c.data(4), b),
                        (c.data(2, 1, 3, 4), c.data(2, 4, 2)), (a, c.data(4)),
                        (c.weights(4), c.data(2, 4, 3)), (c.data(4), c.data(4))]:
        c.check(left @ right, "MatMul", left, right)


def arithmetic(c):
    """Each of these also has a fold."""
    x, positive = c.data(2, 3, 4), c.data(2, 3, 4, low=0.5)
    for other in c.weights(4), c.weights(3, 1), c.data(2, 1, 4), c.weights():
        c.check(x + other, "Add", x, other)
        c.check(other - x, "Sub", other, x)
    column, row = c.data(3, 1), c.data(1, 4)
    c.check(column * row, "Mul", column, row)
    c.check(x + row + column, "Sum", x, row, column)
    for kind, function in dict(Div=np.divide, Max=np.maximum, Min=np.minimum, Less=np.less,
                               GreaterOrEqual=np.greater_equal).items():
        c.check(function(x, positive), kind, x, positive)
    c.check(positive ** x, "Pow", positive, x)
    for kind, function in dict(Sqrt=np.sqrt, Log=np.log, Exp=np.exp, Neg=np.negative).items():
        c.check(function(positive), kind, positive)
    c.check(np.maximum(x, 0), "Relu", x)
    c.check(np.clip(x, -0.5, 1), "Clip", x, -0.5, 1.0)
    c.check(np.minimum(x, 0.25), "Clip", x, None, 0.25)
    huge = c.data(5, dtype="f8", low=1e100, high=2e100)
    c.check(huge + huge, "Add", huge, huge)
    c.check(np.maximum(huge, 1.5e100), "Clip", huge, np.float64(1.5e100))
    bound = c.data()
    c.check(np.maximum(x, bound), "Clip", x, bound)
    c.check(np.where(x < row, column, x), "Where", c.node("Less", x, row), column, x)
    c.check(x.astype("i4"), "Cast", x, to=6)
    c.check(x.sum((0, 2)), "ReduceSum", x, [0, -1], keepdims=0)
    c.check(x.max(1, keepdims=True), "ReduceMax", x, [1])
    c.check(np.asarray(x), "ReduceSum", x, noop_with_empty_axes=1)

    scales, zeros = c.weights(3, low=0.01, high=0.02), c.weights(3, dtype="i1")
    for scale, zero in (scales[0], zeros[0]), (scales, zeros):
        spread = np.reshape(scale, (-1, 1)), np.reshape(zero, (-1, 1))
        q = np.clip(np.rint(x / spread[0]) + spread[1], -128, 127)
        name = c.node("QuantizeLinear", x, scale, zero)
        c.expect(name, q.astype("i1"), "QuantizeLinear")
        c.check((q - spread[1]) * spread[0], "DequantizeLinear", name, scale, zero)


def only_folded(c):
    a, b = c.data(20, dtype="i8", low=-9, high=9), np.array([3, -3, 2, -5] * 5)
    c.check(np.trunc(a / b).astype("i8"), "Div", a, b)
    c.check(a % b, "Mod", a, b)
    c.check(np.fmod(a, b), "Mod", a, b, fmod=1)
    c.check(a[:4].prod(), "ReduceProd", c.node("Slice", a, [0], [4]), keepdims=0)
    c.check((a * 100).astype("u1"), "Cast", c.node("Mul", a, 100), to=2)
    c.check(np.array(a.nonzero()), "NonZero", a)
    c.check(np.arange(10, -3, -4), "Range", 10, -3, -4)
    c.check(np.arange(0, 1, 0.3), "Range", 0.0, 1.0, 0.3)
    c.check(np.full([3, 5], 7, "i2"), "ConstantOfShape", [3, 5], value=np.array([7], "i2"))
    x = c.data(2, 3, 4)
    c.check(np.array([3, 4]), "Shape", x, start=-2)
    c.check(np.triu(x, 1), "Trilu", x, 1)
    c.check(x[..., ::-1, :].cumsum(1)[..., ::-1, :] - x, "CumSum", x, -2, exclusive=1, reverse=1)
    picks = c.weights(2, 2, 4, dtype="i8", low=-3, high=2)
    c.check(np.take_along_axis(x, picks, 1), "GatherElements", x, picks, axis=1)
    c.check(x[[0, 1], [2, 0]], "GatherND", x, [[2], [-3]], batch_dims=1)
    updates, scattered = c.weights(2, 4), np.array(x)
    scattered[[1, 0], [2, 1]] = updates
    c.check(scattered, "ScatterND", x, [[1, 2], [0, 1]], updates)
    q, scales = c.weights(2, 5, dtype="i1"), c.weights(2, 3)
    c.check(q * scales.repeat(2, 1)[:, :5], "DequantizeLinear", q, scales, block_size=2)


def moves(c):
    """Each of these also has a fold."""
    x, y = c.data(2, 3, 4, 5), c.data(2, 1, 4, 5)
    c.check(x.reshape(2, 12, 5), "Reshape", x, [0, -1, 5])
    c.check(x.transpose(2, 0, 3, 1), "Transpose", x, perm=[2, 0, 3, 1])
    c.check(x.T.reshape(20, 6), "Flatten", c.node("Transpose", x), axis=2)
    c.check(x[:, 2:0:-1, :, 1::2], "Slice", x, [1, -1], [99, 0], [3, 1], [2, -1])
    c.check(np.split(x, [2, 4], 3), "Split", x, axis=-1, num_outputs=3)
    c.check(np.concatenate([y, x, y], 1), "Concat", y, x, y, axis=1)
    for indices in np.int64(-1), np.array([[0, 2], [4, 4]]), np.array([3, 0, 1]):
        c.check(np.take(x, indices, 3), "Gather", x, indices, axis=3)
    widths = [(0, 0), (1, 0), (2, 1), (0, 3)]
    for mode in "edge", "reflect", "wrap":
        c.check(np.pad(x, widths, mode), "Pad", x, np.array(widths).T.ravel(), mode=mode)
    c.check(np.pad(x[..., 1:], [(0, 0), (0, 2), (0, 0), (0, 1)], constant_values=1.5),
            "Pad", x, [0, -1, 2, 1], 1.5, [1, 3])
    c.check(np.broadcast_to(y, [2, 2, 3, 4, 5]), "Expand", y, [2, 1, 3, 1, 1])
    c.check(np.tile(y, [1, 2, 1, 2]), "Tile", y, [1, 2, 1, 2])


def moves_between_layers(c):
    """The kernels' layout is not the file's, so each of these must find its way between the two."""
    x, w = c.data(1, 2, 4, 6), c.weights(8, 2, 1, 1)
    y, name = conv(x, w), c.node("Conv", x, w)
    dense, mix = c.weights(192, 3), c.weights(2, 10, 1, 1)
    c.check(y.reshape(1, -1) @ dense, "MatMul", c.node("Flatten", name), dense)
    c.check(conv(np.concatenate([x, y], 1), mix), "Conv", c.node("Concat", x, name, axis=1), mix)
    part = c.node("Slice", name, [3, 0], [5, 4], [1, 2], [1, 2])
    c.check(conv(y[:, 3:5, ::2], w), "Conv", part, w)
    for other in c.weights(8, 1, 1), c.weights(6), c.data(1, 8, 4, 6), c.data(1, 8, 1, 1):
        c.check(y * other, "Mul", name, other)
    c.check(y, "Dropout", name)
    c.check(y.reshape(1, 2, 2, 2, 4, 6).transpose(0, 3, 4, 1, 5, 2).reshape(1, 2, 8, 12),
            "DepthToSpace", name, blocksize=2)
    c.check(y.reshape(1, 2, 2, 2, 4, 6).transpose(0, 1, 4, 2, 5, 3).reshape(1, 2, 8, 12),
            "DepthToSpace", name, blocksize=2, mode="CRD")
    c.check(y.reshape(1, 8, 2, 2, 3, 2).transpose(0, 3, 5, 1, 2, 4).reshape(1, 32, 2, 3),
            "SpaceToDepth", name, blocksize=2)


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def logistic(x):
    return 1 / (1 + np.exp(-x))


def standardised(x, axes, epsilon):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


def activations_and_rows(c):
    x = c.data(2, 5, 3, 4)
    gain, shift, mean, variance = (c.weights(5, low=0.1) for _ in range(4))
    across = np.s_[:, None, None]
    c.check(logistic(x), "Sigmoid", x)
    c.check(np.where(x < 0, 0.01 * x, x), "LeakyRelu", x)
    c.check(np.where(x < 0, gain[across] * x, x), "PRelu", x, gain[across])
    c.check(np.clip(0.3 * x + 0.5, 0, 1), "HardSigmoid", x, alpha=0.3)
    c.check(softmax(x, 1), "Softmax", x, axis=1)
    c.check(np.log(softmax(x, 3)), "LogSoftmax", x)
    c.check(x.mean((1, 3), keepdims=True), "ReduceMean", x, [1, 3])
    c.check(x.argmax(2), "ArgMax", x, axis=2, keepdims=0)
    c.check((x - mean[across]) / np.sqrt(variance[across] + 0.01) * gain[across] + shift[across],
            "BatchNormalization", x, gain, shift, mean, variance, epsilon=0.01)
    c.check(standardised(x, (2, 3), 1e-5) * gain[across] + shift[across],
            "InstanceNormalization", x, gain, shift)
    row = c.weights(4)
    c.check(standardised(x, (2, 3), 0.5) * row, "LayerNormalization", x, row, axis=2, epsilon=0.5)
    squares = np.stack([(x[:, max(0, i - 1):i + 2] ** 2).sum(1) for i in range(5)], 1)
    c.check(x / (2 + 0.5 / 3 * squares) ** 0.75, "LRN", x, size=3, alpha=0.5, bias=2.0)


def resizing(c):
    x = c.data(1, 2, 3, 4)
    c.check(x.repeat(2, 2).repeat(3, 3), "Resize", x, None, [1.0, 1.0, 2.0, 3.0])
    c.check(x[..., [0, 0, 1, 2, 2, 3]], "Resize", x, None, None, [1, 2, 3, 6],
            coordinate_transformation_mode="asymmetric", nearest_mode="floor")
    for mode, points in dict(half_pixel=(np.arange(7) + 0.5) * 4 / 7 - 0.5,
                             align_corners=np.linspace(0, 3, 7)).items():
        answer = np.apply_along_axis(lambda row: np.interp(points, range(4), row), 3, x)
        c.check(answer, "Resize", x, None, None, [7], axes=[3], mode="linear",
                coordinate_transformation_mode=mode)


def recurrent(c):
    x, w, r, bias = c.data(3, 2, 4), c.weights(1, 5, 4), c.weights(1, 5, 5), c.weights(1, 10)
    states = [np.zeros([2, 5])]
    for step in x[::-1]:
        states.append(np.tanh(step @ w[0].T + states[-1] @ r[0].T + bias[0, :5] + bias[0, 5:]))
    c.check([np.stack(states[:0:-1])[:, None], states[-1][None]], "RNN", x, w, r, bias,
            hidden_size=5, direction="reverse")


def others(c):
    """Operators that keep their own names, with their attributes."""
    x = c.data(2, 6)
    order = np.argsort(-x, 0)[:1]
    c.check([np.take_along_axis(x, order, 0), np.asarray(order)], "TopK", x, [1], axis=0)
    indices = c.data(3, dtype="i8", low=0, high=5)
    c.check(x[:, indices], "Gather", x, indices, axis=1)
    w = c.weights(6)
    c.check(x + np.tanh(w), "Add", x, c.node("Tanh", w))


def quantised(c):
    def operand(make, *shape, dtype="i1", count=()):
        scale = c.weights(*count, low=0.02, high=0.04)
        zero = c.weights(*count, dtype=dtype, low=0, high=9)
        q = make(*shape, dtype=dtype, low=0 if dtype == "u1" else -50, high=50)
        return [q, scale, zero]

    def real(parts, *spread):
        q, scale, zero = parts
        return (q.astype("f8") - zero.reshape(spread)) * scale.reshape(spread)

    out = [np.float32(0.05), np.int8(-3)]

    def rounded(y):
        return np.clip(np.rint(y / out[0]) + out[1], -128, 127).astype("i1")

    x, other = operand(c.data, 1, 2, 5, 4), operand(c.data, 2, 1, 1)
    bias = c.weights(4, dtype="i4", low=-500, high=500)
    for w, group in [(operand(c.weights, 4, 2, 2, 2, count=[4]), 1),
                     (operand(c.weights, 4, 1, 3, 3, count=[4]), 2)]:
        options = dict(pads=[1, 0, 0, 1], group=group)
        y = conv(real(x), real(w, 4, 1, 1, 1), bias * x[1] * w[1], **options)
        c.check(rounded(y), "QLinearConv", *x, *w, *out, bias, **options)
    a, b = operand(c.data, 3, 5), operand(c.weights, 5, 4, count=[4])
    c.check(rounded(real(a) @ real(b, 4)), "QLinearMatMul", *a, *b, *out)
    c.check(rounded(real(a) @ real(b, 4) + bias * a[1] * b[1]), "com.microsoft.QGemm", *a, *b, bias,
            *out)
    c.check(rounded(real(x) + real(other)), "com.microsoft.QLinearAdd", *x, *other, *out)
    c.check(rounded(logistic(real(x))), "com.microsoft.QLinearSigmoid", *x, *out)
    c.check(rounded(real(x).mean((1, 2), keepdims=True)),
            "com.microsoft.QLinearGlobalAveragePool", *x, *out, channels_last=1)
    c.check(np.concatenate([rounded(real(x)), x[0]], 1), "com.microsoft.QLinearConcat", *out, *x,
            x[0], *out, axis=1)


def old_opset(c):
    """For opset 6, whose options are attributes, and whose Softmax and broadcasts differ."""
    x, row = c.data(2, 3, 4), c.weights(3)
    c.check(softmax(x, (1, 2)), "Softmax", x)
    c.check(x + row[:, None], "Add", x, row, broadcast=1, axis=1)
    c.check(np.clip(x, 0, 1), "Clip", x, min=0.0, max=1.0)
    c.check(x[:, 1:], "Slice", x, starts=[0, 1], ends=[2, 9])
    c.check(np.pad(x, [(0, 0), (0, 1), (2, 0)], constant_values=3), "Pad", x,
            pads=[0, 0, 2, 0, 1, 0], value=3.0)
    c.check(x.sum(1, keepdims=True), "ReduceSum", x, axes=[1])


FOLDED = [arithmetic, moves, only_folded]
RUN = [convolutions, transposed_convolutions, pools, products, arithmetic, moves,
       moves_between_layers, activations_and_rows, resizing, recurrent, others, quantised]
