"""The `shares` suite: where the time of `rettoken fuzz` goes, on the programs with real bugs."""

from dataclasses import replace
from functools import partial

from bench.measure.hunt import Fuzzer, hunt
from bench.measure.trials import at_once
from bench.programs import sides
from bench.programs.build import build_all
from bench.programs.faulty import FAULTY
from bench.report import Report
from bench.settings import Settings

SECONDS = 30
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
    for choice in ("finish", "ration"):
        grid = {}
        for target in targets:
            (catch,) = at_once([partial(hunt, [_fuzzer(settings, target, choice)], seconds)])
            row = {name: int(catch.stats[key]) / 1000 for name, key in ENDS.items()}
            row["between runs"] = seconds - sum(row.values())
            row |= {f"of all, {name}": float(catch.stats[key]) for name, key in STAGES.items()}
            grid[target] = {name: 100 * time / seconds for name, time in row.items()}
            grid[target]["inputs a second"] = catch.inputs / seconds
        report.table(f"Percent of a campaign, with slow_runs={choice}", grid, 0)
    return report


def _fuzzer(settings: Settings, target: str, choice: str) -> Fuzzer:
    (fuzzer,) = sides.fuzzers(settings, target, "rettoken", 1, [settings.core])
    options = {"RETTOKEN_OPTIONS": f"stats=stats:slow_runs={choice}"}
    return replace(fuzzer, variables=fuzzer.variables | options)
