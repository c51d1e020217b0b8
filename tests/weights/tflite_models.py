"""Builds TFLite models tensor by tensor, from the numbers of TFLite's schema."""

import struct

import numpy

from writers import Vector, flatten

TYPES = {"float32": 0, "float16": 1, "int32": 2, "uint8": 3, "int64": 4, "bool": 6, "int16": 7,
         "int8": 9, "resource": 13, "int4": 17, "int2": 19, "uint4": 20, "float8": 21}
OPERATORS = dict(
    ADD=0, AVERAGE_POOL_2D=1, CONCATENATION=2, CONV_2D=3, DEPTHWISE_CONV_2D=4, DEPTH_TO_SPACE=5,
    DEQUANTIZE=6, FULLY_CONNECTED=9, LOGISTIC=14, MAX_POOL_2D=17, MUL=18, RELU=19, RELU6=21,
    RESHAPE=22, SOFTMAX=25, SPACE_TO_DEPTH=26, CUSTOM=32, PAD=34, GATHER=36, BATCH_TO_SPACE_ND=37,
    SPACE_TO_BATCH_ND=38, TRANSPOSE=39, MEAN=40, SUB=41, STRIDED_SLICE=45, SPLIT=49, CAST=53,
    PADV2=60, SLICE=65, TRANSPOSE_CONV=67, TILE=69, SHAPE=77, REDUCE_PROD=81, REDUCE_MAX=82,
    PACK=83, UNPACK=88, FILL=94, MIRROR_PAD=100, REVERSE_V2=105, WHERE=109, QUANTIZE=114, WHILE=119,
    BATCH_MATMUL=126, CUMSUM=128, CALL_ONCE=129, BROADCAST_TO=130, VAR_HANDLE=142,
    READ_VARIABLE=143, ASSIGN_VARIABLE=144, STABLEHLO_ADD=163)
SAME, VALID = 0, 1
NONE, RELU, RELU6 = 0, 1, 3


def word(number):
    return struct.pack("<i", number)


def string(text):
    return Vector("B", text.encode())


def option(value):
    """A field of an options table. A byte is written as a word, whose first byte it is."""
    if isinstance(value, str):
        return string(value)
    return struct.pack("<f", value) if isinstance(value, float) else word(value)


class Subgraph:
    """Tensors are known by their indices. `more` has further fields of a table, by number."""

    def __init__(self, model):
        self.model = model
        self.tensors, self.operators, self.inputs, self.outputs = [], [], [], []

    def tensor(self, shape, dtype="float32", name=None, data=None, scale=None, zero_point=None,
               axis=0, signature=None, has_rank=True, more=None):
        table = {0: Vector("i", shape), 1: bytes([TYPES[dtype]]), 8: bytes([has_rank]),
                 3: string(name or f"t{len(self.tensors)}")}
        if data is not None:
            table[2] = word(self.model.buffer(data))
        if scale is not None:
            scales = numpy.atleast_1d(scale)
            zero_points = [zero_point or 0] * len(scales)
            table[4] = {2: Vector("f", scales), 3: Vector("q", zero_points), 6: word(axis)}
        if signature:
            table[7] = Vector("i", signature)
        self.tensors.append({**table, **(more or {})})
        return len(self.tensors) - 1

    def constant(self, values, dtype=None, **options):
        array = numpy.asarray(values, dtype or getattr(values, "dtype", "int32"))
        return self.tensor(array.shape, array.dtype.name, data=array.tobytes(), **options)

    def input(self, *arguments, **options):
        self.inputs.append(self.tensor(*arguments, **options))
        return self.inputs[-1]

    def add(self, kind, inputs, outputs, options=(), more=None):
        """`kind` is custom unless OPERATORS has it. `options` lists a table's fields in order."""
        code = {0: bytes([min(OPERATORS.get(kind, 32), 127)]), 3: word(OPERATORS.get(kind, 32))}
        if kind not in OPERATORS:
            code[1] = string(kind)
        self.model.codes.append(code)
        self.operators.append({0: word(len(self.model.codes) - 1), 1: Vector("i", inputs),
                               2: Vector("i", outputs), 4: dict(enumerate(map(option, options))),
                               **(more or {})})

    def apply(self, kind, inputs, shape, options=(), **form):
        """Adds an operator with one new output, and returns that."""
        output = self.tensor(shape, **form)
        self.add(kind, inputs, [output], options)
        return output

    def table(self):
        return {0: self.tensors, 1: Vector("i", self.inputs), 2: Vector("i", self.outputs),
                3: self.operators}


class Model(Subgraph):
    """A model, which is also its own first subgraph."""

    def __init__(self):
        super().__init__(self)
        self.codes, self.buffers, self.subgraphs, self.metadata = [], [{}], [self], []
        self.more = {}

    def buffer(self, data):
        self.buffers.append({0: Vector("B", data)})
        return len(self.buffers) - 1

    def subgraph(self):
        self.subgraphs.append(Subgraph(self))
        return self.subgraphs[-1]

    def add_metadata(self, name, data):
        self.metadata.append({0: string(name), 1: word(self.buffer(data))})

    def encode(self):
        return flatbuffer({0: word(3), 1: self.codes, 4: self.buffers, 6: self.metadata,
                           2: [subgraph.table() for subgraph in self.subgraphs], **self.more})


def flatbuffer(root):
    out = bytearray(b"\0\0\0\0TFL3")
    struct.pack_into("<I", out, 0, flatten(out, root))
    return bytes(out)


def flexbuffer(entries):
    """A FlexBuffer map of integers and floats, four bytes wide."""
    out, places = bytearray(), []
    for key in sorted(entries):
        places.append(len(out))
        out += key.encode() + b"\0"
    out += bytes(-len(out) % 4) + word(len(entries))
    keys = len(out)
    for place in places:
        out += word(len(out) - place)
    out += word(len(out) - keys) + word(4) + word(len(entries))
    start = len(out)
    values = [entries[key] for key in sorted(entries)]
    out += b"".join(map(option, values))
    out += bytes((3 if isinstance(value, float) else 1) << 2 | 2 for value in values)
    out += bytes(-len(out) % 4)
    return bytes(out + word(len(out) - start) + bytes([9 << 2 | 2, 4]))
