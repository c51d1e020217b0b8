"""The generated `_bind`: every way to hold a member. The library's own tests cover its checks."""

import sys

import numpy as np

import harness

sys.path.insert(0, str(harness.ROOT / "tests" / "weights"))
import writers  # noqa: E402

LIBRARIES = [harness.BUILD / "runtime" / "weights" / "libshape-weights.a", "-ljansson"]

SHAPE = r"""
const DIM = ?;  const LAYERS = ?;  const HEADS = ?;  const CONTEXT = ?;
const HEAD = DIM / HEADS;
model pair align(64) { a : f32[i: 2]; b[2] : f32[]; }
model layer {
  norm : f32[i: DIM] key("absent", "a\"b\\c??/\u00e9, d");
  wq : ?[out: DIM, in: DIM];
  heads : f32[head: HEADS, i: HEAD] from(DIM);
  bias[2] : f32[i: 3];
  inner : pair;
}
model weights {
  blk[LAYERS] : layer;
  gates[LAYERS - 1] : f32[i: 1];
  pairs[LAYERS] : pair;
}
model placed { v : f32[i: DIM] key("blk.0.heads"); copy : pair key("pairs.0"); }
blob trained : f32[i: DIM];
model learner { both : trained; }
model plain { w : ?[out: 4, in: 4] key("blk.0.wq"); }
"""

PROGRAM = r"""
#include "net.shape.h"
#include <stdio.h>

int main(int count, char **arguments) {
  shape_weights *files;
  net_sizes sizes = {0, 0, 2, 7};
  net_weights weights;
  net_plain plain;
  net_placed placed;
  net_learner learner;
  if (shape_weights_open(&files, arguments[count - 1]) ||
      net_weights_bind(&weights, &sizes, files) || net_plain_bind(&plain, files) ||
      net_placed_bind(&placed, &sizes, files) || net_learner_bind(&learner, &sizes, files)) {
    fprintf(stderr, "%s\n", shape_weights_error(files));
    shape_weights_close(files);
    return 1;
  }
  const net_layer *last = &weights.blk[sizes.layers - 1];
  shape_tensor stored, nested;
  shape_weights_find(files, "pairs.1.b.1", &nested);
  shape_weights_find(files, "blk.1.bias.1", &stored);
  printf("%d %d %d\n", (int)sizes.dim, (int)sizes.layers, (int)sizes.context);
  printf("%s %s\n", shape_dtype_name(plain.w.dtype), shape_dtype_name(last->wq.dtype));
  printf("%d %d %d %d\n", stored.data == last->bias[1], nested.data == weights.pairs[1].b[1],
         (uintptr_t)placed.copy % 64 == 0,
         net_trained_copy(&learner.both, &learner.both, true) == SHAPE_READ_ONLY);
  const float found[] = {net_layer_norm_tensor_get(&last->norm, 3),
                         net_layer_heads_tensor_get(&last->heads, 1, 0),
                         net_layer_bias_tensor_get(last->bias[1], 2),
                         net_pair_a_tensor_get(last->inner.a, 1),
                         net_weights_gates_tensor_get(weights.gates[0], 0),
                         net_pair_b_tensor_get(weights.pairs[1].b[1]),
                         net_pair_a_tensor_get(&placed.copy->a, 1),
                         *net_trained_diff_at_const(&learner.both, 2)};
  for (int i = 0; i < 8; i++) printf("%g\n", (double)found[i]);
  shape_weights_close(files);
  return 0;
}
"""

NORM = 'a"b\\c??/\u00e9, d'


def checkpoint(dim):
    """Each tensor counts up from a multiple of 100 of its own."""
    shapes = {"gates.0": [1], "both.data": [dim], "both.diff": [dim]}
    for layer in range(2):
        pair = {"a": [2], "b.0": [], "b.1": []}
        own = {NORM: [dim], "heads": [dim], "bias.0": [3], "bias.1": [3], "wq": [dim, dim]}
        own.update({f"inner.{key}": shape for key, shape in pair.items()})
        shapes.update({f"blk.{layer}.{key}": shape for key, shape in own.items()})
        shapes.update({f"pairs.{layer}.{key}": shape for key, shape in pair.items()})
    arrays = {key: (np.arange(np.prod(shape)) + 100 * number).astype("f4").reshape(shape)
              for number, (key, shape) in enumerate(shapes.items())}
    arrays["blk.1.wq"] = arrays["blk.1.wq"].astype("f8")
    return arrays


class Bind(harness.Case):
    def save(self, arrays):
        tensors = {key: (f"F{8 * a.itemsize}", a.shape, a.tobytes()) for key, a in arrays.items()}
        unpadded = len(writers.safetensors(tensors)) - sum(a.nbytes for a in arrays.values())
        return self.write("net.safetensors", writers.safetensors(tensors, padding=-unpadded % 8))

    def build(self, compiler, *flags):
        self.generate("net", SHAPE, *flags)
        self.compile(PROGRAM, *harness.SANITIZERS, *LIBRARIES, compiler=compiler)

    def assert_binds(self, arrays):
        found = self.command("./program", self.save(arrays)).stdout.splitlines()
        self.assertEqual(found[:3], ["4 2 7", "f32 f64", "1 1 1 1"])
        self.assertEqual([float(line) for line in found[3:]],
                         [arrays[f"blk.1.{NORM}"][3], arrays["blk.1.heads"][2],
                          arrays["blk.1.bias.1"][2], arrays["blk.1.inner.a"][1],
                          arrays["gates.0"][0], arrays["pairs.1.b.1"], arrays["pairs.0.a"][1],
                          arrays["both.diff"][2]])

    def assert_refused(self, arrays, message):
        self.assertIn(message, self.command("./program", self.save(arrays), status=1).stderr)

    def test_open_sizes_come_from_the_file(self):
        self.build("gcc")
        self.assert_binds(checkpoint(4))
        self.assert_refused(checkpoint(5), "inexact")
        self.assert_refused({**checkpoint(4), "pairs.1.a": np.zeros(3, "f4")}, "pairs.1.a")

    def test_the_same_program_with_sizes_fixed(self):
        self.build("clang++-19", "-DHEAD=2", "-DLAYERS=2")
        self.assert_binds(checkpoint(4))
        self.assert_refused(checkpoint(6), "a fixed constant differs")

    def test_two_headers_may_need_the_same_pointer_struct(self):
        self.generate("base", "const N = ?; model layer { B1 : f32[i: 2]; }")
        for name in "left", "right":
            self.generate(name, f'import "base.shape"; model {name} {{ blk[N] : layer; }}')
        self.compile('#define B1 1\n#include "left.shape.h"\n#include "right.shape.h"\n'
                     "base_layer_pointers *first(right_right *m) { return m->blk; }\n", link=False)

    def test_a_program_that_does_not_bind_needs_no_weights_library(self):
        self.generate("net", SHAPE)
        self.run_program('#include "net.shape.h"\nint main(void) { return 0; }\n')


if __name__ == "__main__":
    harness.main()
