"""RETTOKEN_OPTIONS, and the keys that ASAN_OPTIONS shares with it."""

import re
import signal
from pathlib import Path

import pytest

from pylib.fuzzer import AFL_ASAN_OPTIONS, Fuzzer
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
        if value != "libfuzzer":  # It needs a harness, and says so: see test_libfuzzer.py.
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
    assert outcome.stderr.count("cannot write to log_path=") == 1


def test_report_survives_a_log_that_takes_nothing(build: Builder) -> None:
    command = ["sh", "-c", 'exec "$0" heap 13 >/dev/full', build("errors.c")]
    outcome = run(*command, env={"ASAN_OPTIONS": "log_path=stdout"})
    outcome.assert_reports("heap-buffer-overflow")
    assert outcome.stderr.count("ERROR: AddressSanitizer") == 1


def test_strip_path_prefix(build: Builder) -> None:
    assert " in load errors.c:" in errors(build, "strip_path_prefix=/programs/", "heap 13").stderr


@pytest.mark.parametrize(
    ("variable", "pair", "reason"),
    [
        ("ASAN_OPTIONS", "halt_on_error=0", "needs a build with -fsanitize-recover=address"),
        ("ASAN_OPTIONS", "check_initialization_order=true", "not supported"),
        ("ASAN_OPTIONS", "detect_leeks=1", "not supported"),
        ("ASAN_OPTIONS", "redzone=wide", "bad value"),
        ("ASAN_OPTIONS", "symbolize", "bad value"),
        ("ASAN_OPTIONS", "heap=1G", "belongs in RETTOKEN_OPTIONS"),
        ("LSAN_OPTIONS", "suppressions='a b'", "only for leaks, with detect_leaks=1"),
    ],
)
def test_idle_option_is_named(build: Builder, variable: str, pair: str, reason: str) -> None:
    outcome = run(build("errors.c"), "peek", "0", env={variable: f"exitcode=3:{pair}\r\n"})
    assert (outcome.status, outcome.stdout) == (0, "190\n")
    assert outcome.stderr == (
        f"rettoken: these options do nothing here: in {variable} {pair} ({reason}); "
        "`man libminshadow` lists those that work\n"
    )


def test_idle_options_share_one_warning(build: Builder) -> None:
    env = {"ASAN_OPTIONS": "a=1:b=1:a=2:c=1", "LSAN_OPTIONS": "c=2:" + "d" * 5000}
    (line,) = run(build("errors.c"), "peek", "0", env=env).stderr.splitlines()
    assert re.findall(r"\w+=\d", line) == ["b=1", "a=2", "c=2"] and "d (not supported)" in line


@pytest.mark.parametrize(
    ("mode", "asan"),
    [
        ("", "detect_odr_violation=0:halt_on_error=true:detect_container_overflow=0"),
        ("", "verify_asan_link_order=0:fast_unwind_on_malloc=0"),
        ("", "halt_on_error=0:halt_on_error=1"),
        ("", AFL_ASAN_OPTIONS),
        ("shadow", "detect_stack_use_after_return=1:detect_container_overflow=1"),
    ],
    ids=lambda text: text[:24],
)
def test_options_that_lose_nothing_get_no_warning(build: Builder, mode: str, asan: str) -> None:
    run(build("errors.c", mode=mode), "peek", "0", env={"ASAN_OPTIONS": asan}).assert_clean()


def test_msan_options_are_idle_in_mode_uninit(build: Builder) -> None:
    env = {"MSAN_OPTIONS": "symbolize=1:exitcode=5:poison_in_dtor=1"}
    run(build("errors.c"), "heap", "12", env=env).assert_clean()
    warning = run(build("errors.c", mode="uninit"), "heap", "12", env=env).stderr
    assert "in MSAN_OPTIONS exitcode=5 (belongs in RETTOKEN_OPTIONS), poison_in_dtor=1 (" in warning


def test_fuzzer_gets_no_warning_of_idle_options(build: Builder, tmp_path: Path) -> None:
    env = {"ASAN_OPTIONS": "halt_on_error=0", "__AFL_OUT_DIR": "."}
    with Fuzzer([build("verdicts.c"), "@@"], tmp_path, env=env) as fuzzer:
        result = fuzzer.run(b"-")
    assert (result.status, result.output) == (0, b"") and not (tmp_path / "rettoken.log").exists()
