"""Open arenas whose steps call kernels and conversions."""

import numpy as np

import harness

KERNELS = """
const DIM = ?;  const ROWS = ?;  const HALF = DIM / 2;
tensor rows : f32[n: ?, c: ?];
tensor run : f32[i: ?];
kernel project {
  input  : rows;
  filter : ?[out: ?, in: project.input.c];
  output : f32[n: project.input.n, c: project.filter.out];
  column : f64[i: project.filter.in + 1] scratch() align(64);
  one    : f32[i: 1] scratch();
}
kernel add { input : run;  other : run repeat();  output : run over(input); }
kernel total { input : f32[n: ROWS, c: DIM] align(32);  sum : f32[] state();  gain : f32[i: 2]; }
tensor bytes : u8[c: HALF, n: ROWS];
tensor wide : f32[n: ROWS, c: DIM];
convert widen pad(c: HALF) scale() : bytes -> wide;
model gains { both : f32[i: 2]; }
"""

NETWORK = KERNELS + """
model layer { w : f32[out: DIM, in: DIM];  bias : f32[c: DIM];  fixed : gains; }
arena work {
  x : bytes;  a : wide;  b : wide;  c : wide over(b);  sum : f32[] state();
  step first widen(fill: 1, scale: 2, bias: 0) : x -> a;
  step second project(filter: layer.w) : a -> b;
  step third add(other: layer.bias) : b -> c;
  step last total(gain: layer.fixed.both) : c, sum -> sum;
}
"""

PROGRAM = r"""
#include "net.shape.h"
#include <stdio.h>
#include <stdlib.h>

int net_project(const net_project_args *a, void *context) {
  (void)context;
  if (a->filter.dtype != SHAPE_F32 || (uintptr_t)a->column.data % 64) return 100;
  const float *filter = (const float *)a->filter.data;
  a->column.data[a->column.dim_i - 1] = a->one->data[0] = 0;
  for (ptrdiff_t n = 0; n < a->input.dim_n; n++)
    for (ptrdiff_t out = 0; out < a->output.dim_c; out++) {
      float sum = 0;
      for (ptrdiff_t i = 0; i < a->filter.dim_in; i++)
        sum += filter[out * a->filter.dim_in + i] * net_rows_get(&a->input, n, i);
      net_project_output_tensor_set(&a->output, n, out, sum);
    }
  return 0;
}

int net_add(const net_add_args *a, void *context) {
  (void)context;
  for (ptrdiff_t i = 0; i < a->output.dim_i; i++)
    a->output.data[i] = a->input.data[i] + a->other.data[i % a->other.dim_i];
  return 0;
}

int net_total(const net_total_args *a, void *context) {
  (void)context;
  for (ptrdiff_t n = 0; n < a->input.dim_n; n++)
    for (ptrdiff_t c = 0; c < a->input.dim_c; c++)
      a->sum->data[0] += net_total_input_tensor_get(&a->input, n, c) * a->gain->data[c % 2];
  return 0;
}

int main(int count, char **words) {
  net_sizes sizes = {atoi(words[1]), atoi(words[2])};
  net_layer layer;
  net_work work;
  size_t bytes = 0, weight_bytes = 0;
  if (net_work_bytes(&bytes, &sizes) || net_layer_bytes(&weight_bytes, &sizes)) return 2;
  void *memory = aligned_alloc(NET_WORK_ALIGN, bytes), *weights = malloc(weight_bytes);
  if (net_work_init(&work, memory, bytes, &sizes)) return 3;
  if (net_layer_init(&layer, weights, weight_bytes, &sizes)) return 4;
  for (size_t i = 0; i < weight_bytes / sizeof(float); i++) ((float *)weights)[i] = (float)(i % 5);
  if (count > 3) layer.w.dim_in++;
  net_work_reset(&work, &layer);
  int status = 0;
  for (int pass = 0; pass < 2 && status == 0; pass++) {
    const net_bytes x = net_work_member_x(&work);
    for (ptrdiff_t i = 0; i < x.dim_c * x.dim_n; i++) x.data[i] = (uint8_t)(i + pass);
    status = net_work_run(&work, &layer, NULL);
  }
  if (status != SHAPE_OK && status != SHAPE_MISMATCH) return 5;
  printf("%s %.0f\n", status == SHAPE_OK ? "ran" : "refused",
         (double)net_work_member_sum(&work)->data[0]);
  free(memory);
  free(weights);
  return 0;
}
"""


def expected(dim, rows):
    weights = np.arange(dim * dim + dim + 2) % 5
    w, bias, gains = np.split(weights, [dim * dim, dim * dim + dim])
    total = 0
    for run in range(2):
        x = (np.arange(dim // 2 * rows) + run).reshape(dim // 2, rows).T
        a = np.concatenate([np.ones((rows, dim // 2)), 2 * x], axis=1)
        total += ((a @ w.reshape(dim, dim).T + bias) * np.resize(gains, dim)).sum()
    return int(total)


class OpenSteps(harness.Case):
    def result(self, *words):
        return self.command("./program", *words).stdout.split()

    def test_one_program_runs_at_any_sizes_or_at_fixed_ones(self):
        for flags, compiler, sizes in (([], "gcc", [(2, 1), (6, 3), (10, 7), (4, 0)]),
                                       (["-DDIM=6", "-DROWS=3"], "clang++-19", [(6, 3)])):
            self.generate("net", NETWORK, *flags)
            self.compile(PROGRAM, *harness.SANITIZERS, compiler=compiler)
            for dim, rows in sizes:
                self.assertEqual(self.result(dim, rows), ["ran", str(expected(dim, rows))])
            self.assertEqual(self.result(6, 3, "other weights"), ["refused", "0"])

    def test_weights_may_come_from_a_model_that_only_binds(self):
        self.generate("net", KERNELS + """
            model placed { v : f32[c: DIM];  fixed : gains; }
            model layer { w : ?[out: DIM, in: DIM];  fixed : gains;  inner : placed; }
            arena work {
              a : wide;  b : wide;  sum : f32[] state();
              step first project(filter: layer.w) : a -> b;
              step second total(gain: layer.fixed.both) : b, sum -> sum;
              step third total(gain: layer.inner.fixed.both) : b, sum -> sum;
            }""")
        self.compile('#include "net.shape.h"\n', link=False)
        self.assertIn("project(input: a, filter: layer.w",
                      self.shapec("describe", "net.shape").stdout)

    def test_operands_must_suit_at_every_size(self):
        for members, step, message in [
            ("x : wide; y : f32[n: ROWS, c: HALF];", "project(filter: m.w) : x -> y",
             "its axis 'c' has extent HALF, not DIM"),
            ("x : wide order(c, n); y : wide;", "project(filter: m.w) : x -> y",
             "its axis 'n' has stride 1, not DIM"),
            ("x : wide pitch(n: 64); y : wide;", "add(other: m.row) : x -> y", "not dense"),
            ("x : wide; y : wide order(c, n);", "add(other: m.row) : x -> y", "lies differently"),
            ("x : wide; y : wide;", "add(other: m.column) : x -> y", "lies differently"),
            ("x : wide; y : f32[i: DIM];", "add(other: m.row) : x -> y", "DIM elements, not"),
            ("x : wide type(f16); y : wide;", "add(other: m.row) : x -> y", "f16, not f32"),
            ("x : wide; y : wide over(x);", "project(filter: m.w) : x -> y", "share bytes"),
            ("x : f32[c: 4]; y : f32[c: 4];", "add(other: m.row) : x -> y", "only an open arena"),
            ("x : f32[n: 4, c: 4]; y : f32[];", "total(gain: gains.both) : x, y -> y",
             "but arena 'a' is not open"),
        ]:
            self.write("net.shape", KERNELS + f"""
                model m {{ w : f32[out: DIM, in: DIM]; row : f32[c: DIM]; column : f32[n: ROWS]; }}
                arena a {{ {members} step s {step}; }}""")
            self.assertIn(message, self.shapec("check", "net.shape", status=1).stderr)


if __name__ == "__main__":
    harness.main()
