"""Cached builds of the recipes, one folder for each toolchain and program."""

import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.programs.recipes import RECIPES
from bench.programs.toolchains import toolchain
from bench.report import progress
from bench.settings import DATA, Settings, environment
from pylib.debian import fetch_source
from pylib.host import SetupError, locked, require

STAMP = ".stamp.json"


@dataclass(frozen=True)
class Built:
    folder: Path
    key: str
    cpu_seconds: float

    @property
    def program(self) -> Path:
        return self.folder / "program"


def build_all(
    settings: Settings, recipes: Iterable[str], toolchains: Iterable[str]
) -> dict[tuple[str, str], Built]:
    """Bring every pair of recipe and toolchain up to date, in parallel."""
    wanted, chains = set(recipes), list(dict.fromkeys(toolchains))
    pairs = [(recipe, chain) for recipe in RECIPES if recipe in wanted for chain in chains]
    with ThreadPoolExecutor(settings.jobs) as pool:
        built = pool.map(lambda pair: _build(settings, pair[0], pair[1], settings.rebuild), pairs)
        return dict(zip(pairs, built, strict=True))


def _configured(settings: Settings, name: str) -> Built:
    """Return the configured tree that all builds of a recipe start from."""
    recipe = RECIPES[name]
    for tool, package in ({"make": "make", "gcc": "gcc"} | recipe.tools).items():
        require(tool, package)
    for package in recipe.packages:
        fetch_source(package, settings.outside, recipe.patched)
    folder = settings.work / "builds/configured" / name
    return _step(settings, folder, recipe.configure, {"CC": "gcc"}, inputs=[])


def _build(settings: Settings, name: str, chain: str, force: bool) -> Built:
    recipe, compilers = RECIPES[name], toolchain(chain, settings)
    start = _configured(settings, name)
    inputs = [start.key, compilers.identity, *((DATA / file).read_text() for file in recipe.data)]
    if recipe.base:
        inputs.append(_build(settings, recipe.base, chain, force=False).key)
    folder = settings.work / "builds" / chain / name
    variables = {key: value.format(folder=folder) for key, value in compilers.variables.items()}
    return _step(settings, folder, recipe.compile, variables, inputs, start.folder, force)


def _step(
    settings: Settings,
    folder: Path,
    script: str,
    variables: dict[str, str],
    inputs: list[str],
    start: Path | None = None,
    force: bool = False,
) -> Built:
    """Run `script` in a fresh copy of `start`, unless it has run there on the same inputs."""
    key = hashlib.sha256(repr((str(folder), script, variables, inputs)).encode()).hexdigest()
    stamp = folder / STAMP
    with locked(folder.with_suffix(".lock")):
        if force or not stamp.exists() or json.loads(stamp.read_text())["key"] != key:
            progress(f"building {folder.parent.name}/{folder.name}")
            shutil.rmtree(folder, ignore_errors=True)
            if start:
                shutil.copytree(start, folder, symlinks=True, ignore=shutil.ignore_patterns(STAMP))
            folder.mkdir(exist_ok=True)
            paths = {"SOURCES": str(settings.outside / "sources"), "DATA": str(DATA)}
            env = environment(**variables, **paths, MAKEFLAGS=f"-j{settings.jobs if start else 1}")
            seconds = _shell(script, folder, env)
            stamp.write_text(json.dumps({"key": key, "cpu_seconds": seconds}))
        return Built(folder, **json.loads(stamp.read_text()))


def _shell(script: str, folder: Path, env: dict[str, str]) -> float:
    """Run a script and return the CPU seconds of its whole process tree."""
    log = folder.with_suffix(".log")
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-exc", script], cwd=folder, env=env, stdout=output, stderr=output
        )
        _, shell.returncode, usage = os.wait4(shell.pid, 0)
    if shell.returncode:
        tail = "\n".join(log.read_text(errors="replace").splitlines()[-15:])
        raise SetupError(f"a build failed; the end of {log}:\n{tail}")
    return usage.ru_utime + usage.ru_stime
