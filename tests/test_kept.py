"""Triage of bugs that do not reproduce, from the reports that the runtime keeps in a campaign."""

import json
import os
import shutil
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV
from support import Builder, Tools, must, needs, place, relink, run
from triaging import Bug, inputs, places, triage

pytestmark = needs("afl-fuzz")

OVERFLOW = ("heap-buffer-overflow", place("fickle.cc", "overflow"))
ALL = [("ABRT", place("fickle.cc", "abort")), ("SEGV", place("fickle.cc", "null")), OVERFLOW]
WORDS = ["-iseeds", "-oout", "-s1", "-t5000", "-E1", "--", "./prog", "@@"]
MARK = "seen while fuzzing, but does not reproduce"

FLAGS = {
    "static": ["-static-libstdc++"],
    "shared": ["-Wl,--no-as-needed"],
    "no-pie": ["-no-pie"],
    "no-lines": ["-g0"],
    "stripped": ["-s"],
}


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFL_NO_AFFINITY", "1")


def campaign(program: Path, *seeds: bytes) -> None:
    """afl-fuzz meets the bugs of these seeds, which then stop reproducing."""
    shutil.copy(program, "prog")
    inputs("seeds", b"0", *seeds)
    Path("armed").touch()
    must("afl-fuzz", *WORDS, env=AFL_ENV)
    Path("armed").unlink()


def identities(bugs: list[Bug]) -> dict[str, object]:
    return {bug["id"]: (bug["kind"], bug["location"], bug["frames"]) for bug in bugs}


def assert_set_aside(tools: Tools, *words: object) -> None:
    bugs, outcome = triage(tools, *words)
    assert (bugs, outcome.status) == ([], 3), outcome.stderr
    assert "heap-buffer-overflow in a build that has changed" in outcome.stderr


@pytest.mark.parametrize("kind", [*FLAGS, "library"])
def test_same_bugs_as_when_reproduced(tools: Tools, build: Builder, kind: str) -> None:
    flags: list[object] = [*FLAGS.get(kind, [])]
    if kind == "library":
        flags = ["-DCALLER", build("fickle.cc", "-DLIBRARY", "-shared", "-fPIC")]
    campaign(build("fickle.cc", *flags), b"A", b"B", b"C")
    kept, _ = triage(tools, "out")
    assert [bug["reproduced"] for bug in kept] == [False] * 3
    assert kind in ("no-lines", "stripped") or places(kept) == ALL
    Path("armed").touch()
    reproduced, _ = triage(tools, "out")
    assert [bug["reproduced"] for bug in reproduced] == [True] * 3
    assert identities(kept) == identities(reproduced)


def test_finding_of_ubsan(tools: Tools, build: Builder) -> None:
    campaign(build("fickle.cc", "-fsanitize=null"), b"B")
    kept, _ = triage(tools, "out")
    assert places(kept) == [("null-pointer-use", place("fickle.cc", "null"))]
    Path("armed").touch()
    reproduced, _ = triage(tools, "out")
    assert [(bug["id"], bug["reproduced"]) for bug in reproduced] == [(kept[0]["id"], True)]
    assert places(reproduced) == places(kept)


def test_each_format_marks_it(tools: Tools, build: Builder) -> None:
    campaign(build("fickle.cc", *FLAGS["shared"]), b"A!")
    text = run(tools.loader, "triage", "--minimize", "out")
    assert text.status == 1 and f"(WRITE of size 1) in poke, {MARK}\n" in text.stdout, text.stdout
    assert text.stdout.endswith("; 1 bug seen only while fuzzing.\n")
    assert "--minimize skips" in text.stderr
    (bug,) = json.loads(Path("out/triage/bugs.json").read_text())
    assert (bug["schema"], bug["reproduced"]) == (1, False)
    assert Path(bug["input"]).read_bytes() == b"A!"
    assert " in void shelf::fill<long>(long) " in Path(bug["report"]).read_text()
    (result,) = json.loads(Path("out/triage/bugs.sarif").read_text())["runs"][0]["results"]
    assert result["properties"] == {"reproduced": False} and MARK in result["message"]["text"]
    assert result["partialFingerprints"] == {"rettokenBug/v1": bug["id"]}


def test_report_without_an_input_and_damaged_ones(tools: Tools, build: Builder) -> None:
    campaign(build("fickle.cc"), b"A")
    for path in Path("out/reports").glob("*.input"):
        path.unlink()
    Path("out/reports/0.txt").write_bytes(b"\xff\0    #0 0x1 (")
    (bug,), outcome = triage(tools, "out/default")
    assert places([bug]) == [OVERFLOW] and bug["input"] is None
    assert "0.txt: not a report" in outcome.stderr


@pytest.mark.parametrize("how", ["rebuilt", "older-file", "named", "copied-folder", "meanwhile"])
def test_another_build_gives_no_names(tools: Tools, build: Builder, how: str) -> None:
    shutil.copy(build("fickle.cc", "-DPADDED"), "other")
    campaign(build("fickle.cc"), b"A")
    if how == "named":
        assert_set_aside(tools, "out", "--", "./other", "@@")
        assert places(triage(tools, "out")[0]) == [OVERFLOW]
        return
    os.unlink("prog")  # as a linker does; the killed server's children may still hold the file
    (os.rename if how == "older-file" else shutil.copy)("other", "prog")
    if how == "copied-folder":
        stats = Path("out/default/fuzzer_stats")
        stats.write_text("last_update       : 1000000000\n")  # The campaign is long past.
        Path("out").rename("original")
        shutil.copytree("original", "out", copy_function=shutil.copy)
    if how == "meanwhile":  # The fork server went on with the old file, and then met the bug.
        for report in Path("out/reports").glob("*.txt"):
            report.touch()
    assert_set_aside(tools, "out")
    Path("out/default/cmdline").touch()  # as on resuming
    assert_set_aside(tools, "out")


def test_rebuilt_library_gives_no_names(tools: Tools, build: Builder) -> None:
    library = Path("libfickle.so").resolve()
    shutil.copy(build("fickle.cc", "-DLIBRARY", "-shared", "-fPIC"), library)
    campaign(build("fickle.cc", "-DCALLER", library), b"A")
    assert places(triage(tools, "out")[0]) == [OVERFLOW]
    shutil.copy(build("fickle.cc", "-DLIBRARY", "-shared", "-fPIC", "-DPADDED"), library)
    assert_set_aside(tools, "out")


def test_rebuild_that_changes_nothing(tools: Tools, build: Builder) -> None:
    campaign(build("fickle.cc"), b"A")
    first, _ = triage(tools, "out")
    relink(build("fickle.cc"), "prog")
    assert places(first) == [OVERFLOW] and triage(tools, "out")[0] == first


def test_bug_that_another_build_still_has(tools: Tools, build: Builder) -> None:
    campaign(build("fickle.cc"), b"A")
    relink(build("fickle.cc", "-DPADDED"), "prog")
    Path("armed").touch()
    (bug,), outcome = triage(tools, "out")
    assert places([bug]) == [OVERFLOW] and bug["reproduced"] and "skipped" not in outcome.stderr


def test_error_that_depends_on_chance(tools: Tools, build: Builder) -> None:
    """One run in twenty of the input "X" has the error, so a replay seldom shows it."""
    words = ["-iseeds", "-oout", "-s1", "-t5000", "-E3000", "--", build("by_chance.c"), "@@"]
    inputs("seeds", b"X" * 64, b"0")  # A seed that fails as it is calibrated is left out.
    outcome = run(tools.loader, "fuzz", *words)
    assert outcome.status == 1, outcome.stderr
    bugs = json.loads(Path("out/triage/bugs.json").read_text())
    assert places(bugs) == [("heap-buffer-overflow", place("by_chance.c", "overflow"))]
