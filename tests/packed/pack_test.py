"""pack, unpack and import with packed types, and a program that checks what was packed."""

import shutil
import sys
import unittest

import numpy as np

import harness
import packed_reference as reference
from packed_reference import QUANTISED

sys.path.append(str(harness.ROOT / "tests" / "weights"))
import writers  # noqa: E402

GGML_TYPES = {"f32": 0, "q4_0": 2, "q4_1": 3, "q5_0": 6, "q5_1": 7, "q8_0": 8, "q2_k": 10,
              "q3_k": 11, "q4_k": 12, "q5_k": 13, "q6_k": 14}
SHAPE = (4, 512)
AXES = "[r: 4, c: 512]"

# A file of answers has `source`, its blocks under each type's name, and their values beside them.
ANSWERS = f"tensor floats : f32{AXES};\nmodel m {{\n  source : floats;\n" + "".join(f"""
  {q} : {q}{AXES};
  {q}_values : floats key("{q}.values");
  {q}_decoded : floats key("{q}");""" for q in QUANTISED) + f"""
  made_q4_0 : q4_0{AXES} key("source");
  made_q8_0 : q8_0{AXES} key("source");
}}
convert make_q4_0 : floats -> m.q4_0;
convert make_q8_0 : floats -> m.q8_0;
""" + "".join(f"convert read_{q} : m.{q} -> floats;\n" for q in QUANTISED)

CHECK_ANSWERS = r"""
#include "net.shape.h"
#include <stdio.h>
#include <string.h>

#define EXPECT(what, name, a, b) \
  if (memcmp(&a, &b, sizeof a) != 0) printf("%s of " #name " differs\n", what)

#define READ(dtype, name, ...) \
  EXPECT("pack", name, m->name##_decoded, m->name##_values); \
  net_read_##name(&floats, &m->name); \
  EXPECT("convert", name, floats, m->name##_values); \
  for (int i = 0; i < NET_FLOATS_COUNT; i++) \
    floats.data[i] = net_m_##name##_tensor_get(&m->name, i / 512, i % 512); \
  EXPECT("_get", name, floats, m->name##_values);

#define WRITE(name) { \
  static net_m_##name##_tensor blocks; \
  net_make_##name(&blocks, &m->source); \
  EXPECT("quantising by convert", name, blocks, m->name); \
  EXPECT("quantising by pack", name, m->made_##name, m->name); }

int main(void) {
  static net_floats floats;
  const net_m *m = net_m_packed;
  SHAPE_QUANTISED_DTYPES(READ)
  WRITE(q4_0)
  WRITE(q8_0)
  puts("checked");
}
"""


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.rng = np.random.default_rng(harness.SEED)

    def write_gguf(self, tensors):
        entries = [(key, GGML_TYPES[dtype], SHAPE, bytes(data))
                   for key, (dtype, data) in tensors.items()]
        return self.write("w.gguf", writers.gguf(entries))

    def own_answers(self):
        source = reference.awkward_floats(self.rng, 64).clip(-1e5, 1e5)
        tensors = {"source": ("f32", source.tobytes())}
        for q in QUANTISED:
            blocks = (reference.quantise(q, source) if q in reference.WRITABLE
                      else bytes(reference.random_bytes(self.rng, q, source.size)))
            tensors[q] = q, blocks
            tensors[f"{q}.values"] = "f32", reference.decode(q, blocks).tobytes()
        return self.write_gguf(tensors)

    def check_answers(self, files, compiler, *flags, runner=()):
        self.generate("net", ANSWERS)
        self.write("main.c", CHECK_ANSWERS)
        self.command(compiler, *harness.WARNINGS, *flags, "-I", harness.INCLUDE, "-c", "main.c")
        for path in files:
            self.shapec("pack", "net.shape", "m", path, "-o", "packed.c")
            self.command(compiler, *flags, "main.o", "packed.c", "-o", "program")
            self.assertEqual(self.command(*runner, "./program").stdout, "checked\n", path)


class Native(Case):
    def pack(self, members, file="w.gguf", **options):
        self.write("net.shape", f"model m {{ {members} }}")
        return self.shapec("pack", "net.shape", "m", file, "--raw", "-o", "out", **options)

    def packed(self, members, file="w.gguf"):
        self.pack(members, file)
        return (self.dir / "out").read_bytes()

    def test_answers_from_numpy(self):
        self.check_answers([self.own_answers()], "gcc")

    @harness.needs_data
    def test_answers_from_ggml(self):
        self.check_answers([harness.DATA / "blocks" / "blocks.gguf"], "gcc", "-O2")

    def test_blocks_take_any_layout_that_keeps_them_whole(self):
        data = bytes(reference.random_bytes(self.rng, "q4_1", 2048))
        self.write_gguf({"w": ("q4_1", data)})
        values = reference.decode("q4_1", data).reshape(SHAPE)
        self.assertEqual(self.packed("w : u8[r: 4, byte: 320];"), data)
        self.assertEqual(self.packed(f"w : f16{AXES} order(c, r);"),
                         values.T.astype("f2").tobytes())
        self.assertEqual(self.packed(f"w : q8_0{AXES};"), reference.quantise("q8_0", values))
        self.assertEqual(self.packed("w : f32[r: 4, c: 256, k: 2] order(k, r, c) from(4, 512);"),
                         values.reshape(4, 256, 2).transpose(2, 0, 1).tobytes())
        self.assertEqual(self.packed("w : q4_1[a: 2, b: 2, c: 512] order(b, a, c) from(4, 512);"),
                         np.frombuffer(data, "u1").reshape(2, 2, -1).swapaxes(0, 1).tobytes())

    def test_four_bits_from_onnx(self):
        # The file has something in the spare half of its last byte.
        content = writers.field(9, b"\x21\x43\x8f\x67\x75")
        self.write("w.onnx", writers.onnx([writers.onnx_tensor("w", 22, [3, 3], content)]))
        for member, expected in {"i4[r: 3, c: 3]": b"\x21\x43\x8f\x67\x05",
                                 "i4[r: 3, c: 3] order(c, r)": b"\x41\x27\x6f\x83\x05",
                                 "i4[r: 3, c: 3] pitch(r: 1)": b"\x21\x03\xf4\x08\x67\x05",
                                 "i8[r: 3, c: 3]": b"\1\2\3\4\xff\xf8\7\6\5"}.items():
            self.assertEqual(self.packed(f"w : {member};", "w.onnx"), expected, member)
        warning = self.pack("w : u4[r: 3, c: 3];", "w.onnx").stderr
        self.assertIn("changes 2 of its 9 values", warning)

    def test_what_cannot_be_made_is_refused(self):
        self.write_gguf({"w": ("q8_0", reference.random_bytes(self.rng, "q8_0", 2048))})
        for member, message in {
                f"q4_k{AXES}": "is q8_0, and shapec quantises only to q4_0 and q8_0, not to q4_k",
                "q8_0[a: 64, b: 32] order(b, a) from(4, 512)": "last axis, not along 'a'"}.items():
            self.assertIn(message, self.pack(f"w : {member};", status=1).stderr)
            self.assertFalse((self.dir / "out").exists())

    def test_typed_import_packs_and_cannot_be_unpacked(self):
        data = bytes(reference.random_bytes(self.rng, "q6_k", 2048))
        self.write_gguf({"w": ("q6_k", data)})
        self.shapec("import", "--typed", "w.gguf", "-o", "net.shape")
        self.assertRegex((self.dir / "net.shape").read_text(), r"q6_k\[\w+: 4, \w+: 512\]")
        self.shapec("pack", "net.shape", "weights", "w.gguf", "-o", "image")
        self.assertEqual((self.dir / "image").read_bytes()[64:], data)
        result = self.shapec("unpack", "net.shape", "weights", "image", "-o", "back", status=1)
        self.assertIn("cannot unpack 'w': it is q6_k", result.stderr)
        self.assertFalse((self.dir / "back").exists())


class Slow(Case):
    @unittest.skipUnless(shutil.which("s390x-linux-gnu-gcc") and shutil.which("qemu-s390x"),
                         "needs s390x-linux-gnu-gcc and qemu-s390x")
    def test_big_endian(self):
        recorded = [harness.DATA / "blocks" / "blocks.gguf"] if harness.DATA else []
        self.check_answers([self.own_answers(), *recorded], "s390x-linux-gnu-gcc", "-O2", "-static",
                           runner=["qemu-s390x"])


if __name__ == "__main__":
    harness.main()
