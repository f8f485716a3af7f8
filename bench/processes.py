"""Page faults and memory of the processes below a child, leaving out that child itself."""

import ctypes
import os
import re
import signal
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
PARENT, CHILDREN_MINOR_FAULTS = 1, 8  # Fields of /proc/PID/stat, counted from the state.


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
    while children := _families().get(os.getpid()):
        for pid in children:
            os.kill(pid, signal.SIGKILL)
            faults += os.wait4(pid, 0)[2].ru_minflt
    return faults


def resident_kb_below(pid: int) -> int:
    """Return the sum of the peak resident sets of the live descendants of `pid`."""
    families, own_program = _families(), _program(pid)
    total, pending = 0, list(families.get(pid, []))
    while pending:
        member = pending.pop()
        pending += families.get(member, [])
        # Between its fork and its exec, a child still holds the memory of `pid`.
        if _program(member) != own_program:
            peak = re.search(r"^VmHWM:\s*(\d+)", _read(member, "status"), re.MULTILINE)
            total += int(peak[1]) if peak else 0
    return total


def _families() -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for pid in (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit()):
        if fields := _stat(pid):
            children.setdefault(int(fields[PARENT]), []).append(pid)
    return children


def _program(pid: int) -> str:
    return _read(pid, "cmdline").partition("\0")[0]


def _stat(pid: int) -> list[str]:
    return _read(pid, "stat").rpartition(")")[2].split()


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:  # It ended meanwhile.
        return ""
