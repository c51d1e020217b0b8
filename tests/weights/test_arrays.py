"""safetensors, npy and GGUF, which hold only weights; and files that are no weights at all."""

import json
import gzip
import os
import pickle
import struct

import numpy

import harness
import writers
from importing import ImportCase, noise

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 99\n"


class Files(ImportCase):
    def test_what_is_no_weight_file_is_named(self):
        for extension in "safetensors npy onnx gguf tflite bin".split():
            self.assert_refused(f"m.{extension}", LFS_POINTER, "Git LFS pointer")
            self.assert_refused(f"m.{extension}", b"", "empty")
            self.assert_refused(f"m.{extension}", b"PK\3\4" + bytes(60), "ZIP archive")
            self.assert_refused(f"m.{extension}", "<!DOCTYPE html>", "web page")
            self.assert_refused(f"m.{extension}", pickle.dumps({"w": 1}, 2), "pickle")
            self.assert_refused(f"m.{extension}", gzip.compress(b"w", mtime=0), "gzip")
            self.assert_refused(f"m.{extension}", '{\n  "weight_map": {}\n}', "JSON")
            self.assert_refused(f"m.{extension}", "plain words, no more", "not .*|unknown format")

    def test_a_length_that_looks_like_the_mark_of_a_pickle(self):
        content = writers.safetensors_from(" {}".ljust(0x280))
        self.assertEqual(self.weights("m.safetensors", content), {})

    def test_what_cannot_be_mapped_is_named(self):
        os.mkfifo(self.dir / "pipe.npy")
        for path, cause in [("no.npy", "No such file"), (".", "folder"), ("pipe.npy", "regular")]:
            self.assertIn(cause, self.shapec("import", path, status=1).stderr)

    def test_content_decides_the_format(self):
        files = [writers.safetensors({"w": ("U8", [1], b"x")}),
                 writers.npy(numpy.frombuffer(b"x", "u1")),
                 writers.gguf([("w", 24, [1], b"x")]),
                 writers.onnx([writers.onnx_tensor("w", 2, [1], writers.field(9, b"x"))]),
                 writers.tflite([writers.tflite_tensor("w", 3, [1], 1)], [b"x"])]
        for content in files:
            self.assertEqual(self.weights("w.bin", content)["w"][1:], ([1], b"x"))
        self.assertIn("(GGUF)", self.load("w.safetensors", files[2]))

    def test_a_failure_leaves_the_old_output(self):
        self.write("net.shape", "old")
        self.write("m.gguf", "GGUF")
        self.shapec("import", "m.gguf", "-o", "net.shape", status=1)
        self.assertEqual((self.dir / "net.shape").read_text(), "old")


class Safetensors(ImportCase):
    def test_every_type_at_every_misalignment(self):
        sizes = dict(U8=1, I8=1, U16=2, I16=2, F16=2, BF16=2, U32=4, I32=4, F32=4,
                     U64=8, I64=8, F64=8)
        tensors = {name: (name, [2, 3], noise(6 * size)) for name, size in sizes.items()}
        tensors |= {"BOOL": ("BOOL", [2], b"\1\0"), "none": ("F32", [0, 5], b"")}
        expected = {key: (dtype.lower(), *rest) for key, (dtype, *rest) in tensors.items()}
        for padding in range(8):
            content = writers.safetensors(tensors, padding=padding)
            self.assertEqual(self.weights("m.safetensors", content), expected)

    def test_types_that_the_language_lacks(self):
        cases = [("C64", [2, 3], [2, 3, 8]), ("C64", [], [8]), ("F4", [3, 4], [3, 2]),
                 ("F4", [2, 3], [3]), ("F6_E2M3", [2, 4], [2, 3]), ("F6_E3M2", [8], [6]),
                 *[(f"F8_{kind}", [5], [5]) for kind in "E5M2 E4M3 E8M0 E4M3FNUZ E5M2FNUZ".split()]]
        for dtype, shape, raw_shape in cases:
            data = noise(int(numpy.prod(raw_shape)))
            source = self.load("m.safetensors", writers.safetensors({"w": (dtype, shape, data)}))
            self.assertIn(f"// raw bytes of {dtype}{shape}", source)
            self.assertEqual(self.packed(), {"w": ("u8", raw_shape, data)})

    def test_bad_entries(self):
        good = {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}
        for change, cause in [
                ({"dtype": "F31"}, 'unknown dtype "F31"'), ({"dtype": 3}, "needs a dtype"),
                ({"shape": [2.0]}, "shape of integers"), ({"shape": [-2]}, "negative extent"),
                ({"shape": [3]}, "has 8 bytes of data, but .* 12"),
                ({"shape": [1] * 12 + [2]}, "more than 12 axes"),
                ({"shape": [2**32, 2**32]}, r"2\^61"), ({"shape": [0, 2**32, 2**32]}, r"2\^61"),
                ({"data_offsets": [8, 0]}, "out of order"), ({"data_offsets": [0]}, "two data_off"),
                ({"data_offsets": [2**63 - 9, 2**63 - 1]}, "cut short"),
                ({"shape": [1], "data_offsets": [4, 8]}, "gap"),
                ({"shape": [1], "data_offsets": [0, 4]}, "4 bytes follow")]:
            content = writers.safetensors_from(json.dumps({"w": good | change}), bytes(8))
            self.assert_refused("m.safetensors", content, cause)
        for header, cause in [(json.dumps({"a": good, "b": good}), "overlaps"), ("[]", "object"),
                              ('{"a": 1, "a": 2}', "duplicate"), ("{", "not valid JSON"),
                              ('{"a":' + "[" * 100000, "depth")]:
            self.assert_refused("m.safetensors", writers.safetensors_from(header, bytes(8)), cause)

    def test_cut(self):
        self.assert_cuts_refused("m.safetensors", writers.safetensors({"w": ("U8", [9], bytes(9))}))

    def test_import_reads_no_weights(self):
        size = 2**40
        header = json.dumps({"w": {"dtype": "U8", "shape": [size], "data_offsets": [0, size]}})
        os.truncate(self.write("m.safetensors", writers.safetensors_from(header)),
                    8 + len(header) + size)
        self.assertIn(f"u8[i: {size}]", self.shapec("import", "m.safetensors", timeout=20).stdout)


class Npy(ImportCase):
    def check(self, array, dtype, shape, version=None):
        plain = array.astype(array.dtype.newbyteorder("<")).tobytes("C")
        self.assertEqual(self.weights("w.npy", writers.npy(array, version)),
                         {"w": (dtype, shape, plain)})

    def test_every_type_in_each_byte_order_and_layout(self):
        values = numpy.arange(-5, 19).reshape(2, 3, 4) * 1.25
        for code in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 c8 c16 S3 U2".split():
            for order, layout in ["<C", "<F", ">C", ">F"]:
                with self.subTest(order + code + layout):
                    source = values + 2j * values if code[0] == "c" else abs(values)
                    array = source.astype(order + code, order=layout)
                    if code[0] in "cSU":
                        self.check(array, "u8", [2, 3, 4, array.itemsize])
                    else:
                        self.check(array, "bool" if code == "b1" else
                                   f"{code[0]}{8 * array.itemsize}", [2, 3, 4])

    def test_versions_times_and_odd_shapes(self):
        for version in (2, 0), (3, 0):
            self.check(numpy.arange(3, dtype="<i2"), "i16", [3], version)
        self.check(numpy.array(["2020-02-29"], ">M8[D]"), "u8", [1, 8])
        self.check(numpy.array(2.5, ">f4"), "f32", [])
        self.check(numpy.zeros((3, 0), ">f4"), "f32", [3, 0])

    def test_swapping_more_than_the_heap_holds(self):
        self.check(numpy.arange(3 << 20, dtype=">u4").reshape(1024, -1).T, "u32", [3072, 1024])

    def test_headers_of_other_writers(self):
        for header in ['{"shape":(2,1),"fortran_order":False,"descr":"=u1"}',
                       "{u'descr': '|u1', u'fortran_order': True, u'shape': (2L, 1L, ), }\n"]:
            self.assertEqual(self.weights("a.b.npy", writers.npy_from(header, b"xy")),
                             {"a.b": ("u8", [2, 1], b"xy")})

    def test_refusals(self):
        def header(descr="'<f4'", shape="(1,)"):
            return writers.npy_from(
                f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")
        for content, cause in [
                (writers.npy(numpy.zeros(2, [("a", "f4")])), "structured"),
                (writers.npy(numpy.array([None])), "Python objects"),
                (header("'<f3'"), 'unknown descr "<f3"'), (header(shape="(-1,)"), "not a dict"),
                (header(shape=f"({2**70},)"), r"2\^61"), (header(shape=(1,) * 13), "12 axes"),
                (writers.npy_from("{'descr': '<f4'}"), "not a dict"),
                (b"\x93NUMPY\4\0" + bytes(9), "version 4.0")]:
            self.assert_refused("w.npy", content, cause)
        self.assert_cuts_refused("w.npy", writers.npy(numpy.arange(9)))


# Code, elements and bytes of a block, as ggml_blck_size and ggml_type_size give them.
GGML_BLOCKS = {
    "Q4_0": (2, 32, 18), "Q4_1": (3, 32, 20), "Q5_0": (6, 32, 22), "Q5_1": (7, 32, 24),
    "Q8_0": (8, 32, 34), "Q8_1": (9, 32, 36), "Q2_K": (10, 256, 84), "Q3_K": (11, 256, 110),
    "Q4_K": (12, 256, 144), "Q5_K": (13, 256, 176), "Q6_K": (14, 256, 210), "Q8_K": (15, 256, 292),
    "IQ2_XXS": (16, 256, 66), "IQ2_XS": (17, 256, 74), "IQ3_XXS": (18, 256, 98),
    "IQ1_S": (19, 256, 50), "IQ4_NL": (20, 32, 18), "IQ3_S": (21, 256, 110),
    "IQ2_S": (22, 256, 82), "IQ4_XS": (23, 256, 136), "IQ1_M": (29, 256, 56),
    "TQ1_0": (34, 256, 54), "TQ2_0": (35, 256, 66), "MXFP4": (39, 32, 17), "NVFP4": (40, 64, 36),
    "Q1_0": (41, 128, 18), "Q2_0": (42, 64, 18)}
GGML_PLAIN = {"f32": 0, "f16": 1, "i8": 24, "i16": 25, "i32": 26, "i64": 27, "f64": 28, "bf16": 30}


def gguf_metadata(order):
    """A value of each type, an array of strings, and an array of arrays."""
    scalars = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
    word = writers.gguf_string("word", order)
    shorts = struct.pack(order + "IQ", 2, 3) + bytes(6)
    return [*[(f"k{kind}", kind, bytes(size)) for kind, size in scalars.items()], ("s", 8, word),
            ("words", 9, struct.pack(order + "IQ", 8, 2) + 2 * word),
            ("nested", 9, struct.pack(order + "IQ", 9, 2) + 2 * shorts)]


class Gguf(ImportCase):
    def test_every_type_in_each_byte_order(self):
        for order, version, alignment in ("<", 3, 32), (">", 3, 64), ("<", 2, 8), (">", 2, 24):
            tensors, expected = [], {}
            for name, (code, count, size) in GGML_BLOCKS.items():
                tensors.append((name, code, [3, 2 * count], noise(6 * size)))
                expected[name] = ("u8", [3, 2 * size], noise(6 * size))
            for name, code in GGML_PLAIN.items():
                size = int(name.lstrip("bfi")) // 8
                words = numpy.frombuffer(noise(6 * size), f"<u{size}")
                tensors.append((name, code, [1, 2, 3], words.astype(f"{order}u{size}").tobytes()))
                expected[name] = (name, [1, 2, 3], words.tobytes())
            content = writers.gguf(tensors, gguf_metadata(order), order, version, alignment)
            source = self.load("m.gguf", content)
            self.assertEqual(self.packed(), expected)
            self.assertIn("raw bytes of Q4_K[3, 512]" + (", big-endian" if order == ">" else "\n"),
                          source)

    def test_a_vocabulary_has_no_weights(self):
        self.assertIn("entries of metadata (14)",
                      self.load("m.gguf", writers.gguf([], gguf_metadata("<"))))
        self.assertEqual(self.leaves, {})

    def test_refusals(self):
        one = ("w", 0, [1], bytes(4))
        deep = struct.pack("<IQ", 9, 1) * 40
        for content, cause in [
                (writers.gguf([], version=1), "version 1 "),
                (writers.gguf([], version=4), "version 4"),
                (writers.gguf([("w", 4, [32], b"")]), "unknown GGML type 4"),
                (writers.gguf([("w", 12, [2, 128], bytes(144))]), "whole Q4_K blocks of 256"),
                (writers.gguf([("w", 0, [2**64 - 1], b"")]), r"2\^61"),
                (writers.gguf([("w", 0, [1] * 13, bytes(4))]), "12 axes"),
                (writers.gguf([one, one]), "declared twice"),
                (writers.gguf([(b"a\xff", *one[1:])]), "not UTF-8"),
                (writers.gguf([("a\0b", *one[1:])]), "NUL"),
                (writers.gguf([("w" * 70000, *one[1:])]), "70000 bytes"),
                (writers.gguf([], alignment=0), "general.alignment"),
                (writers.gguf([], [("k", 13, b"")]), "unknown type 13"),
                (writers.gguf([], [("k", 9, deep)]), "32 levels"),
                (writers.gguf([], [("k", 9, struct.pack("<IQ", 10, 2**61))]), "cut short"),
                (b"GGUF" + struct.pack("<IQQ", 3, 2**63, 2**63), "cut short")]:
            self.assert_refused("m.gguf", content, cause)
        self.assert_cuts_refused("m.gguf", writers.gguf([one], gguf_metadata("<")))


if __name__ == "__main__":
    harness.main()
