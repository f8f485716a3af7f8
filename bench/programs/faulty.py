"""The programs with real bugs: their command lines, and the names of those bugs."""

from dataclasses import dataclass, field
from pathlib import Path

from bench.settings import DATA

CORE_SECONDS = 60  # What each side gets for a trial.


@dataclass(frozen=True)
class Faulty:
    arguments: str = ""  # A harness has none.
    # What reading the code has shown: a bug's name, and the functions in which it comes to light.
    bugs: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def is_harness(self) -> bool:
        return not self.arguments

    @property
    def cores(self) -> int:
        """A harness has a core for AFL++ and one for libFuzzer."""
        return 2 if self.is_harness else 1

    def bug_in(self, function: str) -> str:
        names = (name for name, functions in self.bugs.items() if function in functions)
        return next(names, f"{function} (not read)")


def seeds(name: str) -> Path:
    return DATA / "bug-seeds" / name


# The keys are names of recipes.
FAULTY = {
    "audiofile": Faulty("@@ o.aiff format aiff"),
    "tiffcrop": Faulty("-E right -U in -z 1,1,2048,2048:1,2049,2048,4097 -R 90 -i @@ o.tif"),
    "gif2rgb": Faulty("@@"),
    "xls2csv": Faulty("@@"),
    "stb-image": Faulty(),
    "stb-vorbis": Faulty(),
}
