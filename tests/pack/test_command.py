"""`shapec pack` and `shapec unpack`, against NumPy."""

import os
import pty
import resource
import subprocess

import harness
import numpy as np
from packing import DTYPES, PackCase, read_safetensors, writers

ONE = "model m { a : f32[i: 3]; }"
THREE = np.array([1, 2, 3], "<f4")


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def random_member(rng):
    """Gives a type, the file's array, the same in the member's dtype, and the bytes stored."""
    shape = [rng.randint(1, 9) for _ in range(rng.randint(0, 4))]
    values = np.random.default_rng(rng.getrandbits(32)).integers(0, 100, shape)
    given = np.asarray(values).astype(rng.choice(list(DTYPES.values())))
    dtype = rng.choice(list(DTYPES))
    stored = cast = given.astype(DTYPES[dtype])
    text = f"{dtype}[{', '.join(f'a{i}: {n}' for i, n in enumerate(shape))}]"
    if shape:
        order = rng.sample(range(len(shape)), len(shape))
        axis, size = rng.choice(order), rng.choice([1, 1, 3, 4])
        text += f" order({', '.join(f'a{i}' for i in order)})"
        text += f" block(a{axis}: {size})" if size > 1 else ""
        stored = np.pad(cast, [(0, -n % size if i == axis else 0) for i, n in enumerate(shape)])
        stored = stored.reshape(shape[:axis] + [-1, size] + shape[axis + 1:])
        stored = np.moveaxis(stored, axis + 1, -1).transpose(order + [len(shape)])
    return text, given, (dtype.upper(), shape, cast.tobytes()), stored.tobytes()


class Pack(PackCase):
    def test_random_models_match_numpy_and_survive_unpack(self):
        rng = harness.seeded(1)
        for padding in range(8):
            members = {f"t{i}": random_member(rng) for i in range(40)}
            self.weights({key: m[1] for key, m in members.items()}, padding=padding)
            source = "model m align(16) {" + "".join(f"{k} : {m[0]};" for k, m in members.items())
            expected = b"".join(m[3] + bytes(-len(m[3]) % 16) for m in members.values())
            self.assertEqual(self.raw(source + "}"), expected)
            self.pack(source + "}")
            image = (self.dir / "out").read_bytes()
            self.assertEqual(image[64:], expected)
            self.shapec("unpack", "net.shape", "m", "out", "-o", "back.safetensors")
            self.assertEqual(read_safetensors(self.dir / "back.safetensors"),
                             {key: m[2] for key, m in members.items()})
            self.pack(source + "}", files=["back.safetensors"])
            self.assertEqual((self.dir / "out").read_bytes(), image)

    def test_pinned_members_are_written_by_offset(self):
        self.weights({"a": THREE, "b": -THREE})
        self.assertEqual(self.raw("model m { a : i8[i: 3] offset(9); b : i8[i: 3] offset(1); }"),
                         b"\0\xff\xfe\xfd\0\0\0\0\0\1\2\3")

    def test_a_bool_becomes_0_or_1(self):
        self.write("w.safetensors", writers.safetensors({"a": ("BOOL", [3], b"\0\1\xfe")}))
        self.assertEqual(self.raw("model m { a : bool[i: 3]; }"), b"\0\1\1")

    def test_shards_of_several_formats(self):
        self.weights({"a": THREE, "unused": THREE})
        self.weights({"unused": THREE}, "other.safetensors")
        matrix = np.arange(6).reshape(2, 3)
        self.write("b.npy", writers.npy(np.asfortranarray(matrix.astype(">i4"))))
        self.assertEqual(self.raw("model m { a : f32[i: 3]; b : f32[i: 2, j: 3]; }",
                                  files=["w.safetensors", "other.safetensors", "b.npy"]),
                         THREE.tobytes() + matrix.astype("<f4").tobytes())

    def test_an_empty_tensor_needs_no_key(self):
        self.weights({"a": THREE})
        for source in ["model m {}", "model m { none : f32[i: 0]; }"]:
            self.assertEqual(self.raw(source), b"")
            self.pack(source)
            self.shapec("unpack", "net.shape", "m", "out", "-o", "back")
            self.assertEqual(read_safetensors(self.dir / "back"),
                             {"none": ("F32", [0], b"")} if "none" in source else {})
        self.assertIn("has [3]", self.refusal("model m { a : f32[i: 0]; }"))

    @harness.posix_only
    def test_a_tensor_larger_than_the_heap(self):
        matrix = np.arange(3001 * 3301, dtype="<i4").reshape(3001, 3301)
        self.weights({"a": matrix})
        small_heap = limit(resource.RLIMIT_DATA, 32 << 20)
        self.pack("model m { a : i32[o: 3001, i: 3301] order(i, o) block(i: 8); }",
                  preexec_fn=small_heap)
        stored = np.fromfile(self.dir / "out", "<i4", offset=64).reshape(-1, 3001, 8)
        self.assertTrue(np.array_equal(stored.transpose(1, 0, 2).reshape(3001, -1),
                                       np.pad(matrix, [(0, 0), (0, 3)])))
        self.shapec("unpack", "net.shape", "m", "out", "-o", "back", preexec_fn=small_heap)
        self.assertTrue(read_safetensors(self.dir / "back")["a"][2] == matrix.tobytes())


class Mistakes(PackCase):
    def test_all_are_reported_together(self):
        self.weights({"model.norm": THREE, "wieght": THREE, "turned": np.zeros((2, 3), "<f4"),
                      "short": THREE, "x.0": THREE})
        errors = self.refusal("""model m {
            norm : f32[i: 3];
            weight : f32[i: 3];
            turned : f32[i: 3, j: 2];
            short : f32[i: 4];
            x[40] : f32[i: 3];
        }""")
        self.assertRegex(errors, 'net.shape:2:13: error: .*"norm"; did you mean "model.norm"')
        self.assertIn('"weight"; did you mean "wieght"?', errors)
        self.assertRegex(errors, r'is \[3, 2\], but "turned" in w.safetensors has \[2, 3\].*order')
        self.assertIn('its shape is [4], but "short" in w.safetensors has [3]\n', errors)
        self.assertIn("'x[39]': no weight file has the key \"x.39\"\n", errors)
        self.assertEqual(errors.count("error:"), 43)

    def test_a_key_in_two_shards(self):
        self.weights({"a": THREE})
        self.weights({"a": THREE}, "other.safetensors")
        self.assertIn('"a" is in both w.safetensors and other.safetensors',
                      self.refusal(ONE, files=["w.safetensors", "other.safetensors"]))

    def test_raw_data_is_not_cast(self):
        self.write("w.safetensors", writers.safetensors({"a": ("F8_E4M3", [3], b"abc")}))
        self.assertRegex(self.refusal(ONE), r"F8_E4M3.*take it as u8\[3\]")
        self.assertEqual(self.raw("model m { a : u8[i: 3]; }"), b"abc")

    def test_models_that_cannot_be_packed(self):
        self.weights({"a": THREE})
        for source, reason in [
            ("model weights { a : f32[i: 3]; }", "no model 'm'; did you mean 'weights'?"),
            ("tensor m : f32[i: 3];", "'m' is not a model"),
            ("const m = 1;", "'m' is not a model"),
            ("model m { a : f32[i: 3] strides(i: 0); }", "its elements overlap"),
            ("model m { a[1000001] : u8[]; }", "limit of 1000000 tensors"),
            ("model m { a[1000000] : u8[]; }", "stopping after 1000 errors"),
        ]:
            self.assertIn(reason, self.refusal(source))
        far = "model m { a : f32[i: 3] offset(0x1000_0000_0000_0000); }"
        small_files = limit(resource.RLIMIT_FSIZE, 1 << 20)
        self.assertIn("file system", self.refusal(far, preexec_fn=small_files))
        self.assertIn("512 MiB", self.refusal(far, output="out.c", preexec_fn=small_files))

    def test_a_model_named_as_in_c(self):
        self.write("net.shape", "model layer {} model weights {}")
        result = self.shapec("pack", "net.shape", "net_weights", "w.npy", "-o", "out", status=1)
        self.assertIn("no model 'net_weights'; did you mean 'weights'?", result.stderr)

    def test_a_reshape_is_explained(self):
        self.weights({"a": THREE.reshape(3, 1, 1)})
        self.assertIn("has [3, 1, 1]; declare the axes as the file does, and reshape with a view\n",
                      self.refusal(ONE))

    def test_every_unreadable_file_is_named(self):
        self.write("cut.npy", writers.npy(THREE)[:-1])
        self.assertRegex(self.refusal(ONE, files=["absent.npy", "cut.npy"]),
                         "absent.npy: error.*\ncut.npy: error")


class Outputs(PackCase):
    LARGE = "model m { a : f32[i: 3] offset(20_000_000); }"

    def setUp(self):
        super().setUp()
        self.weights({"a": THREE})

    @harness.posix_only
    def test_a_pipe_gets_the_same_image(self):
        self.pack(ONE)
        piped = subprocess.check_output(
            [harness.SHAPEC, "pack", "net.shape", "m", "w.safetensors", "-o", "/dev/stdout"],
            cwd=self.dir)
        self.assertEqual(piped, (self.dir / "out").read_bytes())

    def test_a_c_file_never_gets_raw_bytes(self):
        self.pack(ONE, output="plain.c")
        self.pack(ONE, "--raw", output="raw.c")
        self.assertEqual((self.dir / "raw.c").read_bytes(), (self.dir / "plain.c").read_bytes())

    @harness.posix_only
    def test_a_failed_write_leaves_the_old_file(self):
        for source in [ONE, self.LARGE]:
            self.assertIn("cannot write out: File too large",
                          self.refusal(source, preexec_fn=limit(resource.RLIMIT_FSIZE, 70)))
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as closed:
            self.assertIn("Broken pipe", self.refusal(ONE, output="/dev/stdout", stdout=closed))

    def test_inputs_are_listed_and_spared(self):
        self.write("a.bin", THREE.tobytes())
        self.write("a.onnx", writers.onnx(
            [writers.onnx_tensor("a", 1, [3], writers.onnx_external(location="a.bin"))]))
        self.pack(ONE, "--depfile", "out.d", files=["a.onnx"])
        self.assertRegex((self.dir / "out.d").read_text(),
                         r"^out: net.shape \\\n  a.onnx \\\n  \S*a.bin\n")
        for name in ["net.shape", "a.onnx", "a.bin"]:
            self.assertIn("would be overwritten", self.refusal(ONE, files=["a.onnx"], output=name))
        self.assertEqual((self.dir / "a.bin").read_bytes(), THREE.tobytes())

    @harness.posix_only
    def test_progress_is_for_terminals(self):
        self.assertEqual(self.pack(self.LARGE).stderr, "")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.pack(self.LARGE, stderr=theirs)
        shown = b""
        while not shown.endswith(b"\r\033[K"):
            shown += os.read(ours, 4096)
        self.assertIn(b"\rpacking: 50% of 19 MiB", shown)


class Unpack(PackCase):
    def unpack(self, status=0, output="back"):
        return self.shapec("unpack", "net.shape", "m", "out", "-o", output, status=status).stderr

    def test_keys_stay_text(self):
        key = 'a"\\\n\u00e9\U000e0001'
        self.weights({key: THREE})
        self.pack(r'model m { a : f32[i: 3] key("a\"\\\n\u00e9\udb40\udc01"); }')
        self.unpack()
        self.assertEqual(list(read_safetensors(self.dir / "back")), [key])

    def test_tied_tensors_are_written_once_at_full_width(self):
        self.weights({"a": THREE / 7})
        self.pack('model m { a : f16[i: 3]; b : f32[i: 3] key("a"); }')
        self.assertEqual((self.dir / "out").read_bytes()[64:],
                         (THREE / 7).astype("<f2").tobytes() + bytes(2) + (THREE / 7).tobytes())
        self.unpack()
        self.assertEqual(read_safetensors(self.dir / "back"),
                         {"a": ("F32", [3], (THREE / 7).tobytes())})

    def test_tied_tensors_that_differ_are_not_lost(self):
        self.weights({"a": THREE / 7})
        self.pack('model m { a : f16[i: 3]; b : i32[i: 3] key("a"); }')
        self.assertIn("'b' and 'a' differ, but share the key \"a\"", self.unpack(status=1))

    def test_the_key_that_safetensors_keeps(self):
        self.write("__metadata__.npy", writers.npy(THREE))
        self.pack('model m { a : f32[i: 3] key("__metadata__"); }', files=["__metadata__.npy"])
        self.assertIn("keeps the key", self.unpack(status=1))

    def test_bad_images(self):
        self.weights({"a": THREE})
        self.pack(ONE)
        self.assertIn("would be overwritten", self.unpack(status=1, output="out"))
        image = (self.dir / "out").read_bytes()
        for content, reason in [(image[:-1] + b"x", "checksum"), (image[:-1], "cut short"),
                                (image[:16] + bytes(8) + image[24:], "another layout"),
                                (image[64:], "not a shapec image")]:
            self.write("out", content)
            self.assertRegex(self.unpack(status=1), f"out: .*{reason}")
        (self.dir / "out").unlink()
        self.assertIn("No such file", self.unpack(status=1))
        os.mkfifo(self.dir / "out")
        self.assertIn("must be a regular file", self.unpack(status=1))
        self.assertFalse((self.dir / "back").exists())


if __name__ == "__main__":
    harness.main()
