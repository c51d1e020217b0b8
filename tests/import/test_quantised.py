"""The numbers that quantised operators give their kernels, against exact fractions."""

import random
import re
from fractions import Fraction

import numpy

import harness
from running import KernelCase
from tflite_models import RELU6, VALID, Model

F32 = numpy.float32


def fixed_point(factor):
    """The multiplier and the shift that stand for a positive number."""
    factor, shift = Fraction(float(factor)), 0
    while factor >= 1:
        factor, shift = factor / 2, shift + 1
    while factor < Fraction(1, 2):
        factor, shift = factor * 2, shift - 1
    multiplier = int(factor * 2**31 + Fraction(1, 2))
    if multiplier == 2**31:
        multiplier, shift = 2**30, shift + 1
    return (multiplier, shift) if shift >= -31 else (0, 0)


def arguments(source, step):
    call = re.search(rf"step {step} \w+\((.*)\) :", source).group(1)
    return dict(argument.split(": ") for argument in call.split(", "))


class Quantised(KernelCase):
    def setUp(self):
        super().setUp()
        self.random = random.Random(harness.SEED)

    def scale(self):
        return F32(2 ** self.random.uniform(-9, -1))

    def import_listed(self, model):
        return self.import_for(model, self.list_kernels(model).stdout)

    def multiplier(self, source, step, prefix=""):
        given = arguments(source, step)
        return int(given[prefix + "multiplier"]), int(given[prefix + "shift"])

    def test_filters_multiply_in_f64_but_for_a_dense_layer_with_one_scale(self):
        model, expected = Model(), {}
        for i in range(20):
            scale_in, scale_out, scales = self.scale(), self.scale(), [self.scale(), F32(1e-20)]
            wide = [fixed_point(float(scale_in) * float(s) / float(scale_out)) for s in scales]
            narrow = [fixed_point(float(scale_in * scales[0]) / float(scale_out))] * 2
            x = model.input([1, 1, 1, 2], "int8", scale=scale_in)
            for kind, step, shape, given, answer in [
                    ("CONV_2D", f"conv_2d_{2 * i}", [2, 1, 1, 2], scales, wide),
                    ("CONV_2D", f"conv_2d_{2 * i + 1}", [2, 1, 1, 2], scales[0], wide[:1] * 2),
                    ("DEPTHWISE_CONV_2D", f"depthwise_conv_2d_{i}", [1, 1, 1, 2], scales, wide),
                    ("FULLY_CONNECTED", f"fully_connected_{2 * i}", [2, 2], scales, wide),
                    ("FULLY_CONNECTED", f"fully_connected_{2 * i + 1}", [2, 2], scales[0], narrow)]:
                w = model.constant(numpy.ones(shape), "int8", scale=given, axis=shape.index(2))
                options = [VALID, 1, 1] if "CONV" in kind else []
                model.outputs.append(model.apply(kind, [x, w], [1, 1, 1, 2], options, dtype="int8",
                                                 scale=scale_out))
                expected[step] = answer
        self.import_listed(model)
        weights = self.weights()
        self.assertEqual({step: list(zip(numpy.frombuffer(weights[f"{step}.multiplier"], "i4"),
                                         numpy.frombuffer(weights[f"{step}.shift"], "i4")))
                          for step in expected}, expected)

    def test_elementwise_operators_and_softmax(self):
        for _ in range(5):
            model, a, b, c = Model(), self.scale(), self.scale(), self.scale()
            x, y = [model.input([1, 4], "int8", scale=scale) for scale in (a, b)]
            for kind, operands, options in [("ADD", [x, y], []), ("MUL", [x, y], []),
                                            ("QUANTIZE", [x], []), ("RELU", [x], []),
                                            ("SOFTMAX", [x], [0.75])]:
                model.outputs.append(model.apply(kind, operands, [1, 4], options, dtype="int8",
                                                 scale=c))
            source = self.import_listed(model)
            common = 2 * float(max(a, b))
            for step, prefix, factor in [
                    ("add_0", "input_", float(a) / common), ("add_0", "other_", float(b) / common),
                    ("add_0", "", common / (2**20 * float(c))), ("mul_0", "", a * b / c),
                    ("quantize_0", "", float(a) / float(c)), ("relu_0", "", a / c),
                    ("softmax_0", "", 0.75 * float(a) * 2**26)]:
                self.assertEqual(self.multiplier(source, step, prefix), fixed_point(factor), step)
            shift = self.multiplier(source, "softmax_0")[1]
            self.assertEqual(int(arguments(source, "softmax_0")["diff_min"]),
                             -((31 << 26) >> shift))
            self.assertEqual(F32(arguments(source, "relu_0")["input_scale"]), a)

    def dense(self, filter_scale=0.5, filter_zero_point=0, dtype="int8"):
        model = Model()
        x = model.input([1, 2], "int8", scale=0.25, zero_point=-3)
        w = model.tensor([3, 2], dtype, data=bytes(range(1, 7 if dtype == "int8" else 4)),
                         scale=filter_scale, zero_point=filter_zero_point)
        model.outputs = [model.apply("FULLY_CONNECTED", [x, w, -1], [1, 3], [RELU6], dtype="int8",
                                     scale=0.0625, zero_point=-100)]
        return model

    def dense_kernel(self, fields, dtype="i8"):
        return f"""kernel fully_connected {{
              input : i8[n: ?, c: ?]; output : i8[n: ?, c: ?]; filter : {dtype}[out: ?, in: ?];
              output_zero_point : i8; min : i8; max : i8; {fields}
            }}"""

    def test_one_scale_fills_a_number_or_a_field_for_each_channel(self):
        numbers = self.dense_kernel("multiplier : i32; shift : i8; input_zero_point : i32[out: ?];"
                                    "bias : i32[out: ?];")
        source = self.import_for(self.dense(), numbers)
        self.assertIn("point: -100, min: -100, max: -4, multiplier: 1073741824, shift: 2",
                      source)
        self.assertEqual(self.weights(), {
            "fully_connected_0.filter": bytes(range(1, 7)), "fully_connected_0.bias": bytes(12),
            "fully_connected_0.input_zero_point": numpy.int32([-3] * 3).tobytes(),
            "input_0.scale": F32(0.25).tobytes(), "input_0.zero_point": numpy.int64(-3).tobytes(),
            "output_0.scale": F32(0.0625).tobytes(),
            "output_0.zero_point": numpy.int64(-100).tobytes()})
        self.assertIn("'multiplier' as one number",
                      self.refusal(self.dense([0.5, 0.3, 0.5]), numbers))

    def test_scales_may_take_the_place_of_multipliers_but_nothing_else_may_be_missing(self):
        fields = "input_zero_point : i8; input_scale : f32; output_scale : f32;"
        kernels = self.dense_kernel(fields + "filter_scale : f32;")
        self.assertIn("filter_scale: 0.5", self.import_for(self.dense(), kernels))
        self.assertIn("'multiplier', 'shift'",
                      self.refusal(self.dense(), self.dense_kernel(fields)))
        self.assertIn("'filter_zero_point'", self.refusal(self.dense(filter_zero_point=1), kernels))

    def test_quantised_weights_are_never_cast(self):
        fields = "input_zero_point : i8; multiplier : i32; shift : i8;"
        self.assertIn("never cast", self.refusal(self.dense(), self.dense_kernel(fields, "i16")))
        self.import_for(self.dense(dtype="int4"), self.dense_kernel(fields, "i4"))
        self.assertEqual(self.weights()["fully_connected_0.filter"], b"\1\2\3")

    def test_a_clamp_is_all_that_an_activation_needs_unless_it_rescales(self):
        def relu(output_scale):
            model = Model()
            x = model.input([4], "int8", scale=0.5, zero_point=-7)
            model.outputs = [model.apply("RELU", [x], [4], dtype="int8", scale=output_scale,
                                         zero_point=-7)]
            return model
        kernels = "kernel relu { input : i8[i: ?]; output : i8[i: ?]; min : i8; }"
        self.assertIn("relu(min: -7)", self.import_for(relu(0.5), kernels))
        self.assertIn("'input_scale'", self.refusal(relu(0.25), kernels))
        self.assertIn("'input_zero_point'", self.refusal(relu(0.5), kernels.replace("min", "max")))

    def test_a_scale_of_zero_is_no_quantisation(self):
        model = Model()
        x = model.input([4], "int32", scale=0.0)
        model.outputs = [model.apply("MUL", [x, x], [4], dtype="int32", scale=0.0)]
        self.assertNotIn("scale", self.import_listed(model))

    def test_padding_and_a_variable_tensor_start_at_the_zero_point(self):
        model, form = Model(), dict(dtype="int8", scale=0.5, zero_point=-7)
        padded = model.apply("PAD", [model.input([2], **form), model.constant([[1, 1]])], [4],
                             **form)
        variable = model.tensor([3], more={5: b"\1"}, **form)
        model.outputs = [model.apply("Cell", [padded, variable], [1])]
        source = self.import_listed(model)
        self.assertIn("fill: -7", source)
        self.assertIn("pad_0, state_0 -> state_0, output_0", source)
        self.assertEqual(self.weights()["state_0.start"], b"\xf9" * 3)


if __name__ == "__main__":
    harness.main()
