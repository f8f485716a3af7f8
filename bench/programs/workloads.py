"""The CPU-bound runs, and the generated inputs that they read."""

import bz2
import random
from pathlib import Path
from typing import NamedTuple

from bench.settings import DATA

TEXT_BYTES, NINJA_LIBRARIES, NINJA_OBJECTS = 8 << 20, 700, 100
ALLOCATIONS = 1_000_000


class Workload(NamedTuple):
    recipe: str
    arguments: tuple[str, ...]
    pinned: bool = True


PROGRAM_RUNS = {
    "lua-mixed": Workload("lua-full", (str(DATA / "mixed.lua"),)),
    "lua-strings": Workload("lua-full", (str(DATA / "strings.lua"),)),
    "bzip2": Workload("bzip2", ("-c", "text")),
    "bunzip2": Workload("bzip2", ("-dc", "text.bz2")),
    "ninja": Workload("ninja", ("-t", "commands", "all")),
}
ALLOCATOR_RUNS = {
    f"{label}, {threads} thread{'s' * (threads > 1)}": Workload(
        "allocate", (str(count), str(threads)), pinned=False
    )
    for threads in (1, 2)
    for label, count in (("N", ALLOCATIONS), ("10N", 10 * ALLOCATIONS))
}


def write_inputs(folder: Path) -> None:
    """Fill the folder in which the workloads run, unless this version of the file already has."""
    stamp, version = folder / ".generator", Path(__file__).read_text()
    if stamp.exists() and stamp.read_text() == version:
        return
    folder.mkdir(parents=True, exist_ok=True)
    text = _prose()
    (folder / "text").write_bytes(text)
    (folder / "text.bz2").write_bytes(bz2.compress(text))
    (folder / "build.ninja").write_text(_manifest())
    stamp.write_text(version)


def _prose() -> bytes:
    """Return made-up words with Zipf's frequencies, which compress about as text does."""
    chance = random.Random(1)
    letters = b"eeettaaooiinnsshhrrdlcumwfgypbvk"
    words = [bytes(chance.choices(letters, k=chance.randint(2, 10))) for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return b" ".join(chance.choices(words, weights, k=TEXT_BYTES // 5))[:TEXT_BYTES]


def _manifest() -> str:
    """Return the build file of a large imaginary project."""
    lines = ["rule cc", "  command = cc $flags -c $in -o $out"]
    lines += ["rule ar", "  command = ar rcs $out $in"]
    for library in range(NINJA_LIBRARIES):
        objects = [f"out/lib{library}/unit{unit}.o" for unit in range(NINJA_OBJECTS)]
        for unit, name in enumerate(objects):
            headers = " ".join(f"src/../include/h{(library * k + unit) % 997}.h" for k in range(6))
            lines.append(f"build {name}: cc src/lib{library}/unit{unit}.c | {headers}")
            lines.append(f"  flags = -O2 -Isrc/lib{library} -DUNIT={unit}")
        lines.append(f"build lib{library}.a: ar {' '.join(objects)}")
    lines.append("build all: phony " + " ".join(f"lib{n}.a" for n in range(NINJA_LIBRARIES)))
    return "\n".join(lines) + "\n"
