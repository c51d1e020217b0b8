"""Every shape of vector kernel, on every path against NumPy, and what dispatch promises.

One program runs each conversion on all the paths that the processor has. Its buffers have exactly
their tensors' sizes, so that a sanitizer sees any byte that is read or written beyond them.
"""

import itertools
import random
import re
import resource
import shutil
import subprocess
from dataclasses import dataclass

import cortex
import harness
import numpy
from chains import STORED, decode, encode, random_elements

FILL = 77
MOVES = [(dtype, dtype) for dtype in ("u8", "i16", "f32")]
CASTS = [("u8", "f32"), ("u8", "f16"), ("i8", "bf16"), ("u8", "i8"), ("i8", "u8"), ("i16", "f32"),
         ("u16", "f32"), ("bf16", "f32"), ("f32", "u8"), ("f32", "i16"), ("f32", "f16"),
         ("f16", "u16")]


@dataclass
class Conversion:
    """A dense source, perhaps flipped and cut to its first channels, to a dense destination."""

    types: tuple
    axes: dict
    order: str  # of the destination's axes
    flips: str = ""
    channels: int = 0  # that are kept, if not all
    scale: str = None
    pad: tuple = (0, 0)  # channels before and after

    def declaration(self, name):
        def tensor(dtype, axes):
            return f"{dtype}[{', '.join(f'{axis}: {extent}' for axis, extent in axes.items())}]"

        view = f".slice(c: 0..{self.channels or self.axes['c']})"
        view += f".flip({', '.join(self.flips)})" if self.flips else ""
        extents = {**self.axes, "c": (self.channels or self.axes["c"]) + sum(self.pad)}
        attributes = "" if self.scale is None else f" scale({self.scale})"
        attributes += f" pad(c: {self.pad[0]})" if any(self.pad) else ""
        return (f"tensor {name}s : {tensor(self.types[0], self.axes)};\n"
                f"view {name}v = {name}s{view};\n"
                f"tensor {name}d : {tensor(self.types[1], {a: extents[a] for a in self.order})};\n"
                f"convert {name}{attributes} : {name}v -> {name}d;\n")

    def answer(self, generator, scales, biases):
        """The source's bytes, up to the last that the view has, and the destination's."""
        source, target = self.types
        names = list(self.axes)
        shape = list(self.axes.values())
        stored = random_elements(generator, source, numpy.prod(shape))
        kept = numpy.arange(stored.size).reshape(shape)
        kept = kept.take(range(self.channels or self.axes["c"]), names.index("c"))
        values = decode(stored[numpy.flip(kept, [names.index(a) for a in self.flips])], source)
        if self.scale is not None:
            along = [n if axis == self.scale else 1 for axis, n in zip(names, values.shape)]
            count = numpy.prod(along)
            values = values * scales[:count].reshape(along) + biases[:count].reshape(along)
        widths = [self.pad if axis == "c" else (0, 0) for axis in names]
        values = numpy.pad(values, widths, constant_values=FILL)
        result = encode(values, target).transpose([names.index(a) for a in self.order])
        return stored[:kept.max() + 1].tobytes(), result.astype(STORED[target]).tobytes()

    def call(self, name):
        arguments = ["dst", f"t_{name}v_of_const(src)"]
        if self.scale is not None:
            arguments += ["scales", "biases"] if self.scale else ["scales[0]", "biases[0]"]
        return f"t_{name}({', '.join(arguments + [str(FILL)] * any(self.pad))})"


def pixels(rng, slots, types, src_order, dst_order):
    extents = {"h": rng.randint(1, 3), "w": rng.choice([9, 14, 16, 24, 32, 45, 64, 100, 600]),
               "c": slots}
    dropped = rng.choice([0, 0, 0, rng.randrange(slots)])
    spare = rng.choice([0, 0, rng.randint(0, 8 - slots + dropped)]) if dst_order == "hwc" else 0
    lead = rng.randint(0, spare)
    scale = None if types in MOVES else rng.choice([None, "", "c", "c", "c", "w", "h"])
    return Conversion(types, {axis: extents[axis] for axis in src_order}, dst_order,
                      rng.choice(["", "", "c", "w", "h", "wc"]), slots - dropped, scale,
                      (lead, spare - lead))


def turned(rng, channels, types, dst_order):
    axes = {"h": rng.randint(16, 90), "w": rng.randint(8, 70), "c": channels}
    scale = None if types in MOVES else rng.choice([None, "", "h", "w", "c"])
    return Conversion(types, axes, dst_order, rng.choice(["", "h", "w"]), scale=scale)


def all_kinds(rng):
    orders = [("hwc", "chw"), ("chw", "hwc"), ("hwc", "hwc")]
    for slots, (src, dst) in itertools.product(range(1, 9), orders):
        for types in MOVES + rng.sample(CASTS, 3):
            yield pixels(rng, slots, types, src, dst)
    for channels, order in itertools.product(range(1, 5), ["whc", "cwh"]):
        for types in MOVES + rng.sample(CASTS, 2):
            yield turned(rng, channels, types, order)
    for types, scale in zip(CASTS * 2, itertools.cycle(["", "c", "w", None, ""])):
        yield Conversion(types, {"c": 2, "w": rng.choice([5, 70, 1100])}, "cw", scale=scale)
    for scale in "h", "w":  # through a buffer
        yield Conversion(("f32", "f32"), {"h": 1024, "w": 64, "c": 1}, "whc", "h", scale=scale)


def neon_kinds(rng):
    """Those for which 64-bit NEON has instructions of its own."""
    casts = [("u8", "i16"), ("u8", "u16"), ("i8", "i16"), ("i8", "u16"), ("i16", "i8"),
             ("i16", "u8"), ("u8", "f32"), ("i8", "f32"), ("u16", "f32"), ("bf16", "f32")]
    for types in casts:
        yield Conversion(types, {"w": rng.randint(130, 600), "c": 1}, "wc")
    for slots, types in itertools.product((2, 3, 4), MOVES):
        axes = {"h": 2, "w": rng.randint(130, 300), "c": slots}
        yield Conversion(types, axes, "hwc", rng.choice(["c", "w", "wc"]))
        yield Conversion(rng.choice([types] + casts), axes, "chw", rng.choice(["", "w"]),
                         rng.randint(1, slots))
    for slots in 2, 3, 4:  # items of 8 bytes
        yield Conversion(("f32", "f32"), {"w": 77, "c": slots, "e": 2}, "wce", "c")


def changes_of_sign(rng):
    for types, width in itertools.product([("u8", "i8"), ("i8", "u8")], (16, 64, 203)):
        yield Conversion(types, {"c": 2, "w": width}, "cw", rng.choice(["", "c"]), scale="c")


def planes_of_halves(rng):
    """Those that Armv7E-M's instructions for halves write."""
    for slots, types in itertools.product((2, 3, 4), [("u8", "i16"), ("u8", "u16"), ("i8", "i16")]):
        for flips in "", "c":
            yield Conversion(types, {"h": 2, "w": rng.randint(32, 99), "c": slots},
                             rng.choice(["chw", "hcw"]), flips)
    for slots in range(5, 9):
        yield Conversion(("i16", "i16"), {"w": rng.randint(9, 200), "c": slots}, "cw")


PROGRAM = """
#include "t.shape.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static float scales[2048], biases[2048];
static FILE *in, *out;

static void try_paths(void (*run)(void *, const void *), size_t dst_bytes, size_t src_bytes) {
  void *dst = malloc(dst_bytes), *src = malloc(src_bytes);
  if (fread(src, 1, src_bytes, in) != src_bytes) abort();
  for (int path = 16; path <= 64; path *= 2) {
#if SHAPE_DISPATCHES
    if (path <= shape_ask_processor()) *shape_known_path() = path;
#endif
    memset(dst, 0x3b, dst_bytes);
    run(dst, src);
    fwrite(dst, 1, dst_bytes, out);
  }
  free(dst);
  free(src);
}
FUNCTIONS
int main(void) {
  in = fopen("input", "rb");
  out = fopen("output", "wb");
  if (!fread(scales, sizeof scales, 1, in) || !fread(biases, sizeof biases, 1, in)) abort();
CALLS
  return fclose(out);
}
"""


class Build(harness.Case):
    def check(self, count, compiler, *flags, runner=(), core=None, kinds=all_kinds, first_pairs=()):
        """Tries `count` of the kinds, or every one. Scales and biases but the first are random."""
        for program in compiler, *runner[-1:], *([cortex.EMULATOR] if core else []):
            if not shutil.which(program):
                self.skipTest(f"needs {program}")
        rng = random.Random(f"{harness.SEED} {self.id()}")
        conversions = list(kinds(rng))
        chosen = rng.sample(conversions, count or len(conversions))
        named = {f"k{i}": conversion for i, conversion in enumerate(chosen)}
        generator = numpy.random.default_rng(rng.getrandbits(64))
        scales, biases = generator.normal(0, [[1], [30]], (2, 2048)).astype(numpy.float32)
        for i, pair in enumerate(first_pairs):
            scales[i], biases[i] = pair
        data = {name: c.answer(generator, scales, biases) for name, c in named.items()}
        self.write("input", scales.tobytes() + biases.tobytes()
                   + b"".join(source for source, _ in data.values()))
        self.generate("t", "".join(c.declaration(name) for name, c in named.items()))
        functions = "".join(
            f"static void {name}(void *dst, const void *src) {{ {c.call(name)}; }}\n"
            for name, c in named.items())
        calls = "".join(f"  try_paths({name}, {len(answer)}, {len(source)});\n"
                        for name, (source, answer) in data.items())
        self.write("t.c", PROGRAM.replace("FUNCTIONS", functions).replace("CALLS", calls))
        if core:
            self.run_on_core(core, compiler, flags)
        else:
            self.run_hosted(compiler, flags, runner)
        with open(self.dir / "output", "rb") as output:
            for (name, (_, answer)), path in itertools.product(data.items(), (16, 32, 64)):
                self.assertTrue(output.read(len(answer)) == answer,
                                f"path {path} of\n{named[name].declaration(name)}")

    def run_hosted(self, compiler, flags, runner):
        self.command(compiler, *harness.WARNINGS, "-I", harness.INCLUDE, *flags, "t.c",
                     "-o", "t.exe")
        # Wine's server outlives the program, and must not hold the test's pipes.
        pipes = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL) if runner else {}
        self.command(*runner, "./t.exe", **pipes)

    def run_on_core(self, core, compiler, flags):
        self.command(compiler, *harness.WARNINGS, "-I", harness.INCLUDE, *core.flags, *flags, "-c",
                     "t.c")
        self.command(*core.link_command(self.dir, ["t.o"], "t"))
        self.command(*core.run_command("t"), timeout=120)

    def compile(self, count, *flags, compiler="gcc", called=None):
        """Gives the seconds, the bytes of code and the symbols of so many normalisations."""
        self.generate("t", "".join(
            Conversion(("u8", "f32"), {"h": 20 + i, "w": 224, "c": 3}, "chw", scale="c")
            .declaration(f"k{i}") for i in range(count)))
        self.write("t.c", '#include "t.shape.h"\n' + "".join(
            f"void run{i}(t_k{i}d *dst, const t_k{i}v *src, const float *pairs) "
            f"{{ t_k{i}(dst, src, pairs, pairs + 3); }}\n"
            for i in range(count if called is None else called)))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        self.command(compiler, *flags, "-DNDEBUG", "-fno-stack-protector", "-I", harness.INCLUDE,
                     "-c", "t.c", timeout=120)
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        size = int(self.command("size", "t.o").stdout.splitlines()[1].split()[0])
        return seconds, size, self.command("nm", "t.o").stdout

    def registers(self, *flags):
        self.compile(1, "-O2", *flags)
        return set(re.findall(r"%([xyz])mm", self.command("objdump", "-d", "t.o").stdout))


class Native(Build):
    def test_every_kind_under_sanitizers(self):
        self.check(0, "gcc", "-O0", "-DSHAPE_DISPATCH=1", *harness.SANITIZERS)

    def test_optimised(self):
        self.check(8, "gcc", "-O2", "-ffp-contract=fast")

    def test_a_plain_build_has_every_path_and_links_nothing(self):
        if "x86_64" not in self.command("gcc", "-dumpmachine").stdout:
            self.skipTest("the processor lacks x86-64's instructions")
        self.assertEqual(self.registers(), set("xyz"))
        self.assertEqual(self.command("nm", "-u", "t.o").stdout, "")
        self.assertEqual(self.registers("-DSHAPE_DISPATCH=0"), set("x"))
        self.assertEqual(self.registers("-mavx2"), set("xy"))

    def test_an_uncalled_conversion_has_no_code(self):
        self.assertEqual(self.compile(3, "-O2", called=0)[1:], (0, ""))


class Slow(Build):
    def test_optimised(self):
        self.check(40, "gcc", "-O2", "-ffp-contract=fast")

    def test_clang(self):
        self.check(24, "clang-19", "-O2", "-ffp-contract=fast")

    def test_neon(self):
        self.check(0, "aarch64-linux-gnu-gcc", "-O0", "-static", runner=["qemu-aarch64"])

    def test_neon_optimised(self):
        self.check(0, "aarch64-linux-gnu-gcc", "-O2", "-static", runner=["qemu-aarch64"],
                   kinds=neon_kinds)

    def test_neon_with_clang(self):
        self.check(16, "clang-19", "--target=aarch64-linux-gnu", "-O2", "-static",
                   runner=["qemu-aarch64"], kinds=neon_kinds)

    def test_neon_flips_signs(self):
        self.check(0, "aarch64-linux-gnu-gcc", "-O2", "-static", runner=["qemu-aarch64"],
                   kinds=changes_of_sign, first_pairs=[(1, -128), (1, 128)])

    def test_cortex_m4_writes_planes_of_halves(self):
        self.check(0, cortex.COMPILER, "-O2", core=cortex.M4, kinds=planes_of_halves)

    def test_windows(self):
        self.check(10, "x86_64-w64-mingw32-gcc", "-O2", runner=[
            "env", f"WINEPREFIX={harness.BUILD / 'paths-wine'}", "WINEDEBUG=-all",
            "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", "wine"])

    def test_checks_and_profiling_do_not_stall_the_compiler(self):
        # The limit is far above what either takes, and far below what a failure to fold does.
        self.assertLess(self.compile(1, "-O2", "-finstrument-functions")[0], 6)
        self.assertLess(self.compile(1, "-O2", "-ftrapv", compiler="clang-19")[0], 6)

    def test_debugging_builds_stay_small(self):
        self.assertLess(self.compile(50, "-Og")[1], 2 * self.compile(50, "-O0")[1])


if __name__ == "__main__":
    harness.main()
