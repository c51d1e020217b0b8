"""ONNX: the ways a tensor is stored, external data, and the graph."""

import numpy

import harness
from importing import ImportCase, noise
from writers import (field, onnx, onnx_external, onnx_graph, onnx_node, onnx_tensor, onnx_value,
                     varint)

# Element type, DataType, NumPy's type of the bits, and the field that holds them.
TYPES = [("f32", 1, "u4", 4), ("u8", 2, "u1", 5), ("i8", 3, "i1", 5), ("u16", 4, "u2", 5),
         ("i16", 5, "i2", 5), ("i32", 6, "i4", 5), ("i64", 7, "i8", 7), ("f16", 10, "u2", 5),
         ("f64", 11, "u8", 10), ("u32", 12, "u4", 11), ("u64", 13, "u8", 11), ("bf16", 16, "u2", 5)]


def encodings(number, values):
    """The values as raw_data, as one packed run, as two, and one by one."""
    fixed = {4: 5, 10: 1}.get(number)
    items = [value.tobytes() if fixed else varint(int(value)) for value in values]
    return [field(9, values.tobytes()), field(number, b"".join(items)),
            field(number, items[0]) + field(12, "doc") + field(number, b"".join(items[1:])),
            b"".join(varint(number << 3 | (fixed or 0)) + item for item in items)]


class Tensors(ImportCase):
    def check(self, cases):
        """Each case is (DataType, shape, field, values, element type, shape that arrives)."""
        tensors, expected = [], {}
        for kind, shape, number, values, *form in cases:
            for data in encodings(number, values):
                expected[f"w{len(tensors)}"] = (*form, values.tobytes())
                tensors.append(onnx_tensor(f"w{len(tensors)}", kind, shape, data))
        self.assertEqual(self.weights("m.onnx", onnx(tensors)), expected)

    def test_every_type_in_every_encoding(self):
        self.check([(kind, [2, 3], number, numpy.frombuffer(noise(6 * int(code[1])), "<" + code),
                     dtype, [2, 3]) for dtype, kind, code, number in TYPES] +
                   [(9, [3], 5, numpy.array([1, 0, 1], "u1"), "bool", [3])])

    def test_types_that_the_language_lacks(self):
        def values(size, code="u1"):
            return numpy.frombuffer(noise(size), code)
        self.check([(14, [3], 4, values(24, "<u4"), "u8", [3, 8]),
                    (15, [1, 2], 10, values(32, "<u8"), "u8", [1, 2, 16]),
                    *[(kind, [2, 3], 5, values(6), "u8", [2, 3]) for kind in (17, 18, 19, 20, 24)],
                    *[(kind, [3, 4], 5, values(6), "u8", [3, 2]) for kind in (21, 22, 23)],
                    *[(kind, [3, 3], 5, values(5), "u8", [5]) for kind in (21, 22, 23)],
                    *[(kind, [3, 3], 5, values(3), "u8", [3]) for kind in (25, 26)]])

    def test_scalars_empty_tensors_and_packed_dims(self):
        tensors = [onnx_tensor("scalar", 7, [], field(7, -2)), onnx_tensor("none", 1, [0, 2], b""),
                   onnx_tensor("packed", 2, [b"\2\1"], field(9, b"xy"))]
        self.assertEqual(self.weights("m.onnx", onnx(tensors)),
                         {"scalar": ("i64", [], b"\xfe" + b"\xff" * 7),
                          "none": ("f32", [0, 2], b""), "packed": ("u8", [2, 1], b"xy")})

    def test_decoding_more_than_the_heap_holds(self):
        values = numpy.arange(1200000, dtype="<i8") % 128
        tensor = onnx_tensor("w", 7, [len(values)], field(7, values.astype("u1").tobytes()))
        self.assertTrue(self.weights("m.onnx", onnx([tensor]))["w"][2] == values.tobytes())

    def test_a_wrong_count_of_varints_is_found_by_pack(self):
        for values in (300, 1), (1, 2, 3, 4):
            self.load("m.onnx", onnx([onnx_tensor("w", 7, [3], field(7, *values))]))
            self.assertIn(f'"w" has {len(values)} values, but its shape takes 3',
                          self.pack(status=1).stderr)

    def test_strings_and_sparse_weights_are_left_out(self):
        sparse = field(15, field(1, onnx_tensor("thin", 1, [0], b"")))
        source = self.load("m.onnx", onnx([onnx_tensor("words", 8, [1], field(6, "a"))],
                                          inputs=[onnx_value("words", [1], 8)], more=sparse))
        for omission in 'weight "words", which holds strings', 'weight "thin", which is sparse':
            self.assertIn(omission, source)
            self.assertIn(omission, self.notes)
        self.assertEqual((self.leaves, self.tensors()), ({}, {}))

    def test_refusals(self):
        good = onnx_tensor("w", 1, [1], field(9, bytes(4)))
        for tensors, cause in [
                ([onnx_tensor("w", 1, [2], field(9, bytes(4)))], "has 4 bytes of data, but .* 8"),
                ([onnx_tensor("w", 1, [2], field(4, bytes(12)))], "has 12 bytes"),
                ([onnx_tensor("w", 7, [2**40], field(7, 1))], "fewer values"),
                ([onnx_tensor("w", 1, [-1], b"")], "negative"), ([good, good], "twice"),
                ([onnx_tensor("w", 99, [1], b"")], "unknown data type 99"),
                ([good + field(3, b"")], "segments"), ([good + b"\x0b"], "no protobuf field")]:
            self.assert_refused("m.onnx", onnx(tensors), cause)
        self.assert_cuts_refused("m.onnx", onnx([good], inputs=[onnx_value("x", [1, 2])]))


class ExternalData(ImportCase):
    def model(self, **entries):
        return onnx([onnx_tensor("w", 6, [2], onnx_external(**entries))])

    def test_below_the_folder(self):
        data = noise(5000)
        self.write("model/data/w.bin", data)
        (self.dir / "model/link.bin").symlink_to("data/w.bin")
        (self.dir / "alias").symlink_to("model")
        for folder, entries in [("model", dict(location="data/w.bin")),
                                ("model", dict(location="./data/../link.bin", offset=4099)),
                                ("alias", dict(location="data/w.bin", offset=4992, length=8))]:
            self.assertEqual(self.weights(f"{folder}/m.onnx", self.model(**entries)),
                             {"w": ("i32", [2], data[entries.get("offset", 0):][:8])})

    def test_a_path_out_of_the_folder(self):
        for location in "../w.bin", "a/../../w.bin", ".//../w.bin", self.dir / "w.bin":
            self.assert_refused("m.onnx", self.model(location=location), "outside the model's")

    def test_what_only_pack_can_find(self):
        self.write("model2/w.bin", bytes(8))
        self.write("model/short.bin", bytes(7))
        self.write("model/pointer.bin", "version https://git-lfs.github.com/spec/v1\n")
        (self.dir / "model/link.bin").symlink_to("../model2/w.bin")
        (self.dir / "model/door").symlink_to(self.dir / "model2")
        (self.dir / "model/folder").mkdir()
        for location, cause in [("link.bin", "outside"), ("door/w.bin", "outside"),
                                ("short.bin", "cut short"), ("pointer.bin", "Git LFS pointer"),
                                ("absent.bin", "No such file"), ("folder", "not a regular file")]:
            self.load("model/m.onnx", self.model(location=location))
            self.assertRegex(self.pack(status=1).stderr,
                             f'"w" has its data in "{location}".*{cause}')
            self.assertFalse((self.dir / "net.raw").exists())

    def test_bad_entries(self):
        for entries, cause in [(dict(offset=0), "no location"),
                               (dict(location="w", length=9), "9 bytes"),
                               (dict(location="w", offset=-1), "no size"),
                               (dict(location="w", offset=2**64), "no size")]:
            self.assert_refused("m.onnx", self.model(**entries), cause)
        huge = [onnx_tensor(name, 2, [2**60], onnx_external(location="w")) for name in "ab"]
        self.assert_refused("m.onnx", onnx(huge), r"2\^61")


def values(*names):
    return [onnx_value(name, [4]) for name in names]


class Graph(ImportCase):
    def test_axes_are_named_by_symbols_denotations_and_operators(self):
        channel = field(1, 3) + field(3, "DATA_CHANNEL")
        source = self.load("m.onnx", onnx(
            [onnx_tensor("filter", 2, [1, 2, 1, 1], field(9, b"xy")),
             onnx_tensor("bias", 2, [1], field(9, b"x")),
             onnx_tensor("dense", 2, [1, 2], field(9, b"xy"))],
            [onnx_node("Conv", ["image", "filter", "bias"], ["y"]),
             onnx_node("Gemm", ["y", "dense"], ["z"], field(1, "transB") + field(3, 1))],
            [onnx_value("image", ["batch size", 2, "unk__3", "?"]),
             onnx_value("other", ["N", "n", channel, -1, None], 7)]))
        self.assertEqual(self.tensors(), {
            "image": ("f32", {"batch_size": None, "c": 2, "h": None, "w": None}),
            "other": ("i64", {"N": None, "n_2": None, "c": 3, "d3": None, "d4": None})})
        self.assertIn("u8[out: 1, in: 2, h: 1, w: 1]", source)
        self.assertIn("u8[out: 1, in: 2];", source)
        self.assertIn("u8[out: 1];", source)
        self.assertIn('arena of activations, since "image" has an extent that is not fixed', source)
        self.assert_compiles()

    def test_lifetimes(self):
        branch = onnx_graph(nodes=[onnx_node("Neg", ["captured"], ["inner"])],
                            outputs=values("returned"))
        self.load("m.onnx", onnx(
            nodes=[onnx_node("Constant", [], ["constant"]),
                   onnx_node("Split", ["x", "", "constant"], ["captured", "unused", "", "early"]),
                   onnx_node("Dropout", ["early"], ["returned", "mask"]),
                   onnx_node("Add", ["returned", "returned"], ["flag"]),
                   onnx_node("If", ["flag"], ["chosen"], field(1, "then") + field(6, branch)),
                   onnx_node("Relu", ["chosen"], ["y"])],
            inputs=values("x"), outputs=values("early", "y"),
            values=values("captured", "unused", "returned", "flag", "chosen")))
        self.assertEqual(self.lifetimes(), dict(
            x=(0, 0), captured=(0, 3), unused=(0, 0), early=(0, 4), returned=(1, 3), flag=(2, 3),
            chosen=(3, 4), y=(4, 4)))
        self.assert_compiles()

    def test_a_step_takes_no_name_from_a_member(self):
        nodes = [onnx_node("Relu", ["x"], ["relu"]), onnx_node("Relu", ["relu"], ["relu_0"])]
        self.load("m.onnx", onnx(nodes=nodes, inputs=values("x"), values=values("relu", "relu_0")))
        self.assertEqual(list(self.lifetimes()), ["x", "relu", "relu_0"])
        self.assert_compiles("int steps[] = {NET_ACTIVATIONS_STEP_RELU_0};")

    def test_no_arena_without_every_shape(self):
        nodes = [onnx_node("Custom", ["x"], ["h"]), onnx_node("Relu", ["h"], ["y"])]
        source = self.load("m.onnx", onnx(nodes=nodes, inputs=values("x"), outputs=values("y")))
        self.assertEqual(self.facts["arenas"], [])
        self.assertIn('"h" has no fixed shape', source)

    def test_subgraphs_nest_only_so_deep(self):
        graph = b""
        for _ in range(40):
            graph = onnx_graph(nodes=[onnx_node("If", [], [], field(6, graph))])
        self.assert_refused("m.onnx", onnx(more=graph), "32 levels")


if __name__ == "__main__":
    harness.main()
