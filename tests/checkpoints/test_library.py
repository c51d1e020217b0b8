"""<shape/weights.h>, on files that the tests write and on real ones."""

import json
import struct
import sys
import zlib

import harness

sys.path.append(str(harness.ROOT / "tests" / "weights"))
import checkpoints  # noqa: E402
import writers  # noqa: E402
from checkpoints import ARRAY, LETTERS, STRING  # noqa: E402
from test_arrays import GGML_BLOCKS, GGML_PLAIN, LFS_POINTER  # noqa: E402

LIST = harness.BUILD / "tests" / "checkpoints" / "checkpoint_list"
OK, UNSUPPORTED = "no error", "not supported by the other format or this target"
NOT_FOUND, MISMATCH = "there is no such key", "the shapes, layouts or element types differ"
BAD_FILE = "the weight file is damaged or passes a limit"
IO_ERROR = "the file could not be read or written"
TYPED = "Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K".split()


def decoded(value):
    return [decoded(inner) for inner in value] if isinstance(value, list) else (
        bytes.fromhex(value) if isinstance(value, str) else value)


def with_text(fields):
    texts = {name: bytes.fromhex(fields[name]).decode()
             for name in ("key", "path", "error") if name in fields}
    return fields | texts


class LibraryCase(harness.Case):
    def open(self, path, content=None, keys=()):
        if content is not None:
            self.write(path, content)
        result = self.command(LIST, path, *keys)
        self.assertEqual(result.stderr, "")
        told = json.loads(result.stdout, object_hook=with_text)
        self.assertEqual(told["count"], len(told["tensors"]))
        told["tensors"] = {tensor["key"]: tensor | {"data": bytes.fromhex(tensor["data"])}
                           for tensor in told["tensors"]}
        told["metadata"] = {entry["key"]: decoded(entry["value"]) for entry in told["metadata"]}
        return told

    def assert_has(self, fields, **expected):
        self.assertEqual({name: fields.get(name) for name in expected}, expected)


class Tensors(LibraryCase):
    def test_each_gguf_type_is_typed_or_listed(self):
        sizes = {name.upper(): (code, 1, int(name.lstrip("bfi")) // 8)
                 for name, code in GGML_PLAIN.items()} | GGML_BLOCKS
        noise = harness.seeded(1)
        tensors = [(name, code, [3, 2 * count], noise.randbytes(6 * size))
                   for name, (code, count, size) in sizes.items()]
        found = self.open("m.gguf", writers.gguf(tensors))["tensors"]
        self.assertEqual(list(found), list(sizes))
        for name, _, shape, data in tensors:
            self.assert_has(found[name], format=name, extents=shape, data=data, path="m.gguf")
            if name in TYPED or name.lower() in GGML_PLAIN:
                self.assert_has(found[name], status=OK, dtype=name.lower(), shape=shape,
                                strides=[shape[1], 1], in_place=1, usable=1)
            else:
                self.assert_has(found[name], status=UNSUPPORTED, error=(
                    f'm.gguf: tensor "{name}" is {name}, for which there is no element type'))

    def test_the_other_byte_order_is_offered_only_as_bytes(self):
        found = self.open("m.gguf", writers.gguf(
            [("wide", 0, [1], b"abcd"), ("block", 2, [32], bytes(18)), ("narrow", 24, [1], b"x")],
            order=">"))["tensors"]
        self.assert_has(found["wide"], status=UNSUPPORTED, big=1, data=b"abcd",
                        error='m.gguf: tensor "wide" is big-endian, and this machine is not')
        self.assert_has(found["block"], status=UNSUPPORTED)
        self.assert_has(found["narrow"], status=OK, in_place=1)

    def test_only_a_misaligned_tensor_is_copied(self):
        tensors = {"wide": ("F64", [2], bytes(range(16))), "scalar": ("I16", [], b"ab"),
                   "bytes": ("U8", [3], b"xyz"), "none": ("F32", [0, 2], b"")}
        for padding in range(8):
            found = self.open("m.st", writers.safetensors(tensors, padding=padding))["tensors"]
            for key, size in ("wide", 8), ("scalar", 2), ("bytes", 1), ("none", 4):
                self.assert_has(found[key], usable=1, data=tensors[key][2], shape=tensors[key][1],
                                in_place=found[key]["address"] % size == 0)

    def test_shards_are_one_model(self):
        parts = [[("b", 24, [1], b"1")], [], [("a", 24, [1], b"2")]]
        split = checkpoints.split_gguf("m", parts, {"name": (STRING, "x")})
        index = checkpoints.sharded({"1": {"b": ("I8", [1], b"1")}, "2": {"a": ("I8", [1], b"2")}})
        for name, content in (split | index).items():
            self.write(f"folder/{name}", content)
        for name, homes, metadata in [
                *[(name, list(split)[::2], {"name": b"x", "split.no": 0}) for name in split],
                ("model.safetensors.index.json", "12", {"total_size": 7, "format": b"pt"})]:
            told = self.open(f"folder/{name}")
            self.assertEqual([(key, t["data"], t["path"]) for key, t in told["tensors"].items()],
                             [("b", b"1", f"folder/{homes[0]}"), ("a", b"2", f"folder/{homes[1]}")])
            self.assert_has(told["metadata"], **metadata)

    def test_a_shard_is_read_once_however_the_index_spells_it(self):
        names = ["a/b", "./a/b", "a//b", "a/./b", ".//./a/b"]
        tensors = {key: ("U8", [1], b"1") for key in [*names, "unlisted"]}
        self.write("a/b", writers.safetensors(tensors))
        self.write("a/bc", writers.safetensors({"other": ("U8", [1], b"2")}))
        weight_map = {"other": "a/bc"} | {name: name for name in names}
        told = self.open("index.json", json.dumps({"weight_map": weight_map}))
        self.assertEqual((told["status"], list(told["tensors"])), (OK, [*tensors, "other"]))


def random_value(rng, kind, depth=0):
    """Gives a value as checkpoints.encode takes it, and as the library should give it."""
    if kind == STRING:
        return (rng.randbytes(rng.randint(0, 9)),) * 2
    if kind == ARRAY:
        inner = rng.choice([*LETTERS, STRING, *[ARRAY] * (3 - depth)])
        pairs = [random_value(rng, inner, depth + 1) for _ in range(rng.randint(0, 4))]
        return (inner, [given for given, _ in pairs]), [expected for _, expected in pairs]
    letter = "<" + LETTERS[kind]
    bits = rng.randbytes(struct.calcsize(letter))
    if letter[1] in "fd?":
        bits = struct.pack(letter, rng.choice([0, rng.uniform(-1e9, 1e9)]))
    value, = struct.unpack(letter, bits)
    return value, float(value) if value >= 2**63 else value


class Metadata(LibraryCase):
    def test_random_values_in_each_byte_order(self):
        rng = harness.seeded(2)
        kinds = [rng.choice([*LETTERS, STRING, *[ARRAY] * 6]) for _ in range(400)]
        values = {f"k{i}": (kind, *random_value(rng, kind)) for i, kind in enumerate(kinds)}
        for order in "<>":
            entries = checkpoints.metadata({key: own[:2] for key, own in values.items()}, order)
            told = self.open("m.gguf", writers.gguf([], entries, order))["metadata"]
            self.assertEqual(repr(told), repr({key: own[2] for key, own in values.items()}))

    def test_a_value_must_be_of_the_kind_that_is_asked_for(self):
        entries = checkpoints.metadata({"n": (checkpoints.INT32, -3), "s": (STRING, "")})
        number, string, absent = self.open("m.gguf", writers.gguf([], entries),
                                           ["n", "s", 'a"\n'])["answers"]
        self.assertEqual([answer["status"] for answer in number],
                         [NOT_FOUND, OK, OK, MISMATCH, MISMATCH, MISMATCH])
        self.assertEqual(number[2]["real"], -3)
        self.assertEqual(string[1]["error"], 'm.gguf: metadata "s" is a string, not an integer')
        self.assertEqual(absent[0]["error"], r'm.gguf: there is no tensor "a\"\u000a"')
        self.assert_has(absent[1], status=NOT_FOUND,
                        error=r'm.gguf: there is no metadata "a\"\u000a"')

    def test_that_of_safetensors(self):
        told = self.open("m.safetensors", writers.safetensors({}, {"a": "\u00e9\0b", "c": ""}))
        self.assertEqual(told["metadata"], {"a": "\u00e9\0b".encode(), "c": b""})


class Refusals(LibraryCase):
    def test_each_names_the_file_and_the_cause(self):
        one = ("w", 0, [1], bytes(4))
        for name, content, status, cause in [
                ("absent", None, IO_ERROR, "cannot open it"), (".", None, IO_ERROR, "a folder"),
                ("m.gguf", b"", BAD_FILE, "empty"), ("m.gguf", LFS_POINTER, UNSUPPORTED, "Git LFS"),
                ("m.gguf", writers.gguf([one])[:-1], BAD_FILE, 'cut short.*tensor "w"'),
                ("m.gguf", writers.gguf([one, one]), BAD_FILE, '"w" is declared twice'),
                ("m.gguf", writers.gguf([one], version=1), UNSUPPORTED, "version 1"),
                ("m.gguf", writers.gguf([("w" * 60000, 99, [1], b"")]), UNSUPPORTED,
                 r'w\.\.\." has the unknown GGML type 99'),
                ("m.gguf", b"GGUF" + struct.pack("<IQQ", 3, 0, 200001) + bytes(13 * 200001),
                 BAD_FILE, "200000 entries"),
                ("m.onnx", writers.onnx(), UNSUPPORTED, "its format is ONNX"),
                ("config.json", '{"hidden_size": 64}', UNSUPPORTED, "no weight_map"),
                ("index.json", '{"weight_map": {"a": "../m"}}', BAD_FILE, "outside the index's"),
                ("index.json", '```json\n{"weight_map": {}}', BAD_FILE, "not valid JSON at byte"),
                ("index.json", LFS_POINTER, UNSUPPORTED, "Git LFS"),
                ("index.json", b"\xff\xfe" + "{}".encode("utf-16-le"), UNSUPPORTED, "UTF-16"),
                ("text", "plain words", UNSUPPORTED, "unknown format")]:
            told = self.open(name, content, ["w"])
            self.assert_has(told, status=status, tensors={}, metadata={})
            self.assertRegex(told["error"], f"^{name}: .*{cause}.*$")
            for answer in told["answers"][0]:
                self.assert_has(answer, status=status, error=told["error"])

    def test_a_key_in_two_parts(self):
        files = checkpoints.split_gguf("m", [[("w", 24, [1], b"1")]] * 2)
        for name, content in files.items():
            self.write(name, content)
        self.assertRegex(self.open(name)["error"], r'^m-.*gguf: tensor "w" is also in m-.*gguf$')


@harness.needs_data
class Samples(LibraryCase):
    def check_recorded(self, found, tensor):
        self.assert_has(found, extents=tensor["shape"])
        self.assertEqual((found["format"].lower(), len(found["data"]), zlib.crc32(found["data"])),
                         (tensor["dtype"].lower(), tensor["bytes"], tensor["crc32"]))
        self.assertEqual(found["address"] % 4096, tensor["file_offset"] % 4096)

    def test_each_is_found_in_place_or_refused_with_its_cause(self):
        paths = [*harness.DATA.glob("*/*.gguf"), *harness.DATA.glob("*/*.safetensors")]
        self.assertGreater(len(paths), 15)
        for path in paths:
            with self.subTest(path.name):
                told = self.open(path)
                if path.name == "stories260K-f32-v1.gguf":
                    self.assertIn("GGUF version 1 is not supported", told["error"])
                    continue
                self.assertEqual(told["status"], OK)
                for found in told["tensors"].values():
                    if found["format"].startswith(("F8_", "Q2_0")):
                        self.assertIn(f"is {found['format']}, for which", found["error"])
                    else:
                        self.assert_has(found, status=OK, usable=1)
                        self.assertTrue(found["in_place"] or found["address"] % 8)
                recorded = path.with_name(path.name + ".expected.json")
                if recorded.exists():
                    expected = json.loads(recorded.read_text(encoding="utf-8"))["tensors"]
                    self.assertEqual(len(told["tensors"]), len(expected))
                    for tensor in expected:
                        self.check_recorded(told["tensors"][tensor["name"]], tensor)


if __name__ == "__main__":
    harness.main()
