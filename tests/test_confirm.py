"""Confirming the suspects of mode uninit: run --confirm, triage and fuzz."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import TIMEOUT, Builder, Outcome, Tools, must, needs, place, run
from triaging import inputs, places, triage

KIND = "use-of-uninitialized-value"
NO_VALGRIND = {"PATH": "/nowhere"}
valgrind = needs("valgrind")


def use(mark: str) -> tuple[str, str]:
    return KIND, place("unset.c", mark)


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, build: Builder) -> None:
    monkeypatch.chdir(tmp_path)
    shutil.copy(build("unset.c", "-w", mode="uninit"), "prog")


def confirm(tools: Tools, data: bytes, *options: str, **env: object) -> Outcome:
    Path("input").write_bytes(data)
    return run(tools.loader, "run", "--confirm", *options, "--", "./prog", "input", env=env)


def summaries(outcome: Outcome) -> list[tuple[str, str]]:
    return re.findall(r"^SUMMARY: AddressSanitizer: (\S+) \S*/(\S+)", outcome.stderr, re.M)


def campaign(*strong: bytes) -> None:
    """An output folder with a suspect of its own site for each content."""
    inputs("out/default/queue", b"0")
    Path("out/default/cmdline").write_text("./prog\n@@\n")
    Path("out/suspects").mkdir()
    Path("out/suspects/.seen").write_text("S")
    for number, data in enumerate(strong):
        Path(f"out/suspects/{number:08x}-00000000-0.strong").write_bytes(data)


def save_as_weak(data: bytes) -> None:
    Path("input").write_bytes(data)
    Path("log").unlink(missing_ok=True)
    must("./prog", "input", env={"RETTOKEN_OPTIONS": "suspect_log=log"})
    key = Path("log").read_text().splitlines()[-1].split()[0]
    Path(f"out/suspects/{key}-0.weak").write_bytes(data)


def fake_valgrind(script: str) -> dict[str, str]:
    Path("fake").mkdir()
    Path("fake/valgrind").write_text(f"#!/bin/sh\n{script}\n")
    Path("fake/valgrind").chmod(0o755)
    return {"PATH": f"{Path('fake').resolve()}:{os.environ['PATH']}"}


class Spy:
    """A Valgrind that notes the input of each run, in order."""

    def __init__(self, delay: int = 0) -> None:
        self._log = Path("spied").resolve()
        self.env = fake_valgrind(
            f'for last; do :; done; echo "$(cat "$last")" >>{shlex.quote(str(self._log))}\n'
            f'sleep {delay}; exec {shutil.which("valgrind")} "$@"'
        )

    def take(self) -> list[str]:
        seen = self._log.read_text().split() if self._log.exists() else []
        self._log.unlink(missing_ok=True)
        return seen


@valgrind
def test_report(tools: Tools) -> None:
    outcome = confirm(tools, b"H")
    assert (outcome.status, outcome.stdout) == (1, "H 1\n")
    frame = r"    #\d+ 0x[0-9a-f]+ in "
    assert re.fullmatch(
        rf"=+\n==\d+==ERROR: AddressSanitizer: {KIND} at pc 0x\w+\nMemcheck: Conditional .*\n"
        rf"{frame}on_heap \S+/{use('heap')[1]}\n({frame}.*\n)+\n"
        r"  Uninitialized value was created by a heap allocation\n"
        rf"{frame}__interceptor_malloc \(.*\)\n({frame}.*\n)+\n"
        rf"SUMMARY: AddressSanitizer: {KIND} \S+/{use('heap')[1]} in on_heap\n"
        r"Reported by rettoken \S+, mode uninit\.\n",
        outcome.stderr,
    ), outcome.stderr


@valgrind
def test_report_of_stack_memory(tools: Tools) -> None:
    outcome = confirm(tools, b"S")
    assert summaries(outcome) == [use("stack")]
    assert re.search(r"by a stack allocation\n    #0 \w+ in on_stack ", outcome.stderr)


@valgrind
@pytest.mark.parametrize(
    ("data", "marks"),
    [
        (b"L", ["libc"]),
        (b"W", ["call"]),
        (b"P", ["printed"]),
        (b"F", ["flushed"]),
        (b"K", ["heap"]),
        (b"C", ["heap"]),
        (b"2", ["heap", "stack"]),
    ],
)
def test_each_use_is_reported_once(tools: Tools, data: bytes, marks: list[str]) -> None:
    outcome = confirm(tools, data)
    assert (outcome.status, summaries(outcome)) == (1, list(map(use, marks))), outcome.stderr


@valgrind
def test_one_value_gives_few_reports(tools: Tools) -> None:
    found = summaries(confirm(tools, b"A"))
    assert found[0] == use("first") and len(found) == 3


@valgrind
def test_ordinary_errors_are_reported_too(tools: Tools) -> None:
    assert [kind for kind, _ in summaries(confirm(tools, b"O"))] == ["heap-buffer-overflow", KIND]


@valgrind
@pytest.mark.parametrize(("data", "status"), [("h", 0), ("x", 7), ("a", -signal.SIGABRT)])
def test_without_a_use_the_run_is_the_programs(tools: Tools, data: str, status: int) -> None:
    assert confirm(tools, data.encode()) == Outcome(status, f"{data} 1\n", "")


@valgrind
def test_options_of_reports(tools: Tools) -> None:
    assert confirm(tools, b"H", ASAN_OPTIONS="exitcode=42").status == 42
    options = ["--abort_on_error=1", "--log_path=report", "--strip_path_prefix=/programs/"]
    outcome = confirm(tools, b"H", *options, "--suspect_log=log")
    assert (outcome.status, outcome.stderr) == (-signal.SIGABRT, "")
    (report,) = Path().glob("report.*")
    assert f" in on_heap {use('heap')[1]}\n" in report.read_text()
    assert "/prog+0x" in Path("log").read_text()


@valgrind
def test_surroundings_do_not_matter(tools: Tools) -> None:
    Path(".valgrindrc").write_text("--no-such-option\n")
    scratch = Path("100%p <&>").resolve()
    scratch.mkdir()
    outcome = confirm(tools, b"H", VALGRIND_OPTS="--undef-value-errors=no", TMPDIR=scratch)
    assert summaries(outcome) == [use("heap")] and not list(scratch.iterdir())


@valgrind
@pytest.mark.parametrize("line", ['"$@" <input', 'cat input | "$@"'])
def test_standard_input(tools: Tools, line: str) -> None:
    Path("input").write_bytes(b"H" + bytes(300_000))
    outcome = run("sh", "-c", line, "sh", tools.loader, "run", "--confirm", "./prog")
    assert (outcome.stdout, summaries(outcome)) == ("H 300001\n", [use("heap")])


@valgrind
def test_a_pipe_that_never_ends_is_not_awaited(tools: Tools) -> None:
    Path("input").write_text("h")
    command = [tools.loader, "run", "--confirm", "./prog", "input"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.wait(TIMEOUT) == 0


@valgrind
def test_only_a_library_is_in_the_mode(tools: Tools, build: Builder) -> None:
    library = Path("libunset.so").resolve()
    shutil.copy(build("unset.c", "-w", "-DLIBRARY", "-shared", "-fPIC", mode="uninit"), library)
    shutil.copy(build("unset.c", "-DCALLER", library), "prog")
    assert summaries(confirm(tools, b"H")) == [use("heap")]

    campaign(b"h")
    spy = Spy()
    for expected in (["h"], []):
        triage(tools, "out", env=spy.env)
        assert spy.take() == expected
    os.utime(library, (1, 1))
    triage(tools, "out", env=spy.env)
    assert spy.take() == ["h"]


def test_misuse(tools: Tools, build: Builder) -> None:
    Path("script").write_text("#!/bin/sh\n")
    Path("script").chmod(0o755)
    loader = [tools.loader, "run", "--confirm"]
    for outcome, cause in [
        (run(*loader, build("planted.c")), "build it with RETTOKEN_MODE=uninit"),
        (run(*loader, "./script"), "name the program that it runs"),
        (run(*loader, "./prog", env={"__AFL_SHM_ID": 1}), "not for a fuzzer"),
        (run(tools.loader, "fuzz", "-oout", "--", *loader, "./prog"), "not for a fuzzer"),
        (run(tools.loader, "run", "--confirm=1", "./prog"), "takes no value"),
        (run(tools.loader, "fuzz", "-oout", "--name=suspects", "--", "./prog"), "bad --name"),
    ]:
        assert outcome.status == 2 and cause in outcome.stderr, outcome.stderr


def test_confirm_without_valgrind(tools: Tools) -> None:
    outcome = confirm(tools, b"H", **NO_VALGRIND)
    assert (outcome.status, outcome.stdout, outcome.kind) == (0, "H 1\n", None)
    assert re.search(r"unconfirmed suspect at \S+/prog\+0x\w+\n.*install Valgrind", outcome.stderr)


@valgrind
def test_triage(tools: Tools) -> None:
    campaign(b"H", b"H, longer", b"2", b"h")
    inputs("out/default/crashes", b"a")
    bugs, outcome = triage(tools, "out")
    assert [(bug["kind"], bug["count"]) for bug in bugs if bug["kind"] != KIND] == [("ABRT", 1)]
    assert outcome.stderr.endswith("3 bugs in 4 failing inputs; 1 harmless suspect.\n")
    heap, stack = (bug for bug in bugs if bug["kind"] == KIND)
    assert places([heap, stack]) == sorted([use("heap"), use("stack")])
    assert (heap["count"], heap["input_size"], heap["status"]) == (3, 1, "confirmed")
    assert (heap["origin"]["kind"], stack["origin"]["kind"]) == ("heap", "stack")
    assert stack["origin"]["frames"][0]["function"] == "on_stack"
    assert "created by a heap allocation" in Path(heap["report"]).read_text()

    results = json.loads(Path("out/triage/bugs.sarif").read_text())["runs"][0]["results"]
    assert results[0]["ruleId"] == KIND and len(results[0]["stacks"]) == 2
    assert "heap allocation" in results[0]["relatedLocations"][0]["message"]["text"]
    text = run(tools.loader, "triage", "out").stdout
    assert f"1. {KIND} in on_heap, seen 3 times" in text and "\n   heap from  " in text


@valgrind
@needs("addr2line")
def test_a_stripped_program_has_offsets(tools: Tools) -> None:
    must("strip", "prog", "-o", "stripped")
    campaign(b"H")
    (bug,), _ = triage(tools, "out", "--", "./stripped", "@@")
    module, offset = bug["location"].rsplit("+", 1)
    assert Path(module).name == "stripped"
    assert use("heap")[1] in must("addr2line", "-e", "prog", offset).stdout


@valgrind
def test_harmless_suspects_are_only_counted(tools: Tools) -> None:
    campaign(b"h")
    outcome = run(tools.loader, "triage", "out")
    assert (outcome.status, outcome.stdout) == (0, "No bugs in 2 inputs; 1 harmless suspect.\n")


@valgrind
def test_each_content_runs_once_and_retries_come_last(tools: Tools) -> None:
    campaign()
    for name, data in [("1-9", "h9"), ("1-10", "h10"), ("1-0", "h0"), ("2-0", "H"), ("3-4", "H")]:
        site, attempt = name.split("-")
        Path(f"out/suspects/{site:0>8}-00000000-{attempt}.strong").write_text(data)
    spy = Spy()
    first, _ = triage(tools, "-j1", "out", env=spy.env)
    assert spy.take() == ["H", "h0", "h9", "h10"]
    assert triage(tools, "out", env=spy.env)[0] == first and not spy.take()
    assert triage(tools, "out", env=NO_VALGRIND)[0] == first


@valgrind
def test_verdicts_hold_for_one_program_and_command(tools: Tools, build: Builder) -> None:
    campaign(b"H")
    spy = Spy()

    def runs(*words: str) -> int:
        assert places(triage(tools, "out", *words, env=spy.env)[0]) == [use("heap")]
        return len(spy.take())

    assert (runs(), runs("--", "./prog", "@@", "@@")) == (1, 1)
    for verdict in Path("out/triage/verdicts").iterdir():
        verdict.write_bytes(verdict.read_bytes()[:100])
    assert (runs(), runs()) == (1, 0)
    shutil.copy(build("unset.c", "-w", "-O0", mode="uninit"), "prog")
    assert runs() == 1


@valgrind
def test_coincidences_do_not_reach_memcheck(tools: Tools) -> None:
    campaign()
    save_as_weak(b"c\xbe")
    save_as_weak(b"H")
    Path("out/suspects/00000000-00000000-0.weak").write_text("S")  # from an earlier build
    spy = Spy()
    bugs, outcome = triage(tools, "out", env=spy.env)
    assert sorted(spy.take()) == ["H", "S"] and len(bugs) == 2
    assert outcome.stderr.endswith("; 1 harmless suspect.\n")


@valgrind
def test_plain_inputs(tools: Tools) -> None:
    spy = Spy()
    corpus = inputs("corpus", b"H", b"h", b"c\xbe", b"0")
    bugs, outcome = triage(tools, corpus, "--", "./prog", "@@", env=spy.env)
    assert places(bugs) == [use("heap")] and sorted(spy.take()) == ["H", "h"]
    assert outcome.stderr.endswith("1 failing input; 3 not reproduced; 2 harmless suspects.\n")


@valgrind
def test_seeds_on_standard_input_through_a_script(tools: Tools) -> None:
    campaign()
    inputs("out/default/queue", b"S")
    Path("script").write_text("#!/bin/sh\nexec ./prog\n")
    Path("script").chmod(0o755)
    assert places(triage(tools, "out", "--", "./script")[0]) == [use("stack")]


@valgrind
def test_ways_to_name_the_suspects(tools: Tools) -> None:
    campaign(b"H")
    for path in ("out/default", "out/suspects"):
        assert places(triage(tools, path)[0]) == [use("heap")]
    Path("out/suspects").rename("moved")
    bugs, _ = triage(tools, "out", env={"RETTOKEN_OPTIONS": "suspects=moved"})
    assert places(bugs) == [use("heap")]


@valgrind
def test_hangs(tools: Tools) -> None:
    campaign(b"T", b"t")
    spy = Spy()
    for expected in (["T", "t"], []):
        outcome = run(tools.loader, "triage", "--json", "-j2", "-t200", "out", env=spy.env)
        bug, doubt = json.loads(outcome.stdout)
        assert places([bug]) == [use("heap")] and "did not finish" in doubt["reason"]
        assert sorted(spy.take()) == expected


@valgrind
def test_a_bounded_triage_can_be_finished(tools: Tools) -> None:
    campaign(b"h", b"H, later")
    spy = Spy(delay=1)
    outcome = run(tools.loader, "triage", "-j1", "--confirm-time=1", "out", env=spy.env)
    assert (outcome.status, spy.take()) == (3, ["h"])
    assert "1 suspect to go; `rettoken triage out` goes on" in outcome.stderr
    assert places(triage(tools, "out", env=spy.env)[0]) == [use("heap")]
    assert spy.take() == ["H,", "later"]


@valgrind
@needs("afl-tmin")
def test_minimize_says_that_it_skips(tools: Tools) -> None:
    campaign(b"H, longer")
    (bug,), outcome = triage(tools, "--minimize", "out")
    assert bug["minimized"] is None and f"--minimize skips the {KIND}" in outcome.stderr


def unconfirmed(tools: Tools, *words: object, env: dict[str, str] | None = None) -> str:
    """The reason for the one suspect of the campaign."""
    outcome = run(tools.loader, "triage", "--json", "out", *words, env=env)
    (doubt,) = json.loads(outcome.stdout)
    assert (outcome.status, doubt["status"]) == (3, "unconfirmed")
    assert doubt["reason"] in Path("out/triage/skipped.txt").read_text()
    return str(doubt["reason"])


def test_triage_without_valgrind(tools: Tools) -> None:
    campaign()
    save_as_weak(b"H")
    assert unconfirmed(tools, env=NO_VALGRIND) == "Valgrind is not on PATH"
    sarif = json.loads(Path("out/triage/bugs.sarif").read_text())["runs"][0]
    (notice,) = sarif["invocations"][0]["toolExecutionNotifications"]
    assert not sarif["results"] and "unconfirmed suspect at " in notice["message"]["text"]
    outcome = run(tools.loader, "triage", "out", env=NO_VALGRIND)
    assert outcome.stdout.startswith("Unconfirmed suspects") and " prog+0x" in outcome.stdout
    assert outcome.stdout.endswith("No bugs in 2 inputs; 1 unconfirmed suspect.\n")
    assert "install Valgrind" in outcome.stderr and len(list(Path("out").glob("*/*.weak"))) == 1


@valgrind
def test_an_unknown_instruction_is_not_harmless(tools: Tools) -> None:
    campaign(b"i")
    assert "an instruction that it does not know" in unconfirmed(tools)
    assert "an instruction that it does not know" in confirm(tools, b"i").stderr


def test_a_failure_of_valgrind_is_not_harmless(tools: Tools) -> None:
    campaign(b"H")
    env = fake_valgrind(
        'for word; do case $word in --log-file=*) log="${word#*=}";; esac; done\n'
        'echo "==1== Valgrind: debuginfo reader: it is damaged" >"$log"; exit 1'
    )
    reason = "Valgrind failed (exit status 1, after: debuginfo reader: it is damaged)"
    assert unconfirmed(tools, env=env) == reason and not list(Path("out/triage/verdicts").iterdir())
    assert reason in confirm(tools, b"H", **env).stderr


@pytest.mark.parametrize("plain", [False, True])
def test_a_build_in_another_mode_proves_nothing(tools: Tools, build: Builder, plain: bool) -> None:
    campaign(b"H")
    program = build("unset.c", "-w", plain=plain)
    assert "RETTOKEN_MODE=uninit" in unconfirmed(tools, "--", program, "@@")


@valgrind
@needs("afl-fuzz")
def test_campaign(tools: Tools, build: Builder) -> None:
    shutil.copy(build("unset.c", "-w", "-DTAME", mode="uninit"), "prog")
    inputs("seeds", b"0")
    command = [tools.loader, "fuzz", "-iseeds", "-oout", "-s1", "-t5000", "-E3000"]
    env = {"AFL_NO_AFFINITY": "1"}
    for start in ("starting", "resuming"):
        outcome = run(*command, "-G1", "--", "./prog", "@@", env=env)
        assert outcome.status == 1 and f"{KIND} in on_heap" in outcome.stdout, outcome.stderr
        assert start in outcome.stderr and re.search(r"  suspects [1-9]", outcome.stderr)


@valgrind
@needs("afl-fuzz")
@pytest.mark.parametrize("mode", ["uninit", "token"])
def test_a_library_that_is_opened_late(tools: Tools, build: Builder, mode: str) -> None:
    library = build("unset.c", "-w", "-DLIBRARY", "-DTAME", "-shared", "-fPIC", mode="uninit")
    shutil.copy(build("unset.c", "-DCALLER", f'-DOPENS="{library}"', mode=mode), "prog")
    inputs("seeds", b"H")
    env = {"AFL_NO_AFFINITY": "1"} | ({"AFL_PRELOAD": library} if mode == "token" else {})
    command = [tools.loader, "fuzz", "-iseeds", "-oout", "-s1", "-t5000", "-E100"]
    outcome = run(*command, "--", "./prog", "@@", env=env)
    assert outcome.status == 1 and f"{KIND} in on_heap" in outcome.stdout, outcome.stderr


@valgrind
def test_doctor(tools: Tools) -> None:
    assert re.search(r"^ok +valgrind .*valgrind-\d", run(tools.loader, "doctor").stdout, re.M)
    outcome = run(tools.loader, "doctor", env=NO_VALGRIND)
    assert re.search(r"^note +valgrind .*install Valgrind", outcome.stdout, re.M)
