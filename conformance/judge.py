"""Turn the output of compilers and programs into results."""

import re

from .model import ASAN_OPTIONS, Result, Status, Tool
from .shell import Exit, Shell

_REPORT = re.compile(r"==ERROR: AddressSanitizer:? (.*)")
_SIGNAL = re.compile(r"SEGV|BUS|FPE|ILL|ABRT|stack-overflow")
_VALGRIND = re.compile(r"==\d+== ((?:Invalid|Mismatched|Source and destination) .*)")
_CRASH = re.compile(r"internal compiler error.*|.*signal terminated program.*")


def headlines(output: str) -> list[str]:
    """The first line of each sanitizer report, without its addresses."""
    return [re.split(r" (?:on|at) |:? \(|: ", line)[0] for line in _REPORT.findall(output)]


def memory_errors(output: str) -> list[str]:
    """Reports, leaving out those that only announce a fatal signal."""
    found = [line for line in headlines(output) if not _SIGNAL.match(line)]
    return found + _VALGRIND.findall(output)


def build(name: str, shell: Shell, command: str, cpu_limit: int = 300) -> Result:
    done = shell.run(command, cpu_limit)
    if crash := _CRASH.search(done.output):
        status, detail = Status.CRASH, crash[0]
    elif done.timed_out:
        status, detail = Status.TIMEOUT, "while building"
    elif done.code:
        error = re.search(r"(error:|undefined reference).*", done.output)
        status, detail = Status.BUILD, error[0] if error else ""
    else:
        status, detail = Status.PASS, ""
    return Result(name, status, detail, shell.reproduce(command))


def launch(tool: Tool, options: str = "") -> str:
    """The command that runs a.out, with further ASAN_OPTIONS."""
    settings = ":".join(filter(None, [ASAN_OPTIONS, options]))
    return " ".join(filter(None, [f'ASAN_OPTIONS="{settings}"', tool.runner, "./a.out"]))


def expect_clean(done: Exit) -> tuple[Status, str]:
    if errors := memory_errors(done.output):
        return Status.REPORT, errors[0]
    if done.timed_out:
        return Status.TIMEOUT, ""
    if done.code:
        return Status.WRONG, ", ".join([f"exit status {done.code}", *headlines(done.output)])
    return Status.PASS, ""


def expect_error(done: Exit, kind: str, fatal: bool = True) -> tuple[Status, str]:
    """Want a report whose first line matches `kind`; any memory error if that is empty."""
    if done.timed_out:
        return Status.TIMEOUT, ""
    if not (re.search(f"ERROR: .*(?:{kind})", done.output) if kind else memory_errors(done.output)):
        got = ", ".join(headlines(done.output)) or f"exit status {done.code}"
        return Status.MISSED, f"wanted {kind or 'a memory error'}, got {got}"
    if bool(done.code) != fatal:
        return Status.WRONG, f"exit status {done.code} after the report"
    return Status.PASS, ""
