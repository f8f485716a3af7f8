"""fuzz, triage and doctor never pass a program that they have not checked, without saying so."""

import re
import shutil
from pathlib import Path

import pytest

from support import PROGRAMS, Builder, Outcome, Tools, must, needs, place, run
from triaging import inputs, places, triage

pytestmark = needs("afl-fuzz")

OVERFLOW = ("heap-buffer-overflow", place("inlets.c", "overflow"))
BRIEF = ["-s1", "-t5000", "-E1"]
both_commands = pytest.mark.parametrize("command", ["fuzz", "triage"])


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, build: Builder) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFL_NO_AFFINITY", "1")
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    shutil.copy(build("inlets.c"), "prog")
    inputs("seeds", b"0")


def attempt(tools: Tools, command: str, *program: object, **env: object) -> Outcome:
    words = ["-iseeds", "-oout", *BRIEF] if command == "fuzz" else ["seeds"]
    return run(tools.loader, command, *words, "--", *program, env=env)


def assert_refused(outcome: Outcome, *causes: str) -> None:
    assert (outcome.status, outcome.stdout) == (2, ""), outcome.stderr
    assert all(cause in outcome.stderr for cause in causes), outcome.stderr
    assert not Path("out").exists()


def script(text: str) -> str:
    Path("script").write_text(text)
    Path("script").chmod(0o755)
    return "./script"


def library(tools: Tools, text: str) -> None:
    Path("libs").mkdir(exist_ok=True)
    Path("part.c").write_text(text)
    must(tools.cc, "-g", "-shared", "-fPIC", "part.c", "-o", "libs/libpart.so")


def link_a_library(tools: Tools) -> None:
    """./prog needs libs/libpart.so, which overflows a block on the input "!"."""
    library(tools, "void part(volatile char *block, int byte) { if (byte == '!') block[8] = 0; }")
    Path("main.c").write_text("""#include <stdio.h>
        #include <stdlib.h>
        void part(char *, int);
        int main(void) { part(malloc(8), getchar()); }""")
    must(tools.cc, "main.c", "-Llibs", "-lpart", "-o", "prog")


@both_commands
def test_missing_library_or_symbol(tools: Tools, command: str) -> None:
    link_a_library(tools)
    outcome = attempt(tools, command, "./prog")
    assert_refused(outcome, "./prog cannot load", "libpart.so", "LD_LIBRARY_PATH")
    library(tools, "void other(void) {}")
    outcome = attempt(tools, command, "./prog", LD_LIBRARY_PATH="libs")
    assert_refused(outcome, "./prog cannot load", "undefined symbol: part")


@both_commands
def test_missing_dynamic_linker(tools: Tools, build: Builder, command: str) -> None:
    program = build("inlets.c", "-Wl,--dynamic-linker=/nowhere/ld.so")
    assert_refused(attempt(tools, command, program, "read"), "cannot load", "/nowhere/ld.so")


@both_commands
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#!/nowhere/sh\n", "correct the script's first line"),
        ("#!/bin/sh\r\n", "Unix line ends"),
        ("#!/bin/sh\nexec ./absent\n", "./script cannot start (exit status 127"),
    ],
    ids=["interpreter", "crlf", "command"],
)
def test_script_that_cannot_start(tools: Tools, command: str, text: str, cause: str) -> None:
    assert_refused(attempt(tools, command, script(text)), cause)


@both_commands
def test_no_input(tools: Tools, command: str) -> None:
    Path("seeds/id:000000").unlink()
    assert_refused(attempt(tools, command, "./prog", "read"), "no input")


def test_only_empty_seeds_or_an_empty_list(tools: Tools) -> None:
    inputs("seeds", b"")
    assert_refused(attempt(tools, "fuzz", "./prog", "read"), "seeds holds no input")
    Path("list").write_text("\r\n \n")
    assert_refused(run(tools.loader, "triage", "--list=list", "--", "./prog", "read"), "no input")


@both_commands
@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["none"], "write @@"),
        (["none", "@@"], "usage: inlets"),
        (["read", "prog"], "write @@"),
        (["read", "prog", "@@"], "the place of @@"),
    ],
    ids=["stdin", "file", "other-file", "misplaced"],
)
def test_untouched_input(tools: Tools, command: str, arguments: list[str], remedy: str) -> None:
    assert_refused(attempt(tools, command, "./prog", *arguments), "never touches its input", remedy)


def test_error_before_the_input(tools: Tools) -> None:
    cause = "fails with heap-buffer-overflow before it touches its input"
    assert_refused(attempt(tools, "fuzz", "./prog", "early"), cause)
    bugs, outcome = triage(tools, "seeds", "--", "./prog", "early")
    assert places(bugs) == [OVERFLOW] and cause in outcome.stderr


@pytest.mark.parametrize("arguments", [[], ["@@"]], ids=["stdin", "file"])
@pytest.mark.parametrize("way", ["read", "stdio", "reopen", "mmap", "large", "child"])
def test_each_way_to_touch_counts(tools: Tools, way: str, arguments: list[str]) -> None:
    outcome = attempt(tools, "fuzz", "./prog", way, *arguments)
    assert outcome.status == 0 and "its input" not in outcome.stderr, outcome.stderr
    outcome = attempt(tools, "triage", "./prog", way, *arguments)
    assert outcome.status == 3 and "its input" not in outcome.stderr, outcome.stderr
    folder = inputs("in", b"!" * 100)
    assert places(triage(tools, folder, "--", "./prog", way, *arguments)[0]) == [OVERFLOW]


@pytest.mark.parametrize("arguments", [[], ["@@"]], ids=["stdin", "file"])
@pytest.mark.parametrize("kind", ["harness", "shared-memory", "script"])
def test_harnesses_and_scripts_touch(
    tools: Tools, build: Builder, kind: str, arguments: list[str]
) -> None:
    program = {
        "harness": lambda: build("harness.c", "-fsanitize=fuzzer", "-DNEVER_HANG"),
        "shared-memory": lambda: build("persistent.c", "-DBUFFER", "-DLOOP=100", "-DNEVER_HANG"),
        "script": lambda: script('#!/bin/sh\nexec ./prog read "$@"\n'),
    }[kind]()
    outcome = attempt(tools, "triage", program, *arguments)
    assert outcome.status == 3 and "its input" not in outcome.stderr, outcome.stderr
    outcome = attempt(tools, "fuzz", program, *arguments)
    assert outcome.status == 0 and "its input" not in outcome.stderr, outcome.stderr


def test_file_of_a_fixed_name(tools: Tools) -> None:
    words = [tools.loader, "fuzz", "-iseeds", "-oout", *BRIEF, "-f", "fixed", "--", "./prog"]
    assert_refused(run(*words, "read", "other"), "never touches its input", "/fixed")
    must(*words, "read", "fixed")


def test_library_path_stays_with_the_campaign(tools: Tools) -> None:
    link_a_library(tools)
    assert attempt(tools, "fuzz", "./prog", LD_LIBRARY_PATH="libs").status == 0
    inputs("out/default/crashes", b"!")
    bugs, _ = triage(tools, Path("out").resolve(), cwd=Path("/"))
    assert places(bugs) == [("heap-buffer-overflow", "part.c:1")]
    resumed = attempt(tools, "fuzz", "./prog")
    assert resumed.status == 1 and "LD_LIBRARY_PATH is libs" in resumed.stderr, resumed.stderr
    Path("libs").rename("moved")
    lost = run(tools.loader, "triage", "out")
    assert (lost.status, lost.stdout) == (2, "") and "libpart.so" in lost.stderr
    assert triage(tools, "out", env={"LD_LIBRARY_PATH": "moved"})[0][0]["id"] == bugs[0]["id"]


def mixed_modes(build: Builder) -> Path:
    """A program that the runtime refuses."""
    return build("inlets.c", build("inlets.c", "-c", "-Dmain=other", mode="tree"), mode="shadow")


@both_commands
def test_refusal_of_the_runtime(tools: Tools, build: Builder, command: str) -> None:
    outcome = attempt(tools, command, mixed_modes(build), "read")
    assert_refused(outcome, "the runtime says: this program has parts in mode shadow and")


def test_refusal_that_only_a_fuzzer_meets(tools: Tools) -> None:
    options = {"RETTOKEN_OPTIONS": "stats=/nowhere/stats"}
    outcome = attempt(tools, "fuzz", "./prog", "read", **options)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "cannot write stats=/nowhere/stats" in outcome.stderr.splitlines()[-1], outcome.stderr
    assert "stats=/nowhere/stats" in Path("out/default/rettoken.log").read_text()
    again = attempt(tools, "fuzz", "./prog", "read")
    assert again.status == 0 and "nowhere" not in again.stderr, again.stderr


@pytest.mark.parametrize("kind", ["linked", "stripped", "plain", "preloaded"])
def test_own_malloc(tools: Tools, build: Builder, kind: str) -> None:
    env, culprit = {}, "has its own malloc"
    if kind == "preloaded":
        allocator = build("own_malloc.c", "-shared", "-fPIC", "-fno-builtin", plain=True)
        program, env, culprit = Path("./prog").resolve(), {"AFL_PRELOAD": allocator}, allocator.name
    else:
        flags = ["-fno-builtin", *(["-s"] if kind == "stripped" else [])]
        program = build("inlets.c", PROGRAMS / "own_malloc.c", *flags, plain=kind == "plain")
    doctor = must(tools.loader, "doctor", program, "read", env=env).stdout
    (line,) = (line for line in doctor.splitlines() if "heap is unchecked" in line)
    assert line.split()[:2] == ["warning", "heap"] and culprit in line
    outcome = attempt(tools, "fuzz", program, "read", **env)
    assert outcome.status == 0 and "heap is unchecked" in outcome.stderr, outcome.stderr


def test_malloc_that_the_runtime_overrules(tools: Tools, build: Builder) -> None:
    """The wrappers link the runtime before the program's libraries."""
    allocator = build("own_malloc.c", "-shared", "-fPIC", "-fno-builtin", plain=True)
    program = build("inlets.c", "-Wl,--no-as-needed", allocator)
    assert "unchecked" not in must(tools.loader, "doctor", program, "read").stdout
    inputs("seeds", b"0", b"!")
    outcome = attempt(tools, "fuzz", program, "read")
    assert outcome.status == 1 and "unchecked" not in outcome.stderr, outcome.stderr


def test_warning_during_a_campaign(tools: Tools) -> None:
    Path("out").mkdir()
    Path("out/reports").touch()  # The runtime needs a folder here.
    inputs("seeds", b"0", b"!", b"!!")
    outcome = attempt(tools, "fuzz", "./prog", "read")
    assert outcome.status == 1, outcome.stderr
    assert outcome.stderr.count("the runtime says: cannot write to ") == 1, outcome.stderr


def test_doctor_shows_a_refusal(tools: Tools, build: Builder) -> None:
    outcome = run(tools.loader, "doctor", mixed_modes(build), "read")
    assert outcome.status == 1
    assert "since the program ended" in outcome.stdout
    assert re.search(r"^warning +runtime +this program has parts in", outcome.stdout, re.M)
