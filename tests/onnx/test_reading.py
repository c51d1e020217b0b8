"""What an ONNX file says beside its weights: constants, random nodes, functions and mistakes."""

import numpy

import harness
from graphs import Graph, GraphCase, field, onnx_tensor, subgraph, tensor


class Constants(GraphCase):
    def packed(self, members):
        self.write("hand.shape", f"model m {{ {members} }}")
        self.shapec("pack", "hand.shape", "m", self.path, "--raw", "-o", "m.raw")
        return (self.dir / "m.raw").read_bytes()

    def test_pack_finds_every_kind_of_constant_node(self):
        matrix = numpy.arange(6, dtype="f4").reshape(2, 3)
        graph = Graph()
        for name, value in dict(value=matrix, value_float=0.125, value_floats=[1.5, -2.0],
                                value_int=-7, value_ints=[1, 2**40]).items():
            graph.node("Constant", out=name, **{name: value})
        graph.node("Constant", out="varints",
                   value=field(5, onnx_tensor("other", 6, [2], field(5, 3, -4))))
        graph.output(graph.node("MatMul", graph.input([1, 2]), "value"))
        self.load(graph)
        self.assertRegex(self.source, r"model weights \{\s*\}")
        self.assertIn("such as Constant", self.notes)
        for member, expected in [
                ("value : f32[a: 2, b: 3] order(b, a);", matrix.T),
                ("value_float : f32[];", numpy.float32(0.125)),
                ("value_floats : f32[i: 2];", numpy.array([1.5, -2], "f4")),
                ("value_int : i64[];", numpy.int64(-7)),
                ("value_ints : i64[i: 2];", numpy.array([1, 2**40])),
                ("varints : i32[i: 2];", numpy.array([3, -4], "i4"))]:
            self.assertEqual(self.packed(member), expected.tobytes(), member)

    def test_a_constant_that_cannot_be_read_is_left_out(self):
        graph = Graph()
        graph.node("Constant", out="odd", value=field(5, onnx_tensor("", 99, [1], b"")))
        graph.node("Constant", out="words", value_string="a")
        graph.output(graph.node("Relu", graph.input([2])))
        self.load(graph)
        self.assertRegex(self.notes, 'constant "odd", which cannot be read: .*data type 99')
        self.assertIn('constant "words", which holds strings', self.notes)
        self.assertEqual(self.steps(), ["relu_0"])

    def test_a_sparse_constant_has_its_dense_elements(self):
        graph = Graph()
        values = field(1, tensor("to", numpy.array([3, 4])))
        graph.more = field(15, values + field(2, tensor("", numpy.array([[1], [2]]))) + field(3, 3))
        graph.output(graph.node("Reshape", graph.input([2, 12]), "to", out="y"))
        self.assertEqual(self.load(graph)["y"], ("f32", [2, 3, 4]))

    def test_a_dequantised_weight_keeps_the_names_of_its_axes(self):
        graph = Graph()
        weight = graph.node("DequantizeLinear", numpy.ones([4, 3, 3, 3], "i1"), 0.5)
        graph.output(graph.node("Conv", graph.input([1, 3, 8, 8]), weight), [1, 4, 6, 6])
        self.load(graph)
        self.assertIn("i8[d0: 4, d1: 3, d2: 3, d3: 3]", self.source)


class Random(GraphCase):
    def test_it_is_a_step_and_the_others_keep_their_names(self):
        graph = Graph()
        noise = graph.state(graph.node("RandomNormal", shape=[1, 256], out="eps"), [1, 256])
        scaled = graph.state(graph.node("Mul", graph.input([1, 256]), noise), [1, 256])
        graph.output(graph.node("Add", graph.input([1, 256]), scaled), [1, 256])
        self.assertEqual(self.load(graph)["eps"], ("f32", [1, 256]))
        self.assertEqual(self.steps(), ["randomnormal_2", "mul_0", "add_1"])

    def test_every_source_of_chance(self):
        weights = numpy.ones([2, 3], "f4")
        branch = Graph()
        branch.output(branch.node("RandomUniform", shape=[2, 3], out="inner"))
        for kind, inputs, attributes in [
                ("RandomUniform", [], dict(shape=[2, 3])), ("RandomNormalLike", [weights], {}),
                ("RandomUniformLike", [weights], {}), ("Bernoulli", [weights], {}),
                ("Multinomial", [weights], dict(sample_size=3)),
                ("Dropout", [weights, 0.5, True], {}),
                ("If", [True], dict(then_branch=subgraph(branch), else_branch=subgraph(branch)))]:
            graph = Graph()
            drawn = graph.node(kind, *inputs, out="drawn", **attributes)
            if kind == "If":
                graph.state(drawn, [2, 3])
            graph.output(graph.node("Neg", drawn))
            self.assertEqual(self.load(graph)["drawn"][1], [2, 3])
            self.assertEqual(self.steps(), [f"{kind.lower()}_0", "neg_1"])


class Functions(GraphCase):
    def graph_with_function(self):
        body = Graph(opset=11)
        summed = body.node("ReduceSum", "x", keepdims=0, axes=field(21, "along"))
        body.node("Clip", summed, "low", out="y")
        graph = Graph()
        graph.function("local.Total", ["x", "low"], ["y"], body, along=[0])
        return graph

    def test_each_call_gets_its_own_shapes(self):
        graph = self.graph_with_function()
        first = graph.node("local.Total", graph.input([2, 3, 4]), out="first")
        graph.output(graph.node("local.Total", first, 0.0, along=[1], out="second"))
        types = self.load(graph)
        self.assertEqual([types[name][1] for name in ("first", "second")], [[3, 4], [3]])
        self.assertEqual(self.steps(), ["reducesum_0", "clip_1", "reducesum_2", "clip_3"])

    def test_a_call_stays_one_step_if_the_file_states_its_shapes(self):
        graph = self.graph_with_function()
        graph.output(graph.node("local.Total", graph.input([2, 3])), [3])
        self.load(graph)
        self.assertEqual(self.steps(), ["total_0"])

    def test_one_that_calls_itself_ends(self):
        body, graph = Graph(), Graph()
        body.node("local.Again", "x", out="y")
        graph.function("local.Again", ["x"], ["y"], body)
        graph.output(graph.node("local.Again", graph.input([2])))
        self.load(graph)
        self.assert_no_arena("Again node .* no rule")


class Mistakes(GraphCase):
    def test_nodes_out_of_order(self):
        graph = Graph()
        x = graph.input([4])
        graph.output(graph.node("Add", x, "late"), [4])
        graph.state(graph.node("Relu", x, out="late"), [4])
        self.load(graph)
        self.assert_no_arena('"late".* is read before the node that writes it')

    def test_a_value_written_twice(self):
        graph = Graph()
        x = graph.input([4])
        for kind in "Relu", "Neg":
            graph.node(kind, x, out="y")
        graph.output("y", [4])
        self.load(graph)
        self.assert_no_arena('"y" is given a value more than once')

    def test_a_name_that_nothing_defines(self):
        graph = Graph()
        graph.output(graph.node("Add", graph.input([4]), "ghost"), [4])
        self.load(graph)
        self.assertIn('"ghost", which is not defined in the file', self.notes)

    def test_stated_shapes_that_a_longer_input_has_outdated(self):
        graph = Graph()
        hidden = graph.state(graph.node("Relu", graph.input([1, 100]), out="h"), [1, 10])
        graph.output(graph.node("Neg", hidden, out="y"), [1, 10])
        types = self.load(graph)
        self.assertEqual([types["h"][1], types["y"][1]], [[1, 100], [1, 100]])
        self.assertRegex(self.notes, r'stated shapes .*"h" \(2\)')

    def test_graphs_for_training_get_a_note(self):
        self.load(self.write("m.onnx", Graph().model() + field(20, b"")))
        self.assertIn("for training", self.notes)


if __name__ == "__main__":
    harness.main()
