"""The `modes` suite: the same recorded inputs through every build, tier and choice of builds.

All servers of a target run at once on one core and take turns at a few inputs each, so the
machine's drift reaches them alike.
"""

import os
import random
import statistics
import time
from collections.abc import Mapping
from contextlib import ExitStack
from typing import NamedTuple

from bench.measure import processes
from bench.programs.build import Built, build_all
from bench.programs.mutate import widen
from bench.programs.targets import PROGRAMS, command, recorded_inputs
from bench.report import Report, Samples, progress, rotated
from bench.settings import Settings, environment
from pylib.fuzzer import Fuzzer, Result

INPUTS, TURN, WARM_UP, TIMEOUT_SECONDS = 400, 10, 80, 0.25
GO_BY_ADDRESS = {"lua"}  # Its string cache hashes the addresses of literals, which builds move.
MODES = {"token": "rettoken"} | {mode: f"rettoken-{mode}" for mode in ("lite", "shadow", "tree")}


class Row(NamedTuple):
    toolchain: str
    options: str = ""
    variants: tuple[str, ...] = ()


ROWS = {"plain": Row("afl"), "asan": Row("afl-asan")}
for _executor in ("fork", "reset"):
    _options = f"executor={_executor}"
    ROWS |= {f"{mode}, {_executor}": Row(chain, _options) for mode, chain in MODES.items()}
    # Each starts in its slowest mode.
    ROWS[f"switching, {_executor}"] = Row(MODES["tree"], _options, ("token", "shadow"))
    ROWS[f"switching without token, {_executor}"] = Row(MODES["tree"], _options, ("shadow",))
for _tier in ("1G", "4G", "8G", "16G", "unlimited"):
    ROWS[f"token, fork, heap={_tier}"] = Row("rettoken", f"executor=fork:heap={_tier}")


def modes(settings: Settings) -> Report:
    """recorded inputs through every mode, tier and switching; fails if their maps differ"""
    targets = settings.chosen_targets(PROGRAMS)
    built = build_all(settings, targets, (row.toolchain for row in ROWS.values()))
    report, samples = Report(), Samples(ROWS)
    if settings.prepare_only:
        return report
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {settings.core})
    try:
        for target in targets:
            progress(f"replaying {target}")
            differing = _replay(settings, target, built, samples)
            if differing and target not in GO_BY_ADDRESS:
                report.failures.append(f"{target}: {differing} inputs' maps differ between modes")
    finally:
        os.sched_setaffinity(0, cores)
    for baseline in ("plain", "asan", "token, fork"):
        report.table(f"Speed, ratio to {baseline}", samples.ratios("rate", baseline), 2, True)
    report.table("Microseconds an input", samples.summary("time", statistics.mean), 0, True)
    report.table("Minor faults an input", samples.summary("faults", statistics.mean), 1)
    return report


def _start(
    settings: Settings, target: str, name: str, built: Mapping[tuple[str, str], Built]
) -> Fuzzer:
    row = ROWS[name]
    # Programs handle the names that they are given, so all builds get names that are alike.
    arguments = command(target, built[target, "rettoken"])[1:]
    line = [str(built[target, row.toolchain].program), *arguments]
    if row.variants:
        flags = [f"--variant={mode}={built[target, MODES[mode]].program}" for mode in row.variants]
        line = [str(settings.build_dir / "bin/rettoken"), "run", *flags, "--", *line]
    unwanted = os.environ.keys() - environment().keys() - {"ASAN_OPTIONS", "RETTOKEN_OPTIONS"}
    env: dict[str, str | None] = dict.fromkeys(unwanted) | {"LC_ALL": "C"}
    folder = settings.work / "runs/modes" / f"{list(ROWS).index(name):02}"
    return Fuzzer(line, folder, options=row.options, shared_input=True, capture="null", env=env)


def _replay(
    settings: Settings, target: str, built: Mapping[tuple[str, str], Built], samples: Samples
) -> int:
    """Measure one target, and return how many inputs' maps depend on the mode."""
    chance = random.Random(1)
    inputs = chance.sample(widen(recorded_inputs(settings, target), INPUTS, chance), INPUTS)
    differing = 0
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(_start(settings, target, name, built)) for name in ROWS
        }
        for server in servers.values():
            for data in inputs[:WARM_UP]:
                server.run(data, TIMEOUT_SECONDS)
        for turn, first in enumerate(range(0, INPUTS, TURN)):
            results: dict[str, list[Result]] = {}
            for name in rotated(list(ROWS), turn):
                server = servers[name]
                faults, start = processes.faults_below(server.server.pid), time.perf_counter()
                results[name] = [server.run(d, TIMEOUT_SECONDS) for d in inputs[first:][:TURN]]
                seconds = (time.perf_counter() - start) / TURN
                faults = processes.faults_below(server.server.pid) - faults
                figures = {"rate": 1 / seconds, "time": seconds * 1e6, "faults": faults / TURN}
                samples.add(name, target, figures)
            differing += sum(_differs({n: r[i] for n, r in results.items()}) for i in range(TURN))
    return differing


def _differs(results: Mapping[str, Result]) -> bool:
    """Only an input whose runs in mode token agree, and all end by themselves, can tell."""
    ours = {name: result for name, result in results.items() if name not in ("plain", "asan")}
    steady = len({result.map for name, result in ours.items() if name.startswith("token")}) == 1
    ended = all(result.signal is None for result in ours.values())
    return steady and ended and len({result.map for result in ours.values()}) > 1
