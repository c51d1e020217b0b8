"""examples/firmware, built alone against an installation and run on the emulated board."""

import re
import shutil
import unittest

import numpy as np

import harness
import projects

WAYS = {"level": (1, 0), "upright": (0, 1), "rising": (1, 1), "falling": (1, -1)}


def scores(down, across, filters, dense):
    h, w = np.mgrid[1:19, 1:19]
    image = 160 * ((h * down + w * across) % 5 == 0) + (h * 37 + w * w * 11) % 64
    patches = np.lib.stride_tricks.sliding_window_view(image, (3, 3))
    edges = np.einsum("hwyx,fyx->fhw", patches, filters).clip(0)
    return np.einsum("fhw,kfhw->k", edges.reshape(4, 8, 2, 8, 2).max(axis=(2, 4)), dense)


@unittest.skipUnless(shutil.which("arm-none-eabi-gcc") and shutil.which("qemu-system-arm"),
                     "needs arm-none-eabi-gcc and qemu-system-arm")
class Firmware(projects.Project):
    def run_on_board(self, *flags):
        self.install()
        self.source = harness.ROOT / "examples/firmware"
        self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}", *flags)
        self.assertNotRegex(self.build(), "warning|Assembler messages")
        log = self.build("--target", "run", timeout=60)
        weights = [np.load(self.binary / f"{name}.npy") for name in ("filters", "dense")]
        for name, way in WAYS.items():
            numbers = " ".join(str(int(score)) for score in scores(*way, *weights))
            self.assertIn(f"scores {numbers}: {name}\n", log)
        return log

    def test_reports_what_it_uses(self):
        log = self.run_on_board()
        print(log[log.index("flash:"):])
        flash, ram, stack = map(int, re.search(
            r"flash: (\d+) bytes.*\nRAM: (\d+) bytes.* stack (\d+)", log).groups())
        table = self.command("arm-none-eabi-size", self.binary / "firmware").stdout
        text, data, bss = map(int, table.splitlines()[1].split()[:3])
        self.assertAlmostEqual(flash, text + data, delta=3)
        self.assertEqual(ram - stack, data + bss)
        self.assertTrue(0 < stack < 1024, stack)

        symbols = self.command("arm-none-eabi-nm", self.binary / "firmware").stdout
        self.assertNotRegex(symbols, "alloc|sbrk| T shape_(?!lines_weights_packed)")
        self.assertLess(data, 1060, "the weights must stay in flash")

    def test_with_index_checks(self):
        self.run_on_board("-DCMAKE_BUILD_TYPE=Debug")


if __name__ == "__main__":
    harness.main()
