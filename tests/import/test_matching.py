"""Which kernel an operator gets, what it is given, and what is said when none fits."""

import re
import struct

import numpy

import harness
import writers
from running import KernelCase
from tflite_models import NONE, RELU6, SAME, VALID, Model, flexbuffer
from writers import Vector

TYPES = """
tensor map : f32[n: ?, h: ?, w: ?, c: ?];
tensor filters : f32[out: ?, h: ?, w: ?, in: ?];
tensor run : f32[i: ?];
"""
CONV = "input : map; output : map; filter : filters;"


def conv(padding=VALID, stride=1, activation=NONE, dilation=1, bias=None, length=3, channels=2,
         filter_values=None):
    model = Model()
    reach = (length - 1) * dilation + 1
    side = -(-(7 if padding == SAME else 8 - reach) // stride)
    if filter_values is None:
        filter_values = numpy.ones((4, length, length, 2))
    operands = [model.input([1, 7, 7, channels]), model.constant(filter_values, "float32"),
                -1 if bias is None else model.constant(bias, "float32")]
    model.outputs = [model.apply("CONV_2D", operands, [1, side, side, 4],
                                 [padding, stride, stride, activation, dilation, dilation])]
    return model


def custom(options=None, inputs=((4,),), outputs=((4,),), kind="MyOp"):
    model = Model()
    operands = [-1 if shape is None else model.constant(shape) if isinstance(shape, numpy.ndarray)
                else model.input(shape) for shape in inputs]
    model.outputs = [model.tensor(shape) for shape in outputs]
    model.add(kind, operands, model.outputs, more={5: Vector("B", options)} if options else {})
    return model


class Fields(KernelCase):
    def test_only_fields_that_change_nothing_may_be_left_out(self):
        kernels = TYPES + f"kernel conv_2d {{ {CONV} }}"
        for model in conv(), conv(bias=[0] * 4), conv(length=1, dilation=2), conv(length=7,
                                                                                  stride=2):
            self.assertIn("conv_2d(filter: weights.conv_2d_0.filter) :",
                          self.import_for(model, kernels))
            self.assertEqual(list(self.weights()), ["conv_2d_0.filter"])
        for options, fields in [(dict(padding=SAME), "s 'pad_top', 'pad_left'"),
                                (dict(stride=2), "s 'stride_h', 'stride_w'"),
                                (dict(dilation=2), "s 'dilation_h', 'dilation_w'"),
                                (dict(activation=RELU6), "s 'min', 'max'"),
                                (dict(bias=[0, 0, 0, 1]), " 'bias'"),
                                (dict(channels=4), " 'groups'")]:
            self.assertIn(f"'conv_2d' lacks the field{fields}, which",
                          self.refusal(conv(**options), kernels))

    def test_the_error_names_the_operator_and_shows_a_declaration_that_fits(self):
        for kernels in TYPES, TYPES + f"kernel conv_2d {{ {CONV} }}\n":
            message = self.refusal(conv(stride=2), kernels)
            self.assertRegex(message, r'm.tflite: error: no kernel fits the operator conv_2d, '
                                      r'for the CONV_2D node that writes "t2"')
            declaration = re.search(r"(?ms)^kernel .*^}", message).group()
            self.assertIn("stride_h: 2", self.import_for(conv(stride=2), kernels + declaration))

    def test_every_missing_kernel_is_reported_once(self):
        model = conv()
        for kind in "LOGISTIC", "RELU", "LOGISTIC":
            model.outputs = [model.apply(kind, model.outputs, [1, 5, 5, 4])]
        self.assertEqual(re.findall(r"fits the operator (\w+)", self.refusal(model, TYPES)),
                         ["conv_2d", "logistic", "relu"])

    def test_the_first_kernel_that_fits_is_taken(self):
        kernels = TYPES + f"""
            kernel pointwise for(conv_2d) {{
              input : map; output : map; filter : f32[out: ?, h: 1, w: 1, in: ?];
            }}
            kernel plain for(conv_2d) {{ {CONV} }}
            kernel strided for(conv_2d) {{ {CONV} stride_h : u8; stride_w : u8; }}"""
        for model, name in (conv(length=1), "pointwise"), (conv(), "plain"), (conv(stride=2),
                                                                              "strided"):
            self.assertIn(f"step conv_2d_0 {name}(", self.import_for(model, kernels))

    def test_a_file_s_own_kernels_come_before_those_that_it_imports(self):
        self.write("base.shape", TYPES + f"kernel conv_2d {{ {CONV} }}")
        kernels = f'import "base.shape"; kernel fast for(conv_2d) {{ {CONV} }}'
        self.assertIn("step conv_2d_0 fast(", self.import_for(conv(), kernels))

    def test_causes(self):
        for fields, cause in [
                (CONV.replace("input : map", "input : map type(i8)"), "its 'input' as i8, where"),
                (CONV.replace("filters", "filters type(i8)"), "its 'filter' as i8, where"),
                (CONV.replace("filters", "map"), r"axes \[n h w c\] in its 'filter'"),
                (CONV.replace("filters", "f32[a: ?, b: ?]"), "has 2 axes in its 'filter'"),
                (CONV.replace("filters", "filters state()"), r"has state\(\) on its 'filter'"),
                (CONV + "strid_h : i32;", "a field 'strid_h', which this operator has not"),
                (CONV + "min : i32;", "its 'min' as i32, where the operator has f32"),
                (CONV + "bias : f32;", "its 'bias' as one number")]:
            with self.subTest(fields):
                kernels = TYPES + f"kernel conv_2d {{ {fields} }}"
                self.assertRegex(self.refusal(conv(bias=[1, 2, 3, 4]), kernels),
                                 rf"floats.shape:\d+:\d+: note: 'conv_2d' .*{cause}")

    def test_weights_take_the_layout_and_the_floating_type_of_their_field(self):
        values = numpy.arange(72).reshape(4, 3, 3, 2) / 8
        fields = CONV.replace("filters", "f16[in: ?, w: ?, h: ?, out: ?]") + "bias : f64[out: ?];"
        self.import_for(conv(filter_values=values), TYPES + f"kernel conv_2d {{ {fields} }}")
        self.assertEqual(self.weights(), {"conv_2d_0.filter": values.T.astype("f2").tobytes(),
                                          "conv_2d_0.bias": bytes(32)})

    def test_integers_are_cast_only_if_all_fit(self):
        kernels = "kernel my_op { input_0 : i8[a: ?]; output_0 : f32[i: ?]; }"
        self.import_for(custom(inputs=[numpy.int64([-128, 127])]), kernels)
        self.assertEqual(self.weights(), {"my_op_0.input_0": b"\x80\x7f"})
        self.assertIn("cannot hold all its values",
                      self.refusal(custom(inputs=[numpy.int64([0, 128])]), kernels))

    def test_scratch_space_is_the_arena_s(self):
        fields = CONV + "columns : f32[i: 100 * conv_2d.filter.in] scratch();"
        self.import_for(conv(), TYPES + f"kernel conv_2d {{ {fields} }}")
        self.assertEqual(self.arena_bytes(), 400 + 400 + 800)

    def test_a_weight_that_steps_share_is_packed_once(self):
        model = conv(length=1, filter_values=numpy.ones((4, 1, 1, 2)))
        model.outputs.append(model.apply("CONV_2D", [0, 1], [1, 7, 7, 4], [VALID, 1, 1]))
        source = self.import_for(model, TYPES + f"kernel conv_2d {{ {CONV} }}")
        self.assertIn("step conv_2d_1 conv_2d(filter: weights.conv_2d_0.filter)", source)

    def test_inputs_and_outputs_have_types_of_their_own_names(self):
        source = self.import_for(conv(), TYPES + f"kernel conv_2d {{ {CONV} }}")
        self.assertEqual(re.findall(r"tensor (\w+)", source),
                         ["input_0", "output_0", "f32_4x3x3x2"])
        self.generate_headers()
        self.compile("""#include "net.shape.h"
            _Static_assert(NET_INPUT_0_DIM_H == 7 && NET_OUTPUT_0_DIM_C == 4, "");
            net_output_0 *result(net_activations *a) { return net_activations_member_output_0(a); }
            """, link=False)

    def test_names_of_the_kernel_file_are_avoided(self):
        kernels = TYPES + f"""tensor f32_1x7x7x2 : u8[];
            kernel conv_2d_4x3x3x2 for(conv_2d) {{ {CONV} }}"""
        self.import_for(conv(), kernels)
        self.assertIn("must declare 'weights'",
                      self.refusal(conv(), kernels + "const weights = 1;"))


class OtherOperators(KernelCase):
    def test_custom_options_come_one_by_one_or_as_bytes(self):
        options = flexbuffer({"frameSize": 300, "gain": 0.1, "offset": -2})
        operands = "input_0 : f32[i: ?]; output_0 : f32[i: ?];"
        source = self.import_for(custom(options), f"""
            kernel my_op {{ {operands} frame_size : u16; gain : f32; offset : i8; }}""")
        self.assertIn("my_op(frame_size: 300, gain: 0.1, offset: -2)", source)
        self.import_for(custom(options),
                        f"kernel my_op {{ {operands} custom_options : u8[b: ?]; }}")
        self.assertEqual(self.weights(), {"my_op_0.custom_options": options})
        self.assertIn("'frame_size' as u8, which cannot hold 300",
                      self.refusal(custom(options),
                                   f"kernel my_op {{ {operands} frame_size : u8; }}"))
        self.assertIn("lacks the field 'custom_options'",
                      self.refusal(custom(b"no map"), f"kernel my_op {{ {operands} }}"))

    def test_an_absent_operand_is_an_empty_handle(self):
        fields = "".join(f"{name} : f32[{name}: ?];" for name in
                         ("input_0", "input_1", "input_2", "input_3", "output_0"))
        source = self.import_for(custom(inputs=[(4,), None, (2, 3)]),
                                 f"kernel my_op {{ {fields} }}")
        self.assertIn("my_op(input_1: none(), input_3: none()) : input_0, input_1 -> output_0",
                      source)

    def test_runs_of_one_name_must_be_equally_long(self):
        kernels = "kernel my_op { input_0 : f32[i: ?]; output_0 : f32[i: ?]; }"
        self.assertIn("it has 5 elements, not 4", self.refusal(custom(outputs=[(5,)]), kernels))

    def test_a_built_in_operator_with_no_rule_has_its_options(self):
        model = Model()
        model.outputs = [model.apply("CUMSUM", [model.input([2, 3]), model.constant(1)], [2, 3],
                                     [0, 1])]
        source = self.import_for(model, self.list_kernels(model).stdout)
        self.assertIn("cumsum(input_1: weights.cumsum_0.input_1, exclusive: 0, reverse: 1)", source)

    def test_each_type_and_rank_gets_a_kernel_of_its_own(self):
        model = Model()
        for shape, dtype in ([6], "float32"), ([2, 3], "float32"), ([6], "int8"):
            model.outputs.append(model.apply("MyOp", [model.input(shape, dtype)], shape))
        source = self.import_for(model, self.list_kernels(model).stdout)
        self.assertEqual(re.findall(r"step my_op_\d (\w+)", source),
                         ["my_op_f32", "my_op", "my_op_i8_f32"])

    def test_what_cannot_be_steps_is_refused_with_its_cause(self):
        def one(kind, options=(), **form):
            model = Model()
            model.outputs = [model.apply(kind, [model.input([4])], [1], options, **form)]
            return model
        for model, cause in [(one("WHILE", [1, 2]), "cond_subgraph_index, which is a subgraph"),
                             (one("WHERE", signature=[-1]), "known only once"),
                             (one("ethos-u"), "Vela"), (one("STABLEHLO_ADD"), "does not know"),
                             (one("RESHAPE"), "extents do not agree"),
                             (conv(activation=4), "no clamp"), (conv(channels=3), "do not agree")]:
            with self.subTest(cause):
                self.assertRegex(self.list_kernels(model, status=1).stderr, f"error: .*{cause}")
        self.write("w.npy", writers.npy(numpy.zeros(2)))
        self.assertIn("only weights",
                      self.shapec("import", "w.npy", "--list-kernels", status=1).stderr)


class Packing(KernelCase):
    KERNELS = TYPES + f"kernel conv_2d {{ {CONV} min : f32; max : f32; }}"

    def test_new_weights_are_packed_but_other_steps_are_refused(self):
        self.import_for(conv(), self.KERNELS)
        self.write_model(conv(filter_values=numpy.full((4, 3, 3, 2), 2)))
        self.assertEqual(self.weights(), {"conv_2d_0.filter": struct.pack("<f", 2) * 72})
        for other in conv(activation=RELU6), conv(bias=[1] * 4), conv(stride=2):
            self.write_model(other)
            result = self.shapec("pack", "net.shape", "weights", self.model, "-o", "w.img",
                                 status=1)
            self.assertIn("import it again", result.stderr)

    def test_an_image_of_other_steps_is_refused(self):
        self.import_for(conv(), self.KERNELS)
        self.shapec("pack", "net.shape", "weights", self.model, "-o", "w.img")
        self.import_for(conv(activation=RELU6), self.KERNELS)
        self.shapec("unpack", "net.shape", "weights", "w.img", "-o", "w.safetensors", status=1)

    def test_the_file_s_own_tensors_do_not_stand_in_for_fields(self):
        model = conv()
        model.constant(numpy.zeros((4, 3, 3, 2)), "float32", name="conv_2d_0.filter")
        self.import_for(model, self.KERNELS)
        self.assertEqual(self.weights(), {"conv_2d_0.filter": struct.pack("<f", 1) * 72})

    def test_a_model_written_by_hand_finds_fields_too(self):
        self.write_model(conv(stride=2))
        self.write("own.shape", """model m {
              strides : u8[i: 2] key("conv_2d_0.stride_h");
              bias    : f16[out: 4] key("conv_2d_0.bias");
            }""")
        self.shapec("pack", "own.shape", "m", self.model, "--raw", "-o", "m.raw")
        self.assertEqual((self.dir / "m.raw").read_bytes(), b"\2\2" + bytes(8))


class Command(KernelCase):
    def test_a_symbol_s_value_reaches_pack_and_a_constant_s_the_kernels(self):
        weight = writers.onnx_tensor("w", 1, [3], writers.field(9, struct.pack("<3f", 1, 2, 3)))
        path = self.write("m.onnx", writers.onnx(
            [weight], [writers.onnx_node("Add", ["x", "w"], ["y"])],
            [writers.onnx_value("x", ["batch size", 3])], [writers.onnx_value("y", [None, 3])]))
        kernels = TYPES + "kernel add { input : run; other : run repeat(); output : run; }"
        self.assertIn("-D batch_size=N", self.refusal(path, kernels))
        self.import_for(path, kernels, "-D", "batch_size=9", "-D", "batch_size=4")
        self.assertEqual(self.arena_bytes(), 96)
        self.assertEqual(self.weights(), {"add_0.other": struct.pack("<3f", 1, 2, 3)})

        self.write("k.shape", "const N = 1;" + kernels.replace("other : run", "other : f32[i: N]"))
        flags = ["import", path, "--kernels", "k.shape", "-D", "batch_size=1"]
        self.shapec(*flags, status=1)
        self.shapec(*flags, "-D", "N=3")
        self.assertIn("no such symbolic extent", self.shapec(*flags, "-DM=3", status=1).stderr)

    def test_the_kernels_are_imported_by_a_path_that_holds_from_the_output(self):
        self.write_model(conv())
        self.write("lib/k.shape", Packing.KERNELS)
        (self.dir / "out/deep").mkdir(parents=True)
        for output, flags, path in [("net.shape", [], "lib/k.shape"),
                                    ("lib/net.shape", [], "k.shape"),
                                    ("out/deep/net.shape", [], "../../lib/k.shape"),
                                    ("out/net.shape", ["-I", "lib"], "k.shape")]:
            self.shapec("import", self.model, "--kernels", self.dir / "lib/k.shape", "-o", output,
                        "--depfile", "net.d", *flags)
            self.assertIn(f'import "{path}";', (self.dir / output).read_text())
            self.shapec("check", output, *flags)
            self.assertRegex((self.dir / "net.d").read_text(), r"(?s)lib/k.shape.*m.tflite")

    def test_the_kernel_file_is_never_overwritten(self):
        self.write_model(conv())
        self.write("k.shape", Packing.KERNELS)
        self.shapec("import", self.model, "--kernels", "k.shape", "-o", "k.shape", status=1)
        self.shapec("import", self.model, "--kernels", "k.shape", "--list-kernels", status=2)
        self.assertEqual((self.dir / "k.shape").read_text(), Packing.KERNELS)

    def test_typed_writes_packed_element_types(self):
        model = Model()
        model.tensor([3, 3], "int4", "w", b"\x21\x43\x65\x87\x09")
        self.write_model(model)
        self.assertIn('w : u8[byte: 5] raw("INT4");', self.shapec("import", self.model).stdout)
        self.shapec("import", self.model, "--typed", "-o", "net.shape")
        self.assertIn("w : i4[row: 3, column: 3];", (self.dir / "net.shape").read_text())
        self.shapec("pack", "net.shape", "weights", self.model, "--raw", "-o", "net.raw")
        self.assertEqual((self.dir / "net.raw").read_bytes(), b"\x21\x43\x65\x87\x09")


if __name__ == "__main__":
    harness.main()
