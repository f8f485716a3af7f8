"""The `cpu` suite: time and memory of long runs, with no fuzzer and no coverage."""

import hashlib
import subprocess
import tempfile
import time
from pathlib import Path

from bench.programs.build import Built, build_all
from bench.programs.workloads import ALLOCATOR_RUNS, PROGRAM_RUNS, Workload, write_inputs
from bench.report import Report, Samples, progress, rotated
from bench.settings import Settings, environment
from pylib.host import SetupError, require

TOOLCHAINS = {"plain": "gcc", "asan": "gcc-asan", "rettoken": "rettoken-checks"}
TARGETS = (*PROGRAM_RUNS, "allocate")


def cpu(settings: Settings) -> Report:
    """CPU-bound runs, compile time and allocator scaling, against gcc and its ASan"""
    targets, rows = settings.chosen_targets(TARGETS), settings.chosen_builds(TOOLCHAINS)
    programs = {name: run for name, run in PROGRAM_RUNS.items() if name in targets}
    allocator = ALLOCATOR_RUNS if "allocate" in targets else {}
    recipes = [run.recipe for run in (programs | allocator).values()]
    built = build_all(settings, recipes, (TOOLCHAINS[row] for row in rows))
    report = Report()
    if not built:
        return report
    write_inputs(settings.work / "inputs")
    if settings.prepare_only:
        return report

    samples = _measure(settings, report, programs, rows, built)
    for name, title in (("seconds", "Time"), ("memory", "Peak RSS")):
        for baseline in ("plain", "asan"):
            ratios = samples.ratios(name, baseline)
            report.table(f"{title}, ratio to {baseline}", ratios, 2, mean=True)
    report.table("Time, s", samples.summary("seconds"), 2)
    report.table("Peak RSS, MB", samples.summary("memory"), 1)

    compiles = Samples(rows)
    for recipe in dict.fromkeys(run.recipe for run in programs.values()):
        for row in rows:
            compiles.add(row, recipe, {"seconds": built[recipe, TOOLCHAINS[row]].cpu_seconds})
    report.table("Compile CPU time, ratio to asan", compiles.ratios("seconds", "asan"), 2, True)
    report.table("Compile CPU time, s", compiles.summary("seconds"), 1)

    samples = _measure(settings, report, allocator, rows, built)
    report.table("Allocator scaling: time, s", samples.summary("seconds"), 3)
    report.table("Allocator scaling: peak RSS, MB", samples.summary("memory"), 1)
    return report


def _measure(
    settings: Settings,
    report: Report,
    workloads: dict[str, Workload],
    rows: list[str],
    built: dict[tuple[str, str], Built],
) -> Samples:
    samples = Samples(rows)
    for turn in range(settings.rounds):
        for name, workload in workloads.items():
            outputs = set()
            for row in rotated(rows, turn):
                program = built[workload.recipe, TOOLCHAINS[row]].program
                result, digest = _run(settings, program, workload)
                progress(f"round {turn + 1}, {name}, {row}: {result['seconds']:.2f} s")
                outputs.add(digest)
                samples.add(row, name, result)
                report.runs.append({"round": turn, "target": name, "build": row, **result})
            if len(outputs) > 1:
                report.failures.append(f"{name}: the builds' outputs differ")
    return samples


def _run(settings: Settings, program: Path, workload: Workload) -> tuple[dict[str, float], str]:
    """Run once; return the measurements and a digest of the output."""
    # A direct child would inherit this interpreter's peak RSS; a child of GNU time does not.
    line = [require("time", "time"), "-f", "\n%M", str(program), *workload.arguments]
    if workload.pinned:
        line = [require("taskset", "util-linux"), "-c", str(settings.core), *line]
    folder, env = settings.work / "inputs", environment(ASAN_OPTIONS="detect_leaks=0")
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        result = subprocess.run(
            line, cwd=folder, env=env, stdout=output, stderr=subprocess.PIPE, check=False
        )
        seconds = time.perf_counter() - start
        if result.returncode:
            raise SetupError(f"{program} failed:\n{result.stderr.decode(errors='replace')}")
        output.seek(0)
        digest = hashlib.sha256(output.read()).hexdigest()
    return {"seconds": seconds, "memory": int(result.stderr.split()[-1]) / 1024}, digest
