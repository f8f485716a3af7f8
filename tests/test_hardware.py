"""The coverage sources lbr and bts, as far as they can be tested without the hardware."""

import errno
import os
import re
import signal
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV, read_stats
from pylib.fuzzer import Fuzzer
from support import TESTS, Builder, Outcome, Tools, must, needs, run

UNAVAILABLE = 77
ROOT = TESTS.parent
PRELOAD = ROOT / "preload"
SEEDS = range(5)
TROUBLE = ("ambiguous", "gaps", "switches", "throttled", "lost", "truncated", "malformed")

Play = Callable[..., dict[str, int]]
Command = Callable[..., list[str]]


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def with_decoders(build: Builder, source: str) -> Path:
    files = (ROOT / "common/perf" / name for name in ("ring.c", "lbr.c", "bts.c"))
    return build(source, f"-I{ROOT}", *files, plain=True)


def numbers(outcome: Outcome) -> dict[str, int]:
    outcome.assert_clean()
    return {key: int(value) for key, value in map(str.split, outcome.stdout.splitlines())}


@pytest.fixture(scope="session")
def faults(build: Builder) -> Outcome:
    """A run of faults.c. Skips the test where the kernel gives no perf events."""
    outcome = run(with_decoders(build, "faults.c"))
    if outcome.status == UNAVAILABLE:
        pytest.skip(f"the kernel refuses a software event: {outcome.stderr.strip()}")
    return outcome


def test_real_ring(faults: Outcome) -> None:
    counts = numbers(faults)
    assert counts["seen"] > 2000 and counts["lost"] > 0
    assert counts["seen"] + counts["lost"] == counts["touched"]


@pytest.fixture(scope="session")
def play(build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Play:
    """Plays the branches of a run of `sort` to a decoder; tracers.c lists the conditions."""
    folder = tmp_path_factory.mktemp("steps")
    (folder / "lines").write_text("".join(f"{n * 7919 % 101}\n" for n in range(100)))
    command = (build("step.c", plain=True), "steps", "sort", "-n", "lines")
    outcome = run(*command, env={"LC_ALL": "C"}, cwd=folder)
    if outcome.status == UNAVAILABLE:
        pytest.skip("ptrace is not allowed here")
    outcome.assert_clean()

    def play(source: str, **conditions: int) -> dict[str, int]:
        env = {"DEPTH": 32, "SKID": 15, "LATE": 15} | conditions
        counts = numbers(run(with_decoders(build, "tracers.c"), source, folder / "steps", env=env))
        assert counts["recorded"] > 5000 and counts["laps"] > 3
        assert counts["unnoticed"] == 0 and counts["malformed"] == 0, counts
        return counts

    return play


@pytest.mark.parametrize(("depth", "skid"), [(32, 15), (32, 0), (16, 7), (8, 3)])
@pytest.mark.parametrize("top", [0, 1])
@pytest.mark.parametrize("exact", [0, 1])
def test_lbr_is_right_or_counts_the_ambiguity(
    play: Play, depth: int, skid: int, top: int, exact: int
) -> None:
    for seed in SEEDS:
        for cycles in (0, 1):
            counts = play(
                "lbr", SEED=seed, DEPTH=depth, SKID=skid, LATE=skid, TOP=top, EXACT=exact,
                CYCLES=cycles,
            )  # fmt: skip
            assert counts["gaps"] == 0 and counts["wrong"] <= counts["ambiguous"]


@pytest.mark.parametrize("seed", SEEDS)
def test_lbr_in_loops(play: Play, seed: int) -> None:
    blind = play("lbr", SEED=seed, LATE=14)
    assert blind["wrong"] > 0, "the recording has no loop that fills the stack"
    assert play("lbr", SEED=seed, LATE=14, CYCLES=1)["wrong"] < blind["wrong"] / 10
    assert play("lbr", SEED=seed, LATE=14, EXACT=1)["wrong"] == 0
    indexed = play("lbr", SEED=seed, LATE=14, TOP=1)
    assert indexed["wrong"] == 0 and indexed["ambiguous"] == 0


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("conditions", "key"),
    [
        ({"LATE": 40, "EXACT": 1}, "gaps"),
        ({"STALLS": 50}, "lost"),
        ({"SWITCHES": 20}, "switches"),
        ({"THROTTLES": 20}, "throttled"),
    ],
)
def test_lbr_counts_what_it_misses(
    play: Play, seed: int, conditions: dict[str, int], key: str
) -> None:
    counts = play("lbr", SEED=seed, TOP=1, **conditions)
    assert counts["throttled_runs"] == (key == "throttled")
    assert counts[key] > 0 and counts["lost"] == counts["dropped"]
    assert counts["recorded"] / 2 < counts["branches"] <= counts["recorded"]


@pytest.mark.parametrize("seed", SEEDS)
def test_bts_is_exact(play: Play, seed: int) -> None:
    counts = play("bts", SEED=seed)
    assert counts["wrong"] == 0 and counts["branches"] == counts["recorded"]
    assert not any(counts[key] for key in (*TROUBLE, "dropped"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("silent", [0, 1])
def test_bts_goes_on_after_truncation(play: Play, seed: int, silent: int) -> None:
    counts = play("bts", SEED=seed, STALLS=5, SILENT=silent)
    assert counts["wrong"] == 0 and counts["branches"] == counts["recorded"]
    assert counts["dropped"] > 0 and counts["truncated"] > 0


@pytest.fixture
def on_pmu(tools: Tools, build: Builder) -> Command:
    """Makes a command that runs the loader under pmu.c, with /sys as in the current folder."""
    pmu, library = build("pmu.c", plain=True), build("pretend.c", "-shared", "-fPIC", plain=True)
    if run(pmu, "clock", 0, "true").status == UNAVAILABLE:
        pytest.skip("ptrace or seccomp is not allowed here")
    Path("branches").write_text("32\n")

    def command(kind: str, number: int, *words: object) -> list[str]:
        start = (pmu, kind, number, "env", f"LD_PRELOAD={library}", tools.loader)
        return [str(word) for word in (*start, *words)]

    return command


def assert_refuses(outcome: Outcome, cause: str) -> None:
    assert outcome.status == 1 and not outcome.stdout, outcome
    assert re.search(f"cannot use (LBR|BTS): .*{cause}.*--coverage=software", outcome.stderr)


@pytest.mark.parametrize(
    ("source", "error", "paranoia", "cause"),
    [
        ("lbr", errno.ENOENT, 2, "no PMU"),
        ("lbr", errno.EOPNOTSUPP, 2, "does not (pass it through|offer it)"),
        ("lbr", errno.EACCES, 3, "perf_event_paranoid is 3, and must be 2 or less"),
        ("bts", errno.EACCES, 2, "perf_event_paranoid is 2, and must be 1 or less"),
        ("lbr", errno.EPERM, 2, "a container's seccomp filter"),
        ("lbr", errno.ENOSYS, 2, "no perf events"),
        ("lbr", errno.EINVAL, 2, "Linux 5.13"),
        ("bts", errno.EBUSY, 1, "another tracer"),
    ],
)
def test_refusal(on_pmu: Command, source: str, error: int, paranoia: int, cause: str) -> None:
    Path("perf_event_paranoid").write_text(f"{paranoia}\n")
    Path("type").write_text("8\n")
    assert_refuses(run(*on_pmu("refuse", error, "run", f"--coverage={source}", "echo")), cause)


def test_refusal_under_pti(on_pmu: Command) -> None:
    Path("type").write_text("")
    Path("meltdown").write_text("Mitigation: PTI\n")
    assert_refuses(run(*on_pmu("clock", 0, "run", "--coverage=bts", "echo")), "PTI")


@pytest.mark.usefixtures("faults")
def test_refusal_of_an_event_that_opens(on_pmu: Command) -> None:
    Path("branches").write_text("0\n")
    assert_refuses(run(*on_pmu("clock", 0, "run", "--coverage=lbr", "echo")), "its depth")
    Path("type").write_text("8\n")
    assert_refuses(run(*on_pmu("clock", 0, "run", "--coverage=bts", "echo")), r"no buffer \(mmap")
    assert Path("events").read_text().endswith("type=8 config=0 period=0 branches=0\n")


@pytest.mark.usefixtures("faults")
@pytest.mark.parametrize(
    ("depth", "options", "event"),
    [
        (32, [], "type=0 config=4 period=17 branches=0x20401"),
        (16, [], "type=0 config=4 period=2 branches=0x20401"),
        (16, ["--lbr_skid=6", "--lbr_event=196"], "type=4 config=196 period=10 branches=0x20401"),
        (32, ["--lbr_indirect=1"], "type=0 config=4 period=17 branches=0x21441"),
    ],
)
def test_event(on_pmu: Command, build: Builder, depth: int, options: list[str], event: str) -> None:
    Path("branches").write_text(f"{depth}\n")
    command = on_pmu("clock", 0, "run", "--coverage=lbr", *options, build("spin.c", plain=True))
    with Fuzzer(command, Path()) as fuzzer:
        assert fuzzer.run(b"0").exit_code == 0
    assert Path("events").read_text().splitlines() == [event, event]  # the loader's, and the run's


@pytest.fixture
def timed(on_pmu: Command, build: Builder, faults: Outcome) -> list[str]:
    """Traces spin.c with a timer's samples, in a ring that holds 409 of them."""
    faults.assert_clean()
    options = ("--coverage=lbr", "--trace_buffer_kb=32", "--stats=stats")
    return on_pmu("clock", 0, "run", *options, build("spin.c", plain=True))


def test_samples_reach_the_map(timed: list[str]) -> None:
    with Fuzzer(timed, Path()) as fuzzer:
        first, second, again = (fuzzer.run(data) for data in (b"1", b"2", b"1"))
    with Fuzzer(timed, Path()) as fuzzer:
        elsewhere = fuzzer.run(b"1")
    assert first.exit_code == 0 and first.edges.keys() & again.edges.keys() & elsewhere.edges.keys()
    assert second.edges.keys() - first.edges.keys()
    stats = read_stats(Path("stats"))
    assert stats["executor"] == "fork" and "hardware tracing" in stats["fallback"]
    assert stats["trace_source"] == "lbr" and int(stats["trace_branches"]) > 0
    assert stats["trace_malformed"] == "0"


def test_counter_of_a_hot_branch_stops_short_of_zero(build: Builder) -> None:
    flags = (f"-I{ROOT}", f"-I{PRELOAD}", f"-I{ROOT / 'include'}", PRELOAD / "tracing/branches.c")
    counts = must(build("hot_branch.c", *flags, plain=True)).stdout.split()
    assert counts == [str(min(turn, 240)) for turn in range(1, 601)]


def test_timeout(timed: list[str]) -> None:
    with Fuzzer(timed, Path()) as fuzzer:
        # Samples come with the time that it has run, which on a busy machine can be very little.
        spinning = Path(f"/proc/{fuzzer.begin(b'3h')}/schedstat")
        while int(spinning.read_text().split()[0]) < 10**9:
            time.sleep(0.05)
        hang = fuzzer.finish(timeout=0.01)
        assert hang.timed_out and hang.signal == signal.SIGKILL and hang.edges
        assert int(read_stats(Path("stats"))["trace_samples"]) > 1000, "no drain during the run"
        assert fuzzer.run(b"1").exit_code == 0


def test_server_holds_nothing_between_runs(timed: list[str]) -> None:
    with Fuzzer(timed, Path()) as fuzzer:
        for _ in range(50):
            assert fuzzer.run(b"0").exit_code == 0
        pid = fuzzer.server.pid
        server = Path("/proc", Path(f"/proc/{pid}/task/{pid}/children").read_text().strip())
        assert "perf_event" not in (server / "maps").read_text()
        assert not any("perf_event" in os.readlink(fd) for fd in (server / "fd").iterdir())


def test_hang_ends_with_the_fuzzer(timed: list[str]) -> None:
    fuzzer = Fuzzer(timed, Path())
    try:
        child = fuzzer.begin(b"1h")
        time.sleep(0.1)
        with open(os.devnull) as null:
            os.dup2(null.fileno(), fuzzer._status)
        assert fuzzer.hang_up() == 0 and not Path(f"/proc/{child}").exists()
    finally:
        fuzzer.close()


@needs("afl-showmap")
@pytest.mark.parametrize(("data", "status"), [("1", 0), ("1a", 2)])
def test_showmap(timed: list[str], data: str, status: int) -> None:
    Path("input").write_text(data)
    showmap = ("afl-showmap", "-r", "-o", "map", "-t", 20000, "--", *timed)
    outcome = run("sh", "-c", '"$@" <input', "sh", *showmap, env=AFL_ENV)
    assert outcome.status == status and Path("map").read_text(), outcome


@pytest.mark.usefixtures("faults")
def test_every_ending_flushes(tools: Tools, on_pmu: Command, build: Builder) -> None:
    """A breakpoint on the filler makes a sample of each flush."""
    symbol = re.search(r"^(\w+) t flush_branches$", run("nm", tools.runtime).stdout, re.M)
    if not symbol:
        pytest.skip("the runtime is stripped")
    words = ("break", int(symbol[1], 16), "run", "--coverage=lbr", "--stats=stats")
    if run(*on_pmu(*words, "true")).status:
        pytest.skip("the kernel refuses a breakpoint event")
    endings = {
        "r": 0,
        "_": 3,
        "E": 4,
        "q": 5,
        "f": signal.SIGFPE,
        "a": -signal.SIGABRT,
        "d": -signal.SIGABRT,
        "t": -signal.SIGILL,
        "s": -signal.SIGSEGV,
        "k": -signal.SIGKILL,
    }
    with Fuzzer(on_pmu(*words, build("spin.c", plain=True)), Path()) as fuzzer:
        before = 0
        for letter, status in endings.items():
            result = fuzzer.run(f"0{letter}".encode())
            assert os.waitstatus_to_exitcode(result.status) == status, letter
            samples = int(read_stats(Path("stats"))["trace_samples"])
            assert (samples > before) == (letter != "k"), letter
            before = samples


@needs("afl-fuzz")
@pytest.mark.usefixtures("faults")
def test_doctor_sees_through_a_false_lbr(on_pmu: Command) -> None:
    outcome = must(*on_pmu("clock", 0, "doctor"))
    verdict = r"^warning +LBR +present, but saw \d+ branches in a test loop of 42500 "
    assert re.search(verdict, outcome.stdout, re.M), outcome.stdout
