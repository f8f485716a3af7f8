"""Run a case's commands in its own directory, within limits, and keep a transcript."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

# Set to end every running command and refuse new ones.
STOP = threading.Event()

_OUTPUT_LIMIT = 1 << 20
_WALL_PER_CPU = 30  # limits are in CPU time; the wall clock only catches deadlocks
_INHERITED = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "RETTOKEN_MODE", "RETTOKEN_OPTIONS")


@dataclass(frozen=True)
class Exit:
    code: int
    output: str
    timed_out: bool


class Shell:
    def __init__(self, directory: Path, log: Path) -> None:
        self.directory = directory
        self.log = log
        self.cpu_seconds = 0.0
        self.hung = False

    def reproduce(self, *commands: str) -> str:
        return " && ".join([f"cd {quote(str(self.directory))}", *commands])

    def run(self, command: str, cpu_limit: int = 10) -> Exit:
        """Run shell text, giving each of its processes `cpu_limit` seconds."""
        if STOP.is_set():
            raise InterruptedError
        with tempfile.TemporaryFile() as capture:
            process = subprocess.Popen(
                ["sh", "-c", f"ulimit -c 0; ulimit -St {cpu_limit}; {command}"],
                cwd=self.directory,
                env={key: os.environ[key] for key in _INHERITED if key in os.environ},
                stdin=subprocess.DEVNULL,
                stdout=capture,
                stderr=capture,
                process_group=0,
            )
            ended = _await_exit(process.pid, cpu_limit * _WALL_PER_CPU)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = code = os.waitstatus_to_exitcode(status)
            capture.seek(max(0, capture.seek(0, os.SEEK_END) - _OUTPUT_LIMIT))
            output = capture.read().decode(errors="replace")
        if STOP.is_set():
            raise InterruptedError
        self.cpu_seconds += usage.ru_utime + usage.ru_stime
        self.hung |= not ended
        self.note(f"$ {command}\n{output}[exit status {code}]")
        return Exit(code, output, not ended or code in (-signal.SIGXCPU, 128 + signal.SIGXCPU))

    def note(self, text: str) -> None:
        with self.log.open("a") as log:
            print(text, file=log)


def _await_exit(pid: int, seconds: float) -> bool:
    """Wait without reaping, so that the process group's id stays ours."""
    start = time.monotonic()
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        waited = time.monotonic() - start
        if waited > seconds or STOP.wait(min(0.2, 0.004 + waited / 10)):
            return False
    return True
