"""What a C compiler must accept, refuse and not optimise away in generated headers."""

import re
import signal
from pathlib import Path

import harness

HERE = Path(__file__).parent
SYSTEM_HEADERS = "".join(f"#include <{name}.h>\n" for name in """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign
    stdarg stdbool stddef stdint stdio stdlib string time wchar wctype unistd fcntl pthread
    sys/types sys/stat sys/sysmacros""".split())
PAIR = "tensor a : f32[o: 2, i: 3];\ntensor b : a order(i, o);\n"


class Compiling(harness.Case):
    def test_headers_are_silent_after_every_standard_header(self):
        for name in ("api", "names"):
            self.generate(name, (HERE / f"{name}.shape").read_bytes())
        source = SYSTEM_HEADERS + '#include "api.shape.h"\n#include "names.shape.h"\n'
        for compiler, standard in (("gcc", "gnu11"), ("clang-19", "c11"), ("g++", "gnu++11"),
                                   ("clang++-19", "c++11")):
            with self.subTest(compiler):
                self.compile(source, f"-std={standard}", "-pedantic-errors", "-D_GNU_SOURCE",
                             compiler=compiler, link=False)

    def test_the_wrong_type_or_a_write_to_const_does_not_compile(self):
        self.generate("m", PAIR)
        for body, complaint in (("m_a_get(b, 0, 0)", "incompatible"), ("*m_b_at(b, 0, 0)", "const"),
                                ("m_b_get(b, 0)", "too few")):
            source = f'#include "m.shape.h"\nfloat f(const m_b *b) {{ return {body}; }}\n'
            for compiler in ("gcc", "clang-19"):
                result = self.compile(source, compiler=compiler, link=False, status=1)
                self.assertIn(complaint, result.stderr)

    def test_fixed_types_need_nothing_linked(self):
        self.generate("m", PAIR + "view row = a.at(o: ?);\nblob p : a;\n")
        self.write("alone.c", """#include "m.shape.h"
            int main(void) {
              static m_p p;
              m_row_set(m_row_of(m_a_wrap(&p.diff, 24), 1), 2, -3);
              m_p_update(&p, 1);
              return (int)m_a_get(&p.data, 1, 2) + m_a_generic(&p.data).layout.rank;
            }""")
        self.command("gcc", "-I", harness.INCLUDE, "alone.c", "-o", "alone")
        self.command("./alone", status=5)

    def test_checks_follow_ndebug_and_shape_checks(self):
        self.generate("m", PAIR)
        source = '#include "m.shape.h"\nint main(void) { return (int)m_a_offset(1, 3); }\n'
        for flags in ([], ["-DNDEBUG", "-DSHAPE_CHECKS=1"]):
            result = self.run_program(source, *flags, status=-signal.SIGABRT)
            self.assertEqual(result.stderr, "m_a: index 3 is out of range for axis i of extent 3\n")
        for flags in (["-DNDEBUG"], ["-DSHAPE_CHECKS=0"]):
            self.run_program(source, *flags, status=6)
        self.run_program(source, "-ffreestanding", status=-signal.SIGILL)

    def test_types_that_share_bytes_survive_the_optimiser(self):
        self.generate("m", "tensor f : f32[i: 4]; tensor n : i32[i: 4]; tensor q : f32[i: ?];")
        self.write("kernel.c", """#include "m.shape.h"
            int32_t mix(m_f *f, m_n *n, const m_q *q) {
              m_n_set(n, 1, 7);
              m_f_set(f, 1, 1.0F);
              int32_t first = m_n_get(n, 1);
              m_q_set(q, 1, 2.0F);
              return m_n_get(n, 1) - first;
            }\n""")
        source = """#include "m.shape.h"
            int32_t mix(m_f *f, m_n *n, const m_q *q);
            int main(void) {
              static int32_t memory[4];
              void *volatile hidden = memory;
              m_q q = {m_f_data(m_f_wrap(hidden, 16)), 4, false};
              return mix(m_f_wrap(hidden, 16), m_n_wrap(hidden, 16), &q) != 0x800000;
            }\n"""
        self.run_program(source, "kernel.c", "-O3", "-flto", "-DNDEBUG")
        self.run_program(source, "kernel.c", "-O3", "-flto", "-fuse-ld=lld-19", "-DNDEBUG",
                         compiler="clang-19")

    def test_files_of_one_name_can_be_included_together(self):
        self.generate("a/m", "tensor x : f32[i: 2];")
        self.generate("b/m", "tensor y : f32[i: 3];")
        self.run_program('#include "a/m.shape.h"\n#include "b/m.shape.h"\n#include "a/m.shape.h"\n'
                         "int main(void) { return M_X_COUNT + M_Y_COUNT; }\n", status=5)

    def test_imports_keep_their_prefix_and_a_stale_one_is_caught(self):
        self.generate("lib/base", "prefix lib; const N = 3; tensor vec : f32[i: N];")
        self.generate("top", 'import "lib/base.shape"; model m { v : vec; w : f32[i: N + 1]; }')
        source = ('#include "top.shape.h"\n'
                  "int main(void) { top_m m; lib_vec *v = &m.v; return sizeof m + sizeof *v; }\n")
        self.run_program(source, status=40)
        self.generate("lib/base", "prefix lib; /// Three.\nconst N = 0x3; tensor vec : f32[i: N];")
        self.run_program(source, status=40)
        self.generate("lib/base", "prefix lib; const N = 3; tensor vec : i32[i: N];")
        self.assertIn("lib/base.shape.h has other layouts",
                      self.compile(source, link=False, status=1).stderr)

    def test_an_older_runtime_is_refused(self):
        self.generate("m", PAIR)
        self.write("old/shape/shape.h", f'#include "{harness.INCLUDE}/shape/shape.h"\n'
                   "#undef SHAPE_RUNTIME_VERSION\n#define SHAPE_RUNTIME_VERSION 0\n")
        result = self.command("gcc", "-Iold", "-I", harness.INCLUDE, "-fsyntax-only", "-xc",
                              "m.shape.h", status=1)
        self.assertIn("needs a newer shapec runtime", result.stderr)

    def test_every_generated_name_is_guarded_against_collision(self):
        source = (HERE / "golden" / "kinds.shape").read_text()
        header = re.sub(r"/\*.*?\*/", "", self.generate("kinds", source), flags=re.S)
        header = re.sub(r"_[0-9a-f]{16}\b", "", header)  # no user's name meets a hash by chance
        names = set(re.findall(r"\b(?:kinds|KINDS)_(\w+)", header))
        self.assertGreater(len(names), 100)
        for name in sorted(names - set(re.findall(r"^\w+ (\w+)", source, flags=re.M))):
            rival = f"const {name} = 0;" if name.isupper() else f"convert {name} : image -> image;"
            if re.search("_dim_|_fits$", name):  # these were added later, and so yield
                header = self.generate("kinds", source + rival)
                self.assertEqual(re.findall(rf"(\w+) kinds_{name}\(", header), ["void"], name)
                continue
            self.write("kinds.shape", source + rival)
            self.assertIn("would generate the C name",
                          self.shapec("check", "kinds.shape", status=1).stderr, name)


if __name__ == "__main__":
    harness.main()
