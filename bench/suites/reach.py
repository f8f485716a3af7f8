"""The `reach` suite: the branches that a campaign's corpus takes, by gcov on a neutral build."""

import contextlib
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from bench.measure.afl import Campaign
from bench.measure.branches import branches_taken, forget_branches
from bench.measure.rows import ROWS, campaign_for
from bench.programs.build import Built, build_all
from bench.programs.targets import PROGRAMS, command
from bench.report import Report, progress
from bench.settings import Settings, environment

SECONDS, REPLAY_SECONDS = 300, 2
DEFAULT_TARGETS = ("lua", "tcpdump", "readelf")
DEFAULT_ROWS = ("plain", "asan", "rettoken", "compiled", "software")


def reach(settings: Settings) -> Report:
    """branches covered after five minutes, one campaign to a core"""
    targets = settings.chosen_targets(PROGRAMS if settings.targets else DEFAULT_TARGETS)
    rows = settings.chosen_builds(ROWS if settings.builds else DEFAULT_ROWS)
    built = build_all(settings, targets, ["gcov", *(ROWS[row].toolchain for row in rows)])
    report = Report()
    if settings.prepare_only:
        return report
    campaigns = {
        (target, row): campaign_for(settings, built, "reach", (target, row), SECONDS)
        for target in targets
        for row in rows
    }
    executions: dict[str, dict[str, float]] = {row: {} for row in rows}
    with ProcessPoolExecutor(settings.jobs) as workers:
        results = workers.map(Campaign.run, campaigns.values())
        for (target, row), result in zip(campaigns, results, strict=True):
            progress(f"{target}, {row}: {result['executions']:.0f} executions")
            executions[row][target] = result["executions"]

    def count(target: str) -> dict[str, int]:
        corpora = {row: campaigns[target, row].findings("queue") for row in rows}
        return {row: _branches(target, built[target, "gcov"], c) for row, c in corpora.items()}

    with ThreadPoolExecutor(settings.jobs) as pool:
        counts = dict(zip(targets, pool.map(count, targets), strict=True))
    report.table("Branches taken", {row: {t: counts[t][row] for t in targets} for row in rows}, 0)
    report.table("Executions", executions, 0)
    return report


def _branches(target: str, neutral: Built, corpus: list[Path]) -> int:
    forget_branches(neutral.folder)
    line, null = command(target, neutral), subprocess.DEVNULL
    for path in corpus:
        words = [str(path) if word == "@@" else word for word in line]
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.call(
                words,
                env=environment(),
                stdin=null,
                stdout=null,
                stderr=null,
                timeout=REPLAY_SECONDS,
            )
    return branches_taken(neutral.folder)
