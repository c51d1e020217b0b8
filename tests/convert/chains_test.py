"""Random chains of view steps, with scale and pad, against NumPy bit for bit.

Each build draws conversions of its own, half of them with `?`. Buffers have exactly their tensors'
sizes, and start dirty. SHAPEC_TEST_COUNT draws more.
"""

import os
import random
import shutil
from pathlib import Path

import chains
import harness
import numpy

COUNT = int(os.environ.get("SHAPEC_TEST_COUNT", "0"))
CPU = Path("/proc/cpuinfo").read_text().split() if Path("/proc/cpuinfo").exists() else []
RUNTIME = harness.ROOT / "runtime" / "src"


class Build(harness.Case):
    def check(self, count, compiler, *flags, needs=None, runner=()):
        if not shutil.which(compiler):
            self.skipTest(f"needs {compiler}")
        if needs and needs not in CPU:
            self.skipTest(f"the processor lacks {needs}")
        rng = random.Random(f"{harness.SEED} {self.id()}")
        conversions = [chains.Conversion(rng, f"k{i}", 0.5 * (i % 2))
                       for i in range(COUNT or count)]
        header = self.generate("t", "".join(each.declaration() for each in conversions))
        inputs, answers = zip(*(each.answer() for each in conversions))
        self.write("input", b"".join(inputs))
        self.build(chains.program(conversions, header), compiler, flags, is_cross=bool(runner))
        self.command(*runner, "./t")

        with open(self.dir / "output", "rb") as output:
            for conversion, answer in zip(conversions, answers):
                found = numpy.frombuffer(output.read(answer.nbytes), answer.dtype)
                if found.tobytes() != answer.tobytes():
                    wrong = numpy.flatnonzero(found.view("u1") != answer.view("u1"))
                    first = wrong[0] // answer.itemsize
                    self.fail(f"{found[first]}, not {answer[first]}, at offset {first} of\n"
                              + conversion.declaration() + conversion.c_function(header))

    def build(self, source, compiler, flags, is_cross):
        self.write("t.c", source)
        language = ["-x", "c++", "-std=c++17"] if "++" in compiler else ["-std=c11"]
        self.command(compiler, *language, *harness.WARNINGS, "-I", harness.INCLUDE, *flags, "-c",
                     "t.c")
        library = [harness.LIBSHAPE]
        if is_cross:
            library = ["-static", "-O0", "-DSHAPE_VECTOR_BYTES=0", "-I", harness.INCLUDE, "-I",
                       RUNTIME, "-ffunction-sections", "-Wl,--gc-sections",
                       *sorted(RUNTIME.glob("*.c")), *sorted(RUNTIME.glob("copy/*.c")),
                       *sorted(RUNTIME.glob("packed/*.c"))]
        self.command(compiler, *flags, "t.o", *library, "-lm", "-o", "t")


class Native(Build):
    def test_plans_under_sanitizers(self):
        self.check(80, "gcc", "-O0", "-march=native", *harness.SANITIZERS)

    def test_plain_c(self):
        self.check(60, "gcc", "-O0", "-DSHAPE_VECTOR_BYTES=0")

    def test_dispatch(self):
        self.check(6, "gcc", "-O2")

    def test_sse2(self):
        self.check(8, "gcc", "-O2", "-DSHAPE_DISPATCH=0")

    def test_avx2_where_products_may_fuse(self):
        self.check(10, "gcc", "-O2", "-march=haswell", "-ffp-contract=fast", needs="fma")

    def test_widest_as_cxx_with_clang(self):
        self.check(10, "clang++-19", "-O2", "-march=native", "-ffp-contract=fast")


class Slow(Build):
    def test_widest(self):
        self.check(40, "gcc", "-O3", "-march=native", "-ffp-contract=fast")

    def test_plain_c_where_products_may_fuse(self):
        self.check(40, "gcc", "-O3", "-mfma", "-DSHAPE_VECTOR_BYTES=0", "-ffp-contract=fast",
                   needs="fma")

    def test_each_path_of_the_dispatch(self):
        self.check(20, "gcc", "-O2")
        native = (self.dir / "output").read_bytes()
        for processor in "core2duo", "Haswell":
            self.command("qemu-x86_64", "-cpu", processor, "./t")
            self.assertEqual((self.dir / "output").read_bytes(), native, processor)

    def test_neon(self):
        self.check(40, "aarch64-linux-gnu-gcc", "-O2", "-ffp-contract=fast",
                   runner=["qemu-aarch64"])


if __name__ == "__main__":
    harness.main()
