"""Conversions to test, as .shape text, and a C program that checks them against the reference."""

import math
import random
from pathlib import Path

HERE = Path(__file__).parent
SUPPORT = [HERE / "reference.c", HERE / "trial.c"]
DTYPES = "f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 bool".split()

# A source, a destination and a part of what `describe` must say. A side may end in view steps.
KERNELS = [
    ("f32[c: 37, s: 150]", "f32[s: 150, c: 37]", "transpose in tiles of"),
    ("u8[c: 128, s: 35]", "f16[s: 35, c: 128]", "tiles of 64 x 16"),
    ("f32[c: 64, s: 32]", "bf16[s: 32, c: 64]", "tiles of 16 x 8"),
    ("i16[c: 32, s: 48]", "i8[s: 48, c: 32]", "tiles of 32 x 16"),
    ("f64[c: 16, s: 24]", "f32[s: 24, c: 16]", "tiles of 8 x 4"),
    ("u8[c: 9, s: 70]", "u8[s: 70, c: 9]", "tiles of 8 x 16"),
    ("f32[r: 1024, c: 40]", "f32[c: 40, r: 1024]", "tiles of 16 x 8"),
    ("f32[r: 1024, c: 64]", "f32[c: 64, r: 1024]", "through a buffer"),
    ("u8[s: 90, c: 5]", "f32[s: 90, c: 5] block(c: 16)", "copy runs of 5, adding 11 of padding"),
    ("u8[a: 20, b: 30, p: 4]", "f32[b: 30, a: 20, p: 4]", "4 elements as one"),
    ("f32[o: 20, i: 18, k: 9]", "i8[o: 20, i: 18, k: 9] block(i: 4, o: 16, i: 4)", "zero runs"),
    ("f32[c: 19, s: 50]", "f32[c: 19, s: 50] block(c: 16)", "adding 13 of padding"),
    ("u8[h: 5, w: 99, c: 3] pitch(h: 64)", "f32[c: 3, h: 5, w: 99]", "split 3 channels"),
    ("f32[c: 3, s: 300]", "u8[s: 300, c: 3]", "interleave 3 channels"),
    ("u16[c: 3, s: 700]", "u16[c: 3, s: 700] block(c: 4)", "interleave 4 channels"),
    ("f16[s: 200, c: 2]", "f32[c: 2, s: 200]", "split 2 channels"),
    ("u8[s: 130, c: 4] .slice(c: 0..3)", "u8[s: 130, c: 3]", "repack 4 channels as 3"),
    ("u8[s: 130, c: 3] .at(c: 2)", "u8[s: 130]", "split off 1 of 3 channels"),
    ("f32[s: 40, c: 48]", "f32[s: 40, c: 48] order(c, s) block(c: 8)", "copy runs of 8"),
    ("i64[s: 1500]", "i64[s: 3000] .every(s: 2)", "copy runs of 1"),
    ("i32[s: 1500]", "i32[s: 1500]", "copy runs of 1500"),
    ("f32[a: 300, b: 2] block(a: 7)", "i16[a: 300, b: 2] block(a: 11)", "one element at a time"),
    ("f64[]", "u8[]", "copy runs of 1"),
    ("f32[a: 0, b: 4]", "f16[b: 4, a: 0]", "no elements"),
]

# Views and corners of the planner, which are the same for every compiler.
CORNERS = [
    ("f32[c: 20] .broadcast(n: 33)", "f32[c: 20, n: 33]"),
    ("u8[] .broadcast(a: 70).broadcast(b: 3)", "f16[a: 70, b: 3]"),
    ("u8[s: 70] .broadcast(c: 3)", "u8[s: 70, c: 3] block(c: 4)"),
    ("f32[s: 40, c: 3] strides(s: 1, c: 1)", "f32[s: 40, c: 3]"),
    ("f32[c: 21, s: 19] block(c: 8)", "f32[c: 21, s: 19] block(c: 16)"),
    ("f32[c: 21, s: 19] block(c: 16)", "i8[c: 21, s: 19] block(s: 4, c: 6)"),
    ("f32[o: 20, i: 18] block(i: 4, o: 16, i: 4) .at(o: 17)", "f32[i: 18] block(i: 8)"),
    ("f32[i: 18]", "f32[o: 20, i: 18] block(i: 4, o: 16, i: 4) .at(o: 17)"),
    ("f32[o: 20]", "f32[o: 20, i: 18] block(i: 4, o: 16, i: 4) .at(i: 5)"),
    ("i16[s: 30, c: 9]", "i16[c: 9, s: 50] block(c: 8) .slice(s: 3..33).permute(s, c)"),
    ("f32[c: 1]", "f32[c: 1] block(c: 16)"),
    ("f32[c: 3, s: 0]", "f32[c: 3, s: 0] block(c: 16)"),
    ("f32[a: 5] .at(a: 4)", "bool[a: 2, b: 2] .at(a: 1, b: 0)"),
]


def random_side(rng, dtype, extents):
    names = rng.sample(list(extents), len(extents))
    cut = rng.choice(names) if rng.random() < 0.2 else None
    axes = ", ".join(f"{name}: {extents[name] + (name == cut)}" for name in names)
    blocks = [f"{name}: {rng.choice([2, 3, 4, 8, 16])}"
              for name in rng.choices(names, k=rng.choice([0, 0, 0, 1, 1, 2])) if name != cut]
    text = f"{dtype}[{axes}]" + (f" block({', '.join(blocks)})" if blocks else "")
    text += f" pitch({rng.choice(names)}: 32)" if rng.random() < 0.1 else ""
    return text + (f" .slice({cut}: 1..{extents[cut] + 1})" if cut else "")


def random_conversions(seed, count, dtypes=DTYPES):
    rng = random.Random(seed)
    while count:
        extents = {name: rng.choice([1, 2, 3, 4, 8, 9, 16, 64, 256, rng.randint(1, 200)])
                   for name in "abcd"[:rng.randint(2, 4)]}
        if not 100 < math.prod(extents.values()) < 20000:
            continue
        source = rng.choice(dtypes)
        target = rng.choice([source, rng.choice(dtypes)])
        yield random_side(rng, source, extents), random_side(rng, target, extents)
        count -= 1


def declare(name, side):
    whole, _, steps = side.partition(" .")
    if not steps:
        return f"tensor {name} : {whole};\n"
    return f"tensor {name}_whole : {whole};\nview {name} = {name}_whole.{steps};\n"


def shape_source(conversions):
    return "".join(declare(f"s{i}", source) + declare(f"d{i}", target)
                   + f"convert k{i} : s{i} -> d{i};\n"
                   for i, (source, target, *_) in enumerate(conversions))


PROGRAM = """
#include "t.shape.h"
#include <shape/detail/algebra.h>
#include <stdio.h>
SHAPE_BEGIN_C
#include "convert/trial.h"
#include "support/random.h"
SHAPE_END_C

#define TRY(n, run, ...)                                       \\
  do {                                                         \\
    static const int axes[] = {__VA_ARGS__};                   \\
    t.dst = t_d##n##_generic(NULL);                            \\
    t.src = t_s##n##_generic(NULL);                            \\
    shape_layout_permute(&t.src.layout, axes);                 \\
    trial_start(&t, &seed);                                    \\
    run(t_k##n, (t_d##n *)t.dst.data, (t_s##n *)t.src.data);   \\
    passed += trial_passes(&t, "k" #n);                        \\
    trial_free(&t);                                            \\
  } while (0)
#define WHOLE(k, dst, src) k(dst, src)
#ifdef THREADS
#include <pthread.h>
typedef void part_function(void *, const void *, int, int);
typedef struct { part_function *function; void *dst; const void *src; int part; } share;
static void *do_share(void *context) {
  const share *s = context;
  s->function(s->dst, s->src, s->part, THREADS);
  return NULL;
}
static void in_threads(part_function *function, void *dst, const void *src) {
  pthread_t threads[THREADS];
  share shares[THREADS];
  for (int i = 0; i < THREADS; i++) {
    shares[i] = (share){function, dst, src, i};
    pthread_create(&threads[i], NULL, do_share, &shares[i]);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
#define IN_PARTS(k, dst, src) in_threads((part_function *)k##_part, dst, src)
#else
#define IN_PARTS(k, dst, src) \\
  for (int i = 0, n = 2 + (int)(seed % 5); i < n; i++) k##_part(dst, src, i, n)
#endif

int main(void) {
  static trial t;
  uint64_t seed = random_seed(1);
  int passed = 0;
TRIALS
  printf("%d passed\\n", passed);
  return 0;
}
"""


def program(tensors, in_parts):
    """Checks each conversion, whole or in parts. `tensors` comes from `describe --json`."""
    axes = {tensor["name"]: [axis["name"] for axis in tensor["axes"]] for tensor in tensors}
    lines = []
    for i, is_shared in enumerate(in_parts):
        order = ", ".join(str(axes[f"s{i}"].index(name)) for name in axes[f"d{i}"]) or "0"
        lines.append(f"  TRY({i}, {'IN_PARTS' if is_shared else 'WHOLE'}, {order});")
    return PROGRAM.replace("TRIALS", "\n".join(lines))
