"""DLPack and .npy against NumPy itself, with the runtime loaded into this process."""

import ctypes
import errno
import io
import os
import resource
import signal
import stat
from ctypes import byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p

import numpy as np

import harness

lib = ctypes.CDLL(str(harness.BUILD / "tests/runtime/libruntime_bridge.so"), use_errno=True)
lib.shape_status_text.restype = c_char_p
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi))

CAPSULE_NAME = b"dltensor"
OK = "no error"
UNSUPPORTED = "not supported by the other format or this target"
IO_ERROR = "the file could not be read or written"
# In the order of shape_dtype.
DTYPES = ["f2", "bf16", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
NUMBERS = [name for name in DTYPES if name not in ("bf16", "?")]


def call(name, *arguments):
    return lib.shape_status_text(getattr(lib, name)(*arguments)).decode()


def int64s(values):
    return (c_int64 * len(values))(*values)


def new_tensor():
    return (c_int64 * -(-c_size_t.in_dll(lib, "bridge_tensor_bytes").value // 8))()


def random_view(rng, dtype):
    shape = [rng.randint(1, 5) for _ in range(rng.randint(0, 4))]
    array = np.arange(int(np.prod(shape))).astype(dtype).reshape(shape)
    cuts = [slice(rng.randint(0, n // 2), rng.choice([n] * 9 + [0]), rng.randint(1, 2))
            for n in shape]
    return array[(*cuts, ...)].transpose(rng.sample(range(len(shape)), len(shape)))


class Export:
    """What numpy.from_dlpack takes."""

    def __init__(self, tensor):
        self.managed, self.releases = c_void_p(), c_int(0)
        self.status = call("bridge_export", byref(self.managed), tensor, byref(self.releases))

    def __dlpack__(self, stream=None):
        return new_capsule(self.managed, CAPSULE_NAME, None)

    def __dlpack_device__(self):
        return 1, 0


class Case(harness.Case):
    def imported(self, array, status=OK):
        tensor, capsule = new_tensor(), array.__dlpack__()
        managed = c_void_p(capsule_pointer(capsule, CAPSULE_NAME))
        self.assertEqual(call("bridge_import", tensor, managed), status)
        return tensor

    def over(self, array, dtype, function="shape_tensor_init"):
        tensor = new_tensor()
        status = call(function, tensor, c_void_p(array.ctypes.data), c_size_t(array.nbytes),
                      DTYPES.index(dtype), int64s(array.shape), array.ndim)
        self.assertEqual(status, OK)
        return tensor

    def assert_same(self, found, expected):
        self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
        self.assertEqual(found.tobytes(), expected.tobytes())


class DLPack(Case):
    def test_imported_views_have_numpys_elements(self):
        rng, value = harness.seeded(1), c_double()
        for dtype in NUMBERS * 20:
            array = random_view(rng, dtype)
            tensor = self.imported(array)
            for indices in np.ndindex(array.shape):
                status = call("shape_tensor_get", tensor, int64s(indices), byref(value))
                self.assertEqual((status, value.value), (OK, array[indices]))

    def test_a_round_trip_copies_nothing(self):
        rng = harness.seeded(2)
        for dtype in NUMBERS * 20:
            array = random_view(rng, dtype)
            export = Export(self.imported(array))
            back = np.from_dlpack(export)
            self.assert_same(back, array)
            self.assertTrue(array.size == 0 or back.ctypes.data == array.ctypes.data)
            self.assertEqual(export.releases.value, 0)
            del back
            self.assertEqual(export.releases.value, 1)

    def test_numpy_sees_the_runtimes_views_and_writes(self):
        array = np.arange(60, dtype="f4").reshape(3, 4, 5)
        tensor = self.over(array, "f4")
        self.assertEqual(call("shape_view_at", tensor, 1, c_int64(2)), OK)
        self.assertEqual(call("shape_view_every", tensor, 1, c_int64(2)), OK)
        self.assertEqual(call("shape_view_broadcast", tensor, c_int64(2)), OK)
        export = Export(tensor)
        back = np.from_dlpack(export)
        self.assertEqual(call("shape_tensor_set", tensor, int64s([0, 1, 2]), c_double(-1)), OK)
        self.assertEqual(array[1, 2, 4], -1)
        self.assert_same(back, np.broadcast_to(array[:, 2, ::2], (2, 3, 3)))
        del back

    def test_numpy_sees_flips_and_slides(self):
        array = np.arange(60, dtype="u1").reshape(4, 5, 3)
        tensor = self.over(array, "u1")
        self.assertEqual(call("shape_view_flip", tensor, 2), OK)
        self.assertEqual(call("shape_view_slide", tensor, 1, c_int64(2)), OK)
        export = Export(tensor)
        back = np.from_dlpack(export)
        self.assert_same(back, np.lib.stride_tricks.sliding_window_view(array[..., ::-1], 2, 1))
        del back

    def test_what_cannot_be_expressed_is_refused(self):
        array = np.zeros((3, 4), "f4")
        self.imported(array[::-1], UNSUPPORTED)
        self.imported(array.astype("c8"), UNSUPPORTED)
        self.imported(np.zeros([1] * 13), "the rank is outside 0 to 12")
        self.imported(np.zeros(9, "u1")[1:].view("f4"), "the memory is misaligned")
        read_only = self.over(array, "f4", "shape_tensor_init_const")
        self.assertEqual(Export(read_only).status, "the memory is read-only")


class Npy(Case):
    def save(self, tensor, name="a.npy"):
        return call("shape_tensor_save_npy", tensor, os.fsencode(self.dir / name))

    def saved(self, tensor):
        self.assertEqual(self.save(tensor), OK)
        return np.load(self.dir / "a.npy")

    def test_views_of_every_type(self):
        rng = harness.seeded(3)
        for dtype in NUMBERS * 10:
            array = random_view(rng, dtype)
            self.assert_same(self.saved(self.imported(array)), array)
            self.assertEqual(((self.dir / "a.npy").stat().st_size - array.nbytes) % 64, 0)

    def test_long_and_short_runs(self):
        array = np.arange(70 * 1500, dtype="i4").reshape(70, 1500)
        for view in array, array[:, 1:], array.T, array[:, :1024], array[:, :3]:
            self.assert_same(self.saved(self.imported(view)), view)

    def test_flipped_axes(self):
        for dtype, axes in ("u1", [2]), ("f4", [0]), ("i2", [0, 1, 2]):
            array = np.arange(60).astype(dtype).reshape(4, 5, 3)
            tensor = self.over(array, dtype)
            for axis in axes:
                self.assertEqual(call("shape_view_flip", tensor, axis), OK)
            self.assert_same(self.saved(tensor), np.flip(array, axes))

    def test_bool_and_bf16(self):
        flags = np.array([[True, False, True]])
        self.assert_same(self.saved(self.over(flags, "?")), flags)
        bits = np.arange(0x7f80, dtype="u2")
        self.assert_same(self.saved(self.over(bits, "bf16")), (bits.astype("u4") << 16).view("f4"))

    def test_a_full_disk_leaves_the_old_file(self):
        old = self.write("a.npy", "old")
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        for count in 100, 100000:  # failing as the file is closed, and long before
            array = np.zeros(count)
            tensor = self.imported(array)
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
            status = self.save(tensor)
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            self.assertEqual((status, ctypes.get_errno()), (IO_ERROR, errno.EFBIG))
            self.assertEqual(old.read_text(), "old")
            self.assertEqual(os.listdir(self.dir), ["a.npy"])

    def test_bad_paths(self):
        array = np.zeros(3)
        (self.dir / "folder").mkdir()
        for name, cause in ("absent/a.npy", errno.ENOENT), ("folder", errno.EISDIR):
            self.assertEqual(self.save(self.imported(array), name), IO_ERROR)
            self.assertEqual(ctypes.get_errno(), cause)
        self.assertEqual(os.listdir(self.dir), ["folder"])

    def test_links_permissions_and_neighbours_stay(self):
        array = np.arange(3.0)
        real, neighbour = self.write("real", "old"), self.write(".shape-0.tmp", "another's")
        real.chmod(0o600)
        (self.dir / "a.npy").symlink_to("real")
        self.assert_same(self.saved(self.imported(array)), array)
        self.assertTrue((self.dir / "a.npy").is_symlink())
        self.assertEqual(stat.S_IMODE(real.stat().st_mode), 0o600)
        self.assertEqual(neighbour.read_text(), "another's")

    def test_a_pipe_is_written_directly(self):
        array = np.arange(3.0)
        os.mkfifo(self.dir / "a.npy")
        with open(os.open(self.dir / "a.npy", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            self.assertEqual(self.save(self.imported(array)), OK)
            self.assert_same(np.load(io.BytesIO(pipe.read())), array)


if __name__ == "__main__":
    harness.main()
