"""Whatever shapec accepts compiles without a warning.

SHAPEC_CORPUS names another corpus, and SHAPEC_SEED changes the mutations.
"""

import os
import random
import re
from pathlib import Path

import harness

SEEDS = Path(__file__).parent / "corpus"
NUMBERS = ["0", "0", "1", "1", "2", "3", "4", "8", "64", "?", "?", "65536", "0x7fffffff",
           "0x80000000", "0x100000000", "0x10000000", "0x0fffffffffffffff", "0x7fffffffffffffff"]
NAMES = """int I errno t t0 value source view blob data diff bytes memory status needed extents
    strides found wanted generic layout read_only dst src part arena step index _ _A __x__ a_ fuzz
    fuzz_a FUZZ_A_RANK shape_tensor SHAPE_OK size_t NULL class new at of tensor const min""".split()


def mutate(rng, text):
    """Gives numbers extreme values and names hostile ones, which byte-wise fuzzing seldom does."""
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.7:
            number = rng.choice(list(re.finditer(r"\b\d\w*|\?", text)))
            text = text[:number.start()] + rng.choice(NUMBERS) + text[number.end():]
        else:
            name = rng.choice(re.findall(r"\b[a-z]\b", text))
            text = re.sub(rf"\b{name}\b", rng.choice(NAMES), text)
    return text


class Accepted(harness.Case):
    def compile_accepted(self, inputs):
        headers = set()
        for source in inputs:
            self.write("fuzz.shape", source)
            result = self.shapec("fuzz.shape", status=None)
            self.assertIn(result.returncode, (0, 1), source)
            self.assertNotRegex(result.stderr, "Sanitizer|runtime error", source)
            if result.returncode or result.stdout in headers:
                continue
            self.write("fuzz.shape.h", result.stdout)
            with self.subTest(source):
                self.compile('#include "fuzz.shape.h"\n', link=False,
                             compiler=("gcc", "clang++-19", "g++", "clang-19")[len(headers) % 4])
            headers.add(result.stdout)
        return len(headers)

    def test_corpus(self):
        corpus = Path(os.environ.get("SHAPEC_CORPUS", SEEDS))
        inputs = [path.read_bytes() for path in sorted(corpus.iterdir())]
        self.assertGreater(self.compile_accepted(inputs), 3)

    def test_mutations(self):
        rng = random.Random(harness.SEED)
        texts = [path.read_text() for path in sorted(SEEDS.iterdir())]
        self.assertGreater(self.compile_accepted(mutate(rng, rng.choice(texts))
                                                 for _ in range(120)), 20)


if __name__ == "__main__":
    harness.main()
