"""rettoken triage, on inputs that are written here."""

import json
import os
import re
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import unquote_to_bytes

import pytest

from support import PROGRAMS, TESTS, TIMEOUT, Builder, Tools, must, needs, place, run
from triaging import ASSERTION, FREED, OVERFLOW, PLANTED, STRAY_ENV, inputs, places, triage

COPY = ("heap-buffer-overflow", place("planted.c", "copy"))
NULL = ("SEGV", place("planted.c", "null"))
LEAK = ("memory-leak", place("planted.c", "leak"))
SECOND_LEAK = ("memory-leak", place("planted.c", "second leak"))
MOST_KILOBYTES = 4096


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))


@pytest.fixture
def program(build: Builder) -> Path:
    return build("planted.c", "-DTROUBLE")


@pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
def test_groups_and_keeps_the_smallest(tools: Tools, program: Path, arguments: list[str]) -> None:
    folder = inputs("in", b"A0 long", b"A1 longer", b"A2", b"A3 x", b"B0", b"B2", b"C")
    bugs, _ = triage(tools, folder, "--", program, *arguments)
    assert places(bugs) == PLANTED and [bug["count"] for bug in bugs] == [4, 2, 1]
    overflow, freed, assertion = bugs
    assert Path(overflow["input"]).read_bytes() == b"A2" and overflow["original"] == "in/id:000002"
    assert (overflow["access"], overflow["access_size"], overflow["schema"]) == ("WRITE", 1, 1)
    assert [frame["function"] for frame in overflow["frames"]][:3] == [
        "overflow",
        "handle",
        "route",
    ]
    assert "freed by thread" in Path(freed["report"]).read_text()
    assert "Assertion `letter != 'C'' failed" in Path(assertion["report"]).read_text()
    assert json.loads(Path("rettoken-triage/bugs.json").read_text()) == bugs
    assert not os.listdir("scratch")


def test_every_field_is_documented(tools: Tools, program: Path) -> None:
    (bug,), _ = triage(tools, inputs("in", b"A"), "--", program)
    text = (TESTS.parent / "docs" / "triage.md").read_text()
    assert [name for name in [*bug, *bug["frames"][0]] if f"`{name}`" not in text] == []


def test_text(tools: Tools, program: Path) -> None:
    outcome = run(tools.loader, "triage", inputs("in", b"A", b"A2", b"fine"), "--", program)
    assert outcome.status == 1
    assert "1. heap-buffer-overflow (WRITE of size 1) in overflow, seen 2 times\n" in outcome.stdout
    assert f"{OVERFLOW[1]} in overflow\n" in outcome.stdout
    assert outcome.stdout.endswith("\n1 bug in 2 failing inputs; 1 not reproduced.\n")


def test_frames_decide_what_is_one_bug(tools: Tools, program: Path) -> None:
    folder = inputs("in", b"A", b"Q")
    assert places(triage(tools, folder, "--", program)[0]) == [OVERFLOW, OVERFLOW]
    assert places(triage(tools, "--frames=1", folder, "--", program)[0]) == [OVERFLOW]


def test_signals_recursion_and_library_calls(tools: Tools, program: Path) -> None:
    bugs, _ = triage(tools, inputs("in", b"R", b"R1", b"N", b"O", b"T"), "--", program)
    assert (bugs[0]["kind"], bugs[0]["count"]) == ("stack-overflow", 2)
    assert places(bugs[1:]) == [NULL, ("TRAP", "unknown"), COPY]


def test_program_that_floods_closes_or_deletes(tools: Tools, program: Path) -> None:
    (bug,), _ = triage(tools, inputs("in", b"F", b"Q.", b"D."), "--", program, "@@")
    assert bug["count"] == 3 and len(os.listdir("in")) == 3
    report = Path(bug["report"]).read_text()
    assert "\\x1b[2J flood \\xff\n" in report and "\033" not in report and len(report) < 20000


def test_report_in_the_output_is_no_bug(tools: Tools, program: Path) -> None:
    bugs, outcome = triage(tools, inputs("in", b"W==1==ERROR: AddressSanitizer: x"), "--", program)
    assert (bugs, outcome.status) == ([], 3)


def test_skipped_inputs_are_named(tools: Tools, program: Path) -> None:
    folder = inputs("in", b"H", b"")
    (folder / "dangling").symlink_to("nowhere")
    (folder / "folder").mkdir()
    os.mkfifo(folder / "fifo")
    _, outcome = triage(tools, "-t", 100, folder, "--", program)
    assert outcome.status == 3
    lines = [
        "in/dangling: unreadable (No such file or directory)",
        "in/fifo: unreadable (not a regular file)",
        "in/folder: unreadable (Is a directory)",
        "in/id:000000: hangs (over 100 ms)",
        "in/id:000001: empty",
    ]
    assert sorted(Path("rettoken-triage/skipped.txt").read_text().splitlines()) == lines
    assert all(line in outcome.stderr for line in lines)


def test_stray_options_lose_nothing(tools: Tools, program: Path) -> None:
    command = [tools.loader, "run", "--symbolize=0", "--", program]
    bugs, _ = triage(tools, inputs("in", b"A", b"C", b"N"), "--", *command, env=STRAY_ENV)
    assert places(bugs) == [ASSERTION, NULL, OVERFLOW] and not list(Path().glob("stray*"))


@pytest.mark.parametrize("kind", ["plugin", "plain", "asan", "stripped", "static", "script"])
def test_other_builds(tools: Tools, build: Builder, program: Path, kind: str) -> None:
    flags = {
        "plugin": [f"-fplugin={tools.plugin}"],
        "asan": ["-fsanitize=address"],
        "static": ["-static"],
    }
    if kind == "stripped":
        shutil.copy(build("planted.c", "-s"), "other")
    elif kind == "script":
        Path("other").write_text(f'#!/bin/sh\n"{program}" "$1"\nexit 0\n')
        Path("other").chmod(0o755)
    else:
        shutil.copy(build("planted.c", *flags.get(kind, []), plain=True), "other")
    bugs, _ = triage(tools, inputs("in", b"B0", b"B2", b"C"), "--", "./other", "@@")
    if kind == "stripped":
        assert {bug["kind"] for bug in bugs} == {"ABRT", FREED[0]}
        assert all(re.fullmatch(r".*/other\+0x[0-9a-f]+", bug["location"]) for bug in bugs)
    else:
        expected = {"plain": [ASSERTION], "static": [("ABRT", "unknown")]}
        assert places(bugs) == expected.get(kind, [ASSERTION, FREED])


def test_odd_names_stay_text(tools: Tools) -> None:
    odd = os.fsdecode(b"-$(touch made) `x` \"'\\\033[31m\xff\xc3\xa9\xf0\x9f\x90\x9b")
    source = Path("my files", odd.replace('"', "") + ".c")  # GCC leaves a quote raw in assembly
    source.parent.mkdir()
    shutil.copy(PROGRAMS / "planted.c", source)
    must(tools.cc, "-g", source, "-o", "a program")
    Path("in").mkdir()
    Path("in", odd + "\n1").write_bytes(b"A")
    Path("in", odd + "\n2").write_bytes(b"W")
    text = run(tools.loader, "triage", "in", "--", "./a program", "@@")
    assert text.status == 1
    assert "\\x1b[31m\\xffé🐛\\x0a2: does not reproduce" in text.stderr
    assert not re.search("[\033\ufffd]", text.stdout + text.stderr) and not Path("made").exists()

    (bug,) = json.loads(Path("rettoken-triage/bugs.json").read_text("ascii"))
    assert bug["original"] == "in/" + odd.replace("\udcff", "\\xff") + "\n1"
    assert bug["function"] == "overflow"
    (result,) = json.loads(Path("rettoken-triage/bugs.sarif").read_text())["runs"][0]["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w%/.~-]+", uri) and unquote_to_bytes(uri) == os.fsencode(source)


def test_names_of_cxx(tools: Tools) -> None:
    Path("my src").mkdir()
    Path("my src/box.cc").write_text("""#include <vector>
        template <class T> struct box {
          std::vector<T> items{1, 2};
          T operator/(unsigned at) const { return items.at(at); }
        };
        int main() { return box<long>{} / 2; }""")
    must(tools.cxx, "-g", "my src/box.cc", "-o", "box")
    (bug,), _ = triage(tools, inputs("in", b"x"), "--", "./box")
    assert (bug["kind"], bug["function"]) == ("ABRT", "box<long>::operator/(unsigned int) const")
    assert bug["location"].endswith("my src/box.cc:4")
    assert "std::out_of_range" in Path(bug["report"]).read_text()


def test_sarif(tools: Tools, program: Path) -> None:
    folder = inputs("in", b"A", b"O", b"T").resolve()
    words = ["--sarif", "-o", folder.parent / "kept", folder, "--", program]
    outcome = run(tools.loader, "triage", *words, cwd=TESTS)
    log = json.loads(outcome.stdout)
    (only,) = log["runs"]
    assert (outcome.status, log["version"], len(only["results"])) == (1, "2.1.0", 3)
    assert sorted(rule["id"] for rule in only["tool"]["driver"]["rules"]) == ["TRAP", OVERFLOW[0]]
    found = [at["physicalLocation"] for bug in only["results"] for at in bug.get("locations", [])]
    assert {f"{at['artifactLocation']['uri']}:{at['region']['startLine']}" for at in found} == {
        f"programs/{OVERFLOW[1]}",
        f"programs/{COPY[1]}",
    }


@pytest.mark.parametrize(
    "text", ["{}\n{}\n", "\ufeff{}\r\n{}\r\n", "\n  {} \t\n\n \r\n{}", "{}\r{}\r"], ids=repr
)
def test_list(tools: Tools, program: Path, text: str) -> None:
    inputs("my inputs", b"T", b"T.")
    Path("list").write_bytes(text.format("my inputs/id:000000", "my inputs/id:000001").encode())
    (bug,), outcome = triage(tools, "--list", "list", "--", program)
    assert bug["count"] == 2 and "skipped" not in outcome.stderr


def test_seeds_are_replayed_but_not_the_rest_of_the_queue(tools: Tools, program: Path) -> None:
    queue = inputs("out/default/queue", b"fine")
    (queue / "id:000001,time:0,execs:0,orig:seed").write_bytes(b"B")
    (queue / "id:000002,src:000000,op:havoc").write_bytes(b"A")
    bugs, outcome = triage(tools, "out", "--", program)
    assert places(bugs) == [FREED] and "skipped" not in outcome.stderr


def test_leaks(tools: Tools, program: Path) -> None:
    inputs("out/default/queue", b"fine", b"L", b"M")
    inputs("out/default/crashes", b"A")
    bugs, _ = triage(tools, "out", "--", program, env={"ASAN_OPTIONS": "detect_leaks=1"})
    assert places(bugs) == [OVERFLOW]
    bugs, outcome = triage(tools, "--leaks", "out", "--", program)
    assert places(bugs) == [OVERFLOW, LEAK, SECOND_LEAK] and "skipped" not in outcome.stderr
    assert bugs[0]["count"] == 2 and "Direct leak of 24 byte" in Path(bugs[0]["report"]).read_text()


@needs("afl-tmin")
def test_minimize_holds_the_bug(tools: Tools, program: Path) -> None:
    """Without the "!" the input still crashes, at another place."""
    folder = inputs("in", b"Xabc!def")
    (bug,), _ = triage(tools, "--minimize", folder, "--", program, "@@", env=STRAY_ENV)
    assert places([bug]) == [COPY] and Path(bug["minimized"]).read_bytes() == b"X!"
    assert not os.listdir("scratch")


def test_interrupt_leaves_nothing_behind(tools: Tools) -> None:
    os.mkfifo("alive")
    script = ["sh", "-c", "exec >alive; sleep 1000 & echo; wait"]
    words = [tools.loader, "triage", "-t", "1000000", inputs("in", b"x"), "--", *script]
    alive = os.open("alive", os.O_RDONLY | os.O_NONBLOCK)
    with subprocess.Popen(words) as process:
        started = select.select([alive], [], [], TIMEOUT)[0]
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130 and started and os.read(alive, 1) == b"\n"
    assert select.select([alive], [], [], TIMEOUT)[0] and os.read(alive, 1) == b""
    os.close(alive)
    assert not os.listdir("scratch")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "nothing to replay"),
        (["missing\033"], 2, "cannot read missing\\x1b"),
        (["in"], 2, "add -- PROGRAM"),
        (["in", "--", "./missing"], 127, "cannot run"),
        (["--json", "--sarif", "in"], 2, "choose --json or --sarif"),
        (["--frames=9", "in"], 2, "from 1 to 8"),
        (["-j", "x", "in"], 2, "bad value 'x' for --jobs"),
        (["in", "-o"], 2, "-o needs a value"),
        (["--jsn", "in"], 2, "unknown option '--jsn'"),
        (["-o", "in/id:000000/x", "in", "--", "true"], 2, "cannot write to"),
        (["--list", "utf-16", "--", "true"], 2, "save it as UTF-8"),
    ],
)
def test_mistakes(tools: Tools, words: list[str], status: int, message: str) -> None:
    inputs("in", b"x")
    Path("utf-16").write_text("in\n", "utf-16")
    outcome = run(tools.loader, "triage", *words)
    assert (outcome.status, outcome.stdout) == (status, "") and message in outcome.stderr


def test_many_crashes(tools: Tools, program: Path) -> None:
    """`make check-triage-scale` sets CRASH_FILES."""
    count, peak = int(os.environ.get("CRASH_FILES", "300")), 0
    inputs("in", *(b"%c%d" % (b"ABC"[n % 3], n) for n in range(count)), b"")
    Path("in/dangling").symlink_to("nowhere")
    words = [tools.loader, "triage", "-j2", "in", "--", program, "@@"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        # wait4 would give the peak of the symbolizing children.
        while found := re.search(
            r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()
        ):
            peak = int(found[1])
            time.sleep(0.02)
        summary = process.communicate()[0]
    assert process.returncode == 1
    assert summary.endswith(f"\n3 bugs in {count} failing inputs; 1 empty; 1 unreadable.\n")
    print(f"{count} crash files: a peak of {peak} kB")
    assert peak < MOST_KILOBYTES
