"""What the tests of the import for kernels share: a model goes all the way to a program."""

import json
import os
import re
from pathlib import Path

import numpy

import harness

HERE = Path(__file__).parent
FLOATS = (HERE / "floats.shape").read_text(encoding="utf-8")
IS_THOROUGH = bool(os.environ.get("SHAPEC_TEST_ALL"))


def driver(input_count, output_count):
    """A program that runs the network on each set of inputs in in.bin, and writes out.bin."""
    reads = " && ".join(f"fread(MEMBER(input_{i}), 1, in)" for i in range(input_count))
    writes = "".join(f"fwrite(MEMBER(output_{i}), 1, out);" for i in range(output_count))
    return f"""
        #include "net.shape.h"
        #include <stdio.h>
        #define MEMBER(name) net_activations_member_##name(&arena), \\
                             sizeof *net_activations_member_##name(&arena)
        static net_activations arena;
        int main(void) {{
          FILE *in = fopen("in.bin", "rb"), *out = fopen("out.bin", "wb");
          net_activations_reset(&arena, net_weights_packed);
          while ({reads}) {{
            if (net_activations_run(&arena, net_weights_packed, NULL)) return 1;
            {writes}
          }}
          return fclose(in) || fclose(out);
        }}"""


class KernelCase(harness.Case):
    def write_model(self, model):
        """`model` is a tflite_models.Model, or the path of a file."""
        self.model = model if isinstance(model, Path) else self.write("m.tflite", model.encode())

    def list_kernels(self, model, *flags, **options):
        self.write_model(model)
        return self.shapec("import", self.model, "--list-kernels", *flags, **options)

    def import_for(self, model, kernels, *flags):
        """Writes floats.shape and net.shape, and returns the text of the latter on fewer lines."""
        self.write_model(model)
        self.write("floats.shape", kernels)
        self.shapec("import", self.model, "--kernels", "floats.shape", "-o", "net.shape", *flags)
        self.facts = json.loads(self.shapec("describe", "net.shape", "--json").stdout)
        text = (self.dir / "net.shape").read_text(encoding="utf-8")
        return re.sub(" +", " ", text.replace("\n      ", " "))

    def refusal(self, model, kernels):
        self.write_model(model)
        self.write("floats.shape", kernels)
        result = self.shapec("import", self.model, "--kernels", "floats.shape", "-o", "no.shape",
                             status=1)
        self.assertFalse((self.dir / "no.shape").exists())
        return result.stderr

    def weights(self):
        """The bytes of each packed weight, by key."""
        self.shapec("pack", "net.shape", "weights", self.model, "--raw", "-o", "net.raw")
        image = (self.dir / "net.raw").read_bytes()
        model, = [model for model in self.facts["models"] if model["name"] == "weights"]
        return {leaf["key"]: image[leaf["offset"]:][:leaf["bytes"]] for leaf in model["leaves"]}

    def arena_bytes(self):
        return self.facts["arenas"][0]["bytes"]

    def generate_headers(self):
        for name in "floats", "net":
            self.shapec(f"{name}.shape", "-o", f"{name}.shape.h")

    def run_floats(self, runs, output_count):
        """Runs the imported network with floats.c. `runs` has a list of inputs for each run."""
        self.generate_headers()
        self.shapec("pack", "net.shape", "weights", self.model, "-o", "weights.c")
        self.write("in.bin",
                   b"".join(array.astype("f4").tobytes() for run in runs for array in run))
        self.run_program(driver(len(runs[0]), output_count), HERE / "floats.c", "weights.c",
                         "-DSHAPE_VECTOR_BYTES=0")
        return numpy.fromfile(self.dir / "out.bin", "f4")
