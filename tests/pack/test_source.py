"""The C source that `shapec pack` writes."""

import harness
import numpy as np
from packing import SAMPLE_VALUES, SHOW_SAMPLE, PackCase

DUMP = r"""
#include "net.shape.h"
int main(void) {
  FILE *file = fopen("dump", "wb");
  volatile uintptr_t address = (uintptr_t)net_m_packed;
  if (!file || !address || address % NET_M_ALIGN) return 1;
  return fwrite(net_m_packed, 1, NET_M_BYTES, file) != NET_M_BYTES || fclose(file) != 0;
}
"""


class Source(PackCase):
    def dump(self, *flags, compiler="gcc"):
        language = ["-x", "c++", "out.c", "-x", "none"] if "++" in compiler else ["out.c"]
        self.run_program(DUMP, *flags, *language, compiler=compiler)
        return (self.dir / "dump").read_bytes()

    def prepare(self, source, arrays):
        self.weights(arrays)
        self.generate("net", source)
        self.pack(source, output="out.c")

    def test_any_byte_may_follow_any_other(self):
        pairs = np.arange(1 << 16, dtype="<u2").tobytes() + b"??/??=??'*/\\\n"
        self.prepare(f"model m align(256) {{ a : u8[i: {len(pairs)}]; }}",
                     {"a": np.frombuffer(pairs, "u1")})
        for compiler in ["gcc", "clang-19", "g++", "clang++-19"]:
            with self.subTest(compiler):
                self.assertTrue(self.dump(compiler=compiler) == pairs + bytes(-len(pairs) % 256))

    def test_sizes_around_a_row(self):
        for size in [0, 1, 2047, 2048, 2049]:
            values = (np.arange(size) % 251 + 1).astype("u1")
            self.prepare(f"model m {{ a : u8[i: {size}]; }}", {"a": values})
            self.assertEqual(self.dump(), values.tobytes())

    def test_a_big_endian_target_gets_its_own_bytes(self):
        arrays = {name: np.arange(1, 1001).astype(code)
                  for name, code in zip("abcd", ["u1", "<i2", "<f4", "<f8"])}
        self.prepare("model m { a : u8[i: 1000]; b : i16[i: 1000]; c : f32[i: 1000]; "
                     "d : f64[i: 1000]; }", arrays)
        self.assertEqual(self.dump("-DSHAPE_PACKED_BIG_ENDIAN=1"),
                         b"".join(array.byteswap().tobytes() for array in arrays.values()))
        unknown = self.command("gcc", "-U__BYTE_ORDER__", "-fsyntax-only", "out.c", status=1)
        self.assertIn("byte order is unknown", unknown.stderr)

    def test_the_bytes_are_read_only_and_need_no_library(self):
        self.prepare_sample()
        self.write("main.c", SHOW_SAMPLE + "int main(void) { return show(sample_sample_packed); }")
        self.write("whole.c", '#include "main.c"\n#include "packed.c"\n')
        for compiler, *sources in [("gcc", "-O2", "-flto", "main.c", "packed.c"),
                                   ("gcc", "whole.c"), ("tcc", "main.c", "packed.c")]:
            self.command(compiler, "-I", harness.INCLUDE, *sources, "-o", "program")
            self.assertEqual(self.command(self.dir / "program").stdout, SAMPLE_VALUES)
        self.command("gcc", "-fno-pie", "-c", "packed.c")
        symbols = self.command("nm", "packed.o").stdout
        self.assertIn(" R sample_sample_packed\n", symbols)
        self.assertEqual({line.split()[1] for line in symbols.splitlines()}, {"r", "R"})

    def test_source_for_another_layout_does_not_link(self):
        self.prepare("model m { a : f32[i: 4, j: 4]; }", {"a": np.eye(4)})
        for other in ["model m { a : f32[i: 4, j: 4] order(j, i); }",
                      "model m align(64) { a : f32[i: 4, j: 4]; }"]:
            self.generate("net", other)
            self.assertRegex(self.compile(DUMP, "out.c", status=1).stderr,
                             "undefined reference to .shape_net_m_packed_")


if __name__ == "__main__":
    harness.main()
