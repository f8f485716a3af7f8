"""Triage and known bugs: --ignore and --baseline."""

import json
import shutil
from pathlib import Path
from typing import Any

import pytest

from support import PROGRAMS, Builder, Tools, must, place, run
from triaging import Bug, inputs, instance, triage

POKE = place("assorted.c", "poke")


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def harness(build: Builder) -> Path:
    return build("assorted.c", "-fsanitize=fuzzer")


def fields(bugs: list[Bug], *names: str) -> list[tuple[object, ...]]:
    return [tuple(bug[name] for name in ("function", *names)) for bug in bugs]


def sarif_results(folder: str) -> list[dict[str, Any]]:
    (only,) = json.loads(Path(folder, "bugs.sarif").read_text())["runs"]
    return list(only["results"])


@pytest.mark.parametrize("how", ["id", "folder", "file", "typed", "campaign", "environment"])
def test_bug_behind_an_ignored_one(tools: Tools, harness: Path, how: str) -> None:
    inputs(instance("out/default", harness) / "crashes", b"A", b"C")
    (shallow,), _ = triage(tools, "out")
    assert not shallow["after_ignored"]
    typed = "\ufeff# known\r\n\r\n  fun: po*  \r\n"
    Path("out/known").write_text(typed if how == "typed" else f"src:{POKE}", newline="")
    if how == "campaign":
        Path("out/.rettoken-settings").write_text("ignore=known\n")
    given = {"id": shallow["id"], "folder": Path(shallow["input"]).parent.name}
    words = [] if how in ("campaign", "environment") else ["--ignore", given.get(how, "out/known")]
    env = {"RETTOKEN_OPTIONS": "ignore=out/known"} if how == "environment" else {}
    for _ in range(2 if how == "id" else 1):  # The ignored bug's id stays good.
        bugs, outcome = triage(tools, *words, "out", env=env)
        assert fields(bugs, "status", "after_ignored") == [
            ("peek", "confirmed", True),
            ("poke", "ignored", False),
        ]
    assert bugs[1]["id"] == shallow["id"] and "skipped" not in outcome.stderr
    run(bugs[0]["script"]).assert_reports("heap-use-after-free")


def test_each_format_shows_what_is_ignored(tools: Tools, harness: Path) -> None:
    Path("known").write_text("fun:poke\n")
    text = run(tools.loader, "triage", "--ignore=known", inputs("in", b"C"), "--", harness).stdout
    assert "it came after an ignored error" in text and text.endswith("; 1 bug ignored.\n")
    assert "Ignored, but still there:\n" in text and POKE in text
    behind, ignored = sarif_results("rettoken-triage")
    assert (behind["suppressions"], behind["properties"]["after_ignored"]) == ([], True)
    assert [item["kind"] for item in ignored["suppressions"]] == ["external"]


def test_bug_that_also_comes_alone_is_not_marked(tools: Tools, harness: Path) -> None:
    Path("known").write_text("fun:poke\n")
    bugs, _ = triage(tools, "--ignore=known", inputs("in", b"C", b"B, longer"), "--", harness)
    assert fields(bugs, "after_ignored", "input_size")[0] == ("peek", False, 9)


def test_hang_behind_an_ignored_error(tools: Tools, harness: Path) -> None:
    Path("known").write_text("fun:poke\n")
    bugs, _ = triage(tools, "--ignore=known", "-t2000", inputs("hangs", b"E"), "--", harness)
    assert fields(bugs, "kind", "after_ignored")[0] == ("twirl", "timeout", True)


def test_only_ignored_bugs_pass(tools: Tools, harness: Path) -> None:
    """No run can go on after the second and third, but they can be set apart."""
    words = ["-t2000", inputs("hangs", b"A", b"N", b"H"), "--", harness]
    ids = [bug["id"] for bug in triage(tools, *words)[0]]
    bugs, outcome = triage(tools, "--ignore", ids[0], f"--ignore={ids[1]},{ids[2]}", *words)
    assert [(bug["id"], bug["status"]) for bug in bugs] == [(one, "ignored") for one in ids]
    assert "the runtime says: ignored" not in outcome.stderr
    assert outcome.status == 0 and "No further bugs in 3 inputs; 3 bugs ignored." in outcome.stderr


def test_id_ignores_one_line_only(tools: Tools, harness: Path) -> None:
    words = [inputs("in", b"D", b"D.", b"N"), "--", harness]
    (direct, null), _ = triage(tools, *words)
    assert direct["function"] == null["function"]
    bugs, _ = triage(tools, "--ignore", direct["id"], *words)
    assert {bug["id"]: bug["status"] for bug in bugs} == {
        direct["id"]: "ignored",
        null["id"]: "confirmed",
    }


def test_triage_and_the_runtime_read_a_list_alike(tools: Tools) -> None:
    Path("a:#[1]").mkdir()
    Path("a:#[1]/box.cc").write_text("""#include <cstdio>
        namespace shop { template <class T> struct box { T *items = new T[2];
          __attribute__((noinline)) void operator[](int at) { items[at] = 0; } }; }
        int main() { shop::box<long>{}[getchar() * 0 + 2]; }""")
    must(tools.cxx, "-g", "a:#[1]/box.cc", "-o", "prog")
    words = [inputs("in", b"x"), "--", "./prog"]
    (bug,), _ = triage(tools, *words)
    assert triage(tools, "--ignore", bug["id"], *words)[1].status == 0
    naming = ["fun:operator[]", "Function : shop::box<long>::operator[](int) # why", "fun:shop::*"]
    naming += ["fun:_ZN4shop3boxIlEixEi", "box.cc", "src:./box.cc : 3:9", "\xa0source:*/b?x.cc:3"]
    for line in [*naming, "fun:main\nfun:box\nsrc:box.cc:4\nsrc:ox.cc\n# fun:*"]:
        Path("known").write_text(line, "utf-8")
        by_hand = run("./prog", env={"RETTOKEN_OPTIONS": "ignore=known"})
        (bug,), _ = triage(tools, "--ignore=known", *words)
        assert (by_hand.kind is None) == (bug["status"] == "ignored") == (line in naming), line


def test_new_known_and_fixed(tools: Tools, harness: Path) -> None:
    """The fix moves the other bugs down a line. Nothing but the baseline has the input "N"."""
    triage(tools, "-obefore", inputs("old", b"A", b"B", b"N"), "--", harness)
    source = (PROGRAMS / "assorted.c").read_text().replace("block[13 + sink]", "\nblock[sink]")
    Path("assorted.c").write_text(source)
    must(tools.cc, "-g", "-O2", "-fsanitize=fuzzer", "assorted.c", "-o", "fixed")
    words = ["--baseline=before", inputs("new", b"B", b"D"), "--", "./fixed"]
    bugs, _ = triage(tools, *words)
    assert sorted(fields(bugs, "kind", "status", "baseline")) == [
        ("LLVMFuzzerTestOneInput", "SEGV", "confirmed", "known"),
        ("LLVMFuzzerTestOneInput", "heap-buffer-overflow", "confirmed", "new"),
        ("peek", "heap-use-after-free", "confirmed", "known"),
        ("poke", "heap-buffer-overflow", "fixed", "fixed"),
    ]
    states = {"new": "new", "known": "unchanged", "fixed": "absent"}
    results = sarif_results("rettoken-triage")
    assert [one["baselineState"] for one in results] == [states[bug["baseline"]] for bug in bugs]
    text = run(tools.loader, "triage", *words).stdout
    assert "in peek, seen 1 time (known)\n" in text and "(new)\n" in text
    assert f"Fixed:\n   {bugs[-1]['id']}  heap-buffer-overflow" in text
    assert text.endswith("; 1 new, 2 known, 1 fixed.\n")


def test_baseline_is_the_folder_that_is_written(tools: Tools, harness: Path) -> None:
    crashes = inputs(instance("out/default", harness) / "crashes", b"A")
    assert fields(triage(tools, "out")[0], "baseline") == [("poke", None)]
    inputs(crashes, b"A", b"B")
    bugs, _ = triage(tools, "--baseline=out", "out")
    assert sorted(fields(bugs, "baseline")) == [("peek", "new"), ("poke", "known")]


def test_fix_without_proof_gets_a_word(tools: Tools, harness: Path) -> None:
    triage(tools, "-obefore", inputs("old", b"A"), "--", harness)
    Path("saved.json").write_text("\ufeff" + Path("before/bugs.json").read_text(), newline="\r\n")
    shutil.rmtree("before")
    bugs, outcome = triage(tools, "--baseline=saved.json", inputs("new", b"B"), "--", harness)
    assert fields(bugs, "baseline") == [("peek", "new"), ("poke", "fixed")]
    assert "its own input is not there" in outcome.stderr


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("--ignore=0123456789abcdef", "", "there is no bug 0123456789abcdef"),
        ("--ignore=missing", "", "cannot read the ignore file missing"),
        ("--ignore=file", "fun:a\nleak:b\n", "file:2: "),
        ("--baseline=missing", "", "cannot read missing"),
        ("--baseline=file", "[{", "not a result of triage"),
        ("--baseline=file", '{"runs": []}', "not a result of triage"),
        ("--baseline=file", '[1, {"id": 2}]', "not a result of triage"),
        ("--memory-limit=1G", "", "bad value '1G'"),
    ],
)
def test_mistakes(tools: Tools, harness: Path, option: str, text: str, message: str) -> None:
    Path("file").write_text(text)
    outcome = run(tools.loader, "triage", option, inputs("in", b"A"), "--", harness)
    assert (outcome.status, outcome.stdout) == (2, "") and message in outcome.stderr
