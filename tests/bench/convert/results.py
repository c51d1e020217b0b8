"""Reads the times that the benchmark wrote."""

import csv
import statistics
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    set: int
    group: str
    label: str
    aligned: bool
    bytes: int
    seconds: dict[str, float]  # by contender, for those that can do the case


def read(path: Path) -> tuple[str, list[Row]]:
    """oneDNN's version, and the rows."""
    version, *lines = path.read_text(encoding="utf-8").splitlines()
    rows = []
    for fields in csv.DictReader(lines, delimiter="\t"):
        head = (int(fields.pop("set")), fields.pop("group"), fields.pop("label"),
                fields.pop("aligned") == "1", int(fields.pop("bytes")))
        rows.append(Row(*head, {name: float(time) for name, time in fields.items() if float(time)}))
    return version, rows


def ratio(rows: list[Row], above: str, below: str) -> float:
    """The geometric mean of one contender's time over another's, where both have one."""
    ratios = [row.seconds[above] / row.seconds[below] for row in rows
              if above in row.seconds and below in row.seconds]
    return statistics.geometric_mean(ratios) if ratios else float("nan")
