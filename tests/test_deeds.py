"""What threads, children and changes to files cost a run, and how often its input is run."""

import ctypes
import os
import re
import struct
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import PROGRAMS, Builder

EFFECTS = re.findall(r"^  EFFECT\((\w+),", (PROGRAMS / "deeds.c").read_text(), re.M)
IN_CLOSE_NOWRITE, IN_OPEN = 0x10, 0x20


def serve(
    build: Builder, folder: Path, inputs: list[str]
) -> tuple[list[int | None], int, dict[str, str]]:
    """Return each input's exit code, how often the program's code has run, and the statistics."""
    for name in ("witness", "file"):
        (folder / name).write_text("text")
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK), "rb", buffering=0) as events:
        # The kernel would merge two openings that no closing stands between.
        mask = IN_OPEN | IN_CLOSE_NOWRITE
        if libc.inotify_add_watch(events.fileno(), bytes(folder / "witness"), mask) < 0:
            pytest.skip("inotify cannot watch a file here")
        command: list[str | Path] = [build("deeds.c", "-w"), "@@"]
        # Output to a file would be an effect, and so prevent every audit.
        with Fuzzer(command, folder, options="stats=stats", capture="null") as fuzzer:
            codes = [fuzzer.run(name.encode()).exit_code for name in inputs]
        runs = sum(event[1] == IN_OPEN for event in struct.iter_unpack("4I", events.readall()))
    return codes, runs, read_stats(folder / "stats")


def test_joined_threads_cost_nothing(build: Builder, tmp_path: Path) -> None:
    codes, runs, stats = serve(build, tmp_path, ["joins"] * 20)
    assert codes == [0] * 20 and runs == 20
    assert (stats["resets"], stats["runners"]) == ("20", "1"), stats


@pytest.mark.parametrize(
    ("deed", "reason"),
    [
        ("leaves_thread", "threads"),
        ("forks", "clone"),
        ("uses_shell", "clone3?"),
        ("executes", "execve"),
    ],
)
def test_only_the_runner_is_lost(build: Builder, tmp_path: Path, deed: str, reason: str) -> None:
    codes, runs, stats = serve(build, tmp_path, ["nothing", deed, "nothing"] * 5)
    assert codes == [0, 7, 0] * 5 and runs == 15
    assert (stats["resets"], stats["runners"], stats["executor"]) == ("10", "6", "reset"), stats
    assert [stats[key] for key in stats if re.fullmatch(f"not_reset_{reason}", key)] == ["5"]


def test_only_an_audit_runs_an_input_twice(build: Builder, tmp_path: Path) -> None:
    codes, runs, stats = serve(build, tmp_path, ["nothing", "appends"] * 300)
    assert codes == [0] * 600 and int(stats["audits"]) > 0
    assert runs == 600 + int(stats["audits"])
    assert (tmp_path / "file").read_text() == "text" + "x" * 300


@pytest.mark.parametrize("effect", EFFECTS)
def test_a_run_with_effects_is_not_audited(build: Builder, tmp_path: Path, effect: str) -> None:
    codes, runs, stats = serve(build, tmp_path, [effect] * 150)
    assert codes == [0] * 150 and runs == 150
    assert (stats["resets"], stats["audits"]) == ("150", "0"), stats
