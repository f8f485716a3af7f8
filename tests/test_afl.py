"""Short runs under the real AFL++ tools on PATH. `make check-fuzzers` tries several versions."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV, read_stats
from pylib.fuzzer import Fuzzer, ProtocolError
from support import PROGRAMS, Builder, Outcome, Tools, must, needs, place, relink, run

pytestmark = needs("afl-fuzz")
channels = pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])


@pytest.fixture(scope="module")
def version() -> str:
    """That of afl-fuzz, such as 4.04c. EXPECTED_AFL is how it has to begin."""
    outcome = run("afl-fuzz", "--version")
    found = re.search(r"afl-fuzz\+\+(\d+\.\d+\w)", outcome.stdout + outcome.stderr)
    assert found and found[1].startswith(os.environ.get("EXPECTED_AFL", "")), outcome
    return found[1]


@pytest.fixture
def sand(version: str) -> None:
    if "-w san_binary" not in run("afl-fuzz", "-h").stdout:
        pytest.skip(f"AFL++ {version} has no SAND; `make check-fuzzers` runs versions that do")


def folder_of(path: Path, *contents: bytes) -> Path:
    path.mkdir()
    for number, data in enumerate(contents):
        (path / str(number)).write_bytes(data)
    return path


def fuzz(
    work: Path, command: list[object], seeds: list[bytes], *flags: object, runs: int = 0, **env: str
) -> Path:
    """Run afl-fuzz for a fixed number of executions, and return its output folder."""
    folders = ["-i", folder_of(work / "in", *seeds), "-o", work / "out"]
    limits = [
        "-s",
        1,
        "-t",
        5000,
        "-E",
        runs or (20000 if "AFL_BENCH_UNTIL_CRASH" in env else 1000),
    ]
    must("afl-fuzz", *folders, *limits, *flags, "--", *command, env=AFL_ENV | env, cwd=work)
    return work / "out" / "default"


@channels
@pytest.mark.parametrize("executor", ["fork", "reset", "auto"])
def test_finds_a_silent_overflow(
    build: Builder, tmp_path: Path, executor: str, arguments: list[str]
) -> None:
    program, env = build("parser.c"), {"RETTOKEN_OPTIONS": f"executor={executor}"}
    out = fuzz(tmp_path, [program, *arguments], [b"\3abc"], AFL_BENCH_UNTIL_CRASH="1", **env)
    assert read_stats(out / "fuzzer_stats")["stability"] == "100.00%"
    crashes = list(out.glob("crashes/id:*"))
    assert crashes
    for crash in crashes:
        outcome = run(program, crash)
        outcome.assert_reports("heap-buffer-overflow")
        assert "sig:06" in crash.name and place("parser.c", "overflow") in outcome.stderr


def test_exit_codes_23_and_86_are_not_crashes(build: Builder, tmp_path: Path) -> None:
    out = fuzz(tmp_path, [build("parser.c", "-DCORRECT"), "@@"], [b"\x17", b"\x56"])
    assert not list(out.glob("crashes/id:*")) and len(list(out.glob("queue/*orig:*"))) == 2


def test_fixed_input_file(build: Builder, tmp_path: Path) -> None:
    command = [build("parser.c"), tmp_path / "fixed"]
    out = fuzz(tmp_path, command, [b"\3abc"], "-f", tmp_path / "fixed", AFL_BENCH_UNTIL_CRASH="1")
    assert list(out.glob("crashes/id:*"))


@pytest.mark.parametrize(
    ("source", "flags", "arguments"),
    [
        ("persistent.c", ["-DLOOP=1000", "-DBUFFER"], []),
        ("harness.c", ["-fsanitize=fuzzer"], []),
        ("harness.c", ["-fsanitize=fuzzer"], ["2147483647"]),
    ],
    ids=["persistent", "harness", "clusterfuzz"],
)
def test_finds_a_bug_in_a_harness(
    build: Builder, tmp_path: Path, source: str, flags: list[str], arguments: list[str]
) -> None:
    command: list[object] = [build(source, *flags, "-DNEVER_HANG"), *arguments]
    out = fuzz(tmp_path, command, [b"1"], AFL_BENCH_UNTIL_CRASH="1")
    crashes = [path.read_bytes() for path in out.glob("crashes/id:*")]
    assert crashes and all(data[:1] in b"!<>" for data in crashes)


@channels
def test_showmap(build: Builder, tmp_path: Path, arguments: list[str]) -> None:
    inputs, program = folder_of(tmp_path / "in", b"abc", b"123456", b"abc"), build("target.c")
    words = ["afl-showmap", "-q", "-t", 5000, "-o"]
    must(*words, "maps", "-i", inputs, "--", program, *arguments, env=AFL_ENV, cwd=tmp_path)
    maps = [(tmp_path / "maps" / name).read_text() for name in "012"]
    assert maps[0] == maps[2] != maps[1]
    must(*words, "single", "--", program, inputs / "0", env=AFL_ENV, cwd=tmp_path)
    assert (tmp_path / "single").read_text()


def test_showmap_sees_a_crash(build: Builder, tmp_path: Path) -> None:
    crash = folder_of(tmp_path / "in", b"!") / "0"
    words = ["afl-showmap", "-t", 5000, "-o", "map", "--", build("target.c"), crash]
    assert "killed by signal 6" in run(*words, env=AFL_ENV, cwd=tmp_path).stdout


@channels
def test_tmin(build: Builder, tmp_path: Path, arguments: list[str]) -> None:
    crash = folder_of(tmp_path / "in", b"!and more") / "0"
    words = ["afl-tmin", "-t", 5000, "-i", crash, "-o", "small", "--", build("target.c")]
    must(*words, *arguments, env=AFL_ENV, cwd=tmp_path)
    assert (tmp_path / "small").read_bytes() == b"!"


@channels
def test_cmin(build: Builder, tmp_path: Path, arguments: list[str]) -> None:
    inputs = folder_of(tmp_path / "in", b"abc", b"xyz", b"123", b"456")
    words = ["afl-cmin", "-i", inputs, "-o", tmp_path / "out", "--", build("target.c")]
    must(*words, *arguments, env=AFL_ENV, cwd=tmp_path)
    assert sorted(path.read_text().isdigit() for path in tmp_path.glob("out/*")) == [False, True]


def test_doctor_names_the_version(tools: Tools, version: str) -> None:
    report = run(tools.loader, "doctor", env=AFL_ENV).stdout
    assert re.search(rf"^ok +afl-fuzz .*{re.escape(version)}", report, re.M), report


def campaign(tools: Tools, work: Path, *words: object, runs: int = 500) -> Outcome:
    """`runs` includes those from before a resume."""
    limits = ["-j", 1, "-s", 1, "-t", 5000, "-E", runs]
    return run(tools.loader, "fuzz", "-i", "in", "-o", "out", *limits, *words, cwd=work)


def test_resumed_campaign_fuzzes_the_rebuilt_program(
    tools: Tools, build: Builder, tmp_path: Path
) -> None:
    """A plain program is executed through the loader, which does not change with it."""
    folder_of(tmp_path / "in", b"1")
    shutil.copy(build("parser.c", "-DCORRECT", plain=True), tmp_path / "plain")
    first = campaign(tools, tmp_path, "--", "./plain", "@@")
    assert first.status == 0, first.stderr
    relink(build("high_byte.c", plain=True), tmp_path / "plain")
    second = campaign(tools, tmp_path, "--", "./plain", "@@", runs=3000)
    assert second.status == 1 and "heap-buffer-overflow" in second.stdout, second
    # A fast resume would skip this, and keep the coverage of the old program.
    assert "Attempting dry run" in (tmp_path / "out/default.log").read_text()


@pytest.mark.parametrize("same", ["0", "path"])
def test_cmplog_gets_past_a_checksum(build: Builder, tmp_path: Path, same: str) -> None:
    program = build("checksum.c", "-fsanitize=fuzzer")
    flags = ["-c", program if same == "path" else same]
    out = fuzz(tmp_path, [program], [b"0123456789abcdef"], *flags, AFL_BENCH_UNTIL_CRASH="1")
    crashes = list(out.glob("crashes/id:*"))
    assert crashes and place("checksum.c", "overflow") in run(program, crashes[0]).stderr


def test_another_build_for_cmplog_is_refused(tools: Tools, build: Builder, tmp_path: Path) -> None:
    folder_of(tmp_path / "in", b"1")
    other = build("parser.c", "-DCORRECT")
    outcome = campaign(tools, tmp_path, "-c", other, "--", build("parser.c"), "@@")
    assert outcome.status == 2 and f"-c {other}" in outcome.stderr, outcome.stderr
    assert not (tmp_path / "out").exists()


def build_with_afl(work: Path, source: str, *flags: str) -> Path:
    # Optimised, it would lose the branch to the bug, which has no effect that clang can see.
    must("afl-clang-fast", "-O0", PROGRAMS / source, *flags, "-o", work / "main")
    return work / "main"


# This version stops if the main build takes shared memory in the place of stdin, whatever build is
# given with -w, its own too. The tests then do as the manual advises.
SAND_NEEDS_A_FILE = "5.02c"


def sand_crashes(
    work: Path, main: list[object], checked: Path, seed: bytes, **env: str
) -> list[Path]:
    """Fuzz a main build that never crashes. Returns what the checked build has found."""
    out = fuzz(work, main, [seed], "-w", checked, AFL_BENCH_UNTIL_CRASH="1", **env)
    crashes = list(out.glob("crashes/id:*"))
    assert crashes
    return crashes


@pytest.mark.usefixtures("sand")
@channels
@pytest.mark.parametrize("main", ["afl-clang-fast", "rettoken-gcc"])
def test_sand_beside_a_program(
    build: Builder, tmp_path: Path, version: str, main: str, arguments: list[str]
) -> None:
    """AFL++'s build takes its inputs from a file, and ours from shared memory."""
    correct = ("high_byte.c", "-DCORRECT")
    program = build(*correct) if main == "rettoken-gcc" else build_with_afl(tmp_path, *correct)
    checked = build("high_byte.c")
    unshared = version == SAND_NEEDS_A_FILE and main == "rettoken-gcc" and not arguments
    env = {"RETTOKEN_OPTIONS": "shared_input=0"} if unshared else {}
    for crash in sand_crashes(tmp_path, [program, *arguments], checked, b"a", **env):
        run(checked, crash).assert_reports("heap-buffer-overflow")
    assert read_stats(tmp_path / "out/default/fuzzer_stats")["stability"] == "100.00%"


@pytest.mark.usefixtures("sand")
def test_sand_beside_a_harness(build: Builder, tmp_path: Path, version: str) -> None:
    harness = ("persistent.c", "-DLOOP=1000", "-DBUFFER", "-DNEVER_HANG")
    arguments = ["@@"] if version == SAND_NEEDS_A_FILE else []
    main: list[object] = [build_with_afl(tmp_path, *harness), *arguments]
    crashes = sand_crashes(tmp_path, main, build(*harness), b"1")
    assert all(crash.read_bytes().startswith(b"!") for crash in crashes)


# These two imitate SAND, so that they run with any version of AFL++.
SAND = {"AFL_LLVM_ONLY_FSRV": "1"}


@channels
@pytest.mark.parametrize("shared", [False, True], ids=["written", "shared"])
def test_sand_build_follows_the_main_build(
    build: Builder, tmp_path: Path, shared: bool, arguments: list[str]
) -> None:
    command, options = [build("parser.c"), *arguments], f"stats={tmp_path}/stats"
    with Fuzzer(command, tmp_path, options=options, shared_input=True, env=SAND) as fuzzer:
        assert not fuzzer.uses_shared_input and fuzzer.map_size == 64
        fuzzer.uses_shared_input = shared
        for length in list(range(13)) * 20:
            assert fuzzer.run(bytes([length]) * 20).exit_code == length
        assert fuzzer.run(b"\x20" * 20).signal == signal.SIGABRT
        assert not any(fuzzer.coverage.read(1 << 16))
    stats = read_stats(tmp_path / "stats")
    assert stats["executor"] == "reset" and int(stats["audits"]) > 0


def test_sand_build_that_would_get_no_input_says_so(build: Builder, tmp_path: Path) -> None:
    command = [build("parser.c"), "@@"]
    with Fuzzer(command, tmp_path, options="shared_input=0", shared_input=True, env=SAND) as fuzzer:
        fuzzer.uses_shared_input = True
        with pytest.raises(ProtocolError, match="remove shared_input=0"):
            fuzzer.run(b"\1a")
