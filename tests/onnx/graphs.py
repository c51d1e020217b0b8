"""Writes ONNX models from NumPy arrays and Python values, and reads what import makes of them."""

import re
import struct
import sys

import numpy

import harness

sys.path.append(str(harness.ROOT / "tests" / "weights"))
from writers import field, onnx_graph, onnx_tensor, onnx_value, varint  # noqa: E402

# TensorProto.DataType, and the language's name, by NumPy's.
TYPES = {"float32": (1, "f32"), "uint8": (2, "u8"), "int8": (3, "i8"), "uint16": (4, "u16"),
         "int16": (5, "i16"), "int32": (6, "i32"), "int64": (7, "i64"), "bool": (9, "bool"),
         "float16": (10, "f16"), "float64": (11, "f64"), "uint32": (12, "u32"),
         "uint64": (13, "u64")}


def code_of(dtype):
    return TYPES[numpy.dtype(dtype).name][0]


def as_array(value):
    """Python's floats become f32, as they do in exporters."""
    array = numpy.asarray(value)
    is_python = not isinstance(value, (numpy.ndarray, numpy.generic))
    return array.astype("f4") if is_python and array.dtype == "f8" else array


def tensor(name, array):
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return onnx_tensor(name, code_of(array.dtype), array.shape, field(9, data))


def attribute(name, value):
    """Bytes are the encoded fields of the value."""
    if isinstance(value, bytes):
        content = value
    elif isinstance(value, numpy.ndarray):
        content = field(20, 4) + field(5, tensor("", value))
    else:
        is_list = isinstance(value, (list, tuple))
        items = value if is_list else [value]
        if items and isinstance(items[0], float):
            key = varint((7 if is_list else 2) << 3 | 5)
            content = field(20, 6 if is_list else 1)
            content += b"".join(key + struct.pack("<f", item) for item in items)
        elif items and isinstance(items[0], str):
            content = field(20, 8 if is_list else 3) + field(9 if is_list else 4, *items)
        else:
            content = field(20, 7 if is_list else 2) + field(8 if is_list else 3, *map(int, items))
    return field(1, name) + content


def subgraph(graph):
    """The value of an attribute such as `then_branch`."""
    return field(20, 5) + field(6, graph.encode())


def opsets(number, version):
    return field(number, field(2, version), field(1, "com.microsoft") + field(2, 1),
                 field(1, "ai.onnx.ml") + field(2, 1))


class Graph:
    """A value is its name. Where a node takes one, an array or a number makes an initializer."""

    def __init__(self, opset=21):
        self.opset = opset
        self.weights, self.nodes, self.inputs, self.outputs, self.values = [], [], [], [], []
        self.functions, self.more, self.count = [], b"", 0

    def fresh(self, name=None):
        self.count += 1
        return name or f"v{self.count}"

    def input(self, shape, dtype="f4", name=None):
        name = self.fresh(name)
        self.inputs.append(onnx_value(name, shape, code_of(dtype)))
        return name

    def constant(self, value, name=None):
        name = self.fresh(name)
        self.weights.append(tensor(name, as_array(value)))
        return name

    def node(self, kind, *inputs, out=None, named="", **attributes):
        """`kind` may begin with a domain. `out` is a name, a list of them, or how many."""
        domain, _, kind = kind.rpartition(".")
        reads = ["" if value is None else value if isinstance(value, str) else self.constant(value)
                 for value in inputs]
        is_single = out is None or isinstance(out, str)
        if is_single:
            out = [self.fresh(out)]
        elif isinstance(out, int):
            out = [self.fresh() for _ in range(out)]
        self.nodes.append(field(1, *reads) + field(2, *out) + field(3, named) + field(4, kind) +
                          field(5, *[attribute(*pair) for pair in attributes.items()]) +
                          field(7, domain))
        return out[0] if is_single else out

    def output(self, name, shape=None, dtype="f4"):
        """With no shape, the file says nothing of it but its name."""
        self.outputs.append(field(1, name) if shape is None else
                            onnx_value(name, shape, code_of(dtype)))
        return name

    def state(self, name, shape, dtype="f4"):
        self.values.append(onnx_value(name, shape, code_of(dtype)))
        return name

    def function(self, kind, inputs, outputs, body, **defaults):
        domain, _, kind = kind.rpartition(".")
        self.functions.append(
            field(1, kind) + field(10, domain) + field(4, *inputs) + field(5, *outputs) +
            field(7, *body.nodes) + opsets(9, body.opset) +
            field(11, *[attribute(*pair) for pair in defaults.items()]))

    def encode(self):
        return onnx_graph(self.weights, self.nodes, self.inputs, self.outputs, self.values,
                          self.more)

    def model(self):
        return (field(1, 10) + opsets(8, self.opset) + field(7, self.encode()) +
                field(25, *self.functions))


def parse(message):
    """A protobuf message's fields, as (number, an integer or bytes)."""
    def read_varint():
        nonlocal at
        number = shift = 0
        while True:
            byte, at = message[at], at + 1
            number, shift = number | (byte & 127) << shift, shift + 7
            if byte < 128:
                return number

    at, fields = 0, []
    while at < len(message):
        number, wire = divmod(read_varint(), 8)
        if wire == 0:
            fields.append((number, read_varint()))
            continue
        size = {1: 8, 5: 4}.get(wire) or read_varint()
        fields.append((number, message[at:at + size]))
        at += size
    return fields


def find(message, number):
    return [value for found, value in parse(message) if found == number]


def declared_types(source):
    """The tensors and members in an imported file: (element type, extents) by the model's name."""
    types = {}
    arena = source.partition("model ")[0]
    for quoted, name, dtype, axes in re.findall(
            r'(?:/// "(.*)"\n)?(?:tensor |  )(\w+) *: (\w+)\[(.*?)\]', arena):
        extents = [axis.split(": ")[1] for axis in axes.split(", ") if axis]
        types[quoted or name] = (dtype, [None if text == "?" else int(text) for text in extents])
    return types


class GraphCase(harness.Case):
    def load(self, graph, *flags):
        """Imports a Graph, or the file at a path, as net.shape. Returns the declared types."""
        self.path = self.write("m.onnx", graph.model()) if isinstance(graph, Graph) else graph
        self.notes = self.shapec("import", self.path, "-o", "net.shape", *flags).stderr
        self.source = (self.dir / "net.shape").read_text(encoding="utf-8")
        return declared_types(self.source)

    def steps(self):
        return re.findall(r"^  step (\w+)", self.source, flags=re.M)

    def assert_no_arena(self, cause):
        self.assertNotIn("arena activations", self.source)
        self.assertRegex(self.notes, f"arena.*{cause}")
