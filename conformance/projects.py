"""Build real projects from Debian's sources, run their tests, and collect the reports."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from pylib.debian import fetch_source

from . import judge
from .model import ASAN_OPTIONS, Case, Result, Status, Tool
from .recipes import RECIPES, Recipe
from .shell import Shell

_CPU_LIMIT = 300
_FAILED_TEST = re.compile(r"^FAIL: (\S+)|^\s+\d+ - (\S+) \((?!Not Run)", re.MULTILINE)
_FRAME = re.compile(r"#\d+ 0x\w+ in .* (\S+:\d+)")


@dataclass(frozen=True)
class Project:
    name: str
    recipe: Recipe
    outside: Path

    def run(self, tool: Tool, shell: Shell) -> list[Result]:
        source = fetch_source(self.recipe.package, self.outside)
        shutil.copytree(source, shell.directory, symlinks=True, dirs_exist_ok=True)
        # Reports go to files, where a test that expects a failure cannot hide them.
        reports = shell.directory / "sanitizer-report"
        flags = quote(f"{tool.flags} {self.recipe.flags} -g1".strip())
        setup = (
            f"export CC={tool.cc} CXX={tool.cxx} CFLAGS={flags} CXXFLAGS={flags} "
            f"ASAN_OPTIONS={quote(f'{ASAN_OPTIONS}:log_path={reports}')}"
        )
        built = judge.build(self.name, shell, f"{setup} && {self.recipe.build}", _CPU_LIMIT)
        if built.status != Status.PASS:
            return [built]
        test = f"{setup} && {self.recipe.test}"
        done = shell.run(test, _CPU_LIMIT)
        files = reports.parent.glob(f"{reports.name}.*")
        texts = [path.read_text(errors="replace") for path in files]
        shell.note("\n".join(texts))
        status, detail = judge.expect_clean(done)
        findings = {_finding(text, shell.directory) for text in texts if judge.memory_errors(text)}
        if findings:
            status = Status.REPORT
        elif status == Status.WRONG:
            findings = {"".join(name) for name in _FAILED_TEST.findall(done.output)}
        elif status == Status.REPORT:
            findings = {_finding(done.output, shell.directory)}
        detail = ", ".join(sorted(findings)) or detail
        return [Result(self.name, status, detail, shell.reproduce(test), sorted(findings))]


def cases(outside: Path) -> Iterator[Case]:
    return (Project(f"projects/{recipe.package}", recipe, outside) for recipe in RECIPES)


def _finding(report: str, tree: Path) -> str:
    """A report's kind and its innermost line in the project, which two tools can agree on."""
    ours = (
        Path(place).name
        for place in _FRAME.findall(report)
        if place.startswith(str(tree)) or not place.startswith(("/", "../../"))
    )
    return f"{judge.memory_errors(report)[0]} at {next(ours, 'an unknown place')}"
