"""The suites that measure executions a second under afl-fuzz."""

import statistics
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from bench.measure.rows import ROWS, campaign_for
from bench.programs.build import build_all
from bench.programs.targets import HARNESSES, IDLE, PROGRAMS
from bench.report import Report, Samples, progress, rotated
from bench.settings import Settings

SECONDS = 30
DEFAULT_ROWS = ("plain", "asan", "rettoken")


def fuzz(settings: Settings) -> Report:
    """unmodified programs under afl-fuzz, against plain afl-clang-fast"""
    rows = ROWS if settings.builds else DEFAULT_ROWS
    return _compare(settings, PROGRAMS, rows, baseline="plain")


def harness(settings: Settings) -> Report:
    """libFuzzer-style harnesses, against ASan in persistent mode"""
    return _compare(settings, HARNESSES, ("asan", "rettoken"), baseline="asan")


def fixed(settings: Settings) -> Report:
    """the fixed cost of a run: a program that only reads its input, against an empty harness"""
    report = _compare(settings, IDLE, ("rettoken",), baseline="rettoken")
    costs = {
        target: [1e6 / float(str(run["rate"])) for run in report.runs if run["target"] == target]
        for target in IDLE
    }
    if all(costs.values()):
        pairs = zip(costs["read-input"], costs["empty-harness"], strict=True)
        costs["difference"] = [program - harness for program, harness in pairs]
        medians = {name: statistics.median(rounds) for name, rounds in costs.items()}
        report.table("Microseconds a run", {"rettoken": medians}, 1)
    return report


def binary(settings: Settings) -> Report:
    """stripped programs with software coverage, against compiled coverage with no checks"""
    return _compare_pairs(settings, ("compiled", "software"), ("compiled-fork", "software-fork"))


def change(settings: Settings) -> Report:
    """this build against the one in --earlier-dir, under both executors"""
    return _compare_pairs(settings, ("earlier", "rettoken"), ("earlier-fork", "rettoken-fork"))


def _compare_pairs(settings: Settings, *pairs: tuple[str, str]) -> Report:
    report = Report()
    for rows in pairs:
        part = _compare(settings, PROGRAMS, rows, baseline=rows[0])
        report.runs += part.runs
        report.failures += part.failures
        for title, grid in part.figures.items():
            report.figures[title] = {**report.figures.get(title, {}), **grid}
    return report


def uninit(settings: Settings) -> Report:
    """mode uninit and clang's MemorySanitizer, against mode token"""
    return _compare(settings, PROGRAMS, ("rettoken", "uninit", "msan"), baseline="rettoken")


def _compare(
    settings: Settings, all_targets: Iterable[str], all_rows: Iterable[str], baseline: str
) -> Report:
    targets, rows = settings.chosen_targets(all_targets), settings.chosen_builds(all_rows)
    built = build_all(settings, targets, (ROWS[row].toolchain for row in rows))
    report, samples = Report(), Samples(rows)
    if settings.prepare_only or not built:
        return report
    with ProcessPoolExecutor(1) as worker:
        for turn in range(settings.rounds):
            for target, row in ((t, r) for t in targets for r in rotated(rows, turn)):
                campaign = campaign_for(settings, built, "fuzz", (target, row), SECONDS)
                campaign = replace(campaign, core=settings.core)
                result = worker.submit(campaign.run).result()
                progress(f"round {turn + 1}, {target}, {row}: {result['rate']:.0f} a second")
                samples.add(row, target, result)
                report.runs.append({"round": turn, "target": target, "build": row, **result})
                if result["crashing_seeds"]:
                    report.failures.append(f"{target}, {row}: a seed crashes; see {campaign.log}")
    _tabulate(report, samples, baseline)
    return report


def _tabulate(report: Report, samples: Samples, baseline: str) -> None:
    for name, title, digits in (
        ("rate", "Executions a second", 0),
        ("faults", "Minor faults per execution", 1),
    ):
        report.table(f"{title}, ratio to {baseline}", samples.ratios(name, baseline), 2, mean=True)
        report.table(title, samples.summary(name), digits, mean=True)
    report.table("Peak memory, MB", samples.summary("memory"), 1, mean=True)
    report.table("Stability, %", samples.summary("stability"), 2, mean=True)
    report.table("Crashes, all rounds", samples.summary("crashes", sum), 0)
