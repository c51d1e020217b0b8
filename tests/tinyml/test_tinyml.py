"""examples/tinyml, built alone against an installation, with one model after another."""

import shutil
import sys
import unittest

import numpy as np

import every_kernel
import harness

sys.path.append(str(harness.ROOT / "tests" / "cmake"))
import projects  # noqa: E402

EXAMPLE = harness.ROOT / "examples" / "tinyml"


class Example(projects.Project):
    flags = []

    def setUp(self):
        super().setUp()
        self.install()
        self.source = EXAMPLE

    def build_for(self, model):
        self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DTINYML_MODEL={model}", *self.flags)
        self.assertNotIn("warning", self.build())

    def tinyml(self, *arguments, **options):
        return self.command(self.binary / "tinyml", *arguments, **options)

    def outputs_for(self, inputs):
        self.write("in.bin", inputs)
        self.tinyml("in.bin", "out.bin")
        return (self.dir / "out.bin").read_bytes()

    def check_every_kernel(self):
        model = every_kernel.EveryKernel(harness.SEED)
        self.build_for(self.write("every.tflite", model.encode()))
        inputs = model.random.integers(-128, 128, [20, *every_kernel.SHAPE]).astype("int8")
        outputs = np.frombuffer(self.outputs_for(inputs.tobytes()), "int8").reshape(20, -1)
        for values, rest in zip(inputs, outputs):
            for kind, expected in model.answers(values):
                found, rest = np.split(rest, [expected.size])
                self.assertLessEqual(abs(found - expected).max(), 1.05, kind)
            self.assertEqual(rest.size, 0)

    def check_weightless(self):
        self.build_for(self.write("weightless.tflite", every_kernel.weightless().encode()))
        inputs = np.random.default_rng(harness.SEED).integers(-3, 3, every_kernel.SHAPE, "int8")
        self.assertEqual(self.outputs_for(inputs.tobytes()),
                         inputs.argmax(3).astype("<i4").tobytes())

    def check_recorded(self):
        runs = sorted((harness.DATA / "runs").glob("*.inputs.bin"))
        self.assertGreaterEqual(len(runs), 6)
        for inputs in runs:
            name = inputs.name.removesuffix(".inputs.bin")
            with self.subTest(name):
                self.build_for(next(harness.DATA.glob(f"*/{name}")))
                self.assertEqual(self.outputs_for(inputs.read_bytes()),
                                 inputs.with_name(f"{name}.outputs.bin").read_bytes())


class Host(Example):
    flags = ["-DCMAKE_BUILD_TYPE=None",
             f"-DCMAKE_C_FLAGS=-O1 -Wall -Wextra -Wconversion {' '.join(harness.SANITIZERS)}"]

    def test_every_kernel_and_bad_files(self):
        self.check_every_kernel()
        self.write("short.bin", bytes(121))
        self.assertIn("short.bin: it ends within an input",
                      self.tinyml("short.bin", "out.bin", status=1).stderr)
        self.assertIn("absent: No such file", self.tinyml("absent", "out.bin", status=1).stderr)
        self.assertIn("No space left", self.tinyml("in.bin", "/dev/full", status=1).stderr)
        self.assertIn("An input has 120 bytes", self.tinyml(status=2).stderr)
        self.assertNotRegex(self.command("nm", "-u", self.binary / "tinyml").stdout, r"U [mc]alloc")
        self.check_weightless()

    @harness.needs_data
    def test_recorded(self):
        self.check_recorded()


@unittest.skipUnless(shutil.which("arm-none-eabi-gcc") and shutil.which("qemu-system-arm"),
                     "needs arm-none-eabi-gcc and qemu-system-arm")
class CortexM4(Example):
    flags = ["--toolchain", EXAMPLE / "cortex-m4" / "toolchain.cmake"]

    def tinyml(self, *arguments, **options):
        program = shutil.copy(self.binary / "tinyml", self.dir)  # to a path without a space
        return self.command("qemu-system-arm", "-M", "mps2-an386", "-display", "none",
                            "-nic", "none", "-semihosting", "-kernel", program,
                            "-append", " ".join(arguments), timeout=120, **options)

    def test_every_kernel(self):
        self.check_every_kernel()

    @harness.needs_data
    def test_recorded(self):
        self.check_recorded()


if __name__ == "__main__":
    harness.main()
