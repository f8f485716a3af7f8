"""Running `rettoken fuzz` in the current folder, from `seeds` into `out`."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from support import TIMEOUT, Outcome, Tools, run
from triaging import Bug

# A number of runs ends these campaigns, so they find the same on any machine.
BRIEF = ["-s", 1, "-t", 5000, "-E", 50]


def fuzz(tools: Tools, *words: object, **env: object) -> Outcome:
    return run(tools.loader, "fuzz", "-i", "seeds", "-o", "out", *words, env=env)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def fuzz_until(
    tools: Tools,
    condition: Callable[[], object],
    *words: object,
    env: Mapping[str, str] | None = None,
) -> Outcome:
    """Ends the campaign with Ctrl-C once the condition holds."""
    command = [str(word) for word in (tools.loader, "fuzz", "-iseeds", "-oout", *words)]
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            command, env={**os.environ, **(env or {})}, stdout=subprocess.PIPE, stderr=errors
        ) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or condition())
            process.send_signal(signal.SIGINT)
            summary = process.communicate(timeout=TIMEOUT)[0]
        finally:
            process.kill()
        errors.seek(0)
        return Outcome(process.returncode, summary.decode(), errors.read())


def contents(pattern: str) -> set[bytes]:
    """Of the files in `out` that match. A running fuzzer may remove one at any time."""
    found = set()
    for path in Path("out").glob(pattern):
        try:
            found.add(path.read_bytes())
        except (FileNotFoundError, IsADirectoryError):
            continue
    return found


def bugs_found() -> list[Bug]:
    """Those of the closing triage."""
    bugs: list[Bug] = json.loads(Path("out/triage/bugs.json").read_text())
    return bugs


def afl_options(instance: str = "default") -> str:
    """An instance's command line, without its quotes."""
    return Path("out", instance, "fuzzer_setup").read_text().splitlines()[-1].replace("'", "")
