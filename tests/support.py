"""Building and running programs, and reading their reports."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent
PROGRAMS = TESTS / "programs"
TIMEOUT = 120  # only ends a program that is stuck


class Tools:
    """The files of one build or installation, and the compilers underneath."""

    def __init__(self, root: Path, gcc: str, gxx: str) -> None:
        self.bin, self.lib = root / "bin", root / "lib"
        self.cc, self.cxx = self.bin / "rettoken-gcc", self.bin / "rettoken-g++"
        self.loader = self.bin / "rettoken"
        self.plugin, self.runtime = self.lib / "rettoken.so", self.lib / "libminshadow.so"
        self.libfuzzer = self.lib / "librettoken-libfuzzer.so"
        self.gcc, self.gxx = gcc, gxx


@dataclass(frozen=True)
class Outcome:
    """How a program ended. A negative status is a signal."""

    status: int
    stdout: str
    stderr: str

    @property
    def kind(self) -> str | None:
        """The kind of error in the report's summary line."""
        found = re.search(r"^SUMMARY: AddressSanitizer: ([\w-]+)", self.stderr, re.M)
        return found[1] if found else None

    def assert_clean(self) -> None:
        assert self.status == 0 and not self.stderr, f"status {self.status}\n{self.stderr}"

    def assert_reports(self, *kinds: str) -> None:
        assert self.status != 0 and self.kind in kinds, f"status {self.status}\n{self.stderr}"


def wait(process: subprocess.Popen[bytes]) -> int:
    """Wait up to TIMEOUT. With a timeout Popen.wait polls, and is up to 50 ms late."""
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    waiter.join(TIMEOUT)
    if waiter.is_alive():
        raise subprocess.TimeoutExpired(process.args, TIMEOUT)
    return process.returncode


def run(
    *command: object, env: Mapping[str, object] | None = None, cwd: Path | None = None
) -> Outcome:
    """Run a command with further variables, and end whatever it leaves in its process group."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(
            [str(word) for word in command],
            env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            status = wait(process)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        stdout.seek(0)
        stderr.seek(0)
        return Outcome(status, *(file.read().decode(errors="replace") for file in (stdout, stderr)))


def must(
    *command: object, env: Mapping[str, object] | None = None, cwd: Path | None = None
) -> Outcome:
    """Like `run`, for a command that has to succeed."""
    outcome = run(*command, env=env, cwd=cwd)
    assert outcome.status == 0, f"{' '.join(map(str, command))}\n{outcome.stdout}{outcome.stderr}"
    return outcome


def relink(program: Path | str, path: Path | str) -> None:
    """Replaces an executable with a new file, as a linker does.

    The old one cannot be overwritten: a fuzzer's last children may outlive it for a moment.
    """
    os.unlink(path)
    shutil.copy(program, path)


def needs(program: str) -> pytest.MarkDecorator:
    """Skip a test on a machine without this program."""
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def place(source: str, mark: str) -> str:
    """FILE:LINE of the line in a test program that ends in the comment `// mark`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return f"{source}:{number}"


class Builder:
    """Compiles with the wrappers, or with `plain` the underlying compiler, at -O2 by default."""

    def __init__(self, tools: Tools, folder: Path) -> None:
        self._tools, self._folder = tools, folder
        self._built: dict[tuple[object, ...], Path] = {}

    def __call__(self, source: str, *flags: object, mode: str = "", plain: bool = False) -> Path:
        key = (source, flags, mode, plain)
        if key not in self._built:
            tools = self._tools
            cc, cxx = (tools.gcc, tools.gxx) if plain else (tools.cc, tools.cxx)
            compiler = cxx if source.endswith(".cc") else cc
            output = self._folder / f"{Path(source).stem}-{len(self._built)}"
            env = {"RETTOKEN_MODE": mode} if mode else {}
            must(compiler, "-g", "-O2", PROGRAMS / source, *flags, "-o", output, env=env)
            self._built[key] = output
        return self._built[key]
