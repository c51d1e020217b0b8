"""shape_copy between random layouts with a packed type on either side, against NumPy. The runtime
is loaded into this process."""

import ctypes
import itertools
from ctypes import POINTER, byref, c_bool, c_double, c_int, c_int64, c_uint, c_void_p

import numpy as np

import harness
import packed_reference as reference
from packed_reference import NIBBLES, PACKED, PLAIN, QUANTISED, WRITABLE

lib = ctypes.CDLL(str(harness.BUILD / "tests/packed/libpacked_bridge.so"))
MAX_RANK = 12


class Block(ctypes.Structure):
    _fields_ = [("axis", c_int), ("size", c_int64), ("stride", c_int64)]


class Generic(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("dtype", c_int), ("read_only", c_bool), ("align", c_int64 * 0),
                ("counts", c_int * 2), ("extent", c_int64 * MAX_RANK),
                ("stride", c_int64 * MAX_RANK), ("block", Block * MAX_RANK)]


class Options(ctypes.Structure):
    _fields_ = [("is_scaled", c_bool), ("scale_axis", c_int), ("scale", c_void_p),
                ("bias", c_void_p), ("padded_axes", c_uint), ("start", POINTER(c_int64)),
                ("fill", POINTER(c_double)), ("fill_dtype", c_int)]


class Tensor:
    """Random memory in a random layout: any order, gaps and flips, and blocks if it is plain."""

    def __init__(self, rng, dtype, extents, row):
        self.dtype, self.extents, self.strides = dtype, extents, [0] * len(extents)
        unit = reference.block_values(dtype)
        order = list(rng.permutation(len(extents)))
        if dtype in PACKED or rng.random() < 0.6:
            order.sort(key=lambda axis: axis != row)
        self.blocks, size, groups = [], 1, [1] * len(extents)
        for _ in range(rng.choice([0, 0, 0, 1, 2]) if dtype in PLAIN else 0):
            axis, block = rng.integers(len(extents)), rng.choice([3, 4, 16])
            self.blocks.insert(0, (axis, block, size))
            size *= block
            groups[axis] *= block
        self.first = 0
        for axis in order:
            turns = -(-extents[axis] // groups[axis])
            self.strides[axis] = size
            may_flip = groups[axis] == 1 and (dtype in PLAIN or axis != row)
            if may_flip and size * (turns - 1) % unit == 0 and rng.random() < 0.15:
                self.strides[axis] = -size
                self.first += size * (turns - 1)
            size = size * turns + rng.choice([0, 0, 1]) * (unit if dtype in QUANTISED else 1)
        self.padded = [-(-extent // group) * group for extent, group in zip(extents, groups)]
        self.data = reference.random_bytes(rng, dtype, size + 2 * unit)

    def offsets(self, extents):
        total = np.full(extents, self.first)
        for axis, index in enumerate(np.indices(extents, sparse=True)):
            for block_axis, size, stride in reversed(self.blocks):
                if block_axis == axis:
                    total += index % size * stride
                    index = index // size
            total += index * self.strides[axis]
        return total

    def values(self):
        return reference.decode(self.dtype, bytes(self.data))[self.offsets(self.extents)]

    def generic(self):
        address = np.frombuffer(self.data, "u1").ctypes.data
        return Generic(data=address + reference.span_bytes(self.dtype, int(self.first)),
                       dtype=reference.ENUMERATORS.index(self.dtype),
                       counts=(len(self.extents), len(self.blocks)), extent=tuple(self.extents),
                       stride=tuple(self.strides), block=tuple(self.blocks))

    def after_storing(self, values):
        data = bytearray(self.data)
        padded = np.pad(values, [(0, p - e) for p, e in zip(self.padded, self.extents)])
        reference.store(self.dtype, data, self.offsets(self.padded), padded)
        return data


def random_extents(rng, to, source):
    """Extents, and the row axis of each side."""
    rank = rng.integers(1, 4)
    extents = list(rng.integers(1, 6, rank))
    to_row = source_row = rng.integers(rank)
    if rng.random() < 0.25 and not (to == source and to in QUANTISED):
        source_row = rng.integers(rank)
    if source_row == to_row:
        extents[to_row] = rng.choice([1, 2, 7, 33, 64, 301, 600])
    for dtype, row in (to, to_row), (source, source_row):
        unit = reference.block_values(dtype) if dtype in QUANTISED else 1
        extents[row] = -(-extents[row] // unit) * unit
    return extents, to_row, source_row


def scale_randomly(rng, values, options):
    """Returns the scaled values, and the arrays that `options` then points into."""
    options.is_scaled, options.scale_axis = True, rng.integers(-1, values.ndim)
    shape = [n if axis == options.scale_axis else 1 for axis, n in enumerate(values.shape)]
    scale, bias = rng.normal(size=(2, *shape)).astype("f4")
    options.scale, options.bias = scale.ctypes.data, bias.ctypes.data
    return values.astype("f4") * scale + bias, (scale, bias)


def pad_randomly(rng, values, options):
    margins = rng.integers(0, 4, (values.ndim, 2))
    options.padded_axes = (1 << values.ndim) - 1
    options.start = (c_int64 * values.ndim)(*margins[:, 0])
    options.fill, options.fill_dtype = ctypes.pointer(c_double(3)), list(PLAIN).index("f64")
    return np.pad(values.astype("u1") if values.dtype == bool else values, margins,
                  constant_values=3)


class Copies(harness.Case):
    def convert(self, dst, src, options, part, parts):
        axes = (c_int * MAX_RANK)(*range(MAX_RANK))
        status = lib.bridge_convert_part(dst.generic(), src.generic(), axes, byref(options),
                                         int(part), int(parts))
        self.assertEqual(status, 0)

    def check(self, rng, to, source):
        extents, to_row, source_row = random_extents(rng, to, source)
        src = Tensor(rng, source, extents, source_row)
        values, options = src.values(), Options(scale_axis=-1)
        keeps_bits = to == source and to in QUANTISED
        if "f64" not in (to, source) and not keeps_bits and rng.random() < 0.3:
            values, self.pairs = scale_randomly(rng, values, options)
        if to not in QUANTISED and rng.random() < 0.25:
            values = pad_randomly(rng, values, options)
        dst = Tensor(rng, to, values.shape, to_row)
        if keeps_bits:
            expected = bytearray(dst.data)
            block, unit = ("V", reference.block_bytes(to)), reference.block_values(to)
            np.frombuffer(expected, block)[dst.offsets(extents) // unit] = \
                np.frombuffer(src.data, block)[src.offsets(extents) // unit]
        else:
            expected = dst.after_storing(values)

        # Threads are safe only if no two shares change one byte.
        before, parts = bytes(dst.data), rng.choice([1, 1, 2, 5])
        writers = np.zeros(len(before), int)
        for part in range(parts if parts > 1 else 0):
            self.convert(dst, src, options, part, parts)
            writers += np.frombuffer(dst.data, "u1") != np.frombuffer(before, "u1")
            dst.data[:] = before
        self.assertLessEqual(writers.max(), 1)
        for part in rng.permutation(parts):
            self.convert(dst, src, options, part, parts)
        self.assertTrue(dst.data == expected, f"{vars(dst) | {'data': 0}} from {src.strides}")

    def check_pairs(self, stream, pairs, trials):
        rng = np.random.default_rng([harness.SEED, stream])
        for (to, source), trial in itertools.product(pairs, range(trials)):
            with self.subTest(to=to, source=source, trial=trial):
                self.check(rng, to, source)

    def test_every_packed_type_to_every_plain_one(self):
        self.check_pairs(0, itertools.product(PLAIN, PACKED), 3)

    def test_every_packed_type_to_what_it_holds(self):
        self.check_pairs(1, [("i8", "i4"), ("u8", "u4"), *(("f32", q) for q in QUANTISED)], 20)

    def test_every_plain_type_to_every_writable_one(self):
        self.check_pairs(2, itertools.product(WRITABLE, PLAIN), 6)

    def test_between_packed_types(self):
        self.check_pairs(3, itertools.product(WRITABLE, PACKED), 4)

    def test_each_packed_type_to_itself(self):
        self.check_pairs(4, zip(PACKED, PACKED), 15)

    def test_fill_keeps_the_other_half_of_a_byte(self):
        rng = np.random.default_rng([harness.SEED, 5])
        for dtype, value in itertools.product(NIBBLES, [-20, -2.5, 0, 3.5, 7, 300] * 4):
            extents, row, _ = random_extents(rng, dtype, dtype)
            dst = Tensor(rng, dtype, extents, row)
            expected = dst.after_storing(np.full(extents, value))
            self.assertEqual(lib.shape_fill(byref(dst.generic()), c_double(value)), 0)
            self.assertEqual(dst.data, expected)

    def test_get_reads_any_element(self):
        rng = np.random.default_rng([harness.SEED, 6])
        for dtype in PACKED * 5:
            extents, row, _ = random_extents(rng, dtype, dtype)
            tensor, value = Tensor(rng, dtype, extents, row), c_double()
            values, generic = tensor.values(), tensor.generic()
            for at in rng.integers(extents, size=(30, len(extents))):
                indices = (c_int64 * len(at))(*at)
                self.assertEqual(lib.shape_tensor_get(byref(generic), indices, byref(value)), 0)
                self.assertEqual(value.value, values[tuple(at)])


if __name__ == "__main__":
    harness.main()
