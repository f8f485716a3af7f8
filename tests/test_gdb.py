"""Reports under gdb, live and in a core file."""

import re
from pathlib import Path

import pytest

from support import Builder, needs, place, run

pytestmark = needs("gdb")

ABORT = {"ASAN_OPTIONS": "abort_on_error=1:symbolize=0"}
INSPECT = ["bt", "frame function faulty", "p name", "p table", "p pair", "p taken"]


def gdb(*commands: str, files: list[Path]) -> str:
    words = [word for line in ("set breakpoint pending on", *commands) for word in ("-ex", line)]
    quick = ["-iex", "set debug-file-directory"]  # libc's debug information takes seconds to read
    outcome = run("gdb", "-nx", "-batch", *quick, *words, *files, env=ABORT)
    if "ptrace: Operation not permitted" in outcome.stderr:
        pytest.skip("this machine does not let gdb trace a program")
    return outcome.stdout + outcome.stderr


def assert_shows_the_fault(text: str, error: str, outermost: str = "main") -> None:
    assert re.search(rf"^#\d+ .* faulty \(.* at \S*{place('debugged.c', error)}$", text, re.M), text
    assert re.search(rf"^#\d+ .* {outermost} \(", text, re.M), text
    assert "corrupt stack" not in text and "Backtrace stopped" not in text, text
    values = re.findall(r"^\$\d = (.*)", text, re.M)
    assert values == [r'"hello\000\000"', "{11, 20, 30, 40}", "{left = 5, right = 6}", "109"], text


@pytest.mark.parametrize("level", ["-O0", "-O1"])
@pytest.mark.parametrize("error", ["check", "libc", "free", "segv"])
def test_frames_and_locals(build: Builder, error: str, level: str) -> None:
    program = build("debugged.c", level, "-w")
    commands = ["handle SIGSEGV nostop", f"run {error}", *INSPECT]
    assert_shows_the_fault(gdb(*commands, files=[program]), error)


def test_in_a_thread(build: Builder) -> None:
    text = gdb("run check thread", *INSPECT, files=[build("debugged.c", "-O1", "-w")])
    assert_shows_the_fault(text, "check", outermost="start")


@pytest.mark.parametrize("name", ["__asan_on_error", "__asan_report_error", "__sanitizer::Die"])
def test_breakpoints(build: Builder, name: str) -> None:
    text = gdb(f"break {name}", "run check", *INSPECT, files=[build("debugged.c", "-O1", "-w")])
    assert re.search(r"^Breakpoint 1(\.\d+)?, ", text, re.M) and "SIGABRT" not in text, text
    assert_shows_the_fault(text, "check")


def test_the_programs_own_hook_is_called(build: Builder) -> None:
    assert run(build("debugged.c", "-O1", "-w", "-DOWN_HOOK"), "check").stdout == "own hook\n"


def test_core_file(build: Builder, tmp_path: Path) -> None:
    program, core = build("debugged.c", "-O1", "-w"), tmp_path / "core"
    gdb("run check", f"generate-core-file {core}", files=[program])
    assert core.stat().st_size < 200 << 20
    assert_shows_the_fault(gdb(*INSPECT, files=[program, core]), "check")
    core.unlink()
