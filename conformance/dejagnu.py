"""Unpack GCC's tests and read their dg- directives, as they apply to x86-64 Linux."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pylib.host import SetupError

LEVELS = ("-O0", "-O2")

_DIRECTORIES = ("c-c++-common/asan", "gcc.dg/asan", "g++.dg/asan", "gcc.c-torture/execute")
_TRIPLET = "x86_64-pc-linux-gnu"
# Every other effective target that these directories name holds here.
_ABSENT = {"freestanding", "ia32", "ilp32", "newlib_nano_io", "run_expensive_tests"}
_WORD = re.compile(r'"((?:\\.|[^"\\])*)"|([{}])|([^\s{}]+)')

Word = str | list["Word"]


def testsuite(outside: Path) -> Path:
    root = outside / "gcc-testsuite"
    if not root.is_dir():
        archive = next(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"), None)
        if not archive:
            raise SetupError("GCC's tests are missing; install gcc-12-source")
        members = [f"*/gcc/testsuite/{directory}" for directory in _DIRECTORIES]
        with tempfile.TemporaryDirectory(dir=outside) as scratch:
            tar = ["tar", "-xf", str(archive), "--strip-components=2", "--wildcards"]
            subprocess.run([*tar, *members], cwd=scratch, check=True)
            Path(scratch, "testsuite").rename(root)
    return root


@dataclass
class Directives:
    action: str
    supported: bool = True
    options: str = ""
    additional_options: str = ""
    sources: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    output: str = ""
    should_fail: bool = False
    compile_error: bool = False
    skips: list[tuple[list[str], list[str]]] = field(default_factory=list)

    @property
    def flags(self) -> list[str]:
        return f"{self.options} {self.additional_options}".split()

    def levels(self) -> list[str]:
        """The usual levels that apply, or else the options that the test insists on."""
        if not self.supported:
            return []
        usual = [level for level in LEVELS if self._runs_at(level)]
        return usual or [only for _, unless in self.skips for only in unless if only][:1]

    def _runs_at(self, level: str) -> bool:
        def given(choices: list[str]) -> bool:
            return any(
                all(any(fnmatchcase(flag, want) for flag in [level, *self.flags]) for want in wants)
                for choice in choices
                if (wants := choice.split())
            )

        return not any(given(when) and not given(unless) for when, unless in self.skips)


def read(source: Path, default_action: str) -> Directives:
    found = Directives(default_action)
    text = source.read_text(errors="replace")
    for name, rest in re.findall(r"\{\s+dg-([a-z-]+)\s(.*)", text):
        words = _parse(_WORD.finditer(rest))
        first, last = " ".join(_flat(words[0])), words[-1]
        applies = not (isinstance(last, list) and last[:1] == ["target"]) or _holds(last[1:])
        match name:
            case "do":
                found.action = first
                found.supported &= applies
            case "require-effective-target":
                found.supported &= _holds(first)
            case "skip-if" if _holds(words[1]):
                when = _flat(words[2:3]) or ["*"]
                found.skips.append((when, _flat(words[3:])))
            case "options" if applies:
                found.options = first
            case "additional-options" if applies:
                found.additional_options += f" {first}"
            case "additional-sources" if applies:
                found.sources += first.split()
            case "set-target-env-var":
                found.environment[first] = " ".join(_flat(words[1]))
            case "output" if applies:
                found.output += first
            case "shouldfail":
                found.should_fail = True
            case "error" if applies:
                found.compile_error = True
    return found


def _parse(tokens: Iterator[re.Match[str]]) -> list[Word]:
    """Read a Tcl list up to its closing brace."""
    words: list[Word] = []
    for token in tokens:
        if token[2] == "}":
            break
        words.append(_parse(tokens) if token[2] else token[3] or token[1])
    return words


def _flat(word: Word) -> list[str]:
    return [word] if isinstance(word, str) else [leaf for item in word for leaf in _flat(item)]


def _holds(selector: Word) -> bool:
    if isinstance(selector, str):
        if "-" in selector:
            return fnmatchcase(_TRIPLET, selector)
        return selector not in _ABSENT and not selector.startswith("vxworks")
    if selector[:1] == ["!"]:
        return not _holds(selector[1:])
    terms = [_holds(term) for term in selector if term not in ("&&", "||")]
    return all(terms) if "&&" in selector else any(terms)
