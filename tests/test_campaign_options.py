"""rettoken fuzz: memory limits, known bugs, the options of run, libtool, and closed folders."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from campaigning import BRIEF, afl_options, bugs_found, contents, fuzz, fuzz_until
from support import Builder, Tools, must, needs, place, run
from triaging import inputs, places, triage

pytestmark = needs("afl-fuzz")

SHALLOW = ("heap-buffer-overflow", place("hidden_bugs.c", "shallow"))
DEEP = ("heap-use-after-free", place("hidden_bugs.c", "deep"))
LIBRARY = """#include <stdlib.h>
int parse(int letter) {
  char *volatile block = malloc(3);
  if (letter == '!') free(block);
  free(block);
  return 0;
}
"""
MAIN = """#include <stdio.h>
int parse(int letter);
int main(int argc, char **argv) { return parse(getc(fopen(argv[argc - 1], "r"))); }
"""


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, build: Builder) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFL_NO_AFFINITY", "1")
    shutil.copy(build("hidden_bugs.c", "-DMAIN"), "prog")
    inputs("seeds", b"@0")


def settings() -> dict[str, str]:
    lines = Path("out/.rettoken-settings").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines)


def test_memory_limit(tools: Tools) -> None:
    inputs("out/beta/queue", b"G")
    env = {"GROW": 1, "AFL_IMPORT_FIRST": 1}
    outcome = fuzz(tools, *BRIEF, "--name=alpha", "--memory-limit=100", "--", "./prog", "@@", **env)
    assert outcome.status == 1 and b"G" in contents("alpha/crashes/*"), outcome
    assert "out-of-memory" in [bug["kind"] for bug in bugs_found()]


def test_default_memory_limit_fits_the_machine(tools: Tools) -> None:
    fuzz(tools, *BRIEF, "--", "./prog", "@@")
    assert 512 <= int(settings()["memory_limit_mb"]) <= 2048
    fuzz(tools, *BRIEF, "--", "./prog", "@@", ASAN_OPTIONS="hard_rss_limit_mb=3000")
    assert settings()["memory_limit_mb"] == "3000"
    fuzz(tools, *BRIEF, "--memory-limit", 0, "--", "./prog", "@@")
    fuzz(tools, *BRIEF, "--", "./prog", "@@")
    assert settings()["memory_limit_mb"] == "0"


def test_bug_behind_an_ignored_one(tools: Tools) -> None:
    inputs("seeds", b"Sd", b"@0")
    assert fuzz(tools, *BRIEF, "--", "./prog", "@@").status == 1
    (shallow,) = bugs_found()
    assert places([shallow]) == [SHALLOW]

    def has_passed() -> bool:
        return any(data.startswith(b"SD") for data in contents("*/crashes/id*"))

    outcome = fuzz_until(tools, has_passed, "--ignore", shallow["id"], "--", "./prog", "@@")
    assert outcome.status == 1 and DEEP in places(bugs_found()), outcome
    assert re.search(r"  ignored [1-9]", outcome.stderr), outcome.stderr
    stats = dict(line.split(": ", 1) for line in Path("out/default.stats").read_text().splitlines())
    assert stats["executor"] == "reset" and int(stats["resets"]) > int(stats["forks"]), stats


def test_ignored_places_are_collected_and_kept(tools: Tools) -> None:
    Path("first").write_bytes(b"\xef\xbb\xbf fun:shallow \r\n\r\nfun:deep")
    Path("second").write_text("fun:deep\nsrc:other.c\n")
    inputs("seeds", b"S")
    outcome = fuzz(tools, *BRIEF, "--ignore=first", "--ignore", "second", "--", "./prog", "@@")
    assert outcome.status == 0, outcome
    assert Path("out/ignore.txt").read_text() == "fun:shallow\nfun:deep\nsrc:other.c\n"
    again = fuzz(tools, *BRIEF, "--", "./prog", "@@")
    assert again.status == 0 and "places in out/ignore.txt" in again.stderr, again
    assert settings()["ignore"] == str(Path("out/ignore.txt").resolve())


def test_mistake_in_an_ignore_file(tools: Tools) -> None:
    Path("known").write_text("fun:deep\nfunk:shallow\n")
    outcome = fuzz(tools, *BRIEF, "--ignore=known", "--", "./prog", "@@")
    assert outcome.status == 2 and "known:2" in outcome.stderr and not Path("out").exists(), outcome


def test_options_of_run_are_passed_and_kept(tools: Tools, build: Builder) -> None:
    variant = build("hidden_bugs.c", "-DMAIN", mode="shadow")
    words = ["--executor", "fork", f"--variant=shadow={variant}", "--stats=counts"]
    fuzz(tools, *BRIEF, *words, "--", "./prog", "@@")
    assert "executor: fork" in Path("counts").read_text()
    again = fuzz(tools, *BRIEF, "--", "./prog", "@@")
    assert "going on with --executor=fork" in again.stderr, again.stderr
    assert f"run --executor=fork --variant=shadow={variant} " in afl_options()


def test_library_is_suggested_and_traced(tools: Tools) -> None:
    Path("parse.c").write_text(LIBRARY)
    Path("main.c").write_text(MAIN)
    must(tools.gcc, "-shared", "-fPIC", "parse.c", "-o", "libparse.so")
    must(tools.gcc, "main.c", "-L.", "-lparse", "-Wl,-rpath,$ORIGIN", "-o", "main")
    assert "add --library=libparse" in must(tools.loader, "doctor", "./main", "@@").stdout
    blind = fuzz(tools, *BRIEF, "--stats=blind", "--", "./main", "@@")
    assert "add --library=libparse" in blind.stderr, blind.stderr
    seeing = fuzz(tools, *BRIEF, "--stats=seeing", "--library=libparse", "--", "./main", "@@")
    assert "add --library" not in seeing.stderr, seeing.stderr

    def branches(stats: str) -> int:
        return int(re.findall(r"^branches: (\d+)", Path(stats).read_text(), re.M)[0])

    assert branches("seeing") > branches("blind")


@needs("libtool")
def test_libtool_wrapper(tools: Tools) -> None:
    Path("parse.c").write_text(LIBRARY)
    Path("main.c").write_text(MAIN)
    libtool = ["libtool", "--tag=CC"]
    must(*libtool, "--mode=compile", tools.cc, "-shared", "-g", "-c", "parse.c")
    must(*libtool, "--mode=link", tools.cc, "parse.lo", "-o", "libparse.la", "-rpath", "/nowhere")
    must(*libtool, "--mode=link", tools.cc, "-g", "main.c", "libparse.la", "-o", "main")
    assert Path("main").read_bytes().startswith(b"#!")

    report = must(tools.loader, "doctor", "./main", "@@").stdout
    assert re.search(r"^ok +library +libparse", report, re.M), report
    assert re.search(r"^ok +reset +yes", report, re.M), report

    words = ["--stats=counts", "-t5000", "--", "./main", "@@"]
    outcome = fuzz_until(tools, lambda: contents("*/crashes/id*"), *words)
    assert outcome.status == 1 and "not built with" not in outcome.stderr, outcome
    assert "executor: reset" in Path("counts").read_text()
    assert settings()["libtool_wrapper"] == str(Path("main").resolve())
    found = [("double-free", "parse.c:5")]
    assert places(triage(tools, Path("out").resolve(), cwd=Path("/"))[0]) == found
    assert places(triage(tools, "out/default/crashes", "--", "./main", "@@")[0]) == found

    Path("elsewhere").mkdir()
    shutil.copy("main", "elsewhere")
    lost = run(tools.loader, "run", "elsewhere/main")
    assert lost.status == 127 and "does not find its program" in lost.stderr, lost


@pytest.fixture
def open_folder(tools: Tools) -> Iterator[Path]:
    """One that any user can reach, with a copy of the loader."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "bin").mkdir()
        shutil.copy(tools.loader, folder / "bin")
        shutil.copytree(tools.lib, folder / "lib")
        inputs(folder / "above/seeds", b"@0")
        inputs(folder / "out/default/queue", b"@0")
        yield folder


@pytest.mark.parametrize(
    "closed", ["above", "above/seeds", "above/seeds/id:000000", "out", "out/default"]
)
def test_unreadable_folder(open_folder: Path, closed: str) -> None:
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root reads any folder, and changing the user takes setpriv")
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)
    for path in open_folder.glob("out/**/"):
        path.chmod(0o777)
    (open_folder / closed).chmod(0)
    words = ["fuzz", "-i", "above/seeds", "-o", "out", "--", "cat", "@@"]
    outcome = run(*user, "bin/rettoken", *words, cwd=open_folder)
    name = "above/seeds" if closed == "above" else closed
    assert outcome.status == 2 and f" {name} is unreadable" in outcome.stderr, outcome.stderr


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ([], ["-c0"]),
        (["-l", "3"], ["-c0"]),
        (["--files=discard"], ["-c0"]),
        (["-c", "0"], ["-c"]),
        (["--cmplog=off"], []),
        (["-m", "1000000"], []),
        (["-m", "1000000", "--cmplog=on"], ["-c0"]),
    ],
)
def test_choice_of_cmplog(tools: Tools, words: list[str], options: list[str]) -> None:
    outcome = fuzz(tools, *BRIEF, *words, "--", "./prog", "@@")
    assert outcome.status in (0, 1) and "second copy" not in outcome.stderr, outcome
    assert [word for word in afl_options().split() if word.startswith("-c")] == options


def test_cmplog_gets_past_a_checksum(tools: Tools, build: Builder) -> None:
    inputs("seeds", b"0123456789abcdef")
    program = build("checksum.c", "-fsanitize=fuzzer")
    outcome = fuzz_until(tools, lambda: contents("*/crashes/id*"), "-t5000", "--", program)
    assert outcome.status == 1 and "checksum.c" in outcome.stdout, outcome


def test_program_that_cannot_run_twice(tools: Tools) -> None:
    Path("single.c").write_text(
        "#include <fcntl.h>\n#include <stdio.h>\n#include <sys/file.h>\n"
        "int main() {\n"
        '  if (flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB)) return 1;\n'
        "  __AFL_INIT();\n"
        "  return getchar() == '!';\n"
        "}\n"
    )
    must(tools.cc, "single.c", "-o", "single")
    Path("ram").mkdir()
    outcome = fuzz(tools, *BRIEF, "--", "./single", AFL_TMPDIR=Path("ram").resolve())
    assert outcome.status == 0 and "goes on as with --cmplog=off" in outcome.stderr, outcome
