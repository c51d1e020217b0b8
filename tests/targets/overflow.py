"""Sizes past what a target's pointers, or its long, can hold."""

import harness
import toolchain

FIVE_GB = """
model layer { w : f32[out: 16384, in: 16384]; }
model weights { layers[4] : layer; last : f32[out: 16384, in: 16384]; norm : f32[d: 4]; }
tensor stack : u8[l: 20, out: 16384, in: 16384];
view plane = stack.at(l: ?);
"""
# Nothing here can run the program. A call that the optimiser cannot remove is a wrong answer.
EXACT = """#include "big.shape.h"
_Static_assert(sizeof(long) == 4 && sizeof(void *) == 8, "LLP64");
_Static_assert(BIG_WEIGHTS_BYTES == 5368709136 && sizeof(big_weights) == 5368709136, "size");
void wrong(void) __attribute__((error("a wrong answer")));
void check(big_weights *m, big_stack *stack) {
  if (big_stack_offset(19, 16383, 1) != 5368692737) wrong();
  if (big_plane_data(big_plane_of(stack, 19)) - stack->data != 5100273664) wrong();
  if ((char *)big_weights_norm_tensor_at(&m->norm, 1) - (char *)m != 5368709124) wrong();
  if (big_weights_wrap(m, 5368709135) || !big_weights_wrap((void *)64, 5368709136)) wrong();
}
"""


class Overflow(toolchain.Target):
    def test_a_tensor_too_large_for_32_bits_is_named(self):
        self.generate("fits", "tensor t : u8[a: 2147483647];")
        self.generate("big", "tensor activations : f32[a: 32768, b: 16384];")
        for target in "i386-none-elf", "thumbv6m-none-eabi", "wasm32":
            self.use("clang-19", f"--target={target}", "-ffreestanding", "-fsyntax-only")
            self.cc(self.write("fits.c", '#include "fits.shape.h"\n'))
            result = self.command(*self.compiler, "-xc", "big.shape.h", status=1)
            first = next(line for line in result.stderr.splitlines() if "error:" in line)
            self.assertIn("big_activations is too large for this target", first)

    def test_five_gigabytes_where_long_has_32_bits(self):
        self.generate("big", FIVE_GB)
        for target in "x86_64-pc-windows-msvc", "x86_64-w64-mingw32":
            self.use("clang-19", f"--target={target}", "-ffreestanding", "-O2", "-c")
            self.cc(self.write("exact.c", EXACT))
        off_by_one = self.write("wrong.c", EXACT.replace("5368692737", "5368692738"))
        self.assertIn("a wrong answer", self.command(*self.compiler, off_by_one, status=1).stderr)


if __name__ == "__main__":
    harness.main()
