"""Draws the benchmark's cases from real work as an SVG: time over memcpy's, by kind of conversion.

    chart.py RESULTS.tsv OUT.svg

The picture has its own background, so it reads the same on light and dark pages.
"""

import math
import sys
from pathlib import Path

from results import Row, ratio, read

WIDTH, LEFT, RIGHT, TOP = 760, 190, 50, 84
BAR, GAP = 11, 10
INK, FAINT, GRID = "#1f2328", "#59636e", "#d8dee4"


def text(x: float, y: float, words: str, colour: str = INK, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}"{more}>{words}</text>'


def draw(rows: list[Row]) -> str:
    series = [("plain", "shapec at -O2", "#0969da"), ("peer", "the best peer", "#e16f24"),
              ("loop", "a plain loop, -O3 -march=native", "#6e7781")]
    groups = {row.group: [other for other in rows if other.group == row.group] for row in rows}
    values = {name: [ratio(members, contender, "memcpy") for contender, _, _ in series]
              for name, members in groups.items()}
    doublings = math.ceil(math.log2(max(max(times) for times in values.values())))
    pitch = len(series) * BAR + GAP
    bottom = TOP + len(groups) * pitch

    def place(value: float) -> float:
        return LEFT + math.log2(value) / doublings * (WIDTH - LEFT - RIGHT)

    parts = [f'<rect width="{WIDTH}" height="{bottom + 36}" rx="8" fill="#ffffff"/>',
             text(20, 30, "Time to convert, as a multiple of memcpy's", INK,
                  ' font-size="16" font-weight="600"'),
             text(20, 49, "One thread, geometric means, logarithmic scale. Shorter is better.",
                  FAINT)]
    for i, (_, name, colour) in enumerate(series):
        parts += [f'<rect x="{LEFT + 130 * i}" y="61" width="11" height="11" fill="{colour}"/>',
                  text(LEFT + 130 * i + 16, 71, name)]
    for tick in (2 ** i for i in range(doublings + 1)):
        parts += [f'<path d="M{place(tick):.1f} {TOP}V{bottom}" stroke="{GRID}"/>',
                  text(place(tick), bottom + 18, f"{tick}×" if tick > 1 else "memcpy", FAINT,
                       ' text-anchor="middle"')]
    for number, (name, times) in enumerate(values.items()):
        top = TOP + GAP / 2 + number * pitch
        parts.append(text(LEFT - 12, top + len(series) * BAR / 2 + 4,
                          f"{name} ({len(groups[name])})", INK, ' text-anchor="end"'))
        for i, (time, (_, _, colour)) in enumerate(zip(times, series)):
            length, y = max(place(time) - LEFT, 2), top + i * BAR
            parts += [f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR - 2}" '
                      f'fill="{colour}"/>',
                      text(LEFT + length + 5, y + BAR - 3.5, f"{time:.1f}", FAINT if i else INK,
                           ' font-size="11"' + ("" if i else ' font-weight="600"'))]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 36}" '
            f'width="{WIDTH}" font-family="Helvetica, Arial, sans-serif" font-size="12.5">\n'
            + "\n".join(parts) + "\n</svg>\n")


def main() -> None:
    _, rows = read(Path(sys.argv[1]))
    picture = draw([row for row in rows if not row.set.startswith("drawn")])
    Path(sys.argv[2]).write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
