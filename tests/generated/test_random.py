"""Seeded random layouts and views reach the same elements in generated code, the runtime and NumPy.

SHAPEC_SEED changes the cases. To run them on another target, set SHAPEC_CROSS_CC to its compiler
with any flags, SHAPEC_CROSS_LIBSHAPE to its libshape.a and SHAPEC_CROSS_EMULATOR to its emulator.
"""

import json
import os
import random
import re
import shlex
from pathlib import Path

import harness
from layouts import Sizes, Tensor, View, is_evenly_spaced, listed

HERE = Path(__file__).parent
SEED = harness.SEED
CROSS_CC = shlex.split(os.environ.get("SHAPEC_CROSS_CC", ""))
native = harness.only_if(not CROSS_CC)


def words(numbers):
    return "".join(f" {number}" for number in numbers)


def after_commas(items):
    return "".join(f", {item}" for item in items)


def wrong_arguments(view):
    """The view's arguments, with each in turn too small and too large."""
    for place in range(len(view.arguments) if view.offsets.size else 0):
        for wrong in -1, "PTRDIFF_MAX":
            yield view.arguments[:place] + [wrong] + view.arguments[place + 1:]


def sizes_for(function, header):
    """The argument for the sizes, if the function takes them."""
    return ", &sizes" if re.search(rf"\b{function}\([^)]*r_sizes", header) else ""


class Case:
    """A tensor, a view of it and a view of that."""

    def __init__(self, rng, number, spell):
        self.number = number
        self.tensor = Tensor(rng, unknown=rng.choice([0, 0, 0.3, 0.7]), spell=spell)
        first = View(rng, self.tensor, rng.randint(0, 3))
        self.views = [first, View(rng, first, rng.randint(0, 3) if first.is_valid else 0)]
        self.is_valid = all(view.is_valid for view in self.views)
        self.text = (f"tensor t{number} : {self.tensor.text};\n"
                     f"view u{number} = t{number}{self.views[0].text};\n"
                     f"view v{number} = u{number}{self.views[1].text};\n")

    def function(self, header):
        n, tensor, last = self.number, self.tensor, self.views[1]
        lines = []
        if f" r_t{n}_init(" in header:
            sizes = sizes_for(f"r_t{n}_init", header)
            given = sizes + after_commas(tensor.arguments)
            lines += ["size_t bytes = 0;", f"r_t{n} handle, *t = &handle;",
                      f"REPORT_THAT(r_t{n}_bytes(&bytes{given}) == SHAPE_OK);",
                      f"void *memory = report_start({n}, bytes, R_T{n}_ALIGN);",
                      f"REPORT_THAT(r_t{n}_init(t, memory, bytes{given}) == SHAPE_OK);",
                      f"shape_tensor g = r_t{n}_generic(t);",
                      f"REPORT_THAT(r_t{n}_match(t, &g{sizes}) == SHAPE_OK);"]
        else:
            lines += [f"void *memory = report_start({n}, R_T{n}_BYTES, R_T{n}_ALIGN);",
                      f"r_t{n} *t = r_t{n}_wrap(memory, R_T{n}_BYTES);",
                      f"shape_tensor g = r_t{n}_generic(t);",
                      f"REPORT_THAT(t && r_t{n}_match(&g) == t);"]
        for name, source, view in zip("uv", "tu", self.views):
            start = source + sizes_for(f"r_{name}{n}_of", header)
            made = f"r_{name}{n}_of({start}{after_commas(view.arguments)})"
            lines += [f"REPORT_THAT(r_{name}{n}_fits({start}{after_commas(view.arguments)}));"]
            lines += [f"REPORT_THAT(!r_{name}{n}_fits({start}{after_commas(wrong)}));"
                      for wrong in wrong_arguments(view)]
            if f"typedef struct r_{name}{n} {{" in header:
                lines += [f"r_{name}{n} {name}_handle = {made}, *{name} = &{name}_handle;"]
            else:
                lines += [f"r_{name}{n} *{name} = {made};",
                          f"REPORT_THAT((uintptr_t){name} % R_{name.upper()}{n}_ALIGN == 0);"]
            lines += [f"REPORT_THAT(shape_view_{call} == SHAPE_OK);" for call in view.calls]
        lines += [f"REPORT_THAT(r_v{n}_dim_{name}(v) == {extent});"
                  for name, extent in zip(last.names, last.offsets.shape)]
        index = after_commas(f"i.at[{axis}]" for axis in range(len(last.names)))
        lines += ["for (cursor i = {{0}, false}; cursor_next(&i, &g.layout);) {",
                  f"  r_v{n}_set(v{index}, 1);", f"  REPORT_THAT(r_v{n}_get(v{index}) == 1);",
                  f"  report_element(r_v{n}_at(v{index}), {tensor.size});", "}",
                  f"report_tensor(r_v{n}_generic(v));", "report_tensor(g);", "report_finish();"]
        return f"static void case_{n}(void) {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"

    def answer(self):
        offsets = self.views[1].offsets
        again = f"\n{words(offsets.shape)}\n{words(offsets.flat)}"
        return f"{self.number} bytes {self.tensor.bytes}\n{words(offsets.flat)}{again}{again}\n"


class RandomLayouts(harness.Case):
    def accepts(self, text):
        self.write("one.shape", text)
        result = self.shapec("check", "one.shape", status=None)
        self.assertIn(result.returncode, (0, 1), text + result.stderr)
        return result.returncode == 0, result.stderr

    def choose_cases(self, seed, count, open_chance=0):
        """Keeps the valid cases. A collapse that depends on a run-time size may be beyond proof."""
        rng, cases = random.Random(SEED * 100 + seed), []
        for number in range(count):
            case = Case(rng, number, Sizes(rng, open_chance).spell)
            accepted, errors = self.accepts(Sizes.constants(are_open=True) + case.text)
            if not accepted:
                self.assertIn("no single stride", errors, case.text)
            if accepted or not re.search(r"\?|[NF]\d", case.text):
                self.assertEqual(accepted, case.is_valid, case.text + errors)
            cases += [case] if accepted else []
        self.assertGreater(len(cases), count * 0.6)
        return cases

    def check(self, seed, count, build, emulator=()):
        cases = self.choose_cases(seed, count)
        header = self.generate("r", "".join(case.text for case in cases))
        self.check_program(cases, "".join(case.function(header) for case in cases), build, emulator)

    def check_program(self, cases, functions, build, emulator=()):
        arrays = {}
        functions = re.sub(r"(Ints|Longs)\(([^)]*)\)",  # C++ has no compound literals
                           lambda m: arrays.setdefault(m.groups(), f"a{len(arrays)}"), functions)
        build('#include "r.shape.h"\n#include "generated/report.h"\n'
              + "".join(f"static const {'int' if kind == 'Ints' else 'int64_t'} {name}[] = "
                        f"{{{items}}};\n" for (kind, items), name in arrays.items())
              + functions + "int main(void) {\n"
              + "".join(f"  case_{case.number}();\n" for case in cases) + "  return 0;\n}\n")
        found = self.command(*emulator, self.dir / "program").stdout.split("case ")[1:]
        self.assertEqual(len(found), len(cases))
        for case, text in zip(cases, found):
            self.assertEqual(text, case.answer(), case.text)

    def builder(self, compiler, *flags):
        language = "c++" if "++" in compiler else "c"
        flags += ("-x", language, HERE / "report.c", "-x", "none")
        return lambda source: self.compile(source, *flags, compiler=compiler)

    def check_with(self, seed, count, compiler, *flags):
        self.check(seed, count, self.builder(compiler, *flags))

    @native
    def test_constants_that_are_open_fixed_or_numbers(self):
        """One program serves while the constants are open, and with some or all of them fixed."""
        cases = self.choose_cases(6, 50, open_chance=0.6)
        text = "".join(case.text for case in cases)
        header = self.generate("r", Sizes.constants(are_open=True) + text)
        functions = (f"static const r_sizes sizes = {{{listed(range(Sizes.MOST + 1))}}};\n"
                     + "".join(case.function(header) for case in cases))
        every = Sizes.definitions()
        some = random.Random(SEED).sample(every, len(every) // 2)
        for flags, build in (([], self.builder("clang-19", *harness.SANITIZERS)),
                             (some, self.builder("clang++-19")), (every, self.builder("gcc"))):
            self.generate("r", Sizes.constants(are_open=True) + text, *flags)
            self.check_program(cases, functions, build)
        header = self.generate("r", Sizes.constants(are_open=False) + text)
        self.check_program(cases, "".join(case.function(header) for case in cases),
                           self.builder("clang-19"))

    @native
    def test_gcc_with_sanitizers(self):
        self.check_with(1, 60, "gcc", *harness.SANITIZERS)

    @native
    def test_clang_with_sanitizers(self):
        self.check_with(2, 60, "clang-19", *harness.SANITIZERS)

    @native
    def test_gcc_optimised_as_cxx(self):
        self.check_with(3, 50, "g++", "-O2")

    @native
    def test_clang_optimised_as_cxx_without_checks(self):
        self.check_with(4, 50, "clang++-19", "-O2", "-DNDEBUG")

    @harness.only_if(CROSS_CC)
    def test_other_target(self):
        def build(source):
            self.command(*CROSS_CC, "-std=c11", "-O1", *harness.WARNINGS, "-I", harness.INCLUDE,
                         "-I", HERE.parent, self.write("program.c", source), HERE / "report.c",
                         os.environ["SHAPEC_CROSS_LIBSHAPE"], "-o", "program")
        self.check(5, 100, build, shlex.split(os.environ.get("SHAPEC_CROSS_EMULATOR", "")))

    @native
    def test_typed_views_are_accepted_exactly_when_sound(self):
        """A view is a row-major type if it is dense, and that type's alignment and bytes fit."""
        rng, verdicts = random.Random(SEED), []
        while len(verdicts) < 300:
            tensor = Tensor(rng, unknown=0)
            view = View(rng, tensor, rng.randint(0, 3))
            if view.arguments or tensor.blocked or not view.is_valid or not view.offsets.size:
                continue
            align = tensor.size * rng.choice([1, 1, 2, 4])
            flat = view.offsets.flatten()
            start, size = int(flat[0]) * tensor.size, -(-flat.size * tensor.size // align) * align
            sound = (is_evenly_spaced(flat, 0) and flat[-1] - flat[0] == flat.size - 1
                     and start % align == 0 and tensor.align >= align
                     and start + size <= tensor.bytes)
            axes = listed(f"a{axis}: {extent}" for axis, extent in enumerate(view.offsets.shape))
            text = (f"tensor t : {tensor.text};\n"
                    f"tensor row : {tensor.dtype}[{axes}] align({align});\n"
                    f"view v : row = t{view.text};\n")
            verdicts.append(sound)
            self.assertEqual(self.accepts(text)[0], sound, text)
        self.assertGreater(min(verdicts.count(True), verdicts.count(False)), 30)

    @native
    def test_typed_views_with_blocks_and_unknowns_stay_inside_their_source(self):
        rng, accepted = random.Random(SEED), 0
        while accepted < 150:
            tensor = Tensor(rng, unknown=rng.choice([0, 0.3]))
            view = View(rng, tensor, rng.randint(1, 3))
            if not view.is_valid or not view.offsets.size:
                continue
            align = tensor.size * rng.choice([1, 2, 4])
            text = (f"tensor t : {tensor.text};\nview u = t{view.text};\n"
                    f"tensor like : u align({align});\nview v : like = t{view.text};\n")
            self.write("one.shape", text)
            result = self.shapec("describe", "--json", "one.shape", status=None)
            self.assertIn(result.returncode, (0, 1), text + result.stderr)
            if result.returncode == 0:
                accepted += 1
                start = int(view.offsets.flat[0]) * tensor.size
                size = json.loads(result.stdout)["tensors"][-1]["bytes"] or 0
                self.assertEqual(start % align, 0, text)
                self.assertLessEqual(start + size, tensor.bytes, text)


if __name__ == "__main__":
    harness.main()
