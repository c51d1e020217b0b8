"""examples/camera against NumPy's slice of the same image."""

import harness
import numpy

CAMERA = harness.BUILD / "examples" / "camera" / "camera"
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


if __name__ == "__main__":
    harness.main()
