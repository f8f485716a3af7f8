"""rettoken check, and the runs of a corpus that it shares with rettoken cover."""

import json
import os
import pty
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from pylib.afl import read_stats
from support import TESTS, TIMEOUT, Builder, Outcome, Tools, must, needs, place, run
from triaging import FREED, OVERFLOW, PLANTED, STRAY_ENV, Bug, inputs, places, triage

CLEAN = [b"x%d" % number for number in range(40)]


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))


@pytest.fixture
def program(build: Builder) -> Path:
    return build("planted.c", "-DTROUBLE")


def check(tools: Tools, *words: object, status: int = 1) -> tuple[list[Bug], Outcome]:
    outcome = run(tools.loader, "check", "--json", *words)
    assert outcome.status == status, outcome.stderr
    assert not os.listdir("scratch")
    return json.loads(outcome.stdout), outcome


def compiled(tools: Tools, text: str, *flags: str) -> str:
    includes = "".join(f"#include <{name}.h>\n" for name in ("signal", "stdio", "stdlib", "unistd"))
    Path("own.c").write_text(includes + text)
    must(tools.cc, "-g", *flags, "own.c", "-o", "own")
    return "./own"


@pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
def test_clean_corpus_runs_by_reset(tools: Tools, program: Path, arguments: list[str]) -> None:
    corpus = inputs("in", *CLEAN, b"", b"Wits own status does not matter")
    env = {"RETTOKEN_OPTIONS": "stats=stats"}
    outcome = must(tools.loader, "check", "-j1", corpus, "--", program, *arguments, env=env)
    assert (outcome.stdout, outcome.stderr) == ("No bugs in 42 inputs.\n", "")
    stats = read_stats(Path("stats"))
    assert stats["executions"] == "42" and int(stats["resets"]) >= 40
    assert sorted(os.listdir()) == ["in", "scratch", "stats"]


@pytest.mark.parametrize("options", ["", "executor=fork", "shared_input=0"])
@pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
def test_bugs_are_those_of_triage(
    tools: Tools, program: Path, arguments: list[str], options: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("RETTOKEN_OPTIONS", options)
    failing = inputs("in/failing", b"A0 long", b"A2", b"B0", b"C")
    bugs, outcome = check(tools, "-j3", inputs("in", *CLEAN), "--", program, *arguments)
    assert places(bugs) == PLANTED and outcome.stderr == "3 bugs in 44 inputs; 4 failing.\n"
    assert json.loads(Path("rettoken-check/bugs.json").read_text()) == bugs
    listed, _ = triage(tools, failing, "--", program, *arguments)
    assert [(bug["id"], bug["count"], bug["original"]) for bug in bugs] == [
        (bug["id"], bug["count"], bug["original"]) for bug in listed
    ]


def test_sarif_and_stray_options(tools: Tools, program: Path) -> None:
    words = ["--sarif", "-o", "results", inputs("in", b"x", b"A", b"N"), "--", program]
    outcome = run(tools.loader, "check", *words, env=STRAY_ENV)
    assert outcome.status == 1 and len(json.loads(outcome.stdout)["runs"][0]["results"]) == 2
    assert Path("results/bugs.sarif").read_text() == outcome.stdout


def test_results_of_an_earlier_check_are_renewed(tools: Tools, program: Path) -> None:
    check(tools, inputs("bad", b"A"), "--", program)
    assert check(tools, inputs("good", b"x"), "--", program, status=0)[0] == []
    assert json.loads(Path("rettoken-check/bugs.json").read_text()) == []


def test_hang_is_a_bug_and_hides_none(tools: Tools, program: Path) -> None:
    inputs("in", b"x", b"H", b"A")
    order = [f"in/id:00000{number}" for number in range(3)]
    bugs, _ = check(tools, "-j1", "-t1000", *order, "--", program, "@@")
    assert sorted(bug["kind"] for bug in bugs) == ["heap-buffer-overflow", "timeout"]


def test_memory_limit(tools: Tools) -> None:
    text = """int main(void) {
      for (int count = getchar() == 'm' ? 100000 : 1; count--;) {
        volatile char *block = malloc(4000);
        *block = 1;
      }
    }"""
    bugs, _ = check(
        tools, "--memory-limit=64", inputs("in", b"x", b"m"), "--", compiled(tools, text)
    )
    assert [bug["kind"] for bug in bugs] == ["out-of-memory"]


def test_leaks_only_on_request(tools: Tools, program: Path) -> None:
    corpus = inputs("in", b"x", b"L")
    check(tools, corpus, "--", program, status=0)
    bugs, _ = check(tools, "--leaks", corpus, "--", program)
    assert places(bugs) == [("memory-leak", place("planted.c", "leak"))]


def test_ignore_and_baseline(tools: Tools, program: Path) -> None:
    (known,), _ = check(tools, "-o", "first", inputs("in", b"x", b"A"), "--", program)
    words = ["--baseline=first", "in", "--", program]
    _, outcome = check(tools, "--ignore", known["id"], *words, status=0)
    assert "1 bug ignored" in outcome.stderr
    inputs("in/more", b"B")
    text = run(tools.loader, "check", "--sarif", *words).stdout
    states = [result["baselineState"] for result in json.loads(text)["runs"][0]["results"]]
    assert sorted(states) == ["new", "unchanged"]


@pytest.mark.parametrize(
    ("deed", "kinds"),
    [("((volatile char *)malloc(1))[1] = 0", ["heap-buffer-overflow"]), ("raise(SIGKILL)", [])],
    ids=["report", "no report"],
)
def test_failure_that_does_not_come_back(tools: Tools, deed: str, kinds: list[str]) -> None:
    text = f"""int main(void) {{ if (getchar() == 'o' && unlink("once") == 0) {deed}; }}"""
    Path("once").touch()
    corpus = [inputs("first", b"x"), inputs("second", b"o")]
    bugs, outcome = check(tools, *corpus, "--", compiled(tools, text))
    assert [bug["kind"] for bug in bugs] == kinds and "second/id:000000" in outcome.stderr
    assert [Path(bug["input"]).read_bytes() for bug in bugs] == [b"o"] * len(kinds)


def test_failure_in_the_first_run_of_all_is_not_lost(tools: Tools) -> None:
    text = """int main(void) { getchar(); if (unlink("once") == 0) abort(); }"""
    Path("once").touch()
    bugs, _ = check(tools, inputs("in", b"x"), "--", compiled(tools, text))
    assert [bug["kind"] for bug in bugs] == ["ABRT"]


def test_hang_that_does_not_come_back(tools: Tools) -> None:
    text = """int main(void) { if (getchar() == 'o' && unlink("once") == 0) pause(); }"""
    Path("once").touch()
    corpus = [inputs("first", b"x"), inputs("second", b"o")]
    _, outcome = check(tools, "-t1000", *corpus, "--", compiled(tools, text), status=2)
    assert "timed out, but not again" in outcome.stderr


def test_run_that_ends_its_server(tools: Tools) -> None:
    text = """int main(void) { if (getchar() == 'k') kill(0, SIGKILL); }"""
    corpus = [inputs("first", b"x"), inputs("second", b"k"), inputs("third", b"y")]
    bugs, outcome = check(tools, "-j1", *corpus, "--", compiled(tools, text))
    assert [bug["original"] for bug in bugs] == ["second/id:000000"]
    assert "in 3 inputs" in outcome.stderr


def test_harness_starts_each_input_afresh(tools: Tools) -> None:
    text = """int LLVMFuzzerTestOneInput(const char *data, size_t size) {
      static int runs;
      if (runs++) abort();
      return size > 3 << 20 && data[size - 1] == '!' ? data[size] : 0;
    }"""
    harness = compiled(tools, text, "-fsanitize=fuzzer")
    check(tools, inputs("in", *CLEAN, b"", b"." * (5 << 20)), "--", harness, status=0)
    bugs, _ = check(tools, "in", inputs("large", b"." * (4 << 20) + b"!"), "--", harness)
    assert [(bug["kind"], bug["count"]) for bug in bugs] == [("heap-buffer-overflow", 1)]


def test_server(tools: Tools, build: Builder) -> None:
    corpus = inputs("in", *CLEAN, b"USER " + b"x" * 30)
    bugs, _ = check(tools, "--socket=tcp:8080", corpus, "--", build("one_connection.c"), "8080")
    assert places(bugs) == [("heap-buffer-overflow", place("one_connection.c", "overflow"))]


def test_files_are_discarded(tools: Tools) -> None:
    text = """int main(void) { getchar(); if (!fopen("made", "wx")) abort(); }"""
    words = [inputs("in", *CLEAN), "--", compiled(tools, text)]
    check(tools, "-j1", "--files=discard", *words, status=0)
    assert not Path("made").exists()


def test_output_beside_the_input_is_cleared(tools: Tools) -> None:
    text = """int main(int argc, char **argv) {
      char name[4096];
      fopen(argv[1], "r"), sprintf(name, "%s.out", argv[1]);
      if (!strstr(name, ".gz.out") || !fopen(name, "wx")) abort();
    }"""
    program = compiled(tools, "#include <string.h>\n" + text)
    check(tools, "-e", "gz", inputs("in", *CLEAN), "--", program, "@@", status=0)


def test_fixed_file(tools: Tools, program: Path) -> None:
    bugs, _ = check(tools, "-f", "fixed", inputs("in", *CLEAN, b"B"), "--", program, "fixed")
    assert places(bugs) == [FREED]


def test_script_cannot_hide_an_error(tools: Tools, program: Path) -> None:
    script = ["sh", "-c", '"$0" "$1"; true', program, "@@"]
    assert places(check(tools, inputs("in", b"x", b"y", b"A"), "--", *script)[0]) == [OVERFLOW]


@pytest.mark.parametrize("flags", [[], ["-fsanitize=address"]], ids=["plain", "asan"])
def test_program_without_the_plugin(tools: Tools, build: Builder, flags: list[str]) -> None:
    plain = build("planted.c", "-DTROUBLE", *flags, plain=True)
    bugs, outcome = check(tools, inputs("in", b"x", b"y", b"O"), "--", plain, "@@")
    assert places(bugs) == [("heap-buffer-overflow", place("planted.c", "copy"))]
    assert ("started anew" in outcome.stderr) == bool(flags)


@needs("valgrind")
def test_uninitialised_read(tools: Tools) -> None:
    text = (
        """int main(void) { char *block = malloc(8); if (getchar() == 'u' && *block) puts(""); }"""
    )
    program = compiled(tools, text, "-fplugin-arg-rettoken-mode=uninit")
    bugs, _ = check(tools, inputs("in", b"x", b"y", b"u"), "--", program)
    assert [bug["kind"] for bug in bugs] == ["use-of-uninitialized-value"]


def test_campaign(tools: Tools) -> None:
    shutil.copytree(TESTS / "first-campaign", "old")
    must(tools.cc, "-O1", "-g", "old/prog.c", "-o", "old/prog")
    Path("old/out/.rettoken-directory").write_text(str(Path("old").resolve()))
    assert "2 bugs in 4 inputs; 2 failing." in check(tools, "old/out")[1].stderr
    assert "No bugs in 2 inputs." in check(tools, "old/out/default/queue", status=0)[1].stderr


def test_folders_as_users_have_them(tools: Tools, program: Path) -> None:
    inputs("in/crashes", b"x")
    inputs("in/.git", b"A")
    Path("in/odd\n name").write_bytes(b"y")
    Path("in/crashes/back").symlink_to("..")
    assert "No bugs in 2 inputs." in check(tools, "in/", "--", program, status=0)[1].stderr
    Path("in/broken").symlink_to("nowhere")
    os.mkfifo("in/pipe")
    _, outcome = check(tools, "in", "--", program, status=2)
    assert "in/pipe: not a regular file" in outcome.stderr and "2 unreadable" in outcome.stderr


def test_progress_shows_on_a_terminal(tools: Tools, program: Path) -> None:
    screen, terminal = pty.openpty()
    words = [tools.loader, "check", inputs("in", *CLEAN), "--", program]
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(words, stderr=terminal, env=env, check=True, timeout=TIMEOUT)
    shown = os.read(screen, 1 << 16)
    assert b"running" in shown and b"1/40" in shown
    os.close(screen)
    os.close(terminal)


def test_interrupt_leaves_nothing_behind(tools: Tools) -> None:
    text = """int main(void) {
      if (getchar() == 'h') dprintf(fileno(fopen("alive", "w")), "!"), pause();
    }"""
    os.mkfifo("alive")
    corpus = [inputs("first", b"x"), inputs("second", b"h")]
    words = [tools.loader, "check", "-t1000000", *corpus, "--", compiled(tools, text)]
    alive = os.open("alive", os.O_RDONLY | os.O_NONBLOCK)
    with subprocess.Popen(words) as process:
        started = select.select([alive], [], [], TIMEOUT)[0]
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130 and started and os.read(alive, 1) == b"!"
    assert select.select([alive], [], [], TIMEOUT)[0] and os.read(alive, 1) == b""
    os.close(alive)
    assert not os.listdir("scratch")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing to run"),
        (["missing", "--", "cat"], "cannot read missing"),
        (["scratch", "--", "cat"], "there is no input"),
        (["empty", "--", "cat"], "empty or unreadable"),
        (["in"], "add -- PROGRAM"),
        (["in", "--", "true"], "never touches its input"),
        (["in", "--", "cat", "/dev/null"], "never touches its input"),
        (["--json", "--sarif", "in"], "choose --json or --sarif"),
        (["-j0", "in", "--", "cat"], "bad value '0' for --jobs"),
        (["-o", "in/id:000000/x", "in", "--", "cat"], "cannot write to"),
        (["--baseline=missing", "in", "--", "cat"], "missing"),
        (["--ignore=missing", "in", "--", "cat"], "missing"),
    ],
)
def test_nothing_checked_is_no_success(tools: Tools, words: list[str], message: str) -> None:
    inputs("in", b"x")
    inputs("empty", b"")
    outcome = run(tools.loader, "check", *words)
    assert (outcome.status, outcome.stdout) == (2, "") and message in outcome.stderr
