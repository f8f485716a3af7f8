"""A handler has as much stack as in a plain build, and the runtime's signal stacks have guards."""

import signal
from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import Builder, Outcome, run

CORRECT = "mtirds"


def by_hand(program: Path, folder: Path, case: str, limit: str = "unlimited") -> Outcome:
    (folder / "input").write_text(case)
    return run("sh", "-c", f'ulimit -v {limit} && exec "$@"', "sh", program, folder / "input")


@pytest.mark.parametrize("mode", ["plain", "token", "shadow", "tree"])
def test_large_handler(build: Builder, tmp_path: Path, mode: str) -> None:
    plain = mode == "plain"
    program = build("signal_stacks.c", mode="" if plain else mode, plain=plain)
    for case in CORRECT:
        assert by_hand(program, tmp_path, case) == Outcome(0, "ok\n", ""), case


@pytest.mark.parametrize("case", "mtrds")
def test_large_handler_under_a_memory_limit(build: Builder, tmp_path: Path, case: str) -> None:
    assert by_hand(build("signal_stacks.c"), tmp_path, case, "500000") == Outcome(0, "ok\n", "")


@pytest.mark.parametrize("executor", ["fork", "auto"])
@pytest.mark.parametrize("case", CORRECT + "e")
def test_large_handler_under_a_fuzzer(
    build: Builder, tmp_path: Path, executor: str, case: str
) -> None:
    command, env = [build("signal_stacks.c"), "@@"], {"INSTALL_EARLY": "1"} if case == "e" else {}
    with Fuzzer(command, tmp_path, options=f"executor={executor}", env=env) as fuzzer:
        for data in ("-", case, case, "-", case):
            result = fuzzer.run(data.encode())
            assert (result.status, result.output) == (0, b"ok\n")
        result = fuzzer.run(b"o")
        assert result.signal == signal.SIGABRT and b"stack-buffer-overflow" in result.output


def test_signal_stacks_have_guards(build: Builder, tmp_path: Path) -> None:
    outcome = by_hand(build("signal_stacks.c"), tmp_path, "g")
    assert outcome == Outcome(0, "--rr-\n" * 3 + "ok\n", "")
