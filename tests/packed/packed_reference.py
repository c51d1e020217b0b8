"""The packed element types in NumPy, from the formats' descriptions. It shares nothing with the
runtime: each type is a structured dtype, and is unpacked by reshaping whole arrays."""

import numpy as np


def block_dtype(order, *fields):
    return np.dtype([(name, order + "f2") if name in ("d", "m") else (name, "u1", size)
                     for name, size in fields])


D, M = ("d", 1), ("m", 1)
FIELDS = {
    "q4_0": (D, ("qs", 16)),
    "q4_1": (D, M, ("qs", 16)),
    "q5_0": (D, ("qh", 4), ("qs", 16)),
    "q5_1": (D, M, ("qh", 4), ("qs", 16)),
    "q8_0": (D, ("qs", 32)),
    "q2_k": (("scales", 16), ("qs", 64), D, M),
    "q3_k": (("qh", 32), ("qs", 64), ("scales", 12), D),
    "q4_k": (D, M, ("scales", 12), ("qs", 128)),
    "q5_k": (D, M, ("scales", 12), ("qh", 32), ("qs", 128)),
    "q6_k": (("qs", 128), ("qh", 64), ("scales", 16), D),
}
QUANTISED = list(FIELDS)
NIBBLES = ["i4", "u4"]
PACKED = NIBBLES + QUANTISED
WRITABLE = NIBBLES + ["q4_0", "q8_0"]
PLAIN = {"f16": "f2", "bf16": "u2", "f32": "f4", "f64": "f8", "i8": "i1", "i16": "i2", "i32": "i4",
         "i64": "i8", "u8": "u1", "u16": "u2", "u32": "u4", "u64": "u8", "bool": "?"}
ENUMERATORS = [*PLAIN, *PACKED]


def block_values(name):
    if name in PLAIN:
        return 1
    if name in NIBBLES:
        return 2
    return 256 if name.endswith("_k") else 32


def block_bytes(name):
    if name in PLAIN:
        return np.dtype(PLAIN[name]).itemsize
    return 1 if name in NIBBLES else block_dtype("<", *FIELDS[name]).itemsize


def span_bytes(name, span):
    return -(-span // block_values(name)) * block_bytes(name)


def in_order(name, data, order):
    """Little-endian blocks, with their scales in the byte order '<' or '>'."""
    if name in NIBBLES:
        return bytes(data)
    blocks = np.frombuffer(data, block_dtype("<", *FIELDS[name]))
    return blocks.astype(block_dtype(order, *FIELDS[name])).tobytes()


def unpack(fields, run, width):
    """Each `run` bytes hold 8 / `width` runs of numbers, the first in their lowest bits."""
    shifts = np.arange(0, 8, width).reshape(-1, 1)
    numbers = fields.reshape(len(fields), -1, 1, run).astype(int) >> shifts & (1 << width) - 1
    return numbers.reshape(len(fields), -1)


def six_bit_factors(packed):
    scales, minima, rest = packed.astype(int).reshape(-1, 3, 4).transpose(1, 0, 2)
    return (np.hstack([scales & 63, rest & 15 | scales >> 6 << 4]),
            np.hstack([minima & 63, rest >> 4 | minima >> 6 << 4]))


def integers(name, b):
    """The integers of each block, its scales and its minima."""
    one = np.ones((len(b), 1), int)
    if name == "q8_0":
        return b["qs"].astype("i1"), one, None
    if name in ("q4_0", "q4_1", "q5_0", "q5_1"):
        q = unpack(b["qs"], 16, 4)
        if name[1] == "5":
            q += 16 * np.unpackbits(b["qh"], axis=1, bitorder="little")
        return (q, one, -one) if name[3] == "1" else (q - 2 ** (int(name[1]) - 1), one, None)
    if name == "q2_k":
        return unpack(b["qs"], 32, 2), b["scales"] & 15, b["scales"] >> 4
    if name == "q3_k":
        scales = unpack(b["scales"][:, :8], 8, 4) + 16 * unpack(b["scales"][:, 8:], 4, 2)
        return unpack(b["qs"], 32, 2) + 4 * unpack(b["qh"], 32, 1) - 4, scales - 32, None
    if name == "q4_k":
        return unpack(b["qs"], 32, 4), *six_bit_factors(b["scales"])
    if name == "q5_k":
        return unpack(b["qs"], 32, 4) + 16 * unpack(b["qh"], 32, 1), *six_bit_factors(b["scales"])
    return unpack(b["qs"], 64, 4) + 16 * unpack(b["qh"], 32, 2) - 32, b["scales"].astype("i1"), None


def decode(name, data):
    """Every value of these little-endian bytes, in the type that `_get` returns."""
    if name == "bf16":
        return (np.frombuffer(data, "<u2").astype("u4") << 16).view("f4")
    if name in PLAIN:
        return np.frombuffer(data, PLAIN[name])
    if name in NIBBLES:
        values = unpack(np.frombuffer(data, "u1").reshape(1, -1), 1, 4).ravel()
        return np.where(values < 8, values, values - 16).astype("i1") if name == "i4" \
            else values.astype("u1")
    blocks = np.frombuffer(data, block_dtype("<", *FIELDS[name]))
    q, scales, minima = integers(name, blocks)

    def spread(half, factors):
        products = blocks[half].astype("f4").reshape(-1, 1) * factors.astype("f4")
        return products.repeat(q.shape[1] // factors.shape[1], axis=1)

    values = spread("d", scales) * q.astype("f4")
    return (values if minima is None else values - spread("m", minima)).ravel()


def quantise(name, values):
    """Finite floats as q4_0 or q8_0 blocks, in the steps and roundings of ggml's reference."""
    x = np.asarray(values, "f4").reshape(-1, 32)
    extreme = np.take_along_axis(x, abs(x).argmax(axis=1)[:, None], axis=1)
    extreme = np.where(extreme == 0, np.float32(0), extreme)
    d = extreme / np.float32(-8) if name == "q4_0" else abs(extreme) / np.float32(127)
    blocks = np.zeros(len(x), block_dtype("<", *FIELDS[name]))
    with np.errstate(divide="ignore", over="ignore"):
        scaled = x * np.where(d == 0, np.float32(0), np.float32(1) / d)
        blocks["d"] = d.ravel()
    if name == "q4_0":
        q = np.minimum((scaled + np.float32(8.5)).astype(int), 15)
        blocks["qs"] = q[:, :16] | q[:, 16:] << 4
    else:
        wide = scaled.astype("f8")
        blocks["qs"] = np.trunc(wide + np.copysign(0.5, wide)).astype("i1").view("u1")
    return blocks.tobytes()


def cast(name, values):
    """Values rounded to even and saturated for a type. For bf16 they must be exact as floats."""
    if name == "bf16":
        bits = values.astype("f4").view("u4")
        return ((bits + 0x7fff + (bits >> 16 & 1)) >> 16).astype("u2")
    if name in QUANTISED:
        return values.astype("f4")
    dtype = np.dtype({"i4": "i1", "u4": "u1", **PLAIN}[name])
    if dtype.kind in "fb":
        with np.errstate(over="ignore"):
            return values.astype(dtype)
    low, high = {"i4": (-8, 7), "u4": (0, 15)}.get(name, (np.iinfo(dtype).min, np.iinfo(dtype).max))
    return np.clip(np.rint(values.astype("f8")), low, high).astype(dtype)


def store(name, data, offsets, values):
    """Casts values and writes them to a bytearray. For ggml's types they are whole blocks."""
    order = np.argsort(offsets, axis=None)
    offsets, values = offsets.ravel()[order], cast(name, values).ravel()[order]
    if name in PLAIN:
        np.frombuffer(data, PLAIN[name])[offsets] = values
    elif name in NIBBLES:
        nibbles = decode("u4", data)
        nibbles[offsets] = values & 15
        data[:] = (nibbles[0::2] | nibbles[1::2] << 4).tobytes()
    else:
        whole = np.dtype(("V", block_bytes(name)))
        blocks = np.frombuffer(quantise(name, values), whole)
        np.frombuffer(data, whole)[offsets[::32] // 32] = blocks


def random_bytes(rng, name, span):
    """Memory for `span` values, none of them infinite or NaN. `rng` is a NumPy generator."""
    if name in PLAIN:
        return bytearray(cast(name, rng.normal(0, 9, span).astype("f4")).tobytes())
    data = bytearray(rng.bytes(span_bytes(name, span)))
    if name in QUANTISED:
        blocks = np.frombuffer(data, block_dtype("<", *FIELDS[name]))
        for half in {"d", "m"} & set(blocks.dtype.names):
            magnitudes = rng.choice([0, 1e-6, 0.01, 1], len(blocks))
            blocks[half] = rng.normal(size=len(blocks)) * magnitudes
    return data


def awkward_floats(rng, blocks):
    """Blocks for the quantisers: ties in rounding and in magnitude, zeros, and extreme scales."""
    x = rng.normal(size=(blocks, 32)) * 10.0 ** rng.integers(-9, 7, (blocks, 1))
    x[0::5] = rng.integers(-254, 255, x[0::5].shape) / 2
    x[0::5, 7] = 127
    x[1::5] = rng.integers(-16, 17, x[1::5].shape) / 2
    x[2::5] = np.nextafter(x[0::5][:len(x[2::5])].astype("f4"), np.float32(0))
    x[2::5, 7] = 127
    x[3::10] = rng.integers(-16, 17, x[3::10].shape) / 2 * rng.uniform(0.1, 3, (len(x[3::10]), 1))
    x[-1], x[-2] = 0.0, -0.0
    return x.astype("f4").ravel()
