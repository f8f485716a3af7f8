"""scripts/check-layout, on a small source tree with one thing changed in it."""

import sys
from pathlib import Path

import pytest

from support import TESTS, Outcome, run

NOTHING = "May include: nothing.\n"
REGISTER = "long pc(ucontext_t *at) { return at->uc_mcontext.gregs[REG_RIP]; }\n"
VARIABLE = 'char *map_id(void) { return getenv("__AFL_SHM_ID"); }\n'

CLEAN = {
    "common/README.md": NOTHING,
    "common/text.h": "",
    "include/options.def": "",
    "preload/arch/x86_64/README.md": NOTHING,
    "preload/arch/x86_64/context.c": REGISTER,
    "preload/base/README.md": NOTHING,
    "preload/base/lock.h": '#include "common/text.h"\n#include "include/options.def"\n',
    "preload/engines/afl/README.md": NOTHING,
    "preload/engines/afl/afl.c": VARIABLE,
    "preload/heap/README.md": "The allocator.\n\nMay include: `base`.\n",
    "preload/heap/heap.c": '#include "heap.h"\n#include "base/lock.h"\n',
    "preload/heap/heap.h": "",
}

REFUSED = {
    "forbidden-include": (
        {"preload/heap/README.md": NOTHING},
        "preload/heap/heap.c: includes preload/base, which preload/heap/README.md does not allow",
    ),
    "unused-permission": (
        {"preload/heap/heap.c": ""},
        "preload/heap/README.md: remove preload/base, which nothing there includes",
    ),
    "cycle": (
        {
            "preload/base/README.md": "May include: `heap`.\n",
            "preload/base/lock.h": '#include "heap/heap.h"\n',
        },
        "these folders include each other: preload/base <- preload/heap <- preload/base",
    ),
    "no-readme": (
        {"preload/leaks/mark.c": ""},
        "preload/leaks: add a README.md that says what it holds, and 'May include: ...'",
    ),
    "register": (
        {"preload/heap/heap.h": "\nenum { PC = REG_RIP };\n"},
        "preload/heap/heap.h:2: REG_RIP belongs in arch/",
    ),
    "assembly": (
        {"preload/heap/entry.S": ""},
        "preload/heap/entry.S: assembly belongs in arch/",
    ),
    "afl-variable": (
        {"preload/heap/heap.h": VARIABLE},
        "preload/heap/heap.h:1: __AFL_SHM_ID belongs in engines/",
    ),
}


def check(root: Path, files: dict[str, str]) -> Outcome:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return run(sys.executable, TESTS.parent / "scripts/check-layout", root)


def test_a_clean_tree_is_accepted(tmp_path: Path) -> None:
    check(tmp_path, CLEAN).assert_clean()


@pytest.mark.parametrize(("change", "message"), REFUSED.values(), ids=REFUSED)
def test_a_fault_is_refused(tmp_path: Path, change: dict[str, str], message: str) -> None:
    outcome = check(tmp_path, CLEAN | change)
    assert (outcome.status, outcome.stderr) == (1, message + "\n")


def test_a_tree_without_sources_is_refused(tmp_path: Path) -> None:
    outcome = check(tmp_path, {})
    assert outcome.status == 1 and "holds no sources" in outcome.stderr
