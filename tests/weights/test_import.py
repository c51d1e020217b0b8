"""What import makes of keys: models, arrays, and names that compile."""

import re

import harness
import writers
from importing import ImportCase


class Import(ImportCase):
    def source(self, shapes):
        """Imports u8 tensors, of one element if only keys are given, and checks what is packed."""
        shapes = shapes if isinstance(shapes, dict) else dict.fromkeys(shapes, 1)
        data = {key: bytes([i % 256] * size) for i, (key, size) in enumerate(shapes.items())}
        source = self.load("m.safetensors", writers.safetensors(
            {key: ("U8", [len(content)], content) for key, content in data.items()}))
        self.assertEqual({key: form[2] for key, form in self.packed().items()}, data)
        return source

    def paths(self):
        return {key: leaf["path"] for key, leaf in self.leaves.items()}

    def test_dotted_names_nest_and_equal_layers_are_an_array(self):
        parts = ["attn.q.weight", "attn.o.weight", "norm"]
        keys = [f"layers.{i}.{part}" for i in sorted(range(11), key=str)
                for part in (parts if i % 2 == 0 else parts[::-1])]
        self.assertEqual(self.source(["embed", *keys]), """\
// Imported from "m.safetensors" (safetensors).

model q { weight : u8[i: 1]; }
model o { weight : u8[i: 1]; }

model attn {
  q : q;
  o : o;
}

model layer {
  attn : attn;
  norm : u8[i: 1];
}

model weights {
  embed      : u8[i: 1];
  layers[11] : layer;
}
""")
        self.assert_compiles("int f(net_weights *w) { return *w->layers[10].attn.o.weight.data; }")

    def test_layers_that_make_no_array(self):
        self.source({"differ.0.w": 1, "differ.1.w": 2, "gap.0.w": 1, "gap.2.w": 1, "late.1": 1,
                     "late.2": 1, "most.0": 1, "most.1": 1, "most.2": 2, "most.norm": 1,
                     "grid.0.0": 1, "grid.0.1": 1, "grid.1.0": 1, "grid.1.1": 1, "0.w": 1,
                     "pad.00": 1, "both": 1, "both.0": 1, "one.0.w": 1})
        self.assertEqual(list(self.paths().values()), [
            "item_0.w", "both", "both_0", "differ_0.w", "differ_1.w", "gap_0.w", "gap_2.w",
            "grid[0].item_0", "grid[0].item_1", "grid[1].item_0", "grid[1].item_1", "late_1",
            "late_2", "most[0]", "most[1]", "most_2", "most_norm", "one[0].w", "pad.item_00"])

    def test_imported_keys_are_distinct_members_and_valid_c(self):
        source = self.source(["layer1.weight", "1234", "int", "a.b", "a_b"])
        self.assertEqual(re.findall(r"key\(.*\)", source), ['key("1234")'])
        self.assert_compiles("""int f(net_weights *w) {
          return w->layer1.weight.data[0] + w->item_1234.data[0] + w->int_.data[0] +
                 w->a.b.data[0] + w->a_b.data[0];
        }""")

    def test_a_key_that_is_a_name_keeps_it(self):
        self.source(["a/b", "a:b", "a_b", "a_b_2"])
        self.assertEqual(self.paths(),
                         {"a/b": "a_b_3", "a:b": "a_b_4", "a_b": "a_b", "a_b_2": "a_b_2"})

    def test_awkward_keys(self):
        self.source([
            "int", "int_", "errno", "EOF", "class", "NULL", "_Bool", "__x", "_", "w", "W", "", ".",
            "a..b", ".a", "a.", "f32.x", "weights.x", "model.step", "step.model", "key", "é", "重み",
            "\U0001f600", 'q"\\', "line\nbreak", "*/ /* ??/", "\u202e", "x" * 300, "x" * 301,
            "y" * 120, "d." * 90 + "e", "m.x", "m_wrap.x", "M.x", "m_x_tensor.x", ".scale",
            "m_x_tensor_at.x", "m_x_tensor_dim_i.x", "weights_from_image.x", "net_weights",
            "NET_WEIGHTS_BYTES", "shape_status", "size_t", "uint8_t",
            "a/b.scale.scale", "a/b.scale"])
        self.assert_compiles()

    def test_random_names_of_weights_and_values(self):
        words = ("a A b 0 1 int at const tensor weights activations member step dim stride i wrap "
                 "bytes data enter from image count").split()
        generator = harness.seeded(6)

        def names(count, joints):
            return list(dict.fromkeys(
                "".join(generator.choice(words) + generator.choice(joints)
                        for _ in range(generator.randint(1, 3)))[:-1] for _ in range(count)))
        for _ in range(6):
            keys = names(120, "__../")
            values = [name for name in names(120, "_") if name not in keys]
            infos = [writers.onnx_value(name, [writers.field(1, 2) + writers.field(2, axis)])
                     for name, axis in zip(values, generator.choices(words, k=len(values)))]
            self.load("m.onnx", writers.onnx(
                [writers.onnx_tensor(key, 2, [1], writers.field(9, b"x")) for key in keys],
                [writers.onnx_node(generator.choice(words), [a], [b])
                 for a, b in zip(values, values[1:])], infos[:1], infos[1::2], infos[2::2]))
            self.assertCountEqual(self.leaves, keys)
            self.assertEqual(len(self.lifetimes()), len(values))
            self.assert_compiles(compilers=["gcc"])

    def test_names_like_every_one_that_the_header_has(self):
        def load(inputs=(), keys=()):
            self.load("m.onnx", writers.onnx(
                [writers.onnx_tensor(key, 2, [1], writers.field(9, b"x"))
                 for key in dict.fromkeys(["m.w", *keys])],
                [writers.onnx_node("Neg", ["x"], ["h"]), writers.onnx_node("Neg", ["h"], ["y"])],
                [writers.onnx_value(name, ["n" if name == "q" else 2])
                 for name in ["x", "q", *inputs]],
                [writers.onnx_value("y", [2])], [writers.onnx_value("h", [2])]))
            self.assertEqual(len(self.lifetimes()), 3)
            self.assert_compiles()
        load()
        # Import cannot foresee the link names that end in a layout's fingerprint.
        header = re.sub(r"_[0-9a-f]{16}\b", "", (self.dir / "net.shape.h").read_text())
        names = sorted(set(re.findall(r"(?i)\bnet_\w+", header)))
        self.assertGreater(len(names), 100)
        stems = [name[len("net_"):] for name in names]
        load(inputs=[stem for stem in stems if stem not in ("x", "q", "y")])
        load(keys=[f"{stem}.w" for stem in stems])
        load(keys=names)

    def test_any_name_of_the_output_gives_a_prefix(self):
        inputs = [writers.onnx_value(name, ["x"]) for name in ("t", "max", "x")]
        self.write("m.onnx", writers.onnx(inputs=inputs))
        for stem in "shape", "Shape-net", "shapes", "size", "int", "7b", "_", "dim", "é":
            self.shapec("import", "m.onnx", "-o", f"{stem}.shape")
            self.shapec(f"{stem}.shape", "-o", "net.shape.h")
            self.compile('#include <limits.h>\n#include "net.shape.h"\n', link=False)

    def test_standard_output_gets_the_same_text(self):
        source = self.source(["a.b"])
        self.assertEqual(self.shapec("import", "m.safetensors").stdout, source)

    def test_more_than_a_shape_file_holds(self):
        tensors = [writers.onnx_tensor(f"w{i}", 1, [0], b"") for i in range(100000)]
        self.assert_refused("m.onnx", writers.onnx(tensors), "100001 declarations")

    def test_more_tokens_than_a_shape_file_holds(self):
        # Each line has 53 tokens.
        line = writers.onnx_tensor("w00000", 1, [0] * 12, b"")
        graph = b"".join(writers.field(5, line.replace(b"w00000", b"w%05d" % i))
                         for i in range(76000))
        self.assert_refused("m.onnx", writers.onnx(more=graph), "more tokens")


if __name__ == "__main__":
    harness.main()
