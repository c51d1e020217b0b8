"""The programs of examples/camera against NumPy's work on the same images."""

import struct

import harness
import numpy

CAMERA = harness.BUILD / "examples" / "camera" / "camera"
LETTERBOX = CAMERA.with_name("letterbox")
PIXELS = numpy.random.default_rng(harness.SEED).integers(0, 256, (240, 301, 3), dtype=numpy.uint8)
IMAGE = b"P6 # a comment\n301 240\n255\n" + PIXELS.tobytes()


class Camera(harness.Case):
    def test_crops_at_each_corner_and_between(self):
        self.write("in.ppm", IMAGE)
        for top, left in (0, 0), (16, 77), (5, 31):
            crop = PIXELS[top:top + 224, left:left + 224]
            printed = self.command(CAMERA, "in.ppm", top, left, "out.ppm").stdout
            self.assertEqual(printed, "mean red %.2f, green %.2f, blue %.2f\n"
                             % tuple(crop.mean((0, 1))))
            self.assertEqual((self.dir / "out.ppm").read_bytes(),
                             b"P6\n224 224\n255\n" + crop.tobytes())

    def test_refuses_bad_input(self):
        for image, top, cause in [(IMAGE, 17, "no crop"), (IMAGE, -2, "no crop"),
                                  (IMAGE, "x", "no crop"), (IMAGE[:-1], 0, "end early"),
                                  (b"P5 1 1 255 x", 0, "not a binary PPM"),
                                  (b"P6 99999999999999999999 1 255 ", 0, "16384")]:
            self.write("in.ppm", image)
            result = self.command(CAMERA, "in.ppm", top, 0, "out.ppm", status=1)
            self.assertIn(cause, result.stderr)
            self.assertFalse((self.dir / "out.ppm").exists())


def bmp(pixels, bits=24, info_bytes=40, height=None):
    """A BMP file of RGB pixels that are given from the top down."""
    rows = b"".join(row[:, ::-1].tobytes() + bytes(-row.size % 4) for row in pixels[::-1])
    start = 14 + info_bytes
    info = struct.pack("<IiiHHI", info_bytes, pixels.shape[1], height or len(pixels), 1, bits, 0)
    return (struct.pack("<2sIII", b"BM", start + len(rows), 0, start)
            + info.ljust(info_bytes, b"\0") + rows)


class Letterbox(harness.Case):
    def test_centres_and_normalises_any_size_that_fits(self):
        mean = numpy.float32([0.485, 0.456, 0.406])
        deviation = numpy.float32([0.229, 0.224, 0.225])
        generator = numpy.random.default_rng(harness.SEED)
        sizes = [(640, 640), (360, 640), (639, 427), (1, 1), (5, 62), (0, 7),
                 generator.integers(1, 641, 2)]
        for number, (height, width) in enumerate(sizes):
            pixels = generator.integers(0, 256, (height, width, 3), dtype=numpy.uint8)
            self.write("in.bmp", bmp(pixels, info_bytes=[40, 124][number % 2]))
            self.command(LETTERBOX, "in.bmp", "out.npy")

            colours = pixels.astype(numpy.float32) * (1 / (255 * deviation)) + -mean / deviation
            top, left = (640 - height) // 2, (640 - width) // 2
            expected = numpy.zeros((3, 640, 640), numpy.float32)
            expected[:, top:top + height, left:left + width] = colours.transpose(2, 0, 1)
            found = numpy.load(self.dir / "out.npy")
            self.assertEqual(found.dtype, expected.dtype)
            numpy.testing.assert_array_equal(found, expected)

    def test_refuses_bad_input(self):
        for image, cause in [(bmp(PIXELS)[:-1], "end early"), (IMAGE, "not a"), (b"BM", "not a"),
                             (bmp(PIXELS, bits=32), "24 bits"), (bmp(PIXELS, height=-240), "top"),
                             (bmp(numpy.zeros((2, 641, 3), numpy.uint8)), "larger")]:
            self.write("in.bmp", image)
            self.assertIn(cause, self.command(LETTERBOX, "in.bmp", "out.npy", status=1).stderr)
            self.assertFalse((self.dir / "out.npy").exists())


if __name__ == "__main__":
    harness.main()
