"""rettoken cover, and the line tables that the plugin writes for it."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import PROGRAMS, TESTS, Builder, Outcome, Tools, must, needs, place, run
from triaging import inputs

SOURCE = (PROGRAMS / "covered.c").read_text().splitlines()
QUICK = "irsgejc"  # The input h hangs.

Counts = dict[str, int]  # By FILE:LINE, or by a function's name.


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))


def letters(text: str) -> Path:
    return inputs(f"in-{text}", *(letter.encode() for letter in text))


def cover(tools: Tools, *words: object) -> tuple[Counts, Outcome]:
    outcome = must(tools.loader, "cover", "--lcov", "lines.info", *words)
    counts: Counts = {}
    for record in Path("lines.info").read_text().split("end_of_record\n")[:-1]:
        name = Path(re.findall(r"^SF:(.*)", record, re.M)[0]).name
        lines = re.findall(r"^DA:(\d+),(\d+)$", record, re.M)
        assert f"LF:{len(lines)}\nLH:{sum(count != '0' for _, count in lines)}\n" in record
        counts |= {f"{name}:{line}": int(count) for line, count in lines}
        counts |= {
            name: int(count) for count, name in re.findall(r"^FNDA:(\d+),(.*)", record, re.M)
        }
    assert not os.listdir("scratch")
    return counts, outcome


def assert_as_commented(counts: Counts, text: str) -> None:
    expected = {}
    for number, line in enumerate(SOURCE, 1):
        if found := re.search(r"\S +// (.*)", line):
            words = found[1].split()
            expected[f"covered.c:{number}"] = sum(x in words or words == ["all"] for x in text)
    assert {line: counts.get(line) for line in expected} == expected


def write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_input_reaches_its_own_lines(tools: Tools, build: Builder, level: str) -> None:
    for letter in QUICK:
        counts, _ = cover(tools, letters(letter), "--", build("covered.c", level), "@@")
        assert_as_commented(counts, letter)


@pytest.mark.parametrize("executor", ["reset", "fork"])
def test_counts_are_of_inputs(tools: Tools, build: Builder, executor: str) -> None:
    words = [tools.loader, "run", f"--executor={executor}", "--", build("covered.c")]
    counts, outcome = cover(tools, "-j3", letters(QUICK * 9), "--", *words)
    assert_as_commented(counts, QUICK * 9)
    assert (counts["main"], counts["inlined"], counts["deep"]) == (63, 9, 0)
    assert "9 inputs failed and 0 timed out" in outcome.stderr
    assert re.search(
        r"^63 inputs reach \d+ of \d+ lines .* 9 of 10 functions", outcome.stdout, re.M
    )


def test_hang_counts_as_far_as_it_came(tools: Tools, build: Builder) -> None:
    counts, outcome = cover(tools, "-t500", letters("h"), "--", build("covered.c"))
    assert_as_commented(counts, "h")
    assert "0 inputs failed and 1 timed out" in outcome.stderr


def test_ignored_bug_is_passed(tools: Tools, build: Builder) -> None:
    Path("known").write_text("fun:crash\r\n")
    counts, _ = cover(tools, "--ignore=known", letters("c"), "--", build("covered.c"))
    assert counts[f"covered.c:{SOURCE.index('  sink = 13; // none') + 1}"] == 1


def test_branches_are_ranked_by_what_lies_behind(tools: Tools, build: Builder) -> None:
    _, outcome = cover(tools, "--branches=2", letters(QUICK), "--", build("covered.c"))
    line = SOURCE.index("  if (letter == 'G') { // g") + 1
    ways = re.findall(r"^ +(\d+)  (\S+) in (\w+), towards line (\d+)$", outcome.stdout, re.M)
    assert len(ways) == 2 and ways[0][1:] == (f"covered.c:{line}", "gate", str(line + 1))
    assert int(ways[0][0]) >= 6  # Its own two lines, and those of deep.


def test_lines_without_code_are_not_listed(tools: Tools) -> None:
    text = """#include <assert.h>
        #include <stdio.h>
        int main(void) {
          int letter;
          letter = getchar();
          assert(letter);
          return letter == 1;
        }"""
    write({"plain.c": text})
    must(tools.cc, "-O2", "-g", "-DNDEBUG", "plain.c", "-o", "plain")
    counts, _ = cover(tools, letters("a"), "--", "./plain")
    assert counts == {"main": 1, "plain.c:3": 1, "plain.c:5": 1, "plain.c:7": 1}


LINKED = {
    "shared.h": """static volatile int sink;
        template <typename T> __attribute__((noinline)) void twice(T letter) {
          if (letter == 't') sink = 1;
        }
        struct Shape {
          __attribute__((noinline)) Shape() { sink = 2; }
          void draw(int) { sink = 3; }
          void draw(char) { sink = 4; }
        };""",
    "library.cc": """static volatile int sink;
        extern "C" void library(int letter) {
          if (letter == 'l')
            sink = 1;
        }""",
    "late.cc": """static volatile int sink;
        extern "C" void late() { sink = 1; }
        extern "C" void never() { sink = 2; }""",
    "other.cc": """#include "shared.h"
        void other(int letter) { twice(letter), twice<long>(letter), Shape().draw('c'); }
        void unused() { sink = 5; }""",
    "main.cc": """#include "shared.h"
        #include <dlfcn.h>
        #include <stdio.h>
        extern "C" void library(int);
        void other(int);
        int main() {
          int letter = getchar();
          library(letter), twice(letter), Shape().draw(0);
          if (letter == 'd') ((void (*)())dlsym(dlopen("./late.so", RTLD_NOW), "late"))();
          try {
            if (letter == 'o') other(letter), throw 1;
          } catch (int) {
            sink = 6;
          }
        }""",
}


@pytest.mark.parametrize(
    "linker",
    [pytest.param(name, marks=needs(f"ld.{name}")) for name in ("bfd", "gold", "lld", "mold")],
)
def test_libraries_inline_functions_and_garbage(tools: Tools, linker: str) -> None:
    write(LINKED)
    sources = [name for name in LINKED if name.endswith(".cc")]
    must(tools.cxx, "-O2", "-g", "-fPIC", "-ffunction-sections", "-c", *sources)
    link = (tools.cxx, f"-fuse-ld={linker}")
    must(*link, "-shared", "library.o", "-o", "library.so")
    must(*link, "-shared", "-Wl,--gc-sections", "late.o", "-o", "late.so")
    expected = {"main": 5, "library": 5, "library.cc:4": 1, "late": 2, "never": 0, "other": 1}
    expected |= {"twice": 5, "Shape::Shape": 5, "Shape::draw": 5, "Shape::draw:8": 1}
    expected |= {"main.cc:13": 1}
    dropped = None if linker in ("bfd", "lld") else 0  # The others keep its table.
    for flags, unused in (["-no-pie"], 0), (["-Wl,--gc-sections"], dropped):
        outcome = must(*link, *flags, "main.o", "other.o", "./library.so", "-o", "program")
        assert not outcome.stderr
        assert ("unused" in must("nm", "program").stdout) == (flags == ["-no-pie"])
        must("strip", "program", "library.so", "late.so")
        counts, outcome = cover(tools, letters("ldodx"), "--", "./program")
        assert {name: counts.get(name) for name in expected} == expected
        assert (counts.get("unused"), outcome.stderr) == (unused, "")


def test_harness_with_its_start_up(tools: Tools) -> None:
    text = """static volatile int sink;
        int LLVMFuzzerInitialize(int *argc, char ***argv) { return sink = 0; }
        int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {
          if (size && *data == 'a')
            sink = 1;
          return 0;
        }"""
    write({"harness.c": text})
    must(tools.cc, "-O2", "-g", "-fsanitize=fuzzer", "harness.c", "-o", "harness")
    counts, _ = cover(tools, inputs("in", b"a", b"b", b""), "--", "./harness")
    assert (counts["LLVMFuzzerInitialize"], counts["harness.c:5"]) == (3, 1)


def test_server(tools: Tools, build: Builder) -> None:
    corpus = inputs("in", b"USER me", b"x", b"y")
    server = build("one_connection.c")
    counts, _ = cover(tools, "--socket=tcp:8080", corpus, "--", server, "8080")
    assert (counts["handle"], counts[place("one_connection.c", "overflow")]) == (3, 1)


def test_program_behind_a_script(tools: Tools, build: Builder) -> None:
    script = ["sh", "-c", '"$0" "$1"; true', build("covered.c"), "@@"]
    assert_as_commented(cover(tools, letters(QUICK), "--", *script)[0], QUICK)


def test_campaign_gives_its_command(tools: Tools) -> None:
    shutil.copytree(TESTS / "first-campaign", "old")
    must(tools.cc, "-O1", "-g", "old/prog.c", "-o", "old/prog")
    Path("old/out/.rettoken-directory").write_text(str(Path("old").resolve()))
    counts, outcome = cover(tools, "old/out")
    assert counts["main"] == 4 and "running `./prog" in outcome.stderr


@needs("genhtml")
def test_pages_show_the_source_as_text(tools: Tools) -> None:
    Path("my source").mkdir()
    write(
        {"my source/a.c": 'int getchar(void);\nint main(void) { return getchar() == *"<b>&"; }\n'}
    )
    must(tools.cc, "-g", f"-ffile-prefix-map={Path.cwd()}/my source=.", "my source/a.c", "-o", "a")
    outcome = run(tools.loader, "cover", "--html", "pages", letters("a"), "--", "./a")
    assert outcome.status == 2 and "--source" in outcome.stderr
    cover(tools, "--html", "pages", "--source", "my source", letters("a"), "--", "./a")
    (page,) = Path("pages").rglob("a.c.gcov.html")
    assert "&lt;b&gt;&amp;" in page.read_text() and Path("pages/index.html").exists()


def test_tracefile_on_standard_output(tools: Tools, build: Builder) -> None:
    outcome = must(tools.loader, "cover", "--lcov", "-", letters("i"), "--", build("covered.c"))
    assert outcome.stdout.startswith("TN:\nSF:/") and outcome.stdout.endswith("end_of_record\n")
    assert "1 input reaches" in outcome.stderr


def test_tables_are_not_loaded(build: Builder) -> None:
    listing = must("readelf", "--wide", "--sections", "--segments", build("covered.c")).stdout
    sections, segments = listing.split("Section to Segment mapping")
    assert "rettoken_lines" in sections and "rettoken_line" not in segments


def test_missing_and_damaged_tables(tools: Tools, build: Builder) -> None:
    Path("junk").write_bytes(b"\x40\0\0\0" + b"\xff" * 64)
    for change, message in [
        ("--remove-section=rettoken_lines", "has no line tables; compile"),
        ("--update-section=rettoken_lines=junk", "are damaged; compile"),
    ]:
        must("objcopy", change, build("covered.c"), "changed")
        outcome = run(tools.loader, "cover", "--lcov=lines.info", letters("i"), "--", "./changed")
        assert outcome.status == 2 and message in outcome.stderr
        assert not Path("lines.info").exists()


def test_object_without_tables_is_named(tools: Tools) -> None:
    write({"old.c": "int old(void) { return 0; }"})
    write({"new.c": "int old(void), getchar(void);\nint main(void) { return getchar() + old(); }"})
    must(tools.cc, "-c", "old.c")
    must("objcopy", "--remove-section=rettoken_lines", "old.o")
    must(tools.cc, "new.c", "old.o", "-o", "mixed")
    counts, outcome = cover(tools, letters("a"), "--", "./mixed")
    assert counts == {"main": 1, "new.c:2": 1} and "some code in" in outcome.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing to run"),
        (["scratch", "--", "cat"], "there is no input"),
        (["in-a"], "add -- PROGRAM"),
        (["in-a", "--", "cat"], "ran no code with rettoken's coverage"),
        (["in-a", "--", "true"], "never touches its input"),
        (["--lcov=missing/x", "in-a", "--", "cat"], "cannot write missing/x"),
        (["--lcov=in-a", "in-a", "--", "cat"], "Is a directory"),
        (["--source=missing", "in-a", "--", "cat"], "is not a folder"),
    ],
)
def test_mistakes(tools: Tools, words: list[str], message: str) -> None:
    letters("a")
    outcome = run(tools.loader, "cover", *words)
    assert (outcome.status, outcome.stdout) == (2, "") and message in outcome.stderr
