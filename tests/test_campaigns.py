"""rettoken fuzz, and triage of what afl-fuzz leaves."""

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from campaigning import BRIEF, fuzz, wait_until
from pylib.afl import AFL_ENV
from support import TIMEOUT, Builder, Tools, must, needs, relink, run
from triaging import ASSERTION, FREED, OVERFLOW, PLANTED, STRAY_ENV, inputs, places, triage

pytestmark = needs("afl-fuzz")


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, build: Builder) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFL_NO_AFFINITY", "1")
    shutil.copy(build("planted.c"), "prog")
    inputs("seeds", b"@0")


def has_ended(pid: int) -> bool:
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@contextlib.contextmanager
def running(tools: Tools, *words: str) -> Iterator[tuple[subprocess.Popen[str], list[int]]]:
    """A campaign of two instances that have begun to fuzz, and their process ids."""
    command = [tools.loader, "fuzz", "-iseeds", "-oout", "-j2", "-t5000", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: len(list(Path("out").glob("*/fuzzer_stats"))) == 2)
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
            yield process, [int(child) for child in children.split()]
        finally:
            process.kill()


def test_three_planted_bugs_make_three_groups(tools: Tools) -> None:
    """Ctrl-C ends the campaign once it has met all three."""

    def letters() -> set[bytes]:
        return {path.read_bytes()[:1] for path in Path("out").glob("*/crashes/id:*")}

    with running(tools, "--", "./prog", "@@") as (process, instances):
        second = fuzz(tools, "--", "./prog", "@@")
        assert second.status == 2 and "another campaign is running" in second.stderr
        wait_until(lambda: letters() >= {b"A", b"B", b"C"})
        process.send_signal(signal.SIGINT)
        summary = process.communicate(timeout=TIMEOUT)[0]
    assert process.returncode == 1 and "\n3 bugs in " in summary and all(map(has_ended, instances))
    assert "'-M' 'default'" in Path("out/default/fuzzer_setup").read_text()
    assert "'-S' 'default-2'" in Path("out/default-2/fuzzer_setup").read_text()
    assert places(triage(tools, Path("out").resolve(), cwd=Path("/"))[0]) == PLANTED


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_instances_end_with_the_campaign(tools: Tools, number: int, status: int) -> None:
    with running(tools, "--", "./prog") as (process, instances):
        process.send_signal(number)
        assert process.wait(TIMEOUT) == status
    wait_until(lambda: all(map(has_ended, instances)))


def test_duration(tools: Tools, clean: Path) -> None:
    """It ends; how far it got depends on the machine."""
    outcome = fuzz(tools, "-V", 1, "-t", 5000, "--", clean, "@@")
    too_slow = "ended before afl-fuzz had run the seeds" in outcome.stderr
    assert outcome.status == (2 if too_slow else 0) and "for 1 s" in outcome.stderr, outcome.stderr


def test_resuming_keeps_all_results(tools: Tools, clean: Path) -> None:
    first = fuzz(tools, *BRIEF, "--", clean, "@@")
    assert first.status == 0 and first.stdout.startswith("No bugs"), first.stderr
    inputs("out/default/crashes", b"B earlier")
    queue = {path.read_bytes() for path in Path("out/default/queue").glob("id:*")}
    shutil.rmtree("seeds")
    again = run(tools.loader, "fuzz", "-o", "out", *BRIEF, "--", "./prog", "@@")
    assert again.status == 1 and "resuming" in again.stderr and FREED[1] in again.stdout
    assert [path.read_bytes() for path in Path("out").glob("*/crashes.*/id:*")] == [b"B earlier"]
    assert queue <= {path.read_bytes() for path in Path("out/default/queue").glob("id:*")}


def test_resuming_after_a_plain_program_is_rebuilt(tools: Tools, build: Builder) -> None:
    """afl-fuzz executes the loader, so it cannot see that its cache has gone stale."""
    shutil.copy(build("parser.c", "-DCORRECT", plain=True), "plain")
    assert fuzz(tools, *BRIEF, "--", "./plain", "@@").status == 0
    cache = Path("out/default/fastresume.bin")
    stale = cache.read_bytes() if cache.exists() else b"of a newer AFL++"
    cache.write_bytes(stale)
    relink("/bin/cat", "plain")
    again = fuzz(tools, *BRIEF, "--", "./plain", "@@")
    assert again.status == 0 and "resuming" in again.stderr, again.stderr
    assert not cache.exists() or cache.read_bytes() != stale


def test_stray_options_and_a_program_without_the_runtime(tools: Tools, build: Builder) -> None:
    program = build("planted.c", f"-fplugin={tools.plugin}", plain=True)
    env = STRAY_ENV | {"AFL_BENCH_UNTIL_CRASH": "1"}
    outcome = fuzz(tools, "-t", 5000, "--", program, "@@", **env)
    assert outcome.status == 1 and "planted.c:" in outcome.stdout, outcome.stderr
    assert list(Path("out/default/crashes").glob("id:*")) and not list(Path().glob("stray*"))


def test_queue_of_another_machine_is_imported(tools: Tools) -> None:
    inputs("out/beta/queue", b"B from beta")
    outcome = fuzz(tools, "--name", "alpha", *BRIEF, "--", "./prog", "@@", AFL_IMPORT_FIRST=1)
    assert outcome.status == 1, outcome.stderr
    (crash,) = Path("out/alpha/crashes").glob("*sync:beta*")
    assert crash.read_bytes() == b"B from beta"


@pytest.fixture
def clean(build: Builder) -> Path:
    """A program in which no campaign finds a bug."""
    return build("parser.c", "-DCORRECT")


def test_names_and_shared_tmpdir(tools: Tools, clean: Path) -> None:
    Path("ram").mkdir()
    words = ["-j", 2, "--name", "host", "-F", "seeds", *BRIEF, "--", clean, "@@"]
    outcome = fuzz(tools, *words, AFL_TMPDIR=Path("ram").resolve())
    assert outcome.status == 0 and "ended with" not in outcome.stderr, outcome.stderr
    assert sorted(path.parent.name for path in Path("out").glob("*/queue")) == ["host", "host-2"]
    assert not os.listdir("ram")


def test_unfavourable_machine(tools: Tools, build: Builder, clean: Path) -> None:
    """A preloaded library shows rettoken and afl-fuzz the files that are written here."""
    Path("core_pattern").write_text("|/usr/lib/catcher\n")
    Path("scaling_governor").write_text("powersave\n")
    env = {"LD_PRELOAD": build("pretend.c", "-shared", "-fPIC", plain=True)}
    words = ["-i", "seeds", "-o", "bare", *BRIEF, "--", "./prog"]
    assert "Pipe at the beginning" in run("afl-fuzz", *words, env=env).stdout
    outcome = fuzz(tools, *BRIEF, "--", tools.loader, "run", clean, "@@", **env)
    assert outcome.status == 0, outcome.stderr
    assert "core_pattern hands each crash" in outcome.stderr and "'powersave'" in outcome.stderr


def test_failure_of_afl_is_explained(tools: Tools, clean: Path) -> None:
    outcome = fuzz(tools, "-x", "missing.dict", "--", "./prog")
    assert (outcome.status, outcome.stdout) == (2, "")
    assert "Unable to open 'missing.dict'" in outcome.stderr and "\\x" not in outcome.stderr
    again = fuzz(tools, *BRIEF, "--", clean, "@@")
    assert again.status == 0 and "starting" in again.stderr, again.stderr


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("-i seeds -- ./prog", 2, "no output folder"),
        ("-i seeds -o out", 2, "no program"),
        ("-i seeds -o out ./prog @@", 2, "the program goes after --"),
        ("-o out -- ./prog", 2, "nothing to resume"),
        ("-i prog -o out -- ./prog", 2, "prog is not a folder"),
        ("-i seeds -o out -V 10m -- ./prog", 2, "bad value '10m' for --duration"),
        ("-i seeds -o out -M x -- ./prog", 2, "use -j and --name"),
        ("-i seeds -o out -DSx -- ./prog", 2, "use -j and --name"),
        ("-i seeds -o out -x -- ./prog", 2, "-x needs a value"),
        ("-i seeds -o out -c other -- ./prog", 2, "with -c other, newer versions"),
        ("-i seeds -o out -cother -c 0 -- ./prog", 2, "leave -c out"),
        ("-i seeds -o out -Zc other -- ./prog", 2, "leave -c out"),
        ("-i seeds -o out -ZDc./other -- ./prog", 2, "leave -c out"),
        ("-i seeds -o out -c /bin/cat -- /bin/cat", 2, "leave -c out"),
        ("-i seeds -o out -j 2 -f x -- ./prog", 2, "cannot share"),
        ("-i seeds -o out --name ../x -- ./prog", 2, "bad --name"),
        ("-i seeds -o . --name seeds -- ./prog", 2, "lies in the output folder"),
        ("-i seeds -o out --engine=honggfuzz -- ./prog", 2, "use auto, afl, libfuzzer or both"),
        ("-i seeds -o out --engine=libfuzzer -- ./prog", 2, "it is not a harness"),
        ("-i seeds -o out --cmplog=2 -- ./prog", 2, "use auto, on or off"),
        ("-i seeds -o out --memory-limit=2G -- ./prog", 2, "a whole number of megabytes"),
        ("-i seeds -o out --ignore none -- ./prog", 2, "cannot read the ignore file none"),
        ("-i seeds -o out --ignore 0123456789abcdef -- ./prog", 2, "no bug 0123456789abcdef"),
        ("-i seeds -o out --executor=slow -- ./prog", 2, "bad value 'slow' for 'executor'"),
        ("-i seeds -o out --library -- ./prog", 2, "--library needs a value"),
        ("-i seeds -o out --library=libnone -- ./prog", 2, "or a library that"),
        ("-i seeds -o out --variant shadow=prog -- ./prog", 2, "built in mode token, not shadow"),
        ("-i seeds -o out --confirm -- ./prog", 2, "not for a fuzzer"),
        ("-i seeds -o out -- prog", 127, "write ./prog"),
    ],
)
def test_mistakes(tools: Tools, words: str, status: int, message: str) -> None:
    outcome = run(tools.loader, "fuzz", *words.split())
    assert outcome.status == status and message in outcome.stderr and not Path("out").exists()


@pytest.mark.parametrize(
    ("flags", "command"),
    [
        ([], ["./prog", "it's\nodd", "@@"]),
        ([], ["rettoken", "run", "--executor=fork", "--", "./prog"]),
        (["-f", "fixed.txt"], ["./prog", "fixed.txt"]),
        (["-f", "fixed.txt"], ["./prog", "./fixed.txt"]),
    ],
    ids=["quotes", "loader", "named-file", "fixed-file"],
)
def test_folder_of_plain_afl(tools: Tools, flags: list[str], command: list[str]) -> None:
    Path("runs").mkdir()
    env = AFL_ENV | {"PATH": f"{tools.bin}:{os.environ['PATH']}"}
    must("afl-fuzz", "-i", "seeds", "-o", "runs/1", *BRIEF, *flags, "--", *command, env=env)
    inputs("runs/1/default/crashes", b"A")
    assert OVERFLOW in places(triage(tools, "1", cwd=Path("runs"))[0])


@pytest.mark.parametrize(
    ("instance", "name", "record"),
    [
        ("out/default", "cmdline", "./prog\n@@\n"),
        ("out/a", "fuzzer_setup", "# command line:\n'afl-fuzz' '-o' 'out' '-D' './prog' '@@'\n"),
        ("out", "fuzzer_stats", "command_line      : afl-fuzz -i in -o out -m none ./prog @@\n"),
    ],
)
def test_each_record_gives_the_command(tools: Tools, instance: str, name: str, record: str) -> None:
    crashes = inputs(f"{instance}/crashes", b"C")
    (crashes / "README.txt").write_text("A note")
    Path(instance, name).write_text(record)
    for path in ("out", crashes / "id:000000"):
        assert places(triage(tools, path)[0]) == [ASSERTION]
    Path("prog").unlink()
    outcome = run(tools.loader, "triage", "out")
    assert outcome.status == 127 and "add -- PROGRAM" in outcome.stderr
