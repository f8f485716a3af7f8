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
    [("far", "SEGV"), ("inside", "bad-free"), ("leak", f"{16 * MB} byte(s) leaked")],
)
def test_reports(build: Builder, tmp_path: Path, action: str, kind: str) -> None:
    (tmp_path / "input").write_text(f"{action} {16 * MB}")
    env = {"RETTOKEN_OPTIONS": "detect_leaks=1:symbolize=0"}
    outcome = run(build("huge.c", "-DPROGRAM"), tmp_path / "input", env=env)
    assert outcome.status != 0 and f"SUMMARY: AddressSanitizer: {kind}" in outcome.stderr


def test_a_loop_uses_its_pages_again_and_hides_nothing(build: Builder, tmp_path: Path) -> None:
    """The quarantine of a harness keeps its full size for 2,048 inputs, and shrinks after them."""
    with serve(build, tmp_path, "loop") as fuzzer:
        for _ in range(2100):
            assert fuzzer.run(b"nothing 1").status == 0
        for size in (400_000, 3 * MB, 2 * MB, 5 * MB + 1) * 3:
            result = fuzzer.run(f"soil {size}".encode())
            assert (result.status, result.output) == (0, b""), size
        result = fuzzer.run(f"middle {3 * MB}".encode())
        assert result.crashed and b"heap-use-after-free" in result.output


def test_a_full_quarantine_of_middling_blocks_takes_less_memory(
    build: Builder, tmp_path: Path
) -> None:
    with serve(build, tmp_path, "loop") as fuzzer:
        for _ in range(70):  # 220 MB
            assert fuzzer.run(b"many 32768").status == 0
        assert int(fuzzer.run(b"peak 0").output) < 200
        result = fuzzer.run(b"stale 0")
        assert result.crashed and b"heap-use-after-free" in result.output
