"""Hangs and memory limits: timeout_ms, hard_rss_limit_mb and malloc_limit_mb."""

import re
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import Builder, Outcome, run

HANGS = "plain callee inlined malloc throw jump naps sleep read pause blocked alarm cancel thread"


def functions(outcome: Outcome) -> list[str]:
    """Those of the first stack."""
    return re.findall(r"^ +#\d+ 0x\w+ in (\w+)", outcome.stderr.split("\n\n")[0], re.M)


@pytest.mark.parametrize("name", [*HANGS.split(), "child"])
def test_timeout_starts_at_the_function_that_loops(build: Builder, name: str) -> None:
    outcome = run(build("hangs.cc"), name, env={"RETTOKEN_OPTIONS": "timeout_ms=300"})
    outcome.assert_reports("timeout")
    assert functions(outcome)[0] == f"loop_{name}", outcome.stderr
    assert re.search(rf"^SUMMARY: .* timeout \S*hangs.cc:\d+ in loop_{name}", outcome.stderr, re.M)
    assert not outcome.stdout


def test_timeout_while_system_calls_are_watched(build: Builder, tmp_path: Path) -> None:
    options = {"RETTOKEN_OPTIONS": "timeout_ms=300:files=discard"}
    outcome = run(build("hangs.cc"), "callee", env=options, cwd=tmp_path)
    outcome.assert_reports("timeout")
    assert functions(outcome)[0] == "loop_callee"


def test_a_run_within_its_time_is_left_alone(build: Builder) -> None:
    run(build("hangs.cc"), "none", env={"RETTOKEN_OPTIONS": "timeout_ms=100000"}).assert_clean()


def test_a_fuzzer_keeps_its_own_time_limit(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("hangs.cc"), "input"], tmp_path, options="timeout_ms=1") as fuzzer:
        result = fuzzer.run(b"x", timeout=0.7)
    assert result.timed_out and not result.output


@pytest.mark.parametrize(
    ("letter", "asker"),
    [
        ("l", "many_blocks"),
        ("s", "many_blocks"),
        ("b", "one_block"),
        ("t", "one_block"),
        ("m", "one_mapping"),
    ],
)
def test_a_run_is_stopped_near_the_memory_limit(build: Builder, letter: str, asker: str) -> None:
    outcome = run(build("hungry.c"), f"{letter}1500", env={"ASAN_OPTIONS": "hard_rss_limit_mb=64"})
    outcome.assert_reports("out-of-memory")
    assert functions(outcome)[1] == asker, outcome.stderr
    assert 40 <= int(outcome.stdout.split()[-1]) <= 300


@pytest.mark.parametrize("data", ["u1500", "c200", "b40"])
def test_untouched_and_freed_memory_does_not_count(build: Builder, data: str) -> None:
    run(build("hungry.c"), data, env={"ASAN_OPTIONS": "hard_rss_limit_mb=64"}).assert_clean()


@pytest.mark.parametrize("executor", ["fork", "reset", "auto"])
def test_memory_limit_under_a_fuzzer(build: Builder, tmp_path: Path, executor: str) -> None:
    program = build("hungry.c", "-DHARNESS", "-fsanitize=fuzzer")
    options = f"hard_rss_limit_mb=64:executor={executor}:stats=stats"
    harmless = [b"b50", b"m50", b"c40", b"c40", b"c40", b"u1500", b"b50", b"m50"]
    with Fuzzer([program], tmp_path, options=options, shared_input=True) as fuzzer:
        for data in harmless:
            result = fuzzer.run(data)
            assert result.status == 0, (data, result.output[-2000:])
        if executor == "reset":
            assert read_stats(tmp_path / "stats")["forks"] == "0"
        for data in (b"l200", b"s200", b"b200", b"m200"):
            result = fuzzer.run(data)
            assert result.crashed and b"AddressSanitizer: out-of-memory" in result.output
            assert fuzzer.run(b"b1").status == 0


def test_malloc_limit(build: Builder) -> None:
    program, limit = build("hungry.c"), "malloc_limit_mb=100"
    run(program, "u99", env={"RETTOKEN_OPTIONS": limit}).assert_clean()
    outcome = run(program, "u100", env={"RETTOKEN_OPTIONS": limit})
    outcome.assert_reports("out-of-memory")
    assert functions(outcome)[:2] == ["__interceptor_malloc", "one_block"]
    refused = {"RETTOKEN_OPTIONS": f"{limit}:max_allocation_size_mb=50"}
    run(program, "u100", env=refused).assert_clean()


@pytest.mark.parametrize(
    ("source", "argument", "limit", "function"),
    [
        ("hangs.cc", "callee", "timeout_ms=300", "loop_callee"),
        ("hungry.c", "b500", "hard_rss_limit_mb=64", "one_block"),
        ("hungry.c", "u500", "malloc_limit_mb=64", "one_block"),
    ],
)
def test_a_known_excess_ends_the_run_cleanly(
    build: Builder, tmp_path: Path, source: str, argument: str, limit: str, function: str
) -> None:
    (tmp_path / "known").write_text(f"fun:{function}")
    options = {"RETTOKEN_OPTIONS": f"{limit}:ignore=known"}
    outcome = run(build(source), argument, env=options, cwd=tmp_path)
    assert outcome.status == 0 and "rettoken: ignored 1 error" in outcome.stderr, outcome.stderr
