"""The suites `cover` and `check`: the two commands that run a corpus, against what they replace."""

import json
import os
import random
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure.processes import kilobytes, resident_kb_below
from bench.programs.build import Built, build_all
from bench.programs.mutate import widen
from bench.programs.targets import PROGRAMS, command, seed_folder
from bench.report import Report, Samples, progress, rotated
from bench.settings import Settings, environment
from pylib.fuzzer import Fuzzer
from pylib.host import SetupError, require

DEFAULT_TARGETS = ["jhead", "lua", "pngfix"]
COVER_INPUTS = 1000
LEAST_AGREEMENT, LEAST_SPEED_UP = 95, 5
SLOW_SECONDS = 1

# The loop looks for no more than `check` does, and runs the program with the words in "$@".
LOOP = 'for input in corpus/*; do "${@/@@/$input}" >/dev/null 2>&1; done; true'
LOOP_OPTIONS = "detect_leaks=0:allocator_may_return_null=1"

Reached = dict[tuple[str, int], bool]  # By file, below the build's folder, and line.


def cover(settings: Settings) -> Report:
    """`rettoken cover` on the -O2 fuzzing binary, against gcov on a build at -O0"""
    require("gcov", "gcc")
    targets = _targets(settings)
    built = build_all(settings, targets, ["rettoken", "gcov"])
    report = Report()
    if settings.prepare_only:
        return report
    counts: dict[str, dict[str, float]] = {}
    shares: dict[str, dict[str, float]] = {}
    for target in targets:
        folder = settings.work / "runs/cover" / target
        fuzzed, plain = built[target, "rettoken"], built[target, "gcov"]
        _write_corpus(settings, target, fuzzed, folder, COVER_INPUTS)
        our_lines, our_functions = _run_cover(settings, target, fuzzed, folder)
        lines, functions = _run_gcov(target, plain, folder)
        for name, count in _counts(our_lines, lines).items():
            counts.setdefault(name, {})[target] = count
        for unit, pair in {
            "lines": (our_lines, lines),
            "functions": (our_functions, functions),
        }.items():
            for name, share in _agreement(*pair).items():
                shares.setdefault(f"{unit} {name}", {})[target] = share
    report.table("Lines", counts, 0)
    report.table("Agreement with gcov, %", shares, 1)
    for name in ("lines that both list", "lines that either lists, unlisted as unreached"):
        low = (target for target in targets if shares[name][target] < LEAST_AGREEMENT)
        report.failures += [f"{target}: under {LEAST_AGREEMENT}% of {name}" for target in low]
    return report


def check(settings: Settings) -> Report:
    """`rettoken check` against a shell loop over an ASan build, both on one core"""
    targets = _targets(settings)
    built = build_all(settings, targets, ["rettoken", "gcc-asan"])
    report = Report()
    if settings.prepare_only:
        return report
    samples = Samples(["loop", "check"])
    memory: dict[str, dict[str, float]] = {}
    for target in targets:
        folder = settings.work / "runs/check" / target
        program = command(target, built[target, "rettoken"])
        checker = [str(settings.build_dir / "bin/rettoken"), "check", "corpus", "--", *program]
        commands = {
            "loop": ["bash", "-c", LOOP, "loop", *command(target, built[target, "gcc-asan"])],
            "check": checker,
        }
        for count in (max(1, settings.inputs // 10), settings.inputs):
            _write_corpus(settings, target, built[target, "rettoken"], folder, count)
            memory.setdefault(f"{count} inputs", {})[target] = _peak_mb(settings, checker, folder)
        for turn in range(settings.rounds):
            for name in rotated([*commands], turn):
                samples.add(name, target, {"seconds": _seconds(settings, commands[name], folder)})
    speed_up = samples.ratios("seconds", "check")
    report.table(f"Seconds for {settings.inputs} inputs", samples.summary("seconds"), 2)
    report.table("Time as a ratio to check", speed_up, 1)
    report.table("Peak memory of all the processes of check, MB", memory, 1)
    slow = (target for target in targets if speed_up["loop"][target] < LEAST_SPEED_UP)
    report.failures += [f"{target}: not {LEAST_SPEED_UP} times as fast" for target in slow]
    return report


def _targets(settings: Settings) -> list[str]:
    return settings.chosen_targets(PROGRAMS) if settings.targets else DEFAULT_TARGETS


def _write_corpus(settings: Settings, target: str, built: Built, folder: Path, count: int) -> None:
    """Write the seeds and mutations of them, but none that fails: gcov would lose its counts."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "corpus").mkdir(parents=True)
    seeds = [path.read_bytes() for path in sorted(seed_folder(settings, target).iterdir())]
    written = 0
    with Fuzzer(command(target, built), folder / "sieve", shared_input=True) as fuzzer:
        for data in widen(seeds, 2 * count, random.Random(1)):
            result = fuzzer.run(data, SLOW_SECONDS) if data else None
            if result and not result.crashed and not result.timed_out:
                (folder / f"corpus/{written:07}").write_bytes(data)
                written += 1
            if written == count:
                return
    raise SetupError(f"most inputs of {target} fail")


def _run_cover(
    settings: Settings, target: str, built: Built, folder: Path
) -> tuple[Reached, Reached]:
    """Return the lines, and the functions by the lines that define them."""
    loader = settings.build_dir / "bin/rettoken"
    words = [str(loader), "cover", "--lcov=-", "corpus", "--", *command(target, built)]
    lines: Reached = {}
    functions: Reached = {}
    for record in _output(words, folder).split("end_of_record")[:-1]:
        name = _below(built, Path(re.findall(r"^SF:(.*)", record, re.M)[0]))
        for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M):
            lines[name, int(line)] = count != "0"
        starts = re.findall(r"^FN:(\d+)", record, re.M)
        for line, count in zip(starts, re.findall(r"^FNDA:(\d+)", record, re.M), strict=True):
            functions[name, int(line)] = count != "0"
    return lines, functions


def _run_gcov(target: str, built: Built, folder: Path) -> tuple[Reached, Reached]:
    for data in built.folder.rglob("*.gcda"):
        data.unlink()
    _output(["bash", "-c", LOOP, "loop", *command(target, built)], folder)
    words = ["gcov", "--json-format", "--stdout", *map(str, built.folder.rglob("*.gcda"))]
    lines: Reached = {}
    functions: Reached = {}
    for unit in map(json.loads, _output(words, folder).splitlines()):
        for file in unit["files"]:
            name = _below(built, Path(unit["current_working_directory"], file["file"]))
            for line in file["lines"]:
                key = (name, line["line_number"])
                lines[key] = lines.get(key, False) or line["count"] > 0
            for function in file["functions"]:
                key = (name, function["start_line"])
                functions[key] = functions.get(key, False) or function["execution_count"] > 0
    return lines, functions


def _below(built: Built, path: Path) -> str:
    return str(path.resolve()).removeprefix(f"{built.folder.resolve()}/")


def _counts(ours: Reached, theirs: Reached) -> dict[str, int]:
    both = ours.keys() & theirs.keys()
    return {
        "both list": len(both),
        "of those, both reached": sum(ours[key] and theirs[key] for key in both),
        "of those, only cover reached": sum(ours[key] > theirs[key] for key in both),
        "of those, only gcov reached": sum(ours[key] < theirs[key] for key in both),
        "only cover lists": len(ours.keys() - both),
        "only gcov lists": len(theirs.keys() - both),
    }


def _agreement(ours: Reached, theirs: Reached) -> dict[str, float]:
    """Return the share with the same verdict, for three ways to count what only one side lists."""
    both, either = ours.keys() & theirs.keys(), ours.keys() | theirs.keys()
    if not both:
        raise SetupError("cover and gcov have nothing in common")
    same = sum(ours[key] == theirs[key] for key in both)
    alike = sum(ours.get(key, False) == theirs.get(key, False) for key in either)
    return {
        "that both list": 100 * same / len(both),
        "that either lists, unlisted as unreached": 100 * alike / len(either),
        "that either lists, unlisted as wrong": 100 * same / len(either),
    }


def _output(words: list[str], folder: Path) -> str:
    done = subprocess.run(words, cwd=folder, env=environment(), capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"{words[0]} ended with status {done.returncode}: {done.stderr[-500:]}")
    return done.stdout


def _start(settings: Settings, words: list[str], folder: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        words,
        cwd=folder,
        env=environment(ASAN_OPTIONS=LOOP_OPTIONS),
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, {settings.core}),
    )


def _require_success(process: subprocess.Popen[bytes]) -> None:
    if process.wait():
        raise SetupError(f"{process.args!r} ended with status {process.returncode}")


def _seconds(settings: Settings, words: list[str], folder: Path) -> float:
    start = time.monotonic()
    _require_success(_start(settings, words, folder))
    seconds = time.monotonic() - start
    progress(f"{folder.name}, {Path(words[0]).name}: {seconds:.2f} s")
    return seconds


def _peak_mb(settings: Settings, words: list[str], folder: Path) -> float:
    process = _start(settings, words, folder)

    def sizes() -> Iterator[int]:
        while process.poll() is None:
            yield kilobytes(process.pid, "VmHWM") + resident_kb_below(process.pid)
            time.sleep(0.01)

    peak = max(sizes(), default=0)
    _require_success(process)
    return peak / 1024
