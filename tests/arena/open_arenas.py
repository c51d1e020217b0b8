"""Arenas whose members depend on open constants."""

import random

import arenas
import harness

EXTENTS = ["A", "B", "A * B", "A + 3", "2 * B", "ceil_div(A, 3)", "min(A, B)", "7"]
ELEMENT_BYTES = {"u8": 1, "i16": 2, "f32": 4, "f64": 8}


def bytes_of(member, a, b):
    _, dtype, extent, align, _, _ = member
    names = {"A": a, "B": b, "ceil_div": lambda x, y: -(-x // y)}
    return -(-eval(extent, names) * ELEMENT_BYTES[dtype] // align) * align


def random_members(chance):
    members = []
    for i in range(chance.randint(2, 12)):
        dtype, first = chance.choice(list(ELEMENT_BYTES)), chance.randrange(6)
        members.append((f"m{i}", dtype, chance.choice(EXTENTS) if i else "A",
                        chance.choice([ELEMENT_BYTES[dtype]] * 3 + [32]), first,
                        first + chance.randrange(3)))
    return members


def source_of(name, members, attributes):
    return arenas.source_of([(m, f"{dtype}[i: {extent}] align({align})", first, last)
                             for m, dtype, extent, align, first, last in members],
                            attributes).replace("arena a", f"arena {name}")


def printer(name, members):
    """C that prints the arena's size and each member's offset."""
    offsets = "".join(
        f'printf(" %td", (const char *)net_{name}_member_{m[0]}_const(&arena)'
        f'{"->" if m[2] == "7" else "."}data - memory);' for m in members)
    return f"""{{ net_{name} arena; size_t bytes;
        if (net_{name}_bytes(&bytes, sizes)) abort();
        if (net_{name}_init(&arena, memory, bytes, sizes)) abort();
        printf("%zu", bytes); {offsets} puts(""); }}\n"""


class Open(arenas.Case):
    def test_live_members_never_overlap_at_any_sizes(self):
        chance = random.Random(harness.SEED)
        problems = [(f"a{i}", random_members(chance), chance.choice([1, 16])) for i in range(8)]
        sizes = [(0, 0), (0, 5), (1, 1)] + [(chance.randrange(90), chance.randrange(90))
                                            for _ in range(12)]
        self.generate("net", "const A = ?; const B = ?;" + "".join(
            source_of(name, members, f"align({align})") for name, members, align in problems))
        lines = iter(self.run_program(
            '#include "net.shape.h"\nstatic _Alignas(32) char memory[1 << 20];\n'
            "static void show(const net_sizes *sizes) {"
            + "".join(printer(name, members) for name, members, _ in problems)
            + "}\nint main(void) {" + "".join(f"show(&(net_sizes){{{a}, {b}}});" for a, b in sizes)
            + "}\n").stdout.splitlines())
        for a, b in sizes:
            for _, members, align in problems:
                total, *offsets = map(int, next(lines).split())
                placed = [{"offset": offset, "bytes": bytes_of(m, a, b), "first": m[4],
                           "last": m[5]} for m, offset in zip(members, offsets)]
                self.assert_sound({"bytes": total, "members": placed})
                self.assertEqual([offset % max(align, m[3]) for m, offset in zip(members, offsets)],
                                 [0] * len(members))

    SOURCE = """const N = ?; const M = ?;
        tensor v : f32[i: N];
        model pair { a : v; b : u8[i: M]; }
        arena a {
          x : v;  y : f32[i: 2 * N];  z : v;  flat : u8[i: M] over(z);  fixed : u8[i: 4] state();
          many[2] : v state();  both : pair state();
          step up : x -> y;  step down : y -> z;
        }"""

    def test_one_program_works_with_its_constants_open_or_fixed(self):
        source = """#include "net.shape.h"
            #include <assert.h>
            #include <string.h>
            int main(void) {
              static float memory[200];
              net_sizes sizes = {10, 8};
              net_a arena;
              size_t bytes = 0;
              assert(net_a_bytes(&bytes, &sizes) == SHAPE_OK);
              assert(bytes == 40 + 80 + 4 + 80 + 48); /* x and z share */
              assert(net_a_init(&arena, memory, bytes - 1, &sizes) == SHAPE_TOO_SHORT);
              assert(net_a_init(&arena, (char *)memory + 1, bytes, &sizes) == SHAPE_MISALIGNED);
              assert(net_a_init(&arena, memory, bytes, NULL) == SHAPE_BAD_ARGUMENT);
              assert(net_a_init(&arena, memory, bytes, &sizes) == SHAPE_OK);
              memset(memory, 1, sizeof memory);
              net_a_reset(&arena);
              net_a_enter(&arena, NET_A_STEP_DOWN);
              net_v z = net_a_member_z(&arena), second = net_a_member_many(&arena, 1);
              net_v_set(&z, 9, 1);
              assert(second.data == net_a_member_many(&arena, 0).data + 10 && second.data[9] == 0);
              assert((void *)net_a_member_flat(&arena).data == z.data && z.dim_i == 10);
              assert(net_a_member_both(&arena).b.data[7] == 0);
              assert(net_a_member_fixed(&arena)->data[3] == 0);
              assert(net_a_member_z_const(&arena).read_only);
              net_a_leave(&arena);
              assert(net_a_init_const(&arena, memory, bytes, &sizes) == SHAPE_OK);
              assert(net_a_member_both(&arena).a.read_only);
              sizes.m = 41;
              assert(net_a_bytes(&bytes, &sizes) == SHAPE_MISMATCH); /* flat does not fit over z */
              sizes.m = -1;
              assert(net_a_bytes(&bytes, &sizes) == SHAPE_NEGATIVE);
              sizes.m = INT64_C(1) << 62;
              assert(net_a_bytes(&bytes, &sizes) == SHAPE_OVERFLOW);
              return 0;
            }\n"""
        self.assertNotIn("NET_A_OFFSET", self.generate("net", self.SOURCE))
        self.run_program(source, *harness.SANITIZERS)
        self.generate("net", self.SOURCE, "-DN=10")
        self.run_program(source, compiler="clang++-19")

    def test_descriptions_claim_no_offsets(self):
        arena, = self.arenas(self.SOURCE)
        self.assertEqual((arena["bytes"], arena["lower_bound"]), (None, None))
        self.assertEqual({member["offset"] for member in arena["members"]}, {None})
        self.assertIn("stacked in this order", self.shapec("describe", "net.shape").stdout)

    def test_what_an_open_arena_cannot_have(self):
        for arena, message in [
            ("arena a limit(9) { x : v; step s : x -> ; }", "limit"),
            ("arena a { x[N] : u8[]; step s : x -> ; }", "open count"),
            ("arena a { x : ?[i: N]; step s : x -> ; }", "only weight files"),
            ("arena a sealed() { x : v; step s k() : x -> ; }", "cannot be sealed"),
            ("arena a { x : v state(w.b); step s : x -> ; }", "only as zeros"),
        ]:
            self.write("net.shape", "const N = ?; tensor v : u8[i: N]; model w { b : u8[i: 1]; }"
                       "kernel k { input : u8[i: ?]; }" + arena)
            self.assertIn(message, self.shapec("check", "net.shape", status=1).stderr)


if __name__ == "__main__":
    harness.main()
