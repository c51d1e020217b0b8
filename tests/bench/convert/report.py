"""Prints the benchmark's times as ratios, and each target with its verdict."""

import argparse
from pathlib import Path

from results import Row, ratio, read

COLUMNS = ["plain", "native", "avx2", "sse2", "shape_copy", "earlier_plain", "earlier_native",
           "peer"]


def by_set(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.set: [other for other in rows if other.set == row.set] for row in rows}


def print_cases(rows: list[Row]) -> None:
    columns = [name for name in COLUMNS if any(name in row.seconds for row in rows)]

    def line(label: str, some: list[Row], note: str) -> None:
        cells = "".join(f"{ratio(some, name, 'memcpy'):{max(len(name), 5) + 2}.2f}"
                        for name in columns)
        print(f"{label:48}{cells.replace('nan', '  -')}{ratio(some, 'peer', 'plain'):7.2f}  {note}")

    print(f"{'Time over that of memcpy':48}" + "".join(f"  {name:>5}" for name in columns)
          + "  speed over the best peer")
    for name, members in by_set(rows).items():
        for row in members:
            line(row.label, [row], row.best_peer())
        line(f"Mean of {len(members)} {name}", members, "\n")


def print_target(name: str, rows: list[Row], above: str, below: str, sign: str,
                 bound: float) -> None:
    values = [ratio(members, above, below) for members in by_set(rows).values()]
    cells = [f"{value:8.2f} {'met' if (value >= bound) == (sign == '>=') else 'MISSED':6}"
             if value > 0 else f"{'-':>8} {'':6}" for value in values]
    print(f"{name:46}{sign} {bound:<5}" + "".join(cells))


def print_losses(name: str, rows: list[Row], above: str, below: str, bound: float) -> None:
    losses = [row for row in rows if ratio([row], above, below) < bound]
    print(f"{name} under {bound}: {f'MISSED in {len(losses)} of {len(rows)}' if losses else 'met'}")
    for row in losses:
        other = row.best_peer() if above == "peer" else above
        print(f"  {ratio([row], above, below):5.2f}  {row.label}, against {other}")


def print_targets(versions: str, rows: list[Row], are_newest: bool) -> None:
    print(f"The peers include {versions}.")
    print(f"{'Targets':54}" + "".join(f"{name:>15}" for name in by_set(rows)))
    wanted = 1.25 if are_newest else 1.5
    print_target("Speed over the best peer, at plain -O2", rows, "peer", "plain", ">=", wanted)
    print_target("The same with -march=native", rows, "peer", "native", ">=", wanted)
    print_target("Time at plain -O2 over native time", rows, "plain", "native", "<=", 1.05)
    print_target("Time over that of memcpy, at plain -O2", rows, "plain", "memcpy", "<=", 1.25)
    print_losses("No speed over the best peer", rows, "peer", "plain", 0.9)
    if any("earlier_native" in row.seconds for row in rows):
        for build in "plain", "native":
            print_target(f"Speed over the earlier release, {build}", rows, f"earlier_{build}",
                         build, ">=", 1)
        print_losses("No speed over the earlier release", rows, "earlier_native", "native", 0.9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--newest", action="store_true", help="the peers are their newest releases")
    arguments = parser.parse_args()
    versions, rows = read(arguments.results)
    print_cases(rows)
    print_targets(versions, rows, arguments.newest)


if __name__ == "__main__":
    main()
