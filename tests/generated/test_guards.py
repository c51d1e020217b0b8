"""A header among other people's macros, with runtimes of other releases, and beside names that
later releases would like to have."""

import re

import harness

SOURCE = """
const LINES = ?;
tensor screen : u8[lines: 2, columns: 3];
tensor turned : screen order(columns, lines) type(f32);
tensor page : u8[tab: LINES];
view corner = screen.window(lines: 1, columns: 1);
convert turn : screen -> turned;
model layer { B1 : screen; bell : f32[buttons: 2]; defined : screen; UINT64_C : screen; }
kernel draw { input : screen; B0 : screen; newline : u8; columns : u8[i: 4] scratch(); }
arena a { x : screen; step s draw(B0: layer.B1, newline: 1) : x -> ; }
"""


class Macros(harness.Case):
    def test_a_header_compiles_among_macros_with_its_names_and_leaves_them_as_they_were(self):
        self.generate("m", SOURCE)
        source = """#ifndef __cplusplus
            #include <stdnoreturn.h>
            #endif
            #include <term.h>
            #include <termios.h>
            #define B1 1
            #include "m.shape.h"
            #if B1 != 1 || !defined(B0) || !defined(columns)
            #error
            #endif
            int one(void);\n"""
        for compiler in ("gcc", "clang++-19"):
            self.compile(source, compiler=compiler, link=False)


class Versions(harness.Case):
    def test_a_later_runtime_asks_for_the_header_to_be_generated_again(self):
        version, = re.findall(r"SHAPE_RUNTIME_VERSION < (\d+)", self.generate("m", "const A = 1;"))
        self.write("later/shape/shape.h", f"#define SHAPE_RUNTIME_VERSION {int(version) + 1}\n")
        result = self.command("gcc", "-Ilater", "-fsyntax-only", "-xc", "m.shape.h", status=1)
        self.assertRegex(result.stderr, "#error.*generate it again")


class OptionalNames(harness.Case):
    OLD = "model m { w : f32[h: 2]; } arena a { x : m; y : m state(); step s : x, y -> ; }"
    RIVALS = """tensor m_bind : u8[]; tensor m_w_tensor_dim_h : u8[]; tensor a_reset : u8[];
        tensor a_member_x_const : u8[]; const a_offset_x = 77;"""
    PROGRAM = """#include "net.shape.h"
        int main(void) {
          static net_a arena;
          net_m_bind b = {{1}};
          net_m_w_tensor_dim_h d = {{2}};
          net_a_reset r = {{3}};
          net_a_member_x_const x = {{4}};
          if (net_a_member_y_const(&arena) != (void *)(arena.data + NET_A_OFFSET_Y)) return 1;
          return NET_A_OFFSET_X + b.data[0] + d.data[0] + net_a_reset_get(&r) + x.data[0];
        }\n"""

    def test_a_new_name_yields_to_the_users(self):
        for source in (self.OLD + self.RIVALS, self.RIVALS + self.OLD):
            self.generate("net", source)
            self.run_program(self.PROGRAM, status=87)

    def test_it_yields_across_an_import_in_either_direction(self):
        for base, top in ((self.OLD, self.RIVALS), (self.RIVALS, self.OLD)):
            self.generate("base", "prefix net;" + base)
            self.generate("net", 'import "base.shape";' + top)
            self.run_program(self.PROGRAM, status=87)

    def test_two_new_names_that_meet_are_both_left_out(self):
        header = self.generate("net", "tensor t : u8[]; arena a { x : t; X : t; step s : x -> X; }")
        self.assertNotIn("NET_A_OFFSET_X", header)


class Siblings(harness.Case):
    def test_a_member_may_name_one_above_it(self):
        self.generate("m", """model i420 { y : u8[h: 4, w: 6];
            u : u8[h: i420.y.h / 2, w: i420.y.w / 2];  v : i420.u;  wide : i420.v type(u16); }""")
        self.run_program("""#include "m.shape.h"
            int main(void) {
              static m_i420 frame;
              const m_i420_u_tensor *v = &frame.v;
              return (int)(sizeof *v + sizeof frame.wide);
            }\n""", status=18)

    def test_but_not_itself_or_one_below(self):
        for body in ("u : m.u;", "u : m.v; v : u8[];", "u : u8[i: m.u.i];"):
            self.write("m.shape", f"model m {{ {body} }}")
            self.assertIn("above this one", self.shapec("check", "m.shape", status=1).stderr)


class WeightSources(harness.Case):
    def test_each_fault_names_its_cause(self):
        many = ", ".join(f'"k{i}"' for i in range(17))
        for member, message in [
            ("w : f32[i: 48] from(4, 11);", "44 elements, but 'w' has 48"),
            ("w : f32[i: 48] from(h: 48);", "from(4, 12)"),
            ("w : inner from(1);", "for a tensor"),
            ('w : f32[i: 1] raw("Q4_0");', "tensor of u8"),
            ("w : u8[i: 1] raw(4);", 'raw("Q4_0")'),
            ('w : u8[] key("a", 1);', "key("),
            (f"w : inner key({many});", "at most 256 keys"),
        ]:
            self.write("m.shape", f"model inner {{ x : u8[] key({many}); }} model m {{ {member} }}")
            self.assertIn(message, self.shapec("check", "m.shape", status=1).stderr)


if __name__ == "__main__":
    harness.main()
