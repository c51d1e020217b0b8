"""gdb calls accessors, and its printer shows the values that NumPy expects."""

import json
import re

import numpy as np

import harness

SHAPES = """
tensor image : f32[c: 2, h: 3, w: 4] order(h, w, c);
tensor half : image type(f16);
tensor brain : image type(bf16);
tensor tiles : image type(i8) block(w: 3, c: 2);
tensor matrix : i16[out: ?, in: ?] pitch(out: 16);
tensor flag : bool[];
tensor nibbles : i4[h: 2, w: 3];
view patch = image.window(h: 2).flip(w);
view column = matrix.at(in: ?);
model pair { first : flag; second : half; }
"""

PROGRAM = """#include "net.shape.h"

net_image image;
net_pair pair;
net_brain brain;
net_tiles tiles;
net_nibbles nibbles;
net_matrix matrix, unset;
net_column column;
net_patch *patch;
shape_tensor generic;
struct { int data; } other = {7};

__attribute__((noinline)) void stop(void) { __asm__ volatile("" ::: "memory"); }

int main(void) {
  static int16_t memory[16];
  if (net_matrix_init(&matrix, memory, sizeof memory, 2, 3)) return 1;
  for (int i = 0; i < 24; i++) {
    int c = i / 12, h = i / 4 % 3, w = i % 4;
    net_image_set(&image, c, h, w, (float)i + 0.5F);
    net_half_set(&pair.second, c, h, w, (float)i / 4);
    net_brain_set(&brain, c, h, w, (float)-i);
    net_tiles_set(&tiles, c, h, w, (int8_t)(i - 9));
    if (i < 6) net_matrix_set(&matrix, i / 3, i % 3, (int16_t)(i * 100));
    if (i < 6) net_nibbles_set(&nibbles, i / 3, i % 3, (int8_t)(i - 3));
  }
  net_flag_set(&pair.first, true);
  column = net_column_of(&matrix, 2);
  patch = net_patch_of(&image, 1);
  generic = net_tiles_generic(&tiles);
  if (shape_view_flip(&generic, 1)) return 1;
  stop();
  return 0;
}
"""

COUNT = np.arange(24).reshape(2, 3, 4)
MATRIX = np.arange(6).reshape(2, 3) * 100
PRINTED = {"image": ("f32[c: 2, h: 3, w: 4]", COUNT + 0.5),
           "pair.second": ("f16[c: 2, h: 3, w: 4]", COUNT / 4),
           "brain": ("bf16[c: 2, h: 3, w: 4]", -COUNT),
           "tiles": ("i8[c: 2, h: 3, w: 4]", COUNT - 9),
           "nibbles": ("i4[h: 2, w: 3]", np.arange(6).reshape(2, 3) - 3),
           "matrix": ("i16[out: 2, in: 3]", MATRIX),
           "column": ("i16[out: 2]", MATRIX[:, 2]),
           "patch": ("f32[c: 2, h: 2, w: 4]", COUNT[:, 1:, ::-1] + 0.5),
           "generic": ("i8[2, 3, 4]", COUNT[:, ::-1] - 9),
           "pair.first": ("bool[]", np.array(True))}


class Debugger(harness.Case):
    def debug(self, compiler, level, *commands):
        """Runs the commands at the program's stop, and gives the values that were printed."""
        self.generate("net", SHAPES)
        self.compile(PROGRAM, "-g", level, compiler=compiler)
        script = [f"source {harness.ROOT / 'editors/gdb/shapec.py'}", "set width 0", "break stop",
                  "run", *commands]
        result = self.command("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
                              *(f"-ex={line}" for line in script), "program")
        self.assertNotIn("Python Exception", result.stderr)
        printed = [text.strip() for text in re.split(r"^\$\d+ = ", result.stdout, flags=re.M)[1:]]
        self.assertEqual(len(printed), sum(line.startswith("p") for line in commands),
                         result.stderr)
        return printed

    def test_accessors_can_be_called_and_getters_though_the_program_never_does(self):
        for compiler in "gcc", "clang-19":
            printed = self.debug(compiler, "-O0", "p net_image_get(&image, 1, 2, 3)",
                                 "p net_half_get(&pair.second, 1, 2, 3)",
                                 "p net_matrix_get(&matrix, 1, 2)",
                                 "p net_patch_get(patch, 0, 0, 0)", "p net_image_offset(1, 2, 3)",
                                 "p *net_image_at(&image, 0, 0, 1)")
            self.assertEqual(printed, ["23.5", "5.75", "500", "7.5", "23", "1.5"])

    def test_tensors_print_as_nested_rows(self):
        for compiler, level in ("gcc", "-O0"), ("gcc", "-O2"), ("clang-19", "-O0"):
            printed = self.debug(compiler, level, *(f"p {name}" for name in PRINTED))
            for text, (title, values) in zip(printed, PRINTED.values()):
                self.assertTrue(text.startswith(title), text)
                rows = text[len(title):].replace("{", "[").replace("}", "]")
                self.assertEqual(json.loads(rows), values.tolist())

    def test_gdbs_settings_and_other_values(self):
        printed = self.debug("gcc", "-O0", "p other", "p unset", "set print elements 5", "p image",
                             "p pair", "set print elements 0", "set print pretty", "p matrix")
        self.assertEqual(printed, [
            "{data = 7}", "i16[out: 0, in: 0] {}",
            "f32[c: 2, h: 3, w: 4] {{{0.5, 1.5, 2.5, 3.5}, {4.5, ...}, ...}, ...}",
            "{first = bool[] true, second = f16[c: 2, h: 3, w: 4] "
            "{{{0, 0.25, 0.5, 0.75}, {1, ...}, ...}, ...}}",
            "i16[out: 2, in: 3]\n{{0, 100, 200},\n {300, 400, 500}}"])


if __name__ == "__main__":
    harness.main()
