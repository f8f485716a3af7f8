"""Short runs under the real AFL++ tools."""

from pathlib import Path

import pytest

from fuzzer import read_stats
from support import AFL_ENV, Builder, must, needs, place, run

pytestmark = needs("afl-fuzz")
channels = pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])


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
