"""The fuzz targets: their command lines, seeds and recorded queues."""

import hashlib
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.programs.build import Built
from bench.settings import DATA, Settings
from pylib.host import SetupError

MAX_SEEDS, MAX_SEED_BYTES = 16, 8192


@dataclass(frozen=True)
class Target:
    arguments: str  # {folder} is the build's folder.
    seeds: str  # A pattern below the Debian trees, or a file of ours: Lua lines, or C to compile.


_PNG_SUITE = "libpng1.6/contrib/pngsuite/*.png"

# The keys are names of recipes.
PROGRAMS = {
    "jhead": Target("@@", "jhead/tests/normal-digicams/*.jpg"),
    "lua": Target("@@", "seeds.lua"),
    "pngfix": Target("@@", _PNG_SUITE),
    "tcpdump": Target("-nn -vvv -e -r @@", "tcpdump/tests/*.pcap"),
    "file": Target("-m {folder}/magic/magic.mgc @@", "file/tests/*.testfile"),
    "readelf": Target("-a @@", "allocate.c"),
}
HARNESSES = {"png-harness": Target("", _PNG_SUITE), "lua-harness": Target("", "seeds.lua")}
IDLE = {"empty-harness": Target("", "seeds.lua"), "read-input": Target("@@", "seeds.lua")}
_ALL = PROGRAMS | HARNESSES | IDLE


def command(name: str, built: Built) -> list[str]:
    words = _ALL[name].arguments.split()
    return [str(built.program), *(word.format(folder=built.folder) for word in words)]


def seed_folder(settings: Settings, name: str, most: int = MAX_SEEDS) -> Path:
    """Write the target's seeds afresh, and return their folder."""
    folder, source = settings.work / "seeds" / name, _ALL[name].seeds
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if source.endswith(".c"):
        for level in ("-O0", "-O2", "-Os"):
            output = folder / f"object{level}"
            subprocess.run(["gcc", level, "-c", source, "-o", output], cwd=DATA, check=True)
        return folder
    if source.endswith(".lua"):
        seeds = [line for line in (DATA / source).read_bytes().splitlines() if line[:2] != b"--"]
    else:
        files = sorted((settings.outside / "sources").glob(source))
        seeds = [file.read_bytes() for file in files if 0 < file.stat().st_size <= MAX_SEED_BYTES]
    if not seeds:
        raise SetupError(f"no seed for {name} matches {source}")
    for index, seed in enumerate(seeds[:: max(1, len(seeds) // most)][:most]):
        (folder / f"{index:02}").write_bytes(seed)
    return folder


def keep_queue(settings: Settings, name: str, inputs: list[Path]) -> None:
    """Add inputs to the target's recorded queue, which holds each content once."""
    folder = settings.work / "queues" / name
    folder.mkdir(parents=True, exist_ok=True)
    for path in inputs:
        data = path.read_bytes()
        (folder / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)


def recorded_inputs(settings: Settings, name: str) -> list[bytes]:
    """Return the seeds, and whatever the soak suite has recorded."""
    folders = (seed_folder(settings, name), settings.work / "queues" / name)
    files = (file for folder in folders for file in sorted(folder.glob("*")))
    return list(dict.fromkeys(file.read_bytes() for file in files))
