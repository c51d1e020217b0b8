"""Reads the times that the benchmark wrote."""

import statistics
from dataclasses import dataclass
from pathlib import Path

PEERS = ["loop", "opencv", "libyuv", "libxsmm", "onednn", "xnnpack", "swresample"]


@dataclass(frozen=True)
class Row:
    set: str
    group: str
    label: str
    seconds: dict[str, float]  # by contender, in its best form; "peer" is the best of PEERS

    def best_peer(self) -> str:
        return min((name for name in PEERS if name in self.seconds), key=self.seconds.__getitem__)


def read(path: Path) -> tuple[str, list[Row]]:
    """The versions of the peers, and the cases."""
    versions, *lines = path.read_text(encoding="utf-8").splitlines()
    rows: dict[str, Row] = {}
    for line in lines:
        number, set_name, group, label, contender, seconds = line.split("\t")
        times = rows.setdefault(number, Row(set_name, group, label, {})).seconds
        times[contender] = min(float(seconds), times.get(contender, float("inf")))
    for row in rows.values():
        row.seconds["peer"] = row.seconds[row.best_peer()]
    return versions, list(rows.values())


def ratio(rows: list[Row], above: str, below: str) -> float:
    """The geometric mean of one contender's time over another's, where both have one."""
    ratios = [row.seconds[above] / row.seconds[below] for row in rows
              if above in row.seconds and below in row.seconds]
    return statistics.geometric_mean(ratios) if ratios else float("nan")
