"""What `_bind` learns, checks and says; and the library without memory or with several threads."""

import struct

import harness
from test_library import MISMATCH, NOT_FOUND, OK, UNSUPPORTED, checkpoints, writers

PROGRAMS = harness.BUILD / "tests" / "checkpoints"
F32, F16, Q4_0, IQ4_NL = 0, 1, 2, 20
NAMES = {F32: "F32", F16: "F16"}


def tensors(layers=3, dim=32, hidden=5, up=(F16, F32)):
    """As writers.gguf takes them. All bytes of a tensor are its place in the list."""
    shapes = [entry for i in range(layers) for entry in [
        (f"blk.{i}.norm", F32, [dim]), (f"blk.{i}.up", up[i % len(up)], [hidden, dim])]]
    sizes = {F32: 4, F16: 2, Q4_0: 18 / 32, IQ4_NL: 18 / 32}
    return [(key, kind, shape, bytes([place]) * int(sizes[kind] * dim * hidden ** (len(shape) - 1)))
            for place, (key, kind, shape) in enumerate([*shapes, ("embedding", F32, [dim])])]


def as_safetensors(listed):
    return {key: (NAMES[kind], shape, data) for key, kind, shape, data in listed}


def misaligned(listed):
    """A safetensors file whose data begins at an odd byte."""
    content = writers.safetensors(as_safetensors(listed))
    return writers.safetensors(as_safetensors(listed),
                               padding=1 - struct.unpack_from("<Q", content)[0] % 2)


class Bind(harness.Case):
    def bind(self, model, content, dim=0, hidden=0, layers=0, heads=2):
        self.write("m", writers.gguf(content) if isinstance(content, list) else content)
        given = [dim, hidden, layers, heads]
        status, error, sizes, *members = self.command(
            PROGRAMS / "checkpoint_bind", model, "m", *given).stdout.splitlines()
        self.sizes = [int(size) for size in sizes.split()]
        self.members = [member.split() for member in members]
        if status != OK:
            self.assertEqual(self.sizes, given)
        return status, error

    def assert_binds(self, *words, **sizes):
        self.assertEqual(self.bind(*words, **sizes), (OK, ""))

    def test_random_sizes_are_learnt_or_confirmed(self):
        rng = harness.seeded(1)
        for _ in range(12):
            sizes = dict(dim=32 * rng.randint(1, 4), hidden=rng.randint(1, 9),
                         layers=rng.randint(1, 12))
            listed = tensors(**sizes, up=[Q4_0, F16, F32])
            given = {name: rng.choice([0, size]) for name, size in sizes.items()}
            self.assert_binds("weights", rng.sample(listed, len(listed)), **given)
            self.assertEqual(self.sizes, [*sizes.values(), 2])
            self.assertEqual([member[:3] for member in self.members],
                             [[NAMES.get(kind, "Q4_0").lower(), str(place), "in-place"]
                              for place, (_, kind, _, _) in enumerate(listed)])

    def test_a_count_follows_only_keys_with_an_index(self):
        strays = [(key, F32, [1], bytes(4)) for key in ["blk.07.norm", "blk.9x", "blks.9", "blk"]]
        self.assert_binds("weights", tensors() + strays)
        self.assertEqual(self.sizes[2], 3)
        self.assert_binds("weights", tensors(layers=0), hidden=7)
        self.assertEqual(self.sizes, [32, 7, 0, 2])
        for listed in tensors(layers=0), strays:
            self.assertEqual(self.bind("weights", listed),
                             (NOT_FOUND, 'm: there is no tensor "blk.0.norm"'))
        far = [(f"blk.{10**17}.norm", F32, [1], bytes(4))]
        self.assertEqual(self.bind("weights", tensors() + far),
                         (NOT_FOUND, 'm: there is no tensor "blk.3.norm"'))

    def test_the_first_key_that_the_files_have(self):
        self.assert_binds("weights", tensors() + [("output", F32, [32], b"c" * 128)])
        self.assertEqual(self.members[-1][1], "99")
        self.assertEqual(self.bind("weights", tensors()[:-1]),
                         (NOT_FOUND, 'm: there is no tensor "output" or "embedding"'))

    def test_an_error_names_the_file_the_key_and_both_shapes(self):
        listed = tensors()
        for changed, cause in [
                (("blk.2.norm", F32, [16], bytes(64)), "F32[16], but the model has f32[32]"),
                (("blk.2.norm", F32, [32, 1], bytes(128)), "F32[32, 1], but the model has f32[32]"),
                (("blk.2.norm", F16, [32], bytes(64)), "F16[32], but the model has f32[32]")]:
            self.assertEqual(self.bind("weights", listed[:4] + [changed] + listed[5:]),
                             (MISMATCH, f'm: tensor "blk.2.norm" is {cause} '
                                        "(dim = 32, hidden = 5, layers = 3, heads = 2)"))

    def test_sizes_that_do_not_suit(self):
        for sizes, status, cause in [
                (dict(hidden=6), MISMATCH, '"blk.0.up" is F16[5, 32], but the model has ?[6, 32]'),
                (dict(layers=2), MISMATCH, "makes layers 3, but the model has 2"),
                (dict(layers=2**62), NOT_FOUND, '"blk.3.norm"'),
                (dict(heads=0), MISMATCH, "by 0"), (dict(heads=5), MISMATCH, "heads = 5"),
                (dict(layers=-1), "an extent or stride is negative", "layers = -1"),
                (dict(dim=2**62), "the size is too large", f"dim = {2**62}")]:
            outcome = self.bind("weights", tensors(), **sizes)
            self.assertEqual(outcome[0], status)
            self.assertIn(cause, outcome[1])

    def test_formats(self):
        def blocks(kind, **options):
            return writers.gguf([("w", kind, [2, 32], b"c" * 36)], **options)
        for model, dtype in ("raw", "u8"), ("typed", "q4_0"):
            self.assert_binds(model, blocks(Q4_0))
            self.assertEqual((self.sizes[0], self.members[0][:3]), (2, [dtype, "99", "in-place"]))
            self.assertRegex(str(self.bind(model, blocks(IQ4_NL))), f"{MISMATCH}.*is IQ4_NL.2, 32.")
        self.assertIn('raw("Q4_0")', self.bind("raw", blocks(Q4_0, order=">"))[1])
        self.assertEqual(self.bind("typed", blocks(Q4_0, order=">")),
                         (UNSUPPORTED, 'm: tensor "w" is big-endian, and this machine is not'))
        self.assertRegex(str(self.bind("weights", tensors(up=[IQ4_NL]))),
                         f"{UNSUPPORTED}.*no element type has that format")

    def test_only_gguf_may_drop_leading_extents_of_1(self):
        flat = [("w", F32, [4], bytes(16))]
        self.assert_binds("row", flat)
        self.assertEqual(self.sizes[:2], [4, 1])
        self.assertEqual(self.bind("row", writers.safetensors(as_safetensors(flat)))[0], MISMATCH)

    def test_it_never_reorders(self):
        self.assertIn("never reorders", self.bind("transposed", [("w", F32, [2, 3], bytes(24))])[1])

    def test_only_a_misaligned_weight_is_copied(self):
        self.assert_binds("weights", misaligned(tensors()))
        for place, (_, first_byte, where, address) in enumerate(self.members):
            self.assertEqual((int(first_byte), where, int(address) % 2), (place, "copied", 0))
        for alignment, where in (32, "copied"), (4096, "in-place"):
            self.assert_binds("aligned", writers.gguf([("w", F32, [1], b"cccc")],
                                                      alignment=alignment))
            self.assertEqual(self.members, [["f32", "99", where, "0"]])

    def test_an_empty_tensor_needs_no_weight(self):
        self.assert_binds("optional", tensors(), dim=4, heads=1)
        self.assertEqual(self.bind("optional", tensors(), dim=4, heads=2)[0], NOT_FOUND)
        self.assertEqual(self.bind("optional", tensors(), heads=2)[0], NOT_FOUND)
        self.assertEqual(self.bind("quotient", tensors())[0], NOT_FOUND)

    def test_after_a_failure_to_open_it_gives_that_failure(self):
        self.assertIn("the file is empty", self.bind("weights", b"")[1])


class Strain(harness.Case):
    def starve(self, path):
        failures, status = self.command(PROGRAMS / "checkpoint_starve", path).stdout.splitlines()
        self.assertGreater(int(failures), 3)
        return status

    def test_every_allocation_fails_in_turn(self):
        listed = tensors(layers=2)
        files = {"whole.gguf": writers.gguf(tensors(layers=100, dim=2, hidden=1)[:-1]),
                 "odd.safetensors": misaligned(listed),
                 **checkpoints.split_gguf("m", [listed[:2], listed[2:]]),
                 **checkpoints.sharded({"a": as_safetensors(listed[:2]),
                                        "b": as_safetensors(listed[2:])}, "index.json")}
        for name, content in files.items():
            self.write(name, content)
        for name, status in [("whole.gguf", NOT_FOUND), ("odd.safetensors", OK), ("index.json", OK),
                             ("m-00002-of-00002.gguf", OK), ("a", NOT_FOUND)]:
            self.assertEqual(self.starve(name), status)

    def test_whatever_the_length_of_a_string_in_json(self):
        for length in *range(10, 20), *range(28, 34), 62, 126, 3000:
            self.write("m", writers.safetensors({"k" * length: ("U8", [1], b"x")}))
            self.assertEqual(self.starve("m"), NOT_FOUND)

    def test_threads(self):
        self.write("m", misaligned(tensors(layers=50)))
        self.assertIn("dim = 100", self.command(PROGRAMS / "checkpoint_share", "m").stdout)


class ThreadSanitizer(harness.Case):
    def test_threads_do_not_race(self):
        here, library = harness.ROOT / "tests" / "checkpoints", harness.ROOT / "runtime" / "weights"
        self.generate("net", (here / "net.shape").read_text())
        self.compile((here / "share.c").read_text(), "-fsanitize=thread", "-O1", "-ljansson",
                     *(path for path in library.glob("*.c") if path.name != "without_json.c"),
                     compiler="clang-19")
        self.write("m", misaligned(tensors(layers=50)))
        self.assertEqual(self.command("./program", "m").stderr, "")


if __name__ == "__main__":
    harness.main()
