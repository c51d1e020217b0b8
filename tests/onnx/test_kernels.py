"""ONNX models, imported for kernels and run, against NumPy."""

import re

import numpy as np

import cases
import harness
from graphs import Graph, subgraph
from running import RunningCase


def channels_first(listing):
    return re.sub(r"\[n: \?, h: \?, w: \?, c: \?\]", r"\g<0> order(n, c, h, w)", listing)


class Answers(RunningCase):
    def check(self, groups, opset=21, are_inputs_constant=False, **options):
        built = cases.Cases(opset, harness.SEED, are_inputs_constant)
        for group in groups:
            group(built)
        outputs = self.run_model(built.graph.model(), built.inputs, **options)
        self.assertEqual(len(outputs), len(built.expected))
        for output, (what, expected) in zip(outputs, built.expected):
            with self.subTest(what):
                self.assertEqual(output.shape, expected.shape)
                # A quantised result that lies close to a half may round either way.
                slack = 1 if "QLinear" in what or "QGemm" in what else 1e-4
                np.testing.assert_allclose(output.astype("f8"), expected, rtol=1e-4, atol=slack)

    def test_with_channels_last(self):
        self.check(cases.RUN)

    def test_with_channels_first(self):
        self.check([cases.convolutions, cases.moves_between_layers, cases.activations_and_rows],
                   edit=channels_first)

    def test_an_old_opset(self):
        self.check([cases.old_opset], opset=6)

    def test_unusual_inputs_and_outputs(self):
        graph, x = Graph(), np.array([-1, 2], "f4")
        graph.input(["never_read"])
        name = graph.input([2])
        positive = graph.node("Relu", name)
        for output in name, positive, positive, graph.constant([7.0]), graph.node("Size", name):
            graph.output(output)
        outputs = self.run_model(graph.model(), [[], x])
        self.assertEqual([output.tolist() for output in outputs], [[-1, 2], [0, 2], [0, 2], [7], 2])

    def test_folded_constants_need_no_kernel(self):
        self.check(cases.FOLDED, are_inputs_constant=True)
        self.assertNotRegex(self.listing, "(?m)^kernel")


class Imports(RunningCase):
    def test_a_reshape_is_no_copy(self):
        graph = Graph(17)
        maps = graph.node("Conv", graph.input([1, 1, 8, 8]), np.ones([16, 1, 1, 1], "f4"))
        flat = graph.node("Reshape", maps, [1, 1024])
        graph.output(graph.node("MatMul", flat, np.ones([1024, 4], "f4")))
        self.assertLessEqual(self.import_for_kernels(graph.model(), edit=channels_first)["bytes"],
                             4352)

    def test_a_dequantised_weight_is_the_filter(self):
        graph, weights = Graph(), np.arange(-54, 54, dtype="i1").reshape(4, 3, 3, 3)
        real = graph.node("DequantizeLinear", weights, 0.5)
        graph.output(graph.node("Conv", graph.input([1, 3, 8, 8]), real))
        self.assertEqual(self.import_for_kernels(graph.model())["steps"].count("conv_2d_0"), 1)
        self.assertEqual(re.findall(r"(?m)^kernel (\w+)", self.listing), ["conv_2d"])
        self.shapec("pack", "net.shape", "weights", "m.onnx", "--raw", "-o", "net.raw")
        packed = np.fromfile(self.dir / "net.raw", "f4", count=weights.size)
        np.testing.assert_array_equal(packed, 0.5 * weights.transpose(0, 2, 3, 1).ravel())

    def fields_of(self, graph):
        self.import_for_kernels(graph.model())
        return {kernel["operator"]: [field["name"] for field in kernel["fields"]]
                for kernel in self.describe("k.shape")["kernels"]}

    def test_what_no_shared_operator_means_keeps_its_own_name(self):
        graph, branch = Graph(), Graph()
        x, volume = graph.input([1, 2, 4, 4]), graph.input([1, 1, 3, 3, 3])
        branch.output(branch.node("Neg", x, out="inner"))
        for name in [graph.node("Conv", volume, np.ones([1, 1, 2, 2, 2], "f4"), group=1),
                     graph.node("Resize", x, None, [1.0, 1.0, 2.0, 2.0], mode="cubic"),
                     graph.node("MaxPool", x, kernel_shape=[2, 2], out=2)[1],
                     graph.node("Pad", x, [0, 0, 9, 0] * 2, mode="reflect")]:
            graph.output(name)
        graph.output(graph.node("org.example.SoftClip", x, knee=0.5, out=2)[0], [1, 2, 4, 4])
        graph.output(graph.node("If", graph.input([], bool), then_branch=subgraph(branch)), [4])
        self.assertEqual(self.fields_of(graph), {
            "conv": ["input_0", "input_1", "output_0", "group"],
            "resize": ["input_0", "input_2", "output_0", "mode"],
            "max_pool": ["input_0", "output_0", "output_1", "kernel_shape"],
            "pad": ["input_0", "input_1", "output_0", "mode"],
            "soft_clip": ["input_0", "output_0", "knee"],
            "if": ["input_0", "input_1", "output_0", "then_branch"]})

    def test_quantised_edges_keep_their_scales(self):
        graph = Graph()
        real = graph.node("DequantizeLinear", graph.input([4], "i1"), 0.25, np.int8(3))
        graph.output(graph.node("Flatten", graph.node("QuantizeLinear", real, 0.5, np.uint8(9))))
        self.import_for_kernels(graph.model())
        self.shapec("pack", "net.shape", "weights", "m.onnx", "--raw", "-o", "net.raw")
        weights, = [model for model in self.describe("net.shape")["models"]
                    if model["name"] == "weights"]
        found = {leaf["key"]: np.fromfile(self.dir / "net.raw", leaf["dtype"][0] + "4", count=1,
                                          offset=leaf["offset"])[0] for leaf in weights["leaves"]}
        self.assertEqual(found, {"input_0.scale": 0.25, "input_0.zero_point": 3,
                                 "output_0.scale": 0.5, "output_0.zero_point": 9})

    @harness.needs_data
    def test_arenas_in_place(self):
        for name, most in dict(squeezenet=3928576, inception_v1=4646400, resnet50=7225344,
                               densenet121=7225344).items():
            arena = self.import_for_kernels(harness.DATA / "arena" / f"light_{name}.onnx")
            self.assertLessEqual(arena["bytes"], most, name)


if __name__ == "__main__":
    harness.main()
