"""Triage of findings besides crashes: hangs, memory limits, leaks and UBSan's checks."""

import json
import re
from pathlib import Path

import pytest

from support import Builder, Tools, must, needs, place, run
from triaging import files, functions, inputs, instance, places, triage

HOARD = ("out-of-memory", place("assorted.c", "hoard"))
REQUEST = ("out-of-memory", place("assorted.c", "request"))


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def harness(build: Builder) -> Path:
    return build("assorted.c", "-fsanitize=fuzzer")


def test_hangs_are_grouped_by_the_function_that_loops(tools: Tools, harness: Path) -> None:
    folder = instance("out/default", harness)
    inputs(folder / "hangs", b"H1", b"H22", b"I")
    inputs(folder / "hangs.2026-01-01-00:00:00", b"I!")
    bugs, outcome = triage(tools, "-j4", "-t1000", "out")
    assert [(bug["kind"], bug["function"], bug["count"]) for bug in bugs] == [
        ("timeout", "spin", 3),
        ("timeout", "twirl", 1),
    ]
    assert " in spin " in Path(bugs[0]["report"]).read_text() and "skipped" not in outcome.stderr


def test_slow_input_is_no_bug(tools: Tools, harness: Path) -> None:
    inputs(instance("out/default", harness) / "hangs", b"S")
    outcome = run(tools.loader, "triage", "-t100000", "out")
    assert (outcome.status, outcome.stdout) == (0, "No bugs in 2 inputs; 1 only slow.\n")
    assert re.search(r"id:000000: it was only slow, and ends after \d+ ms", outcome.stderr)


def test_any_input_can_hang_under_a_generous_limit(tools: Tools, harness: Path) -> None:
    bugs, _ = triage(tools, "-t1000", inputs("in", b"H"), "--", harness)
    assert functions(bugs) == [("timeout", "spin")]


def test_many_hangs_are_not_all_waited_out(tools: Tools, harness: Path) -> None:
    """The last input is slow too, but in another function, and then has an error."""
    hangs = inputs("hangs", *(b"H%d" % number for number in range(10)), b"T is the largest")
    bugs, outcome = triage(tools, "-j2", "-t1500", hangs, "--", harness)
    assert functions(bugs) == [("heap-use-after-free", "peek"), ("timeout", "spin")]
    assert bugs[0]["count"] == 10
    assert re.search(r"\d+ input(s were| was) stopped after .*--all-hangs", outcome.stderr)


def test_all_hangs(tools: Tools, harness: Path) -> None:
    hangs = inputs("hangs", *(b"H%d" % number for number in range(6)))
    _, outcome = triage(tools, "-j1", "-t250", "--all-hangs", hangs, "--", harness)
    assert "6 failing inputs" in outcome.stderr and "stopped after" not in outcome.stderr


def test_hang_that_the_runtime_cannot_report(tools: Tools, build: Builder) -> None:
    program = build("planted.c", "-DTROUBLE", "-static", plain=True)
    (bug,), _ = triage(tools, "-t1000", inputs("hangs", b"H"), "--", program)
    assert places([bug]) == [("timeout", "unknown")]
    assert "stopped after 1000 ms" in Path(bug["report"]).read_text()


def test_hang_behind_a_script(tools: Tools, harness: Path) -> None:
    script = f'"{harness}" "$0"; exit 0'
    bugs, _ = triage(tools, "-t1000", inputs("hangs", b"H"), "--", "sh", "-c", script, "@@")
    assert functions(bugs) == [("timeout", "spin")]


def test_stall_before_the_input_is_no_bug(tools: Tools) -> None:
    bugs, outcome = triage(tools, "-t100", inputs("hangs", b"x"), "--", "sleep", "1000")
    assert (bugs, outcome.status) == ([], 3) and "had not touched its input" in outcome.stderr


def test_timeout_follows_the_campaign(tools: Tools) -> None:
    instance("out/default", "sh", "-c", 'cat; echo "$RETTOKEN_OPTIONS" >options')
    Path("out/.rettoken-settings").write_text("timeout_ms=30000\n")
    assert triage(tools, "out")[0] == [] and "timeout_ms=60000" in Path("options").read_text()


def test_memory_limit(tools: Tools, harness: Path) -> None:
    inputs(instance("out/default", harness) / "crashes", b"G", b"M")
    assert triage(tools, "out")[0] == []  # A plain afl-fuzz had no limit.
    assert places(triage(tools, "--memory-limit=100", "out")[0]) == [HOARD, REQUEST]
    Path("out/.rettoken-settings").write_text("other=1\r\nmemory_limit_mb=100\r\n")
    assert places(triage(tools, "out")[0]) == [HOARD, REQUEST]
    assert places(triage(tools, "--memory-limit=1000", "out")[0]) == [REQUEST]
    assert triage(tools, "--memory-limit=none", "out")[0] == []


def test_default_limit_protects_the_machine(tools: Tools, build: Builder) -> None:
    (bug,), _ = triage(tools, inputs("in", b"A"), "--", build("planted.c", "-DTROUBLE"))
    script = Path(bug["script"]).read_text()
    limit = re.search(r"RETTOKEN_OPTIONS=.*hard_rss_limit_mb=(\d+)", script)
    memory = re.search(r"MemTotal: *(\d+)", Path("/proc/meminfo").read_text())
    assert limit and memory and 0 < int(limit[1]) <= int(memory[1]) / 2048
    assert "malloc_limit_mb" not in script


def test_leaks_as_the_campaign_recorded(tools: Tools, harness: Path) -> None:
    files(instance("out/default", harness) / "queue", {"id:000001,src:000000": b"L"})
    Path("out/.rettoken-settings").write_text("leaks=0\n")
    assert triage(tools, "out")[0] == []
    Path("out/.rettoken-settings").write_text("leaks=1\n")
    (bug,), _ = triage(tools, "out")
    assert places([bug]) == [("memory-leak", place("assorted.c", "leak"))]
    Path("out/.rettoken-settings").unlink()
    assert places(triage(tools, bug["input"], "--", harness)[0]) == places([bug])


def test_each_check_of_ubsan_has_its_kind(tools: Tools) -> None:
    checks = {
        "signed-integer-overflow": "sink = big + one",
        "shift-exponent": "sink = one << big",
        "shift-base": "sink = -one << one",
        "integer-divide-by-zero": "sink = one / (one - 1)",
        "float-divide-by-zero": "sink = 1.0 / (one - 1) > 0",
        "float-cast-overflow": "sink = 1e30 * one",
        "out-of-bounds-index": "sink = pair.first[one + 1]",
        "null-pointer-use": "sink = *nowhere",
        "misaligned-pointer-use": "sink = *(int *)((char *)pair.first + one)",
        "pointer-overflow": "nowhere = nowhere + one - 2",
        "invalid-bool-load": "sink = *(_Bool *)&big",
        "invalid-builtin-use": "sink = __builtin_ctz(one - 1)",
        "non-positive-vla-index": "{ char list[-one]; sink = sizeof list; }",
        "unreachable-call": "__builtin_unreachable()",
    }
    cases = "".join(f"case {n}: {code}; break;\n" for n, code in enumerate(checks.values()))
    Path("prog.c").write_text(f"""#include <stdio.h>
        int sink, one = 1, big = 0x7fffffff, *nowhere;
        struct {{ int first[2], second[2]; }} pair;
        int main(void) {{ switch (getchar()) {{\n{cases}}} }}""")
    flags = "-fsanitize=undefined,float-divide-by-zero,float-cast-overflow"
    must(tools.gcc, "-g", "-w", flags, "prog.c", "-o", "prog")
    folder = inputs("in", *(bytes([n]) for n in range(len(checks))))
    bugs, _ = triage(tools, folder, "--", "./prog")
    assert [bug["kind"] for bug in sorted(bugs, key=lambda bug: bug["line"])] == [*checks]
    assert min(bugs, key=lambda bug: bug["line"])["id"] == "00ac6cff82edd413"  # the first release's


@needs("afl-fuzz")
def test_campaign_ends_with_every_kind(tools: Tools, build: Builder) -> None:
    program = build("besides_crashes.cc", "-fsanitize=fuzzer")
    words = ["--leaks", "-i", inputs("seeds", b"0"), "-oout", "-s1", "-t500", "-E3000"]
    outcome = run(tools.loader, "fuzz", *words, "--", program, env={"AFL_NO_AFFINITY": 1})
    kinds = {bug["kind"] for bug in json.loads(Path("out/triage/bugs.json").read_text())}
    assert kinds == {"fuzz-target-exited", "memory-leak", "out-of-memory", "timeout"}
    assert outcome.status == 1
