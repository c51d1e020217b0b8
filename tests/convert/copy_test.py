"""shape_copy built in other ways than the library is: under sanitizers, and for other targets."""

import shutil

import harness
import programs

RUNTIME = harness.ROOT / "runtime" / "src"
SOURCES = [programs.HERE / "random_copies.c", *programs.SUPPORT,
           *sorted(set(RUNTIME.glob("*.c")) - {RUNTIME / "npy.c"}),
           *sorted(RUNTIME.glob("copy/*.c")), *sorted(RUNTIME.glob("packed/*.c"))]


class Build(harness.Case):
    def check(self, count, compiler, *flags, runner=()):
        if not shutil.which(compiler):
            self.skipTest(f"needs {compiler}")
        self.command(compiler, "-std=c11", *harness.WARNINGS, *flags, "-I", harness.INCLUDE, "-I",
                     RUNTIME, "-I", harness.ROOT / "tests", *SOURCES, "-lm", "-o", "copies")
        printed = self.command(*runner, "./copies", count).stdout
        self.assertRegex(printed, "^0 failures")
        return printed


class Native(Build):
    def test_sanitizers(self):
        self.check(1200, "gcc", "-O0", *harness.SANITIZERS)


class Slow(Build):
    def test_clang(self):
        self.check(20000, "clang-19", "-O2")

    def test_neon(self):
        printed = self.check(3000, "aarch64-linux-gnu-gcc", "-O2", "-static",
                             runner=["qemu-aarch64"])
        self.assertIn("up to 16 bytes", printed)

    def test_big_endian(self):
        self.check(1500, "s390x-linux-gnu-gcc", "-O2", "-static", runner=["qemu-s390x"])

    def test_processors_with_less(self):
        self.check(1, "gcc", "-O1")
        for processor, width in ("core2duo", 16), ("Haswell", 32):
            printed = self.command("qemu-x86_64", "-cpu", processor, "./copies", 500).stdout
            self.assertEqual(printed, f"0 failures, with vectors of up to {width} bytes\n")


if __name__ == "__main__":
    harness.main()
