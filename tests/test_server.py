"""The fork server's protocol and coverage, against the stand-in fuzzer."""

import os
import signal
from pathlib import Path

import pytest

from pylib.fuzzer import CLASSIC_MAP_SIZE, MAX_MAP_SIZE, Fuzzer, Generation, ProtocolError
from support import Builder, Tools, must

INPUTS = [b"abc", b"123456", b"a1-", b"", b"R7", b"z" * 3000, b"abc"]
MODES = ["token", "lite", "none"]

executors = pytest.mark.parametrize("options", ["executor=fork", "executor=reset"])


def echo(data: bytes) -> bytes:
    """How the output of target.c begins in a fresh process."""
    return data + b" run 1 "


@executors
@pytest.mark.parametrize("shared_input", [False, True])
@pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
@pytest.mark.parametrize("generation", ["classic", "old", "new"])
def test_handshake_and_input(
    build: Builder,
    tmp_path: Path,
    generation: Generation,
    arguments: list[str],
    shared_input: bool,
    options: str,
) -> None:
    shared_input &= generation != "classic"
    command = [build("target.c"), *arguments]
    with Fuzzer(
        command, tmp_path, generation=generation, options=options, shared_input=shared_input
    ) as fuzzer:
        assert fuzzer.handshake == generation
        results = [fuzzer.run(data) for data in INPUTS]
        assert fuzzer.hang_up() >= 0
    for data, result in zip(INPUTS, results, strict=True):
        assert result.output.startswith(echo(data)) and result.edges
        assert result.exit_code == (7 if data == b"R7" else 0)
    assert results[0] == results[-1] and results[0].map != results[1].map


@pytest.mark.parametrize("protocol", ["classic", "old", "new"])
def test_protocol_can_be_chosen(build: Builder, tmp_path: Path, protocol: str) -> None:
    options, env = f"protocol={protocol}", {"__AFL_SHM_FUZZ_MAP_SIZE": None}
    with Fuzzer(
        [build("target.c")], tmp_path, generation="new", options=options, env=env
    ) as fuzzer:
        assert fuzzer.handshake == protocol
        assert fuzzer.run(b"abc").output.startswith(echo(b"abc"))


@pytest.mark.parametrize("generation", ["old", "new"])
def test_true_map_size(build: Builder, tmp_path: Path, generation: Generation) -> None:
    with Fuzzer([build("target.c")], tmp_path, generation=generation) as fuzzer:
        assert fuzzer.map_size <= 1024
        for data in INPUTS:
            fuzzer.run(data)
        assert not fuzzer.coverage.read(MAX_MAP_SIZE)[fuzzer.map_size :].strip(b"\0")


def test_more_edges_than_a_classic_map_holds(tools: Tools, tmp_path: Path) -> None:
    labels = "".join(f"case {n}: return {n}; " for n in range(250))
    count = CLASSIC_MAP_SIZE // 250 + 1
    functions = [f"int f{n}(int x) {{ switch (x) {{ {labels} }} return 0; }}" for n in range(count)]
    main = f"int main(void) {{ return f0(1) + f{count - 1}(249) != 250; }}"
    (tmp_path / "large.c").write_text("\n".join([*functions, main]))
    must(tools.cc, "large.c", "-o", "large", cwd=tmp_path, env={"RETTOKEN_MODE": "none"})
    with Fuzzer(["./large"], tmp_path) as fuzzer:
        assert fuzzer.map_size > CLASSIC_MAP_SIZE and fuzzer.run(b"x").exit_code == 0
    try:
        with Fuzzer(["./large"], tmp_path, generation="classic") as fuzzer:
            assert fuzzer.run(b"x").exit_code == 0
    except ProtocolError as refusal:
        assert "map" in str(refusal)


@executors
@pytest.mark.parametrize("opened", ["early", "late"])
def test_edges_do_not_collide(build: Builder, tmp_path: Path, opened: str, options: str) -> None:
    linked, library = (
        build("branches.c", f"-DENTRY={name}", "-shared", "-fPIC") for name in ("linked", "opened")
    )
    command = [build("branches.c", linked), library, opened]
    inputs = [bytes([module, choice]) for module in range(3) for choice in range(64)]
    with Fuzzer(command, tmp_path, options=options) as fuzzer:
        results = {data: fuzzer.run(data) for data in inputs}
    with Fuzzer(command, tmp_path, options=options) as fuzzer:
        assert all(fuzzer.run(data) == results[data] for data in reversed(inputs))
    edges = {data: set(result.edges) for data, result in results.items()}
    for data, result in results.items():
        others = set().union(*(edges[other] for other in inputs if other != data))
        assert result.exit_code == 0 and edges[data] - others, f"no edge of its own: {data!r}"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_every_mode_gives_the_same_map(build: Builder, tmp_path: Path, level: str) -> None:
    maps = {}
    for mode in MODES:
        with Fuzzer([build("target.c", level, mode=mode)], tmp_path) as fuzzer:
            maps[mode] = [fuzzer.run(data).edges for data in [*INPUTS, b"L"]]
    assert all(maps[mode] == maps["token"] for mode in MODES)


def test_counts_show_loop_rounds(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("target.c")], tmp_path) as fuzzer:
        few, many = (fuzzer.run(b"1" * size).edges for size in (11, 41))
    assert 30 in (many[index] - count for index, count in few.items())


def test_no_coverage_leaves_the_map_alike(build: Builder, tmp_path: Path) -> None:
    program = build("target.c", "-fplugin-arg-rettoken-coverage=none")
    with Fuzzer([program], tmp_path) as fuzzer:
        assert fuzzer.run(b"abc").map == fuzzer.run(b"123456").map
        assert fuzzer.run(b"!").signal == signal.SIGABRT


@executors
@pytest.mark.parametrize("hang", [b"H", b"P", b"B", b"C"], ids=["spin", "pause", "mask", "child"])
def test_timeout(build: Builder, tmp_path: Path, hang: bytes, options: str) -> None:
    with Fuzzer([build("target.c"), "@@"], tmp_path, options=options) as fuzzer:
        before = fuzzer.run(b"abc")
        for _ in range(2):
            result = fuzzer.run(hang, timeout=0.1)
            assert result.timed_out and result.signal == signal.SIGKILL
        assert fuzzer.run(b"abc") == before


@executors
def test_timeout_may_race_with_the_end_of_a_run(
    build: Builder, tmp_path: Path, options: str
) -> None:
    with Fuzzer([build("target.c")], tmp_path, options=options) as fuzzer:
        expected = fuzzer.run(b"abc")
        for step in range(150):
            assert fuzzer.run(b"abc", timeout=step * 5e-6).status in (0, signal.SIGKILL)
            assert fuzzer.run(b"abc") == expected


@executors
def test_other_kill_signal(build: Builder, tmp_path: Path, options: str) -> None:
    with Fuzzer([build("target.c")], tmp_path, options=options) as fuzzer:
        before = fuzzer.run(b"abc")
        os.kill(fuzzer.begin(b"P"), signal.SIGTERM)
        assert fuzzer.finish().signal == signal.SIGTERM
        assert fuzzer.run(b"abc") == before


@executors
@pytest.mark.parametrize(
    "env",
    [
        {},
        {"ASAN_OPTIONS": None},
        {"ASAN_OPTIONS": "abort_on_error=0:exitcode=0:halt_on_error=0:symbolize=1"},
        {"ASAN_OPTIONS": "handle_segv=1:handle_abort=1", "UBSAN_OPTIONS": "abort_on_error=0"},
        {"ASAN_OPTIONS": "nonsense", "LSAN_OPTIONS": "exitcode=0", "MSAN_OPTIONS": "exit_code=0"},
    ],
    ids=["afl", "unset", "lenient", "handlers", "nonsense"],
)
def test_errors_are_crashes(
    build: Builder, tmp_path: Path, env: dict[str, str | None], options: str
) -> None:
    with Fuzzer([build("target.c")], tmp_path, options=options, env=env) as fuzzer:
        for data in (b"!", b"F", b"U", b"D", b"A"):
            result = fuzzer.run(data)
            assert result.signal == signal.SIGABRT, result
            assert b"target.c:" not in result.output, "symbolized under a fuzzer"
        assert fuzzer.run(b"N").crashed and fuzzer.run(b"O").crashed
        assert fuzzer.run(b"abc").exit_code == 0


def test_bad_option_ends_the_server_with_its_name(build: Builder, tmp_path: Path) -> None:
    with pytest.raises(ProtocolError, match="colour"):
        Fuzzer([build("target.c")], tmp_path, options="colour=red")


@pytest.mark.parametrize("through", ["loader", "preload"])
def test_program_built_with_the_plugin_alone(
    build: Builder, tools: Tools, tmp_path: Path, through: str
) -> None:
    program = build("target.c", f"-fplugin={tools.plugin}", plain=True)
    prefix: list[str | Path] = [tools.loader, "run", "--"] if through == "loader" else []
    env = {} if prefix else {"LD_PRELOAD": str(tools.runtime)}
    with Fuzzer([*prefix, program, "@@"], tmp_path, env=env) as fuzzer:
        assert fuzzer.run(b"abc").map != fuzzer.run(b"123456").map
        assert fuzzer.run(b"!").signal == signal.SIGABRT
