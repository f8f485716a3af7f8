"""What triage leaves in a bug's folder, and folders that it cannot read."""

import json
import os
import pty
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import TIMEOUT, Builder, Outcome, Tools, must, needs, place, run
from triaging import inputs, instance, triage

NOBODY = 65534


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def harness(build: Builder) -> Path:
    return build("assorted.c", "-fsanitize=fuzzer")


def test_script_runs_the_exact_command(tools: Tools) -> None:
    odd = "a 'b' \"c\" $(touch made) `d` \\ é"
    home = Path(odd).resolve()
    home.mkdir()
    Path("prog.c").write_text(r"""#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
          char *input = argv[2] + strlen("--in="), folder[4096];
          printf("%s|%s|%s|%s|%c", argv[1], getenv("WORD"), getcwd(folder, sizeof folder),
                 strrchr(input, '.'), getc(fopen(input, "r")));
          fflush(stdout);
          unlink(input);
          abort();
        }""")
    must(tools.gcc, "-g", "prog.c", "-o", home / "prog")
    folder = instance("out/default", "./prog", odd, "--in=@@")
    inputs(folder / "crashes", b"x")
    shutil.rmtree(folder / "queue")
    setup = "\nAFL_TARGET_ENV=WORD='$HOME `x`'\n# command line:\n'afl-fuzz' '-e' 'p g' '--' 'x'\n"
    (folder / "fuzzer_setup").write_text(setup)
    Path("out/.rettoken-directory").write_text(str(home))
    (bug,), _ = triage(tools, "out", env={"SECRET": "hunter2"})
    assert "hunter2" not in Path(bug["script"]).read_text()
    moved = Path(shutil.move(Path(bug["script"]).parent, "moved '$x")).resolve()
    Path("scratch").mkdir()
    for _ in range(2):
        outcome = run(moved / "reproduce", cwd=Path("/"), env={"TMPDIR": Path("scratch").resolve()})
        outcome.assert_reports("ABRT")
        assert outcome.stdout == f"{odd}|$HOME `x`|{home}|.p g|x"
    assert not os.listdir("scratch") and not list(Path().rglob("made"))
    assert run(moved / "reproduce", "--what").status == 2


@pytest.mark.parametrize("data", [b"A", b"H", b"L", b"M", b"X"])
def test_script_shows_each_kind(tools: Tools, harness: Path, data: bytes) -> None:
    (bug,), _ = triage(tools, "--leaks", "-t2000", inputs("hangs", data), "--", harness)
    outcome = run(bug["script"])
    wanted = "Direct leak" if data == b"L" else f"SUMMARY: AddressSanitizer: {bug['kind']}"
    assert outcome.status and wanted in outcome.stderr and bug["function"] in outcome.stderr


@needs("valgrind")
def test_script_shows_an_uninitialised_value(tools: Tools) -> None:
    Path("prog.c").write_text("""#include <stdio.h>
        #include <stdlib.h>
        int main(void) { if (*(volatile int *)malloc(getchar()) == 7) puts("seven"); }""")
    must(tools.cc, "-g", "-w", "prog.c", "-o", "prog", env={"RETTOKEN_MODE": "uninit"})
    (bug,), _ = triage(tools, inputs("in", b"x"), "--", "./prog")
    run(bug["script"]).assert_reports("use-of-uninitialized-value")


@needs("gdb")
def test_script_starts_gdb(tools: Tools, harness: Path) -> None:
    (bug,), _ = triage(tools, "-o", "my results", inputs("in", b"A"), "--", harness)
    outcome = run(bug["script"], "--gdb", "-nx", "-batch", "-ex", "bt")
    if "ptrace" in outcome.stderr:
        pytest.skip("gdb may not trace programs here")
    stack = [line for line in outcome.stdout.splitlines() if line.startswith("#")]
    assert any("poke" in line and place("assorted.c", "poke") in line for line in stack), outcome


@needs("afl-tmin")
@pytest.mark.parametrize("record", ["settings", "statistics"])
def test_minimize_keeps_to_the_campaigns_timeout(tools: Tools, harness: Path, record: str) -> None:
    """Each candidate without the "!" hangs. The script notes the limit that each one gets."""
    script = f'echo "$RETTOKEN_OPTIONS" >>"{Path.cwd()}/options"; exec "{harness}"'
    folder = instance("out/default", "sh", "-c", script)
    inputs(folder / "crashes", b"V.!")
    if record == "settings":
        Path("out/.rettoken-settings").write_text("timeout_ms=200\n")
    else:
        (folder / "fuzzer_stats").write_text("exec_timeout      : 200\n")
    (bug,), outcome = triage(tools, "--minimize", "out")
    assert Path(bug["minimized"]).read_bytes() == b"V!" and "from 3 to 2 bytes" in outcome.stderr
    assert "timeout_ms=5000" not in Path("options").read_text().splitlines()[-1]


@needs("afl-tmin")
def test_minimize_shows_progress_and_survives_an_interruption(tools: Tools, harness: Path) -> None:
    """The first bug is soon done. The second gets smaller, until a candidate hangs for good."""
    folder = inputs("in", b"B rest", b"B again", b"V!" + b"." * 62)
    words = [tools.loader, "triage", "--minimize", "-t1000000", folder, "--", harness]
    terminal, device = pty.openpty()
    wanted = b"minimizing 2/2: 2 of 64 bytes left"
    shown, deadline = b"", time.monotonic() + TIMEOUT
    with subprocess.Popen(words, stderr=device, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(device)
        while wanted not in shown and time.monotonic() < deadline:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
    os.close(terminal)
    assert wanted in shown
    first, second = json.loads(Path("rettoken-triage/bugs.json").read_text())
    assert Path(first["minimized"]).read_bytes() == b"B"
    assert Path(second["input"]).with_name("minimized").read_bytes() == b"V!"


@pytest.fixture
def open_place(tools: Tools, harness: Path) -> Iterator[Path]:
    """A folder with the commands and a campaign, which any user can reach."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        top = Path(name)
        for file in (tools.loader, tools.runtime):
            (top / file.parent.name).mkdir()
            shutil.copy(file, top / file.parent.name)
        shutil.copy(harness, top / "prog")
        inputs(instance(f"{top}/out/default", "./prog") / "crashes", b"A")
        inputs(top / "out/default/hangs", b"0")
        must("chmod", "-R", "a+rwX", top)
        yield top


def triage_unprivileged(top: Path, *words: str) -> Outcome:
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root can read anything, and changing the user takes setpriv")
    drop = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    command = [*(drop if os.geteuid() == 0 else []), top / "bin/rettoken", "triage", *words]
    return run(*command, cwd=top, env={"LD_LIBRARY_PATH": top / "lib", "TMPDIR": "/tmp"})


@pytest.mark.parametrize("program", [[], ["--", "./prog"]], ids=["recorded", "named"])
@pytest.mark.parametrize("closed", ["out", "out/default"])
def test_unreadable_campaign(open_place: Path, closed: str, program: list[str]) -> None:
    (open_place / closed).chmod(0)
    outcome = triage_unprivileged(open_place, "out", *program)
    assert outcome.status == 2 and f"the folder {closed} is unreadable" in outcome.stderr


@pytest.mark.parametrize(("closed", "status"), [("crashes", 3), ("hangs", 1), ("queue", 1)])
def test_unreadable_part(open_place: Path, closed: str, status: int) -> None:
    (open_place / "out/default" / closed).chmod(0)
    outcome = triage_unprivileged(open_place, "out")
    assert outcome.status == status, outcome.stderr
    assert f"skipped out/default/{closed}: unreadable (Permission denied)" in outcome.stderr
