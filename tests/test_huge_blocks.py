"""Blocks of megabytes to gigabytes take no memory until they are used, and hide no error."""

from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import Builder, run

MB, GB = 1 << 20, 1 << 30
SIZES = [2 * MB + 3, 9 * MB, 2 * GB - 5]
ERRORS = {
    "over": "heap-buffer-overflow",
    "under": "heap-buffer-overflow",
    "clear-over": "heap-buffer-overflow",
    "first": "heap-use-after-free",
    "middle": "heap-use-after-free",
    "last": "heap-use-after-free",
    "moved": "heap-use-after-free",
    "clear-freed": "heap-use-after-free",
    "twice": "double-free",
}

executors = pytest.mark.parametrize("executor", ["reset", "fork", "loop"])


def serve(build: Builder, folder: Path, executor: str) -> Fuzzer:
    if executor == "loop":
        return Fuzzer([build("huge.c", "-fsanitize=fuzzer")], folder, shared_input=True)
    options = f"executor={executor}:stats=stats"
    return Fuzzer([build("huge.c", "-DPROGRAM"), "@@"], folder, options=options)


@executors
def test_contents_are_right_and_memory_is_spared(
    build: Builder, tmp_path: Path, executor: str
) -> None:
    inputs = [f"proper {size}" for size in SIZES]
    inputs += [f"many {2 * GB}", f"split {12 * MB}", f"refused {1000 * GB}"]
    if Path("/proc/sys/vm/overcommit_memory").read_text() != "0\n":
        inputs.pop()
    if executor != "loop":
        inputs.append(f"early {30 * MB}")
    with serve(build, tmp_path, executor) as fuzzer:
        for data in inputs * 2:
            result = fuzzer.run(data.encode())
            assert (result.status, result.output) == (0, b""), data
    if executor == "reset":
        assert int(read_stats(tmp_path / "stats")["resets"]) == 2 * len(inputs)


@executors
def test_errors_are_found(build: Builder, tmp_path: Path, executor: str) -> None:
    with serve(build, tmp_path, executor) as fuzzer:
        for size in SIZES:
            for action, kind in ERRORS.items():
                assert fuzzer.run(f"nothing {size}".encode()).status == 0
                result = fuzzer.run(f"{action} {size}".encode())
                assert result.crashed and kind.encode() in result.output, (action, size)


@pytest.mark.parametrize(
    "action, kind",
    [("far", "SEGV"), ("inside", "bad-free"), ("leak", f"{GB} byte(s) leaked")],
)
def test_reports(build: Builder, tmp_path: Path, action: str, kind: str) -> None:
    (tmp_path / "input").write_text(f"{action} {GB}")
    env = {"RETTOKEN_OPTIONS": "detect_leaks=1:symbolize=0"}
    outcome = run(build("huge.c", "-DPROGRAM"), tmp_path / "input", env=env)
    assert outcome.status != 0 and f"SUMMARY: AddressSanitizer: {kind}" in outcome.stderr
