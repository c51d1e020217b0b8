"""Open constants across files, under -D, and in the other commands."""

import json

import harness

SIZES = "const DIM = ?;\nconst HEADS = ?;\nconst HEAD = DIM / HEADS;\n"


class Language(harness.Case):
    def errors(self, text, *flags):
        self.write("net.shape", text)
        return self.shapec("check", "net.shape", *flags, status=1).stderr

    def test_the_declaring_file_names_the_sizes(self):
        self.generate("base", SIZES + "model layer { v : f32[i: DIM]; }")
        self.generate("top", 'import "base.shape";\nconst TWICE = 2 * HEAD;\n'
                      "model all { layers[2] : layer; w : f32[i: TWICE + layer.v.i]; }")
        source = """#include "top.shape.h"
            int main(void) {
              const base_sizes sizes = {6, 2};
              size_t bytes = 0;
              return top_all_bytes(&bytes, &sizes) ? 1 : (int)bytes;
            }\n"""
        self.run_program(source, status=4 * (12 + 6 + 6))
        self.shapec("base.shape", "-o", "base.shape.h", "-DDIM=0")
        self.assertIn("has other layouts", self.compile(source, link=False, status=1).stderr)

    def test_open_constants_of_two_files_cannot_meet(self):
        self.write("a.shape", "const A = ?;")
        self.write("b.shape", "const B = ?;")
        for second in 'import "b.shape";', "const C = ?;":
            self.assertRegex(self.errors(f'import "a.shape";\n{second}'),
                             "net.shape:2:.* must be declared in one file")

    def test_what_d_makes_impossible_is_an_error_at_its_line(self):
        for line, flags, message in (
                ("", ["-DDIM=7", "-DHEADS=2"], "3:18: error: 7 / 2 leaves a remainder"),
                ("", ["-DHEADS=0"], "3:18: error: division by zero"),
                ("", ["-DDIM=8", "-DHEADS=2", "-DHEAD=5"], "3:7: error: -D fixes 'HEAD' at 5"),
                ("tensor t : u8[i: DIM - 9];", ["-DDIM=8"], "4:18: error: an extent must be 0"),
                ("tensor t : u8[i: DIM, j: DIM];", [f"-DDIM={2**31}"],
                 "4:8: error: 't' is too large"),
                ("tensor t : u8[i: DIM];\nview v = t.slice(i: 2..9);", ["-DDIM=8"],
                 "5:21: error: 2..9 is out of range for axis 'i' of extent 8")):
            self.assertIn(message, self.errors(SIZES + line, *flags))

    def test_a_field_is_a_safe_c_name(self):
        self.generate("net", "const INT = ?; const Errno = ?; tensor t : u8[i: INT + Errno];")
        self.compile('#include <errno.h>\n#include "net.shape.h"\n'
                     "net_sizes sizes = {.int_ = 1, .errno_ = 2};\n", link=False)

    def test_the_names_of_open_declarations_are_guarded_against_collision(self):
        source = SIZES + "tensor t : u8[];\nmodel m { v[2] : f32[i: DIM]; }\nblob b : m;\n"
        for name in "sizes m_bytes m_init m_init_const m_bind b_bytes b_init b_update".split():
            self.assertIn(f"would generate the C name 'net_{name}'",
                          self.errors(f"{source}convert {name} : t -> t;"))
        self.generate("net", "model m { v : u8[]; }\ntensor m_bind : u8[];\ntensor sizes : u8[];")

    def test_a_pad_may_start_at_an_open_constant(self):
        shapes = SIZES + ("tensor a : u8[i: 2];\ntensor b : i16[i: 6];\n"
                          "convert k pad(i: HEAD - 1) : a -> b;")
        source = """#include "net.shape.h"
            #include <stdio.h>
            int main(void) {
              const net_sizes all[] = {{8, 2}, {8, 8}, {12, 2}, {0, 2}, {8, 3}};
              for (int i = 0; i < 5; i++) {
                const net_a a = {{1, 2}};
                net_b b = {{0}};
                shape_status status = net_k(&b, &a, &all[i], 9);
                for (int j = 0; j < 6; j++) printf("%d", b.data[j]);
                printf("%s ", status == SHAPE_MISMATCH ? "M" : status ? "R" : "");
              }
            }\n"""
        for flags, wanted in (([], "999129 129999 000000R 000000R 000000M"),
                              (["-DDIM=8", "-DHEADS=2"], "999129 000000M 000000M 999129 000000M")):
            self.generate("net", shapes, *flags)
            self.assertEqual(self.run_program(source).stdout.strip(), wanted)
        self.assertIn("too short for", self.errors(shapes, "-DHEAD=6"))

    def test_a_stride_past_32_bits_draws_no_warning_on_a_small_target(self):
        self.generate("net", """tensor a : ?[h: ?, w: 32] strides(h: 4294967296, w: 1);
            tensor b : a type(q4_0);  tensor c : a type(u8);
            view row = b.at(h: ?);  view up = a.flip(h);  view far = c.every(h: 2).at(h: ?);
            tensor plane : u8[h: ?, w: ?] strides(h: ?, w: 1);  view any : plane = c;""")
        self.compile('#include "net.shape.h"\n', "-m32", "-ffreestanding", link=False)

    def test_pack_refuses_an_open_model_even_when_all_is_fixed(self):
        self.write("net.shape", "const N = ?;\nmodel m { v : f32[i: N]; }")
        for command in "pack", "unpack":
            result = self.shapec(command, "net.shape", "m", "x", "-o", "out", "-DN=2", status=1)
            self.assertIn("'m' is open", result.stderr)

    def test_descriptions_leave_unknown_what_is_open(self):
        self.write("net.shape", SIZES + "model m { blk[HEADS] : ?[o: HEAD, i: DIM]; }")
        described = json.loads(self.shapec("describe", "--json", "net.shape", "-DDIM=8").stdout)
        model = described["models"][0]
        self.assertIsNone(model["bytes"])
        self.assertEqual([model["leaves"][0][name] for name in ("key", "dtype", "shape", "offset")],
                         ["blk.?", None, [None, 8], None])
        table = self.shapec("describe", "net.shape", "-DDIM=8").stdout
        self.assertIn("DIM = ?, fixed at 8\nconst HEADS = ?\nconst HEAD = DIM / HEADS\n", table)
        self.assertRegex(table, r"blk\[HEADS\] +\?\[o: HEAD, i: 8\]")

    def test_a_long_chain_of_views_stays_right(self):
        views = "".join(f"view v{n + 1} = v{n}.every(i: STEP).flip(i).slice(i: 1..);\n"
                        for n in range(600))
        self.write("net.shape", f"const N = ?; const STEP = ?; tensor v0 : u8[i: N];\n{views}")
        self.shapec("check", "net.shape")
        described = self.shapec("describe", "--json", "net.shape", "-DN=1000", "-DSTEP=1").stdout
        self.assertEqual(json.loads(described)["tensors"][100]["axes"][0]["extent"], 900)

    def test_sizes_that_grow_without_bound_are_refused_quickly(self):
        doubling = "".join(f"const A{n + 1} = A{n} * A{n} + 1;\n" for n in range(40))
        self.assertIn("at most 64 products and 1000 terms", self.errors("const A0 = ?;" + doubling))
        product = " * ".join(f"(B{n} + 1)" for n in range(40))
        constants = "".join(f"const B{n} = ?;" for n in range(40))
        self.assertIn("at most 64 products", self.errors(f"{constants} const C = {product};"))


if __name__ == "__main__":
    harness.main()
