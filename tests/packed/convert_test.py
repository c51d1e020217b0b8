"""Generated conversions with packed types, against NumPy, with every compiler and on every path.
The programs do not link libshape."""

import platform
import shutil
import unittest

import numpy as np

import harness
import packed_reference as reference
from packed_reference import PACKED, QUANTISED

HAS_AVX2 = platform.machine() == "x86_64" and "avx2" in open("/proc/cpuinfo").read()


class Side:
    """dtype[r: rows, c: columns], by rows or by columns, with `?` for the axes in `open_axes`."""

    def __init__(self, dtype, rows, columns, by_columns=False, open_axes=""):
        self.dtype, self.extents, self.open_axes = dtype, {"r": rows, "c": columns}, open_axes
        self.by_columns, self.count = by_columns, rows * columns
        offsets = np.arange(self.count)
        self.offsets = offsets.reshape(columns, rows).T if by_columns else offsets.reshape(rows, -1)
        self.size = reference.span_bytes(dtype, self.count)

    def declaration(self, name):
        # A source that lies by columns is written so, to make the conversion permute its axes.
        order = "cr" if self.by_columns and name[0] == "s" else "rc"
        axes = ", ".join(f"{a}: {'?' if a in self.open_axes else self.extents[a]}" for a in order)
        in_memory = "c, r" if self.by_columns else "r, c"
        return f"tensor {name} : {self.dtype}[{axes}] order({in_memory});"

    def pointer(self, name, memory):
        """C that reads the side's bytes and declares `name`."""
        code = f"void *{memory} = take({self.size});"
        if not self.open_axes:
            return f"{code} net_{name} *{name} = (net_{name} *){memory};"
        order = "cr" if self.by_columns and name[0] == "s" else "rc"
        sizes = "".join(f", {self.extents[a]}" for a in order if a in self.open_axes)
        # `_init` is in libshape.
        handle = f"{{(__typeof__({memory}_handle.data)){memory}{sizes}, false}}"
        return f"{code} net_{name} {memory}_handle = {handle}, *{name} = &{memory}_handle;"

    def in_order(self, data, order):
        if self.dtype in PACKED:
            return reference.in_order(self.dtype, data, order)
        return np.frombuffer(data, reference.PLAIN[self.dtype]).astype(
            order + reference.PLAIN[self.dtype]).tobytes()


class Conversion:
    def __init__(self, src, dst, scaled_axis=None, pad=None, values=None):
        self.src, self.dst, self.values = src, dst, values
        self.scaled_axis, self.pad = scaled_axis, pad

    def source(self, i):
        scale = f"scale({self.scaled_axis})" if self.scaled_axis else ""
        pad = f"pad(r: {self.pad[0]}, c: {self.pad[1]})" if self.pad else ""
        return (f"{self.src.declaration(f's{i}')} {self.dst.declaration(f'd{i}')}"
                f"convert c{i} {scale} {pad} : s{i} -> d{i};\n")

    def code(self, i):
        more = (", scales, scales + 1" if self.scaled_axis else "") + (", 5" if self.pad else "")
        return (f"{{{self.src.pointer(f's{i}', 'src')} {self.dst.pointer(f'd{i}', 'dst')}\n"
                f"for (int part = 2; part >= 0; part--) net_c{i}_part(d{i}, s{i}{more}, part, 3);\n"
                f"give(dst, {self.dst.size}); free(src); free(dst);}}\n")

    def example(self, rng):
        """The bytes of the source, and of the destination before and after."""
        src = reference.random_bytes(rng, self.src.dtype, self.src.count)
        if self.values:
            src = self.values(rng, self.src.count // 32).tobytes()
        before = reference.random_bytes(rng, self.dst.dtype, self.dst.count)
        if self.src.dtype == self.dst.dtype and self.src.dtype in QUANTISED:
            return src, before, src
        values = reference.decode(self.src.dtype, bytes(src))[self.src.offsets]
        if self.scaled_axis:
            index = np.indices(values.shape)["rc".index(self.scaled_axis)]
            values = values.astype("f4") * SCALES[index] + SCALES[index + 1]
        if self.pad:
            spare = np.subtract(self.dst.offsets.shape, values.shape) - self.pad
            values = np.pad(values, list(zip(self.pad, spare)), constant_values=5)
        after = bytearray(before)
        reference.store(self.dst.dtype, after, self.dst.offsets, values)
        return src, before, after


SCALES = (np.arange(600, dtype="f4") % 13 - 6) / np.float32(7)

# Each decoder and encoder.
FORMATS = [
    *(Conversion(Side(dtype, 4, 512), Side("f32", 4, 512)) for dtype in QUANTISED),
    *(Conversion(Side("f32", 8, 1024), Side(dtype, 8, 1024), values=reference.awkward_floats)
      for dtype in ("q4_0", "q8_0")),
    Conversion(Side("i4", 3, 301), Side("i8", 3, 301)),
    Conversion(Side("u4", 3, 301), Side("u8", 3, 301)),
    Conversion(Side("i8", 3, 301), Side("i4", 3, 301)),
    Conversion(Side("u8", 3, 301), Side("u4", 3, 301)),
]

# Each form that the generated code takes.
FORMS = [
    Conversion(Side("q6_k", 3, 256), Side("q6_k", 3, 256)),
    Conversion(Side("q4_0", 5, 288), Side("f16", 5, 288)),
    Conversion(Side("q5_1", 5, 64), Side("f32", 5, 64, by_columns=True)),
    Conversion(Side("q8_0", 64, 32, by_columns=True), Side("q4_0", 64, 32)),
    Conversion(Side("q8_0", 3, 64, open_axes="rc"), Side("f32", 3, 64, open_axes="c")),
    Conversion(Side("bf16", 3, 96), Side("q8_0", 3, 96, open_axes="rc"), scaled_axis="c"),
    Conversion(Side("i4", 9, 301), Side("f32", 9, 301), scaled_axis="r"),
    Conversion(Side("i4", 7, 1, open_axes="rc"), Side("i8", 9, 3), pad=(1, 2)),
    Conversion(Side("u4", 33, 35, by_columns=True), Side("u4", 35, 39), pad=(1, 3)),
]

PRELUDE = """
#include "net.shape.h"
#include <stdio.h>
#include <stdlib.h>

static float scales[600];

static void *take(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory || fread(memory, 1, bytes, stdin) != bytes) abort();
  return memory;
}

static void give(const void *memory, size_t bytes) { fwrite(memory, 1, bytes, stdout); }

int main(void) {
  for (int i = 0; i < 600; i++) scales[i] = (float)(i % 13 - 6) / 7;
"""


def needs(*programs):
    return unittest.skipUnless(all(map(shutil.which, programs)), f"needs {' and '.join(programs)}")


class Conversions(harness.Case):
    def check(self, conversions, compiler, *flags, runner=(), order="<"):
        self.generate("net", "".join(c.source(i) for i, c in enumerate(conversions)))
        body = "".join(c.code(i) for i, c in enumerate(conversions))
        self.write("main.c", PRELUDE + body + "}\n")
        warnings = [] if compiler == "tcc" else harness.WARNINGS
        self.command(compiler, *warnings, *flags, "-I", harness.INCLUDE, "main.c", "-o", "program")

        rng = np.random.default_rng(harness.SEED)
        examples = [c.example(rng) for c in conversions]
        self.write("in", b"".join(c.src.in_order(src, order) + c.dst.in_order(before, order)
                                  for c, (src, before, _) in zip(conversions, examples)))
        with (self.dir / "in").open() as given, (self.dir / "out").open("w") as out:
            self.command(*runner, "./program", stdin=given, stdout=out)
        with (self.dir / "out").open("rb") as out:
            for i, (c, (_, _, after)) in enumerate(zip(conversions, examples)):
                self.assertTrue(out.read(c.dst.size) == c.dst.in_order(after, order), c.source(i))


class Native(Conversions):
    def test_as_programs_are_built(self):
        self.check(FORMATS + FORMS, "gcc", "-O2")

    def test_one_narrow_path(self):
        self.check(FORMATS, "gcc", "-O2", "-DSHAPE_DISPATCH=0")

    @unittest.skipUnless(HAS_AVX2, f"{harness.LACKS} AVX2")
    def test_where_products_may_fuse(self):
        self.check(FORMATS, "gcc", "-O2", "-march=haswell", "-ffp-contract=fast")

    def test_plain_c(self):
        self.check(FORMATS + FORMS, "tcc")


class Slow(Conversions):
    def test_sanitizers(self):
        self.check(FORMATS + FORMS, "gcc", "-O1", *harness.SANITIZERS)

    def test_clang_as_cxx(self):
        self.check(FORMATS + FORMS, "clang++-19", "-x", "c++", "-std=c++11", "-O2")

    def test_gcc_as_cxx(self):
        self.check(FORMATS + FORMS, "g++", "-x", "c++", "-std=c++11", "-Os")

    @needs("qemu-x86_64")
    def test_a_processor_without_avx(self):
        self.check(FORMATS, "gcc", "-O2", runner=["qemu-x86_64", "-cpu", "Nehalem"])

    @needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
    def test_neon(self):
        self.check(FORMATS + FORMS, "aarch64-linux-gnu-gcc", "-O2", "-static",
                   runner=["qemu-aarch64"])

    @needs("arm-linux-gnueabihf-gcc", "qemu-arm")
    def test_neon_of_32_bits(self):
        self.check(FORMATS + FORMS, "arm-linux-gnueabihf-gcc", "-O2", "-mfpu=neon-vfpv4", "-static",
                   runner=["qemu-arm"])

    @needs("s390x-linux-gnu-gcc", "qemu-s390x")
    def test_big_endian(self):
        self.check(FORMATS + FORMS, "s390x-linux-gnu-gcc", "-O2", "-static", runner=["qemu-s390x"],
                   order=">")


if __name__ == "__main__":
    harness.main()
