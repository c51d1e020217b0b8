"""examples/mnist, against the logits that onnxruntime recorded."""

import json

import harness
import numpy as np

PROGRAM = harness.BUILD / "examples" / "mnist" / "mnist"


@harness.needs_data
class Mnist(harness.Case):
    def test_all_samples(self):
        folder = harness.DATA / "mnist" / "samples"
        classes = json.loads((folder / "classes.json").read_text())
        self.assertEqual(len(classes), 13)
        paths = [folder / f"{name}_input.npy" for name in classes]
        lines = self.command(PROGRAM, *paths).stdout.splitlines()
        for i, (name, known) in enumerate(classes.items()):
            recorded = np.load(folder / f"{name}_logits.npy").ravel()
            self.assertEqual(lines[2 * i], f"{paths[i]}: {known['argmax']}")
            np.testing.assert_allclose(np.array(lines[2 * i + 1].split(), float), recorded, rtol=0,
                                       atol=1e-4 * recorded.max())

    def test_it_has_no_heap(self):
        self.assertNotRegex(self.command("nm", PROGRAM).stdout, "alloc")

    def test_other_pictures_are_refused(self):
        picture = np.zeros((28, 28), "f4")
        for array in [picture.astype("i4"), picture[1:], np.stack([picture] * 2), picture.T]:
            np.save(self.dir / "a.npy", array)
            self.assertIn("a.npy: not an", self.command(PROGRAM, "a.npy", status=1).stderr)


if __name__ == "__main__":
    harness.main()
