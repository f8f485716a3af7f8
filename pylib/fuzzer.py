"""The fuzzer's side of AFL's fork server protocol, to run chosen inputs one by one.

    with Fuzzer([program, "@@"], folder, options="executor=reset") as fuzzer:
        result = fuzzer.run(b"input")
        assert result.exit_code == 0 and result.edges

Without `@@` among the arguments the input is the program's stdin.
"""

import contextlib
import ctypes
import os
import select
import signal
import struct
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pylib import cmplog

CONTROL_FD, STATUS_FD = 198, 199
CLASSIC_MAP_SIZE, MAX_MAP_SIZE, MAX_INPUT_SIZE = 1 << 16, 1 << 23, 1 << 20

OLD_HELLO, OLD_ERROR = 0x80000001, 0xF800008F
OLD_CMPLOG = 0x02000000
OLD_MAP_SIZE, OLD_SHARED_INPUT, OLD_DICTIONARY = 0x40000000, 0x01000000, 0x10000000
NEW_HELLO, NEW_ERROR = 0x41464C01, 0xEFFE0000
NEW_MAP_SIZE, NEW_SHARED_INPUT, NEW_FUTEX, NEW_DICTIONARY = 0x1, 0x2, 0x4, 0x800
FUTEX_IDLE, FUTEX_RUN, FUTEX_DONE, FUTEX_EXITED = range(4)

# How long a server may stay silent before it counts as stuck, even on a busy machine.
PATIENCE = 60.0

AFL_ASAN_OPTIONS = (
    "abort_on_error=1:detect_leaks=0:symbolize=0:allocator_may_return_null=1:"
    "malloc_context_size=0:detect_odr_violation=0:handle_segv=0:handle_sigbus=0:"
    "handle_abort=0:handle_sigfpe=0:handle_sigill=0"
)
# A string in the executed file, and the variable that afl-fuzz sets when it finds it.
SIGNATURES = {
    b"##SIG_AFL_PERSISTENT##\0": "__AFL_PERSISTENT",
    b"##SIG_AFL_DEFER_FORKSRV##\0": "__AFL_DEFER_FORKSRV",
}

Generation = Literal["classic", "old", "new"]
Capture = Literal["file", "pipe", "null"]

_libc = ctypes.CDLL(None, use_errno=True)
_libc.shmget.argtypes = [ctypes.c_int, ctypes.c_size_t, ctypes.c_int]
_libc.shmat.restype = ctypes.c_void_p
_libc.shmdt.argtypes = [ctypes.c_void_p]


class ProtocolError(Exception):
    """The server ended, fell silent or said something that a real fuzzer would refuse."""


class Segment:
    """System V shared memory that disappears with its last user."""

    def __init__(self, size: int) -> None:
        ipc_private, ipc_rmid = 0, 0
        self.id: int = _libc.shmget(ipc_private, size, 0o600)
        if self.id < 0:
            raise OSError(ctypes.get_errno(), "shmget")
        self.address: int = _libc.shmat(self.id, None, 0)
        _libc.shmctl(self.id, ipc_rmid, None)  # Linux still lets the target attach

    def read(self, size: int) -> bytes:
        return ctypes.string_at(self.address, size)

    def write(self, data: bytes) -> None:
        ctypes.memmove(self.address, data, len(data))

    def close(self) -> None:
        _libc.shmdt(self.address)


class Futex:
    """The word with which AFL++ 5 starts and ends runs."""

    def __init__(self, address: int) -> None:
        self.word = ctypes.c_uint32.from_address(address)

    def signal(self, state: int) -> None:
        self.word.value = state
        self._call(1, 1, None)  # FUTEX_WAKE

    def await_end(self, timeout: float) -> int:
        """Return the state, which is still that of a run if the time is up."""
        deadline = time.monotonic() + timeout
        while (state := self.word.value) < FUTEX_DONE and (left := deadline - time.monotonic()) > 0:
            self._call(0, state, struct.pack("ll", int(left), int(left % 1 * 1e9)))  # FUTEX_WAIT
        return state

    def _call(self, operation: int, value: int, timeout: bytes | None) -> None:
        sys_futex = ctypes.c_long(202)
        _libc.syscall(sys_futex, ctypes.byref(self.word), operation, value, timeout)


@dataclass(frozen=True)
class Result:
    """One run. Two results are equal when their status, output and map are."""

    status: int  # as from waitpid
    output: bytes  # stdout and stderr together
    map: bytes = field(repr=False)
    pid: int = field(compare=False)
    timed_out: bool = field(compare=False)

    @property
    def exit_code(self) -> int | None:
        return os.WEXITSTATUS(self.status) if os.WIFEXITED(self.status) else None

    @property
    def signal(self) -> int | None:
        return os.WTERMSIG(self.status) if os.WIFSIGNALED(self.status) else None

    @property
    def crashed(self) -> bool:
        return self.signal is not None and not self.timed_out

    @property
    def edges(self) -> dict[int, int]:
        return {index: count for index, count in enumerate(self.map) if count}


class Fuzzer:
    """Starts `command` in `folder` as afl-fuzz would, and runs inputs through its fork server.

    generation    the fuzzer to imitate: AFL 2.57b, AFL++ 4.04c, or AFL++ 5
    options       the value of RETTOKEN_OPTIONS
    shared_input  offer inputs in shared memory; `uses_shared_input` tells if the target took it
    futex         offer AFL++ 5's futex; a run that ends by it has the status 0
    log           give the server a log of comparisons in this layout, as `afl-fuzz -c` does
    beside        the main server of `afl-fuzz -c`, whose map and shared input this one gets too
    capture       where stdout and stderr go; with "null" a result's output is empty
    env           further variables; None removes one
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        folder: Path,
        *,
        generation: Generation = "old",
        options: str = "",
        shared_input: bool = False,
        futex: bool = False,
        log: cmplog.Layout | None = None,
        beside: "Fuzzer | None" = None,
        capture: Capture = "file",
        env: Mapping[str, str | None] | None = None,
    ) -> None:
        self.generation = generation
        self.hello = 0
        self.handshake: Generation = "classic"  # the one that took place
        self.map_size = CLASSIC_MAP_SIZE if generation == "classic" else MAX_MAP_SIZE
        self.uses_shared_input = False
        self.dictionary: list[bytes] = []
        self.input_path = folder.resolve() / ".cur_input"
        self._capture = capture
        self._piped = b""
        self.was_killed = False
        self._pid = 0
        self._resources = contextlib.ExitStack()
        self.coverage: Segment = (
            beside.coverage if beside else self._segment(self.map_size + 4 * futex)
        )
        self._futex = Futex(self.coverage.address + self.map_size) if futex else None
        self.uses_futex = self._keeps_pid = False
        self._shared: Segment | None = beside._shared if beside else None
        if shared_input and not beside:
            self._shared = self._segment(4 + MAX_INPUT_SIZE)
        self._log = (log, self._segment(log.size)) if log else None
        folder.mkdir(parents=True, exist_ok=True)
        self._start([str(word) for word in command], options, env or {})
        try:
            self._greet()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Fuzzer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, data: bytes, timeout: float = PATIENCE) -> Result:
        """Run one input; after `timeout` seconds, kill the announced process as AFL does."""
        self.begin(data)
        return self.finish(timeout)

    def comparisons(self) -> cmplog.Log:
        """What the last run has logged."""
        assert self._log
        return cmplog.read(self._log[0], self._log[1].address)

    def begin(self, data: bytes) -> int:
        """The first half of `run`: request a run and return the announced pid."""
        self._write_input(data)
        ctypes.memset(self.coverage.address, 0, self.map_size)
        if self._log:
            cmplog.clear(self._log[0], self._log[1].address)
        if self._futex and self._keeps_pid:
            self._futex.signal(FUTEX_RUN)
            return self._pid
        self._send(self.was_killed)
        self._pid = self._receive("a pid")
        if not 0 < self._pid < 1 << 31:
            raise ProtocolError(f"the server announced pid {self._pid:#x}")
        return self._pid

    def finish(self, timeout: float = PATIENCE) -> Result:
        """The second half of `run`: wait for the status."""
        if self._futex and self.uses_futex:
            state = self._futex.await_end(timeout)
            self._keeps_pid, self.was_killed = state == FUTEX_DONE, state < FUTEX_DONE
            if self.was_killed:
                self._futex.signal(FUTEX_EXITED)
        else:
            self.was_killed = not self._await_status(timeout)
        if self.was_killed:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
        status = 0 if self._keeps_pid else self._receive("a status")
        coverage = self.coverage.read(self.map_size)
        return Result(status, self._take_output(), coverage, self._pid, self.was_killed)

    def hang_up(self) -> int:
        """Close the server's pipe, wait for it to end, and return its return code."""
        if self._futex and self._keeps_pid:
            self._futex.signal(FUTEX_EXITED)
        self._control.close()
        return self.server.wait(PATIENCE)

    def leave(self) -> None:
        """Close both pipes without a word, as a fuzzer that is killed does."""
        with Path(os.devnull).open() as null:
            os.dup2(null.fileno(), self._status)
        self._control.close()

    def close(self) -> None:
        """End the server, and whatever it left in its process group."""
        with self._resources:
            if not self._control.closed:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.hang_up()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.server.pid, signal.SIGKILL)
            self.server.wait()

    def _segment(self, size: int) -> Segment:
        return self._resources.enter_context(contextlib.closing(Segment(size)))

    def _own(self, descriptor: int) -> int:
        self._resources.callback(os.close, descriptor)
        return descriptor

    def _environment(self, program: Path, options: str) -> dict[str, str]:
        env = {**os.environ, "ASAN_OPTIONS": AFL_ASAN_OPTIONS, "LD_BIND_NOW": "1"}
        env["__AFL_SHM_ID"] = str(self.coverage.id)
        if options:
            env["RETTOKEN_OPTIONS"] = options
        if self._shared:
            env["__AFL_SHM_FUZZ_ID"] = str(self._shared.id)
        if self._log:
            env["__AFL_CMPLOG_SHM_ID"] = str(self._log[1].id)
        if self.generation == "new":
            env["__AFL_SHM_FUZZ_MAP_SIZE"] = str(4 + MAX_INPUT_SIZE)
        if self._futex:
            env["AFL_CHILD_SYNC_SHM"] = str(self.map_size)
        image = program.read_bytes() if program.is_file() else b""
        return env | {name: "1" for mark, name in SIGNATURES.items() if mark in image}

    def _start(self, command: list[str], options: str, extra: Mapping[str, str | None]) -> None:
        folder = self.input_path.parent
        self._stdin = None
        if not any("@@" in word for word in command):
            self._stdin = self._own(os.open(self.input_path, os.O_RDWR | os.O_CREAT, 0o600))
        if self._capture == "pipe":
            self._output, sink = map(self._own, os.pipe())
            os.set_blocking(self._output, False)
        else:
            path = folder / ".output" if self._capture == "file" else os.devnull
            self._output = sink = self._own(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND))
        control_in, control_out = os.pipe()
        status_in, status_out = os.pipe()
        self._control = self._resources.enter_context(os.fdopen(control_out, "wb", buffering=0))
        self._status = self._own(status_in)

        def connect() -> None:
            os.dup2(control_in, CONTROL_FD)
            os.dup2(status_out, STATUS_FD)

        env = {**self._environment(folder / command[0], options), **extra}
        try:
            self.server = subprocess.Popen(
                [word.replace("@@", str(self.input_path)) for word in command],
                cwd=folder,
                env={name: value for name, value in env.items() if value is not None},
                stdin=subprocess.DEVNULL if self._stdin is None else self._stdin,
                stdout=sink,
                stderr=sink,
                close_fds=False,
                preexec_fn=connect,
                start_new_session=True,
            )
        finally:
            os.close(control_in)
            os.close(status_out)

    def _greet(self) -> None:
        self.hello = self._receive("a hello")
        if self.generation == "classic":
            return
        if self.hello & OLD_ERROR == OLD_ERROR or self.hello & 0xFFFF0000 == NEW_ERROR:
            raise ProtocolError(f"error hello {self.hello:#x}: {self._take_output()!r}")
        log_is_new = self._log is not None and self._log[0] != cmplog.LAYOUTS["4.04c"]
        if (self.generation == "new" or log_is_new) and self.hello == NEW_HELLO:
            self._greet_new()
        elif log_is_new or (self._log and not self.hello & OLD_CMPLOG):
            raise ProtocolError(f"the hello {self.hello:#x} is not one for a log of comparisons")
        elif self.hello & OLD_HELLO == OLD_HELLO:
            self._greet_old()

    def _greet_old(self) -> None:
        self.handshake = "old"
        if self.hello & OLD_MAP_SIZE:
            self._set_map_size(((self.hello & 0x00FFFFFE) >> 1) + 1)
        self.uses_shared_input = bool(self._shared and self.hello & OLD_SHARED_INPUT)
        if self.uses_shared_input or self.hello & OLD_DICTIONARY:
            shared = OLD_SHARED_INPUT if self.uses_shared_input else 0
            self._send(OLD_HELLO | shared | self.hello & OLD_DICTIONARY)
        if self.hello & OLD_DICTIONARY:
            self._read_dictionary()

    def _read_dictionary(self) -> None:
        data = self._read(self._receive("the dictionary's size"), "the dictionary")
        while data:
            self.dictionary.append(data[1 : 1 + data[0]])
            data = data[1 + data[0] :]

    def _greet_new(self) -> None:
        self.handshake = "new"
        self._send(NEW_HELLO ^ 0xFFFFFFFF)
        offered = self._receive("the options")
        if offered & NEW_MAP_SIZE:
            self._set_map_size(self._receive("the map size"))
        self.uses_futex = bool(offered & NEW_FUTEX)
        self.uses_shared_input = bool(offered & NEW_SHARED_INPUT)
        if self.uses_shared_input and not self._shared:
            raise ProtocolError("the server wants shared input, which was not offered")
        if offered & NEW_DICTIONARY:
            self._read_dictionary()
        if self._receive("the closing hello") != NEW_HELLO:
            raise ProtocolError("the handshake did not end with the hello")

    def _set_map_size(self, size: int) -> None:
        if not 0 < size <= MAX_MAP_SIZE:
            raise ProtocolError(f"the server announced a map of {size} bytes")
        self.map_size = (size + 63) & ~63

    def _write_input(self, data: bytes) -> None:
        if self._shared and self.uses_shared_input:
            data = data[:MAX_INPUT_SIZE]
            self._shared.write(struct.pack("I", len(data)) + data)
        elif self._stdin is None:
            self.input_path.unlink(missing_ok=True)
            self.input_path.write_bytes(data)
        else:
            os.pwrite(self._stdin, data, 0)
            os.ftruncate(self._stdin, len(data))
            os.lseek(self._stdin, 0, os.SEEK_SET)

    def _drain_pipe(self) -> None:
        with contextlib.suppress(BlockingIOError):
            while True:
                self._piped += os.read(self._output, 1 << 16)

    def _take_output(self) -> bytes:
        if self._capture == "pipe":
            self._drain_pipe()
            output, self._piped = self._piped, b""
            return output
        output = os.pread(self._output, os.fstat(self._output).st_size, 0)
        if output:
            os.ftruncate(self._output, 0)
        return output

    def _await_status(self, timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        watched = [self._status, self._output] if self._capture == "pipe" else [self._status]
        while ready := select.select(watched, [], [], max(0, deadline - time.monotonic()))[0]:
            if self._status in ready:
                return True
            self._drain_pipe()
            if time.monotonic() > deadline:
                break
        return False

    def _send(self, word: int) -> None:
        try:
            self._control.write(struct.pack("I", word))
        except BrokenPipeError:
            raise ProtocolError(f"the server has ended: {self._take_output()!r}") from None

    def _read(self, size: int, what: str) -> bytes:
        data = b""
        while len(data) < size:
            if not self._await_status(PATIENCE):
                raise ProtocolError(f"silence instead of {what}: {self._take_output()!r}")
            if not (part := os.read(self._status, size - len(data))):
                raise ProtocolError(f"the server ended before {what}: {self._take_output()!r}")
            data += part
        return data

    def _receive(self, what: str) -> int:
        return int.from_bytes(self._read(4, what), "little")
