"""Runs other people's programs without privileges."""

import ctypes
import os
import pwd
import resource
from pathlib import Path

from bench.settings import environment

USER = "nobody"  # takes the place of root
LARGEST_FILE = 256 << 20
ADDR_NO_RANDOMIZE = 0x40000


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
