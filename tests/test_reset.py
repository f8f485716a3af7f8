"""Whatever the executor, every input runs as if in a fresh process."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import PATIENCE, Capture, Fuzzer, Result
from support import PROGRAMS, TESTS, Builder, run

ROWS = re.findall(r"^(UNDONE|STATE)\((\w+),", (PROGRAMS / "state.def").read_text(), re.M)
STATES = [name for _, name in ROWS]
UNDONE = [name for form, name in ROWS if form == "UNDONE"]
NEED_SIGNALS = ["one_shot_handler", "pending"]
NEED_AN_EXECUTOR = ["atexit", "heap_leaked", "heap_grown", "heap_huge"]  # to become visible
SKIPPED = 77

CALLS = re.findall(r"^CALL\((\w+),", (PROGRAMS / "state.def").read_text(), re.M)
TABLE = TESTS.parent / "preload/executor/syscalls/table.def"
RETIRING_RULES = ("irreversible", "needs_bare_process", "arch_prctl")
CALLS_WITHOUT_A_ROW = {
    "exit_group": "ends every run",
    "fork": "retires the runner; see the state zombie",
    "vfork": "retires the runner; see the state vfork",
    "clone": "is libc's way to start a thread only where clone3 is missing",
    "set_tid_address": "would keep libc from joining the thread",
    "sync": "waits for all of the machine's disks",
}
# What a kernel, a file system or a container's filter may lack.
UNSUPPORTED = ("ENOSYS", "EOPNOTSUPP", "EPERM")

ENDINGS = [bytes([letter]) for letter in b"!ADEFGKLNOQSTUX"] + [b"R23", b"R86", b"R255"]


def campaign(
    command: list[str | Path], folder: Path, options: str, inputs: list[bytes], **env: str
) -> tuple[list[Result], dict[str, str]]:
    """Run inputs through one server; return their results and its final statistics."""
    with Fuzzer(command, folder, options=f"{options}:stats=stats", env=env) as fuzzer:
        results = [fuzzer.run(data) for data in inputs]
    return results, read_stats(folder / "stats")


def state_program(build: Builder) -> Path:
    return build("state.c", "-w", "-lm")


def eventually(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE / 4
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return bool(condition())


def processes_of(program: Path) -> list[Path]:
    """The /proc folders of the live processes that run a test's own copy of a program."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if (folder / "exe").readlink() == program:
                found.append(folder)
        except OSError:
            continue
    return found


@pytest.mark.parametrize("snapshot", ["input", "start"])
@pytest.mark.parametrize("name", STATES)
def test_state_is_not_inherited(build: Builder, tmp_path: Path, name: str, snapshot: str) -> None:
    command: list[str | Path] = [state_program(build), "@@"]
    inputs = [f"{sign}{name}".encode() for sign in "?+?++!?!+?"]
    env = {"WITH_SIGNALS": "1"} if name in NEED_SIGNALS else {}
    results = {}
    for executor in ("fork", "reset", "auto"):
        options = f"executor={executor}:snapshot={snapshot}"
        results[executor], _ = campaign(command, tmp_path, options, inputs, **env)
        statuses = [result.status for result in results[executor]]
        if SKIPPED << 8 in statuses:
            pytest.skip("this state cannot be made here")
        assert not any(statuses), f"{executor}: {statuses}"
        assert results[executor] == results["fork"], executor


@pytest.mark.parametrize("name", [name for name in STATES if name not in NEED_AN_EXECUTOR])
def test_the_probe_would_notice(build: Builder, tmp_path: Path, name: str) -> None:
    """Guards the test above: checked again in the same process, the state is found changed."""
    (tmp_path / "input").write_text(f"2{name}")
    env = {"RETTOKEN_OPTIONS": "symbolize=0", "WITH_SIGNALS": 1}
    script = '"$0" input; exit $?'  # not as the leader of a process group
    assert run("sh", "-c", script, state_program(build), env=env, cwd=tmp_path).status != 0


@pytest.mark.parametrize("executor", ["reset", "auto"])
def test_states_in_random_order(build: Builder, tmp_path: Path, executor: str) -> None:
    command: list[str | Path] = [state_program(build), "@@"]
    names = UNDONE * 8 + [name for name in STATES if name not in NEED_SIGNALS]
    inputs = [f"{sign}{name}".encode() for name in names for sign in "+?"]
    distinct = sorted(set(inputs))
    expected, _ = campaign(command, tmp_path, "executor=fork", distinct)
    random.Random(executor).shuffle(inputs)
    results, _ = campaign(command, tmp_path, f"executor={executor}", inputs)
    pairs = zip(inputs, results, strict=True)
    assert not [data for data, result in pairs if result != expected[distinct.index(data)]]


@pytest.mark.parametrize("name", UNDONE)
def test_ordinary_state_costs_no_fork(build: Builder, tmp_path: Path, name: str) -> None:
    inputs = [f"+{name}".encode()] * 40
    _, stats = campaign([state_program(build), "@@"], tmp_path, "executor=reset", inputs)
    assert int(stats["resets"]) >= 30 and int(stats["forks"]) <= 10, stats


def test_every_allowed_call_has_a_row() -> None:
    rows = re.findall(r"^SYSCALL\((\w+), (\w+)\)", TABLE.read_text(), re.M)
    allowed = [name for name, rule in rows if rule not in RETIRING_RULES]
    assert sorted(allowed) == sorted([*CALLS, *CALLS_WITHOUT_A_ROW])


def test_all_calls_in_every_run(build: Builder, tmp_path: Path) -> None:
    command: list[str | Path] = [build("all_calls.c", "-w"), "@@"]
    [expected], _ = campaign(command, tmp_path, "executor=fork", [b"all"])
    files = sorted(path.name for path in (tmp_path / "work").iterdir())
    found, *failures, left = expected.output.decode().splitlines()
    assert expected.status == 0 and not [
        line for line in failures if not line.endswith(UNSUPPORTED)
    ]
    # Guards the comparison: the program does see what its calls leave behind.
    unchanged = {word.split("=")[0] for word in set(found.split()) & set(left.split())}
    assert unchanged <= {"priority", "cores"}, left

    results, stats = campaign(command, tmp_path, "executor=auto", [b"all"] * 40)
    assert (stats["resets"], stats["runners"]) == ("40", "1"), stats
    assert {(result.status, result.output) for result in results} == {(0, expected.output)}
    assert sorted(path.name for path in (tmp_path / "work").iterdir()) == files


def test_each_call_as_the_last_of_its_run(build: Builder, tmp_path: Path) -> None:
    """No later call can then hide what it has left."""
    command: list[str | Path] = [build("all_calls.c", "-w"), "@@"]
    inputs = [name.encode() for name in [*CALLS, CALLS[0]]]
    expected, _ = campaign(command, tmp_path, "executor=fork", inputs)
    results, stats = campaign(command, tmp_path, "executor=reset", inputs)
    for data, result, wanted in zip(inputs, results, expected, strict=True):
        assert (result.status, result.output) == (0, wanted.output), data
    assert int(stats["resets"]) == len(inputs), stats


@pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
@pytest.mark.parametrize("executor", ["reset", "auto"])
def test_endings_match_fork(
    build: Builder, tmp_path: Path, executor: str, arguments: list[str]
) -> None:
    def essence(result: Result) -> tuple[int, bytes, dict[int, int]]:
        """A report holds addresses and a pid, and a stack overflow's depth varies."""
        if result.output.startswith(b"O"):
            return result.status, b"", {}
        return result.status, b"" if result.signal else result.output, result.edges

    command: list[str | Path] = [build("target.c"), *arguments]
    inputs = [data for ending in ENDINGS for data in (b"abc", b"12", ending)] + [b"abc"]
    expected, _ = campaign(command, tmp_path, "executor=fork", inputs)
    results, _ = campaign(command, tmp_path, f"executor={executor}", inputs)
    for data, result, wanted in zip(inputs, results, expected, strict=True):
        assert essence(result) == essence(wanted), data
    codes = {data: result.exit_code for data, result in zip(inputs, results, strict=True)}
    assert [codes[bytes([letter])] for letter in b"ELGQSX"] == [3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize("capture", ["file", "pipe", "null"])
def test_random_inputs_match_fork_in_any_order(
    build: Builder, tmp_path: Path, capture: Capture
) -> None:
    rng = random.Random(1)
    inputs = [bytes(rng.choices(b"abc019 \xf7\0", k=rng.randrange(99))) for _ in range(300)]
    command: list[str | Path] = [build("target.c"), "@@"]
    with Fuzzer(command, tmp_path, options="executor=fork", capture=capture) as fuzzer:
        expected = {data: fuzzer.run(data) for data in inputs}
    with Fuzzer(command, tmp_path, options="executor=reset", capture=capture) as fuzzer:
        for data in inputs + rng.sample(inputs, len(inputs)):
            assert fuzzer.run(data) == expected[data], data


@pytest.mark.parametrize("executor", ["fork", "reset"])
def test_helpers_killed_between_runs(build: Builder, tmp_path: Path, executor: str) -> None:
    program = Path(shutil.copy(build("target.c"), tmp_path)).resolve()
    with Fuzzer([program], tmp_path, options=f"executor={executor}") as fuzzer:
        expected = fuzzer.run(b"abc")
        for _ in range(3):
            assert fuzzer.run(b"abc") == expected
            announced = Path(f"/proc/{fuzzer.run(b'abc').pid}")
            if announced in processes_of(program):
                os.kill(int(announced.name), signal.SIGKILL)
            assert eventually(lambda gone=announced: gone not in processes_of(program))
            assert fuzzer.run(b"abc").status in (0, signal.SIGKILL)
        assert fuzzer.run(b"abc") == expected


@pytest.mark.parametrize("executor", ["fork", "reset", "auto"])
def test_statistics(build: Builder, tmp_path: Path, executor: str) -> None:
    inputs = [b"abc"] * 200
    _, stats = campaign([build("target.c"), "@@"], tmp_path, f"executor={executor}", inputs)
    fixed = [stats[key] for key in ("executions", "mode", "mode_switches", "fallback")]
    assert fixed == ["200", "token", "0", "none"] and stats["snapshot"], stats
    if executor == "fork":
        assert int(stats["resets"]) == 0 and int(stats["forks"]) >= 200, stats
    else:
        assert int(stats["resets"]) > 100 > int(stats["forks"]), stats


def test_statistics_are_refreshed_while_fuzzing(build: Builder, tmp_path: Path) -> None:
    path = tmp_path / "stats"
    with Fuzzer([build("target.c")], tmp_path, options=f"stats={path}") as fuzzer:

        def refreshed() -> bool:
            for _ in range(50):
                fuzzer.run(b"abc")
            return path.exists() and int(read_stats(path).get("executions", 0)) > 50

        assert eventually(refreshed)


def test_auto_falls_back_and_says_why(build: Builder, tmp_path: Path) -> None:
    inputs = [b"+thread_running"] * 600
    results, stats = campaign([state_program(build), "@@"], tmp_path, "executor=auto", inputs)
    assert not any(result.status for result in results)
    assert stats["fallback"] not in ("", "none"), stats


def test_memory_and_descriptors_stay_flat(build: Builder, tmp_path: Path) -> None:
    program = Path(shutil.copy(state_program(build), tmp_path)).resolve()

    def usage_after_runs() -> list[int]:
        for name in ["heap_leaked", "open", "new_mapping", "setenv"] * 400:
            assert fuzzer.run(f"+{name}".encode()).status == 0
        folders = processes_of(program)
        pages = max(int((folder / "statm").read_text().split()[1]) for folder in folders)
        return [pages, max(len(os.listdir(folder / "fd")) for folder in folders), len(folders)]

    with Fuzzer([program, "@@"], tmp_path, options="executor=reset") as fuzzer:
        before, after = usage_after_runs(), usage_after_runs()
    assert all(b + slack >= a for b, a, slack in zip(before, after, [256, 2, 1], strict=True))


DOOMED_FUZZER = """
import pathlib, sys, time
from pylib.fuzzer import Fuzzer
program, options, data = sys.argv[1:]
fuzzer = Fuzzer([program, "@@"], pathlib.Path(), options=options)
fuzzer.run(b"abc")
fuzzer.begin(data.encode())
time.sleep(0.1)
print("running", flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize("data", ["abc", "H", "B", "C"], ids=["idle", "spin", "mask", "child"])
@pytest.mark.parametrize("executor", ["fork", "reset"])
def test_nothing_outlives_a_killed_fuzzer(
    build: Builder, tmp_path: Path, executor: str, data: str
) -> None:
    program = Path(shutil.copy(build("target.c"), tmp_path)).resolve()
    command = [sys.executable, "-Bc", DOOMED_FUZZER, str(program), f"executor={executor}", data]
    env = {**os.environ, "PYTHONPATH": str(TESTS.parent)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE) as fuzzer:
        started = fuzzer.stdout and fuzzer.stdout.readline() and processes_of(program)
        fuzzer.kill()
    try:
        assert started and eventually(lambda: not processes_of(program))
    finally:
        for folder in processes_of(program):
            os.kill(int(folder.name), signal.SIGKILL)
