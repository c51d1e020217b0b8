"""A NumPy kernel for each operator, written from the manual alone.

A kernel gets its fields as attributes of `k`, tensors with their axes in the order of the manual,
and returns its outputs. Integer kernels compute with the real numbers that elements stand for.
"""

import numpy as np


def real(k, name):
    return getattr(k, name).astype("f8") - getattr(k, f"{name}_zero_point", 0)


def scaled(k, name):
    return real(k, name) * getattr(k, f"{name}_scale", 1)


def clamped(k, y):
    return np.clip(y, getattr(k, "min", -np.inf), getattr(k, "max", np.inf))


def stored(k, y):
    """The output's elements for real numbers."""
    if not hasattr(k, "output_scale"):
        return clamped(k, y) if hasattr(k, "min") else y
    limits = np.iinfo(k.output.dtype)
    elements = np.rint(y / k.output_scale) + k.output_zero_point
    return clamped(k, np.clip(elements, limits.min, limits.max))


def finish_sum(k, sums):
    sums = sums + k.bias
    if hasattr(k, "multiplier"):
        sums = np.rint(sums * k.multiplier * 2.0 ** (k.shift - 31)) + k.output_zero_point
    return clamped(k, sums)


def filter_of(k, out_axis):
    zero_points = getattr(k, "filter_zero_point", 0)
    return (k.filter.astype("f8").swapaxes(out_axis, -1) - zero_points).swapaxes(out_axis, -1)


def taps(k, x, lengths, positions, fill=0.0):
    """For each place (dy, dx) in the window, the input under it at every output position."""
    spare = [position * stride + length * dilation for position, stride, length, dilation in
             zip(positions, (k.stride_h, k.stride_w), lengths, (k.dilation_h, k.dilation_w))]
    x = np.pad(x, [(0, 0), (k.pad_top, spare[0]), (k.pad_left, spare[1]), (0, 0)],
               constant_values=fill)
    for dy, dx in np.ndindex(*lengths):
        under = x[:, dy * k.dilation_h::k.stride_h, dx * k.dilation_w::k.stride_w]
        yield dy, dx, under[:, :positions[0], :positions[1]]


def grouped_product(x, weights, groups):
    pairs = zip(np.split(x, groups, -1), np.split(weights, groups))
    return np.concatenate([part @ filters.T for part, filters in pairs], -1)


def conv_2d(k):
    weights = filter_of(k, 0)
    found = taps(k, real(k, "input"), weights.shape[1:3], k.output.shape[1:3])
    return finish_sum(k, sum(grouped_product(x, weights[:, dy, dx], k.groups)
                             for dy, dx, x in found))


def depthwise_conv_2d(k):
    weights = filter_of(k, 2)
    found = taps(k, real(k, "input"), weights.shape[:2], k.output.shape[1:3])
    return finish_sum(k, sum(x.repeat(k.depth_multiplier, 3) * weights[dy, dx]
                             for dy, dx, x in found))


def transpose_conv(k):
    sums = np.zeros(k.output.shape)
    for row, column, dy, dx in np.ndindex(*k.input.shape[1:3], *k.filter.shape[1:3]):
        y = row * k.stride_h + dy * k.dilation_h - k.pad_top
        x = column * k.stride_w + dx * k.dilation_w - k.pad_left
        if 0 <= y < sums.shape[1] and 0 <= x < sums.shape[2]:
            sums[:, y, x] += grouped_product(k.input[:, row, column], k.filter[:, dy, dx], k.groups)
    return finish_sum(k, sums)


def pooled(k, x, fill):
    return np.stack([under for _, _, under in
                     taps(k, x, (k.window_h, k.window_w), k.output.shape[1:3], fill)])


def average_pool_2d(k):
    counted = np.ones(k.input.shape)
    sums = pooled(k, scaled(k, "input"), 0).sum(0)
    if k.count_include_pad:
        counted = np.pad(counted, [(0, 0), (k.pad_top, k.pad_bottom), (k.pad_left, k.pad_right),
                                   (0, 0)], constant_values=1)
        k.pad_top = k.pad_left = 0
    return stored(k, sums / pooled(k, counted, 0).sum(0))


def softmax(k):
    powers = np.exp(scaled(k, "input") - scaled(k, "input").max(1, keepdims=True))
    return stored(k, powers / powers.sum(1, keepdims=True))


def normalization(k, axes):
    x = k.input
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(
        x.var(axes, keepdims=True) + k.epsilon) * k.scale + k.bias


def local_response_normalization(k):
    sums = [(k.input[..., max(0, c - k.radius):c + k.radius + 1] ** 2).sum(3)
            for c in range(k.input.shape[3])]
    return k.input / (k.bias + k.alpha * np.stack(sums, 3)) ** k.beta


def sample_points(k, axis):
    old, new = k.input.shape[axis], k.output.shape[axis]
    if k.align_corners:
        return np.linspace(0, old - 1, new)
    return (np.arange(new) + 0.5 * k.half_pixel_centers) * old / new


def resize_nearest_neighbor(k):
    rows, columns = ((sample_points(k, axis) + 0.5 * k.align_corners).astype(int)
                     for axis in (1, 2))
    return k.input[:, rows][:, :, columns]


def resize_bilinear(k):
    y = k.input
    for axis in 1, 2:
        points = sample_points(k, axis) - 0.5 * k.half_pixel_centers
        y = np.apply_along_axis(lambda row: np.interp(points, range(len(row)), row), axis, y)
    return y


def rnn(k):
    hidden, state = k.output.shape[3], k.initial_state[0]
    states = np.zeros(k.output.shape)
    for step in range(len(k.input))[::-1 if k.reverse else 1]:
        state = states[step, 0] = np.tanh(k.input[step] @ k.filter[0].T + k.bias[0, :hidden] +
                                          state @ k.recurrent_filter[0].T + k.bias[0, hidden:])
    return states, state[None]


def top_k(k):
    order = np.take(np.argsort(-k.input_0, k.axis), range(k.input_1[0]), k.axis)
    return np.take_along_axis(k.input_0, order, k.axis), order


def unary(function):
    return lambda k: stored(k, function(scaled(k, "input")))


def binary(function):
    return lambda k: stored(k, function(scaled(k, "input"), scaled(k, "other")))


KERNELS = {
    **{function.__name__: function for function in (
        conv_2d, depthwise_conv_2d, transpose_conv, average_pool_2d, softmax, rnn, top_k,
        local_response_normalization, resize_nearest_neighbor, resize_bilinear)},
    **{name: unary(function) for name, function in dict(
        relu=lambda x: np.maximum(x, 0), logistic=lambda x: 1 / (1 + np.exp(-x)), tanh=np.tanh,
        sqrt=np.sqrt, log=np.log, exp=np.exp, neg=np.negative, clip=np.positive,
        quantize=np.positive, dequantize=np.positive).items()},
    **{name: binary(function) for name, function in dict(
        add=np.add, sub=np.subtract, mul=np.multiply, div=np.divide, pow=np.power,
        maximum=np.maximum, minimum=np.minimum, less=np.less, greater_equal=np.greater_equal,
        equal=np.equal, prelu=lambda x, slope: np.where(x < 0, x * slope, x)).items()},
    "fully_connected": lambda k: finish_sum(k, real(k, "input") @ filter_of(k, 0).T),
    "batch_matmul": lambda k: stored(k, scaled(k, "input") @ scaled(k, "other")),
    "max_pool_2d": lambda k: clamped(k, pooled(k, k.input.astype("f8"), -np.inf).max(0)),
    "log_softmax": lambda k: np.log(softmax(k)),
    "leaky_relu": lambda k: unary(lambda x: np.where(x < 0, x * k.alpha, x))(k),
    "hard_sigmoid": lambda k: np.clip(k.alpha * k.input + k.beta, 0, 1),
    "cast": lambda k: k.input,
    "select": lambda k: np.where(k.condition, k.input, k.other),
    "sum": lambda k: k.input.sum(1),
    "mean": lambda k: stored(k, scaled(k, "input").mean(1)),
    "reduce_max": lambda k: k.input.max(1),
    "arg_max": lambda k: k.input.argmax(1),
    "batch_normalization": lambda k: k.input * k.scale + k.bias,
    "instance_normalization": lambda k: normalization(k, (1, 2)),
    "layer_normalization": lambda k: normalization(k, 1),
    "gather": lambda k: np.take(k.input_0, k.input_1, k.axis),
}
