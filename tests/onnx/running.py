"""Imports a model for kernels, compiles the generated `_run`, and runs it with NumPy's kernels."""

import ctypes
import json
import re
import types

import numpy as np

import harness
from graphs import TYPES
from kernels import KERNELS

NUMPY_TYPES = {name: np.dtype(numpy_name) for numpy_name, (_, name) in TYPES.items()}

# Each C kernel hands its fields to Python one by one, and then asks for the result.
BRIDGE = """
#include "net.shape.h"
typedef struct bridge {
  void (*field)(const char *name, const void *data, const int64_t *extents, const int64_t *strides);
  int (*call)(const char *kernel);
} bridge;
static inline void give(const bridge *python, const char *name, shape_tensor tensor) {
  python->field(name, tensor.data, tensor.layout.extent, tensor.layout.stride);
}
"""
NUMBERS = ctypes.POINTER(ctypes.c_int64)
FIELD = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, NUMBERS, NUMBERS)
CALL = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p)


class Bridge(ctypes.Structure):
    _fields_ = [("field", FIELD), ("call", CALL)]


def bridge_source(listing, has_weights):
    source = BRIDGE
    for kernel, body in re.findall(r"^kernel (\w+).*?\{(.*?)^\}", listing, flags=re.M | re.S):
        source += f"int k_{kernel}(const k_{kernel}_args *args, void *context) {{\n"
        source += "  const bridge *python = context;\n"
        for name, kind, has_axes in re.findall(r"^ +(\w+) *: (\w+)(\[?)", body, flags=re.M):
            if has_axes:
                kind = f"{kernel}_{name}_tensor"
            if kind in NUMPY_TYPES:
                source += f'  python->field("{kernel}.{name}", &args->{name}, NULL, NULL);\n'
            else:
                tensor = f"k_{kind}_generic_const(&args->{name})"
                source += f'  give(python, "{kernel}.{name}", {tensor});\n'
        source += f'  return python->call("{kernel}");\n}}\n'
    weights = "weights" if has_weights else ""
    return source + f"""
int run(void *arena, const void *weights, void *python) {{
  (void)weights;
  return net_activations_run(arena, {weights}{"," if weights else ""} python);
}}
"""


def array_at(address, dtype, extents, strides):
    dtype = NUMPY_TYPES[dtype]
    if 0 in extents:
        return np.zeros(extents, dtype)
    span = 1 + sum((extent - 1) * stride for extent, stride in zip(extents, strides))
    memory = (ctypes.c_char * (span * dtype.itemsize)).from_address(address)
    return np.ndarray(extents, dtype, memory, 0, [stride * dtype.itemsize for stride in strides])


def aligned_bytes(content):
    memory = np.empty(len(content) + 64, "u1")
    memory = memory[-memory.ctypes.data % 64:][:len(content)]
    memory[:] = np.frombuffer(content, "u1")
    return memory


class Caller:
    """Collects a kernel's fields, and calls the NumPy function for its operator."""

    def __init__(self, described, functions):
        self.kernels = {kernel["name"]: kernel for kernel in described}
        self.functions, self.values, self.failure = functions, {}, None

    def field(self, path, address, extents, strides):
        kernel, name = path.decode().split(".")
        field, = [field for field in self.kernels[kernel]["fields"] if field["name"] == name]
        rank = len(field.get("axes", []))
        array = array_at(address, field["dtype"], extents[:rank], strides[:rank])
        self.values[name] = array[()] if field["role"] == "number" else array

    def call(self, name):
        kernel, values, self.values = self.kernels[name.decode()], self.values, {}
        outputs = [values[field["name"]] for field in kernel["fields"] if field["role"] == "output"]
        for field in kernel["fields"]:
            if field.get("repeat"):
                values[field["name"]] = np.resize(values[field["name"]], outputs[0].shape)
        try:
            results = self.functions[kernel["operator"]](types.SimpleNamespace(**values))
            for output, result in zip(outputs, results if len(outputs) > 1 else [results]):
                self.check_shape(output, result)
                output[...] = result
        except Exception as failure:  # it cannot pass through C
            self.failure = failure
            return 1
        return 0

    @staticmethod
    def check_shape(output, result):
        assert output.shape == np.shape(result), f"{output.shape} is not {np.shape(result)}"


class RunningCase(harness.Case):
    functions = KERNELS

    def describe(self, name):
        return json.loads(self.shapec("describe", name, "--json").stdout)

    def import_for_kernels(self, model, *flags, edit=lambda listing: listing):
        """Writes k.shape, which is the edited list of kernels, and net.shape. Returns the arena."""
        self.model = self.write("m.onnx", model) if isinstance(model, bytes) else model
        self.listing = edit(self.shapec("import", self.model, "--list-kernels", *flags).stdout)
        self.write("k.shape", self.listing)
        self.shapec("import", self.model, "--kernels", "k.shape", "-o", "net.shape", *flags)
        arena, = self.describe("net.shape")["arenas"]
        return arena

    def run_model(self, model, inputs, *flags, **options):
        """Returns the outputs. The rest of the arena starts as NaNs."""
        arena = self.import_for_kernels(model, *flags, **options)
        for name in "k", "net":
            self.shapec(f"{name}.shape", "-o", f"{name}.shape.h")
        self.shapec("pack", "net.shape", "weights", self.model, "--raw", "-o", "net.raw")
        has_weights = re.search(r"_run\([^)]*weights", (self.dir / "net.shape.h").read_text())
        self.compile(bridge_source(self.listing, has_weights), "-shared", "-fPIC")

        memory = aligned_bytes(b"\xff" * arena["bytes"])
        weights = aligned_bytes((self.dir / "net.raw").read_bytes())
        members = {
            member["name"]: array_at(memory.ctypes.data + member["offset"], member["dtype"],
                                     [axis["extent"] for axis in member["axes"]],
                                     [axis["stride"] for axis in member["axes"]])
            for member in arena["members"] if re.fullmatch(r"(in|out)put_\d+", member["name"])}
        for i, array in enumerate(inputs):
            members[f"input_{i}"][...] = array
        caller = Caller(self.describe("k.shape")["kernels"], self.functions)
        bridge = Bridge(FIELD(caller.field), CALL(caller.call))
        status = ctypes.CDLL(str(self.dir / "program")).run(
            ctypes.c_void_p(memory.ctypes.data), ctypes.c_void_p(weights.ctypes.data),
            ctypes.byref(bridge))
        if status:
            raise caller.failure
        count = sum(name.startswith("output_") for name in members)
        return [members[f"output_{i}"].copy() for i in range(count)]
