"""The `endure` suite: a long campaign must hold steady, and die with its fuzzer."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

from bench.measure import processes
from bench.measure.afl import Campaign
from bench.programs.build import build_all
from bench.programs.targets import PROGRAMS, command, keep_queue, seed_folder
from bench.report import Report
from bench.settings import Settings

SECONDS, PARTS, SAMPLES = 1200, 4, 240
MOST_GROWTH = {"MB resident": 1.5, "descriptors": 1.0, "processes": 1.0}


def endure(settings: Settings) -> Report:
    """memory and descriptors over 20 minutes; then the fuzzer gets SIGKILL"""
    targets = settings.chosen_targets(PROGRAMS if settings.targets else ["readelf"])
    built = build_all(settings, targets, ["rettoken"])
    report = Report()
    for target in [] if settings.prepare_only else targets:
        seconds = settings.seconds or SECONDS
        line, seeds = command(target, built[target, "rettoken"]), seed_folder(settings, target)
        campaign = Campaign(line, seeds, settings.work / "runs/endure" / target, 2 * seconds)
        with ProcessPoolExecutor(1) as worker:
            samples, survivors = worker.submit(_watch, campaign, seconds).result()
        keep_queue(settings, target, campaign.findings("queue"))
        size = len(samples) // PARTS
        grid = {
            name: {
                f"quarter {part + 1}": median(s[index] for s in samples[part * size :][:size])
                for part in range(PARTS)
            }
            for index, name in enumerate(MOST_GROWTH)
        }
        report.table(f"{target}: the target's processes, medians", grid, 1)
        ends = {"processes left": survivors, "crashes": len(campaign.findings("crashes"))}
        report.table(f"{target}: after SIGKILL", {target: ends}, 0)
        for name, row in grid.items():
            if row[f"quarter {PARTS}"] > MOST_GROWTH[name] * row["quarter 1"]:
                report.failures.append(f"{target}: {name} grew")
        if survivors:
            report.failures.append(f"{target}: {survivors} processes outlived the fuzzer")
    return report


def _watch(campaign: Campaign, seconds: int) -> tuple[list[tuple[float, int, int]], int]:
    processes.adopt_orphans()
    try:
        fuzzer, samples = campaign.start(), []
        for _ in range(SAMPLES):
            time.sleep(seconds / SAMPLES)
            members = processes.live_below(fuzzer.pid)
            resident = sum(processes.kilobytes(pid, "VmRSS") for pid in members) / 1024
            samples.append((resident, sum(map(processes.descriptors, members)), len(members)))
        fuzzer.kill()
        fuzzer.wait()
        time.sleep(2)
        return samples, len(processes.live_below(os.getpid()))
    finally:
        processes.end_children()
