"""The `libfuzzer` suite: four projects' own harnesses, by rettoken and by Clang with ASan."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bench.measure.branches import branches_taken, forget_branches
from bench.measure.libfuzzer import Campaign
from bench.programs.build import Built, build_all
from bench.report import Report, Samples, progress, rotated
from bench.settings import Settings, environment
from pylib.host import SetupError, locked

SECONDS, REPLAY_SECONDS, FILES_PER_REPLAY = 120, 60, 500
SIDES = ("clang", "rettoken")


class Harness(NamedTuple):
    """How a project runs its harness. Paths are within its source tree."""

    flags: tuple[str, ...] = ()
    dictionary: str = ""
    seeds: str = ""


# Only pugixml's package has seeds and a command line; the others start from nothing.
TARGETS = {
    "pugixml": Harness(("-max_len=1024",), "tests/fuzz_parse.dict", "tests/data_fuzz_parse"),
    "re2": Harness(),
    "fmt": Harness(),
    "lz4": Harness(),
}


def libfuzzer(settings: Settings) -> Report:
    """inputs run and branches covered under libFuzzer in two minutes, against Clang with ASan"""
    # Checkouts that link to one outside folder then share the builds.
    settings = replace(settings, outside=settings.outside.resolve())
    targets = settings.chosen_targets(TARGETS)
    built = build_all(settings, targets, [f"libfuzzer-{name}" for name in (*SIDES, "gcov")])
    report, samples = Report(), Samples(SIDES)
    if settings.prepare_only:
        return report
    cores = sorted(os.sched_getaffinity(0))[-2:]
    if len(cores) < 2:
        raise SetupError("the two sides run at the same time, which takes two cores")
    findings = []
    for turn in range(settings.rounds):
        for target in targets:
            neutral = built[target, "libfuzzer-gcov"]
            campaigns = {
                side: Campaign(
                    _command(built[target, f"libfuzzer-{side}"], TARGETS[target], neutral.folder),
                    settings.work / "runs/libfuzzer" / f"{target}-{side}-{turn + 1}",
                    settings.seconds or SECONDS,
                    seed=turn + 1,
                    core=core,
                )
                for side, core in zip(rotated(SIDES, turn), cores, strict=True)
            }
            with ThreadPoolExecutor(len(SIDES)) as pool:
                results = list(pool.map(Campaign.run, campaigns.values()))
            for (side, campaign), result in zip(campaigns.items(), results, strict=True):
                figures = {
                    "inputs": result.inputs,
                    "branches": _branches(neutral, TARGETS[target], campaign.corpus),
                    "peak_mb": result.peak_mb,
                    "findings": len(result.findings),
                }
                progress(f"round {turn + 1}, {target}, {side}: {figures}")
                samples.add(side, target, figures)
                report.runs.append(
                    {"round": turn + 1, "target": target, "build": side, **figures}
                    | {"summaries": result.findings}
                )
                findings += [f"- {campaign.folder}: {x}" for x in dict.fromkeys(result.findings)]
    report.table("Inputs run, as a ratio to Clang", samples.ratios("inputs", "clang"), 2, mean=True)
    report.table("Inputs run", samples.summary("inputs"), 0)
    report.table("Branches taken on a neutral build", samples.summary("branches"), 0)
    report.table("Peak memory, MB", samples.summary("peak_mb"), 0)
    report.table("Restarts after a finding, in all rounds", samples.summary("findings", sum), 0)
    if findings:
        print("", *findings, sep="\n")
    return report


def _command(build: Built, harness: Harness, tree: Path) -> list[str]:
    dictionary = [f"-dict={tree / harness.dictionary}"] if harness.dictionary else []
    seeds = [str(tree / harness.seeds)] if harness.seeds else []
    return [str(build.program), *harness.flags, *dictionary, *seeds]


def _branches(neutral: Built, harness: Harness, corpus: Path) -> int:
    seeds = (neutral.folder / harness.seeds).iterdir() if harness.seeds else ()
    files = sorted([*corpus.iterdir(), *seeds])
    with locked(neutral.folder.with_suffix(".lock")):
        forget_branches(neutral.folder)
        for start in range(0, len(files), FILES_PER_REPLAY):
            _replay(neutral.program, files[start : start + FILES_PER_REPLAY])
        return branches_taken(neutral.folder)


def _replay(program: Path, files: list[Path]) -> None:
    """Run the files. A run that fails writes no counts, so its files are tried again in halves."""
    try:
        subprocess.run(
            [program, *files],
            env=environment(),
            capture_output=True,
            timeout=REPLAY_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        if len(files) == 1:
            progress(f"{files[0]} fails on the neutral build, and is not counted")
            return
        _replay(program, files[: len(files) // 2])
        _replay(program, files[len(files) // 2 :])
