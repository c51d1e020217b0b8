"""The manual's NumPy snippet reads a raw model and an arena."""

import os
import unittest.mock

import numpy as np

import harness
import test_docs

SHAPES = """
model weights { flag : bool[]; w[2] : f16[out: 2, in: 3] order(in, out) pitch(in: 16); }
arena work { a : u8[i: 3]; b : i32[h: 2, w: 2] order(w, h); step s : a -> b; }
"""
PROGRAM = """#include "net.shape.h"
#include <stdio.h>
int main(void) {
  static net_work arena;
  for (int i = 0; i < 4; i++) net_work_b_tensor_set(net_work_member_b(&arena), i / 2, i % 2, -i);
  net_work_a_tensor_set(net_work_member_a(&arena), 2, 200);
  FILE *out = fopen("arena.bin", "wb");
  return !out || fwrite(&arena, sizeof arena, 1, out) != 1 || fclose(out);
}
"""


class Snippet(harness.Case):
    def test_it_reads_what_was_packed_and_set(self):
        values = {"flag": np.array(True), "w.0": np.eye(2, 3), "w.1": np.arange(6.).reshape(2, 3)}
        for key, value in values.items():
            np.save(self.dir / f"{key}.npy", value)
        self.generate("net", SHAPES)
        self.shapec("pack", "net.shape", "weights", *(f"{key}.npy" for key in values), "--raw",
                    "-o", "weights.bin")
        self.run_program(PROGRAM)

        snippet, = test_docs.blocks(harness.ROOT / "docs" / "tools.md", "python")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.dir)
        names = {}
        with unittest.mock.patch.dict(os.environ, PATH=str(harness.SHAPEC.parent)):
            exec(snippet, names)
        self.assertEqual({path: value.tolist() for path, value in names["weights"].items()},
                         {"flag": True, "w[0]": values["w.0"].tolist(),
                          "w[1]": values["w.1"].tolist()})
        self.assertEqual({name: value.tolist() for name, value in names["arena"].items()},
                         {"a": [0, 0, 200], "b": [[0, -1], [-2, -3]]})


if __name__ == "__main__":
    harness.main()
