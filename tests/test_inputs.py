"""How inputs reach a program: the late snapshot, shared memory, AFL++'s macros and harnesses."""

import re
import signal
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import PROGRAMS, Builder, Tools, must, place, run

WAYS = re.findall(r"^  WAY\((\w+)\);", (PROGRAMS / "reader.c").read_text(), re.M)
WORKS = re.findall(r"^  WORK\((\w+)\);", (PROGRAMS / "startup.c").read_text(), re.M)
INPUTS = [b"first", b"a longer second", b"3", bytes(range(251)) * 500, b"x" * 4096, b"", b"last"]
EXECUTORS = ["fork", "reset", "auto"]

channels = pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
sharing = pytest.mark.parametrize("shared", [False, True], ids=["unshared", "shared"])


@sharing
@channels
@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_reading(
    build: Builder, tmp_path: Path, way: str, arguments: list[str], shared: bool
) -> None:
    command: list[str | Path] = [build("reader.c"), way, *arguments]
    for options in ("executor=fork", "executor=reset", "executor=reset:snapshot=start"):
        with Fuzzer(command, tmp_path, options=options, shared_input=shared) as fuzzer:
            for data in INPUTS:
                result = fuzzer.run(data)
                assert (result.status, result.output) == (0, data), options


@channels
@pytest.mark.parametrize(("options", "taken"), [("", True), ("shared_input=0", False)])
def test_shared_input_is_taken_unless_refused(
    build: Builder, tmp_path: Path, arguments: list[str], options: str, taken: bool
) -> None:
    command: list[str | Path] = [build("reader.c"), "getc", *arguments]
    with Fuzzer(command, tmp_path, options=options, shared_input=True) as fuzzer:
        assert fuzzer.uses_shared_input == taken and fuzzer.run(b"abc").output == b"abc"


@pytest.mark.parametrize("named", [False, True])
def test_input_file_that_no_argument_names(build: Builder, tmp_path: Path, named: bool) -> None:
    """Like afl-fuzz -f: the program finds the file by itself, and stdin is empty."""
    (tmp_path / "fixed").symlink_to(".cur_input")
    command: list[str | Path] = [build("reader.c"), "read", "fixed", "ignored=@@.none"]
    with Fuzzer(command, tmp_path, options="input=fixed" if named else "") as fuzzer:
        assert [fuzzer.run(data).output for data in INPUTS] == INPUTS


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("work", [work for work in WORKS if work != "ordinary"])
def test_start_up_work_holds_in_every_run(
    build: Builder, tmp_path: Path, work: str, executor: str
) -> None:
    command: list[str | Path] = [build("startup.c"), work, "@@"]
    with Fuzzer(command, tmp_path, options=f"executor={executor}") as fuzzer:
        for data in (b"a", b"b", b"c", b"d"):
            result = fuzzer.run(data, timeout=15)
            expected = b"ok " + (b"-" if work == "no_input" else data)
            assert (result.status, result.output) == (0, expected)


def test_start_up_that_outgrows_the_nursery_is_reset(build: Builder, tmp_path: Path) -> None:
    command: list[str | Path] = [build("startup.c"), "much_heap", "@@"]
    with Fuzzer(command, tmp_path, options="executor=reset:stats=stats") as fuzzer:
        assert [fuzzer.run(b"a").output for _ in range(5)] == [b"ok a"] * 5
    stats = read_stats(tmp_path / "stats")
    assert "madvise" not in stats["snapshot"] and stats["resets"] == "5"


@sharing
@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize(("snapshot", "start_ups"), [("input", range(1, 4)), ("start", [30])])
def test_start_up_happens_once(
    build: Builder, tmp_path: Path, snapshot: str, start_ups: range, executor: str, shared: bool
) -> None:
    command: list[str | Path] = [build("startup.c"), "ordinary", "@@"]
    options = f"executor={executor}:snapshot={snapshot}:stats=stats"
    with Fuzzer(command, tmp_path, options=options, shared_input=shared) as fuzzer:
        lines = [fuzzer.run(b"%d" % (n % 10)).output.split() for n in range(30)]
    assert [line[2] for line in lines] == [b"%d" % (n % 10) for n in range(30)]
    assert len({line[1] for line in lines}) in start_ups
    assert read_stats(tmp_path / "stats")["snapshot"].startswith(snapshot)


MACROS = ["", "-DBUFFER", "-DLOOP=5", "-DLOOP=5 -DBUFFER"]


@sharing
@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("macros", MACROS)
def test_afl_macros(
    build: Builder, tmp_path: Path, macros: str, executor: str, shared: bool
) -> None:
    program, options = build("persistent.c", *macros.split()), f"executor={executor}"
    inputs = [b"%d" % 7**n for n in range(12, 0, -1)]
    with Fuzzer([program], tmp_path, options=options, shared_input=shared) as fuzzer:
        results = [fuzzer.run(data) for data in inputs]
        assert fuzzer.run(b"!").signal == signal.SIGABRT
        assert fuzzer.run(b"H", timeout=0.05).signal == signal.SIGKILL
        results += [fuzzer.run(data) for data in inputs]
    assert not any(result.signal or result.exit_code for result in results)
    times, echoes = zip(*(result.output.split() for result in results), strict=True)
    assert list(echoes) == inputs * 2 and len(set(times)) == 1


@pytest.mark.parametrize("macros", MACROS)
def test_afl_macros_without_a_fuzzer(build: Builder, macros: str) -> None:
    outcome = run("sh", "-c", 'printf abc | "$0"', build("persistent.c", *macros.split()))
    outcome.assert_clean()
    assert outcome.stdout.split()[1:] == ["abc"]


@sharing
@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("arguments", [["@@"], [], ["2147483647"]], ids=["file", "stdin", "count"])
def test_harness_input_is_exactly_sized(
    build: Builder, tmp_path: Path, arguments: list[str], executor: str, shared: bool
) -> None:
    command: list[str | Path] = [build("harness.c", "-fsanitize=fuzzer"), *arguments]
    with Fuzzer(command, tmp_path, options=f"executor={executor}", shared_input=shared) as fuzzer:
        for size in (5000, 1, 7, 8, 9, 4096, 200000, 2):
            for first in (b"a", b"-", b">", b"<"):
                data = first.ljust(size, b"\xf7")
                result = fuzzer.run(data)
                assert result.output.startswith(data)
                assert result.signal == (signal.SIGABRT if first in b"<>" else None), (first, size)
        assert fuzzer.run(b"H", timeout=0.05).signal == signal.SIGKILL
        assert fuzzer.run(b"last").output == b"last"


@pytest.mark.parametrize("flags", [[], ["-DNO_INITIALIZE"], ["-xc++"]], ids=["c", "bare", "c++"])
def test_harness_replays_files(tools: Tools, tmp_path: Path, flags: list[str]) -> None:
    compiler = tools.cxx if "-xc++" in flags else tools.cc
    source = PROGRAMS / "harness.c"
    must(compiler, "-g", "-fsanitize=fuzzer-no-link", *flags, "-c", source, cwd=tmp_path)
    must(compiler, "-fsanitize=address,fuzzer", "harness.o", cwd=tmp_path)
    for name, text in {"empty": "", "two": ">>", "a": "[a]", "b": "[b]"}.items():
        (tmp_path / name).write_text(text)
    outcome = must("./a.out", "a", "empty", "b", cwd=tmp_path)
    assert re.findall(r"\[.\]", outcome.stdout) == ["[a]", "[b]"]
    outcome = run("./a.out", "a", "two", cwd=tmp_path)
    outcome.assert_reports("heap-buffer-overflow")
    assert place("harness.c", "past the input") in outcome.stderr and "2-byte" in outcome.stderr
    outcome = run("./a.out", "missing", cwd=tmp_path)
    assert outcome.status == 1 and "missing" in outcome.stderr


def test_harness_reports_where_clusterfuzz_looks(build: Builder, tmp_path: Path) -> None:
    env = {"AFL_DRIVER_STDERR_DUPLICATE_FILENAME": str(tmp_path / "log")}
    with Fuzzer([build("harness.c", "-fsanitize=fuzzer")], tmp_path, env=env) as fuzzer:
        assert fuzzer.run(b">").crashed
    assert "AddressSanitizer: heap-buffer-overflow" in (tmp_path / "log").read_text()
