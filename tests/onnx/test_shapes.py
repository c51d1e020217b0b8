"""Shapes that the file omits: symbols, folding, the notes on what stays open, and the limits."""

import json

import numpy

import harness
from graphs import Graph, GraphCase, subgraph


def flattening_graph(batch):
    """What PyTorch writes for `x.view(x.size(0), -1)` and a dense layer."""
    graph = Graph(opset=17)
    x = graph.input([batch, 6, 4], name="x")
    size = graph.node("Gather", graph.node("Shape", x, out="s"), 0, out="n")
    extents = graph.node("Concat", graph.node("Unsqueeze", size, [0], out="n1"), [-1], axis=0,
                         out="to")
    flat = graph.node("Reshape", x, extents, out="f")
    graph.output(graph.node("Gemm", flat, numpy.ones([2, 24], "f4"), transB=1, out="y"), [batch, 2])
    return graph


class Symbols(GraphCase):
    def test_a_define_fixes_every_shape(self):
        types = self.load(flattening_graph("batch"), "-D", "batch=1")
        self.assertEqual(types, dict(x=("f32", [1, 6, 4]), f=("f32", [1, 24]), y=("f32", [1, 2])))
        self.assertEqual(self.steps(), ["reshape_0", "gemm_1"])
        arena, = json.loads(self.shapec("describe", "net.shape", "--json").stdout)["arenas"]
        self.assertLessEqual(arena["bytes"], 208)

    def test_the_note_tells_what_to_define(self):
        for symbol, name in ("batch", "batch"), ("batch size", "batch_size"), (None, "x_dim_0"):
            self.assertEqual(self.load(flattening_graph(symbol))["y"][1], [None, 2])
            self.assert_no_arena(f"-D {name}=N")
            self.assertEqual(self.load(flattening_graph(symbol), "-D", f"{name}=3")["y"][1], [3, 2])

    def test_a_wrong_define_is_refused(self):
        self.write("m.onnx", flattening_graph("batch").model())
        for define, cause in ("bach=1", "no such symbolic extent.* batch"), ("batch=-1", "-1"):
            result = self.shapec("import", "m.onnx", "-D", define, "-o", "net.shape", status=None)
            self.assertNotEqual(result.returncode, 0)
            self.assertRegex(result.stderr, cause)
            self.assertFalse((self.dir / "net.shape").exists())

    def test_a_file_that_states_every_shape_keeps_its_steps(self):
        graph = flattening_graph(1)
        for name, shape in dict(s=[3], n=[], n1=[1], to=[2]).items():
            graph.state(name, shape, "i8")
        graph.state("f", [1, 24])
        self.assertIn("to", self.load(graph))
        self.assertEqual(self.steps(),
                         ["shape_0", "gather_1", "unsqueeze_2", "concat_3", "reshape_4", "gemm_5"])

    def test_an_output_keeps_the_handle_that_the_file_states(self):
        graph = Graph()
        graph.output(graph.node("Relu", graph.input([2, 3], name="x"), out="y"), ["rows", 3])
        self.load(graph)
        self.assertRegex(self.source, r"tensor y : f32\[\w+: \?, \w+: 3\];")
        self.assertRegex(self.source, r"\n  y : f32\[\w+: 2, \w+: 3\];")
        self.shapec("net.shape", "-o", "net.shape.h")
        self.assertIn("net_y_init(", (self.dir / "net.shape.h").read_text(encoding="utf-8"))

    def test_inference_renames_no_axis_of_an_output(self):
        graph = Graph()
        hidden = graph.node("Conv", graph.input([1, 1, 4, 4]), numpy.ones([2, 1, 1, 1], "f4"))
        graph.output(graph.node("Relu", hidden, out="y"), [1, 2, 4, 4])
        self.load(graph)
        self.assertIn("tensor y : f32[d0: 1, d1: 2, d2: 4, d3: 4]", self.source)


class Open(GraphCase):
    def check(self, make, cause):
        graph = Graph()
        graph.output(graph.node("Neg", make(graph, graph.input([4]))))
        self.load(graph)
        self.assert_no_arena(cause)

    def test_data(self):
        self.check(lambda graph, x: graph.node("NonZero", x, named="find"),
                   'NonZero node "find" .* depends on data')
        self.check(lambda graph, x: graph.node("Reshape", x, graph.input([2], "i8"), out="r"),
                   'Reshape node that writes "r" .* depends on data')

    def test_control_flow(self):
        branch = subgraph(Graph())
        self.check(lambda graph, x: graph.node("If", x, named="choose", then_branch=branch),
                   'If node "choose" .* depends on control flow')

    def test_an_unknown_operator_even_of_a_known_name(self):
        self.check(lambda graph, x: graph.node("org.example.Relu", x), "Relu node .* no rule")

    def test_operands_that_do_not_fit(self):
        self.check(lambda graph, x: graph.node("Add", x, [1.0, 2.0]), "Add node .* do not fit")
        self.check(lambda graph, x: graph.node("Reshape", x, [2**62, 4, -1]), "do not fit")

    def test_arithmetic_that_fails(self):
        self.check(lambda graph, x: graph.node("Reshape", x, graph.node("Div", [4], [0])),
                   "Div node .* divides by zero")
        self.check(lambda graph, x: graph.node("Reshape", x, graph.node("Gather", [4], [1])),
                   "Gather node .* out of range")

    def test_a_stated_shape_carries_on_past_an_unknown_operator(self):
        graph = Graph()
        custom = graph.state(graph.node("org.example.Twice", graph.input(["n"])), ["n", 2])
        graph.output(graph.node("Transpose", custom, out="y"))
        self.assertEqual(self.load(graph, "-D", "n=5")["y"][1], [2, 5])

    def test_a_huge_constant_is_not_worked_out(self):
        graph = Graph()
        huge = graph.node("Neg", graph.node("ConstantOfShape", [2**20, 2**20]))
        graph.output(graph.node("MatMul", graph.input([1, 2**20]), huge, out="y"))
        self.assertEqual(self.load(graph)["y"][1], [1, 2**20])

    def test_limits_on_work_and_depth(self):
        def sum_of_huge(graph, x):
            huge = graph.node("ConstantOfShape", [2**20, 2**20], value=numpy.array([1]))
            return graph.node("Expand", x, graph.node("ReduceMax", huge, keepdims=0))

        def long_chain(graph, x):
            extents = graph.constant([4])
            for _ in range(300):
                extents = graph.node("Abs", extents)
            return graph.node("Reshape", x, extents)

        self.check(sum_of_huge, "limit on work")
        self.check(long_chain, "more than 256 nodes")


SCALE, ZERO, UNSIGNED = numpy.float32(0.5), numpy.int8(0), numpy.uint8(0)
Q = [SCALE, ZERO]


def i8(*shape):
    return numpy.ones(shape, "i1")


def f32(*shape):
    return numpy.ones(shape, "f4")


# The rules that ONNX's own node tests do not reach: opset, operator, inputs, attributes, and the
# results. The first input is the model's, and the others are constants.
RULES = [
    (1, "Reshape", [f32(2, 6)], dict(shape=[3, -1]), [("f32", [3, 4])]),
    (1, "Pad", [f32(2, 3)], dict(paddings=[1, 0, 0, 2]), [("f32", [3, 5])]),
    (6, "Add", [f32(2, 3, 4), f32(3)], dict(broadcast=1, axis=1), [("f32", [2, 3, 4])]),
    (9, "Slice", [f32(5, 6)], dict(starts=[1], ends=[-1], axes=[1]), [("f32", [5, 4])]),
    (9, "TopK", [f32(2, 6)], dict(k=2), [("f32", [2, 2]), ("i64", [2, 2])]),
    (7, "Upsample", [f32(1, 1, 3, 3)], dict(scales=[1.0, 1.0, 2.0, 1.5]), [("f32", [1, 1, 6, 4])]),
    (10, "Resize", [f32(1, 10), [1.0, 0.7]], {}, [("f32", [1, 7])]),
    (11, "Split", [f32(7)], dict(split=[3, 4]), [("f32", [3]), ("f32", [4])]),
    (11, "Unsqueeze", [f32(2)], dict(axes=[-1, 0]), [("f32", [1, 2, 1])]),
    (11, "MaxPool", [f32(1, 1, 2)], dict(kernel_shape=[1], strides=[2], ceil_mode=1),
     [("f32", [1, 1, 1])]),
    (21, "com.microsoft.QLinearAdd", [i8(2, 1), *Q, i8(3), *Q, *Q], {}, [("i8", [2, 3])]),
    (21, "com.microsoft.QLinearMul", [i8(3), SCALE, None, i8(2, 1), *Q, *Q], {}, [("i8", [2, 3])]),
    (21, "com.microsoft.QLinearSigmoid", [i8(5), *Q, *Q], {}, [("i8", [5])]),
    (21, "com.microsoft.QLinearWhere", [numpy.ones([2, 1], bool), i8(3), *Q, i8(1), *Q, *Q], {},
     [("i8", [2, 3])]),
    (21, "com.microsoft.QLinearConcat", [SCALE, ZERO, i8(2, 3), *Q, i8(2, 4), *Q], dict(axis=-1),
     [("i8", [2, 7])]),
    (21, "com.microsoft.QLinearReduceMean", [i8(2, 3, 4), *Q, *Q], dict(axes=[1], keepdims=0),
     [("i8", [2, 4])]),
    (21, "com.microsoft.QLinearAveragePool", [i8(1, 6, 8, 3), *Q, *Q],
     dict(kernel_shape=[2, 2], strides=[2, 2], channels_last=1), [("i8", [1, 3, 4, 3])]),
    (21, "com.microsoft.QLinearGlobalAveragePool", [i8(1, 6, 8, 3), *Q, *Q], {},
     [("i8", [1, 6, 1, 1])]),
    (21, "com.microsoft.QLinearConv", [i8(1, 5, 5, 2), *Q, i8(4, 2, 3, 3), *Q, SCALE, UNSIGNED],
     dict(channels_last=1), [("u8", [1, 3, 3, 4])]),
    (21, "com.microsoft.QGemm", [i8(2, 3), *Q, i8(4, 3), *Q, None, *Q], dict(transB=1),
     [("i8", [2, 4])]),
    (21, "com.microsoft.QGemm", [i8(2, 3), *Q, i8(3, 4), *Q], {}, [("f32", [2, 4])]),
    (21, "com.microsoft.DynamicQuantizeMatMul", [f32(2, 3), i8(3, 4), SCALE], {},
     [("f32", [2, 4])]),
    (21, "com.microsoft.MatMulNBits", [f32(2, 32), i8(4, 1, 16)], dict(K=32, N=4),
     [("f32", [2, 4])]),
    (21, "com.microsoft.DynamicQuantizeLSTM", [f32(5, 2, 3), i8(1, 3, 16), i8(1, 4, 16)],
     dict(hidden_size=4), [("f32", [5, 1, 2, 4]), ("f32", [1, 2, 4]), ("f32", [1, 2, 4])]),
    (21, "ai.onnx.ml.LinearClassifier", [f32(4, 2)], dict(classlabels_ints=[0, 1, 2]),
     [("i64", [4]), ("f32", [4, 3])]),
    (21, "ai.onnx.ml.TreeEnsembleRegressor", [f32(4, 2)], dict(n_targets=3), [("f32", [4, 3])]),
]


class Rules(GraphCase):
    def test_old_opsets_and_other_domains(self):
        for opset, kind, (first, *others), attributes, expected in RULES:
            with self.subTest(kind):
                graph = Graph(opset)
                outputs = graph.node(kind, graph.input(first.shape, first.dtype), *others,
                                     out=len(expected), **attributes)
                for name in outputs:
                    graph.output(name)
                types = self.load(graph)
                self.assertEqual([types.get(name) for name in outputs], expected, self.notes)

    def test_random_slices_against_numpy(self):
        chance, graph, expected = harness.seeded(1), Graph(), {}
        x = graph.input([7, 1, 4])
        for _ in range(300):
            axis, step = chance.randrange(-3, 3), chance.choice([1, 1, 2, 3, -1, -2, 2**62, -2**63])
            start = chance.randrange(-1, 9)
            end = chance.choice([chance.randrange(-9, 9), 2**63 - 1, -2**63])
            name = graph.output(graph.node("Slice", x, [start], [end], [axis], [step]))
            shape = [7, 1, 4]
            shape[axis] = len(range(shape[axis])[start:end:step])
            expected[name] = ("f32", shape)
        types = self.load(graph)
        self.assertEqual({name: types[name] for name in expected}, expected)


if __name__ == "__main__":
    harness.main()
