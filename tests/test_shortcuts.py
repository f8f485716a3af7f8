"""What a runner does to save time must not show: shortcuts, pids sent ahead, resets of crashes."""

import os
import random
import resource
import signal
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import Builder

transports = pytest.mark.parametrize("futex", [False, True], ids=["pipes", "futex"])
inputs_by = pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
without_cores = pytest.mark.skipif(
    resource.getrlimit(resource.RLIMIT_CORE)[0] != 0, reason="a crash that dumps core is not reset"
)


def serve(command: list[Path | str], folder: Path, executor: str = "reset", **more) -> Fuzzer:
    options = f"executor={executor}:stats=stats"
    return Fuzzer(command, folder, options=options, shared_input=True, generation="new", **more)


@inputs_by
def test_calls_answer_as_in_a_fork(build: Builder, tmp_path: Path, arguments: list[str]) -> None:
    dice = random.Random(1)
    scripts = [dice.randbytes(dice.choice([9, 30, 120, 300])) for _ in range(1500)]
    traces = {}
    for executor in ("fork", "reset"):
        folder = tmp_path / executor
        command = [build("scripted_reads.c"), "trace", *arguments]
        with serve(command, folder, executor, capture="null") as fuzzer:
            traces[executor] = [
                (fuzzer.run(script).status, (folder / "trace").read_bytes()) for script in scripts
            ]
    for script, forked, reset in zip(scripts, traces["fork"], traces["reset"], strict=True):
        assert forked[0] == 0 and forked == reset, script
    assert int(read_stats(tmp_path / "reset/stats")["resets"]) > 1200


def test_buffered_files_are_as_in_a_fork(build: Builder, tmp_path: Path) -> None:
    dice = random.Random(1)
    scripts = [dice.randbytes(dice.choice([60, 300, 600])) for _ in range(800)]
    results = {}
    for executor in ("fork", "reset"):
        folder = tmp_path / executor
        with serve([build("scripted_writes.c"), "@@"], folder, executor) as fuzzer:
            results[executor] = [
                (
                    (result := fuzzer.run(script)).crashed or result.output,
                    [hash((folder / name).read_bytes()) for name in ("a", "b", "kept")],
                )
                for script in scripts
            ]
    for script, forked, reset in zip(scripts, results["fork"], results["reset"], strict=True):
        assert forked[0] and forked == reset, script
    assert int(read_stats(tmp_path / "reset/stats")["resets"]) > 700


def test_input_file_is_written_only_when_needed(build: Builder, tmp_path: Path) -> None:
    read, duplicate = b"\x03\0\x05", b"\x0f\0\0"
    with serve([build("scripted_reads.c"), "trace", "@@"], tmp_path, capture="null") as fuzzer:
        fuzzer.run(read)
        fuzzer.run(read * 2)
        assert fuzzer.input_path.read_bytes() == read
        fuzzer.run(duplicate)
        assert fuzzer.input_path.read_bytes() == duplicate


@without_cores
@transports
@inputs_by
def test_crashes_keep_their_runner(
    build: Builder, tmp_path: Path, arguments: list[str], futex: bool
) -> None:
    env = {"ASAN_OPTIONS": "handle_segv=1:handle_abort=1:symbolize=0"}
    with serve([build("target.c"), *arguments], tmp_path, env=env, futex=futex) as fuzzer:
        expected = fuzzer.run(b"abc")
        for data in [b"!", b"A", b"F", b"N", b"U"] * 20:
            result = fuzzer.run(data)
            assert result.signal == signal.SIGABRT and b"SUMMARY" in result.output
            assert fuzzer.run(b"abc") == expected
        assert fuzzer.run(b"P", timeout=0.7).signal == signal.SIGKILL  # no report's timer is left
    assert read_stats(tmp_path / "stats")["runners"] == "1"


@transports
@pytest.mark.parametrize("executor", ["fork", "reset", "auto"])
def test_statuses_and_timeouts(build: Builder, tmp_path: Path, executor: str, futex: bool) -> None:
    """Runs end in every way, and some timeouts strike just as they do."""
    dice = random.Random(2)
    with serve([build("target.c")], tmp_path, executor, futex=futex) as fuzzer:
        assert fuzzer.uses_futex == futex
        expected = fuzzer.run(b"abc")
        for _ in range(120):
            hurried = fuzzer.run(dice.choice([b"abc", b"X", b"!"]), timeout=dice.random() * 3e-4)
            assert hurried.status in (0, 8 << 8, signal.SIGABRT, signal.SIGKILL)
            if dice.random() < 0.3:
                assert fuzzer.run(b"P", timeout=0.002).signal == signal.SIGKILL
            assert fuzzer.run(b"!").signal == signal.SIGABRT
            assert fuzzer.run(b"abc") == expected


def test_hang_after_a_late_kill(build: Builder, tmp_path: Path) -> None:
    """The next run's pid is in the pipe already when the fuzzer kills that of the last."""
    with serve([build("target.c")], tmp_path) as fuzzer:
        for _ in range(10):
            for _ in range(3):
                last = fuzzer.run(b"abc")
            os.kill(last.pid, signal.SIGKILL)
            fuzzer.was_killed = True
            assert fuzzer.run(b"R7").exit_code == 7
            assert fuzzer.run(b"P", timeout=0.01).signal == signal.SIGKILL


def test_exit_code_passes_the_futex_if_it_counts(build: Builder, tmp_path: Path) -> None:
    env = {"AFL_CRASH_EXITCODE": "7"}
    with serve([build("target.c")], tmp_path, futex=True, env=env) as fuzzer:
        assert [fuzzer.run(b"R7").exit_code for _ in range(9)] == [7] * 9


def test_server_ends_with_a_fuzzer_that_uses_the_futex(build: Builder, tmp_path: Path) -> None:
    with serve([build("target.c")], tmp_path, futex=True) as fuzzer:
        assert any(fuzzer.run(b"R7").status == 0 for _ in range(200))  # it went by the futex
        fuzzer.leave()
        assert fuzzer.server.wait(30) == 0
