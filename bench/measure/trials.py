"""Runs and judges the trials of the suite `bugs`, and keeps them, so that it can run in parts."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from bench.measure.hunt import Catch, hunt
from bench.measure.judge import Error, Judge
from bench.programs import sides
from bench.programs.faulty import CORE_SECONDS, FAULTY
from bench.report import progress, rotated
from bench.settings import Settings
from pylib.host import SetupError

T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    """What one side got from one campaign."""

    inputs: int
    errors: list[tuple[float, Error]]  # When each first showed.


def length_of(settings: Settings, target: str) -> int:
    return max(1, (settings.seconds or CORE_SECONDS) // FAULTY[target].cores)


def trial_of(settings: Settings, target: str, number: int) -> dict[str, Trial]:
    """Return both sides' results. A trial that ran before on the same builds is not run again."""
    folder = settings.work / "bugs" / _identity(settings, target) / f"{target}-{number}"
    record = folder / "trial.json"
    if not record.exists():
        catches = _campaigns(settings, target, number)
        judge = judge_of(settings, target)
        judged = at_once(partial(judge.errors, catch.saved) for catch in catches.values())
        trials = {
            side: asdict(keep(catch, errors, folder / side))
            for (side, catch), errors in zip(catches.items(), judged, strict=True)
        }
        record.write_text(json.dumps(trials, indent=1) + "\n")
        progress(f"wrote {record}")
    return {
        side: Trial(trial["inputs"], [(when, Error(**error)) for when, error in trial["errors"]])
        for side, trial in json.loads(record.read_text()).items()
    }


def at_once(calls: Iterable[Callable[[], T]]) -> list[T]:
    """Make each call in a process of its own, which may give up its privileges."""
    with ExitStack() as workers:
        futures = [workers.enter_context(ProcessPoolExecutor(1)).submit(call) for call in calls]
        return [future.result() for future in futures]


def cores_for(target: str, count: int) -> list[int]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < count:
        raise SetupError(f"{target} takes {count} cores, and this process may use {len(cores)}")
    return cores[-count:]


def judge_of(settings: Settings, target: str) -> Judge:
    asan = "rival-libfuzzer" if FAULTY[target].is_harness else "rival-asan"
    programs = (sides.program(settings, target, chain) for chain in (asan, "rettoken"))
    return Judge(next(programs), next(programs), FAULTY[target])


def keep(catch: Catch, errors: list[Error | None], folder: Path) -> Trial:
    """Save the first input for each error, for whoever wants to read the bug."""
    folder.mkdir(parents=True, exist_ok=True)
    first: dict[Error, float] = {}
    for (when, data), error in zip(catch.findings, errors, strict=True):
        if error and error not in first:
            (folder / f"{len(first)}-{error.kind}-{error.line}").write_bytes(data)
            first[error] = when
    return Trial(catch.inputs, [(when, error) for error, when in first.items()])


def _campaigns(settings: Settings, target: str, number: int) -> dict[str, Catch]:
    """Sides that need one core run at once, and swap cores. Others take turns at going first."""
    cores, seconds = cores_for(target, 2), length_of(settings, target)
    order, is_wide = rotated(sides.SIDES, number), FAULTY[target].cores > 1
    teams = (
        sides.fuzzers(settings, target, side, number, cores if is_wide else [core])
        for side, core in zip(order, cores, strict=True)
    )
    calls = [partial(hunt, team, seconds) for team in teams]
    catches = [at_once([call])[0] for call in calls] if is_wide else at_once(calls)
    return {side: catches[order.index(side)] for side in sides.SIDES}


def _identity(settings: Settings, target: str) -> str:
    """Return a digest of all that a trial's result depends on, luck aside."""
    files = ("bin/rettoken", "lib/rettoken.so", "lib/libminshadow.so")
    digest = hashlib.sha256(b"".join((settings.build_dir / name).read_bytes() for name in files))
    commands = [sides.fuzzers(settings, target, side, 0, [0, 1]) for side in sides.SIDES]
    digest.update(repr([[fuzzer.words for fuzzer in team] for team in commands]).encode())
    return f"{length_of(settings, target)}s-{digest.hexdigest()[:12]}"
