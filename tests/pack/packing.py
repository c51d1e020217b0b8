"""What the tests of pack and of images share."""

import json
import struct
import sys
from pathlib import Path

import harness
import numpy as np

sys.path.append(str(harness.ROOT / "tests" / "weights"))
import checkpoints  # noqa: E402, F401
import writers  # noqa: E402

SAMPLE = Path(__file__).resolve().parent / "version1"
DTYPES = {"f16": "<f2", "f32": "<f4", "f64": "<f8", "i8": "i1", "i16": "<i2", "i32": "<i4",
          "i64": "<i8", "u8": "u1", "u16": "<u2", "u32": "<u4", "u64": "<u8", "bool": "?"}

# Prints some of each kind of value in the sample's model.
SHOW_SAMPLE = r"""
#include "sample.shape.h"
static int show(const sample_sample *m) {
  return printf("%lld %g %g %d %d %g %d\n", (long long)sample_sample_count_tensor_get(&m->count),
                (double)sample_vector_get(&m->layers[1].bias, 2),
                (double)sample_layer_kernel_tensor_get(&m->layers[1].kernel, 4, 1),
                sample_sample_frame_tensor_get(&m->frame, 1, 2),
                sample_sample_sparse_tensor_get(&m->sparse, 2),
                sample_moments_tensor_get(&m->state.diff, 1),
                sample_sample_flags_tensor_get(&m->flags, 3)) < 0;
}
"""
SAMPLE_VALUES = "-5000000000 3.5 19 205 -300 1e+300 1\n"


def read_safetensors(path):
    """Maps each key to (dtype, shape, bytes), and checks that the data is aligned and tight."""
    content = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", content)[0]
    found, position = {}, 0
    for key, entry in sorted(json.loads(content[8:start]).items(),
                             key=lambda item: item[1]["data_offsets"]):
        begin, end = entry["data_offsets"]
        size = 1 if entry["dtype"] == "BOOL" else int(entry["dtype"].lstrip("BFIU")) // 8
        assert begin == position and (start + begin) % size == 0
        found[key] = (entry["dtype"], entry["shape"], content[start + begin:start + end])
        position = end
    assert start + position == len(content)
    return found


class PackCase(harness.Case):
    def weights(self, arrays, name="w.safetensors", padding=0):
        names = {np.dtype(code): dtype.upper() for dtype, code in DTYPES.items()}
        return self.write(name, writers.safetensors(
            {key: (names[array.dtype], array.shape, array.tobytes())
             for key, array in arrays.items()}, padding=padding))

    def pack(self, source, *words, files=("w.safetensors",), output="out", **options):
        """Packs the model `m` of `source`."""
        self.write("net.shape", source)
        return self.shapec("pack", "net.shape", "m", *files, "-o", output, *words, **options)

    def raw(self, source, **options):
        self.pack(source, "--raw", **options)
        return (self.dir / "out").read_bytes()

    def refusal(self, source, *words, **options):
        """The errors of a pack that fails, and so must leave its output alone."""
        self.write("out", "old")
        errors = self.pack(source, *words, status=1, **options).stderr
        self.assertEqual((self.dir / "out").read_text(), "old")
        self.assertEqual(list(self.dir.glob(".shape*")), [])
        return errors

    def prepare_sample(self):
        """Makes the sample's header, sample.safetensors, and its C source packed.c."""
        self.generate("sample", (SAMPLE / "sample.shape").read_text())
        self.write("sample.image", (SAMPLE / "sample.image").read_bytes())
        self.shapec("unpack", "sample.shape", "sample", "sample.image", "-o", "sample.safetensors")
        self.shapec("pack", "sample.shape", "sample", "sample.safetensors", "-o", "packed.c")
