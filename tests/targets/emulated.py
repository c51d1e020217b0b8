"""The tests of the runtime and of generated code, built for other machines and run in qemu-user."""

import os
import re
import shutil
import sys

import harness
import toolchain

TESTS = harness.ROOT / "tests"


class Emulated(toolchain.Target):
    def check(self, triple, emulator, bits=64):
        if not shutil.which(emulator):
            self.skipTest(f"needs {emulator}")
        self.emulator = emulator
        self.use(f"{triple}-gcc", "-static")
        self.command(f"{triple}-ar", "rc", "libshape.a", *self.build_runtime("-O2"))
        self.run_program(*self.build_sample("-O2"))
        for topic in "layout", "dims", "blob", "tensor", "view", "dlpack":
            with self.subTest(topic):
                self.run_unit_tests(TESTS / f"runtime/test_{topic}.c")
        with self.subTest("generated"):
            self.run_generated_tests(bits)
        with self.subTest("copies"):
            names = "random_copies", "reference", "trial"
            self.run_program("-O1", "-I", harness.ROOT / "runtime/src",
                             *(TESTS / f"convert/{name}.c" for name in names), arguments=["1000"])
        self.command(sys.executable, "-B", TESTS / "generated/test_random.py",
                     env={**os.environ, "SHAPEC_CROSS_CC": f"{triple}-gcc -static",
                          "SHAPEC_CROSS_LIBSHAPE": str(self.dir / "libshape.a"),
                          "SHAPEC_CROSS_EMULATOR": emulator})

    def run_program(self, *words, arguments=()):
        # dlpack.h suits every target, but is installed among this machine's headers.
        self.command(*self.compiler, "-w", "-I", self.dir, "-I", TESTS,
                     "-I", toolchain.HERE / "stand_in", "-idirafter", "/usr/include",
                     *words, "libshape.a", "-lm", "-o", "program")
        return self.command(self.emulator, "program", *arguments).stdout

    def run_unit_tests(self, *sources):
        count = sum(source.read_text().count("cmocka_unit_test(") for source in sources)
        self.assertEqual(self.run_program("-O1", *sources).count("passed "), count)

    def run_generated_tests(self, bits):
        folder = TESTS / "generated"
        shape = (folder / "api.shape").read_text()
        sources = {path.name: path.read_text() for path in folder.glob("*.[ch]")
                   if path.stem != "report"}
        if bits == 32:  # such tensors are refused there, as overflow.py shows
            shape = re.sub(r"tensor (ffn|two_gib) .*", "", shape)
            name = "sizes_past_31_bits_are_exact"
            test = rf"(?s)static void {name}.*?\n}}|cmocka_unit_test\({name}\),"
            sources["cases.c"] = re.sub(test, "", sources["cases.c"])
        self.generate("api", shape)
        self.generate("names", (folder / "names.shape").read_bytes())
        paths = [self.write(name, text) for name, text in sources.items()]
        self.run_unit_tests(*(path for path in paths if path.suffix == ".c"))

    def test_aarch64(self):
        self.check("aarch64-linux-gnu", "qemu-aarch64")

    def test_arm(self):
        self.check("arm-linux-gnueabihf", "qemu-arm", bits=32)

    def test_s390x(self):
        self.check("s390x-linux-gnu", "qemu-s390x")


if __name__ == "__main__":
    harness.main()
