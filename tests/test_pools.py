"""Manual poisoning and the spare capacity of vectors, in the modes that use tokens."""

from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import PROGRAMS, TESTS, Builder, Outcome, Tools, must, run

POISON, CONTAINER = "use-after-poison", "container-overflow"


def expect(program: Path, command: str, kind: str | None, options: str = "") -> Outcome:
    outcome = run(program, *command.split(), env={"ASAN_OPTIONS": f"symbolize=0:{options}"})
    outcome.assert_reports(kind) if kind else outcome.assert_clean()
    return outcome


@pytest.mark.parametrize("place", ["heap", "stack", "alloca", "global", "mapping"])
def test_item_ends_at_its_last_byte(build: Builder, place: str) -> None:
    for offset, kind in ((31, POISON), (32, None), (44, None), (45, POISON), (95, POISON)):
        expect(build("pools.c"), f"{place} {offset}", kind)


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("tail 200", None),
        ("tail 201", "global-buffer-overflow"),
        ("copy 32", None),
        ("copy 33", POISON),
        ("abandon 39", None),
        ("abandon 40", POISON),
        ("workspace -1", POISON),
        ("workspace 999", None),
        ("workspace 1000", POISON),
        ("workspace 2000", POISON),
        ("moved", None),
        ("threads", None),
    ],
)
def test_pools(build: Builder, command: str, kind: str | None) -> None:
    expect(build("pools.c"), command, kind)


@pytest.mark.parametrize("mode", ["", "lite", "uninit"])
def test_contents_are_kept(build: Builder, mode: str) -> None:
    for seed in range(3):
        expect(build("pools.c", mode=mode), f"shuffle {seed}", None)
    expect(build("pools.c", mode=mode), "heap 48", POISON)


@pytest.mark.parametrize(("offset", "kind"), [(39, None), (40, POISON)])
def test_pool_left_on_the_real_stack(build: Builder, offset: int, kind: str | None) -> None:
    expect(build("pools.c"), f"abandon {offset}", kind, "detect_stack_use_after_return=0")
    expect(build("pools.c"), f"shuffle {offset}", None, "detect_stack_use_after_return=0")


def test_poisoned_pointer_is_no_leak(build: Builder) -> None:
    expect(build("pools.c"), "hidden", None, "detect_leaks=1")


def test_options_turn_it_off(build: Builder) -> None:
    expect(build("pools.c"), "heap 45", None, "allow_user_poisoning=0")
    expect(build("vectors.cc"), "chars 13", None, "detect_container_overflow=0")
    expect(build("vectors.cc", "-D_GLIBCXX_SANITIZE_VECTOR=0", "-Werror"), "chars 13", None)


def test_older_objects_keep_pools_as_they_were(build: Builder) -> None:
    """Their no_sanitize functions would read tokens in the place of the contents."""
    program = build("pools.c", TESTS / "released" / "part-token.s")
    expect(program, "heap 45", None)
    outcome = run(program, "heap", 45, env={"ASAN_OPTIONS": "allow_user_poisoning=1"})
    assert "needs all objects rebuilt" in outcome.stderr


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("chars 12", None),
        ("chars 13", CONTAINER),
        ("chars 99", CONTAINER),
        ("chars 104", "heap-buffer-overflow"),
        ("last-word 2", None),
        ("last-word 3", CONTAINER),
        ("large 16383", None),
        ("large 16500", CONTAINER),
        ("copy 0", None),
        ("copy 100000", CONTAINER),
        ("shuffle 1", None),
        ("shuffle 2", None),
    ],
)
def test_vectors(build: Builder, command: str, kind: str | None) -> None:
    expect(build("vectors.cc"), command, kind)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("checked", [False, True])
def test_vectors_shared_with_code_without_annotations(
    build: Builder, tools: Tools, tmp_path: Path, level: str, checked: bool
) -> None:
    """The linker keeps the first copy of each inline function, so both orders are tried."""
    flags = (level, "-c", "-DOTHER", "-U_GLIBCXX_SANITIZE_VECTOR")
    objects = [build("vectors.cc", level, "-c"), build("vectors.cc", *flags, plain=not checked)]
    for order in (objects, objects[::-1]):
        must(tools.cxx, *order, "-o", tmp_path / "mixed")
        for name in ("share-chars", "share-ints", "share-holes"):
            for count in (1, 2, 7, 52, 53, 60):
                expect(tmp_path / "mixed", f"{name} {count}", None)
        for tag in range(0, 128, 8):
            expect(tmp_path / "mixed", f"share-chars 1 {tag}", None)


@pytest.mark.parametrize("executor", ["fork", "reset"])
def test_runs_start_from_the_snapshot(tools: Tools, tmp_path: Path, executor: str) -> None:
    must(tools.cxx, "-O2", "-fsanitize=fuzzer", PROGRAMS / "pool_harness.cc", cwd=tmp_path)
    with Fuzzer(["./a.out"], tmp_path, options=f"executor={executor}") as fuzzer:
        for _ in range(3):
            for good, bad in ((b"p\x08\x07", b"p\x08\x08"), (b"v\x05\x04", b"v\x05\x05")):
                assert fuzzer.run(good).exit_code == 0
                assert fuzzer.run(bad).signal
