"""slow_runs=ration: which runs are cut short, and that the runs after them cannot tell."""

import itertools
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

from campaigning import fuzz
from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer, Result
from support import Builder, Tools, needs
from triaging import inputs

HANG_SECONDS = 0.3
numbers = itertools.count()


def new(letter: bytes) -> bytes:
    return letter + str(next(numbers)).encode()


def serve(build: Builder, folder: Path, executor: str, options: str = "slow_runs=ration") -> Fuzzer:
    flags = ["-DHARNESS", "-fsanitize=fuzzer"] if executor == "loop" else []
    command: list[Path | str] = [build("slow.c", *flags), *([] if flags else ["@@"])]
    options += ":stats=stats" + ("" if flags else f":executor={executor}")
    return Fuzzer(command, folder, options=options, shared_input=True, generation="new")


def warm_up(fuzzer: Fuzzer) -> None:
    for _ in range(40):
        assert fuzzer.run(new(b"a")).status == 0


def use_up_the_share(fuzzer: Fuzzer) -> None:
    """The first hang has the share, and the second has new edges."""
    for _ in range(2):
        fuzzer.run(new(b"L"), HANG_SECONDS)


def whole(fuzzer: Fuzzer, data: bytes) -> Result:
    """On a busy machine any run may be slow, but a repeat is never cut short."""
    fuzzer.run(data)
    return fuzzer.run(data)


@pytest.fixture(params=["reset", "loop"])
def fuzzer(request: pytest.FixtureRequest, build: Builder, tmp_path: Path) -> Iterator[Fuzzer]:
    with serve(build, tmp_path, request.param) as started:
        warm_up(started)
        use_up_the_share(started)
        yield started


def test_a_known_loop_is_cut_short(fuzzer: Fuzzer, tmp_path: Path) -> None:
    usual = whole(fuzzer, b"a")
    results = [fuzzer.run(new(b"L"), HANG_SECONDS) for _ in range(10)]
    cut = [result for result in results if result.status == 0]
    assert len(cut) >= 7
    assert all(result.edges.keys() < usual.edges.keys() for result in cut)
    assert int(read_stats(tmp_path / "stats")["cut_short_runs"]) >= len(cut)


def test_later_runs_are_as_before(fuzzer: Fuzzer) -> None:
    usual = whole(fuzzer, b"a")
    for _ in range(25):
        fuzzer.run(new(b"L"), HANG_SECONDS)
        assert whole(fuzzer, b"a") == usual
        fuzzer.run(new(b"L"), HANG_SECONDS)
        assert b"heap-buffer-overflow" in whole(fuzzer, b"!").output


def test_a_reset_runner_survives(build: Builder, tmp_path: Path) -> None:
    with serve(build, tmp_path, "reset") as fuzzer:
        warm_up(fuzzer)
        for _ in range(20):
            fuzzer.run(new(b"L"), HANG_SECONDS)
    stats = read_stats(tmp_path / "stats")
    assert int(stats["cut_short_runs"]) >= 10 and "not_reset_cut_short" not in stats


def test_a_repeat_is_whole(fuzzer: Fuzzer) -> None:
    fuzzer.run(b"L", HANG_SECONDS)
    assert fuzzer.run(b"L", HANG_SECONDS).signal == signal.SIGKILL


def test_a_slow_run_with_a_new_edge_comes_to_its_error(fuzzer: Fuzzer) -> None:
    whole(fuzzer, b"a")
    # A busy machine may hold a run up before it has come to that edge.
    assert any(fuzzer.run(new(b"C")).crashed for _ in range(3))


def test_a_wait_is_never_seen_to_be_interrupted(fuzzer: Fuzzer, tmp_path: Path) -> None:
    assert [fuzzer.run(new(b"W")).status for _ in range(4)] == [0] * 4
    assert fuzzer.run(new(b"L"), HANG_SECONDS).signal == signal.SIGKILL


@pytest.mark.parametrize(
    ("executor", "options", "is_fuzzing"),
    [
        ("reset", "slow_runs=finish", True),
        ("reset", "dictionary=1", True),
        ("fork", "slow_runs=ration", True),
        ("reset", "slow_runs=ration", False),
    ],
    ids=["finish", "default", "fork", "seeds"],
)
def test_nothing_is_cut_short(
    build: Builder, tmp_path: Path, executor: str, options: str, is_fuzzing: bool
) -> None:
    with serve(build, tmp_path, executor, options) as fuzzer:
        if is_fuzzing:
            warm_up(fuzzer)
        assert [fuzzer.run(new(b"L"), 0.1).signal for _ in range(4)] == [signal.SIGKILL] * 4
    stats = read_stats(tmp_path / "stats")
    assert (stats["timed_out_runs"], stats["cut_short_runs"]) == ("4", "0")
    assert int(stats["timed_out_ms"]) > 0


@needs("afl-fuzz")
@pytest.mark.parametrize(
    ("words", "keys", "rations"),
    [([], "", True), (["-t500"], "", False), ([], ":slow_runs=finish", False)],
    ids=["default", "timeout", "key"],
)
def test_a_campaign_rations_unless_told_otherwise(
    tools: Tools,
    build: Builder,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    words: list[str],
    keys: str,
    rations: bool,
) -> None:
    monkeypatch.chdir(tmp_path)
    inputs("seeds", b"@0")
    command = ["-E", 50, *words, "--", build("hidden_bugs.c", "-DMAIN"), "@@"]
    fuzz(tools, *command, RETTOKEN_OPTIONS=f"stats=stats{keys}", AFL_NO_AFFINITY=1)
    assert ("slow_after_us" in read_stats(tmp_path / "stats")) == rations
