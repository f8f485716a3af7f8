"""Random programs from Csmith, which must print the same checksum as with plain GCC."""

import shutil
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from pylib.host import SetupError

from . import judge
from .model import PLAIN, Case, Result, Status, Tool, version
from .shell import Shell
from .store import Store

_GENERATOR = "csmith --concise --max-funcs 4 --max-block-depth 4 --max-array-len-per-dim 6"
_LEVELS = ("-O0", "-O2", "-O1", "-O2")
_SIZES = range(4000, 36000)  # bytes: less hardly touches memory, more is slow to compile


@dataclass(frozen=True)
class Program:
    name: str
    source: Path
    level: str
    checksum: str

    def run(self, tool: Tool, shell: Shell) -> list[Result]:
        source = quote(str(self.source))
        compile_ = f"{tool.cc} {tool.flags} -w {self.level} -I/usr/include/csmith {source}"
        built = judge.build(self.name, shell, compile_)
        if built.status != Status.PASS:
            return [built]
        command = judge.launch(tool)
        done = shell.run(command, cpu_limit=20 if self.checksum else 1)
        status, detail = judge.expect_clean(done)
        if status == Status.PASS:
            detail = done.output.strip()
            if self.checksum not in ("", detail):
                status, detail = Status.WRONG, f"{detail}, but plain GCC gives {self.checksum}"
        return [Result(self.name, status, detail, shell.reproduce(compile_, command))]


@dataclass(frozen=True)
class Candidate:
    """Generate a program and learn its checksum. It passes if it is worth comparing."""

    name: str
    seed: int
    directory: Path
    recipe: str

    def program(self, checksum: str) -> Program:
        level = _LEVELS[self.seed % len(_LEVELS)]
        source = self.directory / f"{self.seed}.c"
        return Program(f"csmith/{self.seed}{level}", source, level, checksum)

    def run(self, tool: Tool, shell: Shell) -> list[Result]:
        program = self.program("")
        done = shell.run(f"{_GENERATOR} --seed {self.seed} >{quote(str(program.source))}")
        if done.code or program.source.stat().st_size not in _SIZES:
            return [Result(self.name, Status.BUILD, "no program worth running")]
        return program.run(tool, shell)


def cases(store: Store, pool: Executor, count: int) -> Iterator[Case]:
    """The first `count` seeds whose programs end within a second under plain GCC."""
    if not shutil.which("csmith") or not Path("/usr/include/csmith").is_dir():
        raise SetupError("Csmith is missing; install csmith and libcsmith-dev")
    directory = store.root / "plain/csmith-seeds"
    recipe = repr((_GENERATOR, version("csmith"), _LEVELS, _SIZES))
    seeds = range(1, 1)
    last_seed = 100 + 5 * count
    while count:
        if seeds.stop > last_seed:
            raise SetupError(f"too few Csmith programs are usable; see {directory}")
        seeds = range(seeds.stop, seeds.stop + count)
        batch = [Candidate(f"csmith-seeds/{seed}", seed, directory, recipe) for seed in seeds]
        records = pool.map(lambda candidate: store.run(candidate, PLAIN), batch)
        for candidate, record in zip(batch, records, strict=True):
            if record.results[0].status == Status.PASS:
                count -= 1
                yield candidate.program(record.results[0].detail)
