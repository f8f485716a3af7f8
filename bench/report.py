"""Markdown tables, and the statistics that go in them."""

import math
import statistics
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

Grid = Mapping[str, Mapping[str, float]]  # By build, then by target.


@dataclass
class Report:
    """What one suite found. Tables are printed as they are added; the rest goes in the JSON."""

    figures: dict[str, Grid] = field(default_factory=dict)
    runs: list[dict[str, object]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def table(self, title: str, grid: Grid, digits: int, mean: bool = False) -> None:
        """Print a grid, unless it is empty; `mean` adds each row's geometric mean."""
        rows = {name: dict(row) for name, row in grid.items() if row}
        if not rows:
            return
        if mean:
            for row in rows.values():
                row["geometric mean"] = _geometric_mean(list(row.values()))
        self.figures[title] = rows
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        print(f"\n### {title}\n\n| | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
        for name, row in rows.items():
            cells = (f"{row[column]:.{digits}f}" if column in row else "" for column in columns)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


class Samples:
    """Named measurements by build and target, one a round."""

    def __init__(self, builds: Iterable[str]) -> None:
        self._rounds: dict[str, dict[str, list[Mapping[str, float]]]] = {b: {} for b in builds}

    def add(self, build: str, target: str, measurements: Mapping[str, float]) -> None:
        self._rounds[build].setdefault(target, []).append(measurements)

    def summary(
        self, name: str, combine: Callable[[list[float]], float] = statistics.median
    ) -> Grid:
        return {
            build: {target: combine([run[name] for run in runs]) for target, runs in row.items()}
            for build, row in self._rounds.items()
        }

    def ratios(self, name: str, baseline: str) -> Grid:
        """Return medians of each round's ratio to `baseline`, which cancels the machine's drift."""
        base = self._rounds.get(baseline, {})
        return {
            build: {
                target: statistics.median(
                    run[name] / other[name] if other[name] else math.inf
                    for run, other in zip(runs, base[target], strict=False)
                )
                for target, runs in row.items()
                if target in base
            }
            for build, row in self._rounds.items()
            if build != baseline
        }


def rotated(names: Sequence[str], turn: int) -> list[str]:
    """Return the order for one round, so that no build always runs first."""
    return [names[(index + turn) % len(names)] for index in range(len(names))]


def progress(message: str) -> None:
    sys.stderr.write(f"{message}\n")


def _geometric_mean(values: list[float]) -> float:
    return statistics.geometric_mean(values) if min(values) > 0 else 0.0
