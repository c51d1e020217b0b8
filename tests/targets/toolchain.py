"""Compiles the runtime and the sample of every declaration for one target, with no word said."""

import shutil
import sys
from pathlib import Path

import numpy as np

import harness

HERE = Path(__file__).parent
SOURCES = sorted((harness.ROOT / "runtime/src").rglob("*.c"))
LITTLE = f"-DPACKED_LITTLE={int(sys.byteorder == 'little')}"


class Target(harness.Case):
    def use(self, compiler, *flags):
        if not shutil.which(compiler):
            self.skipTest(f"needs {compiler}")
        language = ["-xc++", "-std=c++11"] if "++" in compiler else ["-std=c11"]
        self.compiler = [compiler, *language, *harness.WARNINGS, "-I", harness.INCLUDE, *flags]

    def cc(self, *words):
        result = self.command(*self.compiler, "-I", self.dir, *words)
        self.assertEqual(result.stdout + result.stderr, "")

    def build_runtime(self, *flags):
        """Returns the object files."""
        objects = [f"{source.parent.name}_{source.stem}.o" for source in SOURCES]
        for source, name in zip(SOURCES, objects):
            self.cc(*flags, "-c", source, "-o", name)
        return objects

    def build_sample(self, *flags):
        """Returns the object files."""
        self.generate("every", (HERE / "every.shape").read_bytes(), LITTLE)
        np.save(self.dir / "weight.npy", np.arange(6).reshape(2, 3) + 0.5)
        np.save(self.dir / "bias.npy", np.array([0x0102030405060708, -2]))
        for output in "packed.c", "packed.image":
            self.shapec("pack", "every.shape", "dense", "weight.npy", "bias.npy", LITTLE,
                        "-o", output)
        self.cc(*flags, "-c", HERE / "every.c", "packed.c")
        return ["every.o", "packed.o"]
