"""shapec_import: a retrained model is right after a rebuild alone."""

import shutil
import struct
import unittest

import numpy

import harness
import projects
from running import FLOATS, HERE, driver
from tflite_models import NONE, RELU6, Model, string, word
from writers import onnx, onnx_node, onnx_value

LISTS = """
shapec_import(network MODEL "my model.tflite" KERNELS kernels/floats.shape PREFIX net)
add_executable(app main.c floats.c)
target_link_libraries(app PRIVATE network m)
"""


def trained(width, length, activation):
    """A model of two dense layers, an input for it, and what it must give."""
    numbers = numpy.random.default_rng([harness.SEED, width, length])
    x, first, second = [numbers.uniform(-2, 2, shape).astype("f4")
                        for shape in ((1, length), (width, length), (2, width))]
    model = Model()
    hidden = model.apply("FULLY_CONNECTED", [model.input(x.shape), model.constant(first)],
                         [1, width], [activation])
    model.outputs = [model.apply("FULLY_CONNECTED", [hidden, model.constant(second)], [1, 2])]
    inner = x @ first.T
    return model, x, (inner.clip(0, 6) if activation else inner) @ second.T


class Rebuilds(projects.Project):
    def start(self, lists=LISTS, kernels=FLOATS, files=None):
        self.edit("my model.tflite", trained(4, 3, NONE)[0].encode())
        self.lay_out(lists, {"kernels/floats.shape": kernels, "main.c": driver(1, 1),
                             "floats.c": (HERE / "floats.c").read_text(), **(files or {})})

    def assert_gives(self, x, expected):
        self.assertNotIn("warning", self.build())
        self.write("in.bin", x.tobytes())
        self.output()
        numpy.testing.assert_allclose(numpy.fromfile(self.dir / "out.bin", "f4"), expected.ravel(),
                                      1e-4, 1e-4)
        self.assert_idle()

    def test_a_wider_layer_a_longer_input_and_another_activation(self):
        self.start()
        for sizes in (4, 3, NONE), (40, 3, NONE), (40, 50, NONE), (40, 50, RELU6):
            model, x, expected = trained(*sizes)
            self.edit("my model.tflite", model.encode())
            self.assert_gives(x, expected)

        model.outputs = [model.apply("LOGISTIC", model.outputs, [1, 2])]
        self.edit("my model.tflite", model.encode())
        self.assertIn("kernel logistic {", self.build(status=None))

    def test_the_kernels_imports_and_defines_and_external_data(self):
        matrix = "tensor matrix : f32[out: ?, in: ?] block(out: BLOCK);"
        kernels = 'import "../types.shape";' + FLOATS.replace("tensor matrix ", "tensor unused ")
        generate = "shapec_generate(shapes kernels/floats.shape types.shape DEFINES BLOCK=4)\n"
        self.start(generate + LISTS, kernels,
                   {"types.shape": "prefix floats; const BLOCK = 1;" + matrix})
        model, x, expected = trained(4, 3, NONE)
        self.assert_gives(x, expected)
        self.assertIn("block(out: 4)", next(self.binary.rglob("net.shape")).read_text())

        self.edit("types.shape", "prefix floats; const BLOCK = 1;" + matrix.replace("(out", "(in"))
        self.assert_gives(x, expected)
        self.assertIn("block(in: 4)", next(self.binary.rglob("net.shape")).read_text())

        # The first filter moves to a file of its own.
        first = model.buffers[1][0].encoded[4:]
        model.tensors[1].update({2: word(0), 10: word(1)})
        model.more = {8: [{0: string("w.bin")}],
                      9: [{0: word(1), 3: struct.pack("<Q", len(first))}]}
        self.edit("w.bin", first)
        self.edit("my model.tflite", model.encode())
        self.assert_gives(x, expected)
        self.edit("w.bin", (2 * numpy.frombuffer(first, "f4")).tobytes())
        self.assert_gives(x, 2 * expected)


class Ninja(Rebuilds):
    def test_defines_a_section_a_later_generate_and_no_kernels(self):
        model = onnx([], [onnx_node("Relu", ["x"], ["y"])], [onnx_value("x", ["N"])],
                     [onnx_value("y", ["N"])])
        self.lay_out("""
            shapec_import(my-net MODEL m.onnx KERNELS k.shape DEFINES N=8 SECTION .qspi)
            shapec_generate(shapes k.shape DEFINES SPACE=100)
            shapec_import(plain MODEL m.onnx DEFINES N=4)
            add_executable(app main.c)
            target_link_libraries(app PRIVATE my-net plain)""", {
            "m.onnx": model,
            "k.shape": """const N = 1; const SPACE = 1;
                kernel relu { input : f32[i: ?]; output : f32[i: ?];
                              s : f32[i: N * SPACE] scratch(); }""",
            "main.c": projects.printing("MY_NET_ACTIVATIONS_BYTES * 100 + PLAIN_ACTIVATIONS_BYTES",
                                        "my_net", "plain")})
        self.assert_builds(f"{(32 + 32 + 400) * 100 + 32}\n")
        self.assertIn("--section=.qspi", (self.binary / "build.ninja").read_text())

    def test_misuse(self):
        for call, cause in [("KERNELS k.shape", "MODEL is missing"),
                            ("MODEL m.onnx PREFIX", "PREFIX needs a value"),
                            ("MODEL m.onnx PREFIX shape_net", "cannot begin"),
                            ("MODEL m.onnx KERNELS net.shape", "another PREFIX")]:
            result = self.lay_out(f"shapec_import(net {call})", status=1)
            self.assertIn(cause, " ".join(result.stderr.split()))


class Make(Rebuilds):
    generator = "Unix Makefiles"


class MultiConfig(Rebuilds):
    generator = "Ninja Multi-Config"


@unittest.skipUnless(shutil.which("arm-linux-gnueabihf-gcc") and shutil.which("qemu-arm"),
                     "needs arm-linux-gnueabihf-gcc and qemu-arm")
class Cross(Rebuilds):
    def configure(self, *flags, **options):
        return super().configure("-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=arm",
                                 "-DCMAKE_C_COMPILER=arm-linux-gnueabihf-gcc",
                                 "-DCMAKE_EXE_LINKER_FLAGS=-static", *flags, **options)

    def output(self, program="app", runner=("qemu-arm",)):
        return super().output(program, runner)


if __name__ == "__main__":
    harness.main()
