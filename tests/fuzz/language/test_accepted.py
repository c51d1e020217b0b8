"""Whatever shapec accepts compiles without a warning. SHAPEC_CORPUS names another corpus."""

import os
from pathlib import Path

import harness

CORPUS = Path(os.environ.get("SHAPEC_CORPUS", Path(__file__).parent / "corpus"))


class Accepted(harness.Case):
    def test_accepted_inputs_compile(self):
        headers = set()
        for path in sorted(CORPUS.iterdir()):
            self.write("fuzz.shape", path.read_bytes())
            result = self.shapec("fuzz.shape", status=None)
            self.assertIn(result.returncode, (0, 1), path)
            if result.returncode or result.stdout in headers:
                continue
            headers.add(result.stdout)
            self.write("fuzz.shape.h", result.stdout)
            for compiler in ("gcc", "clang++-19"):
                with self.subTest(input=str(path), compiler=compiler):
                    self.compile('#include "fuzz.shape.h"\n', compiler=compiler, link=False)
        self.assertGreater(len(headers), 3)


if __name__ == "__main__":
    harness.main()
