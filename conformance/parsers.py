"""ClusterFuzz and CASR must read the right kind and frames from each kind of report."""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shlex import join, quote

from pylib.host import SetupError, locked, require

from . import judge
from .model import Case, Result, Status, Tool
from .shell import Shell

_READERS = Path(__file__).resolve().with_name("readers")
_SOURCE = _READERS / "kinds.cc"
_OPTIONS = (
    "detect_leaks=1:allocator_may_return_null=0:detect_stack_use_after_return=1:"
    "handle_abort=1:handle_sigill=1"
)


@dataclass(frozen=True)
class Kind:
    name: str  # the argument of kinds.cc
    clusterfuzz: str
    casr: str
    frames: tuple[str, ...] = ("culprit", "middle", "outer")


_IN_TOKEN_MODE = (
    Kind("heap-read", "Heap-buffer-overflow READ 1", "heap-buffer-overflow(read)"),
    Kind("heap-write", "Heap-buffer-overflow WRITE 1", "heap-buffer-overflow(write)"),
    Kind("libc-call", "Heap-buffer-overflow WRITE {*}", "heap-buffer-overflow(write)"),
    Kind("freed", "Heap-use-after-free READ 1", "heap-use-after-free(read)"),
    Kind("freed-large", "Heap-use-after-free READ 1", "heap-use-after-free(read)"),
    Kind("unchecked-write", "Heap-buffer-overflow WRITE 1", "heap-buffer-overflow(write)"),
    Kind("stack-overflow", "Stack-buffer-overflow WRITE 1", "stack-buffer-overflow(write)"),
    Kind(
        "stack-underflow",
        "Stack-buffer-underflow READ 1",
        "stack-buffer-underflow(read)",
        ("underflow", "middle", "outer"),
    ),
    Kind("alloca", "Dynamic-stack-buffer-overflow WRITE 1", "dynamic-stack-buffer-overflow(write)"),
    Kind("global", "Global-buffer-overflow READ 1", "global-buffer-overflow(read)"),
    Kind("scope", "Stack-use-after-scope READ 1", "stack-use-after-scope(read)"),
    Kind("scope-in-register", "Stack-use-after-scope READ 4", "stack-use-after-scope(read)"),
    Kind("negative-size", "Negative-size-param", "negative-size-param"),
    Kind("memcpy-overlap", "Memcpy-param-overlap", "param-overlap"),
    Kind("strcpy-overlap", "Strcpy-param-overlap", "param-overlap"),
    Kind("double-free", "Heap-double-free", "double-free"),
    Kind("bad-free", "Invalid-free", "bad-free"),
    Kind("wrong-family", "Alloc-dealloc-mismatch (operator new vs free)", "alloc-dealloc-mismatch"),
    Kind("wrong-type", "New-delete-type-mismatch", "new-delete-type-mismatch"),
    Kind("not-owned", "Attempting to call malloc-usable-size", "bad-malloc_usable_size"),
    Kind("no-memory", "Out-of-memory", "out-of-memory"),
    Kind("null", "Null-dereference READ", "SourceAvNearNull"),
    Kind("wild-write", "UNKNOWN WRITE", "DestAv"),
    Kind("bus", "Bus", "SourceAv"),
    Kind("divide", "Floating-point-exception", "FPE"),
    Kind("trap", "Ill", "BadInstruction"),
    Kind("abort", "Abrt", "AbortSignal"),
    Kind("recursion", "Stack-overflow", "StackOverflow", ("recurse",)),
    Kind("leak", "Direct-leak", "memory-leaks"),
    Kind("leak-cycle", "Indirect-leak", "memory-leaks"),
)
_IN_SHADOW_MODE = (
    Kind("returned", "Stack-use-after-return READ 1", "stack-use-after-return(read)"),
    Kind("poisoned", "Use-after-poison READ 1", "use-after-poison"),
    Kind("container", "Container-overflow READ 1", "container-overflow(read)"),
)


@dataclass(frozen=True)
class Reports:
    name: str
    mode: str
    kinds: tuple[Kind, ...]
    clusterfuzz: str  # the readers' commands
    casr: str
    source: str

    def run(self, tool: Tool, shell: Shell) -> list[Result]:
        source = quote(str(_SOURCE))
        compile_ = f"RETTOKEN_MODE={self.mode} {tool.cxx} {tool.flags} -w -g -O1 {source}"
        built = judge.build(self.name, shell, compile_)
        if built.status != Status.PASS:
            return [built]
        results = []
        for kind in self.kinds:
            crash = f"{{ {judge.launch(tool, _OPTIONS)} {kind.name} 2>{kind.name}.txt; true; }}"
            shell.run(crash)
            for reader, command, expected in (
                ("clusterfuzz", self.clusterfuzz, kind.clusterfuzz),
                ("casr", self.casr, kind.casr),
            ):
                read = f"{command} <{kind.name}.txt"
                mistake = _mistake(reader, shell.run(read).output, expected, kind.frames)
                name = f"{self.name}:{kind.name}.{reader}"
                status = Status.WRONG if mistake else Status.PASS
                results.append(Result(name, status, mistake, shell.reproduce(crash, read)))
        return results


def _mistake(reader: str, output: str, expected: str, frames: tuple[str, ...]) -> str:
    kind, *lines = output.splitlines() or [""]
    if kind != expected:
        return f"read {kind!r}, not {expected!r}"
    if reader == "clusterfuzz" and kind == "Out-of-memory":
        return ""  # it names the target in place of frames
    functions = tuple(line.partition("(")[0] for line in lines[: len(frames)])
    if functions != frames:
        return f"read the frames {', '.join(functions)}"
    if reader == "casr" and not re.search(rf"{_SOURCE.name}:\d+$", lines[-1]):
        return f"read the place {lines[-1]}"
    return ""


def _set_up(*command: str | Path) -> None:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"{join(words)} failed:\n{done.stderr}")


def _clusterfuzz(folder: Path) -> str:
    python = folder / "bin/python"
    if not (folder / "bin/pip").exists():
        _set_up(sys.executable, "-m", "venv", folder)
    _set_up(python, "-m", "pip", "install", "--no-deps", "-r", _READERS / "clusterfuzz.txt")
    return join([str(python), str(_READERS / "read_clusterfuzz.py")])


def _casr(folder: Path) -> str:
    manifest = _READERS / "casr/Cargo.toml"
    cargo = require("cargo", "cargo")
    _set_up(cargo, "build", "--locked", "--manifest-path", manifest, "--target-dir", folder)
    return quote(str(folder / "debug/casr-reader"))


def cases(outside: Path) -> Iterator[Case]:
    folder = outside / "parsers"
    with locked(folder / ".lock"):
        readers = _clusterfuzz(folder / "clusterfuzz"), _casr(folder / "casr")
    for mode, kinds in (("token", _IN_TOKEN_MODE), ("shadow", _IN_SHADOW_MODE)):
        yield Reports(f"parsers/{mode}", mode, kinds, *readers, _SOURCE.read_text())
