"""Objects that the plugin of an earlier release made still work: see tests/released/README.md."""

import signal
from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import TESTS, Tools, must, run
from test_linkers import linkers

RELEASED = TESTS / "released"
MODES = ["token", "lite", "shadow", "tree", "uninit", "none"]
# Mode lite misses an overflow within the last word, so these go past it.
BUGS = {
    b"h8": "heap-buffer-overflow",
    b"s8": "stack-buffer-overflow",
    b"g8": "global-buffer-overflow",
}


def assert_works(folder: Path, mode: str) -> None:
    """./a.out, made of a harness and a part in that mode, finds the bugs and guides a fuzzer."""
    bugs = {} if mode == "none" else BUGS
    for data, kind in bugs.items():
        (folder / "input").write_bytes(data)
        outcome = run("./a.out", "input", cwd=folder)
        assert (outcome.status, outcome.kind) == (1, kind), outcome.stderr
    for executor in ("fork", "reset"):
        with Fuzzer(["./a.out"], folder, options=f"executor={executor}") as fuzzer:
            inputs = (b"", b"h4", b"s4", b"g4", b"A4", b"AB", b"ABC")
            results = [fuzzer.run(data) for data in inputs]
            assert [result.exit_code for result in results] == [0] * len(inputs)
            assert len({result.map for result in results}) == len(inputs)
            assert b"ABCD" in fuzzer.dictionary
            for data in (*bugs, b"ABCD"):
                assert fuzzer.run(data).signal == signal.SIGABRT, data
            assert fuzzer.run(b"h4") == results[1]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("old_first", [True, False])
def test_each_mode_with_a_new_harness(
    tools: Tools, tmp_path: Path, mode: str, old_first: bool
) -> None:
    """The linker keeps the first object's stubs and description of the module."""
    files = [RELEASED / f"part-{mode}.s", RELEASED / "harness.c"][:: 1 if old_first else -1]
    must(tools.cc, "-fsanitize=fuzzer", *files, env={"RETTOKEN_MODE": mode}, cwd=tmp_path)
    assert_works(tmp_path, mode)


@linkers
@pytest.mark.parametrize("harness", ["harness.s", "harness.c"])
@pytest.mark.parametrize("part", ["part-token.s", "part.c"])
@pytest.mark.parametrize("shared", [False, True])
def test_old_and_new_with_each_linker(
    tools: Tools, tmp_path: Path, linker: str, harness: str, part: str, shared: bool
) -> None:
    compiler = (tools.cc, f"-fuse-ld={linker}", "-Wl,--gc-sections")
    if shared:
        must(*compiler, "-shared", "-fPIC", RELEASED / part, "-o", "libpart.so", cwd=tmp_path)
    second = tmp_path / "libpart.so" if shared else RELEASED / part
    must(*compiler, "-fsanitize=fuzzer", RELEASED / harness, second, cwd=tmp_path)
    assert_works(tmp_path, "token")
