"""Triage of a harness's findings, whichever engine saved them."""

import json
import shutil
from pathlib import Path

import pytest

from support import PROGRAMS, Builder, Tools, must, needs, place, run
from triaging import files, functions, inputs, instance, places, triage

POKE = ("heap-buffer-overflow", place("assorted.c", "poke"))
DIRECT = ("heap-buffer-overflow", place("assorted.c", "direct"))
LEAK = ("memory-leak", place("assorted.c", "leak"))
REQUEST = ("out-of-memory", place("assorted.c", "request"))
EXIT = ("fuzz-target-exited", place("assorted.c", "exit"))

# What the first release called those two overflows.
RELEASED_IDS = {POKE: "c12ba23d7752b965", DIRECT: "c2d5be8d7eea7f2b"}


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def harness(build: Builder) -> Path:
    return build("assorted.c", "-fsanitize=fuzzer")


def test_campaign_of_libfuzzer_alone(tools: Tools, harness: Path) -> None:
    folder = instance("out/main-libfuzzer", harness, libfuzzer=True)
    saved = {"crash-1": b"A", "crash-2": b"X", "leak-3": b"L", "oom-4": b"M", "timeout-5": b"I!"}
    files(folder / "crashes", {**saved, "slow-unit-6": b"H"})
    bugs, outcome = triage(tools, "-t500", "out")
    assert places([bug for bug in bugs if bug["kind"] != "timeout"]) == [EXIT, POKE, LEAK, REQUEST]
    assert ("timeout", "twirl") in functions(bugs) and len(bugs) == 5
    assert "slow-unit-6: libFuzzer saved it as slow" in outcome.stderr
    assert "skipped" not in outcome.stderr


def test_campaign_of_libfuzzer_without_findings(tools: Tools, harness: Path) -> None:
    instance("out/main-libfuzzer", harness, libfuzzer=True)
    outcome = run(tools.loader, "triage", "out")
    assert (outcome.status, outcome.stdout) == (0, "No bugs in 1 input.\n"), outcome.stderr


def test_both_engines_count_towards_one_bug(tools: Tools, harness: Path) -> None:
    inputs(instance("out/main", harness) / "crashes", b"D1")
    files(instance("out/other", harness, libfuzzer=True) / "crashes", {"crash-1": b"D"})
    (bug,), _ = triage(tools, "out")
    assert (places([bug]), bug["count"]) == ([DIRECT], 2)


def test_loose_artifacts_even_an_empty_one(tools: Tools, harness: Path) -> None:
    files(".", {"crash-da39a3ee": b"", "leak-1": b"L", "oom-2": b"M"})
    words = ["crash-da39a3ee", "leak-1", "oom-2", "--", harness]
    bugs, _ = triage(tools, *words, env={"EMPTY_FAILS": 1})
    assert places(bugs) == [POKE, LEAK, REQUEST]
    assert sorted(bug["input_size"] for bug in bugs) == [0, 1, 1]


@pytest.mark.parametrize("driver", ["with-lines", "without-lines"])
def test_one_id_however_the_input_comes_in(tools: Tools, harness: Path, driver: str) -> None:
    if driver == "without-lines":  # as in a Debian package
        must("objcopy", "--strip-debug", tools.lib / "librettoken-fuzzer.a", "librettoken-fuzzer.a")
        words = ["-g", "-O2", PROGRAMS / "assorted.c", "librettoken-fuzzer.a", "-o", "prog"]
        must(tools.cc, *words)
        harness = Path("prog").resolve()
    commands = [[], ["@@"]]
    if (tools.lib / "librettoken-libfuzzer.so").exists():
        commands.append(["-runs=1", "@@"])
    ids = set()
    for words in commands:
        bugs, _ = triage(tools, inputs("in", b"A", b"D"), "--", harness, *words)
        assert places(bugs) == sorted([POKE, DIRECT])
        assert all(bug["frames"][-1]["function"] == "LLVMFuzzerTestOneInput" for bug in bugs)
        assert all(RELEASED_IDS[places([bug])[0]] in bug["former_ids"] for bug in bugs)
        ids |= {bug["id"] for bug in bugs}
    assert len(ids) == 2


@needs("clang")
@needs("llvm-symbolizer")
def test_harness_that_clang_built(tools: Tools, harness: Path) -> None:
    words = ["-g", "-O1", "-fsanitize=address,fuzzer", PROGRAMS / "assorted.c", "-o", "prog"]
    if run("clang", *words).status != 0:
        pytest.skip("Clang's sanitizer libraries are not installed")
    saved = {"crash-1": b"A", "crash-2": b"X", "oom-3": b"M", "leak-4": b"L"}
    files(instance("out/one", "./prog", libfuzzer=True) / "crashes", saved)
    theirs, _ = triage(tools, "out")
    assert places(theirs) == [EXIT, POKE, LEAK, REQUEST]
    ours, _ = triage(tools, "out", "--", harness)
    assert [bug["id"] for bug in theirs] == [bug["id"] for bug in ours]


def test_released_ids_are_still_understood(tools: Tools, harness: Path) -> None:
    inputs(instance("out/default", harness) / "crashes", b"A", b"D")
    bugs, _ = triage(tools, "out")
    shutil.rmtree("out/triage")
    released = [{**bug, "id": RELEASED_IDS[places([bug])[0]], "former_ids": []} for bug in bugs]
    files("out/triage", {"bugs.json": json.dumps(released).encode()})
    again, _ = triage(tools, "--baseline=out", "out")
    assert [(bug["id"], bug["baseline"]) for bug in again] == [(b["id"], "known") for b in bugs]
    again, _ = triage(tools, "--ignore", RELEASED_IDS[POKE], "out")
    assert [(places([bug])[0], bug["status"]) for bug in again] == [
        (DIRECT, "confirmed"),
        (POKE, "ignored"),
    ]
