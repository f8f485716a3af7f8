"""The survey's comparison of reset with fork finds differences, and only real ones."""

from pathlib import Path

from bench.measure.equality import Comparison, Sequence
from support import Builder


def compare(build: Builder, folder: Path, inputs: list[bytes]) -> Comparison:
    return Sequence([str(build("once.c")), "@@"], folder / "runs", inputs, False).compare()


def test_a_difference_is_found(build: Builder, tmp_path: Path) -> None:
    result = compare(build, tmp_path, [b"A", b"D", b"a"])
    assert list(result.mismatches) == [1] and result.resets == 3


def test_what_differs_between_forks_is_no_mismatch(build: Builder, tmp_path: Path) -> None:
    """A report holds a process id."""
    result = compare(build, tmp_path, [b"A", b"X1", b"T"])
    assert not result.mismatches and 0 < result.unsteady < result.facts
