"""Decide whether a failure has an explanation."""

import re
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from .model import ASAN, PLAIN, VALGRIND, Case, Result, Status, Tool, mode_flag
from .store import Store


class Verdict(StrEnum):
    PASSED = "passed"
    EXCUSED = "excused"
    CONFIRMED = "confirmed"
    BROKEN = "failing with plain GCC too"
    REPORTED = "reported"  # by ASan, which needs no witness
    FAILED = "failed"


@dataclass(frozen=True)
class Row:
    tool: str
    result: Result
    verdict: Verdict
    note: str
    log: Path
    cpu_seconds: float


def judge_case(store: Store, case: Case, tool: Tool) -> list[Row]:
    record = store.run(case, tool)
    share = record.cpu_seconds / len(record.results)
    return [
        Row(tool.name, result, *_explain(store, case, tool, result), store.log(case, tool), share)
        for result in record.results
    ]


def _explain(store: Store, case: Case, tool: Tool, result: Result) -> tuple[Verdict, str]:
    excuse = _excuse(result.name, tool) if tool.name == "rettoken" else ""
    if result.status == Status.PASS:
        return Verdict.PASSED, excuse
    if excuse and result.status != Status.CRASH:
        return Verdict.EXCUSED, excuse
    if case.name.startswith(("asan", "parsers")) or tool == PLAIN:
        return Verdict.FAILED, ""  # these tests state for themselves what is right

    def under(other: Tool) -> Result:
        return store.run(case, other).results[0]

    if result.status != Status.REPORT:
        plain = under(PLAIN)
        same = (plain.status, plain.findings) == (result.status, result.findings)
        # A project that does not build, or stops early, has shown nothing.
        shown = not case.name.startswith("projects") or bool(result.findings)
        return Verdict.BROKEN if same and shown else Verdict.FAILED, ""
    if tool == ASAN:
        return Verdict.REPORTED, ""
    for witness in [ASAN] if result.findings else [ASAN, VALGRIND]:
        seen = under(witness)
        if seen.status == Status.REPORT and set(result.findings) <= set(seen.findings):
            return Verdict.CONFIRMED, f"{witness.name}: {seen.detail}"
    return Verdict.FAILED, ""


def _excuse(name: str, tool: Tool) -> str:
    reason = next((reason for glob, reason in _exceptions() if fnmatchcase(name, glob)), "")
    needed = re.match(r"needs mode ([\w ]+):", reason)
    has_it = needed and tool.flags in map(mode_flag, needed[1].split(" or "))
    return "" if has_it else reason


@cache
def _exceptions() -> list[list[str]]:
    lines = Path(__file__).with_name("exceptions.txt").read_text().splitlines()
    return [line.split(maxsplit=1) for line in lines if line and not line.startswith("#")]
