"""Which weight fills a member, and what `pack` says when that changes its values."""

import subprocess
import warnings

import harness
import numpy as np
from packing import DTYPES, PackCase, read_safetensors, writers

F32, Q4_0, Q4_K = 0, 2, 12


def counted(*shape):
    return np.arange(np.prod(shape), dtype="<f4").reshape(shape)


class Shapes(PackCase):
    HEADS = ("model m { q : f32[head: 2, half: 2, pair: 4, in: 32] order(head, pair, half, in) "
             "from(16, 32); }")

    def test_from_reshapes_and_unpack_undoes_it(self):
        matrix = counted(16, 32)
        self.weights({"q": matrix})
        self.assertEqual(self.raw(self.HEADS), matrix.reshape(2, 2, 4, 32).swapaxes(1, 2).tobytes())
        self.pack(self.HEADS)
        self.shapec("unpack", "net.shape", "m", "out", "-o", "back")
        self.assertEqual(read_safetensors(self.dir / "back"),
                         {"q": ("F32", [16, 32], matrix.tobytes())})

    def test_from_counts_in_row_major_order_whatever_the_file_does(self):
        matrix = counted(16, 32)
        expected = matrix.reshape(2, 2, 4, 32).swapaxes(1, 2).tobytes()
        self.write("q.npy", writers.npy(np.asfortranarray(matrix.astype(">f8"))))
        self.assertEqual(self.raw(self.HEADS, files=["q.npy"]), expected)
        self.weights({"q": matrix}, padding=1)
        self.assertEqual(self.raw("model m { q : f32[i: 512] from(16, 32); }"), matrix.tobytes())

    def test_from_takes_only_the_shape_that_it_states(self):
        for shape in (32, 16), (2, 2, 4, 32):
            self.weights({"q": counted(*shape)})
            self.assertIn(f'packed from [16, 32], but "q" in w.safetensors has {list(shape)}\n',
                          self.refusal(self.HEADS))
        self.assertIn("add from(2, 2, 4, 32)", self.refusal("model m { q : f32[i: 512]; }"))

    def test_only_gguf_may_drop_leading_extents_of_1(self):
        row = counted(32)
        self.write("w.gguf", writers.gguf([("flat", F32, [32], row.tobytes()),
                                           ("tall", F32, [1, 1, 32], row.tobytes()),
                                           ("one", F32, [1], row[5:6].tobytes())]))
        self.assertEqual(self.raw("""model m {
            flat : f32[row: 1, column: 32];  tall : f32[i: 32];  one : f32[];
            again : f32[a: 4, b: 8] from(1, 32) key("flat");
        }""", files=["w.gguf"]), 2 * row.tobytes() + row[5].tobytes() + row.tobytes())
        self.assertIn("has [32]", self.refusal("model m { flat : f32[row: 32, column: 1]; }",
                                               files=["w.gguf"]))
        self.weights({"flat": row})
        self.assertIn("has [32]", self.refusal("model m { flat : f32[row: 1, column: 32]; }"))


class Keys(PackCase):
    TIED = """model head { weight : f32[i: 2] key("weight", "w"); }
              model m { out : head key("output", "embed"); }"""

    def test_the_first_key_that_the_files_have(self):
        keys = ["output.weight", "output.w", "embed.weight", "embed.w"]
        for first in range(4):
            self.weights({key: counted(2) + i for i, key in enumerate(keys) if i >= first})
            self.assertEqual(self.raw(self.TIED), (counted(2) + first).tobytes())
        self.pack(self.TIED)
        self.shapec("unpack", "net.shape", "m", "out", "-o", "back")
        self.assertEqual(list(read_safetensors(self.dir / "back")), ["output.weight"])

    def test_a_key_that_is_there_must_fit(self):
        self.weights({"output.weight": counted(3), "embed.weight": counted(2)})
        self.assertIn('"output.weight" in w.safetensors has [3]', self.refusal(self.TIED))
        self.weights({"other": counted(2)})
        self.assertIn('key "output.weight" or "output.w" or "embed.weight" or "embed.w"',
                      self.refusal(self.TIED))

    def test_an_unzipped_npz_keeps_its_keys(self):
        arrays = {"Dense_0/kernel": counted(2), "Dense_1/kernel": counted(2) + 2,
                  "kernel": counted(2) + 4, "x/Dense_0/kernel": counted(2) + 6}
        np.savez(self.dir / "flax.npz", **arrays)
        self.command("python3", "-m", "zipfile", "-e", "flax.npz", "unzipped")
        members = [f'a{i} : f32[i: 2] key("{key}");' for i, key in enumerate(arrays)]
        for folder in "unzipped", self.dir / "unzipped", "./unzipped/../unzipped":
            files = [f"{folder}/{key}.npy" for key in arrays]
            self.assertEqual(self.raw(f"model m {{ {' '.join(members)} }}", files=files),
                             counted(8).tobytes())
            self.assertEqual(self.raw(f"model m {{ {members[1]} }}", files=files[1:2]),
                             arrays["Dense_1/kernel"].tobytes())
            self.shapec("import", *files, "-o", "net.shape")
            self.shapec("pack", "net.shape", "weights", *files, "--raw", "-o", "out")
            self.assertEqual((self.dir / "out").read_bytes(), counted(8).tobytes())
        self.assertIn("is in both", self.refusal("model m { kernel : f32[i: 2]; }",
                                                 files=files[:2]))
        self.assertEqual(self.raw("model m { kernel : f32[i: 2]; }", files=files[:1]),
                         counted(2).tobytes())


class Formats(PackCase):
    BLOCKS = bytes(range(144))
    Q4_0_MODEL = 'model m { w : u8[row: 1, byte: 144] raw("Q4_0"); }'

    def test_raw_takes_one_format(self):
        self.write("q4_0.gguf", writers.gguf([("w", Q4_0, [1, 256], self.BLOCKS)]))
        self.write("q4_k.gguf", writers.gguf([("w", Q4_K, [1, 256], self.BLOCKS)]))
        self.write("big.gguf", writers.gguf([("w", Q4_0, [1, 256], self.BLOCKS)], order=">"))
        self.weights({"w": np.frombuffer(self.BLOCKS, "u1").reshape(1, 144)})
        self.assertEqual(self.raw(self.Q4_0_MODEL, files=["q4_0.gguf"]), self.BLOCKS)
        for name, found in [("q4_k.gguf", '"Q4_K"'), ("big.gguf", '"Q4_0, big-endian"'),
                            ("w.safetensors", "u8")]:
            self.assertIn(f'it is raw("Q4_0"), but "w" in {name} is {found}\n',
                          self.refusal(self.Q4_0_MODEL, files=[name]))
        self.assertEqual(self.raw("model m { w : u8[row: 1, byte: 144]; }", files=["q4_k.gguf"]),
                         self.BLOCKS)

    def test_unpacked_raw_bytes_keep_their_format(self):
        self.write("w.gguf", writers.gguf([("w", Q4_0, [1, 256], self.BLOCKS)]))
        self.pack(self.Q4_0_MODEL, files=["w.gguf"], output="image")
        self.shapec("unpack", "net.shape", "m", "image", "-o", "w.safetensors")
        self.pack(self.Q4_0_MODEL)
        self.assertEqual((self.dir / "out").read_bytes(), (self.dir / "image").read_bytes())
        self.assertIn('is "Q4_0"', self.refusal(self.Q4_0_MODEL.replace("Q4_0", "Q4_K")))

    def test_bfloat16_as_ml_dtypes_saves_it(self):
        bits = (counted(2, 3).view("<u4") >> 16).astype("<u2")
        for descr, is_fortran, data in [("<V2", False, bits.tobytes()),
                                        ("|V2", True, bits.tobytes("F")),
                                        (">V2", False, bits.byteswap().tobytes())]:
            self.write("w.npy", writers.npy_from(
                f"{{'descr': '{descr}', 'fortran_order': {is_fortran}, 'shape': (2, 3)}}", data))
            self.assertEqual(self.raw("model m { w : bf16[a: 2, b: 3]; }", files=["w.npy"]),
                             bits.tobytes())
        self.assertIn("cannot cast",
                      self.refusal("model m { w : f16[a: 2, b: 3]; }", files=["w.npy"]))
        self.write("w.npy", writers.npy_from(
            "{'descr': '|V1', 'fortran_order': False, 'shape': (3, 2)}", bytes(6)))
        self.assertIn("cannot cast", self.refusal("model m { w : bf16[a: 3]; }", files=["w.npy"]))


class Losses(PackCase):
    def warnings(self, dtype, array):
        self.weights({"w": array})
        return self.pack(f"model m {{ w : {dtype}[i: {array.size}]; }}").stderr

    def test_floats_into_integers(self):
        values = np.append(np.random.default_rng(1).normal(0, 0.02, 9997), [1, -0.0, np.nan])
        self.assertRegex(self.warnings("i8", values.astype("<f4")),
                         '^net.shape:1:11: warning: casting "w" from f32 to i8 changes 9998 of its '
                         "10000 values\n")

    def test_rounding_is_no_loss_but_overflow_is(self):
        self.assertEqual(self.warnings("f16", np.array([0.1, 1e-30, np.inf, np.nan], "<f4")), "")
        self.assertIn("changes 2 of its 3", self.warnings("f16", np.array([1e5, -7e4, 1], "<f4")))
        self.assertIn("changes 1 of its 2", self.warnings("bf16", np.array([1e39, 1], "<f8")))

    def test_quantising_loses_what_no_block_can_hold(self):
        for dtype, largest in ("q4_0", 8 * 65504), ("q8_0", 127 * 65504):
            values = np.linspace(-largest, largest, 32 * 130).astype("<f4")
            self.assertEqual(self.warnings(dtype, values), "")
            values[[0, 50, 4100]] = -np.inf, np.nan, 1.001 * largest
            self.assertIn(f"to {dtype} changes 3 of", self.warnings(dtype, values))

    def test_one_overflow_is_seen_wherever_it_lies(self):
        rng = harness.seeded(7)
        for dtype, largest in ("f16", 65504), ("bf16", 3.38e38), ("f32", 3.4e38):
            arrays = {}
            for count in [*range(1, 9), 127, 128, 129, 4097, rng.randint(130, 9000)]:
                for place in 0, rng.randrange(count), count - 1:
                    arrays[f"w{count}_{place}"] = array = np.full(count, -largest, "<f8")
                    array[place] = rng.choice([-2, 2]) * largest
            arrays["fits"] = np.full(999, largest, "<f8")
            self.weights(arrays)
            members = "".join(f"{key} : {dtype}[i: {arrays[key].size}];" for key in arrays)
            said = self.pack(f"model m {{ {members} }}").stderr
            self.assertEqual(said.count("changes 1 of"), 20)
            self.assertIn(f"in {len(arrays) - 21} more tensors", said)

    def test_every_pair_counts_the_values_that_differ(self):
        edges = [0, 1, 2, -1, 127, 128, -129, 255, 2049, 65535, 65536, 2**24 + 1, 2**31, -2**31,
                 2**53 + 1, -2**53 - 1, 2**63 - 2]
        for source, code in DTYPES.items():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                array = np.array(edges, "<i8").astype(code)
            targets = [dtype for dtype in DTYPES if "f" not in (source[0], dtype[0])
                       or source[0] != dtype[0]]
            self.weights({"w": array})
            members = "".join(f'as_{dtype} : {dtype}[i: {array.size}] key("w");'
                              for dtype in targets)
            said = self.pack(f"model m align(256) {{ {members} }}", "--raw").stderr
            packed = (self.dir / "out").read_bytes()
            for place, dtype in enumerate(targets):
                stored = np.frombuffer(packed, DTYPES[dtype], array.size, 256 * place)
                changed = sum(a != b for a, b in zip(stored.tolist(), array.tolist()))
                with self.subTest(source=source, dtype=dtype):
                    self.assertEqual(f" to {dtype} changes" in said, changed > 0)
                    if changed:
                        self.assertIn(f"{source} to {dtype} changes {changed} of", said)

    def test_each_tensor_is_told_once_and_many_are_summed_up(self):
        self.weights({f"w.{i}": counted(2) / 2 for i in range(23)})
        said = self.pack("model m { w[23] : i8[i: 2]; }", output="-", stdout=subprocess.DEVNULL)
        self.assertEqual(said.stderr.count("changes 1 of its 2"), 20)
        self.assertIn("in 3 more tensors", said.stderr)


if __name__ == "__main__":
    harness.main()
