"""rettoken doctor."""

import re
import shutil
from pathlib import Path

import pytest

from support import Builder, Outcome, Tools, must, needs, run


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def says(outcome: Outcome, health: str, topic: str, pattern: str = "") -> bool:
    return bool(re.search(rf"^{health} +{topic} +.*{pattern}", outcome.stdout, re.M))


@needs("afl-fuzz")
def test_machine(tools: Tools) -> None:
    outcome = must(tools.loader, "doctor", env={"RETTOKEN_MODE": "none", "ASAN_OPTIONS": "a=1"})
    for topic in ("compiler", "detection", "reset", "afl-fuzz"):
        assert says(outcome, "ok", topic), outcome.stdout
    for topic in ("LBR", "BTS"):
        assert says(outcome, "\\w+", topic, "(present, |absent: .+--coverage=software)")
    has_libfuzzer = tools.libfuzzer.exists()
    assert says(outcome, "ok" if has_libfuzzer else "warning", "libFuzzer"), outcome.stdout
    assert says(outcome, "warning", "environment", "ASAN_OPTIONS lacks abort_on_error=1")


@pytest.mark.parametrize(
    ("answer", "health", "text"),
    [
        ('[ "$1" = --version ] && echo afl-fuzz++4.40c', "ok", r"is AFL\+\+ 4.40c"),
        (r"printf '\033[0;36mafl-fuzz++4.04c\033[0m based on'", "ok", r"is AFL\+\+ 4.04c$"),
        ("echo afl-fuzz 2.57b", "warning", "is not AFL"),
    ],
    ids=["new", "old", "classic"],
)
def test_version_of_afl(tools: Tools, answer: str, health: str, text: str) -> None:
    Path("afl-fuzz").write_text(f"#!/bin/sh\n{answer}\n")
    Path("afl-fuzz").chmod(0o755)
    outcome = run(tools.loader, "doctor", env={"PATH": Path.cwd()})
    assert says(outcome, health, "afl-fuzz", text), outcome.stdout
    assert outcome.status == 1  # No compiler is on that PATH.


def test_broken_machine(tools: Tools, build: Builder) -> None:
    Path("bin").mkdir()
    shutil.copy(tools.loader, "bin")
    Path("lib").symlink_to(tools.lib)
    Path("core_pattern").write_text("|/usr/lib/catcher\n")
    library = build("pretend.c", "-shared", "-fPIC", plain=True)
    env = ["env", "PATH=/nowhere", f"LD_PRELOAD={library}", "RETTOKEN_OPTIONS=heep=1G"]
    outcome = run("prlimit", "--nofile=100", f"--as={1 << 30}", *env, "bin/rettoken", "doctor")
    assert outcome.status == 1
    assert says(outcome, "FAILED", "environment", "unknown key 'heep'")
    assert says(outcome, "FAILED", "compiler", "rettoken-gcc is missing")
    assert says(outcome, "FAILED", "afl-fuzz", "not on PATH")
    assert says(outcome, "FAILED", "limits", "ulimit -n is 100")
    assert says(outcome, "warning", "limits", "ulimit -v is 1024 MB")
    assert says(outcome, "warning", "core_pattern", "sysctl")


@pytest.mark.parametrize(("mode", "arguments"), [("", ["@@"]), ("shadow", [])])
def test_program(tools: Tools, build: Builder, mode: str, arguments: list[str]) -> None:
    outcome = must(tools.loader, "doctor", build("planted.c", mode=mode), *arguments)
    assert says(outcome, "ok", "mode", f"{mode or 'token'}, in 1 object file"), outcome.stdout
    assert says(outcome, "ok", "checks", "[1-9]") and says(outcome, "ok", "edges", "[1-9]")
    assert says(outcome, "ok", "reset", "yes") and says(outcome, "ok", "snapshot", "input")
    assert "lost reset" not in outcome.stdout


def test_why_a_program_cannot_be_reset(tools: Tools, build: Builder) -> None:
    program = build("planted.c", "-DTROUBLE")
    Path("forks").write_text("S")
    outcome = must(tools.loader, "doctor", "-i", "forks", "--", program, "@@")
    assert says(outcome, "warning", "reset", "no, so each run costs a fork: .*runs"), outcome.stdout
    Path("crashes").write_text("A")
    outcome = must(tools.loader, "doctor", "-i", "crashes", "--", program, "@@")
    assert says(outcome, "warning", "reset", "the input ends in SIGABRT")


@pytest.mark.parametrize(
    ("deed", "verdict", "cause"),
    [
        ("executes", "no", r"\d+ of \d+ runs, by execve of /bin/sh from \S*deeds\S*\+0x"),
        ("executes_at_times", "partly", r"\d+ of \d+ runs, by execve of /bin/true from \S*deeds"),
        ("unprotects", "no", r"by mprotect of \S*deeds\S* from \S*deeds"),
        ("leaves_thread", "no", "by exiting while other threads run"),
    ],
    ids=["always", "at_times", "mapping", "threads"],
)
@pytest.mark.parametrize("executor", ["auto", "reset"])  # The second never backs off.
def test_what_cost_a_reset(
    tools: Tools, build: Builder, deed: str, verdict: str, cause: str, executor: str
) -> None:
    Path("input").write_text(deed)
    env = {"RETTOKEN_OPTIONS": f"executor={executor}"}
    outcome = must(tools.loader, "doctor", "-i", "input", build("deeds.c", "-w"), "@@", env=env)
    assert says(outcome, "warning", "lost reset", cause), outcome.stdout
    assert re.search(rf"^warning +reset +{verdict}\b", outcome.stdout, re.M), outcome.stdout


def test_libraries(tools: Tools) -> None:
    for name, compiler in (("ours", tools.cc), ("plain", tools.gcc)):
        Path(f"{name}.c").write_text(f"int {name}(char *p) {{ return *p; }}")
        must(compiler, "-shared", "-fPIC", f"{name}.c", "-o", f"lib{name}.so")
    Path("main.c").write_text(
        'int ours(char *), plain(char *); int main() { return ours("") + plain(""); }'
    )
    must(tools.gcc, "main.c", "-L.", "-lours", "-lplain", "-Wl,-rpath,$ORIGIN", "-o", "main")
    outcome = must(tools.loader, "doctor", "./main")
    assert says(outcome, "warning", "mode", "uninstrumented"), outcome.stdout
    assert says(outcome, "note", "runtime", "not linked")
    assert says(outcome, "ok", "library", "libours.so: mode token, 1 check,")
    assert says(outcome, "warning", "library", "libplain.so is uninstrumented")
    Path("libplain.so").unlink()
    outcome = run(tools.loader, "doctor", "./main")
    assert outcome.status == 1 and says(outcome, "FAILED", "library", "libplain.so")


@pytest.mark.parametrize(("content", "cause"), [("#!/bin/sh\n", "a script"), ("text", "no x86-64")])
def test_what_is_no_program(tools: Tools, content: str, cause: str) -> None:
    Path("program").write_text(content)
    Path("program").chmod(0o755)
    outcome = run(tools.loader, "doctor", "./program")
    assert outcome.status == 1 and says(outcome, "FAILED", "program", cause)
