"""Run cases and remember their results. Several runs may share one store."""

import fcntl
import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from .model import ASAN_OPTIONS, Case, Result, Status, Tool, version
from .shell import Shell

_FORMAT = 1  # raise when a change to the judging makes stored results wrong


@dataclass(frozen=True)
class Record:
    results: list[Result]
    cpu_seconds: float


@dataclass(frozen=True)
class Store:
    root: Path
    reuse_all: bool

    def log(self, case: Case, tool: Tool) -> Path:
        return self._path(case, tool, ".log")

    def last(self, case: Case, tool: Tool) -> Record | None:
        """The previous run, however old."""
        return self._load(case, tool, None)

    def run(self, case: Case, tool: Tool) -> Record:
        """Run the case, unless its result is known. rettoken's may have changed since."""
        key = _key(case, tool)
        path = self._path(case, tool, ".json")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            reuse = self.reuse_all or tool.name != "rettoken"
            if reuse and (known := self._load(case, tool, key)):
                return known
            shell = Shell(self._path(case, tool, ".d"), self.log(case, tool))
            shutil.rmtree(shell.directory, ignore_errors=True)
            shell.directory.mkdir()
            shell.log.unlink(missing_ok=True)
            record = Record(case.run(tool, shell), shell.cpu_seconds)
            if all(result.status == Status.PASS for result in record.results):
                shutil.rmtree(shell.directory)
            # A busy machine can look like a hang, so such a result is never reused.
            path.write_text(json.dumps({"key": "" if shell.hung else key, **asdict(record)}))
            return record

    def _path(self, case: Case, tool: Tool, suffix: str) -> Path:
        return self.root / tool.name / (case.name + suffix)

    def _load(self, case: Case, tool: Tool, key: str | None) -> Record | None:
        try:
            saved = json.loads(self._path(case, tool, ".json").read_text())
        except (FileNotFoundError, json.JSONDecodeError):
            return None
        if key not in (None, saved["key"]):
            return None
        return Record([Result(**result) for result in saved["results"]], saved["cpu_seconds"])


def _key(case: Case, tool: Tool) -> str:
    recipe = (_FORMAT, version("gcc"), ASAN_OPTIONS, tool, case)
    return hashlib.sha256(repr(recipe).encode()).hexdigest()
