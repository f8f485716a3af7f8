"""A campaign folder of the first release still opens whole. See first-campaign/remake."""

import json
import shutil
from pathlib import Path

import pytest

from support import TESTS, Tools, must, needs, run
from triaging import Bug, triage

pytestmark = needs("valgrind")

FIXTURE = TESTS / "first-campaign"
KINDS = ["ABRT", "heap-buffer-overflow", "use-of-uninitialized-value"]


@pytest.fixture(autouse=True)
def work_in_a_copy(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, tools: Tools) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFL_NO_AFFINITY", "1")
    shutil.copytree(FIXTURE / "out", "out", copy_function=shutil.copyfile)
    for folder in Path().glob("out/**/"):
        folder.chmod(0o755)  # The source tree may be read-only.
    shutil.copy(FIXTURE / "prog.c", ".")
    must(tools.cc, "-g", "-O2", "-w", "prog.c", "-o", "prog", env={"RETTOKEN_MODE": "uninit"})


def assert_holds(new: object, old: object, key: str = "") -> None:
    """Each old field has its old value, but for the program's folder and its code's addresses."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            assert_holds(new[name], value, name)
    elif isinstance(old, list) and isinstance(new, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair, key)
    elif key == "offset":
        assert type(new) is type(old)
    else:
        assert new == (old.replace("/campaign", str(Path.cwd())) if isinstance(old, str) else old)


def released_bugs() -> list[Bug]:
    bugs: list[Bug] = json.loads((FIXTURE / "out/triage/bugs.json").read_text())
    assert sorted(bug["kind"] for bug in bugs) == KINDS
    return bugs


def test_triage_gives_the_same_bugs(tools: Tools) -> None:
    files = set(Path("out").rglob("*"))
    bugs, outcome = triage(tools, "out")
    assert_holds(bugs, released_bugs())
    assert "skipped" not in outcome.stderr and files <= set(Path("out").rglob("*"))
    folders = {path.parent.name for path in Path("out/triage").glob("*/report.txt")}
    assert folders == {f"{bug['kind']}-{bug['id']}" for bug in released_bugs()}


@needs("afl-fuzz")
def test_it_resumes(tools: Tools) -> None:
    outcome = run(tools.loader, "fuzz", "-oout", "-s1", "-t5000", "-E1", "--", "./prog", "@@")
    assert outcome.status == 1 and "resuming" in outcome.stderr, outcome.stderr
    bugs = json.loads(Path("out/triage/bugs.json").read_text())
    assert {bug["id"] for bug in bugs} == {bug["id"] for bug in released_bugs()}
