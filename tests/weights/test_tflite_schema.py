"""What a TFLite file says of where bytes lie and how many there are is honoured or reported."""

import struct

import numpy

import harness
from importing import ImportCase, noise
from tflite_models import Model, flatbuffer, string, word
from writers import Vector


def dense(weight):
    """A model of one fully connected layer. `weight` adds its filter, which is [4, 8]."""
    model = Model()
    x = model.input([1, 8], name="x")
    model.outputs = [model.apply("FULLY_CONNECTED", [x, weight(model), -1], [1, 4], name="y")]
    return model


def external(offset=0, length=128, packing="unpacked", location="w.bin", identity=7):
    model = dense(lambda model: model.tensor([4, 8], name="w", more={10: word(7)}))
    model.more = {8: [{0: string("other.bin")}, {0: string(location)}],
                  9: [{0: word(identity), 1: word(1), 2: struct.pack("<Q", offset),
                       3: struct.pack("<Q", length), 4: string(packing)}]}
    return model.encode()


class Case(ImportCase):
    def load_model(self, model):
        return self.load("m.tflite", model.encode())

    def assert_no_arena(self, cause):
        self.assertEqual(self.facts["arenas"], [])
        self.assertRegex(self.notes, f"note: left out the arena of activations, since .*{cause}")

    def member_bytes(self):
        arena, = self.facts["arenas"]
        return {member["name"]: member["bytes"] for member in arena["members"]}


class Bytes(Case):
    def test_an_external_tensor_is_a_weight(self):
        self.load("m.tflite", external(offset=5))
        self.assertEqual(set(self.lifetimes()), {"x", "y"})
        self.write("w.bin", noise(140))
        self.assertEqual(self.packed(), {"w": ("f32", [4, 8], noise(140)[5:133])})
        self.write("w.bin", noise(132))
        self.assertIn("cut short", self.pack(status=1).stderr)

    def test_external_data_stays_below_the_model(self):
        self.write("w.bin", noise(128))
        self.load("models/m.tflite", external(location="../w.bin"))
        self.assertIn("outside the model's folder", self.pack(status=1).stderr)

    def test_an_unknown_packing_gives_bytes_and_a_note(self):
        self.write("w.bin", noise(50))
        packed = self.weights("m.tflite", external(length=50, packing="xnn"))
        self.assertEqual(packed, {"w": ("u8", [50], noise(50))})
        self.assertIn('elements of "w", which has a packing', self.notes)

    def test_bad_external_buffers(self):
        self.assert_refused("m.tflite", external(identity=8), "external buffer 7, which is missing")
        self.assert_refused("m.tflite", external(length=64), "64 bytes of data")
        self.assert_refused("m.tflite", external(location=""), "no location")

    def test_the_newer_types_are_bytes_with_their_shape_in_a_comment(self):
        model = Model()
        x = model.input([1, 8])
        for dtype, size in ("int2", 8), ("uint4", 16), ("float8", 32):
            model.tensor([4, 8], dtype, dtype, noise(size))
        narrow = model.apply("CAST", [x], [1, 8], dtype="float8", name="narrow")
        model.outputs = [model.apply("CAST", [narrow], [1, 8])]
        source = self.load_model(model)
        self.assertEqual(self.packed(), {name: ("u8", [size], noise(size)) for name, size in
                                         dict(int2=8, uint4=16, float8=32).items()})
        self.assertIn('u8[byte: 8] raw("INT2"); // raw bytes of INT2[4, 8]', source)
        self.assertIn("narrow : u8[byte: 8]; // raw bytes of FLOAT8_E4M3FN[1, 8]", source)

    def test_compressed_weights(self):
        # Seven bits for each of two elements take as many bytes as the elements would.
        listing = flatbuffer({0: word(1), 1: [{0: [{0: word(1), 2: b"\7"}]}]})
        for metadata, shape, size in (bytes(4), [4, 8], 8), (listing, [2], 2):
            model = dense(lambda model: model.tensor(shape, "int8", "w", noise(size)))
            model.constant([1, 2], name="plain")
            model.add_metadata("COMPRESSION_METADATA", metadata)
            self.load_model(model)
            self.assertEqual(self.packed(), {"w": ("u8", [size], noise(size)),
                                             "plain": ("i32", [2], word(1) + word(2))})
            self.assertIn('look-up table of "w", which is compressed', self.notes)

    def test_quantised_axes_and_blocks_are_stated(self):
        model = Model()
        for axis in 0, 1:
            model.constant(numpy.eye(4), "int8", name=f"w{axis}", scale=[1, 2, 3, 4], axis=axis)
        scales = model.constant(numpy.ones((4, 2)), "float16", name="s")
        blocks = {0: word(scales), 1: word(-1), 2: word(32)}
        for name, kind, details in [("b", 2, blocks), ("c", 1, {}),
                                    ("m", 3, {**blocks, 2: word(0), 3: Vector("i", [0, 1])})]:
            model.tensor([4, 64], "int4", name, noise(128),
                         more={4: {4: bytes([kind]), 5: details}})
        source = self.load_model(model)
        self.assertRegex(source, r"w0 .*// a scale for each index of axis 0\n")
        self.assertRegex(source, r"w1 .*// a scale for each index of axis 1\n")
        self.assertRegex(source, r' b .*in blocks of 32, with the scales "s"\n')
        self.assertRegex(source, r' m .*along axis 0 and axis 1, with the scales "s"\n')
        self.assertIn('quantisation of "c", which is of a custom kind', self.notes)

    def test_a_shuffled_filter_is_stated(self):
        model = Model()
        w = model.constant(numpy.ones((4, 16)), "uint8", name="w")
        model.apply("FULLY_CONNECTED", [model.input([1, 16], "uint8"), w], [1, 4], [0, 1])
        self.assertRegex(self.load_model(model), r" w .*// shuffled")

    def test_other_subgraphs_and_metadata_get_notes(self):
        model = Model()
        model.outputs = [model.apply("WHILE", [model.input([8])], [8], [1, 2])]
        model.subgraph()
        model.subgraph().constant([1], name="inner")
        model.add_metadata("min_runtime_version", b"1.5")
        self.load_model(model)
        self.assertIn('left out the weight "inner", which is in subgraph 2', self.notes)
        self.assertIn("subgraphs after the first (2)", self.notes)
        self.assertIn("metadata (1)", self.notes)

    def test_a_later_schema_is_refused(self):
        model = Model()
        model.more = {0: word(4)}
        self.assert_refused("m.tflite", model.encode(), "version 4")


class Arenas(Case):
    def test_an_offline_plan_leaves_no_arena_unless_it_places_nothing(self):
        for offset in 0, -1:
            model = dense(lambda model: model.constant(numpy.ones((4, 8)), "float32"))
            plan = struct.pack("<6i", 0, 1, 3, offset, -1, -1)
            model.add_metadata("OfflineMemoryAllocation", plan)
            self.load_model(model)
            if offset == 0:
                self.assert_no_arena("OfflineMemoryAllocation")
        self.assertEqual(set(self.lifetimes()), {"x", "y"})

    def test_a_vela_model_has_no_arena(self):
        model = Model()
        model.outputs = [model.apply("ethos-u", [model.input([8])], [2])]
        self.load_model(model)
        self.assert_no_arena("Vela")

    def test_a_size_that_depends_on_data_is_not_claimed(self):
        for signature in None, [-1]:
            model = Model()
            mask = model.input([1000 if signature is None else 1], "bool", signature=signature)
            found = model.apply("WHERE", [mask], [1, 1], dtype="int64", signature=[-1, 1])
            model.outputs = [model.apply("CAST", [found], [1, 1], name="y", signature=[-1, 1])]
            self.load_model(model)
            self.assert_no_arena("WHERE")
            self.assertEqual(self.tensors()["y"], ("f32", dict(row=None, column=1)))

    def test_extents_that_follow_from_a_batch_of_one_are_worked_out(self):
        model = Model()
        x = model.input([1, 6, 8], name="x", signature=[-1, 6, 8])
        rows = model.apply("RESHAPE", [x, model.constant([-1, 8])], [1, 8], name="rows",
                           signature=[-1, 8])
        w = model.constant(numpy.ones((4, 8)), "float32")
        sums = model.apply("FULLY_CONNECTED", [rows, w], [1, 4], name="sums", signature=[-1, 4])
        both = model.apply("CONCATENATION", [sums, sums], [1, 4], name="both", signature=[-1, 4])
        model.outputs = [model.apply("RELU", [both], [1, 4], name="y", signature=[-1, 4])]
        self.load_model(model)
        self.assertEqual(self.member_bytes(), dict(x=192, rows=192, sums=96, both=192, y=192))

    def test_a_batch_stays_one_through_a_computed_shape_but_no_other_extent_is_guessed(self):
        def filled(batch_of):
            model = Model()
            x = model.input([1, 3], signature=[-1, 3])
            shape = model.apply("PACK", [batch_of(model, x), model.constant(5)], [2], dtype="int32")
            model.outputs = [model.apply("FILL", [shape, model.constant(0, "float32")], [1, 5],
                                         name="y", signature=[-1, 5])]
            return model

        def first_extent(model, x):
            bounds = [model.constant([bound]) for bound in (0, 1, 1)]
            shape = model.apply("SHAPE", [x], [2], dtype="int32")
            return model.apply("STRIDED_SLICE", [shape, *bounds], [], dtype="int32")

        self.load_model(filled(first_extent))
        self.assertEqual(self.member_bytes()["y"], 20)
        self.load_model(filled(lambda model, _: model.input([], "int32")))
        self.assert_no_arena("FILL")
        for kind, signature, is_known in [("Mine", [-1, 3], True), ("Mine", [1, -1], False),
                                          ("FlexWhere", [-1, 2], False), ("CUMSUM", [-1, 3], True),
                                          ("CUMSUM", [-1, -1], False)]:
            model = Model()
            model.outputs = [model.apply(kind, [model.input([1, 3], signature=[-1, 3])],
                                         [1, abs(signature[1])], name="y", signature=signature)]
            self.load_model(model)
            if is_known:
                self.assertEqual(self.member_bytes()["y"], 12)
            else:
                self.assert_no_arena("known only once")

    def test_extents_that_the_model_works_out_from_shapes(self):
        model = Model()
        x = model.input([1, 6, 8], signature=[-1, 6, 8])

        def integers(kind, inputs, shape):
            return model.apply(kind, inputs, shape, dtype="int32")

        def all_open(kind, inputs, rank, name, options=()):
            return model.apply(kind, inputs, [1] * rank, options, name=name, signature=[-1] * rank)

        shape = integers("SHAPE", [x], [3])
        outer = integers("GATHER", [shape, model.constant([0, 1])], [2])
        count = integers("REDUCE_PROD", [outer, model.constant([0])], [])
        rows = all_open("RESHAPE", [x, integers("PACK", [count, model.constant(-1)], [2])], 2, "r")
        bounds = [model.constant([bound]) for bound in (-1, 0, 1)]
        last = integers("STRIDED_SLICE", [shape, *bounds], [1])
        doubled = integers("MUL", [outer, model.constant(2)], [2])
        extents = integers("CONCATENATION", [doubled, last], [3])
        filled = all_open("FILL", [extents, model.constant(0, "float32")], 3, "filled")
        model.outputs = [all_open("BATCH_MATMUL", [filled, rows], 3, "y", [False, True])]
        self.load_model(model)
        sizes = self.member_bytes()
        self.assertEqual([sizes[name] // 4 for name in ("r", "filled", "y")],
                         [6 * 8, 2 * 12 * 8, 2 * 12 * 6])

    def test_an_unknown_rank_is_no_scalar(self):
        for kind, states_ranks, is_scalar in [("Mine", True, False), ("Mine", False, True),
                                              ("TFLite_Detection_PostProcess", False, False),
                                              ("REDUCE_MAX", False, True), ("RELU", False, False)]:
            with self.subTest(kind=kind, states_ranks=states_ranks):
                model = Model()
                x = model.input([4], has_rank=states_ranks)
                model.outputs = [model.apply(kind, [x], [], name="y", has_rank=False)]
                self.load_model(model)
                if is_scalar:
                    self.assertEqual(self.tensors()["y"], ("f32", {}))
                else:
                    self.assert_no_arena('"y" has no shape')
                    self.assertNotIn("y", self.tensors())

    def test_variables_and_mutated_inputs_are_state(self):
        model = Model()
        x, variable = model.input([4]), model.tensor([4], name="variable", more={5: b"\1"})
        mutated, y = model.tensor([4], name="mutated"), model.tensor([4])
        model.add("Mine", [x, variable, mutated], [y], more={7: Vector("B", [0, 0, 1])})
        model.outputs = [y]
        source = self.load_model(model)
        self.assertRegex(source, r"variable +: f32\[i: 4\] state\(\);")
        self.assertRegex(source, r"mutated +: f32\[i: 4\] state\(\);")


if __name__ == "__main__":
    harness.main()
