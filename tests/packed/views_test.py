"""Random tensors, handles and views of packed types, compiled and compared with NumPy, which takes
the same steps on an array of offsets."""

import numpy as np

import harness
import packed_reference as reference
from packed_reference import NIBBLES, PACKED, QUANTISED

CASES = 70


class Chain:
    """A random tensor and steps on it. The axis that blocks run along is always called `x`."""

    def __init__(self, rng, name):
        self.rng, self.name, self.dtype = rng, name, rng.choice(NIBBLES * 4 + QUANTISED)
        self.block = reference.block_values(self.dtype)
        self.unit = self.block if self.dtype in QUANTISED else 1
        self.extents = {"a": rng.randint(2, 4), "b": rng.randint(2, 3),
                        "x": self.unit * rng.randint(2, 7 if self.unit == 1 else 3)}
        self.pitch = rng.choice([0, 0, 1, 3])
        a, b, x = self.extents.values()
        stride = -(-x // (self.pitch * self.block)) * self.pitch * self.block if self.pitch else x
        self.span = a * b * stride
        self.offsets = np.arange(self.span).reshape(a, b, stride)[:, :, :x]
        self.axes = ["a", "b", "x"]
        self.open = [axis for axis in self.axes if rng.random() < 0.25]
        self.steps, self.arguments = "", []
        for axis in rng.sample(self.axes, rng.randint(1, 3)):
            self.add_step(axis)

    def along(self, axis, part):
        self.offsets = self.offsets[(slice(None),) * self.axes.index(axis) + (part,)]

    def add_step(self, axis):
        rng, extent = self.rng, self.extents[axis]
        grain = self.unit // rng.choice([1, 1, 1, 2]) or 1 if axis == "x" else 1
        begin = rng.randrange(0, extent, grain)
        length = rng.randrange(grain, extent - begin + 1, grain)
        kind = rng.choice(["slice", "window", "window ?"] + ["at", "at ?", "flip"] * (axis != "x"))
        self.steps += "." + {
            "slice": f"slice({axis}: {begin}..{begin + length})", "flip": f"flip({axis})",
            "window": f"window({axis}: {length})", "window ?": f"window({axis}: ?)",
            "at": f"at({axis}: {begin})", "at ?": f"at({axis}: ?)"}[kind]
        arguments = {"window": [begin], "window ?": [begin, length], "at ?": [begin]}
        self.arguments += arguments.get(kind, [])
        if kind == "flip":
            self.along(axis, slice(None, None, -1))
        elif kind.startswith("at"):
            self.along(axis, begin)
            self.axes.remove(axis)
        else:
            self.along(axis, slice(begin, begin + length))

    def fits(self):
        return self.offsets.flat[0] % self.block == 0 and self.offsets.shape[-1] % self.unit == 0

    def source(self):
        axes = ", ".join(f"{a}: {'?' if a in self.open else n}" for a, n in self.extents.items())
        pitch = f" pitch(b: {self.pitch * reference.block_bytes(self.dtype)})" * (self.pitch > 0)
        return (f"tensor t{self.name} : {self.dtype}[{axes}]{pitch};\n"
                f"view v{self.name} = t{self.name}{self.steps};\n")

    def code(self, is_handle):
        """Writes whether the view fits, and then each value and where its block lies."""
        t, v = f"net_t{self.name}", f"net_v{self.name}"
        arguments = "".join(f", {value}" for value in self.arguments)
        size = reference.span_bytes(self.dtype, self.span)
        sizes = "".join(f", {self.extents[axis]}" for axis in self.open)
        indices = ", ".join(self.axes)
        loops = "".join(f"for (ptrdiff_t {a} = 0; {a} < {v}_dim_{a}(v); {a}++) " for a in self.axes)
        return f"""
          READ({size});
          {f'{t} handle, *t = &handle; if ({t}_init(t, memory, {size}{sizes})) abort();'
           if self.open else f'{t} *t = {t}_wrap(memory, {size});'}
          put({v}_fits(t{arguments}));
          if (!{v}_fits(t{arguments})) return;
          {f'{v} view = {v}_of(t{arguments}), *v = &view;' if is_handle
           else f'{v} *v = {v}_of(t{arguments});'}
          {loops} {{
            put({v}_get(v, {indices}));
            put((float)((const char *){v}_at_const(v, {indices}) - memory));
          }}"""

    def expected(self, data):
        if not self.fits():
            return [0]
        values = reference.decode(self.dtype, data)[self.offsets]
        places = self.offsets // self.block * reference.block_bytes(self.dtype)
        return [1, *np.stack([values, places], axis=-1).ravel()]


PRELUDE = """
#include "net.shape.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define READ(size) char *memory = next = realloc(next, size); \\
  if (fread(memory, 1, size, stdin) != size) abort()
static char *next;
static void put(float value) { fwrite(&value, sizeof value, 1, stdout); }
"""

STORAGE = """
tensor odd  : i4[r: 3, c: 5];
tensor any  : u4[r: ?, c: ?] pitch(r: 1);
tensor rows : q8_0[r: ?, c: ?];
tensor one  : q8_0[c: 64];
tensor fixed : q8_0[r: 3, c: 64];
view row : one = fixed.at(r: ?);
model m { a : odd; b : q4_0[r: 2, c: 32] pitch(r: 36); c : q6_k[c: 256]; d[2] : u4[]; }
arena scratch { x : q8_0[c: 32]; y : i4[c: 3]; step s : x -> y; }
blob pair : odd;
"""

STORAGE_PROGRAM = """
#include "net.shape.h"
#include <assert.h>
#include <string.h>

_Static_assert(NET_ODD_BYTES == 8 && NET_ODD_SPAN == 15 && NET_ODD_STRIDE_R == 5, "");
_Static_assert(NET_M_BYTES == 8 + 72 + 210 + 2 && NET_M_ALIGN == 2, "");
_Static_assert(sizeof(net_fixed) == 6 * sizeof(shape_q8_0), "");

int main(void) {
  static net_m m;
  memset(&m, 0xff, sizeof m);
  net_odd_set(&m.a, 1, 0, 5);
  net_odd_set(&m.a, 2, 4, -100);
  assert(memcmp(&m.a, "\\xff\\xff\\x5f\\xff\\xff\\xff\\xff\\xf8", 8) == 0);
  assert(net_odd_get(&m.a, 0, 4) == -1 && net_odd_get(&m.a, 2, 4) == -8);
  assert(net_m_save(&m, "m.image") == SHAPE_OK);

  size_t bytes;
  assert(net_any_bytes(&bytes, 3, 5) == SHAPE_OK && bytes == 9);
  assert(net_rows_bytes(&bytes, 3, 64) == SHAPE_OK && bytes == 204);
  assert(net_rows_bytes(&bytes, 3, 48) == SHAPE_MISMATCH);

  static net_fixed fixed;
  net_rows rows;
  shape_tensor generic = net_fixed_generic(&fixed);
  assert(net_rows_match(&rows, &generic) == SHAPE_OK && rows.data == fixed.data);
  assert(net_fixed_match(&generic) == &fixed && !net_one_match(&generic));
  assert(net_row_of(&fixed, 2)->data == &fixed.data[4]);
  generic.dtype = SHAPE_Q4_0;
  assert(net_rows_match(&rows, &generic) == SHAPE_MISMATCH);
  return 0;
}
"""


class Views(harness.Case):
    def test_random_views(self):
        rng, arrays = harness.seeded(0), np.random.default_rng(harness.SEED)
        chains = []
        for chain in (Chain(rng, number) for number in range(CASES)):
            self.write("one.shape", chain.source())
            result = self.shapec("one.shape", "-o", "one.shape.h", status=None)
            if result.returncode == 0:
                chains.append(chain)
                continue
            self.assertFalse(chain.fits(), chain.source() + result.stderr)
            self.assertIn("block", result.stderr)
        header = self.generate("net", "".join(chain.source() for chain in chains))

        functions = ""
        for chain in chains:
            is_handle = f"struct net_v{chain.name} {{" in header
            functions += f"static void case{chain.name}(void) {{{chain.code(is_handle)}\n}}\n"
        calls = "".join(f"case{chain.name}();" for chain in chains)
        self.compile(f"{PRELUDE}{functions}int main(void) {{{calls} free(next);}}",
                     "-fsanitize=address")
        data = [reference.random_bytes(arrays, chain.dtype, chain.span) for chain in chains]
        with self.write("in", b"".join(data)).open() as given, (self.dir / "out").open("w") as out:
            self.command("./program", stdin=given, stdout=out)
        results = np.fromfile(self.dir / "out", "f4")
        for chain, memory in zip(chains, data):
            expected = chain.expected(bytes(memory))
            np.testing.assert_array_equal(results[:len(expected)], expected, chain.source())
            results = results[len(expected):]

    def test_models_handles_and_setters(self):
        self.generate("net", STORAGE)
        self.run_program(STORAGE_PROGRAM)
        # An image has zeros for the spare half of a byte, and for the gap after a row.
        self.assertEqual((self.dir / "m.image").read_bytes()[64:],
                         b"\xff\xff\x5f\xff\xff\xff\xff\x08" + 2 * (b"\xff" * 18 + bytes(18))
                         + b"\xff" * 210 + b"\x0f\x0f")

    def test_only_integers_have_a_setter(self):
        for dtype in PACKED:
            header = self.generate("net", f"tensor t : {dtype}[i: 256];")
            self.assertEqual("net_t_set" in header, dtype in NIBBLES)

    def test_a_header_without_packed_types_includes_nothing_for_them(self):
        header = self.generate("net", "tensor t : f32[i: 2]; convert c : t -> t;")
        self.assertNotIn("packed", header)


if __name__ == "__main__":
    harness.main()
