"""Writes the benchmark's cases as a .shape file, as calls of what it generates, and as plain loops.

    generate.py SEED FOLDER [PATTERN]     only the cases whose set and label match PATTERN
"""

import re
import sys
from pathlib import Path

import jobs
import layouts
from case import C_TYPES, Case


def declarations(number: int, case: Case) -> str:
    text = f"tensor src{number} : {case.src.text()};\ntensor dst{number} : {case.dst.text()};\n"
    if case.is_plain():
        return text + f"convert run{number} : src{number} -> dst{number};\n"
    attributes = "" if case.scale_axis is None else f" scale({case.scale_axis})"
    attributes += f" pad({case.pad})" if case.pad else ""
    # shape_copy matches axes by position.
    return (text + f"view seen{number} = src{number}{case.view}"
            f".permute({', '.join(case.dst.axes)});\n"
            f"convert run{number}{attributes} : seen{number} -> dst{number};\n")


def source(number: int, case: Case) -> str:
    return "src" if case.is_plain() else f"cases_seen{number}_of_const(src)"


def generated_call(number: int, case: Case) -> str:
    arguments = ["dst", source(number, case)]
    if case.scale_axis is not None:
        arguments += [name if case.scale_axis else f"{name}[0]" for name in case.pair]
    if case.pad:
        arguments.append(case.fill)
    return f"  cases_run{number}({', '.join(arguments)});\n"


def tensors(number: int, case: Case) -> str:
    seen = f"cases_{'src' if case.is_plain() else 'seen'}{number}"
    return (f"  *to = cases_dst{number}_generic(dst);\n"
            f"  *from = {seen}_generic_const({source(number, case)});\n")


def plain_loop(case: Case) -> str:
    return (f"  {C_TYPES[case.dst.dtype]} *restrict dst = to;\n"
            f"  const {C_TYPES[case.src.dtype]} *restrict src = from;\n"
            + ("  BENCH_LOCAL_PAIRS;\n" if "scale[" in case.loop else "") + case.loop)


def table(name: str, parameters: str, bodies: list[str | None]) -> str:
    """A function for each body, and an array of them that has NULL for each None."""
    functions = "".join(f"static void {name.lower()}_{i}({parameters}) {{\n{body}}}\n"
                        for i, body in enumerate(bodies) if body)
    rows = "".join(f"  {name.lower()}_{i},\n" if body else "  NULL,\n"
                   for i, body in enumerate(bodies))
    return f"{functions}void (*const {name}[])({parameters}) = {{\n{rows}}};\n"


def row(set_name: str, case: Case) -> str:
    """An initialiser of a bench_case."""
    sides = ", ".join(f"SHAPE_{side.dtype.upper()}, {side.count()}"
                      for side in (case.dst, case.src))
    scale, bias = ("NULL", "NULL") if case.scale_axis is None else case.pair
    axis = list(case.dst.axes).index(case.scale_axis) if case.scale_axis else -1
    peers = "".join(f" {peer};" for peer in case.peers) or " (void)c;"
    return (f'{{"{set_name}", "{case.group}", "{case.label}", {sides}, {scale}, {bias}, {axis}, '
            f"{str(bool(case.pad)).lower()}, [](contest &c) {{{peers} }}}},\n")


def main() -> None:
    seed = int(sys.argv[1])
    pattern = sys.argv[3] if len(sys.argv) > 3 else ""
    sets = {"layouts": layouts.real_set(), "drawn layouts": layouts.drawn_set(seed),
            "jobs": jobs.real_set(), "drawn jobs": jobs.drawn_set(seed)}
    named = [(name, case) for name, cases in sets.items() for case in cases
             if re.search(pattern, f"{name}: {case.label}")]
    cases = list(enumerate(case for _, case in named))
    buffers = "void *dst, const void *src"
    files = {
        "cases.shape": "".join(declarations(i, case) for i, case in cases),
        "cases_calls.inc": table("BENCH_TABLE", buffers,
                                 [generated_call(i, case) for i, case in cases]),
        "cases_tensors.inc": table("bench_tensors",
                                   f"shape_tensor *to, shape_tensor *from, {buffers}",
                                   [tensors(i, case) for i, case in cases]),
        "cases_loops.inc": table("bench_loops", "void *restrict to, const void *restrict from",
                                 [plain_loop(case) for _, case in cases]),
        "cases_list.inc": "".join(row(name, case) for name, case in named),
        # An earlier release may know neither flips, scale nor pad.
        "earlier/cases.shape": "".join(declarations(i, case)
                                       for i, case in cases if case.is_plain()),
        "earlier/cases_calls.inc": table(
            "BENCH_TABLE", buffers,
            [generated_call(i, case) if case.is_plain() else None for i, case in cases]),
    }
    for name, text in files.items():
        path = Path(sys.argv[2]) / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
