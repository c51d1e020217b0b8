"""A TFLite model that calls each of the example's kernels, and what it computes in real numbers.

Each operator reads the model's input, and the results are joined into one output. So no rounding
adds up, and each element must be within a step of the real answer.

As a program, it writes the model to the file that it is given.
"""

import math
import sys
from functools import partial
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "weights"))
import tflite_models as tflite  # noqa: E402

tflite.OPERATORS.update(
    RESIZE_BILINEAR=23, TANH=28, PRELU=54, MAXIMUM=55, ARG_MAX=56, MINIMUM=57, SUM=74,
    RESIZE_NEAREST_NEIGHBOR=97, LEAKY_RELU=98, ELU=111, HARD_SWISH=117, GELU=150)

SHAPE = [1, 6, 5, 4]
INPUT = {"dtype": "int8", "scale": 1 / 40, "zero_point": -9}
OUTPUT = {"dtype": "int8", "scale": 1 / 24, "zero_point": 5}
FRACTION = {"dtype": "int8", "scale": 1 / 256, "zero_point": -128}


def real(values, form):
    return (values.astype(float) - form["zero_point"]) * form["scale"]


def windows(x, size, stride, dilation=1, outside=0.0):
    """[h, w, c, window's h, window's w] of one image, with TensorFlow's SAME padding."""
    reach = (size - 1) * dilation + 1
    totals = [max((extent - 1) // stride * stride + reach - extent, 0) for extent in x.shape[1:3]]
    margins = [(total // 2, total - total // 2) for total in totals]
    padded = np.pad(x[0], [*margins, (0, 0)], constant_values=outside)
    view = np.lib.stride_tricks.sliding_window_view(padded, (reach, reach), (0, 1))
    return view[::stride, ::stride, :, ::dilation, ::dilation]


def scatter(x, filters, stride):
    """A transposed convolution of one image, whose result is cut to `stride` times its size."""
    _, height, width, _ = x.shape
    count, size, _, _ = filters.shape
    sums = np.zeros([height * stride + size, width * stride + size, count])
    for h, w in np.ndindex(height, width):
        patch = sums[h * stride:, w * stride:][:size, :size]
        patch += np.einsum("ohwc,c->hwo", filters, x[0, h, w])
    start = (size - stride) // 2
    return sums[None, start:start + height * stride, start:start + width * stride]


def resized(x, size, align_corners, blends):
    """The centres of the elements are spread evenly, or else the corners lie on each other."""
    for axis, extent in zip((1, 2), size):
        last = x.shape[axis] - 1
        places = (np.linspace(0, last, extent) if align_corners else
                  (np.arange(extent) + 0.5) * (last + 1) / extent - 0.5)
        if not blends:
            places = np.floor(places + 0.5)
        x = np.apply_along_axis(lambda line: np.interp(places, range(last + 1), line), axis, x)
    return x


class EveryKernel(tflite.Model):
    def __init__(self, seed):
        super().__init__()
        self.random = np.random.default_rng(seed)
        self.x = self.input(SHAPE, **INPUT)
        self.parts, self.functions = [], []
        self.add_layers()
        self.add_pools()
        self.add_resizing()
        self.add_elementwise()
        self.add_other_types()
        count = sum(function(np.zeros(SHAPE)).size for _, function in self.functions)
        self.outputs = [self.apply("CONCATENATION", self.parts, [count], [0], **OUTPUT)]

    def branch(self, kind, operands, options, function, form=OUTPUT):
        shape = function(np.zeros(SHAPE)).shape
        result = self.apply(kind, operands, shape, options, **form)
        if form is not OUTPUT:
            result = self.apply("QUANTIZE", [result], shape, **OUTPUT)
        count = int(np.prod(shape))
        flat = self.apply("RESHAPE", [result, self.constant([count])], [count], **OUTPUT)
        self.parts.append(flat)
        self.functions.append((kind, function))

    def filter(self, shape, axis):
        """The tensors of a filter and its bias, and then their real values."""
        scales = self.random.uniform(0.5, 1, shape[axis]).astype("f4") / 512
        values = self.random.integers(-127, 128, shape).astype("int8")
        bias = self.random.integers(-9000, 9000, shape[axis]).astype("int32")
        tensors = [self.constant(values, scale=scales, axis=axis),
                   self.constant(bias, scale=scales * INPUT["scale"])]
        along_axis = [-1 if i == axis else 1 for i in range(len(shape))]
        return tensors, values * scales.reshape(along_axis), bias * scales * INPUT["scale"]

    def add_layers(self):
        tensors, f, b = self.filter([3, 3, 3, 4], 0)
        self.branch("CONV_2D", [self.x, *tensors], [tflite.SAME, 2, 2, tflite.RELU, 1, 1], lambda x:
                    (np.einsum("yxchw,ohwc->yxo", windows(x, 3, 2), f) + b).clip(0)[None])
        tensors, g, c = self.filter([4, 2, 2, 2], 0)
        self.branch("CONV_2D", [self.x, *tensors], [tflite.SAME, 1, 1, tflite.NONE, 2, 2], lambda x:
                    np.einsum("yxgchw,gohwc->yxgo", windows(x, 2, 1, 2).reshape(6, 5, 2, 2, 2, 2),
                              g.reshape(2, 2, 2, 2, 2)).reshape(SHAPE) + c)
        tensors, d, e = self.filter([1, 3, 3, 8], 3)
        options = [tflite.SAME, 1, 1, 2, tflite.NONE, 1, 1]
        self.branch("DEPTHWISE_CONV_2D", [self.x, *tensors], options, lambda x:
                    np.einsum("yxohw,hwo->yxo", windows(x, 3, 1).repeat(2, 2), d[0])[None] + e)
        tensors, m, n = self.filter([7, 20], 0)
        self.branch("FULLY_CONNECTED", [self.x, *tensors], [], lambda x: x.reshape(6, 20) @ m.T + n)
        (taps, bias), t, u = self.filter([2, 4, 4, 4], 0)
        self.branch("TRANSPOSE_CONV", [self.constant([1, 12, 10, 2]), taps, self.x, bias],
                    [tflite.SAME, 2, 2], lambda x: scatter(x, t, 2) + u)
        self.branch("BATCH_MATMUL", [self.x, self.x], [False, True], lambda x: x @ x.swapaxes(2, 3))

    def add_pools(self):
        for kind, reduce in ("AVERAGE_POOL_2D", np.nanmean), ("MAX_POOL_2D", np.nanmax):
            self.branch(kind, [self.x], [tflite.SAME, 2, 2, 3, 3], lambda x, reduce=reduce:
                        reduce(windows(x, 3, 2, outside=np.nan), (3, 4))[None], INPUT)
        self.branch("MEAN", [self.x, self.constant([1, 2])], [], lambda x: x.mean((1, 2)))
        self.branch("SUM", [self.x, self.constant([3])], [], lambda x: x.sum(3))
        self.branch("REDUCE_MAX", [self.x, self.constant([2])], [], lambda x: x.max(2), INPUT)

    def add_resizing(self):
        for size, aligns in ([12, 20], False), ([21, 3], True):
            operands, options = [self.x, self.constant(size)], [aligns, not aligns]
            self.branch("RESIZE_NEAREST_NEIGHBOR", operands, options,
                        partial(resized, size=size, align_corners=aligns, blends=False), INPUT)
            self.branch("RESIZE_BILINEAR", operands, [0, 0, *options],
                        partial(resized, size=size, align_corners=aligns, blends=True), INPUT)

    def add_elementwise(self):
        form = {"scale": 1 / 90, "zero_point": 20}
        values = self.random.integers(-128, 128, 4).astype("int8")
        other, y = self.constant(values, **form), real(values, form)
        self.branch("ADD", [self.x, other], [tflite.RELU6], lambda x: (x + y).clip(0, 6))
        self.branch("SUB", [self.x, other], [], lambda x: x - y)
        self.branch("MUL", [self.x, other], [], lambda x: x * y)
        self.branch("PRELU", [self.x, other], [], lambda x: np.where(x < 0, x * y, x))
        alike, z = self.constant(values, **INPUT), real(values, INPUT)
        self.branch("MAXIMUM", [self.x, alike], [], lambda x: np.maximum(x, z), INPUT)
        self.branch("MINIMUM", [self.x, alike], [], lambda x: np.minimum(x, z), INPUT)
        self.branch("HARD_SWISH", [self.x], [], lambda x: x * (x + 3).clip(0, 6) / 6)
        self.branch("GELU", [self.x], [], np.vectorize(lambda x: x * math.erfc(-x / 2**0.5) / 2))
        self.branch("RELU", [self.x], [], lambda x: x.clip(0))
        self.branch("RELU6", [self.x], [], lambda x: x.clip(0, 6))
        self.branch("LEAKY_RELU", [self.x], [0.25], lambda x: np.maximum(x, x / 4))
        self.branch("LOGISTIC", [self.x], [], lambda x: 1 / (1 + np.exp(-x)), FRACTION)
        self.branch("TANH", [self.x], [], np.tanh, {**FRACTION, "scale": 1 / 128, "zero_point": 0})
        self.branch("SOFTMAX", [self.x], [1.0],
                    lambda x: np.exp(x) / np.exp(x).sum(3, keepdims=True), FRACTION)

    def add_other_types(self):
        unsigned = self.apply("QUANTIZE", [self.x], SHAPE, dtype="uint8", scale=1 / 40,
                              zero_point=119)
        floats = self.apply("DEQUANTIZE", [self.x], SHAPE)
        for source in unsigned, floats:
            self.branch("QUANTIZE", [source], [], lambda x: x)
        self.branch("ELU", [floats], [], lambda x: np.where(x < 0, np.expm1(x), x), {})

    def answers(self, values):
        """Yields each operator's name and its part of the output, before rounding."""
        for kind, function in self.functions:
            steps = function(real(values, INPUT)).ravel() / OUTPUT["scale"] + OUTPUT["zero_point"]
            yield kind, steps.clip(-128, 127)


def weightless():
    """A model whose steps take no weight: the index of the largest channel in each place."""
    model = tflite.Model()
    operands = [model.input(SHAPE, **INPUT), model.constant(3)]
    model.outputs = [model.apply("ARG_MAX", operands, SHAPE[:3], dtype="int32")]
    return model


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(EveryKernel(1).encode())
