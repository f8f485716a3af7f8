"""Whether inputs behave under reset as under fork, in a program that may differ from itself.

A run is taken apart into facts: its status, each line of its output, each byte of its map, and the
attributes and each line of every file in its folder. The inputs are run by fork, by reset and by
fork again, so a time stamp that is the same in both forks was the same in between. A fact is a
mismatch if all forks agree on it and every reset differs from them. While any is left, a reset and
a fork are added, up to ROUNDS resets: with random numbers, one reset can differ by chance.
"""

import os
import re
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer, ProtocolError
from pylib.host import SetupError

ROUNDS, TIMEOUT_SECONDS, MOST_BYTES = 12, 2, 1 << 20
FUZZERS_FILES = (".cur_input", ".output")

Fact = tuple[str, int]  # A part of the run, such as "output", and a place in that part.
Facts = dict[Fact, object]


@dataclass
class Comparison:
    facts: int = 0  # of the first forks
    unsteady: int = 0  # those on which the forks differ among themselves
    by_chance: int = 0  # those on which the forks agree, and only some resets differ
    resets: int = 0  # runs of the first round that the server did reset
    mismatches: dict[int, str] = field(default_factory=dict)  # by the input's position


@dataclass(frozen=True)
class Sequence:
    """Inputs to run one after another, in a folder that starts empty and keeps their files."""

    command: list[str]
    folder: Path
    inputs: list[bytes]
    shared_input: bool

    def compare(self) -> Comparison:
        expected = self._run("fork")
        result = Comparison(facts=sum(map(len, expected)))
        unsteady: set[tuple[int, Fact]] = set()
        ever: set[tuple[int, Fact]] = set()
        always = ever
        for turn in range(ROUNDS):
            seen = self._run("reset")
            differing = _differences(expected, seen)
            if turn == 0:
                result.resets = int(read_stats(self._stats)["resets"])
            unsteady |= _differences(expected, self._run("fork"))
            always = (always & differing if turn else differing) - unsteady
            ever |= differing
            if not always:
                break
        result.unsteady = sum(fact in expected[index] for index, fact in unsteady)
        result.by_chance = len(ever - unsteady - always)
        for index, fact in sorted(always, reverse=True):
            values = f"{expected[index].get(fact)!r:.80} became {seen[index].get(fact)!r:.80}"
            result.mismatches[index] = f"{fact[0]!r} at {fact[1]}: {values}"
        return result

    @property
    def _stats(self) -> Path:
        return self.folder.with_suffix(".stats")

    def _run(self, executor: str) -> list[Facts]:
        remove_tree(self.folder)
        options = f"executor={executor}:stats={self._stats}"
        began = time.time() - 1  # The clock that stamps files lags a little.
        try:
            with Fuzzer(
                self.command, self.folder, options=options, shared_input=self.shared_input
            ) as fuzzer:
                return [self._facts(fuzzer, data, began) for data in self.inputs]
        except ProtocolError as error:
            raise SetupError(f"with executor={executor}: {error}") from error

    def _facts(self, fuzzer: Fuzzer, data: bytes, began: float) -> Facts:
        result = fuzzer.run(data, TIMEOUT_SECONDS)
        if result.timed_out:
            return {("status", 0): "timeout"}
        facts: Facts = {("status", 0): result.status}
        facts |= _lines("output", result.output)
        facts |= {("map", hit.start()): hit[0] for hit in re.finditer(rb"[^\0]", result.map)}
        for path, status in _walk(self.folder):
            name = str(path.relative_to(self.folder))
            if name not in FUZZERS_FILES:
                facts |= _file_facts(f"file {name}", path, status, began)
        return facts


def remove_tree(folder: Path) -> None:
    """Remove a folder, also where an extractor has taken the permissions away."""
    if folder.is_dir() and not folder.is_symlink():
        folder.chmod(0o700)
        for path in folder.iterdir():
            remove_tree(path)
        folder.rmdir()
    else:
        folder.unlink(missing_ok=True)


def _walk(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for path in folder.iterdir():
        status = path.lstat()
        yield path, status
        if stat.S_ISDIR(status.st_mode) and os.access(path, os.R_OK | os.X_OK):
            yield from _walk(path)


def _file_facts(part: str, path: Path, status: os.stat_result, began: float) -> Facts:
    modified = "in a run" if began <= status.st_mtime <= time.time() else status.st_mtime_ns
    facts: Facts = {(part, -1): (stat.filemode(status.st_mode), status.st_nlink, modified)}
    if stat.S_ISLNK(status.st_mode):
        facts[part, 0] = os.readlink(path)
    elif stat.S_ISREG(status.st_mode):
        facts[part, -2] = status.st_size
        if os.access(path, os.R_OK):
            with path.open("rb") as file:
                facts |= _lines(part, file.read(MOST_BYTES))
    return facts


def _lines(part: str, text: bytes) -> Facts:
    return {(part, at): line for at, line in enumerate(text[:MOST_BYTES].splitlines(True))}


def _differences(one: list[Facts], other: list[Facts]) -> set[tuple[int, Fact]]:
    pairs = enumerate(zip(one, other, strict=True))
    return {(index, fact) for index, (a, b) in pairs if a != b for fact, _ in a.items() ^ b.items()}
