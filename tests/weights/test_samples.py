"""Real models, against what each format's own library reads from them."""

import json
import unittest
import zlib
from pathlib import Path

import harness
from importing import ImportCase

ONNX_TEST_DATA = Path("/usr/share/libonnx-testdata/data")
DTYPES = "f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 bool".split()
REFUSED = {"stories260K-f32-v1.gguf": "GGUF version 1", "scipy_stable_loc_scale.npy": "structured"}


def samples(suffix):
    for path in sorted(harness.DATA.glob(f"*/*{suffix}")):
        model = path.with_name(path.name[:-len(suffix)])
        if model.suffix in (".safetensors", ".npy", ".onnx", ".gguf", ".tflite"):
            yield model, json.loads(path.read_text(encoding="utf-8"))


@harness.needs_data
class Samples(ImportCase):
    def check_weights(self, expected):
        packed = self.packed()
        for tensor in expected:
            dtype, shape, data = packed.pop(tensor["name"] or f"tensor_{tensor['index']}")
            self.assertEqual((len(data), zlib.crc32(data)), (tensor["bytes"], tensor["crc32"]))
            if tensor["dtype"] in DTYPES:
                self.assertEqual((dtype, shape), (tensor["dtype"], tensor["shape"]))
            else:
                self.assertEqual((dtype, shape[:-1]), ("u8", tensor["shape"][:-1]))
        self.assertEqual([key for key in packed if not key.endswith((".scale", ".zero_point"))], [])

    def check_edges(self, expected):
        """An extent that the file leaves open stays so, even where an arena has inferred it."""
        shaped = [tensor for tensor in expected if tensor["shape"] is not None]
        self.assertEqual(len(self.tensors()), len(shaped))
        for (dtype, axes), tensor in zip(self.tensors().values(), shaped):
            self.assertEqual((dtype, len(axes)), (tensor["dtype"], len(tensor["shape"])))
            for found, stated in zip(axes.values(), tensor["shape"]):
                self.assertEqual(found, stated if isinstance(stated, int) else None)
        for tensor in expected:
            is_left_out = f'put "{tensor["name"]}", which' in self.notes
            self.assertEqual(is_left_out, tensor["shape"] is None)

    def test_each_imports_compiles_and_packs(self):
        count = 0
        for count, (model, expected) in enumerate(samples(".expected.json"), 1):
            with self.subTest(model.name):
                if model.name in REFUSED:
                    self.assert_refused(model.name, model.read_bytes(), REFUSED[model.name])
                    continue
                self.load(model)
                self.check_weights([t for t in expected["tensors"] if t["role"] == "weight"])
                self.check_edges([t for t in expected["tensors"] if t["role"] != "weight"])
                self.assert_compiles(compilers=["gcc"])
                if model.suffix == ".tflite":
                    self.assertEqual([a["name"] for a in self.facts["arenas"]], ["activations"])
        self.assertGreater(count, 30)

    def test_arenas_have_the_recorded_lifetimes_and_reach_the_lower_bound(self):
        models = list(samples(".arena.json"))
        self.assertGreater(len(models), 10)
        for model, expected in models:
            with self.subTest(model.name):
                self.load(model)
                arena, = self.facts["arenas"]
                self.assertEqual(arena["bytes"], expected["lower_bound"])
                self.assertCountEqual(
                    [(-m["bytes"] // 16, m["first"], m["last"]) for m in arena["members"]],
                    [(-t["bytes"] // 16, t["first"], t["last"]) for t in expected["tensors"]])


@unittest.skipUnless(ONNX_TEST_DATA.exists(), "libonnx-testdata is not installed")
class OnnxSuite(ImportCase):
    def test_every_model_of_onnx_own_tests_imports(self):
        models = sorted(ONNX_TEST_DATA.glob("**/*.onnx"))
        self.assertGreater(len(models), 500)
        for number, model in enumerate(models):
            self.shapec("import", model, "-o", f"m{number}.shape")
        self.shapec("check", *[f"m{number}.shape" for number in range(len(models))])


if __name__ == "__main__":
    harness.main()
