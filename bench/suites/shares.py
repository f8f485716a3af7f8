"""The `shares` suite: where the time of `rettoken fuzz` goes, on the programs with real bugs."""

from dataclasses import replace
from functools import partial

from bench.measure.hunt import Catch, Fuzzer, hunt
from bench.measure.trials import at_once, cores_for
from bench.programs import sides
from bench.programs.build import build_all
from bench.programs.faulty import FAULTY
from bench.report import Report
from bench.settings import Settings

SECONDS = 30
CHOICES = ("finish", "ration")  # They run at once, on a core each.
# Keys of the runtime's statistics, in milliseconds, and of fuzzer_stats, in seconds.
ENDS = {
    "normal runs": "normal_ms",
    "crashes": "crashed_ms",
    "timeouts": "timed_out_ms",
    "runs cut short": "cut_short_ms",
}
STAGES = {"calibration": "calibration_time", "trimming": "trim_time", "cmplog": "cmplog_time"}


def shares(settings: Settings) -> Report:
    """where the time of a campaign goes, with slow runs rationed and without"""
    targets, report = settings.chosen_targets(FAULTY), Report()
    build_all(settings, targets, ["rettoken"])
    if settings.prepare_only:
        return report
    seconds = settings.seconds or SECONDS
    grids: dict[str, dict[str, dict[str, float]]] = {choice: {} for choice in CHOICES}
    for target in targets:
        pairs = zip(CHOICES, cores_for(target, len(CHOICES)), strict=True)
        catches = at_once(partial(hunt, _team(settings, target, *pair), seconds) for pair in pairs)
        for choice, catch in zip(CHOICES, catches, strict=True):
            grids[choice][target] = _percentages(catch, seconds)
    for choice, grid in grids.items():
        report.table(f"Percent of a campaign, with slow_runs={choice}", grid, 0)
    return report


def _team(settings: Settings, target: str, choice: str, core: int) -> list[Fuzzer]:
    options = {"RETTOKEN_OPTIONS": f"stats=stats:slow_runs={choice}"}
    team = sides.fuzzers(settings, target, "rettoken", 1, [core])
    return [replace(fuzzer, variables=fuzzer.variables | options) for fuzzer in team]


def _percentages(catch: Catch, seconds: int) -> dict[str, float]:
    times = {name: int(catch.stats[key]) / 1000 for name, key in ENDS.items()}
    times["between runs"] = seconds - sum(times.values())
    times |= {f"of all, {name}": float(catch.stats[key]) for name, key in STAGES.items()}
    row = {name: 100 * time / seconds for name, time in times.items()}
    return row | {"inputs a second": catch.inputs / seconds}
