"""Under a fuzzer a detected error always ends as a crash, and its first report is kept."""

import json
import re
import signal
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV
from pylib.fuzzer import Fuzzer, ProtocolError
from support import Builder, Tools, must, needs, place, run

both_executors = pytest.mark.parametrize("executor", ["fork", "auto"])
both_linkings = pytest.mark.parametrize(
    "linking", [[], ["-static-libubsan"]], ids=["shared", "static"]
)
FRAME = r"^    #\d+ 0x[0-9a-f]+ \((/.*)\+(0x[0-9a-f]+)\)$"


def instance(
    program: Path, out: Path, options: str = "", name: str = "one", shared: bool = True, **env: str
) -> Fuzzer:
    """One instance of a campaign in `out`. Like afl-fuzz, it gives its folder's relative path."""
    command = [program] if "undefined" in program.name else [program, "@@"]
    env["__AFL_OUT_DIR"] = "."
    return Fuzzer(command, out / name, options=options, shared_input=shared, env=env)


def kept(out: Path) -> list[Path]:
    return sorted(out.glob("reports/*.txt"))


def top_line(report: Path, program: Path) -> str:
    """The source line of the report's first frame in the program."""
    frames = re.findall(FRAME, report.read_text(), re.M)
    offset = next(offset for module, offset in frames if module == str(program))
    return must("addr2line", "-e", program, offset).stdout


@both_executors
@pytest.mark.parametrize(
    ("data", "kind", "ending"),
    [
        (b"h", "heap-buffer-overflow", signal.SIGABRT),
        (b"s", "SEGV", signal.SIGSEGV),
        (b"j", "SEGV", signal.SIGSEGV),
        (b"r", "stack-overflow", signal.SIGSEGV),
        (b"a", "ABRT", signal.SIGABRT),
        (b"aR", "ABRT", signal.SIGABRT),
        (b"f", "FPE", signal.SIGFPE),
        (b"i", "ILL", signal.SIGILL),
        (b"t", "TRAP", signal.SIGTRAP),
        (b"hM", "heap-buffer-overflow", signal.SIGABRT),
        (b"sM", "SEGV", signal.SIGSEGV),
    ],
)
def test_first_report_is_kept(
    build: Builder, tmp_path: Path, executor: str, data: bytes, kind: str, ending: int
) -> None:
    program = build("verdicts.c")
    with instance(program, tmp_path, f"executor={executor}") as fuzzer:
        assert fuzzer.run(b"-").exit_code == 0 and not (tmp_path / "reports").exists()
        assert fuzzer.run(data).signal == ending
        assert fuzzer.run(data.ljust(2) + b"again").signal == ending
    (report,) = kept(tmp_path)
    assert re.fullmatch("[0-9a-f]{16}", report.stem)
    assert sorted(report.parent.iterdir()) == [report.with_suffix(".input"), report]
    assert report.with_suffix(".input").read_bytes() == data
    assert f"\nSUMMARY: AddressSanitizer: {kind} " in report.read_text()
    assert str(program) in dict(re.findall(FRAME, report.read_text(), re.M))


@needs("addr2line")
@pytest.mark.parametrize(("data", "mark"), [(b"h", "overflow"), (b"s", "wild")])
def test_kept_frames_ignore_the_options(
    build: Builder, tmp_path: Path, data: bytes, mark: str
) -> None:
    program = build("verdicts.c")
    with instance(program, tmp_path, f"symbolize=1:strip_path_prefix={program.parent}") as fuzzer:
        printed = fuzzer.run(data).output
    assert place("verdicts.c", mark) in top_line(kept(tmp_path)[0], program)
    assert printed.count(b" in overflow ") == 1 if data == b"h" else printed == b""


def test_instances_share_the_reports(build: Builder, tmp_path: Path) -> None:
    for name in ("one", "two"):
        with instance(build("verdicts.c"), tmp_path, name=name) as fuzzer:
            assert all(fuzzer.run(error + b" " + name.encode()).crashed for error in (b"a", b"b"))
    inputs = {report.with_suffix(".input").read_bytes() for report in kept(tmp_path)}
    assert len(kept(tmp_path)) == 2 and inputs == {b"a one", b"b one"}


def test_another_build_gets_its_own_report(build: Builder, tmp_path: Path) -> None:
    for comment in ("-DFIRST", "-DSECOND"):
        with instance(build("verdicts.c", comment), tmp_path) as fuzzer:
            assert fuzzer.run(b"h").signal == signal.SIGABRT
    assert len(kept(tmp_path)) == 2


def test_input_file_is_not_trusted(build: Builder, tmp_path: Path) -> None:
    with instance(build("verdicts.c"), tmp_path, shared=False) as fuzzer:
        assert fuzzer.run(b"hM").signal == signal.SIGABRT
    assert [path.suffix for path in (tmp_path / "reports").iterdir()] == [".txt"]


@both_executors
@pytest.mark.parametrize(("data", "status"), [(b"sH", 7), (b"aH", 7), (b"sC", 0), (b"aC", 0)])
def test_signals_that_the_program_deals_with_are_its_own(
    build: Builder, tmp_path: Path, executor: str, data: bytes, status: int
) -> None:
    with instance(build("verdicts.c"), tmp_path, f"executor={executor}") as fuzzer:
        assert fuzzer.run(data).exit_code == status
    assert not kept(tmp_path)


@pytest.mark.parametrize("trouble", ["is full", "cannot write to"])
def test_crash_stands_without_room_for_its_report(
    build: Builder, tmp_path: Path, trouble: str
) -> None:
    if trouble == "is full":
        (tmp_path / "reports").mkdir()
        for number in range(1024):
            (tmp_path / f"reports/{number}").touch()
    else:
        (tmp_path / "reports").touch()
    with instance(build("verdicts.c"), tmp_path) as fuzzer:
        endings = [fuzzer.run(data).signal for data in (b"h", b"s", b"h")]
    assert endings == [signal.SIGABRT, signal.SIGSEGV, signal.SIGABRT] and not kept(tmp_path)
    (line,) = (tmp_path / "one/rettoken.log").read_text().splitlines()
    assert trouble in line


@both_executors
@pytest.mark.parametrize("trick", "HBIEXQUPJVSTLFCG")
def test_program_cannot_hide_an_error(
    build: Builder, tmp_path: Path, executor: str, trick: str
) -> None:
    with instance(build("verdicts.c"), tmp_path, f"executor={executor}") as fuzzer:
        assert fuzzer.run(b"h" + trick.encode()).signal == signal.SIGABRT
        assert fuzzer.run(b"-").exit_code == 0
    (report,) = kept(tmp_path)
    assert "SUMMARY: AddressSanitizer: heap-buffer-overflow " in report.read_text()


@both_executors
def test_child_that_outlives_its_run_blames_no_other(
    build: Builder, tmp_path: Path, executor: str
) -> None:
    with instance(build("verdicts.c"), tmp_path, f"executor={executor}") as fuzzer:
        assert [fuzzer.run(data).exit_code for data in (b"hO", b"-W", b"-")] == [0, 0, 0]
    (report,) = kept(tmp_path)
    assert not report.with_suffix(".input").exists()


@pytest.mark.parametrize("executor", ["fork", "auto", "reset"])
def test_harness_cannot_outrun_its_thread(build: Builder, tmp_path: Path, executor: str) -> None:
    program = build("failing_thread.c", "-fsanitize=fuzzer")
    with Fuzzer([program], tmp_path, options=f"executor={executor}", shared_input=True) as fuzzer:
        assert fuzzer.run(b"-").exit_code == 0
        first = fuzzer.run(b"A")
        assert first.signal == signal.SIGABRT and b"heap-buffer-overflow" in first.output
        assert fuzzer.run(b"-").exit_code == 0


@both_executors
@pytest.mark.parametrize("variable", ["ASAN_OPTIONS", "LSAN_OPTIONS", "RETTOKEN_OPTIONS"])
def test_options_cannot_hide_an_error(
    build: Builder, tmp_path: Path, executor: str, variable: str
) -> None:
    env = {"RETTOKEN_OPTIONS": "", variable: "exitcode=0:abort_on_error=0"}
    env["RETTOKEN_OPTIONS"] += f":executor={executor}"
    with Fuzzer([build("verdicts.c"), "@@"], tmp_path, env=env) as fuzzer:
        assert fuzzer.run(b"h").signal == signal.SIGABRT


def test_error_before_the_snapshot_is_named(build: Builder, tmp_path: Path) -> None:
    with pytest.raises(ProtocolError, match="ended before a hello"):
        instance(build("verdicts.c"), tmp_path, FAIL_EARLY="1")
    log = (tmp_path / "one/rettoken.log").read_text()
    assert "fails with heap-buffer-overflow before it takes any input" in log


@needs("addr2line")
@both_executors
@both_linkings
@pytest.mark.parametrize(
    ("source", "flag", "data"),
    [
        ("undefined.cc", "-fsanitize=address,fuzzer", b"A"),
        ("verdicts.c", "-fsanitize-recover=all", b"uH"),
        ("verdicts.c", "-fno-sanitize-recover=all", b"u"),
    ],
)
def test_ubsan_finding_is_a_crash(
    build: Builder,
    tmp_path: Path,
    executor: str,
    linking: list[str],
    source: str,
    flag: str,
    data: bytes,
) -> None:
    program = build(source, "-fsanitize=undefined", flag, *linking)
    for options in ("", "print_stacktrace=1", "halt_on_error=1:abort_on_error=0:exitcode=0"):
        with instance(program, tmp_path, f"executor={executor}", UBSAN_OPTIONS=options) as fuzzer:
            statuses = [fuzzer.run(each).status & 0xFF7F for each in (b"-", data, b"-", data)]
        assert statuses == [0, signal.SIGABRT, 0, signal.SIGABRT]
    (report,) = kept(tmp_path)
    where = place(source, "undefined")
    assert re.match(rf"\S*{where}:\d+: runtime error: signed integer overflow", report.read_text())
    assert report.with_suffix(".input").read_bytes() == data
    if not linking:
        assert where in top_line(report, program)


@both_executors
@both_linkings
@pytest.mark.parametrize("options", ["nonsense", "suppressions=missing", "log_path=/dev/null/log"])
def test_ubsan_finding_survives_faulty_options(
    build: Builder, tmp_path: Path, executor: str, linking: list[str], options: str
) -> None:
    program = build("undefined.cc", "-fsanitize=undefined", "-fsanitize=address,fuzzer", *linking)
    with instance(program, tmp_path, f"executor={executor}", UBSAN_OPTIONS=options) as fuzzer:
        assert [fuzzer.run(data).signal for data in (b"-", b"A")] == [None, signal.SIGABRT]
    (report,) = kept(tmp_path)
    text = report.read_text()
    # Where UBSan exits over its options before it describes the finding, the check is unknown.
    described = "runtime error: signed integer overflow" in text
    check = "signed-integer-overflow" if described else "undefined-behavior"
    assert f"SUMMARY: UndefinedBehaviorSanitizer: {check} " in text


def test_ubsan_is_left_alone_outside_a_fuzzer(build: Builder, tools: Tools, tmp_path: Path) -> None:
    program = build("undefined.cc", "-fsanitize=undefined", "-fsanitize=address,fuzzer")
    (tmp_path / "input").write_text("A")
    outcome = run(program, tmp_path / "input")
    assert outcome.status == 0 and outcome.stderr.count("runtime error: signed integer") == 1
    outcome = run(tools.loader, "triage", "input", "--", program, "@@", cwd=tmp_path)
    assert outcome.status == 1 and "signed-integer-overflow" in outcome.stdout, outcome.stderr


def test_harness_bug_is_the_same_when_kept_and_when_replayed(
    build: Builder, tools: Tools, tmp_path: Path
) -> None:
    program = build("undefined.cc", "-fsanitize=undefined", "-fsanitize=address,fuzzer")
    with instance(program, tmp_path / "out") as fuzzer:
        assert fuzzer.run(b"A").signal == signal.SIGABRT
    (tmp_path / "out/one/crashes").mkdir()
    (tmp_path / "out/one/crashes/id:000000").write_text("A")
    (tmp_path / "out/one/fuzzer_stats").touch()
    outcome = run(tools.loader, "triage", "out", "--", program, "@@", cwd=tmp_path)
    (bug,) = json.loads((tmp_path / "out/triage/bugs.json").read_text())
    assert outcome.status == 1 and bug["reproduced"]


@needs("afl-fuzz")
def test_refusal_reaches_the_user_of_afl_fuzz(build: Builder, tmp_path: Path) -> None:
    (tmp_path / "in").mkdir()
    (tmp_path / "in/seed").write_text("-")
    command = ["afl-fuzz", "-iin", "-oout", "-V1", "--", build("verdicts.c"), "@@"]
    for _ in range(2):
        outcome = run(*command, env=AFL_ENV | {"RETTOKEN_OPTIONS": "colour=red"}, cwd=tmp_path)
        (line,) = (tmp_path / "out/default/rettoken.log").read_text().splitlines(keepends=True)
        assert line.startswith("rettoken: RETTOKEN_OPTIONS: unknown key 'colour'")
        assert outcome.status == 1 and outcome.stderr.count(line) == 1


def test_fuzzer_hears_a_warning_once(
    build: Builder, tmp_path: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    command, options = [build("verdicts.c"), "@@"], "log_path=missing/log"
    with Fuzzer(command, tmp_path, options=options, capture="null") as fuzzer:
        assert [fuzzer.run(b"h").signal for _ in range(3)] == [signal.SIGABRT] * 3
    assert re.fullmatch(
        "rettoken: cannot write to log_path=missing/log.*\n", capfd.readouterr().err
    )
