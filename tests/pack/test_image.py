"""The image format, and the generated `_from_image`, `_map` and `_save`."""

import ctypes
import os
import struct

import harness
import numpy as np
from packing import SAMPLE, SAMPLE_VALUES, SHOW_SAMPLE, PackCase, read_safetensors

# The sanitizers see into the library only if it is compiled with them.
CHECKED = [*harness.SANITIZERS, *(harness.ROOT / "runtime" / "src" / "image").glob("*.c")]
PRELUDE = "#include <assert.h>\n#include <errno.h>\n#include <stdlib.h>\n#include <string.h>\n"


def xxh64(data):
    """From the xxHash project's own library."""
    function = ctypes.CDLL("libxxhash.so.0").XXH64
    function.restype = ctypes.c_uint64
    return function(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(0))


def fnv1a(*values):
    state = 0xcbf29ce484222325
    for value in values:
        is_key = isinstance(value, str)
        for byte in value.encode() + b"\0" if is_key else struct.pack("<Q", value % 2**64):
            state = (state ^ byte) * 0x100000001b3 % 2**64
    return state


class Format(PackCase):
    def test_the_fingerprint_is_as_documented(self):
        self.weights({"k": np.zeros(3), "b.0": np.zeros(())})
        self.pack('model m { a : f32[i: 3] block(i: 2) key("k"); b[1] : f16[]; }')
        a, b = fnv1a(16, 2, 1, 3, 2, 0, 2, 1), fnv1a(2, 0, 0)
        self.assertEqual((self.dir / "out").read_bytes()[16:24],
                         struct.pack("<Q", fnv1a(20, "k", -1, 0, a, "b", 1, 16, b)))

    def test_the_header_is_as_documented(self):
        for size, align in [(n, 1) for n in range(0, 66, 5)] + [(1000003, 1), (256, 256)]:
            values = np.random.default_rng(size).integers(0, 256, size).astype("u1")
            self.weights({"a": values})
            self.pack(f"model m align({align}) {{ a : u8[i: {size}]; }}")
            image, start = (self.dir / "out").read_bytes(), max(64, align)
            magic, version, order, _, *fields = struct.unpack_from("<8sII4Q", image)
            self.assertEqual((magic, version, order), (b"\x89SHAPE\r\n", 1, 1))
            self.assertEqual(fields, [start, size, xxh64(image[:40] + bytes(8) + image[48:])])
            self.assertEqual(image[48:], bytes(start - 48) + values.tobytes())

    def test_version_1_unpacks_for_ever(self):
        self.shapec("unpack", SAMPLE / "sample.shape", "sample", SAMPLE / "sample.image", "-o", "w")
        expected = {"count": ("I64", [], struct.pack("<q", -5000000000)),
                    "frame": ("U8", [2, 3], bytes(range(200, 206))),
                    "sparse": ("I16", [3], struct.pack("<3h", -1, 2, -300)),
                    "nothing": ("F16", [0], b""),
                    "state.data": ("F64", [2], struct.pack("<2d", 0.1, 0.2)),
                    "state.diff": ("F64", [2], struct.pack("<2d", -0.5, 1e300)),
                    "flags": ("BOOL", [4], b"\1\0\0\1")}
        for i in range(2):
            bias = np.array([0.5 + i, 1.5 + i, 2.5 + i], "<f4")
            upper_halves = np.arange(10 * i, 10 * i + 10, dtype="<f4").view("<u2")[1::2]
            expected[f"layers.{i}.conv.weight"] = ("BF16", [5, 2], upper_halves.tobytes())
            expected[f"layers.{i}.bias"] = ("F32", [3], bias.tobytes())
        self.assertEqual(read_safetensors(self.dir / "w"), expected)


class Functions(PackCase):
    def test_version_1_opens_for_ever_and_damage_has_its_status(self):
        self.prepare_sample()
        self.write("empty", "")
        os.mkfifo(self.dir / "pipe")
        result = self.run_program(PRELUDE + SHOW_SAMPLE + r"""
        static _Alignas(128) unsigned char copy[1024];
        static shape_status with_byte(const shape_file *file, size_t at, int value) {
          const sample_sample *m = NULL;
          memcpy(copy, file->data, file->bytes);
          copy[at] = (unsigned char)value;
          shape_status status = sample_sample_from_image(&m, copy, sizeof copy);
          assert((const void *)m == (status ? NULL : copy + 128));
          return status;
        }
        int main(void) {
          const sample_sample *m = NULL;
          shape_file file = {0};
          assert(sample_sample_map(&m, &file, "absent") == SHAPE_IO_ERROR && errno == ENOENT);
          assert(sample_sample_map(&m, &file, ".") == SHAPE_IO_ERROR && errno == EISDIR);
          assert(sample_sample_map(&m, &file, "pipe") == SHAPE_IO_ERROR);
          assert(sample_sample_map(&m, &file, "empty") == SHAPE_IMAGE_CUT);
          assert(sample_sample_map(&m, &file, "sample.shape") == SHAPE_NOT_AN_IMAGE);
          assert(sample_sample_map(NULL, &file, "sample.image") == SHAPE_BAD_ARGUMENT);
          assert(sample_sample_map(&m, NULL, "sample.image") == SHAPE_BAD_ARGUMENT);
          assert(sample_sample_map(&m, &file, NULL) == SHAPE_BAD_ARGUMENT);
          assert(sample_sample_from_image(&m, NULL, 640) == SHAPE_BAD_ARGUMENT);
          assert(!m && !file.data);
          shape_file_close(&file);
          shape_file_close(NULL);
          assert(shape_file_open(&file, "empty") == SHAPE_OK && !file.data && !file.bytes);
          assert(shape_file_open(&file, "sample.shape") == SHAPE_OK);
          assert(shape_file_open(&file, "absent") == SHAPE_IO_ERROR && errno == ENOENT);
          assert(shape_file_open(&file, NULL) == SHAPE_BAD_ARGUMENT);
          assert(memcmp((const char *)file.data + file.bytes - 3, "\n}\n", 3) == 0);
          shape_file_close(&file);

          assert(sample_sample_map(&m, &file, "sample.image") == SHAPE_OK && file.bytes == 640);
          assert(shape_image_verify(file.data, file.bytes) == SHAPE_OK);
          const sample_layer *layer;
          assert(sample_layer_from_image(&layer, file.data, file.bytes) == SHAPE_IMAGE_LAYOUT);
          assert(with_byte(&file, 0, 9) == SHAPE_NOT_AN_IMAGE);
          assert(with_byte(&file, 8, 2) == SHAPE_IMAGE_VERSION);
          assert(with_byte(&file, 12, 2) == SHAPE_IMAGE_BYTE_ORDER);
          assert(with_byte(&file, 16, 0) == SHAPE_IMAGE_LAYOUT);
          assert(with_byte(&file, 24, 64) == SHAPE_IMAGE_LAYOUT);
          assert(with_byte(&file, 200, 1) == SHAPE_OK);
          for (size_t at = 0; at < file.bytes; at++) {
            assert(sample_sample_from_image(&m, file.data, at) == SHAPE_IMAGE_CUT);
            with_byte(&file, at, ((const unsigned char *)file.data)[at] ^ 4);
            assert(shape_image_verify(copy, file.bytes) != SHAPE_OK);
          }
          memcpy(copy + 64, file.data, file.bytes);
          assert(sample_sample_from_image(&m, copy + 64, file.bytes) == SHAPE_MISALIGNED);
          show(m);
          shape_file_close(&file);
          return file.data != NULL;
        }""", *CHECKED)
        self.assertEqual(result.stdout, SAMPLE_VALUES)

    def test_save_writes_what_pack_does_whatever_the_padding_holds(self):
        source = """
        tensor odd : u8[i: 3] align(4);
        model inner { a : u8[]; woven : i16[i: 3, j: 2] strides(i: 4, j: 6); }
        blob pair : inner align(32);
        model none {}
        model m {
          late : f32[i: 2] offset(400);
          blocked : f16[o: 5, i: 3] block(o: 4) offset(2);
          rows[2] : u8[h: 2, w: 3] pitch(h: 8);
          odds[3] : odd;
          nothing : none;
          pairs[2] : pair;
        }"""
        shapes = {"blocked": (5, 3), "rows.0": (2, 3), "rows.1": (2, 3),
                  **{f"odds.{i}": 3 for i in range(3)}}
        for inner in ["pairs.0.data", "pairs.0.diff", "pairs.1.data", "pairs.1.diff"]:
            shapes.update({f"{inner}.a": (), f"{inner}.woven": (3, 2)})
        # No byte of these values is zero, so the program takes each zero for padding.
        arrays = {key: np.full(shape, 257.25) for key, shape in shapes.items()}
        self.weights({**arrays, "late": np.full(2, 0.1)})
        self.generate("net", source)
        self.pack(source)
        self.write("saved", "old")
        self.run_program(PRELUDE + r"""
        #include "net.shape.h"
        #include <signal.h>
        #include <sys/resource.h>
        int main(void) {
          static net_m dirty;
          const net_m *m;
          const net_none *none;
          shape_file file;
          assert(net_m_map(&m, &file, "out") == SHAPE_OK);
          for (size_t i = 0; i < sizeof dirty; i++)
            ((char *)&dirty)[i] = ((const char *)m)[i] ? ((const char *)m)[i] : 'x';
          assert(net_m_save(&dirty, "saved") == SHAPE_OK);
          assert(net_m_save(m, "out") == SHAPE_OK && net_m_save(m, "again") == SHAPE_OK);
          assert(net_m_save(NULL, "saved") == SHAPE_BAD_ARGUMENT);
          assert(net_m_save(m, NULL) == SHAPE_BAD_ARGUMENT);
          assert(net_m_save(m, "absent/saved") == SHAPE_IO_ERROR && errno == ENOENT);
          shape_file_close(&file);
          assert(net_none_save(NULL, "none") == SHAPE_OK);
          assert(net_none_map(&none, &file, "none") == SHAPE_OK && file.bytes == 64);
          shape_file_close(&file);

          const struct rlimit small = {100, 100};
          signal(SIGXFSZ, SIG_IGN);
          setrlimit(RLIMIT_FSIZE, &small);
          memset(&dirty, 0, sizeof dirty);
          return !(net_m_save(&dirty, "saved") == SHAPE_IO_ERROR && errno == EFBIG);
        }""", *CHECKED)
        self.pack(source, output="packed")
        for name in ["saved", "out", "again"]:
            self.assertEqual((self.dir / name).read_bytes(), (self.dir / "packed").read_bytes())
        self.assertEqual(list(self.dir.glob(".shape*")), [])

    def test_map_aligns_beyond_a_page(self):
        self.weights({"a": np.array(7, "<i4")})
        source = "model m align(0x40_0000) { a : i32[]; }"
        self.generate("net", source)
        self.pack(source)
        self.run_program(PRELUDE + r"""
        #include "net.shape.h"
        #include <sys/resource.h>
        int main(void) {
          // Mappings that were not released whole would soon pass this.
          const struct rlimit small = {256 << 20, 256 << 20};
          setrlimit(RLIMIT_AS, &small);
          for (int i = 0; i < 1000; i++) {
            const net_m *m;
            shape_file file;
            assert(net_m_map(&m, &file, "out") == SHAPE_OK);
            volatile uintptr_t address = (uintptr_t)m;
            assert(address % NET_M_ALIGN == 0 && net_m_a_tensor_get(&m->a) == 7);
            shape_file_close(&file);
          }
          return 0;
        }""")


if __name__ == "__main__":
    harness.main()
