"""GCC's execution torture tests: programs that abort if they were miscompiled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shlex import join

from . import dejagnu, judge
from .model import Case, Result, Status, Tool
from .shell import Shell


@dataclass(frozen=True)
class TortureTest:
    name: str
    source: Path
    flags: list[str]

    def run(self, tool: Tool, shell: Shell) -> list[Result]:
        compile_ = f"{tool.cc} {tool.flags} -w {join([*self.flags, str(self.source)])} -lm"
        built = judge.build(self.name, shell, compile_)
        if built.status != Status.PASS:
            return [built]
        command = judge.launch(tool)
        verdict = judge.expect_clean(shell.run(command))
        return [Result(self.name, *verdict, shell.reproduce(compile_, command))]


def cases(outside: Path) -> Iterator[Case]:
    root = dejagnu.testsuite(outside) / "gcc.c-torture/execute"
    for source in sorted([*root.glob("*.c"), *root.glob("ieee/*.c")]):
        directives = dejagnu.read(source, "run")
        flags = directives.flags + (_ieee_flags(source) if source.parent != root else [])
        for level in directives.levels():
            name = f"torture/{source.relative_to(root)}{level}"
            yield TortureTest(name, source, [level, *flags])


def _ieee_flags(source: Path) -> list[str]:
    """What ieee.exp adds, and the unconditional flags of the test's own .x script."""
    script = source.with_suffix(".x")
    text = script.read_text() if script.exists() else ""
    lines = re.findall(r"^lappend additional_flags (.*)", text, re.MULTILINE)
    return ["-fno-inline", *" ".join(lines).replace('"', "").split()]
