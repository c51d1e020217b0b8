"""TFLite: types, keys, quantisation parameters, buffers and the arena."""

import struct

import harness
from importing import ImportCase, noise
from writers import Vector, tflite, tflite_tensor as tensor

ADD, CONV_2D, ASSIGN_VARIABLE, GELU = 0, 3, 144, 150
TYPES = {0: "f32", 1: "f16", 2: "i32", 3: "u8", 4: "i64", 7: "i16", 9: "i8", 10: "f64", 12: "u64",
         15: "u32", 16: "u16", 18: "bf16"}


class Tflite(ImportCase):
    def test_every_type(self):
        cases = [(kind, dtype, [2, 3], noise(6 * int(dtype.lstrip("bfiu")) // 8))
                 for kind, dtype in TYPES.items()]
        cases += [(6, "bool", [2, 3], b"\1\0" * 3), (8, "u8", [2, 3, 8], noise(48)),
                  (11, "u8", [2, 3, 16], noise(96)), (17, "u8", [3], noise(3)),
                  (5, "u8", [41], noise(41)), (99, "u8", [7], noise(7))]
        tensors = [tensor(f"w{case[0]}", case[0], [2, 3], i + 1) for i, case in enumerate(cases)]
        self.assertEqual(self.weights("m.tflite", tflite(tensors, [case[3] for case in cases])),
                         {f"w{kind}": tuple(form) for kind, *form in cases})

    def test_quantisation_parameters_of_weights_and_activations(self):
        tensors = [tensor("a/w;b/w", 9, [2], 1, [0.5, 2], [-1, 3]),
                   tensor("x", 9, [1], 0, [4], [7])]
        source = self.load("m.tflite", tflite(tensors, [b"xy"]))
        self.assertEqual(self.packed(), {
            "a/w;b/w": ("i8", [2], b"xy"),
            "a/w;b/w.scale": ("f32", [2], struct.pack("<2f", 0.5, 2)),
            "a/w;b/w.zero_point": ("i64", [2], struct.pack("<2q", -1, 3)),
            "x.scale": ("f32", [1], struct.pack("<f", 4)),
            "x.zero_point": ("i64", [1], struct.pack("<q", 7))})
        self.assertIn("a_w_zero_point :", source)

    def test_an_activation_has_one_name_in_the_arena_and_in_the_weights(self):
        tensors = [tensor("x", 9, [1]), tensor("a/relu;bias", 9, [1], 1, [2], [0]),
                   tensor("a/relu;sum", 9, [1], 0, [4], [0])]
        self.load("m.tflite", tflite(tensors, [b"x"], [(ADD, [0, 1], [2])], [0]))
        self.assertIn("a_relu", self.lifetimes())
        self.assertEqual(self.leaves["a/relu;sum.scale"]["path"], "a_relu.scale")

    def test_every_tensor_gets_a_key_of_its_own(self):
        names = ["", "w", "w", "tensor_0", "w#2", "w.scale"]
        tensors = [tensor(name, 3, [1], i + 1, [1] if i == 1 else None)
                   for i, name in enumerate(names)]
        packed = self.weights("m.tflite", tflite(tensors, [bytes([i]) for i in range(6)]))
        self.assertEqual({key: data for key, (_, _, data) in packed.items()}, {
            "tensor_0#0": b"\0", "w": b"\1", "w#2#2": b"\2", "tensor_0": b"\3", "w#2": b"\4",
            "w.scale": b"\5", "w.scale#1": struct.pack("<f", 1)})

    def test_a_buffer_after_the_flatbuffer(self):
        buffer = {1: struct.pack("<Q", 1000), 2: struct.pack("<Q", 2)}
        content = tflite([tensor("w", 3, [2], 1)], [buffer]).ljust(1000, b"\0") + b"xy"
        self.assertEqual(self.weights("m.tflite", content), {"w": ("u8", [2], b"xy")})
        self.assert_refused("m.tflite", content[:-1], "cut short")

    def test_a_sparse_tensor_gives_its_stored_values(self):
        self.load("m.tflite", tflite([tensor("w", 9, [8, 8], 1, more={6: {}})], [b"xy"]))
        self.assertEqual(self.packed(), {"w": ("u8", [2], b"xy")})
        self.assertIn('indices of "w"', self.notes)

    def test_arena(self):
        tensors = [tensor("x", 0, [1, 2, 2, 1], more={7: Vector("i", [-1, 2, 2, 1])}),
                   tensor("filter", 9, [1, 1, 1, 1], 1), tensor("state", 0, [4], more={5: b"\1"}),
                   tensor("h", 0, [1, 2, 2, 1]), tensor("sum", 0, [4]), tensor("y", 0, [4]),
                   tensor("handle", 13, []), tensor("idle", 0, [4])]
        operators = [(CONV_2D, [0, 1, -1], [3]), (ADD, [3, 2], [4]), (ASSIGN_VARIABLE, [6, 4], []),
                     (GELU, [4], [5])]
        source = self.load("m.tflite", tflite(tensors, [b"x"], operators, [0], [5]))
        self.assertEqual(self.lifetimes(),
                         dict(x=(0, 0), h=(0, 1), state=(0, 3), sum=(1, 3), y=(3, 3)))
        self.assertEqual(self.tensors()["x"], ("f32", dict(n=1, h=2, w=2, c=1)))
        self.assertIn("i8[out: 1, h: 1, w: 1, in: 1]", source)
        self.assertIn("may be resized", source)
        self.assertIn('"handle", which is of the type RESOURCE', self.notes)
        self.assert_compiles("int steps[] = {NET_ACTIVATIONS_STEP_CONV_2D_0,"
                             "NET_ACTIVATIONS_STEP_GELU_3};")

    def test_refusals(self):
        for content, cause in [
                (tflite([tensor("w", 0, [2], 1)], [bytes(4)]), "has 4 bytes of data, but .* 8"),
                (tflite([tensor("w", 0, [1], 2)], [bytes(4)]), "has buffer 2"),
                (tflite([tensor("w", 0, [-1], 1)], [bytes(4)]), "negative"),
                (tflite([], inputs=[3]), "names tensor 3"),
                (tflite([], operators=[(ADD, [-2], [])]), "names tensor -2"),
                (b"\0\0\0\0TFL3", "damaged")]:
            self.assert_refused("m.tflite", content, cause)
        self.assert_cuts_refused("m.tflite", tflite([tensor("w", 0, [1], 1)], [bytes(4)]))


if __name__ == "__main__":
    harness.main()
