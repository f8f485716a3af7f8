"""What the suites have in common: tools, cases and results."""

import subprocess
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Protocol

from .shell import Shell


@dataclass(frozen=True)
class Tool:
    """A way to build and run programs. The fields are shell text."""

    name: str
    cc: str
    cxx: str
    flags: str = ""
    runner: str = ""


ASAN = Tool("asan", "gcc", "g++", flags="-fsanitize=address")
PLAIN = Tool("plain", "gcc", "g++")
VALGRIND = Tool("valgrind", "gcc", "g++", "-g", "valgrind -q --undef-value-errors=no")

# rettoken's defaults, so that both sanitizers are asked the same question.
ASAN_OPTIONS = "detect_leaks=0:allocator_may_return_null=1"


def mode_flag(mode: str) -> str:
    """The compiler flag for one of rettoken's modes; none for the default."""
    return "" if mode == "token" else f"-fplugin-arg-rettoken-mode={mode}"


@cache
def version(program: str) -> str:
    return subprocess.check_output([program, "--version"], text=True).splitlines()[0]


class Status(StrEnum):
    PASS = "passed"
    BUILD = "does not build"
    CRASH = "compiler crash"
    REPORT = "unexpected report"
    MISSED = "expected report missing"
    WRONG = "wrong result"
    TIMEOUT = "timed out"


@dataclass(frozen=True)
class Result:
    name: str
    status: str
    detail: str = ""
    command: str = ""
    findings: list[str] = field(default_factory=list)  # what a witness must report as well


class Case(Protocol):
    """One build. Its repr is part of the cache key, so it must hold the whole recipe."""

    @property
    def name(self) -> str: ...

    def run(self, tool: Tool, shell: Shell) -> list[Result]:
        """Give one result, or several that are named `name:subtest`."""
