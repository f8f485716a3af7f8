"""Going on after an error: the option ignore, halt_on_error=0, and suppressions."""

import re
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import Builder, Outcome, place, run

SHALLOW = "fun:shallow::*\nfun:inlined\n"
ERRORS = {
    "r": "heap-buffer-overflow",
    "w": "heap-buffer-overflow",
    "c": "heap-buffer-overflow",
    "b": "heap-buffer-overflow",
    "B": "heap-buffer-overflow",
    "o": "memcpy-param-overlap",
    "m": "intra-object-overflow",
    "f": "bad-free",
    "n": "alloc-dealloc-mismatch",
    "2": "double-free",
    "u": "heap-use-after-free",
    "U": "heap-use-after-free",
}


def program_of(build: Builder, *flags: str, mode: str = "") -> Path:
    return build("known.cc", "-w", *flags, mode=mode)


def ignoring(program: Path, folder: Path, text: str, letters: str, options: str = "") -> Outcome:
    (folder / "known").write_bytes(text.encode())
    return run(program, letters, env={"RETTOKEN_OPTIONS": f"ignore=known:{options}"}, cwd=folder)


def assert_ignored(outcome: Outcome) -> None:
    assert (outcome.status, outcome.stdout) == (0, "end\n"), outcome.stderr
    assert re.fullmatch(r"rettoken: ignored \d+ errors?; the first was .*\n", outcome.stderr)


@pytest.mark.parametrize("letter", ERRORS)
def test_each_kind_is_run_past(build: Builder, tmp_path: Path, letter: str) -> None:
    program = program_of(build)
    ignoring(program, tmp_path, "fun:other\n", letter).assert_reports(ERRORS[letter])
    outcome = ignoring(program, tmp_path, SHALLOW, letter, "detect_leaks=1")
    assert_ignored(outcome)
    assert f"the first was {ERRORS[letter]} in " in outcome.stderr


@pytest.mark.parametrize("mode", ["", "shadow"])
@pytest.mark.parametrize("letters", ["p", "TT", "ATTAT"])
def test_ignored_writes_bring_no_false_report(
    build: Builder, tmp_path: Path, letters: str, mode: str
) -> None:
    options = "detect_leaks=1:quarantine_size_mb=1"
    assert_ignored(ignoring(program_of(build, mode=mode), tmp_path, SHALLOW, letters, options))


@pytest.mark.parametrize("letters", ["rD", "bD", "BD", "W", "G"])
def test_a_later_error_names_the_ignored_one(build: Builder, tmp_path: Path, letters: str) -> None:
    outcome = ignoring(program_of(build), tmp_path, SHALLOW, letters)
    assert outcome.status == 1
    assert re.search(f"^SUMMARY: .*{place('known.cc', 'deep')}", outcome.stderr, re.M)
    assert re.search(
        r"came after 1 ignored error.*-overflow in \S*(peek|poke|sized|far)", outcome.stderr
    )


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        ("fun:peek", "r"),
        ("fun:shallow::peek", "r"),
        ("fun:shallow::peek(char const*)", "r"),
        ("fun:_ZN7shallowL4peekEPKc", "r"),
        ("\ufeff# known\r\n\r\n  Function : p?e[a-k]\u00a0 # why\r\n", "r"),
        ("src:known.cc", "r"),
        ("programs/*.cc", "r"),
        (f"src:{place('known.cc', 'peek')}", "r"),
        (f"src: ./{place('known.cc', 'peek')}:7", "r"),
        ("fun:inlined", "i"),
        ("fun:generic", "t"),
        ("fun:shallow::generic<char>", "t"),
        ("fun:element", "v"),
    ],
)
def test_ways_to_name_a_place(build: Builder, tmp_path: Path, text: str, letter: str) -> None:
    assert_ignored(ignoring(program_of(build), tmp_path, text, letter))


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        ("", "r"),
        ("fun:pee", "r"),
        ("fun:main\nfun:act", "r"),
        ("src:own.cc", "r"),
        (f"src:{place('known.cc', 'deep')}", "r"),
        ("fun:outer", "i"),
    ],
)
def test_other_places_are_reported(build: Builder, tmp_path: Path, text: str, letter: str) -> None:
    outcome = ignoring(program_of(build), tmp_path, text, letter)
    outcome.assert_reports("heap-buffer-overflow")
    assert "came after" not in outcome.stderr


@pytest.mark.parametrize("letter", "0!S")
def test_what_cannot_be_run_past_ends_the_run(build: Builder, tmp_path: Path, letter: str) -> None:
    outcome = ignoring(program_of(build), tmp_path, SHALLOW, letter + "D")
    assert (outcome.status, outcome.stdout, outcome.kind) == (0, "", None), outcome.stderr
    assert "the run ends early" in outcome.stderr and "rettoken: ignored" in outcome.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fun:a\n\nleak:b\n", "known:3: 'leak:b' names no place"),
        ("fun:", "known:1: 'fun:' names no place"),
        ("src:a.c:x", "known:1: 'src:a.c:x' names no place"),
        ("f\0u\0n\0", "not UTF-8"),
    ],
)
def test_a_bad_list_is_an_error(build: Builder, tmp_path: Path, text: str, words: str) -> None:
    outcome = ignoring(program_of(build), tmp_path, text, "-")
    assert (outcome.status, outcome.stdout) == (1, "") and words in outcome.stderr


def test_a_missing_list_is_an_error(build: Builder) -> None:
    outcome = run(program_of(build), "-", env={"RETTOKEN_OPTIONS": "ignore=/absent"})
    assert outcome.status == 1 and "cannot read ignore=/absent: No such file" in outcome.stderr


@pytest.mark.parametrize("executor", ["reset", "fork", "loop"])
def test_under_a_fuzzer(build: Builder, tmp_path: Path, executor: str) -> None:
    (tmp_path / "known").write_text(SHALLOW)
    loops = executor == "loop"
    program = program_of(build, "-DHARNESS", "-fsanitize=fuzzer") if loops else program_of(build)
    options = f"ignore=known:stats=stats:executor={'auto' if loops else executor}"
    with Fuzzer([program], tmp_path, options=options, shared_input=loops) as fuzzer:
        for _ in range(5):
            assert fuzzer.run(b"rr").status == 0
        assert read_stats(tmp_path / "stats")["ignored_errors"] == "10"
        for letter in [*ERRORS, *"pT0!S"] * 2:
            result = fuzzer.run(letter.encode())
            assert result.status == 0, (letter, result.output)
        if executor == "reset":
            assert read_stats(tmp_path / "stats")["forks"] == "0"
        assert fuzzer.run(b"r").status == 0
        alone, after = fuzzer.run(b"D"), fuzzer.run(b"rD")
    assert alone.crashed and b"came after" not in alone.output
    assert after.crashed and b"came after 1 ignored" in after.output


def test_halt_on_error_reports_each_place_once(build: Builder, tmp_path: Path) -> None:
    program, options = program_of(build, "-fsanitize-recover=address"), "halt_on_error=0"
    outcome = run(program, "rrw2wrD", env={"ASAN_OPTIONS": options})
    assert (outcome.status, outcome.stdout) == (0, "end\n")
    kinds = re.findall(r"^SUMMARY: AddressSanitizer: (\S+)", outcome.stderr, re.M)
    assert kinds == ["heap-buffer-overflow"] * 2 + ["double-free", "heap-buffer-overflow"]
    assert "ABORTING" not in outcome.stderr
    run(program, "r0", env={"ASAN_OPTIONS": options}).assert_reports("heap-buffer-overflow")
    run(program, "r").assert_reports("heap-buffer-overflow")
    with Fuzzer([program], tmp_path, options=options) as fuzzer:
        assert fuzzer.run(b"r").crashed


def test_halt_on_error_needs_the_flag(build: Builder) -> None:
    outcome = run(program_of(build), "r", env={"ASAN_OPTIONS": "halt_on_error=0"})
    outcome.assert_reports("heap-buffer-overflow")
    assert "halt_on_error=0 (needs a build with -fsanitize-recover=address)" in outcome.stderr


@pytest.mark.parametrize(
    ("line", "letter", "hides"),
    [
        ("interceptor_name:memset", "c", True),
        ("interceptor_name:memcpy", "o", True),
        ("interceptor_name:memcpy", "c", False),
        ("interceptor_via_fun:shallow::copy", "c", True),
        ("interceptor_via_fun:^main$", "c", True),
        ("interceptor_via_fun:deep", "c", False),
        ("interceptor_via_fun:main", "r", False),
        ("interceptor_via_lib:/known-", "c", True),
        ("interceptor_via_lib:libz.so", "c", False),
    ],
)
def test_suppressions(build: Builder, tmp_path: Path, line: str, letter: str, hides: bool) -> None:
    (tmp_path / "list").write_text(line)
    outcome = run(
        program_of(build), letter, env={"ASAN_OPTIONS": "suppressions=list"}, cwd=tmp_path
    )
    if hides:
        outcome.assert_clean()
    else:
        outcome.assert_reports("heap-buffer-overflow")
