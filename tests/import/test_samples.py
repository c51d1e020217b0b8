"""Every real model goes through --list-kernels, --kernels, the compiler and pack, or is refused."""

import json
import re

import harness
from running import FLOATS, IS_THOROUGH, KernelCase

REFUSED = {
    "blockwise.tflite": "quantised in blocks of 32", "lut.tflite": "look-up table",
    "newtypes.tflite": "INT2", "norank.tflite": "no shape", "offline.tflite": "OfflineMemory",
    "qdim0.tflite": "do not run along its output channels", "where.tflite": "known only once",
    "while.tflite": "subgraph", "lightgbm.onnx": "is a sequence",
    "silero_vad_16k_op15.onnx": "control flow", "superresolution_with_pre_post.onnx": "not fixed"}
MOST_ARENA_BYTES = {"light_squeezenet.onnx": 3928576, "light_inception_v1.onnx": 4646400,
                    "light_resnet50.onnx": 7225344, "light_densenet121.onnx": 7225344}
# TFLite Micro's figures for the model and for its arena.
MOST_BYTES = {"mlperf_kws_int8.tflite": (53936, 22772), "person_detect.tflite": (300568, 82292),
              "mlperf_resnet8_int8.tflite": (98496, 54340)}


def defines(model):
    recorded = harness.DATA / "shapes" / f"{model.name}.shapes.json"
    values = json.loads(recorded.read_text())["defines"] if recorded.exists() else {}
    if model.name == "symbolic_reshape.onnx":
        values = {"batch": 1}
    return [f"-D{name}={value}" for name, value in values.items()]


@harness.needs_data
class Samples(KernelCase):
    def check(self, model):
        if model.name in REFUSED:
            result = self.list_kernels(model, *defines(model), status=1)
            self.assertRegex(result.stderr, f"error: .*{REFUSED[model.name]}")
            return
        self.import_for(model, self.list_kernels(model, *defines(model)).stdout, *defines(model))
        self.generate_headers()
        self.compile('#include "net.shape.h"\n', "-DSHAPE_VECTOR_BYTES=0", link=False)
        weight_bytes = self.facts["models"][-1]["bytes"]
        if weight_bytes < (1 << 30 if IS_THOROUGH else 1 << 23):
            self.shapec("pack", "net.shape", "weights", model, "-o", "net.img")
        if model.name in MOST_ARENA_BYTES:
            self.assertLessEqual(self.arena_bytes(), MOST_ARENA_BYTES[model.name])
        if model.name in MOST_BYTES:
            self.assertLess(weight_bytes, MOST_BYTES[model.name][0])
            self.assertLess(self.arena_bytes(), MOST_BYTES[model.name][1])
        if model.name == "light_densenet121.onnx":
            self.assertLess((self.dir / "net.shape.h").read_text().count("\n"), 15000)

    def test_every_model(self):
        models = sorted([*harness.DATA.glob("*/*.tflite"), *harness.DATA.glob("*/*.onnx")])
        self.assertGreater(len(models), 35)
        for model in models:
            with self.subTest(model.name):
                self.check(model)

    def test_a_reshape_costs_no_copy_where_the_kernels_have_the_file_s_order(self):
        kernels = re.sub(r"(tensor map .*);", r"\1 order(n, c, h, w);", FLOATS)
        source = self.import_for(harness.DATA / "faults/reshape.onnx", kernels)
        self.assertNotIn("convert", source)
        self.assertLessEqual(self.arena_bytes(), 4352)


if __name__ == "__main__":
    harness.main()
