"""Writes weight files from their formats' specifications, sharing nothing with the readers."""

import io
import json
import struct

import numpy


def safetensors(tensors, metadata=None, padding=0):
    """`tensors` maps a name to (dtype, shape, bytes)."""
    header, data = {"__metadata__": metadata} if metadata else {}, b""
    for name, (dtype, shape, content) in tensors.items():
        header[name] = {"dtype": dtype, "shape": list(shape),
                        "data_offsets": [len(data), len(data) + len(content)]}
        data += content
    return safetensors_from(json.dumps(header) + " " * padding, data)


def safetensors_from(header, data=b""):
    return struct.pack("<Q", len(header.encode())) + header.encode() + data


def npy(array, version=None):
    out = io.BytesIO()
    numpy.lib.format.write_array(out, array, version)
    return out.getvalue()


def npy_from(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def gguf_string(text, order="<"):
    content = text.encode() if isinstance(text, str) else text
    return struct.pack(order + "Q", len(content)) + content


def gguf(tensors, metadata=(), order="<", version=3, alignment=32):
    """`tensors` has (name, GGML type, shape, bytes), and `metadata` (key, type, encoded value)."""
    if alignment != 32:
        metadata = [*metadata, ("general.alignment", 4, struct.pack(order + "I", alignment))]
    head, data = b"GGUF" + struct.pack(order + "IQQ", version, len(tensors), len(metadata)), b""
    for key, kind, value in metadata:
        head += gguf_string(key, order) + struct.pack(order + "I", kind) + value
    for name, kind, shape, content in tensors:
        data += bytes(-len(data) % alignment)
        head += gguf_string(name, order)
        head += struct.pack(f"{order}I{len(shape)}QIQ", len(shape), *shape[::-1], kind, len(data))
        data += content
    return head + bytes(-len(head) % max(alignment, 1)) + data


def varint(number):
    number, out = number % 2**64, b""
    while number > 127:
        number, out = number >> 7, out + bytes([number & 127 | 128])
    return out + bytes([number])


def field(number, *values):
    """A protobuf field for each value: a varint for an integer, and otherwise its bytes."""
    out = bytearray()
    for value in values:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            content = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(content)) + content
    return bytes(out)


def onnx_tensor(name, kind, shape, data):
    """`data` is the encoded fields that hold the elements."""
    return field(1, *shape) + field(2, kind) + field(8, name) + data


def onnx_external(**entries):
    pairs = [field(1, key) + field(2, str(value)) for key, value in entries.items()]
    return field(13, *pairs) + field(14, 1)


def onnx_value(name, shape, kind=1):
    """An extent is an integer, a symbol, None, or the encoded fields of a Dimension."""
    dimensions = [extent if isinstance(extent, bytes) else b"" if extent is None else
                  field(1 if isinstance(extent, int) else 2, extent) for extent in shape]
    return field(1, name) + field(2, field(1, field(1, kind) + field(2, field(1, *dimensions))))


def onnx_node(kind, inputs, outputs, *attributes):
    return field(1, *inputs) + field(2, *outputs) + field(4, kind) + field(5, *attributes)


def onnx_graph(weights=(), nodes=(), inputs=(), outputs=(), values=(), more=b""):
    return (field(1, *nodes) + field(5, *weights) + field(11, *inputs) + field(12, *outputs) +
            field(13, *values) + more)


def onnx(*arguments, **options):
    return field(1, 10) + field(8, field(2, 21)) + field(7, onnx_graph(*arguments, **options))


class Vector:
    """A FlatBuffers vector of scalars, with a format letter of `struct`."""

    def __init__(self, letter, values):
        self.encoded = struct.pack(f"<I{len(values)}{letter}", len(values), *values)


def flatten(out, value):
    """Appends a Vector, a list of tables or a table, and returns where it is.

    A table maps a field's number to the bytes of a scalar or to any of those three.
    """
    out += bytes(-len(out) % 4)
    start, links = len(out), []
    if isinstance(value, Vector):
        out += value.encoded
    elif isinstance(value, list):
        out += struct.pack("<I", len(value)) + bytes(4 * len(value))
        links = [(start + 4 + 4 * i, table) for i, table in enumerate(value)]
    else:
        slots = [4 + 8 * list(value).index(i) if i in value else 0 for i in range(12)]
        out += struct.pack("<14H", 28, 4 + 8 * len(value), *slots)
        start = len(out)
        out += struct.pack("<i", 28)
        for member in value.values():
            links += [] if isinstance(member, bytes) else [(len(out), member)]
            out += (member if isinstance(member, bytes) else b"").ljust(8, b"\0")
    for place, target in links:
        struct.pack_into("<I", out, place, flatten(out, target) - place)
    return start


def tflite_tensor(name, kind, shape, buffer=0, scale=None, zero_point=(), more=None):
    table = {0: Vector("i", shape), 1: bytes([kind]), 2: struct.pack("<I", buffer),
             3: Vector("B", name.encode()), **(more or {})}
    if scale:
        table[4] = {2: Vector("f", scale), 3: Vector("q", zero_point)}
    return table


def tflite(tensors, buffers=(), operators=(), inputs=(), outputs=()):
    """`operators` has (built-in code, inputs, outputs). Buffers, bytes or tables, count from 1."""
    subgraph = {0: list(tensors), 1: Vector("i", inputs), 2: Vector("i", outputs),
                3: [{0: struct.pack("<I", i), 1: Vector("i", reads), 2: Vector("i", writes)}
                    for i, (_, reads, writes) in enumerate(operators)]}
    codes = [{0: bytes([min(code, 127)]), 3: struct.pack("<i", code)} for code, _, _ in operators]
    tables = [{0: Vector("B", data)} if isinstance(data, bytes) else data
              for data in [{}, *buffers]]
    out = bytearray(b"\0\0\0\0TFL3")
    root = flatten(out, {0: struct.pack("<I", 3), 1: codes, 2: [subgraph], 4: tables})
    struct.pack_into("<I", out, 0, root)
    return bytes(out)
