"""examples/train: it learns, it refuses bad data, and its weights survive unpack and pack."""

import gzip
import json
import re
import struct
import unittest
from pathlib import Path

import numpy as np

import harness

TRAIN = harness.BUILD / "examples" / "train" / "train"
SHAPE = harness.ROOT / "examples" / "train" / "net.shape"
FASHION = Path("/usr/share/datasets/fashion-mnist")


def idx(array):
    header = struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape)
    return header + array.astype("u1").tobytes()


def accuracy(output):
    return float(re.findall(r"test accuracy ([\d.]+)%", output)[-1])


class Train(harness.Case):
    def setUp(self):
        """A data set whose label is the row that is bright."""
        super().setUp()
        self.labels = np.arange(203) % 10
        self.pictures = np.random.default_rng([harness.SEED, 1]).integers(0, 60, (203, 28, 28))
        self.pictures[np.arange(203), 4 + 2 * self.labels] = 255
        for name in "train", "t10k":
            self.write(f"{name}-images-idx3-ubyte.gz", gzip.compress(idx(self.pictures)))
            self.write(f"{name}-labels-idx1-ubyte.gz", gzip.compress(idx(self.labels)))

    def train(self, *words, **options):
        return self.command(TRAIN, "--data", self.dir, *words, **options)

    @unittest.skipUnless(FASHION.is_dir(), "dataset-fashion-mnist is not installed")
    def test_fashion_mnist(self):
        output = self.command(TRAIN, "--epochs", 1).stdout
        self.assertEqual(output.count("loss"), 10)
        self.assertGreaterEqual(accuracy(output), 85)

    def test_any_batch_size(self):
        for batch, epochs in (1, 2), (7, 2), (250, 12):
            self.assertEqual(accuracy(self.train("--batch", batch, "--epochs", epochs).stdout), 100)

    def test_bad_usage(self):
        for words in ["--batch", "0"], ["--batch", "3x"], ["--epochs"], ["--rate", "1"]:
            self.assertIn("usage:", self.train(*words, status=2).stderr)

    def test_bad_data(self):
        images, labels = "t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz"
        good = gzip.compress(idx(self.pictures))
        for name, content, reason in [
            (images, gzip.compress(idx(self.labels)), "not the expected IDX file"),
            (images, gzip.compress(idx(self.pictures[:, 1:])), "another size"),
            (images, gzip.compress(idx(self.pictures[:0])), "expected 1 to"),
            (images, good[:-100], "damaged"),
            (images, good[:-8] + bytes(8), "damaged"),
            (labels, gzip.compress(idx(self.labels[1:])), "not one label for each"),
            (labels, gzip.compress(idx(self.labels + 1)), "out of range"),
        ]:
            old = (self.dir / name).read_bytes()
            self.write(name, content)
            self.assertRegex(self.train(status=1).stderr, f"{name}: .*{reason}")
            self.write(name, old)
        self.assertIn("absent/train-images", self.train("--data", "absent", status=1).stderr)

    def test_saved_weights_survive_unpack_and_pack(self):
        self.train("--save", "saved.image")
        self.shapec("unpack", SHAPE, "weights", "saved.image", "-o", "weights.safetensors")
        self.shapec("pack", SHAPE, "weights", "weights.safetensors", "-o", "packed.image")
        self.assertEqual((self.dir / "packed.image").read_bytes(),
                         (self.dir / "saved.image").read_bytes())
        self.assertEqual(list(self.classify(self.dir / "weights.safetensors")), list(self.labels))
        self.assertIn("absent/a", self.train("--save", "absent/a", status=1).stderr)

    def classify(self, path):
        """The same network in NumPy, from the unpacked weights."""
        content = path.read_bytes()
        start = 8 + int.from_bytes(content[:8], "little")
        weights = {key: np.frombuffer(content[start:][slice(*entry["data_offsets"])], "<f4")
                   .reshape(entry["shape"])
                   for key, entry in json.loads(content[8:start]).items() if "shape" in entry}
        patches = np.lib.stride_tricks.sliding_window_view(self.pictures / 255, (5, 5), (1, 2))
        maps = np.einsum("nyxhw,chw->nyxc", patches, weights["filters"]) + weights["filter_bias"]
        pooled = maps.reshape(-1, 12, 2, 12, 2, 16).max((2, 4)).clip(0)
        scores = pooled.reshape(len(pooled), -1) @ weights["dense"].T + weights["dense_bias"]
        return scores.argmax(1)


if __name__ == "__main__":
    harness.main()
