"""One side's campaign on a program with real bugs: the inputs that it saves, and when."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bench.measure import processes
from bench.measure.confinement import confined_in_memory
from pylib.afl import AFL_ENV, read_stats
from pylib.host import SetupError

GRACE_SECONDS = 20  # For a fuzzer to end.


@dataclass(frozen=True)
class Fuzzer:
    """A command that writes below `out`, in its working folder."""

    words: list[str]
    cores: set[int]
    variables: dict[str, str]
    program: Path  # The build with the sanitizer, which must be seen running.
    links: dict[str, Path] = field(default_factory=dict)  # To make in the working folder.


@dataclass(frozen=True)
class Catch:
    findings: list[tuple[float, bytes]]  # Each after so many seconds, the earliest first.
    inputs: int  # How many the fuzzers have run.
    stats: dict[str, str]  # Those of the main instance of AFL++, and of the runtime if it has any.

    @property
    def saved(self) -> list[bytes]:
        return [data for _, data in self.findings]


def hunt(fuzzers: list[Fuzzer], seconds: int) -> Catch:
    """Run the fuzzers side by side. Call it in a new worker, which loses its privileges."""
    processes.adopt_orphans()
    with confined_in_memory() as scratch:
        folders = [scratch / str(index) for index in range(len(fuzzers))]
        began = time.time()
        try:
            started = [_start(*pair) for pair in zip(fuzzers, folders, strict=True)]
            time.sleep(seconds)
            for fuzzer, process, folder in zip(fuzzers, started, folders, strict=True):
                _stop(fuzzer, process, folder)
            for process in started:
                process.wait(GRACE_SECONDS)
        finally:
            processes.end_children()
        timed = ((path.stat().st_mtime - began, path) for path in _findings(scratch))
        findings = sorted((when, path.read_bytes()) for when, path in timed if when <= seconds)
        stats = [*scratch.glob("0/out/default/fuzzer_stats"), *scratch.glob("0/stats")]
        merged = {key: value for path in stats for key, value in read_stats(path).items()}
        return Catch(findings, sum(map(_inputs_run, folders)), merged)


def _start(fuzzer: Fuzzer, folder: Path) -> "subprocess.Popen[bytes]":
    (folder / "out").mkdir(parents=True)
    for name, target in fuzzer.links.items():
        (folder / name).symlink_to(target)
    os.sched_setaffinity(0, fuzzer.cores)
    with (folder / "log").open("w") as log:
        return subprocess.Popen(
            fuzzer.words,
            cwd=folder,
            env=os.environ | AFL_ENV | fuzzer.variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )


def _stop(fuzzer: Fuzzer, process: "subprocess.Popen[bytes]", folder: Path) -> None:
    if process.poll() is not None:
        tail = "\n".join(_log(folder).splitlines()[-12:])
        raise SetupError(f"{process.args!r} ended early:\n{tail}")
    if fuzzer.program not in map(processes.executable, _family(process.pid)):
        raise SetupError(f"{process.args!r} does not run {fuzzer.program}")
    process.send_signal(signal.SIGTERM)


def _family(pid: int) -> list[int]:
    return [pid, *processes.live_below(pid)]


def _findings(scratch: Path) -> Iterator[Path]:
    """Yield what AFL++, libFuzzer and rettoken's runtime have saved as a crash."""
    for pattern in (
        "out/*/crashes/id:*",
        "out/*/crashes/crash-*",
        "crash-*",
        "out/reports/*.input",
    ):
        yield from scratch.glob(f"*/{pattern}")


def _inputs_run(folder: Path) -> int:
    """Take the last count of rettoken's or libFuzzer's status line, or else that of AFL++."""
    total = sum(int(read_stats(path)["execs_done"]) for path in folder.glob("out/*/fuzzer_stats"))
    for log in folder.glob("out/*libfuzzer*.log"):
        total += sum(map(_last_count, log.read_text(errors="replace").split("INFO: Seed:")))
    return total or _last_count(_log(folder))


def _last_count(log: str) -> int:
    counts = re.findall(r"^(?:#|stat::number_of_executed_units: )(\d+)(?:[\t:]|$)", log, re.M)
    return max(map(int, counts), default=0)


def _log(folder: Path) -> str:
    return (folder / "log").read_text(errors="replace")
