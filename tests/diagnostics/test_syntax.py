"""Slips and comments that the parser once took wrongly."""

import harness


class Syntax(harness.Case):
    def test_a_bracket_before_a_member_is_an_error_there(self):
        for kind in "model", "arena", "kernel":
            for above in "", "a : f32[]; ", "a : ; ":
                for bracket in "([)]":
                    start = f"{kind} m {{ {above}"
                    self.write("m.shape", f"{start}{bracket}x : f32[]; }}")
                    self.assertIn(f"m.shape:1:{len(start) + 1}: error: expected a member",
                                  self.shapec("check", "m.shape", status=1).stderr)

    def test_a_block_comment_across_lines_ends_the_line(self):
        for end in "\n", "\r\n", "\r":
            header = self.generate("m", f"const A = 1; /* x{end}*/ /// about B{end}const B = 2;")
            self.assertRegex(header, r"(?s)define M_A .*about B[^#]*#define M_B ")
        header = self.generate("m", "const A = 1; /* x */ /// about A\nconst B = 2;")
        self.assertRegex(header, r"about A[^#]*#define M_A ")

    def test_a_real_takes_no_part_in_arithmetic(self):
        for source, complaint in (("const A = 2 * 0.5;", "takes no part in arithmetic"),
                                  ("tensor t : u8[] align(1e3 * 2);", "no part in arithmetic"),
                                  ("tensor t : u8[] align(-4.0);", "expected an integer"),
                                  ("tensor t : u8[] align(1e999);", "too large"),
                                  ("tensor t : u8[] align(0.5f);", "malformed")):
            self.write("m.shape", source)
            self.assertIn(complaint, self.shapec("check", "m.shape", status=1).stderr)

    def test_a_range_and_a_hexadecimal_number_are_no_reals(self):
        header = self.generate("m", "const A = 0x1e-5;"
                                    "tensor t : u8[i: 9]; view v = t.slice(i: 1..5);")
        self.assertIn("#define M_A 25", header)
        self.assertIn("#define M_V_DIM_I 4", header)


if __name__ == "__main__":
    harness.main()
