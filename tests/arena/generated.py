"""Compiles and runs the headers of arenas: under AddressSanitizer, and under the optimiser."""

import re

import arenas
import harness

CHAIN = """
arena a {
  input : f32[n: 64];  hidden : f32[n: 16];  output : f32[n: 4];
  step encode : input -> hidden;
  step decode : hidden -> output;
}\n"""

PRELUDE = """
#include "net.shape.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>
"""


class Members(arenas.Case):
    def test_every_kind_of_member(self):
        self.generate("net", """
            tensor vec : f32[d: 6];
            model layer { w : vec; count : i64[]; }
            blob pair : vec;
            arena nothing {}
            arena hollow { x : f32[n: 0]; step only : x -> ; }
            /// Working memory.
            arena a align(16) {
              /// Has a type of its own.
              int : i16[h: 2, w: 3];
              one : vec;  many[3] : vec;  layers[2] : layer;  both : pair;
              none[0] : vec;  empty : u8[n: 0];
              /// Comes first.
              step fill : -> int, one, many, layers, both, none, empty;
              step idle : -> ;
            }
            view row = a.int.at(h: 1);""")
        program = PRELUDE + """
            static net_a arena;
            int main(void) {
              static_assert(sizeof arena == 16 + 32 + 80 + 64 + 48 && NET_A_ALIGN == 16, "");
              static_assert(NET_A_BYTES == sizeof arena && NET_HOLLOW_BYTES == 0, "");
              static_assert(NET_A_STEP_FILL == 0 && NET_A_STEP_IDLE == 1, "");
              net_a_enter(&arena, NET_A_STEP_FILL);
              net_a_int_tensor *grid = net_a_member_int(&arena);
              net_vec *one = net_a_member_one(&arena), *many = net_a_member_many(&arena);
              net_layer *layers = net_a_member_layers(&arena);
              net_pair *both = net_a_member_both(&arena);
              net_a_int_tensor_set(grid, 1, 2, 1);
              net_vec_set(one, 5, 2);
              net_vec_set(&many[2], 5, 3);
              net_vec_set(&layers[1].w, 5, 4);
              net_vec_set(&both->diff, 5, 5);
              net_a_enter(&arena, NET_A_STEP_IDLE);
              assert(net_row_get(net_row_of(grid), 2) == 1 && one->data[5] == 2);
              assert(many[2].data[5] == 3 && layers[1].w.data[5] == 4 && both->diff.data[5] == 5);
              net_a_leave(&arena);
              return 0;
            }\n"""
        self.run_program(program, *harness.SANITIZERS)
        self.run_program(program, *harness.SANITIZERS, compiler="clang++-19")
        self.run_program(program, "-O2")


class Sanitizer(arenas.Case):
    def test_steps_run_in_a_buffer_of_exactly_the_size(self):
        """Each member is filled at birth and checked in every step that it lives in. The members
        are not aligned to the sanitizer's granules, and nor is the arena of bytes."""
        mixed = arenas.random_members(1, count=60, steps=25, longest=6)
        narrow = [(name, re.sub(r"\w+(\[.*\]).*", r"u8\1", kind), first, last)
                  for name, kind, first, last in mixed]
        for members, shift, compiler in ((mixed, 0, "gcc"), (narrow, 3, "clang-19")):
            self.generate("net", arenas.source_of(members))
            rows = "".join(f"{{(unsigned char *)net_a_member_{name}(arena), "
                           f"sizeof *net_a_member_{name}(arena), {first}, {last}}},\n"
                           for name, _, first, last in members)
            self.run_program(PRELUDE + f"enum {{ SHIFT = {shift}, COUNT = {len(members)} }};" + """
                #include <sanitizer/asan_interface.h>
                typedef struct { unsigned char *at; size_t bytes; int first, last; } member;

                // Whether the sanitizer must let the byte be touched: it lives, or a later one in
                // its granule does.
                static bool is_open(const member *all, int step, uintptr_t byte) {
                  for (const member *m = all; m < all + COUNT; m++)
                    if (m->first <= step && step <= m->last && (uintptr_t)m->at / 8 <= byte / 8 &&
                        byte < (uintptr_t)(m->at + m->bytes))
                      return true;
                  return false;
                }

                int main(void) {
                  void *block = NULL;
                  assert(posix_memalign(&block, 32, SHIFT + NET_A_BYTES) == 0);
                  unsigned char *buffer = (unsigned char *)block + SHIFT;
                  assert(!net_a_wrap(buffer, NET_A_BYTES - 1));
                  assert(NET_A_ALIGN == 1 || !net_a_wrap(buffer + 1, NET_A_BYTES));
                  net_a *arena = net_a_wrap(buffer, NET_A_BYTES);
                  const member all[] = {""" + rows + """};
                  for (int turn = 0; turn < 2 * (NET_A_STEP_S24 + 1); turn++) {
                    int step = turn % (NET_A_STEP_S24 + 1);
                    net_a_enter(arena, step);
                    for (int i = 0; i < COUNT; i++)
                      if (all[i].first == step) memset(all[i].at, i, all[i].bytes);
                    for (int i = 0; i < COUNT; i++)
                      if (all[i].first <= step && step <= all[i].last)
                        for (size_t j = 0; j < all[i].bytes; j++) assert(all[i].at[j] == i);
                    for (unsigned char *p = buffer; p < buffer + NET_A_BYTES; p++)
                      assert(is_open(all, step, (uintptr_t)p) == !__asan_address_is_poisoned(p));
                    assert(!__asan_region_is_poisoned(block, SHIFT));
                  }
                  net_a_leave(arena);
                  memset(block, 0, SHIFT + NET_A_BYTES);
                  assert(__asan_address_is_poisoned(buffer + NET_A_BYTES));
                  free(block);
                  return 0;
                }\n""", *harness.SANITIZERS, "-D_POSIX_C_SOURCE=200809L", compiler=compiler)

    def test_touching_a_dead_member_is_reported(self):
        self.generate("net", CHAIN)
        for compiler in ("gcc", "clang-19"):
            self.compile(PRELUDE + """
                static net_a arena;
                int main(int argc, char **argv) {
                  (void)argv;
                  net_a_input_tensor *input = net_a_member_input(&arena);
                  net_a_enter(&arena, NET_A_STEP_ENCODE);
                  net_a_input_tensor_set(input, 32, 0);
                  net_a_enter(&arena, NET_A_STEP_DECODE);
                  if (argc > 1) net_a_leave(&arena);
                  return (int)net_a_input_tensor_get(input, 32);
                }\n""", "-O1", *harness.SANITIZERS, compiler=compiler)
            self.assertIn("use-after-poison", self.command("./program", status=1).stderr)
            self.command("./program", "after leaving")


class Optimiser(arenas.Case):
    def test_members_of_different_types_share_bytes(self):
        self.generate("net", """arena a {
            reals : f32[n: 8];  whole : i32[n: 8];
            step one scratch(reals) : -> ;  step two scratch(whole) : -> ; }""")
        # Raw pointers lean on the barrier alone, and _get and _set on nothing.
        program = PRELUDE + """
            static volatile ptrdiff_t three = 3;

            static double raw(net_a *arena) {
              ptrdiff_t rounds = 100 * three, i = three, j = three;
              float *reals = net_a_reals_tensor_data(net_a_member_reals(arena)) + three;
              int32_t *whole = net_a_whole_tensor_data(net_a_member_whole(arena)) + three;
              double sum = 0;
              for (ptrdiff_t n = 0; n < rounds; n++) {
                ENTER(arena, NET_A_STEP_ONE);
                *reals = 2;
                sum += reals[i - 3];
                ENTER(arena, NET_A_STEP_TWO);
                *whole = 5;
                sum += whole[j - 3];
              }
              return sum;
            }

            static int32_t accessors(net_a *arena) {
              ptrdiff_t i = three, j = three;
              net_a_whole_tensor_set(net_a_member_whole(arena), i, 7);
              net_a_reals_tensor_set(net_a_member_reals(arena), j, 1.0f);
              return net_a_whole_tensor_get(net_a_member_whole(arena), i);
            }

            int main(void) {
              static net_a fixed;
              net_a local, *heap = net_a_wrap(malloc(NET_A_BYTES), NET_A_BYTES);
              static_assert(NET_A_BYTES == 32, "the members share their bytes");
              assert(accessors(&fixed) == 0x3f800000 && accessors(heap) == 0x3f800000);
              bool right = raw(&fixed) == 2100 && raw(&local) == 2100 && raw(heap) == 2100;
              free(heap);
              return right ? 0 : 3;
            }\n"""
        flags = ("-O3", "-flto", "-DSHAPE_CHECKS=0")
        for compiler in ("gcc", "clang-19"):
            self.run_program(program, *flags, "-DENTER=net_a_enter", compiler=compiler)
        # The test would prove nothing if the program were right without the barrier.
        self.run_program(program, *flags, "-DENTER(arena,step)=", compiler="clang-19", status=3)

    def test_enter_and_leave_cost_no_instruction(self):
        self.generate("net", CHAIN)

        def instructions(compiler, body):
            self.write("steps.c", '#include "net.shape.h"\nnet_a fixed;\n'
                       f"void run(net_a *given, int step) {{ {body} }}\n")
            assembly = self.command(compiler, "-O2", "-S", "-o", "-", "-I", harness.INCLUDE,
                                    "steps.c").stdout
            return re.findall(r"^\t([a-z]\w*)", assembly, re.MULTILINE)

        steps = ("net_a_enter(given, NET_A_STEP_ENCODE); net_a_enter(given, step);"
                 "net_a_leave(given); net_a_enter(&fixed, step); net_a_leave(&fixed);")
        for compiler in ("gcc", "clang-19"):
            self.assertEqual(instructions(compiler, steps), instructions(compiler, ""))


if __name__ == "__main__":
    harness.main()
