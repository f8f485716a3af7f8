"""GCC's own tests of AddressSanitizer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shlex import join

from . import dejagnu, judge
from .model import ASAN, Case, Result, Status, Tool
from .shell import Shell

# As in GCC, the common directory is compiled both as C and as C++.
_SOURCES = (
    ("c", "c-c++-common/asan/*.c"),
    ("c", "gcc.dg/asan/*.c"),
    ("c++", "c-c++-common/asan/*.c"),
    ("c++", "g++.dg/asan/*.C"),
)
_NAMED_KIND = re.compile(
    r"(?:(?:heap|stack|global|dynamic-stack)-)?(?:buffer-(?:over|under)flow|use-after-[a-z]+)"
    r"|SEGV|double-free|attempting free|param-overlap|alloc-dealloc-mismatch"
    r"|invalid-pointer-pair|Failed to mmap"
)
# Where a test names no kind, its description of the address implies one.
_IMPLIED_KIND = {
    "global variable": "global-buffer-overflow",
    "in stack of thread": "stack-buffer-(over|under)flow",
    "-byte region": "heap-buffer-overflow",
}
_NEEDS_LIBASAN = {"address", "pointer-compare", "pointer-subtract"}
_DEATH = re.compile(r"(DEJAGNU_GTEST_EXPECT_DEATH(\d+)) .*? \1 (.*?) \1\n", re.DOTALL)


@dataclass(frozen=True)
class AsanTest:
    name: str
    source: Path
    language: str
    level: str
    directives: dejagnu.Directives

    def run(self, tool: Tool, shell: Shell) -> list[Result]:
        wants = self.directives
        compile_ = self._compile_command(tool)
        built = judge.build(self.name, shell, compile_)
        may_refuse = wants.compile_error or "-fsanitize=kernel-address" in wants.flags
        if built.status == Status.BUILD and may_refuse:
            return [Result(self.name, Status.PASS)]
        if built.status != Status.PASS or wants.action != "run":
            return [built]
        # The tests expect GCC 12's default, which is not that of mode shadow.
        options = "detect_stack_use_after_return=0:" + wants.environment.get("ASAN_OPTIONS", "")
        if self.source.name == "asan_test.C":
            return list(self._subtests(shell, judge.launch(tool, f"{options}:symbolize=0")))
        command = judge.launch(tool, options)
        done = shell.run(command)
        if wants.should_fail or re.search("ERROR: |(READ|WRITE) of size", wants.output):
            verdict = judge.expect_error(done, _kind(wants.output), wants.should_fail)
        else:
            verdict = judge.expect_clean(done)
        return [Result(self.name, *verdict, shell.reproduce(compile_, command))]

    def _compile_command(self, tool: Tool) -> str:
        wants = self.directives
        flags = wants.flags if tool == ASAN else list(_without_libasan(wants.flags))
        sources = [self.source, *(self.source.with_name(name) for name in wants.sources)]
        stage = {"compile": ["-S"], "assemble": ["-c"]}.get(wants.action, [])
        compiler = tool.cc if self.language == "c" else tool.cxx
        return f"{compiler} {tool.flags} -g {self.level} " + join(
            [*stage, *map(str, sources), *flags]
        )

    def _subtests(self, shell: Shell, program: str) -> Iterator[Result]:
        """A subtest must run clean, and must die at each statement that it then lists."""
        subtests = re.findall(r"DEJAGNU_GTEST_TEST (\w+)", shell.run(program).output)
        if not subtests:
            yield Result(self.name, Status.WRONG, "lists no subtests", shell.reproduce(program))
        for subtest in subtests:
            command = f"{program} {subtest}"
            done = shell.run(command, cpu_limit=30)
            verdict = judge.expect_clean(done)
            for _, number, pattern in _DEATH.findall(done.output):
                if verdict[0] != Status.PASS:
                    break
                command = f"{program} {subtest}:{number}"
                death = shell.run(command)
                if pattern or not death.code:  # with no pattern, any failure will do
                    verdict = judge.expect_error(death, _named_kind(pattern))
            name = f"{self.name}:{subtest.removeprefix('AddressSanitizer_')}"
            yield Result(name, *verdict, shell.reproduce(command))


def cases(outside: Path) -> Iterator[Case]:
    root = dejagnu.testsuite(outside)
    for language, pattern in _SOURCES:
        for source in sorted(root.glob(pattern)):
            directives = dejagnu.read(source, "compile")
            if "Failed to mmap" in directives.output:
                directives.environment["ASAN_OPTIONS"] = "allocator_may_return_null=0"
            group = "asan" if directives.action == "run" else "asan-compile"
            for level in directives.levels():
                name = f"{group}/{language}/{source.name}{level.split()[0]}"
                yield AsanTest(name, source, language, level, directives)


def _named_kind(pattern: str) -> str:
    named = _NAMED_KIND.search(pattern)
    return named[0] if named else ""


def _kind(pattern: str) -> str:
    implied = (kind for phrase, kind in _IMPLIED_KIND.items() if phrase in pattern)
    return _named_kind(pattern) or next(implied, "")


def _without_libasan(flags: list[str]) -> Iterator[str]:
    for flag in flags:
        option, _, values = flag.partition("=")
        if option == "-fsanitize":
            yield from (f"{option}={v}" for v in values.split(",") if v not in _NEEDS_LIBASAN)
        elif flag not in ("-lasan", "-static-libasan"):
            yield flag
