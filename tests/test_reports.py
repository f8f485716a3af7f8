"""Reports have the lines that people and AddressSanitizer's parsers look for."""

import re
import shutil
from pathlib import Path

import pytest

from support import Builder, Tools, needs, place, run

HEX = "0x[0-9a-f]+"
AFTER, BEFORE = "(?:to the right of|after)", "(?:to the left of|before)"


def report(build: Builder, *arguments: object) -> str:
    outcome = run(build("errors.c"), *arguments)
    assert outcome.status == 1, outcome.stderr
    return outcome.stderr


def find(pattern: str, text: str) -> re.Match[str]:
    found = re.search(pattern, text, re.M)
    assert found, f"no {pattern} in\n{text}"
    return found


def stack_after(heading: str, text: str) -> str:
    """The frames under a heading; an empty line has to end them."""
    return find(rf"{heading}.*\n((?:    #\d+ .*\n)+)\n", text)[1]


def line(mark: str) -> str:
    return rf"\S*{place('errors.c', mark)}(?::\d+)?$"


def test_line_shapes(build: Builder) -> None:
    text = report(build, "heap", 13)
    header = find(
        rf"^==(\d+)==ERROR: AddressSanitizer: heap-buffer-overflow on address ({HEX}) "
        rf"at pc ({HEX}) bp {HEX} sp {HEX}\nREAD of size 1 at \2 thread T0\n",
        text,
    )
    stack = stack_after("^READ", text)
    find(rf"\A    #0 {HEX} in load {line('load')}\n    #1 {HEX} in main {line('caller')}", stack)
    find(rf"^SUMMARY: AddressSanitizer: heap-buffer-overflow \S*{place('errors.c', 'load')}", text)
    assert text.endswith(f"=={header[1]}==ABORTING\n")
    assert any("rettoken" in row and "/" not in row for row in text.splitlines())


def test_write_and_its_size(build: Builder) -> None:
    text = report(build, "heap-store", 10)
    find(rf"#0 {HEX} in store {line('store')}", stack_after("^WRITE of size 4 at", text))


def test_libc_call_shows_the_whole_range_and_its_caller(build: Builder) -> None:
    stack = stack_after("^WRITE of size 20 at", report(build, "memset", 20))
    names = re.findall(r" in (\S+)", stack)
    assert "memset" in names[0] and names[1] == "main", stack


@pytest.mark.parametrize(
    ("arguments", "description"),
    [
        (("heap", 13), f"0 bytes {AFTER} 13-byte region"),
        (("heap", 20), f"7 bytes {AFTER} 13-byte region"),
        (("heap", -3), f"3 bytes {BEFORE} 13-byte region"),
        (("freed", 5), "5 bytes inside of 13-byte region"),
        (("global", 15), f"2 bytes {AFTER} global variable 'table'.* of size 13"),
        (("stack", 15), "'buffer'|13-byte"),
        (("stack", 15), f"2 bytes {AFTER}|at offset"),
        (("stack", -1), "'buffer'|13-byte"),
    ],
)
def test_object_is_described(build: Builder, arguments: tuple[str, int], description: str) -> None:
    find(description, report(build, *arguments))


@pytest.mark.parametrize("error", ["freed", "double-free"])
def test_allocation_and_free_stacks(build: Builder, error: str) -> None:
    text = report(build, error)
    find(f"in release {line('release')}", stack_after("^freed by thread T0 here:", text))
    allocated = stack_after("^previously allocated by thread T0 here:", text)
    find(rf"in acquire {line('allocation')}\n.* in main ", allocated)


def test_nearby_words_are_dumped(build: Builder) -> None:
    dump = report(build, "heap", 13).partition("allocated by thread")[2]
    find(r"(?i)\b(0x)?f7[0-9a-f]{14}\b|( [0-9a-f]{2}){7} f7", dump)
    assert "token" in dump.replace("rettoken", "").lower()


def test_other_threads_have_numbers(build: Builder) -> None:
    text = report(build, "thread")
    assert "in in_thread" in stack_after(rf"^READ of size 1 at {HEX} thread T1", text)
    find("^allocated by thread T1 here:", text)


@pytest.mark.parametrize(
    ("arguments", "kind", "pattern"),
    [
        (["double-free"], "double-free", f"AddressSanitizer: attempting double-free on {HEX}"),
        (["bad-free"], "bad-free", rf"free on address which was not malloc\(\)-ed: {HEX}"),
        (["wild-load", 64], "SEGV", "SEGV on unknown address 0x0*40 (.*\n)+.*by a READ memory"),
        (["wild-load", 64], "SEGV", f"#0 {HEX} in load {line('load')}"),
        (["wild-store", 64], "SEGV", "The signal is caused by a WRITE memory access."),
        (["wild-load", 1 << 62], "SEGV", "in load "),
        (["wild-call", 64], "SEGV", "SEGV on unknown address 0x0*40 "),
        (["truncated"], "SEGV", "in load "),
        (["bus"], "BUS", "in load "),
        (["divide", 1], "FPE", "in main"),
        (["trap"], "ILL", "in main"),
        (["recurse", -1], "stack-overflow", "in descend "),
        (["thread", 1], "stack-overflow", "in descend "),
    ],
    ids=str,
)
def test_headers(build: Builder, arguments: list[object], kind: str, pattern: str) -> None:
    text = report(build, *arguments)
    find(pattern, text)
    find(rf"^SUMMARY: AddressSanitizer: {kind}\b", text)


def test_stripped_program_gives_module_offsets(build: Builder) -> None:
    program = build("errors.c", "-s")
    find(rf"#0 {HEX} +\({program}\+{HEX}\)$", run(program, "heap", 13).stderr)


@needs("addr2line")
def test_unsymbolized_offset_leads_to_the_line(build: Builder) -> None:
    program = build("errors.c")
    text = run(program, "heap", 13, env={"RETTOKEN_OPTIONS": "symbolize=0"}).stderr
    offset = find(rf"#0 {HEX} +\({program}\+({HEX})\)", text)[1]
    assert place("errors.c", "load") in run("addr2line", "-e", program, offset).stdout


def test_symbols_need_no_path_and_survive_odd_names(build: Builder, tmp_path: Path) -> None:
    program = shutil.copy(build("errors.c"), tmp_path / "a b;'c")
    find(line("load"), run(program, "heap", 13, env={"PATH": ""}).stderr)


def test_cxx_names_are_demangled(build: Builder) -> None:
    find(r"in operator new\(unsigned long\)", run(build("mismatch.cc"), "kind").stderr)


def test_stack_and_heap_share_a_window_above_4_gb(build: Builder) -> None:
    stack, heap = (int(word, 16) for word in run(build("errors.c"), "addresses").stdout.split())
    assert min(stack, heap) >= 1 << 32 and abs(stack - heap) < 1 << 32


@pytest.mark.parametrize(
    ("limit", "depth", "kind"),
    [(1024, 500, None), (1024, 2000, "stack-overflow"), (65536, 40000, None)],
)
def test_stack_honours_ulimit(build: Builder, limit: int, depth: int, kind: str | None) -> None:
    script = f'ulimit -S -s {limit} || exit 77; exec "$0" recurse {depth}'
    outcome = run("sh", "-c", script, build("errors.c"))
    if outcome.status == 77:
        pytest.skip("the hard stack limit is too low")
    assert (outcome.kind, outcome.status) == (kind, 1 if kind else 0), outcome.stderr


@needs("gdb")
def test_gdb_sees_frames_and_variables(build: Builder) -> None:
    commands = ["break load", "run", "backtrace", "up", "print sizeof buffer"]
    words = [word for command in commands for word in ("-ex", command)]
    outcome = run("gdb", "-nx", "-batch", *words, "--args", build("errors.c", "-O0"), "stack", 1)
    if "ptrace" in outcome.stderr:
        pytest.skip("ptrace is not allowed here")
    find(r"^#0 +load .*\n#1 .* on_stack .*\n#2 .* main \(argc=3", outcome.stdout)
    find(r"^\$1 = 13$", outcome.stdout)


@needs("valgrind")
def test_valgrind_sees_the_moved_stack(build: Builder, tools: Tools) -> None:
    env = {"LD_PRELOAD": tools.runtime, "RETTOKEN_OPTIONS": "handle_segv=0"}
    valgrind = ["valgrind", "--vex-guest-chase=no"]
    text = run(*valgrind, build("errors.c", plain=True), "wild-store", 64, env=env).stderr
    find(r"Invalid write of size 4\n.* store \(errors.c:\d+\)\n.* main \(errors.c:\d+\)", text)
    assert "switching stacks" not in text
