"""Images and packed source on a big-endian machine, on Windows and with no C library."""

import harness
from packing import SAMPLE_VALUES, SHOW_SAMPLE, PackCase

RUNTIME = harness.ROOT / "runtime" / "src"
SOURCES = [*RUNTIME.glob("*.c"), *RUNTIME.glob("image/*.c"), *RUNTIME.glob("file/*.c")]
FLAGS = ["-std=c11", *harness.WARNINGS, "-I", harness.INCLUDE]
PROGRAM = SHOW_SAMPLE + r"""
int main(void) {
  const sample_sample *m;
  shape_file file;
  return show(sample_sample_packed) ||
         sample_sample_map(&m, &file, "sample.image") != SHAPE_IMAGE_BYTE_ORDER ||
         sample_sample_save(sample_sample_packed, "big.image") ||
         sample_sample_map(&m, &file, "big.image") || shape_image_verify(file.data, file.bytes) ||
         show(m);
}
"""


class Targets(PackCase):
    def setUp(self):
        super().setUp()
        self.prepare_sample()
        self.write("main.c", PROGRAM)

    def test_big_endian(self):
        self.command("s390x-linux-gnu-gcc", *FLAGS, "-static", "main.c", "packed.c", *SOURCES)
        self.assertEqual(self.command("qemu-s390x", "a.out").stdout, 2 * SAMPLE_VALUES)
        refusal = self.shapec("unpack", "sample.shape", "sample", "big.image", "-o", "w", status=1)
        self.assertIn("other byte order", refusal.stderr)

    def test_windows_links(self):
        self.command("x86_64-w64-mingw32-gcc", *FLAGS, "main.c", "packed.c", *SOURCES)
        self.assertEqual((self.dir / "a.exe").read_bytes()[:2], b"MZ")

    def test_freestanding_opens_and_verifies(self):
        self.command("arm-none-eabi-gcc", *FLAGS, "-mcpu=cortex-m0", "-Os", "-ffreestanding",
                     "-nostdlib", "-r", "packed.c", *RUNTIME.glob("image/*.c"), "-o", "all.o")
        symbols = [line.split()[-2:] for line in self.command("nm", "all.o").stdout.splitlines()]
        self.assertIn(["T", "shape_image_open"], symbols)
        self.assertIn(["T", "shape_image_verify"], symbols)
        self.assertLessEqual({name for kind, name in symbols if kind == "U"},
                             {"memcpy", "memset", "__aeabi_lmul"})


if __name__ == "__main__":
    harness.main()
