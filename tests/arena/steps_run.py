"""Compiles arenas whose steps call kernels and conversions, and runs them."""

import random

import harness
import numpy as np

TINY = """
tensor run : u32[i: ?];
tensor bytes : u8[i: ?];
kernel scramble { input : run; output : run over(input); key : u32; }
kernel add { input : run; other : run repeat(); output : run over(input, other); }
kernel reverse { input : run; output : run; }
kernel narrow { input : run; output : bytes over(input); }
kernel widen { input : bytes; output : run over(input); }
kernel resize { input : u32[from: ?]; output : run; shift : i32;
                sums : u32[i: resize.input.from + resize.shift] align(16) scratch(); }
kernel total { input : run; sum : run state(); output : run over(input); }
"""

TINY_C = """
#include <stdio.h>
#include <string.h>
#define EACH(i, handle) for (ptrdiff_t i = 0; i < (handle).dim_i; i++)
#define KERNEL(name) int tiny_##name(const tiny_##name##_args *a, void *context)
#define DONE return context != NULL
#define GET(handle, i) tiny_run_get(&a->handle, i)
#define SET(handle, i, value) tiny_run_set(&a->handle, i, value)
KERNEL(scramble) { EACH(i, a->output) SET(output, i, GET(input, i) * 2654435761U + a->key); DONE; }
KERNEL(add) {
  EACH(i, a->output) SET(output, i, GET(input, i) + GET(other, i % a->other.dim_i));
  DONE;
}
KERNEL(reverse) { EACH(i, a->output) SET(output, i, GET(input, a->input.dim_i - 1 - i)); DONE; }
KERNEL(narrow) {
  EACH(i, a->output) tiny_bytes_set(&a->output, i, (uint8_t)(GET(input, i) >> 13));
  DONE;
}
KERNEL(widen) {
  for (ptrdiff_t i = a->output.dim_i; i-- > 0;) SET(output, i, tiny_bytes_get(&a->input, i) * 77U);
  DONE;
}
KERNEL(resize) {
  uint32_t sum = 0;
  if ((uintptr_t)a->sums.data % 16 != 0) return 9;
  EACH(i, a->sums) a->sums.data[i] = sum += a->input.data[i % a->input.dim_from];
  EACH(i, a->output) SET(output, i, a->sums.data[i % a->sums.dim_i]);
  DONE;
}
KERNEL(total) {
  EACH(i, a->output) SET(sum, i, GET(sum, i) + GET(input, i));
  EACH(i, a->output) SET(output, i, GET(sum, i));
  DONE;
}
"""


class Network:
    """A random arena over TINY, with the same steps as functions on NumPy arrays."""

    def __init__(self, name, chance):
        self.name, self.chance = name, chance
        self.members, self.steps, self.actions = [], [], []
        self.lengths, self.states, self.kept, self.unread = {}, [], [], set()
        self.declare(chance.choice([4, 8, 24]))
        for _ in range(chance.randint(3, 14)):
            self.grow()

    def declare(self, length, dtype="u32", attributes=""):
        name = f"m{len(self.members)}"
        if not attributes and self.chance.random() < 0.1:
            attributes = "keep()"
        if attributes == "keep()" and dtype == "u32":
            self.kept.append(name)
        self.members.append(f"{name} : {dtype}[i: {length}] {attributes};")
        if dtype == "u32" and attributes != "state()":
            self.lengths[name] = length
        return name

    def step(self, call, reads, writes, function):
        self.steps.append(f"step s{len(self.steps)} {call} : {', '.join(reads)} -> "
                          f"{', '.join(writes)};")
        self.actions.append((reads, writes, function))
        self.unread = (self.unread - set(reads)) | (set(writes) & set(self.lengths))

    def grow(self):
        chance = self.chance
        x = chance.choice(list(self.lengths)[-3:]) if self.steps else "m0"
        length = self.lengths[x]
        other = chance.choice([name for name, n in self.lengths.items() if length % n == 0])
        kind = chance.choice(["scramble", "add", "add", "reverse", "narrow", "resize", "total"])
        if kind == "scramble":
            key = chance.getrandbits(32)
            self.step(f"scramble(key: {key})", [x], [self.declare(length)],
                      lambda a: [a * np.uint32(2654435761) + np.uint32(key)])
        elif kind == "add":
            self.step("add()", [x, other], [self.declare(length)],
                      lambda a, b: [a + np.resize(b, length)])
        elif kind == "reverse":
            self.step("reverse()", [x], [self.declare(length)], lambda a: [a[::-1]])
        elif kind == "narrow":
            small = self.declare(length, "u8")
            self.step("narrow()", [x], [small], lambda a: [a >> np.uint32(13) & np.uint32(255)])
            self.step("widen()", [small], [self.declare(length)], lambda a: [a * np.uint32(77)])
        elif kind == "resize":
            shift, longer = chance.randrange(5), chance.choice([4, 8, 24])
            self.step(f"resize(shift: {shift})", [x], [self.declare(longer)], lambda a: [
                np.resize(np.cumsum(np.resize(a, length + shift), dtype=np.uint32), longer)])
        else:
            state = self.declare(length, attributes="state()")
            self.states.append((state, length))
            self.step("total()", [state, x], [state, self.declare(length)],
                      lambda s, a: [s + a, s + a])

    def results(self):
        return sorted(self.unread | set(self.kept))

    def source(self):
        sealed = self.chance.choice(["", "sealed()"])
        return f"arena {self.name} {sealed} {{\n" + "\n".join(self.members + self.steps) + "\n}\n"

    def program(self):
        a = f"net_{self.name}"
        shows = "".join(f"show({a}_member_{m}_const(&arena)->data, {self.lengths[m]});"
                        for m in self.results())
        return f"""{{ static {a} arena; memset(&arena, 0xAB, sizeof arena); {a}_reset(&arena);
            for (uint32_t round = 0; round < 2; round++) {{
              for (uint32_t i = 0; i < {self.lengths["m0"]}; i++)
                {a}_member_m0(&arena)->data[i] = i * 40503 + round;
              if ({a}_run(&arena, NULL) != 0) return 1;
              {shows} }} }}\n"""

    def expected(self):
        values = {name: np.zeros(length, np.uint32) for name, length in self.states}
        for round_number in range(2):
            values["m0"] = (np.arange(self.lengths["m0"]) * 40503 + round_number).astype(np.uint32)
            for reads, writes, function in self.actions:
                values.update(zip(writes, function(*(values[name] for name in reads))))
            yield from (" ".join(map(str, values[name])) for name in self.results())


class Running(harness.Case):
    def test_random_networks_give_what_numpy_does(self):
        chance = random.Random(harness.SEED)
        networks = [Network(f"a{i}", chance) for i in range(25)]
        self.generate("tiny", TINY)
        self.generate("net", 'import "tiny.shape";\n' + "".join(n.source() for n in networks))
        self.assertIn("in place of", self.shapec("describe", "net.shape").stdout)
        source = '#include "net.shape.h"\n' + TINY_C + """
            static void show(const uint32_t *values, int count) {
              for (int i = 0; i < count; i++) printf(i ? " %u" : "%u", (unsigned)values[i]);
              puts("");
            }
            int main(void) {""" + "".join(n.program() for n in networks) + "}\n"
        self.assertEqual(self.run_program(source, "-fsanitize=address").stdout.splitlines(),
                         [line for network in networks for line in network.expected()])

    def test_arguments_arrive_as_written_and_a_failure_stops_the_run(self):
        self.generate("net", """
            tensor four : f32[i: 4];
            model pair { a : four; b : four; }
            kernel probe {
              input : f32[h: ?, w: ?] strides(h: ?, w: ?);  fixed : four;  both : pair;
              any : ?[i: ?];  absent : i8[n: ?, c: 3];  empty : i8[i: ?];  output : four;
              least : i64;  most : u32;  yes : bool;  tenth : f32;  whole : f32;  huge : f32;
              fine : f64;  class : i8;
            }
            model weights { p : pair; table : i16[row: 2, column: 3]; none : i8[i: 0]; }
            arena a {
              x : f32[w: 5, h: 2] pitch(w: 16);  y : four;  z : four;
              s : f32[h: 2, w: 2] state(weights.p.b);  zeros : u8[i: 3] state();
            """ + "".join(f"""
              step {output} probe(fixed: weights.p.b, both: weights.p, any: weights.table,
                absent: none(), empty: weights.none, least: -9223372036854775807 - 1,
                most: 0xffffffff, yes: 1, tenth: 0.1, whole: 100, huge: -3.4028235e38,
                fine: 1e-300, class: -128) : x -> {output};""" for output in "yz") + "}")
        source = """#include "net.shape.h"
            #include <assert.h>
            #include <float.h>
            #include <string.h>
            static net_a arena;
            static net_weights weights;
            static int calls;
            int net_probe(const net_probe_args *a, void *context) {
              assert(a->input.data == net_a_member_x(&arena)->data && a->input.read_only);
              assert(a->input.dim_h == 2 && a->input.dim_w == 5);
              assert(a->input.stride_h == 1 && a->input.stride_w == 4);
              assert(a->fixed == &weights.p.b && a->both == &weights.p);
              assert(a->any.data == &weights.table && a->any.dim_i == 6);
              assert(a->any.dtype == SHAPE_I16);
              assert(!a->absent.data && !a->absent.dim_n && !a->empty.data && !a->empty.dim_i);
              assert(a->output == (calls ? net_a_member_z(&arena) : net_a_member_y(&arena)));
              assert(a->least == INT64_MIN && a->most == UINT32_MAX && a->yes && a->class_ == -128);
              assert(a->tenth == 0.1F && a->whole == 100 && a->huge == -FLT_MAX);
              assert(a->fine == 1e-300);
              calls++;
              return *(int *)context;
            }
            int main(void) {
              int result = 0;
              weights.p.b.data[3] = 0.5F;
              memset(&arena, 0xFF, sizeof arena);
              net_a_reset(&arena, &weights);
              assert(net_a_member_s(&arena)->data[3] == 0.5F);
              assert(net_a_member_zeros_const(&arena)->data[2] == 0);
              assert((void *)net_a_member_z(&arena) == arena.data + NET_A_OFFSET_Z);
              assert(net_a_run(&arena, &weights, &result) == 0 && calls == 2);
              calls = 0;
              result = -7;
              assert(net_a_run(&arena, &weights, &result) == -7 && calls == 1);
              memset(&arena, 0, sizeof arena); /* a failure leaves nothing poisoned */
              return 0;
            }\n"""
        self.run_program(source, *harness.SANITIZERS)
        self.run_program(source, "-O2", compiler="clang++-19")

    def test_conversions_between_views_of_members(self):
        declarations = """
            tensor part : i32[h: 2, c: 3];
            tensor bias : i32[c: 3];
            tensor whole : i32[h: 2, c: 9];
            tensor any : i32[h: ?, c: ?];
            tensor turned : f32[c: 9, h: 2];
            view left = whole.slice(c: 0..3);
            view rest = whole.slice(c: 3..);
            view middle = rest.slice(c: 0..3).flip(h);
            view right = whole.slice(c: 6..);
            view tail = bias.slice(c: 2..).at(c: 0).broadcast(h: 2, c: 3);
            convert to_left : part -> left;
            convert to_middle : part -> middle;
            convert to_right : tail -> right;
            convert copy : part -> part;
            convert turn : any -> turned;
            model layer { b : bias; }
            model weights { first : layer; }
            arena a SEALED {
              x : i32[c: 3, h: 2] order(h, c);  t : part;  all : whole;  y : turned;
              step copy copy() : x -> t;
              step left to_left() : t -> all;
              step middle to_middle() : t -> all;
              step right to_right(src: weights.first.b) : -> all;
              step turn turn() : all -> y;
            }"""
        source = """#include "net.shape.h"
            #include <stdio.h>
            int main(void) {
              static net_a arena;
              static const net_weights weights = {{{{7, 8, 9}}}};
              for (int i = 0; i < 6; i++) net_a_member_x(&arena)->data[i] = i;
              if (net_a_run(&arena, &weights, NULL)) return 1;
              if (net_weights_save(&weights, "image")) return 2;
              for (int i = 0; i < 18; i++) printf("%g ", (double)net_a_member_y(&arena)->data[i]);
              return 0;
            }\n"""
        x = np.arange(6).reshape(2, 3)
        expected = np.concatenate([x, x[::-1], np.full((2, 3), 9)], axis=1).T.ravel().tolist()
        lines, images = [], set()
        for sealed in ("", "sealed()"):
            header = self.generate("net", declarations.replace("SEALED", sealed))
            self.assertEqual(list(map(float, self.run_program(source).stdout.split())), expected)
            self.assertEqual("net_a_member_t(" in header, not sealed)
            self.assertIn("net_turned_get(", header)
            lines.append(header.count("\n"))
            images.add((self.dir / "image").read_bytes())
        self.assertEqual(len(images), 1)
        self.assertLess(lines[1], lines[0] * 0.6)
        self.write("user.shape", 'import "net.shape"; view row = whole.at(h: 0);')
        self.assertIn("sealed", self.shapec("check", "user.shape", status=1).stderr)

    def test_a_conversion_takes_its_parameters_from_the_call(self):
        self.generate("net", """
            tensor small : u8[w: 2, c: 2];  tensor wide : f32[w: 4, c: 2];
            tensor out : i8[w: 5, c: 2];
            convert place pad(w: ?) scale(c) : small -> wide;
            convert finish scale() pad(w: 0) : wide -> out;
            model weights { gain : f32[c: 2]; }
            arena a sealed() { x : small; y : wide; z : out;
              step s place(w: 1, fill: 2.5, scale: weights.gain, bias: none()) : x -> y;
              step t finish(fill: -128, scale: 2, bias: -1) : y -> z; }""")
        printed = self.run_program("""#include "net.shape.h"
            #include <stdio.h>
            int main(void) {
              static net_a arena;
              static const net_weights weights = {{{1, 10}}};
              for (uint8_t i = 0; i < 4; i++) net_a_member_x(&arena)->data[i] = i;
              if (net_a_run(&arena, &weights, NULL)) return 1;
              for (int i = 0; i < 10; i++) printf("%d ", net_a_member_z(&arena)->data[i]);
              return 0;
            }\n""").stdout
        self.assertEqual(printed, "4 4 -1 19 3 59 4 4 -128 -128 ")

    def test_state_keeps_its_value_from_one_run_to_the_next(self):
        self.generate("net", """tensor v : u8[i: 16];
            arena a { x : v; wide : u8[i: 64]; k : v; cache : v state(); y : v;
              step a : x -> wide; step b : wide -> k; step c : k -> cache;
              step d : cache -> y; }""")
        self.run_program("""#include "net.shape.h"
            #include <string.h>
            #define FILL(name) memset(net_a_member_##name(&a), 9, sizeof *net_a_member_##name(&a))
            int main(void) {
              static net_a a;
              net_a_reset(&a);
              for (int round = 0; round < 2; round++) {
                FILL(x), FILL(wide), FILL(k);
                for (int i = 0; i < 16; i++) net_a_member_cache(&a)->data[i]++;
                FILL(y);
              }
              return net_a_member_cache(&a)->data[0] * 10 + net_a_member_cache(&a)->data[15];
            }\n""", status=22)


if __name__ == "__main__":
    harness.main()
