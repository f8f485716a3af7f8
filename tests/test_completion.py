"""The bash completion, and the --help that it reads."""

import re
from pathlib import Path

import pytest

from support import Tools, must

SCRIPT = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_rettoken "$1" "${COMP_WORDS[-1]}"; printf '%s\\n' "${COMPREPLY[@]}" """


@pytest.mark.parametrize("command", ["fuzz", "triage", "check", "cover", "doctor"])
def test_help(tools: Tools, command: str) -> None:
    text = must(tools.loader, command, "--help").stdout
    assert text.startswith(f"Usage: rettoken {command} ") and max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("", "--help --version check cover doctor fuzz run triage"),
        ("triage --j", "--jobs= --json"),
        ("triage --json ", "file folder"),
        ("check --ba", "--baseline="),
        ("check --files=", "discard keep"),
        ("check folder -- ./fi", "./file"),
        ("cover --html ", "folder"),
        ("cover --lcov=fi", "file"),
        ("cover --lcov file fo", "folder"),
        ("fuzz -i ", "folder"),
        ("fuzz --output=f", "folder"),
        ("fuzz -j ", ""),
        ("fuzz -x fi", "file"),
        ("fuzz -o out -- ./fi", "./file"),
        ("fuzz -o out -- ./file --", ""),
        ("run --conf", "--confirm"),
        ("run --confirm ./fi", "./file"),
        ("run --executor=", "auto fork reset"),
        ("run --executor=fork --snapshot s", "start"),
        ("run --variant sh", "shadow="),
        ("run --variant shadow=fi", "file"),
        ("doctor -i file ./file fo", "folder"),
    ],
)
def test_offers(tools: Tools, tmp_path: Path, line: str, offers: str) -> None:
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    words = re.findall(r"=|[^= ]+", line) + [""] * (line[-1:] in ("", " "))
    completion = tools.loader.parents[1] / "share/bash-completion/completions/rettoken"
    outcome = must("bash", "-c", SCRIPT, "bash", completion, tools.loader, *words, cwd=tmp_path)
    assert (sorted(outcome.stdout.split()), outcome.stderr) == (offers.split(), "")
