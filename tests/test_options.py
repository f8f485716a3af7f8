"""RETTOKEN_OPTIONS, and the keys that ASAN_OPTIONS shares with it."""

import re
import signal
from pathlib import Path

import pytest

from support import TESTS, Builder, Outcome, run

TABLE = re.findall(
    r"^(CHOICE|NUMBER|FLAG)\((\w+), \w+, ([^,]+),(?: (\d+),)?",
    (TESTS.parent / "include" / "options.def").read_text(),
    re.M,
)


def errors(build: Builder, options: str, command: str, asan: str = "") -> Outcome:
    env = {"RETTOKEN_OPTIONS": options, "ASAN_OPTIONS": asan}
    return run(build("errors.c"), *command.split(), env=env)


@pytest.mark.parametrize(("form", "key", "values", "maximum"), TABLE, ids=[r[1] for r in TABLE])
def test_every_key(build: Builder, form: str, key: str, values: str, maximum: str) -> None:
    for value in [*values.strip('"').split("|"), *([maximum] if maximum else [])]:
        errors(build, f"{key}={value}", "heap 12").assert_clean()
    too_large = [str(int(maximum) + 1), "9" * 30] if form == "NUMBER" else []
    for value in ["nonsense", "-1", "1x", *too_large]:
        outcome = errors(build, f"{key}={value}", "peek")
        assert outcome.status > 0 and not outcome.stdout and key in outcome.stderr, value


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("colour=red", "colour"),
        ("symbolize=0:exec=fork", "exec"),
        ("executor", "executor"),
        ("executor=", "executor"),
        ("executor=for", "reset"),
        ("stats=" + "x" * 10000, "stats"),
    ],
    ids=lambda text: text[:24],
)
def test_mistakes_are_named(build: Builder, options: str, named: str) -> None:
    outcome = errors(build, options, "peek")
    assert outcome.status > 0 and not outcome.stdout and named in outcome.stderr


@pytest.mark.parametrize(
    ("options", "asan", "status"),
    [
        ("", "", 1),
        ("exitcode=42", "", 42),
        ("exitcode=0", "", 1),
        ("exitcode=3::exitcode=4:", "", 4),
        ("abort_on_error=1", "", -signal.SIGABRT),
        ("", "exitcode=43", 43),
        ("exitcode=42", "exitcode=43", 42),
        ("", "detect_leaks=1,no_such_key=7,exitcode=43", 43),
        ("", "detect_leaks=1 abort_on_error=true", -signal.SIGABRT),
        ("", "halt_on_error=0:executor=nonsense", 1),
    ],
)
def test_status_after_a_report(build: Builder, options: str, asan: str, status: int) -> None:
    outcome = errors(build, options, "heap 13", asan)
    assert (outcome.status, outcome.kind) == (status, "heap-buffer-overflow"), outcome.stderr


def test_environment_overrides_the_program_s_defaults(build: Builder) -> None:
    program = build("mismatch.cc")
    assert run(program, "kind").status == 40
    assert run(program, "kind", env={"ASAN_OPTIONS": "exitcode=41"}).status == 41


@pytest.mark.parametrize(
    ("key", "source", "command"),
    [
        ("alloc_dealloc_mismatch", "mismatch.cc", "kind"),
        ("new_delete_type_mismatch", "mismatch.cc", "size"),
        ("strict_memcmp", "errors.c", "memcmp 4"),
        ("strict_string_checks", "errors.c", "strchr"),
        ("check_printf", "errors.c", "printf"),
    ],
)
def test_check_can_be_switched(build: Builder, key: str, source: str, command: str) -> None:
    words = [build(source), *command.split()]
    assert run(*words, env={"ASAN_OPTIONS": f"{key}=1:symbolize=0"}).kind
    run(*words, env={"ASAN_OPTIONS": f"{key}=0"}).assert_clean()


@pytest.mark.parametrize(
    ("key", "command", "kind"),
    [
        ("handle_segv", "wild-load 64", "SEGV"),
        ("handle_sigbus", "bus", "BUS"),
        ("handle_sigfpe", "divide 1", "FPE"),
        ("handle_sigill", "trap", "ILL"),
        ("handle_abort", "abort", "ABRT"),
    ],
)
def test_signal_reports_can_be_switched(build: Builder, key: str, command: str, kind: str) -> None:
    errors(build, f"{key}=1:symbolize=0", command).assert_reports(kind)
    assert errors(build, f"{key}=0", command) == Outcome(-signal.Signals[f"SIG{kind}"], "", "")


@pytest.mark.parametrize(
    ("options", "command", "output"),
    [
        ("", "allocate 3000", "granted"),
        ("heap=1G", "allocate 900", "granted"),
        ("heap=1G", "allocate 1100", "refused"),
        ("heap=4G", "allocate 3000", "granted"),
        ("heap=4G", "allocate 4200", "refused"),
        ("max_allocation_size_mb=10", "allocate 10", "granted"),
        ("max_allocation_size_mb=10", "allocate 11", "refused"),
        ("", "peek 4095", "190"),
        ("malloc_fill_byte=247", "peek 7", "247"),
        ("malloc_fill_byte=7:max_malloc_fill_size=8192", "peek 8191", "7"),
    ],
)
def test_heap_options(build: Builder, options: str, command: str, output: str) -> None:
    assert errors(build, options, command) == Outcome(0, output + "\n", "")


def test_failed_allocation_can_be_an_error(build: Builder) -> None:
    outcome = errors(build, "heap=1G:allocator_may_return_null=0", "allocate 2000")
    outcome.assert_reports("out-of-memory", "allocation-size-too-big")


@pytest.mark.parametrize("offset", [-128, 13 + 127])
def test_wider_redzones(build: Builder, offset: int) -> None:
    assert "13-byte region" in errors(build, "redzone=128", f"heap {offset}").stderr


def test_memory_stays_within_the_quarantine(build: Builder) -> None:
    outcome = errors(build, "quarantine_size_mb=8", "churn 200")
    outcome.assert_clean()
    assert int(outcome.stdout) < 48 * 1024


def test_malloc_context_size(build: Builder) -> None:
    history = errors(build, "malloc_context_size=2", "heap 13").stderr.partition("allocated by")[2]
    assert "#2 " in history and "#3 " not in history  # after malloc's own frame
    assert "in acquire" not in errors(build, "malloc_context_size=0", "heap 13").stderr


def test_log_path(build: Builder, tmp_path: Path) -> None:
    errors(build, f"log_path={tmp_path}/log", "heap 12").assert_clean()
    assert errors(build, f"log_path={tmp_path}/log", "heap 13") == Outcome(1, "", "")
    (log,) = tmp_path.iterdir()
    assert f"=={log.suffix[1:]}==ERROR: AddressSanitizer" in log.read_text()


def test_report_survives_an_unwritable_log_path(build: Builder, tmp_path: Path) -> None:
    outcome = errors(build, f"log_path={tmp_path}/missing/log", "heap 13")
    outcome.assert_reports("heap-buffer-overflow")


def test_strip_path_prefix(build: Builder) -> None:
    assert " in load errors.c:" in errors(build, "strip_path_prefix=/programs/", "heap 13").stderr
