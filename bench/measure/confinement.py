"""Runs other people's programs without privileges."""

import ctypes
import os
import pwd
import resource
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.settings import environment

USER = "nobody"  # takes the place of root
LARGEST_FILE = 256 << 20
ADDR_NO_RANDOMIZE = 0x40000


@contextmanager
def confined_in_memory() -> Iterator[Path]:
    """Confine this worker to a new folder in memory, which goes when the block ends."""
    confine(Path("/dev/shm"))
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name:
        confine(Path(name))
        yield Path(name)


def confine(scratch: Path) -> None:
    """Make this worker, and so all that it starts, unprivileged and at home in `scratch`."""
    if os.geteuid() == 0:
        user = pwd.getpwnam(USER)
        os.setgroups([])
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)
    os.chdir(scratch)
    kept = environment(HOME=str(scratch), TMPDIR=str(scratch))
    os.environ.clear()
    os.environ.update(kept)
    resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
    # With fixed addresses more of a run can be compared. A container may refuse, which is harmless.
    ctypes.CDLL(None).personality(ADDR_NO_RANDOMIZE)
