"""Checks that are made once, in front of a loop. tests/cases has the faulty loops."""

from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import PROGRAMS, TESTS, Builder, Tools, must, run


@pytest.mark.parametrize("coverage", ["none", "edge"])
def test_counted_loops_ask_once(tools: Tools, tmp_path: Path, coverage: str) -> None:
    plugin = [f"-fplugin={tools.lib}/rettoken.so", f"-fplugin-arg-rettoken-coverage={coverage}"]
    must(tools.gcc, *plugin, "-O2", "-fchecking", PROGRAMS / "loops.c", cwd=tmp_path)
    assert must("./a.out", cwd=tmp_path).stdout.splitlines() == [
        "up: 0 probes, asked 3 to 399",
        "short: 5 probes",
        "down: 0 probes, asked 0 to 99",
        "pairs: 0 probes, asked 3 to 799",
        "asserting: 0 probes, asked 3 to 399",
        "search: 100 probes",
        "calling: 100 probes",
    ]


def test_edges_are_counted_as_in_the_loop(build: Builder, tmp_path: Path) -> None:
    """With 99 turns a division by zero ends the run in the middle of a loop."""
    maps = []
    for mode in ("token", "none"):
        with Fuzzer([build("loop-counts.c", mode=mode)], tmp_path) as fuzzer:
            turns = (0, 1, 2, 33, 34, 99, 120, 121, 240, 241, 500)
            maps.append([fuzzer.run(b"%d" % count).map for count in turns])
    assert maps[0] == maps[1] and len(set(maps[0])) > 8


@pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX2")
def test_only_a_range_without_poison_is_clean(build: Builder) -> None:
    run(build("clean-range.c", "-w")).assert_clean()


@pytest.mark.parametrize(
    "flags", ["-O2 -masm=intel", "-O2 -mgeneral-regs-only", "-O3 -g -fcompare-debug"]
)
def test_flags(build: Builder, flags: str) -> None:
    source = str(TESTS / "cases/bug-counted-loops.c")
    program = build(source, "-fchecking", "-Wall", "-Werror", *flags.split())
    run(program).assert_reports("heap-buffer-overflow")
    run(program, *"x" * 8).assert_reports("stack-buffer-overflow")
