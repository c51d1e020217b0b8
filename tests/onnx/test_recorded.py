"""Inferred shapes, against those that onnxruntime and ONNX's own tests have recorded."""

import json
import unittest
from pathlib import Path

import harness
from graphs import TYPES, GraphCase, declared_types, field, find, parse

NODE_TESTS = Path("/usr/share/libonnx-testdata/data")
DTYPES = dict(TYPES.values()) | {16: "bf16"}


@harness.needs_data
class Samples(GraphCase):
    def test_every_value_of_every_static_model(self):
        paths = sorted(harness.DATA.glob("shapes/*.shapes.json"))
        self.assertGreater(len(paths), 7)
        for path in paths:
            name, recorded = path.name.removesuffix(".shapes.json"), json.loads(path.read_text())
            with self.subTest(name):
                defines = [word for symbol, value in recorded["defines"].items()
                           for word in ("-D", f"{symbol}={value}")]
                types = self.load(harness.DATA / "onnx" / name, *defines)
                values = recorded["values"]
                if not recorded["static"]:
                    self.assert_no_arena("If node .* control flow")
                elif not all(value and value.get("shape") is not None for value in values.values()):
                    self.assert_no_arena("")
                else:
                    self.assertEqual(types, {key: (TYPES[value["dtype"]][1], value["shape"])
                                             for key, value in values.items()})
                    facts = json.loads(self.shapec("describe", "net.shape", "--json").stdout)
                    self.assertEqual(facts["arenas"][0]["bytes"], recorded["peak"])


def rewritten(message, change):
    """The message with each field replaced by `change(number, value)`."""
    return b"".join(change(number, value) for number, value in parse(message))


def without_shapes(model, constants):
    """The model with nothing stated but its inputs. `constants` has TensorProtos for some."""
    def change_entry(number, value):
        if number == 12:
            return field(12, field(1, *find(value, 1)))
        return b"" if number == 13 else field(number, value)

    def change_graph(number, value):
        if number != 7:
            return field(number, value)
        return field(7, rewritten(value, change_entry) + field(5, *constants))

    return rewritten(model, change_graph)


def is_tensor(value_info):
    return bool(find(find(value_info, 2)[0], 1))


@unittest.skipUnless(NODE_TESTS.exists(), "libonnx-testdata is not installed")
class NodeTests(GraphCase):
    def infer(self, model, names, constants=()):
        """The outputs' types, with None for each of which nothing is claimed."""
        self.write("m.onnx", without_shapes(model, constants))
        types = declared_types(self.shapec("import", "m.onnx").stdout)
        return [types.get(name) for name in names]

    def run_test(self, folder):
        """Returns how the shapes were found: from "shapes", from "values", or "not"."""
        model, data = (folder / "model.onnx").read_bytes(), folder / "test_data_set_0"
        graph, = find(model, 7)
        weights = {find(weight, 8)[0] for weight in find(graph, 5)}
        inputs = [value for value in find(graph, 11) if find(value, 1)[0] not in weights]
        outputs = find(graph, 12)
        names = [find(value, 1)[0].decode() for value in outputs]
        found, way = self.infer(model, names), "shapes"
        if None in found and all(map(is_tensor, inputs)):
            constants = [(data / f"input_{i}.pb").read_bytes() + field(8, *find(value, 1))
                         for i, value in enumerate(inputs)]
            found, way = self.infer(model, names, constants), "values"
        for i, (value, claim) in enumerate(zip(outputs, found)):
            if claim:
                self.assertTrue(is_tensor(value))
                code, = find(find(find(value, 2)[0], 1)[0], 1)
                extents = find((data / f"output_{i}.pb").read_bytes(), 1)
                self.assertEqual(claim, (DTYPES[code], extents))
        return "not" if None in found else way

    def test_each_gets_its_recorded_shapes_or_no_claim(self):
        for suite, least in ("node", 0.9), ("pytorch-converted", 1), ("pytorch-operator", 1):
            ways = []
            for folder in sorted((NODE_TESTS / suite).iterdir()):
                with self.subTest(folder.name):
                    ways.append(self.run_test(folder))
            print(f"{suite}: of {len(ways)} tests, {ways.count('shapes')} get their shapes from "
                  f"those of their inputs, {ways.count('values')} more once the inputs are "
                  f"constants, and {ways.count('not')} get no claim")
            self.assertLessEqual(ways.count("not"), (1 - least) * len(ways))


if __name__ == "__main__":
    harness.main()
