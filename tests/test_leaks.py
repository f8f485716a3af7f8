"""Leak detection: what is reported, what is not, and how a program steers it."""

import re
import signal
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV
from support import Builder, Outcome, Tools, must, needs, place, run

every_mode = pytest.mark.parametrize("mode", ["token", "lite", "shadow", "tree", "none"])
LOST = [("Direct", 24, 1), ("Direct", 21, 3), ("Indirect", 100, 1)]


def check(build: Builder, scenario: str, options: str = "", mode: str = "token") -> Outcome:
    env = {"RETTOKEN_OPTIONS": f"detect_leaks=1:symbolize=0:{options}"}
    return run(build("leaks.c", mode=mode), scenario, env=env)


def groups(outcome: Outcome) -> list[tuple[str, int, int]]:
    lines = re.findall(r"^(\w+) leak of (\d+) byte\(s\) in (\d+) object", outcome.stderr, re.M)
    return [(kind, int(size), int(count)) for kind, size, count in lines]


def test_line_shapes(build: Builder) -> None:
    outcome = check(build, "lost", "symbolize=1")
    assert (outcome.status, outcome.stdout) == (1, "buffered")
    assert re.fullmatch(
        r"\n={65}\n==\d+==ERROR: LeakSanitizer: detected memory leaks\n\n"
        r"((Direct|Indirect) leak of \d+ byte\(s\) in \d+ object\(s\) allocated from:\n"
        r"    #0 0x[0-9a-f]+ in __interceptor_malloc .*\n(    #\d+ 0x.*\n)+\n){3}"
        r"SUMMARY: AddressSanitizer: 145 byte\(s\) leaked in 5 allocation\(s\)\.\n"
        r"Reported by rettoken .*\n",
        outcome.stderr,
    )
    assert re.search(rf"#1 \w+ in obtain \S*{place('leaks.c', 'obtain')}\n", outcome.stderr)
    assert re.search(rf"#2 \w+ in lose \S*{place('leaks.c', 'lose')}\n", outcome.stderr)


@every_mode
def test_direct_and_indirect(build: Builder, mode: str) -> None:
    assert groups(check(build, "lost", mode=mode)) == LOST


@every_mode
@pytest.mark.parametrize(
    "scenario", ["memory", "libc", "exit", "coroutine", "handler", "threads", "unjoined"]
)
def test_no_false_leak(build: Builder, mode: str, scenario: str) -> None:
    check(build, scenario, mode=mode).assert_clean()


@pytest.mark.parametrize(("quarantine", "limit"), [(256, "unlimited"), (0, "400000")])
def test_every_part_of_the_heap(build: Builder, quarantine: int, limit: str) -> None:
    """Under the limit the window is small, and the heap grows outside it."""
    env = {"RETTOKEN_OPTIONS": f"detect_leaks=1:symbolize=0:quarantine_size_mb={quarantine}"}
    script = f'ulimit -v {limit} && exec "$0" heap'
    outcome = run("sh", "-c", script, build("leaks.c", mode="token"), env=env)
    assert groups(outcome) == [("Direct", size, 1) for size in (140000, 70000, 7)]


def test_threads_share_a_group(build: Builder) -> None:
    assert groups(check(build, "lost-in-threads")) == [("Direct", 20, 2)]


@pytest.mark.parametrize(
    ("scenario", "reason"), [("unstoppable", "could not be stopped"), ("fork", "was forked")]
)
def test_doubt_skips_the_check(build: Builder, scenario: str, reason: str) -> None:
    outcome = check(build, scenario)
    assert outcome.status == 0
    assert re.fullmatch(f"rettoken: leaks were not checked: .*{reason}.*\n", outcome.stderr)


def test_preloaded_into_a_plain_program(build: Builder, tools: Tools) -> None:
    program = build("leaks.c", "-DPLAIN", plain=True)
    env = {"LD_PRELOAD": tools.runtime, "ASAN_OPTIONS": "detect_leaks=1:symbolize=0"}
    assert groups(run(program, "lost", env=env)) == LOST


def test_cxx(build: Builder, tmp_path: Path) -> None:
    outcome = run(build("leaks.cc"), env={"ASAN_OPTIONS": "detect_leaks=1"})
    assert groups(outcome) == [("Direct", 20, 1)] and " in shop::forget() " in outcome.stderr
    (tmp_path / "known").write_text("leak:shop::forget()")
    env = {"LSAN_OPTIONS": f"detect_leaks=1:symbolize=0:suppressions={tmp_path}/known"}
    must(build("leaks.cc"), env=env)


@pytest.mark.parametrize(
    ("env", "status"),
    [
        ({}, 0),
        ({"ASAN_OPTIONS": "detect_leaks=1", "LSAN_OPTIONS": "detect_leaks=0"}, 0),
        ({"ASAN_OPTIONS": "detect_leaks=1:symbolize=0", "LSAN_OPTIONS": "exitcode=23"}, 23),
        ({"ASAN_OPTIONS": "detect_leaks=1:symbolize=0:malloc_context_size=0"}, 1),
        ({"ASAN_OPTIONS": "detect_leaks=1:symbolize=0:abort_on_error=1"}, -signal.SIGABRT),
    ],
)
def test_status(build: Builder, env: dict[str, str], status: int) -> None:
    assert run(build("leaks.c", mode="token"), "lost", env=env).status == status


@needs("afl-showmap")
def test_off_under_a_fuzzer(build: Builder, tmp_path: Path) -> None:
    env = AFL_ENV | {"RETTOKEN_OPTIONS": "detect_leaks=1"}
    program = build("leaks.c", mode="token")
    outcome = must("afl-showmap", "-t", 60000, "-o", tmp_path / "map", program, "lost", env=env)
    assert "LeakSanitizer" not in outcome.stdout + outcome.stderr


def test_exempt_blocks_and_what_they_hold(build: Builder) -> None:
    assert groups(check(build, "exempt")) == [("Direct", 60, 1), ("Indirect", 1, 1)]


def test_root_region_and_recoverable_check(build: Builder) -> None:
    outcome = check(build, "region")
    assert (outcome.status, outcome.stdout, groups(outcome)) == (0, "010", [("Direct", 62, 1)])
    assert check(build, "region", "detect_leaks=0") == Outcome(0, "000", "")


def test_check_on_request_is_the_only_one(build: Builder) -> None:
    outcome = check(build, "now")
    assert (outcome.status, outcome.stdout, groups(outcome)) == (1, "", [("Direct", 7, 1)])
    check(build, "early").assert_clean()


def test_program_turns_it_off(build: Builder) -> None:
    check(build, "turned-off").assert_clean()


def suppress(build: Builder, folder: Path, text: bytes) -> Outcome:
    (folder / "known").write_bytes(text)
    return check(build, "lost", f"suppressions={folder}/known")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (b"leak:^lose$\n", [LOST[0], LOST[2]]),
        (b"\xef\xbb\xbfleak:^lose$\r\n", [LOST[0], LOST[2]]),
        (b"\n# why\r\r \t\n  leak : ^lose$ \t", [LOST[0], LOST[2]]),
        (b"interceptor_via_fun:main\nleak:^l*e_l*t$", [LOST[1]]),
        (b"leak:^keep_in", LOST[:2]),
        (b"leak:programs/leaks.c", []),
        (b"leak:libc.so", []),
        (b"leak:^ose\nleak:obtai$\nleak:lose*x", LOST),
        (b"", LOST),
    ],
)
def test_suppressions(build: Builder, tmp_path: Path, text: bytes, left: list[object]) -> None:
    outcome = suppress(build, tmp_path, text)
    assert (groups(outcome), outcome.status) == (left, int(bool(left)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"# one\r\nleek:lose", "known:2: 'leek:lose' is not a suppression"),
        (b"leak: ", "known:1: "),
        (b"lose", "write leak:PATTERN"),
        ("leak:lose".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_suppressions(build: Builder, tmp_path: Path, text: bytes, message: str) -> None:
    outcome = suppress(build, tmp_path, text)
    assert outcome.status == 1 and not outcome.stdout and message in outcome.stderr


def test_missing_suppressions(build: Builder, tmp_path: Path) -> None:
    outcome = check(build, "lost", f"suppressions={tmp_path}/none")
    assert outcome.status == 1 and "none: No such file" in outcome.stderr
