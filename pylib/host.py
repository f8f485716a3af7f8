"""What a run needs of the machine: installed tools, and sole use of a shared folder."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class SetupError(RuntimeError):
    """Something that a run needs is missing or broken; the message says what."""


def require(tool: str, package: str) -> str:
    """Return the path of `tool`, or fail naming the Debian package that has it."""
    path = shutil.which(tool)
    if path is None:
        raise SetupError(f"{tool} is missing: install the Debian package {package}")
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes out of the block while one is inside."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
