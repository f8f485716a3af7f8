"""What the command line chose, shared by every suite."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).resolve().parent / "data"


@dataclass(frozen=True)
class Settings:
    outside: Path
    build_dir: Path
    earlier_dir: Path | None
    targets: list[str]
    builds: list[str]
    seconds: int | None
    rounds: int
    trials: int
    inputs: int
    jobs: int
    core: int
    rebuild: bool
    prepare_only: bool

    @property
    def work(self) -> Path:
        return self.outside / "bench"

    def chosen_targets(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.targets or name in self.targets]

    def chosen_builds(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.builds or name in self.builds]


def environment(**extra: str) -> dict[str, str]:
    """Return the caller's environment without the variables that would skew a comparison."""
    prefixes = ("AFL_", "RETTOKEN_", "ASAN_", "LSAN_", "UBSAN_", "MSAN_", "MAKE", "MFLAGS", "LUA_")
    names = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LD_PRELOAD")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(prefixes) and k not in names}
    return kept | {"LC_ALL": "C"} | extra
