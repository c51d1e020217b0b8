"""Generated conversions against the reference, with each compiler and vector width.

Every kernel is tried in each build, along with random conversions of that build's own.
SHAPEC_SEED draws others, and SHAPEC_TEST_COUNT more of them.
"""

import json
import os
import shutil
from pathlib import Path

import harness
import programs

SEED = str(harness.SEED)
COUNT = int(os.environ.get("SHAPEC_TEST_COUNT", "6"))
CPU = Path("/proc/cpuinfo").read_text().split() if Path("/proc/cpuinfo").exists() else []


class Build(harness.Case):
    def check(self, compiler, *flags, runner=(), dtypes=programs.DTYPES, needs=None, every=3,
              chosen=programs.KERNELS):
        if not shutil.which(compiler):
            self.skipTest(f"needs {compiler}")
        if needs and needs not in CPU:
            self.skipTest(f"{harness.LACKS} {needs}")
        seed = SEED + self.id().split(".")[-1]
        conversions = chosen + list(programs.random_conversions(seed, COUNT, dtypes))
        self.generate("t", programs.shape_source(conversions))
        tensors = json.loads(self.shapec("describe", "--json", "t.shape").stdout)["tensors"]
        shift = sum(seed.encode())
        in_parts = [(i + shift) % every == 0 for i in range(len(conversions))]
        source = self.write("t.c", programs.program(tensors, in_parts))
        includes = ["-I", harness.INCLUDE, "-I", harness.ROOT / "tests"]
        language = ["-x", "c++", "-std=c++11"] if "++" in compiler else ["-std=c11"]
        self.command(compiler, *language, *harness.WARNINGS, *includes, *flags, "-c", source,
                     timeout=120)
        if runner:
            layouts = sorted((harness.ROOT / "runtime/src").glob("*.c"))
            rest = [*includes, "-static", "-ffunction-sections", "-Wl,--gc-sections",
                    *programs.SUPPORT, *layouts]
        else:
            rest = [harness.BUILD / "tests/convert/libconvert_trial.a", harness.LIBSHAPE]
        self.command(compiler, *flags, "t.o", *rest, "-lm", "-o", "t")
        self.assertEqual(self.command(*runner, "./t").stdout, f"{len(conversions)} passed\n")


class Native(Build):
    def test_baseline(self):
        self.check("gcc", "-O2")

    def test_avx2(self):
        self.check("gcc", "-O2", "-march=haswell", needs="avx2")

    def test_widest(self):
        self.check("gcc", "-O2", "-march=native")

    def test_widest_as_cxx_with_clang(self):
        self.check("clang++-19", "-O2", "-march=native")

    def test_sanitizers(self):
        self.check("gcc", "-O0", "-march=native", *harness.SANITIZERS)

    def test_threads_share_no_byte(self):
        self.check("gcc", "-O0", "-march=native", "-fsanitize=thread", "-DTHREADS=3", every=1)

    def test_corners(self):
        self.check("gcc", "-O0", "-march=native", *harness.SANITIZERS, every=2,
                   chosen=programs.CORNERS * 2)

    def test_plain_c(self):
        self.check("gcc", "-Os", "-DSHAPE_VECTOR_BYTES=0")

    def test_tcc(self):
        self.check("tcc")

    def test_describe_shows_each_choice(self):
        self.write("t.shape", programs.shape_source(programs.KERNELS))
        plans = self.shapec("describe", "t.shape").stdout.split("convert k")[1:]
        self.assertEqual(len(plans), len(programs.KERNELS))
        for plan, (_, _, words) in zip(plans, programs.KERNELS):
            self.assertIn(words, plan)

    def test_nothing_is_linked(self):
        self.generate("t", programs.shape_source(programs.KERNELS[::4]))
        uses = ", ".join(f"(void (*)(void))t_k{i}" for i in range(len(programs.KERNELS[::4])))
        self.write("t.c", f'#include "t.shape.h"\nvoid (*uses[])(void) = {{{uses}}};\n')
        self.command("gcc", "-O0", "-DNDEBUG", "-fno-stack-protector", "-I", harness.INCLUDE, "-c",
                     "t.c")
        needed = set(self.command("nm", "-u", "t.o").stdout.split()) - {"U"}
        self.assertLessEqual(needed, {"memcpy", "memset"})

    def test_shares_of_static_tensors_draw_no_warning(self):
        small = [("f32[a: 9] block(a: 2)", "f32[a: 9]"), ("f32[a: 2] strides(a: 4)", "f32[a: 2]"),
                 ("u8[a: 2]", "u8[a: 2] block(a: 128)"), ("f32[a: 4, b: 4]", "f16[b: 4, a: 4]"),
                 ("f32[a: 8, b: 2]", "f32[b: 2, a: 8]")]
        self.generate("t", programs.shape_source(small))
        self.write("t.c", '#include "t.shape.h"\n' + "".join(
            f"t_d{i} dst{i};\nt_s{i} src{i};\n"
            f"void run{i}(int part, int parts) {{ t_k{i}_part(&dst{i}, &src{i}, part, parts); }}\n"
            for i in range(len(small))))
        for target in "-DNDEBUG", "-DSHAPE_VECTOR_BYTES=0":
            self.command("gcc", "-O3", target, *harness.WARNINGS, "-I", harness.INCLUDE, "-c",
                         "t.c")


class Slow(Build):
    def test_optimised_sanitizers(self):
        self.check("gcc", "-O2", "-march=native", *harness.SANITIZERS)

    def test_optimised_with_only_undefined_behaviour_checked(self):
        self.check("gcc", "-O2", "-march=native", "-fsanitize=undefined")

    def test_optimised_sanitizers_with_clang(self):
        self.check("clang-19", "-O1", "-fsanitize=undefined", "-fsanitize-trap=undefined")

    def test_ssse3_in_intel_syntax(self):
        self.check("gcc", "-O3", "-march=nehalem", "-masm=intel", needs="sse4_2")

    def test_avx512_without_byte_permutes(self):
        self.check("g++", "-O3", "-march=skylake-avx512", needs="avx512bw")

    def test_neon(self):
        self.check("aarch64-linux-gnu-gcc", "-O2", runner=["qemu-aarch64"])

    def test_neon_of_32_bits(self):
        self.check("arm-linux-gnueabihf-gcc", "-O2", "-mfpu=neon", runner=["qemu-arm"],
                   dtypes=[dtype for dtype in programs.DTYPES if dtype not in ("i64", "u64")])

    def test_big_endian(self):
        self.check("s390x-linux-gnu-gcc", "-O2", runner=["qemu-s390x"])


if __name__ == "__main__":
    harness.main()
