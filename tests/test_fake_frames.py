"""Use after return in the token modes: options, reports, leaks and debuggers.

The forms of the bug, and the legal programs that fake frames could break, are in tests/cases.
"""

from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import Builder, needs, run

KIND = "stack-use-after-return"
OFF = "detect_stack_use_after_return=0"
# What AFL++ 4.40c puts in both ASAN_OPTIONS and LSAN_OPTIONS, if the user has set neither.
MADE_UP = (
    "detect_odr_violation=0:abort_on_error=1:symbolize=0:allocator_may_return_null=1:"
    "handle_segv=0:handle_sigbus=0:handle_abort=0:handle_sigfpe=0:handle_sigill=0:"
    f"{OFF}:check_initialization_order=0:"
)


@pytest.mark.parametrize("mode", ["token", "lite", "uninit"])
def test_report_names_frame_and_variable(build: Builder, mode: str) -> None:
    program = build("returned.c", mode=mode)
    outcome = run(program, "dangle")
    outcome.assert_reports(KIND)
    assert "in frame of parse" in outcome.stderr
    assert "'fields' (line 17) <== Memory access" in outcome.stderr
    run(program, "dangle", env={"ASAN_OPTIONS": OFF}).assert_clean()


def test_parameter_builds_without(build: Builder) -> None:
    run(build("returned.c", "--param=asan-use-after-return=0"), "dangle").assert_clean()


def test_program_that_inspects_its_stack_must_ask(build: Builder) -> None:
    program = build("returned.c", "-DINSPECTS")
    run(program, "dangle").assert_clean()
    env = {"ASAN_OPTIONS": "detect_stack_use_after_return=1"}
    run(program, "dangle", env=env).assert_reports(KIND)


def test_mode_tree_says_that_it_cannot(build: Builder) -> None:
    env = {"ASAN_OPTIONS": "detect_stack_use_after_return=1"}
    outcome = run(build("returned.c", mode="tree"), "dangle", env=env)
    assert outcome.status == 0 and "needs mode token" in outcome.stderr


@pytest.mark.parametrize(
    ("env", "found"),
    [
        ({"ASAN_OPTIONS": MADE_UP, "LSAN_OPTIONS": MADE_UP}, True),
        ({"ASAN_OPTIONS": MADE_UP + OFF}, False),
        ({"ASAN_OPTIONS": f"abort_on_error=1:symbolize=0:{OFF}"}, False),
    ],
)
def test_only_the_user_turns_it_off(
    build: Builder, tmp_path: Path, env: dict[str, str], found: bool
) -> None:
    with Fuzzer([str(build("returned.c")), "dangle"], tmp_path, env=env) as fuzzer:
        assert fuzzer.run(b"x").crashed == found


def test_one_runner_serves_all_runs(build: Builder, tmp_path: Path) -> None:
    stats = tmp_path / "stats"
    command = [str(build("returned.c")), "dangle"]
    with Fuzzer(command, tmp_path, options=f"executor=reset:stats={stats}") as fuzzer:
        assert [fuzzer.run(data).crashed for data in (b"a", b"x") * 5] == [False, True] * 5
    assert int(read_stats(stats)["runners"]) == 1


def test_only_live_frames_are_roots(build: Builder) -> None:
    env = {"ASAN_OPTIONS": "detect_leaks=1"}
    run(build("returned.c"), "exit-holding", env=env).assert_clean()
    assert "leak of 77 byte(s)" in run(build("returned.c"), "lose", env=env).stderr


def test_library_in_the_place_of_another(build: Builder) -> None:
    libraries = [build("returned.c", "-shared", "-fPIC", f"-DLIBRARY_SIZE={n}") for n in (24, 56)]
    run(build("returned.c"), "reload", *libraries).assert_clean()


@needs("gdb")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("options", ["", OFF])
def test_debugger_shows_variable(build: Builder, level: str, options: str) -> None:
    steps = ("break breakpoint", "run dangle", "up", "print fields")
    arguments = [word for step in steps for word in ("-ex", step)]
    program, env = build("returned.c", level), {"ASAN_OPTIONS": options}
    outcome = run("gdb", "-nx", "-batch", *arguments, program, env=env)
    assert "= {41, 42, 43}" in outcome.stdout, outcome
