"""Random chains of view steps, with scale and pad, against NumPy bit for bit.

Each build draws conversions of its own, half of them with `?`. Buffers have exactly their tensors'
sizes, and start dirty. SHAPEC_TEST_COUNT draws more.
"""

import os
import random
import shutil
from pathlib import Path

import chains
import cortex
import harness
import numpy

COUNT = int(os.environ.get("SHAPEC_TEST_COUNT", "0"))
CPU = Path("/proc/cpuinfo").read_text().split() if Path("/proc/cpuinfo").exists() else []
RUNTIME = harness.ROOT / "runtime" / "src"
LIBRARY_FROM_SOURCE = [
    "-O0", "-DSHAPE_VECTOR_BYTES=0", "-I", harness.INCLUDE, "-I", RUNTIME, "-ffunction-sections",
    "-Wl,--gc-sections", *sorted(RUNTIME.glob("copy/*.c")), *sorted(RUNTIME.glob("packed/*.c")),
    *sorted(set(RUNTIME.glob("*.c")) - {RUNTIME / "npy.c"})]
SMALL_CORE = ["-DSHAPE_VECTOR_BYTES=0", "-DSHAPE_SMALL_CORE=1"]


class Build(harness.Case):
    def check(self, count, compiler, *flags, needs=None, runner=(), core=None, dtypes=chains.ANY):
        """Runs natively, under a `runner` that emulates Linux, or on a Cortex-M `core`."""
        for tool in compiler, *runner[:1], *([cortex.EMULATOR] if core else []):
            if not shutil.which(tool):
                self.skipTest(f"needs {tool}")
        if needs and needs not in CPU:
            self.skipTest(f"the processor lacks {needs}")
        rng = random.Random(f"{harness.SEED} {self.id()}")
        conversions = [chains.Conversion(rng, f"k{i}", 0.5 * (i % 2), dtypes)
                       for i in range(COUNT or count)]
        header = self.generate("t", "".join(each.declaration() for each in conversions))
        inputs, answers = zip(*(each.answer() for each in conversions))
        self.write("input", b"".join(inputs))
        self.write("t.c", chains.program(conversions, header))
        if core:
            self.build_for_core(core, compiler, flags)
            self.command(*core.run_command("t"), timeout=120)
        else:
            self.build(compiler, flags, is_cross=bool(runner))
            self.command(*runner, "./t", timeout=120)

        with open(self.dir / "output", "rb") as output:
            for conversion, answer in zip(conversions, answers):
                found = numpy.frombuffer(output.read(answer.nbytes), answer.dtype)
                if found.tobytes() != answer.tobytes():
                    wrong = numpy.flatnonzero(found.view("u1") != answer.view("u1"))
                    first = wrong[0] // answer.itemsize
                    self.fail(f"{found[first]}, not {answer[first]}, at offset {first} of\n"
                              + conversion.declaration() + conversion.c_function(header))

    def compile_program(self, compiler, *flags):
        language = ["-x", "c++", "-std=c++17"] if "++" in compiler else ["-std=c11"]
        self.command(compiler, *language, *harness.WARNINGS, "-I", harness.INCLUDE, *flags, "-c",
                     "t.c")

    def build(self, compiler, flags, is_cross):
        is_sanitized = harness.SANITIZERS[0] in flags
        self.compile_program(compiler, *flags, *([] if is_sanitized else ["-DGUARDED"]))
        library = ["-static", *LIBRARY_FROM_SOURCE] if is_cross else [harness.LIBSHAPE]
        self.command(compiler, *flags, "t.o", *library, "-lm", "-o", "t")

    def build_for_core(self, core, compiler, flags):
        self.compile_program(compiler, *core.flags, *flags)
        self.command(*core.link_command(self.dir, ["t.o", *map(str, LIBRARY_FROM_SOURCE)], "t"))


class Native(Build):
    def test_plans_under_sanitizers(self):
        self.check(40, "gcc", "-O0", "-march=native", *harness.SANITIZERS)

    def test_plain_c(self):
        self.check(30, "gcc", "-O0", "-DSHAPE_VECTOR_BYTES=0")

    def test_dispatch(self):
        self.check(6, "gcc", "-O2")

    def test_sse2(self):
        self.check(8, "gcc", "-O2", "-DSHAPE_DISPATCH=0")

    def test_avx2_where_products_may_fuse(self):
        self.check(10, "gcc", "-O2", "-march=haswell", "-ffp-contract=fast", needs="fma")

    def test_widest_as_cxx_with_clang(self):
        self.check(10, "clang++-19", "-O2", "-march=native", "-ffp-contract=fast")

    def test_kernels_for_small_cores(self):
        self.check(12, "gcc", "-O2", *SMALL_CORE, dtypes=chains.NARROW)


class Cortex(Build):
    def check_core(self, core, *flags):
        self.check(16, cortex.COMPILER, *flags, core=core, dtypes=chains.NARROW)

    def test_m4(self):
        self.check_core(cortex.M4, "-O2", "-ffp-contract=fast")

    def test_m4_for_size(self):
        self.check_core(cortex.M4, "-Os")

    def test_m4_where_unaligned_access_traps(self):
        self.check_core(cortex.M4_ALIGNED, "-O2")

    def test_m0(self):
        self.check_core(cortex.M0, "-O2")

    def test_helium(self):
        self.check_core(cortex.M55, "-O2", "-ffp-contract=fast")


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
