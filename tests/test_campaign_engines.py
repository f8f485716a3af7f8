"""rettoken fuzz on a harness, under AFL++, libFuzzer or both."""

import re
import shutil
from pathlib import Path

import pytest

from campaigning import BRIEF, afl_options, bugs_found, contents, fuzz, fuzz_until
from support import Builder, Tools, must, needs, place, run
from triaging import inputs, places

pytestmark = needs("afl-fuzz")

SHALLOW = ("heap-buffer-overflow", place("hidden_bugs.c", "shallow"))
LOCKED = ("heap-buffer-overflow", place("hidden_bugs.c", "locked"))
PASSWORD = b'o"pen\\\0\xff!'
ALONE = ["--engine=libfuzzer", "-s1", "-t5000"]


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, tools: Tools) -> None:
    if not tools.libfuzzer.exists():
        pytest.skip("rettoken was built without libFuzzer")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFL_NO_AFFINITY", "1")
    inputs("seeds", b"@0")


@pytest.fixture
def harness(build: Builder) -> Path:
    return build("hidden_bugs.c", "-fsanitize=fuzzer")


def instances() -> list[str]:
    return sorted(path.parent.name for path in Path("out").glob("*/cmdline"))


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ([], ["default"]),
        (["-j2"], ["default", "default-libfuzzer"]),
        (["-j3", "--name=a"], ["a", "a-2", "a-libfuzzer"]),
        (["-j2", "--engine=afl"], ["default", "default-2"]),
        (["-j2", "--engine=libfuzzer"], ["default-libfuzzer", "default-libfuzzer-2"]),
        (["-j2", "--files=discard"], ["default", "default-2"]),
    ],
)
def test_choice_of_engines(tools: Tools, harness: Path, words: list[str], names: list[str]) -> None:
    outcome = fuzz(tools, *BRIEF, *words, "--", harness)
    assert outcome.status in (0, 1) and instances() == names, outcome.stderr
    assert ("works only with AFL++" in outcome.stderr) == ("--files=discard" in words)


@pytest.mark.parametrize("jobs", [1, 2])
def test_findings_besides_crashes(tools: Tools, build: Builder, jobs: int) -> None:
    """Each seed is one bit away from a finding."""
    inputs("seeds", b"h", b"m", b"l", b"x")

    def has_met_all() -> bool:
        return {data[:1] for data in contents("*/*/*")} >= {b"H", b"M", b"L", b"X"}

    program = build("four_findings.cc", "-fsanitize=fuzzer")
    outcome = fuzz_until(tools, has_met_all, "--leaks", f"-j{jobs}", "-t200", "--", program)
    kinds = {bug["kind"] for bug in bugs_found()}
    assert outcome.status == 1 and "\n4 bugs in " in outcome.stdout, outcome
    assert len(kinds) == 4 and kinds > {"timeout", "out-of-memory", "memory-leak"}


@pytest.mark.parametrize("flags", [[], ["-DCROSS_OVER"], ["-s"]], ids=["mutator", "cross", "strip"])
def test_custom_mutator_is_called(tools: Tools, build: Builder, flags: list[str]) -> None:
    inputs("seeds", b"0123456789", b"012345678")
    program = build("mutator.c", "-fsanitize=fuzzer", *flags)
    outcome = fuzz_until(tools, lambda: contents("*/crashes/*"), "-t5000", "--", program)
    assert outcome.status == 1 and "heap-buffer-overflow" in outcome.stdout, outcome
    assert instances() == ["default-libfuzzer"]


def test_libfuzzer_goes_on_without_piling_up_copies(tools: Tools, harness: Path) -> None:
    inputs("seeds", *(b"S%d" % number for number in range(20)), b"@0")
    outcome = fuzz(tools, *ALONE, "-E20000", "--", harness, "@@")
    assert outcome.status == 1 and places(bugs_found()) == [SHALLOW], outcome
    findings = Path("out/default-libfuzzer.log").read_text().count("Test unit written")
    assert findings > 20 and len(contents("*/crashes/*")) <= findings.bit_length()
    assert not any(data.startswith(b"S") for data in contents("*/queue/*"))
    assert len(list(Path("seeds").iterdir())) == 21
    assert re.search(r"crashes [1-9] .* runs 20\.0k .* edges [1-9]", outcome.stderr), outcome.stderr


def test_failure_on_the_empty_input_is_explained(tools: Tools, build: Builder) -> None:
    program = build("hidden_bugs.c", "-fsanitize=fuzzer", "-DFIRST_BYTE")
    outcome = fuzz(tools, *ALONE, "--", program)
    assert outcome.status in (1, 2) and "fails on the empty input" in outcome.stderr, outcome
    assert "ERROR: AddressSanitizer: heap-buffer-overflow" in outcome.stderr


def test_crash_that_takes_earlier_inputs_is_listed(tools: Tools, build: Builder) -> None:
    inputs("seeds", b"W1", b"W2", b"@0")
    program = build("hidden_bugs.c", "-fsanitize=fuzzer", "-DWEAR")
    outcome = fuzz(tools, *ALONE, "-E50", "--", program)
    assert outcome.status == 1 and "1 bug seen only while fuzzing" in outcome.stdout, outcome
    assert places(bugs_found()) == [("heap-buffer-overflow", place("hidden_bugs.c", "worn"))]


@pytest.mark.parametrize("form", ["file", "folder"])
def test_dictionaries_reach_libfuzzer(tools: Tools, harness: Path, form: str) -> None:
    lines = (
        '\ufeff# words\r\n\r\n  key@1 = "o\\"pen\\\\\\x00\\xFF!" \r\nrare@3="rare"\r\nno word\r\n'
    )
    Path("words").write_bytes(lines.encode())
    Path("other").write_text('"other"\n')
    source = "words@2" if form == "file" else inputs("folder", PASSWORD)

    def is_open() -> bool:
        return any(data.startswith(PASSWORD) for data in contents("*/crashes/*"))

    inputs("seeds", b"a seed that is long enough")
    fuzz_until(tools, is_open, *ALONE, "-x", "other", "-x", source, "--", harness)
    assert LOCKED in places(bugs_found())
    assert len(Path("out/default-libfuzzer/dictionary").read_text().splitlines()) == 2


def test_inputs_flow_to_libfuzzer(tools: Tools, harness: Path) -> None:
    def has_arrived() -> bool:
        log = Path("out/default-libfuzzer.log")
        if log.exists() and "INITED" in log.read_text() and not Path("out/beta").exists():
            inputs("out/beta/queue", PASSWORD)
        return PASSWORD in contents("default-libfuzzer/crashes/*")

    Path("known").write_text("fun:shallow\nfun:deep\n")
    fuzz_until(tools, has_arrived, *ALONE, "--ignore=known", "--", harness)
    assert LOCKED in places(bugs_found())


def test_inputs_flow_to_afl(tools: Tools, harness: Path) -> None:
    """The campaign is resumed, first with both engines and then with AFL++ alone."""
    assert fuzz(tools, *BRIEF, "--", harness).status in (0, 1)
    shutil.rmtree("seeds")
    both = run(tools.loader, "fuzz", "-oout", "-j2", "-E200", "--", harness)
    assert both.status in (0, 1) and "resuming" in both.stderr, both.stderr
    assert b"@0" in contents("default-libfuzzer/queue/*")
    assert "-F out/default-libfuzzer/queue " in afl_options()
    Path("out/default-libfuzzer/queue/found").write_bytes(PASSWORD)
    fuzz_until(
        tools,
        lambda: PASSWORD in contents("default/crashes/*"),
        *("--", harness),
        env={"AFL_IMPORT_FIRST": "1"},
    )
    assert LOCKED in places(bugs_found())


def test_libfuzzer_resumes_with_its_settings(tools: Tools, harness: Path) -> None:
    inputs("seeds", PASSWORD, b"@0")
    fuzz(tools, *ALONE, "-E10", "-G64", "-D", "--memory-limit=700", "--", harness)
    corpus = contents("*/queue/*")
    shutil.rmtree("seeds")
    env = {"RETTOKEN_OPTIONS": "engine=libfuzzer"}
    again = run(tools.loader, "fuzz", "-oout", "-E10", "-D", "--", harness, env=env)
    assert again.status == 1 and LOCKED in places(bugs_found()), again
    assert "resuming" in again.stderr and "-D has no effect" in again.stderr
    assert corpus <= contents("*/queue/*")
    settings = Path("out/.rettoken-settings").read_text().split()
    assert settings == ["memory_limit_mb=700", "timeout_ms=5000"]


def test_without_libfuzzer(tools: Tools, build: Builder) -> None:
    """A copy of the installation lacks that library."""
    shutil.copytree(tools.bin, "bin")
    shutil.copytree(tools.lib, "lib", ignore=shutil.ignore_patterns("*libfuzzer*"))
    copy = Tools(Path.cwd(), tools.gcc, tools.gxx)
    program = build("mutator.c", "-fsanitize=fuzzer")
    refused = fuzz(copy, "--engine=both", "-j2", "--", program)
    assert refused.status == 2 and "libclang-rt" in refused.stderr and not Path("out").exists()
    outcome = fuzz(copy, *BRIEF, "--", program)
    assert outcome.status == 0 and instances() == ["default"], outcome.stderr
    assert re.search("only libFuzzer calls the custom mutator.*libclang-rt", outcome.stderr)
    report = must(copy.loader, "doctor", program).stdout
    assert re.search(r"^warning +harness .*libclang-rt", report, re.M), report
    report = must(tools.loader, "doctor", program).stdout
    assert re.search(r"^ok +harness .*for its custom mutator", report, re.M), report


def test_undefined_behavior_under_libfuzzer(tools: Tools) -> None:
    Path("shift.c").write_text(
        "volatile int sink;\n"
        "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) {\n"
        "  if (size && *data == 'U') sink = 1 << (size + 40);\n"
        "  return 0;\n"
        "}\n"
    )
    must(tools.cc, "-g", "-fsanitize=fuzzer,undefined", "shift.c", "-o", "shift")
    inputs("seeds", b"@0", b"U")
    outcome = fuzz(tools, *ALONE, "-E50", "--", "./shift")
    assert places(bugs_found()) == [("shift-exponent", "shift.c:3")], outcome
