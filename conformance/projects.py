"""The test suites of real projects, built from Debian's sources. None uses the network."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from pylib.debian import fetch_source

from . import judge
from .model import ASAN_OPTIONS, Case, Result, Status, Tool
from .shell import Shell

_CPU_LIMIT = 300
_CONFIGURE = "./configure --disable-static --disable-dependency-tracking"
_CTEST = "ctest --test-dir out --output-on-failure --no-tests=error --timeout 0"
_FAILED_TEST = re.compile(r"^FAIL: (\S+)|^\s+\d+ - (\S+) \((?!Not Run)", re.MULTILINE)
_FRAME = re.compile(r"#\d+ 0x\w+ in .* (\S+:\d+)")


@dataclass(frozen=True)
class Recipe:
    package: str
    flags: str
    build: str
    test: str


_GOOGLETEST = (
    "gtest_unittest",
    "gtest_stress_test",
    "googletest-death-test-test",
    "googletest-port-test",
    "googletest-printers-test",
)
_RECIPES = (
    # C++ with threads, exceptions, fork and clone. Its death tests must really die of SIGSEGV.
    Recipe(
        "googletest",
        "-O0",
        "cmake -B out -DBUILD_GMOCK=OFF -Dgtest_build_tests=ON"
        f" && cmake --build out --target {' '.join(_GOOGLETEST)}",
        f"ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0 {_CTEST} -R '^({'|'.join(_GOOGLETEST)})$'",
    ),
    # The thread pool, and streaming compression on several threads with fixed seeds.
    Recipe(
        "libzstd",
        "-O1 -DZSTD_NO_INLINE",
        "make -C tests poolTests zstreamtest",
        "tests/poolTests && tests/zstreamtest --newapi --no-big-tests -s1 -i100",
    ),
    # The output of a callout that forks is in a race with pcre2grep's own.
    Recipe(
        "pcre2",
        "-O1",
        f"{_CONFIGURE} --disable-pcre2grep-callout-fork && make",
        "make check VERBOSE=1",
    ),
    Recipe(
        "expat",
        "-O2",
        f"cd expat && ./buildconf.sh && {_CONFIGURE} --without-docbook"
        " && make -C lib && make -C tests runtests",
        "expat/tests/runtests",
    ),
    Recipe("jansson", "-O2", f"autoreconf -i && {_CONFIGURE} && make", "make check VERBOSE=1"),
)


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
    return (Project(f"projects/{recipe.package}", recipe, outside) for recipe in _RECIPES)


def _finding(report: str, tree: Path) -> str:
    """A report's kind and its innermost line in the project, which two tools can agree on."""
    ours = (
        Path(place).name
        for place in _FRAME.findall(report)
        if place.startswith(str(tree)) or not place.startswith(("/", "../../"))
    )
    return f"{judge.memory_errors(report)[0]} at {next(ours, 'an unknown place')}"
