"""The statistics of the suite `bugs`: from the trials' times to a verdict."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

MISSED = math.inf


@dataclass(frozen=True)
class Bug:
    """When each side first saved an input for one bug."""

    program: str
    name: str
    length: int  # Of a trial, in seconds.
    asan_sees: bool
    times: dict[str, list[float]]  # By side, one for each trial.

    def finds(self, side: str) -> int:
        return sum(time != MISSED for time in self.times[side])

    def capped(self, side: str) -> list[float]:
        """Return a side's times, with the full length for a miss."""
        return [min(time, self.length) for time in self.times[side]]

    def median(self, side: str) -> float:
        return statistics.median(self.capped(side))

    @property
    def is_common(self) -> bool:
        """Whether a side finds it in most trials. Otherwise both medians are the full length."""
        return any(2 * self.finds(side) > len(times) for side, times in self.times.items())

    @property
    def is_lost(self) -> bool:
        return self.finds("rival") > 0 and self.finds("rettoken") == 0

    @property
    def speedup(self) -> float:
        return self.median("rival") / self.median("rettoken")


def mean_speedup(bugs: Iterable[Bug]) -> float:
    """Return the geometric mean, or NaN for no bugs."""
    speedups = [bug.speedup for bug in bugs]
    return statistics.geometric_mean(speedups) if speedups else math.nan


def found_by(bugs: list[Bug], side: str, share: float) -> list[int]:
    """Return how many bugs each trial of a side had after this share of its length."""
    found = ([time <= share * bug.length for time in bug.times[side]] for bug in bugs)
    return [sum(trial) for trial in zip(*found, strict=True)]
