"""Running `rettoken triage`, making folders for it, and the bugs of tests/programs/planted.c."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support import Outcome, Tools, place, run

Bug = dict[str, Any]

OVERFLOW = ("heap-buffer-overflow", place("planted.c", "overflow"))
FREED = ("heap-use-after-free", place("planted.c", "freed"))
ASSERTION = ("ABRT", place("planted.c", "assertion"))
PLANTED = sorted([OVERFLOW, FREED, ASSERTION])

# Each of these would stop afl-fuzz, or hide a crash from it or from a replay.
STRAY = "exitcode=0:abort_on_error=0:log_path=stray:handle_segv=0:handle_abort=0:symbolize="
STRAY_ENV = {
    "RETTOKEN_OPTIONS": STRAY + "0",
    "ASAN_OPTIONS": STRAY + "1",
    "LSAN_OPTIONS": STRAY + "1",
    "MSAN_OPTIONS": STRAY + "1",
    "UBSAN_OPTIONS": STRAY + "1:halt_on_error=0",
}


def inputs(folder: str | Path, *contents: bytes) -> Path:
    """A folder with these inputs, named as afl-fuzz names them."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(contents):
        Path(folder, f"id:{number:06}").write_bytes(data)
    return Path(folder)


def files(folder: str | Path, contents: Mapping[str, bytes]) -> Path:
    """A folder with these files."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, data in contents.items():
        Path(folder, name).write_bytes(data)
    return Path(folder)


def instance(folder: str, *command: object, libfuzzer: bool = False) -> Path:
    """The folder of a fuzzer that ran this command, with one seed and no findings."""
    files(Path(folder, "queue"), {"a1b2" if libfuzzer else "id:000000,orig:seed": b"0"})
    Path(folder, "crashes").mkdir()
    Path(folder, "cmdline").write_text("".join(f"{word}\n" for word in command))
    if libfuzzer:
        Path(folder, ".libfuzzer").touch()
    return Path(folder)


def triage(
    tools: Tools, *words: object, env: Mapping[str, object] | None = None, cwd: Path | None = None
) -> tuple[list[Bug], Outcome]:
    outcome = run(tools.loader, "triage", "--json", *words, env=env, cwd=cwd)
    assert outcome.stdout, outcome.stderr
    bugs = json.loads(outcome.stdout)
    skipped = re.search(r"^rettoken: skipped ", outcome.stderr, re.M)
    counted = [bug for bug in bugs if bug["status"] == "confirmed"]
    assert outcome.status == (1 if counted else 3 if skipped else 0), outcome.stderr
    return bugs, outcome


def places(bugs: list[Bug]) -> list[tuple[str, str]]:
    return sorted((bug["kind"], Path(bug["location"]).name) for bug in bugs)


def functions(bugs: list[Bug]) -> list[tuple[str, str]]:
    return sorted((bug["kind"], bug["function"]) for bug in bugs)
