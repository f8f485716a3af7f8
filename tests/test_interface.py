"""Allocation hooks, jemalloc's API, sandboxes, threads in reports, and AFL++'s input buffer."""

import re
import subprocess
from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import Builder, place, run

GOOD = [b".", b"." * 5000, b"t..", b"", b"t" + b"." * 7, b"." * 13, b"t" + b"." * 70000, b".."]
BAD = [b"r", b"r" + b"." * 7, b"r" + b"." * 70000, b"u", b"w.."]


@pytest.fixture
def program(build: Builder) -> Path:
    return build("interface.c", "-Wl,--no-as-needed", "-ljemalloc")


@pytest.mark.parametrize("command", ["hooks", "jemalloc 199", "confined"])
def test_correct_use(program: Path, command: str) -> None:
    run(program, *command.split()).assert_clean()


def test_jemalloc_blocks_have_redzones(program: Path) -> None:
    run(program, "jemalloc", 200).assert_reports("heap-buffer-overflow")


def test_error_is_named_under_a_filter(program: Path) -> None:
    outcome = run(program, "confined-error")
    assert outcome.status != 0
    assert re.match(r"rettoken: heap-buffer-overflow at .*\+0x.*seccomp", outcome.stderr)


def test_report_says_who_created_each_thread(program: Path) -> None:
    outcome = run(program, "threads")
    outcome.assert_reports("heap-buffer-overflow")
    stacks = re.findall(
        r"^Thread (T\d) created by (T\d) here:\n(.*?)\n\n", outcome.stderr, re.M | re.S
    )
    assert [stack[:2] for stack in stacks] == [("T2", "T1"), ("T1", "T0")]
    assert place("interface.c", "inner") in stacks[0][2]
    assert place("interface.c", "outer") in stacks[1][2]


@pytest.mark.parametrize("options", ["", "executor=fork", "executor=reset", "shared_input=0"])
@pytest.mark.parametrize("flags", [(), ("-DEARLY",)])
def test_input_buffer_under_a_fuzzer(
    build: Builder, tmp_path: Path, options: str, flags: tuple[str, ...]
) -> None:
    with Fuzzer([str(build("testcase.c", *flags))], tmp_path, options=options) as fuzzer:
        for bad in BAD:
            assert [fuzzer.run(data).exit_code for data in GOOD] == [0] * len(GOOD)
            assert fuzzer.run(bad).signal, bad


@pytest.mark.parametrize("mode", ["token", "shadow", "tree"])
def test_input_buffer_by_hand(build: Builder, mode: str) -> None:
    def replay(data: bytes, options: str = "") -> subprocess.CompletedProcess[bytes]:
        env = {"RETTOKEN_OPTIONS": f"symbolize=0:{options}"}
        harness = build("testcase.c", mode=mode)
        return subprocess.run([harness], input=data, capture_output=True, env=env, check=False)

    assert [replay(data).returncode for data in GOOD] == [0] * len(GOOD)
    for data in BAD:
        assert b"heap-buffer-overflow" in replay(data).stderr, data
    assert b"0 bytes to the right of 3-byte region" in replay(b"r..").stderr
    assert replay(b"w..", "input_redzone=0").returncode == 0
