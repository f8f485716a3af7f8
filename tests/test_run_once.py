"""Each input is run once, and that run's verdict is the one that the fuzzer gets."""

import re
import signal
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import PROGRAMS, Builder

executors = pytest.mark.parametrize("executor", ["fork", "auto"])
INTERRUPTIONS = re.findall(r"^  CASE\((\w+)\)", (PROGRAMS / "interrupted.c").read_text(), re.M)


def serve(program: Path, folder: Path, executor: str = "auto") -> Fuzzer:
    options = f"executor={executor}:stats=stats"
    return Fuzzer([program, "@@"], folder, options=options, shared_input=True)


def reasons(folder: Path) -> dict[str, int]:
    """Why runs were not reset. Together the reasons must account for all of those runs."""
    stats = read_stats(folder / "stats")
    prefix = "not_reset_"
    found = {key.removeprefix(prefix): int(stats[key]) for key in stats if key.startswith(prefix)}
    assert sum(found.values()) == int(stats["executions"]) - int(stats["resets"]), stats
    return found


@executors
def test_error_after_a_file_was_created(build: Builder, tmp_path: Path, executor: str) -> None:
    with serve(build("once.c"), tmp_path, executor) as fuzzer:
        statuses = [fuzzer.run(data).status for data in (b"a", b"X1", b"X2", b"X1")]
    assert statuses == [0, signal.SIGABRT, signal.SIGABRT, 0]


@pytest.mark.parametrize("executor", ["fork", "auto", "reset"])
def test_error_after_the_input_was_edited(build: Builder, tmp_path: Path, executor: str) -> None:
    with serve(build("edits_input.c"), tmp_path, executor) as fuzzer:
        assert [fuzzer.run(data).status for data in (b"a", b"X", b"x")] == [0, signal.SIGABRT, 0]


@executors
def test_error_late_in_the_timeout(build: Builder, tmp_path: Path, executor: str) -> None:
    """The run takes more than half of the timeout."""
    with serve(build("once.c"), tmp_path, executor) as fuzzer:
        assert fuzzer.run(b"a").status == 0
        assert fuzzer.run(b"L", timeout=2.35).signal == signal.SIGABRT


@executors
def test_error_by_chance(build: Builder, tmp_path: Path, executor: str) -> None:
    """One run in twenty has it. The bounds are six standard deviations."""
    with serve(build("by_chance.c"), tmp_path, executor) as fuzzer:
        assert 42 <= sum(fuzzer.run(b"X").crashed for _ in range(2000)) <= 158


@executors
def test_temporary_file_is_no_crash(build: Builder, tmp_path: Path, executor: str) -> None:
    with serve(build("once.c"), tmp_path, executor) as fuzzer:
        assert not any(fuzzer.run(b"T").status for _ in range(200))
    assert reasons(tmp_path) == ({"option": 200} if executor == "fork" else {})


@executors
def test_effects_happen_once(build: Builder, tmp_path: Path, executor: str) -> None:
    inputs = [b"A"] * 300 + [b"S", b"C", b"A"] * 5
    with serve(build("once.c"), tmp_path, executor) as fuzzer:
        assert sum(fuzzer.run(data).crashed for data in inputs) == 5
    assert (tmp_path / "log").stat().st_size == len(inputs)


def test_every_run_that_is_not_reset_has_a_reason(build: Builder, tmp_path: Path) -> None:
    program = build("once.c")
    with serve(program, tmp_path) as fuzzer:
        for data in (b"a", b"S", b"a", b"K", b"K", b"a"):
            fuzzer.run(data)
        assert fuzzer.run(b"H", timeout=0.1).timed_out
    assert reasons(tmp_path) == {"setsid": 1, "crash": 2, "timeout": 1}
    assert f"setsid from {program}+0x" in read_stats(tmp_path / "stats")["first_setsid"]


def test_audit_finds_a_real_difference(build: Builder, tmp_path: Path) -> None:
    with serve(build("once.c"), tmp_path) as fuzzer:
        codes = [fuzzer.run(b"D").exit_code for _ in range(2000)]
    assert codes[0] == 1 and not any(codes[-500:])
    assert reasons(tmp_path)["audit"] == 3
    assert "differ from forked" in read_stats(tmp_path / "stats")["fallback"]


def test_error_in_an_audit_counts(build: Builder, tmp_path: Path) -> None:
    with serve(build("once.c"), tmp_path) as fuzzer:
        assert any(fuzzer.run(b"F").signal == signal.SIGABRT for _ in range(2000))
    assert reasons(tmp_path) == {"audit": 1}


def test_arc4random_runs_by_reset(build: Builder, tmp_path: Path) -> None:
    with serve(build("once.c"), tmp_path) as fuzzer:
        outputs = [fuzzer.run(b"R").output for _ in range(100)]
    if not any(outputs):
        pytest.skip("this glibc has no arc4random")
    assert len(set(outputs)) == len(outputs) and reasons(tmp_path) == {}


@pytest.mark.parametrize("executor", ["fork", "reset"])
@pytest.mark.parametrize("name", INTERRUPTIONS)
def test_calls_that_end_unusually(build: Builder, tmp_path: Path, name: str, executor: str) -> None:
    """A runner's first run traps its calls, and later ones take the patched way."""
    with serve(build("interrupted.c", "-w"), tmp_path, executor) as fuzzer:
        results = [fuzzer.run(data.encode()) for data in [name, "restarts", "many_threads"] * 4]
    assert [(result.status, result.output) for result in results] == [(0, b"")] * len(results)
    assert "unseen_exit" not in reasons(tmp_path)
