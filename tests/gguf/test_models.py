"""examples/gguf, against recorded tokens and against Llama written in NumPy."""

import json

import harness
import numpy as np
from llamas import CODES, GGUF, Llama, checkpoints

EXAMPLE = harness.ROOT / "examples" / "gguf"
STEPS = 40


class Case(harness.Case):
    program = GGUF

    def ids(self, model, *words):
        path = self.write("m.gguf", model.file()) if isinstance(model, Llama) else model
        result = self.command(self.program, "--ids", path, *words)
        self.assertEqual(result.stderr, "")
        return [int(word) for word in result.stdout.split()]

    def shortfall(self, model, tokens):
        """By how much the worst of the tokens falls short of NumPy's likeliest."""
        logits = model.logits([1, *tokens[:-1]])
        return (logits.max(axis=1) - logits[np.arange(len(tokens)), tokens]).max()

    def check(self, model):
        tokens = self.ids(model, STEPS)
        self.assertEqual(len(tokens), STEPS)
        self.assertLess(self.shortfall(model, tokens), 1e-3)
        return tokens

    def refusal(self, content, *words):
        self.write("m.gguf", content.file() if isinstance(content, Llama) else content)
        result = self.command(self.program, "--ids", "m.gguf", *words, status=1)
        self.assertRegex(result.stderr, r"^gguf: m\.gguf: .*\n$")
        self.assertEqual(result.stdout, "")
        return result.stderr


class Synthetic(Case):
    def test_sizes_heads_and_classifiers(self):
        for sizes in [{}, dict(tied=False), dict(dim=60, hidden=7, heads=6, kv_heads=2, layers=3),
                      dict(heads=8, kv_heads=1, layers=1, tokens=77, tied=False),
                      dict(dim=24, heads=4, kv_heads=2, head=16, tied=False)]:
            with self.subTest(sizes):
                self.check(Llama(**sizes))

    def test_each_element_type_alone_and_all_mixed(self):
        for dtypes in [*([dtype] for dtype in CODES), list(CODES)]:
            with self.subTest(dtypes):
                self.check(Llama(dim=256, hidden=256, layers=1 + (len(dtypes) > 1), kv_heads=2,
                                 tokens=100, tied=dtypes[0] > "q5", dtypes=dtypes))
        self.check(Llama(dim=96, hidden=40, heads=3, kv_heads=3, dtypes=["q4_0", "q8_0", "q5_1"]))

    def test_each_constant_comes_from_the_file(self):
        usual = Llama(tied=False)
        for constant in [dict(rope__freq_base=20.0), dict(attention__layer_norm_rms_epsilon=0.5),
                         dict(rope__dimension_count=2), dict(stretched=True),
                         dict(rope__scaling__factor=4.0, rope__scaling__type="linear")]:
            with self.subTest(constant):
                tokens = self.check(Llama(tied=False, **constant))
                self.assertGreater(self.shortfall(usual, tokens), 1e-2)

    def test_a_split_file(self):
        model = Llama(tied=False)
        parts = [model.listed()[:5], model.listed()[5:]]
        for name, content in checkpoints.split_gguf("m", parts, model.entries()).items():
            self.write(name, content)
        self.assertEqual(self.ids(name, STEPS), self.check(model))

    def test_it_stops_at_the_end_of_the_context_or_of_the_text(self):
        model = Llama(tied=False, context_length=STEPS)
        tokens = self.check(model)
        self.assertEqual(self.ids(model, 2**62), tokens)
        self.assertEqual(self.ids(model), tokens)
        self.assertEqual(self.ids(model, 0), [])
        model.metadata["tokenizer.ggml.eos_token_id"] = tokens[9]
        self.assertEqual(self.ids(model), tokens[:tokens.index(tokens[9])])


class Refusals(Case):
    def test_metadata(self):
        for key, value, cause in [
                ("general.architecture", "gpt2", "not llama"),
                ("llama.attention.head_count", None, "no metadata .*head_count"),
                ("llama.attention.head_count", "4", "is a string, not an integer"),
                ("llama.attention.head_count", 0, "impossible"),
                ("llama.attention.head_count_kv", 3, "impossible"),
                ("llama.attention.head_count_kv", 2, r'k.weight" is F32\[32, 32\].*\[16, 32\]'),
                ("llama.embedding_length", 64, r"F32\[300, 32\].*\[300, 64\]"),
                ("llama.block_count", 1, "makes layers 2"), ("llama.block_count", 3, '"blk.2.'),
                ("llama.context_length", 0, "impossible"), ("llama.expert_count", 8, "experts"),
                ("llama.rope.dimension_count", 10, "rotary"),
                ("llama.rope.scaling.type", "yarn", "not linear"),
                ("tokenizer.ggml.bos_token_id", 300, "does not fit"),
                ("tokenizer.ggml.tokens", ["a"] * 301, "does not fit"),
                ("tokenizer.ggml.tokens", [1], "is not text")]:
            model = Llama()
            model.metadata[key] = value
            if value is None:
                del model.metadata[key]
            self.assertRegex(self.refusal(model), cause)

    def test_tensors_and_files(self):
        model = Llama()
        self.assertIn("cut short", self.refusal(model.file()[:-1]))
        self.assertIn("not a GGUF file", self.refusal("plain words, no more"))
        self.assertIn("cannot tokenise", self.refusal(model, 5, "a prompt"))
        self.assertIn("try --ids", self.command(GGUF, "m.gguf", status=1).stderr)
        model.tensors["blk.0.attn_q.bias"] = model.tensors["output_norm"]
        self.assertIn("biases", self.refusal(model))
        del model.tensors["blk.0.attn_q.bias"], model.tensors["blk.1.ffn_up"]
        self.assertIn('no tensor "blk.1.ffn_up.weight"', self.refusal(model))
        self.assertIn("gguf: absent: cannot open", self.command(GGUF, "absent", status=1).stderr)

    def test_usage(self):
        for words in [], ["--ids"], ["m.gguf", "x"], ["m.gguf", "-1"], ["m.gguf", "1", "a", "b"]:
            self.assertIn("usage", self.command(GGUF, *words, status=2).stderr)


class FixedSizes(Case):
    def test_the_same_program_for_one_model_under_the_sanitizers(self):
        model = Llama(dim=64, kv_heads=2, dtypes=["q8_0", "f16"])
        expected = self.check(model)
        sizes = dict(DIM=64, HIDDEN=48, LAYERS=2, VOCABULARY=300, HEADS=4, KV_HEADS=2, HEAD_DIM=16,
                     ROTARY_DIM=16, CONTEXT=STEPS)
        self.shapec(EXAMPLE / "gguf.shape", "-o", "gguf.shape.h",
                    *(f"-D{name}={value}" for name, value in sizes.items()))
        self.compile("extern int nothing;", *EXAMPLE.glob("*.c"), EXAMPLE / "../llama/pairs.c",
                     *harness.SANITIZERS, harness.BUILD / "runtime/weights/libshape-weights.a",
                     "-ljansson")
        self.program = self.dir / "program"
        self.assertEqual(self.ids(model, 1000), expected)
        self.assertIn("dim is 32, but this program was built for 64", self.refusal(Llama()))


@harness.needs_data
class Recorded(Case):
    def test_its_tokens_and_its_text(self):
        path = harness.DATA / "gguf" / "stories260K-q8_0.gguf"
        recorded = json.loads(path.with_name(path.name + ".tokens.json").read_text())
        self.assertEqual(self.ids(path, 64), recorded["tokens"])
        self.assertEqual(self.ids(path, 59, "Once upon a time,"), recorded["tokens"][5:])
        story = (harness.DATA / "llama2" / "greedy_200.txt").read_text()
        for words in [64], [59, "Once upon a time,"]:
            text = self.command(GGUF, path, *words).stdout
            self.assertGreater(len(text), 150)
            self.assertEqual(text, story[:len(text) - 1] + "\n")


if __name__ == "__main__":
    harness.main()
