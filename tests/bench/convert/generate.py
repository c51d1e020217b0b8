"""Writes the benchmark's cases as a .shape file, as plain loops and as Eigen shuffles.

    generate.py SEED FOLDER
"""

import math
import sys
from pathlib import Path

from cases import Case, Digit, Side, first_set, second_set

C_TYPES = {"u8": "uint8_t", "i8": "int8_t", "f16": "uint16_t", "bf16": "uint16_t", "f32": "float"}
EIGEN_TYPES = {**C_TYPES, "f16": "Eigen::half", "bf16": "Eigen::bfloat16"}


def declaration(name: str, side: Side, extents: dict[str, int]) -> str:
    axes = ", ".join(f"{axis}: {extent}" for axis, extent in extents.items())
    blocks = ", ".join(f"{axis}: {size}" for axis, size in side.blocks())
    return (f"tensor {name} : {side.dtype}[{axes}] order({', '.join(side.order())})"
            + (f" block({blocks});\n" if blocks else ";\n"))


def shape_source(number: int, case: Case) -> str:
    return (declaration(f"src{number}", case.src, case.extents)
            + declaration(f"dst{number}", case.dst, case.extents)
            + f"convert run{number} : src{number} -> dst{number};\n")


def loop_digits(case: Case) -> list[Digit]:
    """The destination's digits, split further where the source has blocks."""
    digits = []
    for digit in case.dst.digits(case.extents):
        end = digit.weight * digit.extent
        for other in case.src.digits(case.extents):
            if other.axis == digit.axis and digit.weight < other.weight < end:
                digits.append(Digit(digit.axis, other.weight, -(-end // other.weight)))
                end = other.weight
        digits.append(Digit(digit.axis, digit.weight, end // digit.weight))
    return digits


def stride(side: Side, extents: dict[str, int], loop: Digit) -> int:
    digits = side.digits(extents)
    place = next(i for i, digit in enumerate(digits)
                 if digit.axis == loop.axis and digit.weight <= loop.weight)
    return (math.prod(digit.extent for digit in digits[place + 1:])
            * loop.weight // digits[place].weight)


def plain_loops(number: int, case: Case) -> str:
    """Loops in the destination's order, with constant bounds and no division."""
    loops = list(enumerate(loop_digits(case)))

    def offset(side: Side) -> str:
        return " + ".join(f"i{i} * {stride(side, case.extents, loop)}" for i, loop in loops)

    inside = [" + ".join(f"i{i} * {loop.weight}" for i, loop in loops if loop.axis == axis)
              + f" < {extent}" for axis, extent in case.extents.items()
              if math.prod(loop.extent for _, loop in loops if loop.axis == axis) > extent]
    value = f"src[{offset(case.src)}]"
    if case.src.dtype != case.dst.dtype:
        value = f"to_{case.dst.dtype}({value})"
    target = f"dst[{offset(case.dst)}]"
    if not inside:
        body = f"{target} = {value};"
    elif case.dst.blocks():
        body = f"{target} = {' && '.join(inside)} ? {value} : 0;"
    else:
        body = f"if ({' && '.join(inside)}) {target} = {value};"
    return (f"static void loops{number}(void *restrict to, const void *restrict from) {{\n"
            f"  {C_TYPES[case.dst.dtype]} *restrict dst = to;\n"
            f"  const {C_TYPES[case.src.dtype]} *restrict src = from;\n"
            + "".join(f"  for (ptrdiff_t i{i} = 0; i{i} < {loop.extent}; i{i}++)\n"
                      for i, loop in loops)
            + f"    {body}\n}}\n")


def eigen_call(case: Case) -> str:
    """A shuffle of as few axes as will do, or none if there is padding."""
    count = math.prod(case.extents.values())
    if case.src.span(case.extents) != count or case.dst.span(case.extents) != count:
        return "nullptr"
    loops: list[tuple[int, int]] = []  # the stride in the source, and the extent
    for digit in loop_digits(case):
        step = stride(case.src, case.extents, digit)
        if digit.extent > 1 and loops and loops[-1][0] == step * digit.extent:
            loops[-1] = (step, loops[-1][1] * digit.extent)
        elif digit.extent > 1:
            loops.append((step, digit.extent))
    stored = sorted(loops, reverse=True)
    extents = ", ".join(str(extent) for _, extent in stored)
    order = ", ".join(str(stored.index(loop)) for loop in loops)
    same = case.src.dtype == case.dst.dtype
    types = ", ".join((C_TYPES if same else EIGEN_TYPES)[s.dtype] for s in (case.dst, case.src))
    return (f"[](void *dst, const void *src) {{ shuffle<{types}, {len(loops)}>"
            f"(dst, src, {{{extents}}}, {{{order}}}); }}")


def table(declarator: str, rows: list[str]) -> str:
    return f"{declarator}[] = {{\n" + "".join(f"  {row},\n" for row in rows) + "};\n"


def main() -> None:
    sets = [first_set(), second_set(int(sys.argv[1]))]
    cases = sets[0] + sets[1]
    numbers = range(len(cases))
    files = {
        "cases.shape": "".join(shape_source(i, cases[i]) for i in numbers),
        "cases_list.inc": "".join(
            f'CASE({i}, {1 if i < len(sets[0]) else 2}, "{cases[i].group}", "{cases[i].label()}")\n'
            for i in numbers),
        "cases_loops.inc": "".join(plain_loops(i, cases[i]) for i in numbers)
        + table("bench_function *const bench_loops", [f"loops{i}" for i in numbers]),
        "cases_eigen.inc": table("bench_function *const bench_eigen", list(map(eigen_call, cases))),
    }
    for name, text in files.items():
        (Path(sys.argv[2]) / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
