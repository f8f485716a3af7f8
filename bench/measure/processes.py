"""Page faults and memory of the processes below a child, leaving out that child itself."""

import ctypes
import os
import re
import signal
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
# Fields of /proc/PID/stat, counted from the state.
PARENT, MINOR_FAULTS, CHILDREN_MINOR_FAULTS = 1, 7, 8


def adopt_orphans() -> None:
    """Become the parent of any descendant that loses its own, so that its faults are not lost."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "prctl(PR_SET_CHILD_SUBREAPER)")


def has_ended(pid: int) -> bool:
    """Tell whether a child has ended, leaving it unreaped so that its counts stay readable."""
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def faults_of_reaped(pid: int) -> int:
    """Return the minor faults of all the descendants that `pid` has waited for."""
    return int(_stat(pid)[CHILDREN_MINOR_FAULTS])


def end_children() -> int:
    """Kill and reap every child of this process, and return their minor faults."""
    faults = 0
    while children := _children(os.getpid()):
        for pid in children:
            os.kill(pid, signal.SIGKILL)
            faults += os.wait4(pid, 0)[2].ru_minflt
    return faults


def resident_kb_below(pid: int) -> int:
    """Return the sum of the peak resident sets of the live descendants of `pid`."""
    return sum(kilobytes(member, "VmHWM") for member in _programs_below(pid))


def needed_kb_below(pid: int) -> int:
    """Return the memory that the descendants of `pid` have needed, counting a shared page once.

    That is the sum of their proportional set sizes now, or the peak of one alone if that is more.
    """
    members = _programs_below(pid)
    together = sum(kilobytes(member, "Pss", "smaps_rollup") for member in members)
    return max([together, *(kilobytes(member, "VmHWM") for member in members)])


def _programs_below(pid: int) -> list[int]:
    # Between its fork and its exec, a child still holds the memory of `pid`.
    return [member for member in live_below(pid) if _program(member) != _program(pid)]


def live_below(pid: int) -> list[int]:
    """Return the descendants of `pid` that have not ended."""
    below = (member for child in _children(pid) for member in [child, *live_below(child)])
    return [member for member in below if _stat(member)[:1] not in ([], ["Z"])]


def faults_below(pid: int) -> int:
    """Return the minor faults so far of a process and all its descendants, live or reaped."""
    counts = [_stat(pid)[field:][:1] for field in (MINOR_FAULTS, CHILDREN_MINOR_FAULTS)]
    return sum(int(count[0]) for count in counts if count) + sum(map(faults_below, _children(pid)))


def kilobytes(pid: int, field: str, file: str = "status") -> int:
    found = re.search(rf"^{field}:\s*(\d+)", _read(pid, file), re.MULTILINE)
    return int(found[1]) if found else 0


def executable(pid: int) -> Path:
    return Path(os.path.realpath(f"/proc/{pid}/exe"))


def descriptors(pid: int) -> int:
    try:
        return len(os.listdir(f"/proc/{pid}/fd"))
    except OSError:  # It ended meanwhile.
        return 0


def _children(pid: int) -> list[int]:
    if Path("/proc/thread-self/children").exists():
        return [int(word) for word in _read(pid, f"task/{pid}/children").split()]
    others = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit())
    return [other for other in others if _stat(other)[PARENT:][:1] == [str(pid)]]


def _program(pid: int) -> str:
    return _read(pid, "cmdline").partition("\0")[0]


def _stat(pid: int) -> list[str]:
    return _read(pid, "stat").rpartition(")")[2].split()


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:  # It ended meanwhile.
        return ""
