"""examples/llama, against llama2.c's recorded output and against Llama 2 written in NumPy."""

import io
import json
import re
import struct

import numpy as np

from harness import (DATA, INCLUDE, LIBSHAPE, ROOT, SANITIZERS, SEED, WARNINGS, Case, main,
                     needs_data)

EXAMPLE = ROOT / "examples" / "llama"
FIELDS = ["DIM", "HIDDEN", "LAYERS", "HEADS", "KV_HEADS", "VOCABULARY", "CONTEXT"]
STORIES = dict(zip(FIELDS, [64, 172, 5, 8, 4, 512, 512]), SHARED_CLASSIFIER=1)
GROUPED = dict(zip(FIELDS, [36, 53, 3, 6, 2, 267, 24]), SHARED_CLASSIFIER=0)
UNGROUPED = dict(zip(FIELDS, [20, 7, 2, 2, 2, 267, 9]), SHARED_CLASSIFIER=1)
WORDS = [" ", "a", "b", "c", "bc", "ab", " a", "é"]  # from token 259, best score first


def vocabulary(words):
    pieces = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *words]
    return struct.pack("<i", 6) + b"".join(
        struct.pack("<fi", -rank, len(text)) + text
        for rank, text in enumerate(piece.encode() for piece in pieces))


def random_weights(sizes):
    """In the order of the file."""
    dim, hidden, layers, heads, kv_heads, tokens, context = (sizes[name] for name in FIELDS)
    narrow = dim // heads * kv_heads
    shapes = {"embedding": (tokens, dim), "norm1": (layers, dim), "q": (layers, dim, dim),
              "k": (layers, narrow, dim), "v": (layers, narrow, dim), "o": (layers, dim, dim),
              "norm2": (layers, dim), "w1": (layers, hidden, dim), "w2": (layers, dim, hidden),
              "w3": (layers, hidden, dim), "norm": (dim,), "unused": (context, dim // heads)}
    if not sizes["SHARED_CLASSIFIER"]:
        shapes["classifier"] = (tokens, dim)
    random = np.random.default_rng([SEED, 2])
    return {name: random.normal(0, 1 if "norm" in name else 0.3, shape).astype("<f4")
            for name, shape in shapes.items()}


def checkpoint(sizes):
    header = [sizes[name] for name in FIELDS]
    header[5] *= 1 if sizes["SHARED_CLASSIFIER"] else -1
    return struct.pack("<7i", *header) + b"".join(map(bytes, random_weights(sizes).values()))


def reference_logits(sizes, tokens):
    """All positions at once under a causal mask, with no cache, in double precision."""
    w = {name: array.astype(float) for name, array in random_weights(sizes).items()}
    count, size = len(tokens), sizes["DIM"] // sizes["HEADS"]
    turns = np.exp(1j * np.outer(range(count), 10000 ** -(np.arange(0, size, 2) / size)))[:, None]

    def norm(x, gain):
        return gain * x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)

    def heads(x):
        x = x.reshape(count, -1, size)
        return x.repeat(sizes["HEADS"] // x.shape[1], axis=1)

    x = w["embedding"][tokens]
    for layer in range(sizes["LAYERS"]):
        q, k, v = (heads(norm(x, w["norm1"][layer]) @ w[name][layer].T) for name in "qkv")
        q, k = ((z.view(complex) * turns).view(float) for z in (q, k))
        shares = np.tril(np.exp(np.einsum("phi,thi->hpt", q, k) / np.sqrt(size)))
        attended = np.einsum("hpt,thi->phi", shares / shares.sum(-1, keepdims=True), v)
        x = x + attended.reshape(count, -1) @ w["o"][layer].T
        gate, up = (norm(x, w["norm2"][layer]) @ w[name][layer].T for name in ("w1", "w3"))
        x = x + (gate / (1 + np.exp(-gate)) * up) @ w["w2"][layer].T
    return norm(x, w["norm"]) @ w.get("classifier", w["embedding"]).T


class Llama(Case):
    def build(self, entry, sizes, *flags):
        defines = [word for name in sizes for word in ("-D", f"{name}={sizes[name]}")]
        self.shapec(EXAMPLE / "llama.shape", "-o", "llama.shape.h", *defines)
        parts = [EXAMPLE / f"{name}.c" for name in ("files", "pairs", "tokenizer", "transformer")]
        self.command("gcc", "-std=c11", *WARNINGS, *flags, "-I.",
                     "-I", INCLUDE, "-I", EXAMPLE, entry, *parts, LIBSHAPE, "-lm", "-o", "llama")

    def trace(self, *arguments):
        table = np.loadtxt(io.StringIO(self.command("./llama", *arguments).stdout))
        return table[:, 0].astype(int).tolist(), table[:, 1:]

    def write_files(self, sizes):
        return [self.write("model.bin", checkpoint(sizes)),
                self.write("words.bin", vocabulary(WORDS))]

    def refusal(self, *arguments, status=1):
        result = self.command("./llama", *arguments, status=status)
        self.assertEqual(result.stdout, "")
        return result.stderr


@needs_data
class Recorded(Llama):
    def test_recorded_tokens_and_logits(self):
        folder = DATA / "llama2"
        self.build(ROOT / "tests/llama/trace.c", {}, "-O2")
        tokens, logits = self.trace(folder / "stories260K.bin", folder / "tok512.bin", "")
        recorded = json.loads((folder / "greedy_200.tokens.json").read_text())["tokens"]
        self.assertEqual(tokens[:201], [1, *recorded])
        np.testing.assert_allclose(logits[:8], np.load(folder / "greedy_first8_logits.npy"),
                                   atol=1e-4)

    def test_recorded_text_with_and_without_its_start_as_the_prompt(self):
        folder = DATA / "llama2"
        self.build(EXAMPLE / "main.c", {}, "-O3", "-DNDEBUG")
        recorded = (folder / "greedy_200.txt").read_text()
        for prompt in ([], [recorded[:recorded.index(" let's")]]):
            result = self.command("./llama", folder / "stories260K.bin", folder / "tok512.bin", 200,
                                  *prompt)
            self.assertEqual(result.stdout, recorded)


class Synthetic(Llama):
    def test_other_sizes_against_numpy(self):
        for sizes in (GROUPED, UNGROUPED):
            with self.subTest(sizes=sizes):
                self.build(ROOT / "tests/llama/trace.c", sizes, *SANITIZERS)
                tokens, logits = self.trace(*self.write_files(sizes), "abcéñab")
                # " a", "bc" (which outranks "ab"), "é", the two bytes of "ñ", "ab".
                self.assertEqual(tokens[:7], [1, 265, 263, 266, 3 + 0xC3, 3 + 0xB1, 264])
                self.assertEqual(tokens[7:], logits[6:-1].argmax(axis=1).tolist())
                np.testing.assert_allclose(logits, reference_logits(sizes, tokens), atol=1e-3)

    def test_wrong_checkpoints(self):
        self.build(EXAMPLE / "main.c", {}, *SANITIZERS)
        whole = checkpoint(STORIES)
        for length in (1056539, 1056541, 28, 27):
            self.write("cut.bin", (whole + b"\0")[:length])
            self.assertEqual(self.refusal("cut.bin", "words.bin"),
                             f"llama: cut.bin: has {length} bytes, but the checkpoint should have "
                             "1056540\n")
        # The first has exactly the right length.
        twin = {**STORIES, "HEADS": 4, "KV_HEADS": 2, "CONTEXT": 256}
        self.assertEqual(len(checkpoint(twin)), len(whole))
        for sizes in (twin, GROUPED, {**STORIES, "SHARED_CLASSIFIER": 0}):
            options = re.findall(r'-DLLAMA_SIZES="(.*)"', self.refusal(*self.write_files(sizes)))
            self.assertEqual(options, [";".join(f"{name}={value}" for name, value in s.items())
                                       for s in (STORIES, sizes)])
        for other in ("words.bin", self.write("zeros", bytes(99)), self.write("text", "x" * 99)):
            self.assertIn("is not a llama2.c checkpoint", self.refusal(other, "words.bin"))
        self.assertIn("absent: No such file", self.refusal("absent", "words.bin"))
        for path, reason in [(self.dir, "Is a directory"), (self.write("empty", ""), "is empty")]:
            self.assertIn(reason, self.refusal(path, "words.bin"))

    def test_prompts_vocabularies_and_arguments(self):
        self.build(EXAMPLE / "main.c", GROUPED, *SANITIZERS)
        files = self.write_files(GROUPED)
        self.assertEqual(self.command("./llama", *files, 7, "abcéñ\x1bab").stdout, "abcéñab\n")
        self.assertEqual(self.command("./llama", *files, 999, "c" * 22).stdout[:22], "c" * 22)
        for prompt in ("c" * 23, "ab" * 50000):
            self.assertIn("does not fit in the context of 24", self.refusal(*files, 5, prompt))
        for words in (vocabulary(WORDS[1:]), vocabulary([*WORDS, "d"]), vocabulary(WORDS)[:-1],
                      b"\xff" * 99, b"x"):
            self.assertIn("is not a vocabulary of 267 tokens",
                          self.refusal(files[0], self.write("other.bin", words)))
        for arguments in ([], [*files, 0], [*files, "many"], [*files, 1, "two", "prompts"]):
            self.assertIn("usage:", self.refusal(*arguments, status=2))


if __name__ == "__main__":
    main()
