"""Random conversions between views, with scale and pad: as .shape text, as C and in NumPy."""

import numpy
from layouts import SIZES, random_destination, random_source

STORED = {"f16": "<f2", "bf16": "<u2", "f32": "<f4", "i8": "i1", "i16": "<i2", "i32": "<i4",
          "u8": "u1", "u16": "<u2", "bool": "u1"}
ANY = ["u8", "u8", "u8", "f32", "f32", "f32", "i16", "f16", "i8", *SIZES]
NARROW = ["u8"] * 6 + ["i8", "i8", "i16", "i16", "u16", "f32", "f16", "i32"]
DIRT = 0x3b


def decode(stored, dtype):
    """As float32, which holds every value that `random_elements` makes."""
    if dtype == "bf16":
        return (stored.astype(numpy.uint32) << 16).view(numpy.float32)
    return stored.astype(numpy.float32)


def encode(values, dtype):
    """From float32, rounding to nearest and saturating."""
    if dtype == "bool":
        return (values != 0).astype(numpy.uint8)
    if dtype == "bf16":
        bits = values.view(numpy.uint32)
        return ((bits + 0x7fff + (bits >> 16 & 1)) >> 16).astype(numpy.uint16)
    if dtype.startswith("f"):
        with numpy.errstate(over="ignore"):
            return values.astype(STORED[dtype])
    limits = numpy.iinfo(STORED[dtype])
    rounded = numpy.rint(values.astype(numpy.float64))
    return rounded.clip(limits.min, limits.max).astype(limits.dtype)


def random_elements(generator, dtype, count):
    values = generator.normal(0, 1, count) * 10 ** generator.uniform(-1, 4.2, count)
    if dtype in ("u8", "i8", "bool"):
        values = generator.integers(0, 2 if dtype == "bool" else 256, count) - 128 * (dtype == "i8")
    return encode(values.clip(-6e4, 6e4).astype(numpy.float32), dtype)


def c_float(value):
    return float(value).hex() + "F"


class Conversion:
    """`openness` is the chance that an extent, a stride or a start is a `?`."""

    def __init__(self, rng, name, openness, dtypes):
        self.rng, self.name = rng, name
        self.generator = numpy.random.default_rng(rng.getrandbits(64))
        source = rng.choice(dtypes)
        self.src = random_source(rng, source, rng.choice([0, openness, openness]))
        extents = self.src.extents()
        self.attributes, self.arguments, self.arrays = [], [], []
        self.starts, self.scale = {}, None
        target = rng.choice([source, source, "f32", rng.choice(dtypes), rng.choice(dtypes)])
        for attribute in rng.sample(["scale", "pad", None], rng.randint(0, 3)):
            if attribute == "scale":
                self.add_scale(self.src.extents())
            if attribute == "pad" and extents:
                self.add_pad(extents, target, openness)
        self.dst = random_destination(rng, target, extents, rng.choice([0, openness]))
        self.parts = rng.choice([1, 1, 2, 3, 7])

    def add_scale(self, extents):
        axis = self.rng.choice([None, *extents, *extents])
        count = extents[axis] if axis else 1
        scale, bias = self.generator.normal(0, [[1], [30]], (2, count)).astype(numpy.float32)
        if self.rng.random() < 0.1:  # subnormal results, which some vector units would flush
            scale, bias = scale * numpy.float32(1e-41), bias * numpy.float32(1e-41)
        self.attributes.append(f"scale({axis or ''})")
        if not axis and self.rng.random() < 0.3:
            scale[0], bias[0] = 1, 128 if self.src.dtype == "i8" else -128
        if not axis:
            self.arguments += [c_float(scale[0]), c_float(bias[0])]
        elif self.rng.random() < 0.2:
            bias[:] = 0
            self.arrays = [scale]
            self.arguments += ["floats[0]", "NULL"]
        else:
            self.arrays = [scale, bias]
            self.arguments += ["floats[0]", "floats[1]"]
        shape = [count if name == axis else 1 for name in extents]
        self.scale = scale.reshape(shape), bias.reshape(shape)

    def add_pad(self, extents, target, openness):
        """Lengthens `extents`."""
        rng, written = self.rng, []
        for name in rng.sample(list(extents), rng.randint(1, min(2, len(extents)))):
            self.starts[name] = rng.choice([0, 0, 1, 1, rng.randint(0, 20)])
            extents[name] += self.starts[name] + rng.choice([0, 1, 1, rng.randint(0, 20)])
            is_open = rng.random() < openness
            written.append(f"{name}: {'?' if is_open else self.starts[name]}")
            self.arguments += [str(self.starts[name])] if is_open else []
        self.attributes.append(f"pad({', '.join(written)})")
        self.fill = random_elements(self.generator, target, 1)
        value = decode(self.fill, target)[0]
        self.arguments.append(c_float(value) if "f" in target else str(int(value)))

    def sides(self):
        return ("src", f"{self.name}s", self.src), ("dst", f"{self.name}d", self.dst)

    def declaration(self):
        source, target = (name + ("" if side.steps else "_all") for _, name, side in self.sides())
        return ("".join(side.declaration(name) for _, name, side in self.sides())
                + f"convert {self.name} {' '.join(self.attributes)} : {source} -> {target};\n")

    def answer(self):
        """The bytes that the C program reads, and what the destination's tensor must then hold."""
        src, dst = self.src, self.dst
        memory = random_elements(self.generator, src.dtype, src.span)
        elements = memory[src.offsets]
        if self.scale:
            scaled = decode(numpy.array(elements), src.dtype) * self.scale[0] + self.scale[1]
            elements = encode(numpy.array(scaled), dst.dtype)
        elif src.dtype != dst.dtype:
            elements = encode(decode(numpy.array(elements), src.dtype), dst.dtype)

        result = numpy.full(dst.span * SIZES[dst.dtype], DIRT, numpy.uint8).view(STORED[dst.dtype])
        if dst.offsets.size:
            result[dst.padded] = 0
        offsets = dst.offsets.transpose([dst.names.index(name) for name in src.names])
        if self.starts:
            result[offsets] = self.fill[0]
        starts = [self.starts.get(name, 0) for name in src.names]
        inside = [slice(start, start + extent) for start, extent in zip(starts, src.offsets.shape)]
        result[offsets[(*inside, ...)]] = elements
        return b"".join(array.tobytes() for array in [memory, *self.arrays]), result

    def c_side(self, header, role, name, side):
        """Lines that make `role` point at a side, in memory of just its tensor's size."""
        whole = f"t_{name}_all"
        fields = "".join(f", {value}" for value in side.fields)
        lines = [f"size_t {role}_bytes = {side.span * SIZES[side.dtype]};",
                 f"void *{role}_memory = take_{role}({role}_bytes);"]
        if side.fields:
            lines += [f"{whole} {role}_handle, *{role}_all = &{role}_handle;",
                      f"MUST({whole}_init({role}_all, {role}_memory, {role}_bytes{fields}));"]
        else:
            lines.append(f"{whole} *{role}_all = ({whole} *){role}_memory;")
        view = f"t_{name}_of({', '.join([f'{role}_all', *map(str, side.arguments)])})"
        if not side.steps:
            return lines + [f"{whole} *{role} = {role}_all;"]
        if f" t_{name} t_{name}_of(" in header:
            return lines + [f"t_{name} {role}_view = {view}, *{role} = &{role}_view;"]
        return lines + [f"t_{name} *{role} = {view};"]

    def c_function(self, header):
        lines = [line for side in self.sides() for line in self.c_side(header, *side)]
        lines.append("float *floats[2] = {NULL, NULL};")
        lines += [f"floats[{i}] = (float *)take_src({array.nbytes});"
                  for i, array in enumerate(self.arrays)]
        arguments = ", ".join(["dst", "src", *self.arguments])
        call = f"t_{self.name}({arguments})"
        if self.parts > 1:
            call = f"t_{self.name}_part({arguments}, part, {self.parts})"
        if f" shape_status t_{self.name}(" in header:
            call = f"MUST({call})"
        lines += [f"for (int part = {self.parts}; part-- > 0;) {call};",
                  "finish(dst_memory, dst_bytes, src_memory, floats);"]
        return f"static void run_{self.name}(void) {{\n  " + "\n  ".join(lines) + "\n}\n"


PROGRAM = """
#define _DEFAULT_SOURCE 1
#include "t.shape.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(status) ((status) == SHAPE_OK ? (void)0 : (void)(puts(#status), exit(1)))
static FILE *input, *output;

#ifdef GUARDED /* Optimised kernels run without sanitizers, so one end meets a forbidden page. */
#include <sys/mman.h>
#define free(memory) (void)(memory)
static void *allocate(size_t bytes) {
  static unsigned count;
  size_t page = 65536, whole = (bytes + page - 1) / page * page;
  char *memory = (char *)mmap(NULL, whole + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + page, whole, PROT_READ | PROT_WRITE)) abort();
  return memory + page + (++count % 5 ? whole - bytes : 0);
}
#else
#define allocate malloc
#endif

static void *take_dst(size_t bytes) {
  void *memory = allocate(bytes ? bytes : 1);
  if (!memory) abort();
  return memset(memory, 0x3b, bytes);
}

static void *take_src(size_t bytes) {
  void *memory = take_dst(bytes);
  if (fread(memory, 1, bytes, input) != bytes) abort();
  return memory;
}

static void finish(void *dst, size_t bytes, void *src, float **floats) {
  if (fwrite(dst, 1, bytes, output) != bytes) abort();
  free(dst), free(src), free(floats[0]), free(floats[1]);
}

FUNCTIONS
int main(void) {
  input = fopen("input", "rb");
  output = fopen("output", "wb");
  if (!input || !output) return 1;
CALLS
  return fgetc(input) != EOF || fclose(input) || fclose(output);
}
""".lstrip()


def program(conversions, header):
    functions = "\n".join(conversion.c_function(header) for conversion in conversions)
    calls = "\n".join(f"  run_{conversion.name}();" for conversion in conversions)
    return PROGRAM.replace("FUNCTIONS", functions).replace("CALLS", calls)
