"""The `replay` suite: an input must behave under executor=reset as it does under executor=fork."""

import hashlib
import os
import random
import re
import shutil
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bench.programs.build import build_all
from bench.programs.mutate import widen
from bench.programs.targets import PROGRAMS, command, recorded_inputs
from bench.report import Report, progress
from bench.settings import Settings, environment
from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer, ProtocolError
from pylib.host import SetupError

TIMEOUT_SECONDS = 2
RECHECKS, MAX_SAVED = 8, 20
CLOCK_LINE = re.compile(rb"^File date +: .*", re.MULTILINE)  # jhead prints the input's mtime.
COUNTS = ("executions", "resets", "forks")


class Outcome(NamedTuple):
    status: int
    output: bytes  # This and the map are digests.
    map: bytes


Outcomes = dict[int, Outcome | None]  # By the input's index; None is a timeout.


def replay(settings: Settings) -> Report:
    """recorded inputs give the same status, output and map under reset as under fork"""
    targets = settings.chosen_targets(PROGRAMS)
    built = build_all(settings, targets, ["rettoken"])
    report = Report()
    if settings.prepare_only:
        return report
    replays = [
        Replay(
            command(target, built[target, "rettoken"]),
            settings.work / "runs/replay" / target,
            widen(recorded_inputs(settings, target), settings.inputs, random.Random(1)),
        )
        for target in targets
    ]
    grid: dict[str, dict[str, float]] = {}
    with ProcessPoolExecutor(settings.jobs) as workers:
        results = workers.map(Replay.compare, replays)
        for target, (counts, failures) in zip(targets, results, strict=True):
            progress(f"{target}: {counts['mismatches']} mismatches")
            report.failures += [f"{target}: {failure}" for failure in failures]
            for name, count in counts.items():
                grid.setdefault(name, {})[target] = count
    report.table("Reset against fork", grid, 0)
    return report


@dataclass(frozen=True)
class Replay:
    command: list[str]
    folder: Path
    inputs: list[bytes]

    def compare(self) -> tuple[dict[str, int], list[str]]:
        """Return the counts for the table, and a line for each failure."""
        shutil.rmtree(self.folder, ignore_errors=True)
        order = list(range(len(self.inputs)))
        first, second = self._run("fork", order), self._run("fork", order)
        agreed = [index for index in order if first[index] and first[index] == second[index]]
        counts = {"inputs": len(order), "both forks agree": len(agreed)}
        failures = [] if agreed else ["no two fork runs agree, so nothing was compared"]
        suspects: Outcomes = {}
        shuffled = random.Random(2).sample(order, len(order))
        for label, sequence, shared in (
            ("in order, from the file", order, False),
            ("shuffled, shared input", shuffled, True),
        ):
            outcomes = self._run("reset", sequence, shared)
            suspects |= {
                index: outcomes[index] for index in agreed if outcomes[index] != first[index]
            }
            stats = read_stats(self._stats) if self._stats.exists() else {}
            counts |= {f"{label}: {key}": int(stats.get(key, 0)) for key in COUNTS}
            if not counts[f"{label}: resets"]:
                failures.append(f"{label}: the server made no reset")
        # Two forks can agree by chance on an input that depends on addresses or the clock.
        counts["later forks disagree"] = len(suspects)
        for _ in range(RECHECKS):
            if suspects:
                again = self._run("fork", suspects)
                suspects = {i: seen for i, seen in suspects.items() if again[i] == first[i]}
        counts["later forks disagree"] -= len(suspects)
        counts["mismatches"] = len(suspects)
        for index in sorted(suspects)[:MAX_SAVED]:
            path = self.folder / f"mismatch-{index}"
            path.write_bytes(self.inputs[index])
            failures.append(f"{_difference(first[index], suspects[index])} for {path}")
        return counts, failures

    @property
    def _stats(self) -> Path:
        return self.folder / "stats"

    def _run(self, executor: str, order: Iterable[int], shared: bool = False) -> Outcomes:
        self._stats.unlink(missing_ok=True)
        options = f"executor={executor}:stats={self._stats}"
        # The client sets ASAN_OPTIONS and RETTOKEN_OPTIONS itself.
        unwanted = os.environ.keys() - environment().keys() - {"ASAN_OPTIONS", "RETTOKEN_OPTIONS"}
        env: dict[str, str | None] = dict.fromkeys(unwanted)
        try:
            with Fuzzer(
                self.command, self.folder, options=options, shared_input=shared, env=env
            ) as fuzzer:
                return {index: _outcome(fuzzer, self.inputs[index]) for index in order}
        except ProtocolError as error:
            raise SetupError(f"{self.command[0]} with executor={executor}: {error}") from error


def _outcome(fuzzer: Fuzzer, data: bytes) -> Outcome | None:
    result = fuzzer.run(data, TIMEOUT_SECONDS)
    if result.timed_out:
        return None
    # A crash report holds the process id and addresses, so only its status and map can agree.
    output = b"" if result.crashed else CLOCK_LINE.sub(b"", result.output)
    return Outcome(result.status, *(hashlib.sha256(part).digest() for part in (output, result.map)))


def _difference(fork: Outcome | None, reset: Outcome | None) -> str:
    if fork is None or reset is None:
        return "a timeout"
    parts = (name for name, a, b in zip(Outcome._fields, fork, reset, strict=True) if a != b)
    return f"a different {' and '.join(parts)}"
