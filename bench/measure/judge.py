"""Names the error behind a saved input, in the same way for both sides."""

import functools
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.measure.confinement import confined_in_memory
from bench.programs.faulty import Faulty
from bench.programs.toolchains import RIVAL_LLVM

REPLAY_SECONDS = 5
OPTIONS = (
    "symbolize=0:detect_leaks=0:malloc_context_size=0:allocator_may_return_null=1:"
    "handle_abort=1:handle_sigill=1:hard_rss_limit_mb=2048"
)
NOT_BUGS = ("out-of-memory", "allocation-size-too-big", "calloc-overflow", "hard", "timeout")
UNCAUGHT_BAD_ALLOC = "after throwing an instance of 'std::bad_alloc'"  # Out of memory as well.
# The code of sanitizers, fuzzers and system libraries that is linked into a program.
FOREIGN_FILE = re.compile(r"^\?|compiler-rt|/usr/|aflpp_driver|preload/")


@dataclass(frozen=True)
class Error:
    kind: str
    function: str  # The innermost of the program's own, but for its helpers.
    line: str  # With its file.
    asan_sees: bool


@dataclass(frozen=True)
class Judge:
    """Replays an input on the build with Clang's ASan, and on rettoken's if ASan sees nothing."""

    asan: Path
    rettoken: Path
    faulty: Faulty

    def errors(self, inputs: list[bytes]) -> list[Error | None]:
        """Call it in a new worker, which loses its privileges."""
        with confined_in_memory():
            errors = (self._run(self.asan, d) or self._run(self.rettoken, d) for d in inputs)
            return [error if error and error.kind not in NOT_BUGS else None for error in errors]

    def _run(self, program: Path, data: bytes) -> Error | None:
        Path("input").write_bytes(data)
        arguments = (self.faulty.arguments or "@@").replace("@@", "input").split()
        with tempfile.TemporaryFile() as errors:
            try:
                subprocess.run(
                    [program, *arguments],
                    env=os.environ | {"ASAN_OPTIONS": OPTIONS},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=errors,
                    timeout=REPLAY_SECONDS,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                return None
            errors.seek(0)
            return self._read_report(errors.read().decode(errors="replace"), program)

    def _read_report(self, output: str, program: Path) -> Error | None:
        _, _, report = output.partition("ERROR: AddressSanitizer: ")
        kind = re.search(r"^SUMMARY: AddressSanitizer: ([\w-]+)", report, re.MULTILINE)
        if not kind or UNCAUGHT_BAD_ALLOC in output:
            return None
        stack = report[report.find("#0 ") :].partition("\n\n")[0]
        offsets = re.findall(rf"{program.name}\+(0x[0-9a-f]+)\)", stack)
        frames = (frame for offset in offsets for frame in _frames(program, offset))
        function, line = next((f for f in frames if f[0] not in self.faulty.helpers), ("?", "?"))
        return Error(kind[1], function, line, program == self.asan)


@functools.cache
def _frames(program: Path, offset: str) -> list[tuple[str, str]]:
    """Return the function and line at an address, and those that it was inlined into."""
    symbolizer = _symbolizer(program)
    assert symbolizer.stdin and symbolizer.stdout
    print(offset, file=symbolizer.stdin, flush=True)
    lines = list(iter(symbolizer.stdout.readline, "\n"))
    return [
        (function.partition("(")[0].strip(), Path(place.rpartition(":")[0]).name)
        for function, place in zip(lines[::2], lines[1::2], strict=True)
        if not FOREIGN_FILE.search(place)
    ]


@functools.cache
def _symbolizer(program: Path) -> "subprocess.Popen[str]":
    words = [f"llvm-symbolizer-{RIVAL_LLVM}", f"--obj={program}"]
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
