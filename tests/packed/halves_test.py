"""f16 and bf16 accessors give the same bits with the processor's instructions and without."""

import platform
import shutil
import unittest

import numpy as np

import harness

HAS_F16C = platform.machine() == "x86_64" and "f16c" in open("/proc/cpuinfo").read()
COUNT = 1 << 16

PROGRAM = """
#include "net.shape.h"
#include <stdio.h>

static net_halves halves;
static net_brains brains;
static float floats[NET_COUNT];

int main(void) {
  for (int i = 0; i < NET_COUNT; i++) halves.data[i] = (uint16_t)i;
  for (int i = 0; i < NET_COUNT; i++) floats[i] = net_halves_get(&halves, i);
  fwrite(floats, sizeof floats, 1, stdout);
  while (fread(floats, sizeof floats, 1, stdin) == 1) {
    for (int i = 0; i < NET_COUNT; i++) net_halves_set(&halves, i, floats[i]);
    for (int i = 0; i < NET_COUNT; i++) net_brains_set(&brains, i, floats[i]);
    fwrite(&halves, sizeof halves, 1, stdout);
    fwrite(&brains, sizeof brains, 1, stdout);
  }
  return 0;
}
"""


def widened(halves):
    """The bits of each f16 as a float. A NaN keeps its payload, and comes out quiet."""
    bits = halves.view("f2").astype("f4").view("u4")
    return np.where(np.isnan(halves.view("f2")), bits | 0x400000, bits).astype("u4")


def narrowed(bits):
    """The bits of each float as an f16, and then as a bf16."""
    is_nan = np.isnan(bits.view("f4"))
    with np.errstate(over="ignore", invalid="ignore"):
        half = bits.view("f4").astype("f2").view("u2")
    half = np.where(is_nan, bits >> 16 & 0x8000 | 0x7e00 | bits >> 13 & 0x3ff, half)
    brain = np.where(is_nan, bits >> 16 | 0x40, (bits + 0x7fff + (bits >> 16 & 1)) >> 16)
    return half.astype("u2").tobytes() + brain.astype("u2").tobytes()


class Case(harness.Case):
    def check(self, instructions, compiler, *flags, runner=()):
        self.generate("net", f"const COUNT = {COUNT}; tensor halves : f16[i: COUNT];"
                             "tensor brains : halves type(bf16);")
        self.write("main.c", PROGRAM)
        self.command(compiler, *harness.WARNINGS, "-O2", "-DNDEBUG", *flags, "-I", harness.INCLUDE,
                     "-S", "main.c")
        for instruction in instructions:
            self.assertIn(instruction, (self.dir / "main.s").read_text())
        self.command(compiler, "-static", "main.s", "-o", "program")

        # Around the tie above each f16 and each bf16, and anywhere.
        every = np.arange(COUNT, dtype="u4")
        exact = widened(every.astype("u2"))
        anywhere = np.random.default_rng(harness.SEED).integers(1 << 32, size=COUNT, dtype="u4")
        subnormal_ties = ((every % 2048).astype("f4") * np.float32(2.0 ** -25)).view("u4")
        batches = [exact + 0xfff, exact + 0x1000, exact + 0x1001, every << 16 | 0x8000,
                   subnormal_ties + (every >> 11), anywhere]
        self.write("in", b"".join(batch.tobytes() for batch in batches))
        with (self.dir / "in").open() as given, (self.dir / "out").open("w") as out:
            self.command(*runner, "./program", stdin=given, stdout=out)
        expected = exact.tobytes() + b"".join(map(narrowed, batches))
        self.assertTrue((self.dir / "out").read_bytes() == expected)


class Native(Case):
    def test_arithmetic(self):
        self.check([], "gcc")

    @unittest.skipUnless(HAS_F16C, f"{harness.LACKS} F16C")
    def test_f16c(self):
        # The last is as for a gcc without _Float16.
        for build in ["gcc"], ["clang-19"], ["gcc", "-U__FLT16_MANT_DIG__"]:
            with self.subTest(build):
                self.check(["vcvtph2ps", "vcvtps2ph"], *build, "-mf16c")


class Slow(Case):
    @unittest.skipUnless(shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64"),
                         "needs aarch64-linux-gnu-gcc and qemu-aarch64")
    def test_aarch64(self):
        self.check(["fcvt", "bfcvt"], "aarch64-linux-gnu-gcc", "-march=armv8.6-a",
                   runner=["qemu-aarch64"])

    @unittest.skipUnless(shutil.which("arm-linux-gnueabihf-gcc") and shutil.which("qemu-arm"),
                         "needs arm-linux-gnueabihf-gcc and qemu-arm")
    def test_vfpv4(self):
        self.check(["vcvtb.f32.f16", "vcvtb.f16.f32"], "arm-linux-gnueabihf-gcc", "-mfpu=vfpv4",
                   runner=["qemu-arm"])


if __name__ == "__main__":
    harness.main()
