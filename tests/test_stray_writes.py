"""A stray write hits something, and no run can damage the server or a later run."""

import random
import signal
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import Builder, run

KB, MB, GB = 1 << 10, 1 << 20, 1 << 30
OBJECTS = ["small", "large", "arena", "huge", "stack"]
FAULTS = (signal.SIGSEGV, signal.SIGABRT)
UNSUPPORTED = 77

executors = pytest.mark.parametrize("executor", ["fork", "auto"])


def serve(program: Path, folder: Path, executor: str) -> Fuzzer:
    options = f"executor={executor}:stats=stats"
    return Fuzzer([program, "@@"], folder, options=options, shared_input=True)


def count(folder: Path, key: str) -> int:
    return int(read_stats(folder / "stats")[key])


@executors
def test_far_writes_crash_and_leave_no_trace(build: Builder, tmp_path: Path, executor: str) -> None:
    with serve(build("far_write.c"), tmp_path, executor) as fuzzer:
        for stray in (b"W", b"S"):
            assert fuzzer.run(b"a").exit_code == 0
            assert fuzzer.run(stray).signal == signal.SIGSEGV
            assert fuzzer.run(b"C").exit_code == 0
            assert fuzzer.run(b"N").signal == signal.SIGABRT


@executors
def test_overflow_of_a_mapping_spares_the_server(
    build: Builder, tmp_path: Path, executor: str
) -> None:
    for _ in range(4):  # the kernel lays out each start differently
        with serve(build("mapping_overflow.c"), tmp_path, executor) as fuzzer:
            first = fuzzer.run(b"a")
            assert first.exit_code == 0
            fuzzer.run(b"E")  # what it hits is the run's own
            assert fuzzer.run(b"a") == first
            assert fuzzer.run(b"R").signal == signal.SIGSEGV
            assert fuzzer.run(b"a") == first


@executors
def test_shared_mappings_are_out_of_reach(build: Builder, tmp_path: Path, executor: str) -> None:
    program = build("stray.c")
    with serve(program, tmp_path, executor) as fuzzer:
        assert fuzzer.run(b"use small").exit_code == 0
        lines = Path(f"/proc/{fuzzer.server.pid}/maps").read_text().splitlines()
    rows = [(*(int(end, 16) for end in line.split()[0].split("-")), line) for line in lines]
    image = [start for start, _, line in rows if line.endswith(str(program))]
    # The program's counters are a view of the coverage map.
    shared = [row for row in rows if " rw-s " in row[2] and not image[0] < row[0] < image[-1] + MB]
    assert sum("SYSV" in line for _, _, line in shared) == 2 < len(shared)
    for start, end, line in shared:
        assert end < image[0] - 14 * GB, line
        assert not any(other[1] == start or other[0] == end for other in rows), line


@executors
@pytest.mark.parametrize("name", OBJECTS)
def test_writes_at_random_distances(
    build: Builder, tmp_path: Path, executor: str, name: str
) -> None:
    rng = random.Random(f"{executor} {name}")
    strays = 0
    with serve(build("stray.c"), tmp_path, executor) as fuzzer:
        later = {data: fuzzer.run(data) for data in (b"look", b"use small", b"bug small")}
        assert [later[b"look"].exit_code, later[b"use small"].exit_code] == [0, 0]
        assert later[b"bug small"].signal == signal.SIGABRT
        for _ in range(24):
            distance = rng.choice([-1, 1]) * int(2 ** rng.uniform(rng.choice([4, 16, 26]), 32))
            action = rng.choice(["write", "write", "unchecked"])
            data = f"{action} {name} {distance}"
            result = fuzzer.run(data.encode())
            assert result.output[:6] in (b"given\n", b"stray\n"), data
            if action == "write" and result.output.startswith(b"stray"):
                assert result.signal in FAULTS, data
                strays += 1
            for again, before in later.items():
                after = fuzzer.run(again)
                assert (after.status, after.map) == (before.status, before.map), data
    assert strays >= 3
    assert (count(tmp_path, "resets") > 0) == (executor == "auto")


@pytest.mark.parametrize("mode", ["token", "shadow", "tree"])
def test_a_runner_leaves_nothing_open(build: Builder, tmp_path: Path, mode: str) -> None:
    """What one run has opened is closed or poisoned in the next, whatever was written there."""
    cases = [("arena", "small", 64 * KB), ("arena", "small", 2 * MB), ("large", "small", 8 * MB)]
    cases += [("large", "large", 103 * KB), ("huge", "large", 70 * MB)]
    with serve(build("stray.c", mode=mode), tmp_path, "reset") as fuzzer:
        for used, name, distance in cases:
            assert fuzzer.run(f"use {used}".encode()).exit_code == 0
            fuzzer.run(f"unchecked {name} {distance | 7}".encode())  # at a token's mark
            assert fuzzer.run(f"write {name} {distance | 7}".encode()).signal in FAULTS
    assert count(tmp_path, "resets") >= len(cases)


def test_a_runner_closes_slack_that_runs_no_longer_use(build: Builder, tmp_path: Path) -> None:
    with serve(build("stray.c"), tmp_path, "reset") as fuzzer:
        first = fuzzer.run(b"look")
        for _ in range(2):
            for _ in range(4):
                assert fuzzer.run(b"use small").exit_code == 0
            assert fuzzer.run(b"look") == first and first.exit_code == 0
        for _ in range(4):
            assert fuzzer.run(b"use small").exit_code == 0
        assert fuzzer.run(f"unchecked small {MB}".encode()).signal == signal.SIGSEGV


@pytest.mark.parametrize("mode", ["token", "shadow"])
@pytest.mark.parametrize(
    "data, kind",
    [
        (f"write small {16 * KB}", "heap-buffer-overflow"),
        (f"write small {MB}", "SEGV"),
        (f"write small {-64 * KB}", "SEGV"),
        (f"write large {103 * KB}", "heap-buffer-overflow"),
        (f"write large {108 * KB}", "SEGV"),
        (f"write stack {128 * KB}", "SEGV"),
        (f"free small {16 * KB}", "bad-free"),
        (f"free small {MB}", "bad-free"),
        (f"free large {GB}", "bad-free"),
    ],
)
def test_reports(build: Builder, tmp_path: Path, mode: str, data: str, kind: str) -> None:
    (tmp_path / "input").write_text(data)
    env = {"RETTOKEN_OPTIONS": "symbolize=0:detect_stack_use_after_return=0"}
    run(build("stray.c", mode=mode), tmp_path / "input", env=env).assert_reports(kind)


def special_pages(build: Builder, folder: Path, kind: str) -> Path:
    """The harness, after a run by hand that ends with a check for leaks."""
    program = build("special_pages.c", "-fsanitize=fuzzer")
    (folder / "input").write_text("a")
    outcome = run(program, folder / "input", env={"KIND": kind, "ASAN_OPTIONS": "detect_leaks=1"})
    if outcome.status == UNSUPPORTED:
        pytest.skip(f"this kernel has no memory of the kind {kind}")
    assert outcome.status == 0, outcome.stderr
    return program


@pytest.mark.parametrize("executor", ["fork", "reset", "auto"])
@pytest.mark.parametrize("kind", ["guard", "heap-guard"])
def test_guard_pages(build: Builder, tmp_path: Path, kind: str, executor: str) -> None:
    program, options = special_pages(build, tmp_path, kind), f"executor={executor}:stats=stats"
    with Fuzzer([program], tmp_path, options=options, env={"KIND": kind}) as fuzzer:
        for _ in range(2):
            assert [fuzzer.run(b"L").output for _ in range(3)] == [b"kept\n"] * 3
            assert fuzzer.run(b"T").signal == signal.SIGSEGV
    assert count(tmp_path, {"fork": "forks", "reset": "resets", "auto": "loop_runs"}[executor]) >= 4


@pytest.mark.parametrize("executor", ["fork", "reset"])
@pytest.mark.parametrize(
    "kind, seen", [("wiped", b"zero\n"), ("droppable", b"zero\n"), ("withheld", b"absent zero\n")]
)
def test_mappings_that_a_fork_treats_specially(
    build: Builder, tmp_path: Path, kind: str, seen: bytes, executor: str
) -> None:
    program, options = special_pages(build, tmp_path, kind), f"executor={executor}:stats=stats"
    with Fuzzer([program], tmp_path, options=options, env={"KIND": kind}) as fuzzer:
        results = [fuzzer.run(b"L") for _ in range(6)]
    assert [(result.exit_code, result.output) for result in results] == [(0, seen)] * 6
    assert count(tmp_path, f"{executor}s") >= 4


def test_a_string_at_the_end_of_the_nursery_is_an_overflow(build: Builder) -> None:
    env = {"RETTOKEN_OPTIONS": "symbolize=0"}
    run(build("last_string.c"), env=env).assert_reports("heap-buffer-overflow")
