"""Single tokens inserted, deleted and replaced throughout the sample files."""

import re

import harness

# The fuzz target passes over a file that imports another.
SAMPLES = [path for folder in ("examples", "tests")
           for path in sorted((harness.ROOT / folder).rglob("*"))
           if path.suffix == ".shape" or path.match("fuzz/language/corpus/*")
           if b"import" not in path.read_bytes()]


class Slips(harness.Case):
    def check(self, program, places):
        result = self.command(program, places, *SAMPLES, status=None)
        self.assertEqual(result.returncode, 0, result.stdout[-200:] + result.stderr[-6000:])
        self.assertGreater(int(re.search(r"(\d+) slips", result.stdout)[1]), 1000)

    def test_as_built(self):
        self.check(harness.BUILD / "fuzz" / "token_slips", 150)

    def test_under_sanitizers(self):
        """Builds the tool's libraries again, and also replays each fuzz corpus on them."""
        self.command("cmake", "-S", harness.ROOT, "-B", "sanitized", "-G", "Ninja",
                     "-DSHAPEC_BUILD_EXAMPLES=OFF", "-DCMAKE_BUILD_TYPE=None",
                     "-DCMAKE_C_COMPILER=clang-19",
                     f"-DCMAKE_C_FLAGS={' '.join(harness.SANITIZERS)}")
        corpora = sorted((self.dir / "sanitized" / "fuzz").glob("*.corpus"))
        targets = [f"fuzz_{corpus.stem}" for corpus in corpora]
        self.command("cmake", "--build", "sanitized", "--target", "token_slips", *targets)
        self.check("sanitized/fuzz/token_slips", 40)
        self.command("ctest", "--test-dir", "sanitized", "--output-on-failure", "--no-tests=error",
                     "-R", f"^({'|'.join(targets)})$")


if __name__ == "__main__":
    harness.main()
