"""The `soak` suite: longer campaigns, in which every crash must be a real one."""

import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.measure.afl import Campaign
from bench.measure.rows import ROWS, campaign_for
from bench.programs.build import build_all
from bench.programs.targets import PROGRAMS, command, keep_queue
from bench.report import Report, Samples, progress
from bench.settings import Settings, environment

SECONDS, CONFIRM_SECONDS = 60, 30
DEFAULT_ROWS = ("plain", "rettoken")


def soak(settings: Settings) -> Report:
    """stability and crashes in a minute; fails on a crash that ASan does not confirm"""
    targets = settings.chosen_targets(PROGRAMS)
    rows = settings.chosen_builds(ROWS if settings.builds else DEFAULT_ROWS)
    built = build_all(settings, targets, ["afl-asan", *(ROWS[row].toolchain for row in rows)])
    report, samples = Report(), Samples(rows)
    if settings.prepare_only:
        return report
    campaigns = {
        (target, row): campaign_for(settings, built, "soak", (target, row), SECONDS)
        for target in targets
        for row in rows
    }
    with ProcessPoolExecutor(settings.jobs) as workers:
        results = workers.map(Campaign.run, campaigns.values())
        for ((target, row), campaign), result in zip(campaigns.items(), results, strict=True):
            progress(f"{target}, {row}: {result['executions']:.0f} executions")
            keep_queue(settings, target, campaign.findings("queue") + campaign.findings("crashes"))
            judge = command(target, built[target, "afl-asan"])
            doubtful = [path for path in campaign.findings("crashes") if not _crashes(judge, path)]
            report.failures += [f"{target}, {row}: ASan does not confirm {p}" for p in doubtful]
            if result["crashing_seeds"]:
                report.failures.append(f"{target}, {row}: a seed crashes; see {campaign.log}")
            result["unconfirmed"] = len(doubtful)
            samples.add(row, target, result)
            report.runs.append({"target": target, "build": row, **result})
    report.table("Executions", samples.summary("executions"), 0)
    report.table("Stability, %", samples.summary("stability"), 2)
    report.table("Crashes", samples.summary("crashes"), 0)
    report.table("Crashes that ASan does not confirm", samples.summary("unconfirmed"), 0)
    return report


def _crashes(line: list[str], path: Path) -> bool:
    options = "abort_on_error=1:detect_leaks=0:symbolize=0:allocator_may_return_null=1"
    try:
        result = subprocess.run(
            [str(path) if word == "@@" else word for word in line],
            env=environment(ASAN_OPTIONS=options),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=CONFIRM_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return result.returncode < 0
