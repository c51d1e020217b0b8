"""A release's own examples, taken from the history, built with today's shapec."""

import subprocess
import unittest

import harness

RELEASE = "981b7b5"
IN_HISTORY = subprocess.run(["git", "-C", harness.ROOT, "cat-file", "-e", RELEASE],
                            stderr=subprocess.DEVNULL).returncode == 0


@unittest.skipUnless(IN_HISTORY, "the checkout lacks the release's commit")
class Examples(harness.Case):
    def build(self, name, *options):
        self.command("git", "-C", harness.ROOT, "archive", RELEASE, "examples",
                     "-o", self.dir / "examples.tar")
        self.command("tar", "-xf", "examples.tar")
        self.command("cmake", "--install", harness.BUILD, "--prefix", "installed")
        self.command("cmake", "-S", f"examples/{name}", "-B", name, "-G", "Ninja", *options,
                     f"-DCMAKE_PREFIX_PATH={self.dir}/installed", "-DCMAKE_BUILD_TYPE=MinSizeRel",
                     "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")
        self.command("cmake", "--build", name)
        return self.dir / name / name

    def test_quickstart(self):
        self.assertTrue(self.command(self.build("quickstart")).stdout)

    def test_camera_and_train_compile(self):
        for name in "camera", "train":
            self.assertTrue(self.build(name).exists())

    @harness.needs_data
    def test_llama(self):
        data = harness.DATA / "llama2"
        story = self.command(self.build("llama"), data / "stories260K.bin", data / "tok512.bin",
                             200).stdout
        self.assertEqual(story, (data / "greedy_200.txt").read_text())

    @harness.needs_data
    def test_mnist_packs_and_links(self):
        model = harness.DATA / "mnist" / "mnist-8.onnx"
        self.assertTrue(self.build("mnist", f"-DMNIST_MODEL={model}").exists())


if __name__ == "__main__":
    harness.main()
