"""The tokenizer of examples/gguf, against the algorithms written with Python's regular
expressions, and against llama.cpp's recorded answers."""

import collections
import re

import harness
from llamas import GGUF, Llama

TOKENS = harness.BUILD / "tests" / "gguf" / "gguf_tokens"
NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE = 1, 2, 3, 4, 6
SPECIALS = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL, "<s>a": USER_DEFINED}
FRAGMENTS = [*"aaabbest", "A", "RE", " ", " ", " ", "'", "'s", "'ll", "'T", "1", "23", "!", "..",
             "/", "\n", "\r\n", "\t", *SPECIALS]

# The models' own expressions, with \p{L} and \p{N} narrowed to ASCII.
LLAMA_3 = (r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\nA-Za-z\d]?[A-Za-z]+|\d{1,3}|"
           r" ?[^\sA-Za-z\d]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+")
GPT_2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s+(?!\S)|\s+"
TEKKEN = (r"[^\r\nA-Za-z\d]?[A-Z]*[a-z]+|[^\r\nA-Za-z\d]?[A-Z]+[a-z]*|\d|"
          r" ?[^\sA-Za-z\d]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+")
WORDS = {"llama-bpe": [LLAMA_3], "smaug-bpe": [LLAMA_3], "qwen2": [LLAMA_3.replace("{1,3}", "")],
         "tekken": [TEKKEN], "gpt-2": [GPT_2], "smollm": [r"\d|\D+", GPT_2]}
HAVE_WHOLE_WORDS = "llama-bpe", "tekken"  # these also begin a text with the start token
PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
OTHERS = [byte for byte in range(256) if byte not in PRINTABLE]
BYTE_LEVEL = {byte: chr(byte if byte in PRINTABLE else 256 + OTHERS.index(byte))
              for byte in range(256)}


def random_texts(rng, count, fragments):
    return ["".join(rng.choices(fragments, k=rng.randint(1, 14))) for _ in range(count)]


def join(parts, rank):
    """Joins the neighbours of lowest rank, the first of equals, until none has a rank."""
    while ranked := [(rank(a, b), i) for i, (a, b) in enumerate(zip(parts, parts[1:]))
                     if rank(a, b) is not None]:
        i = min(ranked)[1]
        parts[i:i + 2] = [parts[i] + parts[i + 1]]
    return parts


def learn_merges(texts, count):
    """The commonest pairs, one after another."""
    merges, texts = {}, [list(text) for text in texts]
    for _ in range(count):
        pairs = collections.Counter(pair for text in texts for pair in zip(text, text[1:]))
        merges[pairs.most_common(1)[0][0]] = len(merges)
        texts = [join(text, lambda *pair: merges.get(pair)) for text in texts]
    return merges


class Vocabulary:
    def __init__(self, pieces, types):
        self.pieces = list(dict.fromkeys([*SPECIALS, *pieces]))
        self.numbers = {piece: number for number, piece in enumerate(self.pieces)}
        types = [(SPECIALS | types).get(piece, NORMAL) for piece in self.pieces]
        self.metadata = dict(tokens=self.pieces, token_type=types, bos_token_id=1, eos_token_id=2)

    def encode(self, text, specials=tuple(sorted(SPECIALS, key=len, reverse=True))):
        if not specials:
            return [self.numbers[piece] for piece in self.cut(text)] if text else []
        first, *rest = (self.encode(part, specials[1:]) for part in text.split(specials[0]))
        return first + [token for part in rest for token in [self.numbers[specials[0]], *part]]

    def file(self):
        model = Llama(layers=1, tokens=len(self.pieces), context_length=200)
        model.metadata |= {f"tokenizer.ggml.{key}": value for key, value in self.metadata.items()}
        return model.file()


class SentencePiece(Vocabulary):
    def __init__(self, rng, adds_space):
        texts = [text.replace(" ", "\u2581") for text in random_texts(rng, 60, FRAGMENTS[:-4])]
        named_bytes = {f"<0x{byte:02X}>": BYTE for byte in range(256)}
        super().__init__([*named_bytes, *"\u2581abest'\u00e9",
                          *map("".join, learn_merges(texts, 50))], named_bytes)
        self.lead, self.scores = " " * adds_space, [float(rng.randint(-9, 0)) for _ in self.pieces]
        self.metadata |= {"model": "llama", "scores": self.scores, "add_space_prefix": adds_space}

    def rank(self, left, right):
        return -self.scores[self.numbers[left + right]] if left + right in self.numbers else None

    def cut(self, text):
        for part in join(list((self.lead + text).replace(" ", "\u2581")), self.rank):
            yield from [part] if part in self.numbers else [f"<0x{b:02X}>" for b in part.encode()]


class ByteLevel(Vocabulary):
    def __init__(self, rng, name):
        texts = [text.translate(BYTE_LEVEL) for text in random_texts(rng, 100, FRAGMENTS[:-4])]
        self.name, self.merges = name, learn_merges(texts, 90)
        super().__init__([*BYTE_LEVEL.values(), *map("".join, self.merges), "ARE", "123"], {})
        self.metadata |= {"model": "gpt2", "pre": name, "merges": list(map(" ".join, self.merges))}

    def cut(self, text):
        words = [text]
        for pattern in WORDS[self.name]:
            words = [found for word in words for found in re.findall(pattern, word)]
        for word in (word.translate(BYTE_LEVEL) for word in words):
            is_whole = self.name in HAVE_WHOLE_WORDS and word in self.numbers
            yield from [word] if is_whole else join(list(word), lambda *pair: self.merges.get(pair))


def vocabularies(rng):
    """Gives each with the tokens that begin a text, and what its prompts are made of."""
    foreign = [*FRAGMENTS, "\u00e9", "\u732b", "\U0001f408"]
    return [(SentencePiece(rng, True), [1], foreign), (SentencePiece(rng, False), [1], foreign),
            *((ByteLevel(rng, name), [1] * (name in HAVE_WHOLE_WORDS), FRAGMENTS)
              for name in WORDS)]


class Prompts(harness.Case):
    def encode(self, path, texts):
        lines = self.command(TOKENS, path, *texts).stdout.splitlines()
        return [[int(word) for word in line.split()] for line in lines]

    def test_random_prompts_are_encoded_and_printed(self):
        rng = harness.seeded(1)
        for words, start, fragments in vocabularies(rng):
            with self.subTest(words.metadata.get("pre")):
                path, texts = self.write("m.gguf", words.file()), random_texts(rng, 400, fragments)
                for text, tokens in zip(texts, self.encode(path, texts), strict=True):
                    self.assertEqual(tokens, start + words.encode(text), repr(text))
                plain = "".join(part for part in fragments if part not in [*SPECIALS, "\r\n"])
                self.assertEqual(self.command(GGUF, path, 0, plain).stdout, plain + "\n")

    def test_what_it_would_get_wrong_is_refused(self):
        words = ByteLevel(harness.seeded(2), "llama-bpe")
        self.write("m.gguf", words.file())
        self.assertIn("only ASCII", self.command(GGUF, "m.gguf", 1, "caf\u00e9", status=1).stderr)
        self.assertIn("do not fit in its context of 200",
                      self.command(GGUF, "m.gguf", 1, "\1" * 200, status=1).stderr)
        words.metadata["pre"] = "bloom"
        self.write("m.gguf", words.file())
        self.assertIn("cannot tokenise", self.command(GGUF, "m.gguf", 1, "a", status=1).stderr)
        self.command(GGUF, "m.gguf", 1)

    @harness.needs_data
    def test_as_llama_cpp_encodes_them(self):
        """Recorded with llama-tokenize, build 9222."""
        recorded = {
            "One day, a dog": [1, 385, 328, 432, 261, 400, 428],
            ' Tim said:\n"caf\u00e9"': [1, 410, 326, 336, 467, 13, 436, 429, 412, 431, 485, 436],
            "The end.</s>Lily  ran": [1, 291, 344, 264, 426, 2, 317, 410, 352, 303]}
        self.assertEqual(self.encode(harness.DATA / "gguf" / "stories260K-q8_0.gguf", recorded),
                         list(recorded.values()))


if __name__ == "__main__":
    harness.main()
