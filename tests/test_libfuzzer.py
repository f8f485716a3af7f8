"""A harness under LLVM's libFuzzer, and what it reports without that."""

import re
import shutil
import signal
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV
from support import Builder, Outcome, Tools, must, needs, place, run

FUZZER = "-fsanitize=fuzzer"
ERROR, TIMED_OUT, OUT_OF_MEMORY = 77, 70, 71  # libFuzzer's exit statuses


@pytest.fixture
def libfuzzer(tools: Tools) -> None:
    if not tools.libfuzzer.exists():
        pytest.skip("rettoken was built without libFuzzer")


with_libfuzzer = pytest.mark.usefixtures("libfuzzer")


@pytest.fixture
def harness(build: Builder) -> Path:
    return build("findings.cc", FUZZER)


def corpus(folder: Path, *inputs: bytes) -> Path:
    folder.mkdir()
    for number, data in enumerate(inputs):
        (folder / str(number)).write_bytes(data)
    return folder


def contents(folder: Path, pattern: str = "*") -> list[bytes]:
    return sorted(file.read_bytes() for file in folder.glob(pattern))


def fuzz(harness: Path, folder: Path, *words: object, **env: object) -> Outcome:
    return run(harness, "-seed=1", *words, env=env, cwd=folder)


@with_libfuzzer
@pytest.mark.parametrize("mode", ["token", "lite", "shadow", "tree"])
def test_campaign_grows_its_corpus(build: Builder, tmp_path: Path, mode: str) -> None:
    folder = corpus(tmp_path / "corpus", b"zz")
    program = build("findings.cc", FUZZER, mode=mode)
    outcome = fuzz(program, tmp_path, "-runs=50000", "-max_len=2", folder)
    assert outcome.status == 0 and "Done 50000 runs" in outcome.stderr, outcome.stderr
    assert outcome.stdout == "initialised\n" and "rettoken:" not in outcome.stderr
    assert b"ab" in contents(folder) and all(len(data) <= 2 for data in contents(folder))
    assert re.search(r"DONE +cov: \d+ ft: \d+", outcome.stderr)
    assert re.search(r"NEW_FUNC.* in reached_late\b.*findings.cc:\d+", outcome.stderr)


@with_libfuzzer
@pytest.mark.parametrize(
    ("fault", "flags", "status", "artifact", "summary", "mark"),
    [
        ("overflow", [], 1, "crash", "AddressSanitizer: heap-buffer-overflow", "overflow"),
        ("freed", [], 1, "crash", "AddressSanitizer: heap-use-after-free", "allocation"),
        ("vector", [], 1, "crash", "AddressSanitizer: container-overflow", ""),
        ("null", [], 1, "crash", "AddressSanitizer: SEGV", "null"),
        ("assert", [], ERROR, "crash", "libFuzzer: deadly signal", "assert"),
        ("throw", [], ERROR, "crash", "libFuzzer: deadly signal", "throw"),
        ("exit", [], ERROR, "crash", "libFuzzer: fuzz target exited", "exit"),
        ("const", [], ERROR, "crash", "libFuzzer: overwrites-const-input", ""),
        ("spin", ["-timeout=1"], TIMED_OUT, "timeout", "libFuzzer: timeout", "spin"),
        ("huge", [], OUT_OF_MEMORY, "oom", "libFuzzer: out-of-memory", "huge"),
        ("grow", ["-rss_limit_mb=100"], OUT_OF_MEMORY, "oom", "libFuzzer: out-of-memory", ""),
        ("leak", [], ERROR, "leak", "AddressSanitizer: 100 byte(s) leaked", "leak"),
    ],
)
def test_finding(
    harness: Path,
    tmp_path: Path,
    fault: str,
    flags: list[str],
    status: int,
    artifact: str,
    summary: str,
    mark: str,
) -> None:
    outcome = fuzz(harness, tmp_path, "-runs=1000000", *flags, FAULT=fault)
    assert outcome.status == status and f"SUMMARY: {summary}" in outcome.stderr, outcome.stderr
    assert not mark or place("findings.cc", mark) in outcome.stderr
    (data,) = contents(tmp_path, f"{artifact}-*")
    assert data.startswith(b"!") or fault == "const"


@with_libfuzzer
@pytest.mark.parametrize("link", [[], ["-static-libubsan"]], ids=["shared", "static"])
@pytest.mark.parametrize(
    ("fault", "words"), [("undefined", "runtime error"), ("freed", "heap-use-after-free")]
)
def test_input_is_saved_with_ubsan(
    build: Builder, tmp_path: Path, link: list[str], fault: str, words: str
) -> None:
    program = build("findings.cc", f"{FUZZER},shift", "-fno-sanitize-recover=all", *link)
    outcome = fuzz(program, tmp_path, "-runs=1000000", FAULT=fault)
    assert outcome.status == 1 and words in outcome.stderr, outcome.stderr
    (data,) = contents(tmp_path, "crash-*")
    assert data.startswith(b"!")


@with_libfuzzer
def test_leaks_can_be_ignored(harness: Path, tmp_path: Path) -> None:
    options = "detect_leaks=0"
    outcome = fuzz(harness, tmp_path, "-runs=20000", FAULT="leak", ASAN_OPTIONS=options)
    assert outcome.status == 0, outcome.stderr


@with_libfuzzer
@pytest.mark.parametrize("fault", ["overflow", "null"])
def test_campaign_goes_on_past_an_ignored_error(harness: Path, tmp_path: Path, fault: str) -> None:
    (tmp_path / "known").write_text("fun:*go_wrong*\n")
    folder = corpus(tmp_path / "corpus", b"!")
    env = {"FAULT": fault, "RETTOKEN_OPTIONS": "ignore=known"}
    outcome = fuzz(harness, tmp_path, "-runs=5000", folder, **env)
    assert outcome.status == 0 and "Done 5000 runs" in outcome.stderr, outcome.stderr


@with_libfuzzer
def test_merge(harness: Path, tmp_path: Path) -> None:
    old = corpus(tmp_path / "old", b"ab", b"abc", b"abcd", b"zz", b"zzz", b"!crashes")
    new = corpus(tmp_path / "new")
    assert fuzz(harness, tmp_path, "-merge=1", new, old, FAULT="overflow").status == 0
    assert contents(new) == [b"ab", b"zz"]


@with_libfuzzer
def test_minimize_crash(harness: Path, tmp_path: Path) -> None:
    (tmp_path / "crash").write_bytes(b"!" + b"padding")
    flags = "-minimize_crash=1", "-runs=2000", "-exact_artifact_path=small", "crash"
    fuzz(harness, tmp_path, *flags, FAULT="overflow")
    assert (tmp_path / "small").read_bytes() in (b"!", *(b"!%c" % byte for byte in range(256)))


@with_libfuzzer
@pytest.mark.parametrize("flag", ["-fork=1", "-jobs=1"])
def test_children_fuzz_too(harness: Path, tmp_path: Path, flag: str) -> None:
    folder = corpus(tmp_path / "corpus", b"zz")
    outcome = run(harness, flag, folder, env={"FAULT": "overflow"}, cwd=tmp_path)
    assert outcome.status != 0 and "heap-buffer-overflow" in outcome.stderr, outcome.stderr
    assert contents(tmp_path, "crash-*")


@with_libfuzzer
def test_option_engine_fuzzes_a_bare_folder(harness: Path, tmp_path: Path) -> None:
    folder = corpus(tmp_path / "corpus", b"zz")
    env = {"FAULT": "overflow"}
    run(harness, folder, env=env).assert_clean()
    env["RETTOKEN_OPTIONS"] = "engine=libfuzzer"
    run(harness, folder, env=env, cwd=tmp_path).assert_reports("heap-buffer-overflow")


def test_option_engine_without_a_harness_warns(build: Builder) -> None:
    outcome = run(build("errors.c"), env={"RETTOKEN_OPTIONS": "engine=libfuzzer"})
    assert "engine=libfuzzer does nothing here" in outcome.stderr


def test_mistyped_flag_gets_a_word(harness: Path, tmp_path: Path) -> None:
    outcome = run(harness, "-max_totl_time=1", corpus(tmp_path / "corpus", b"zz"))
    assert outcome.status == 0 and "-max_totl_time=1 is no flag of libFuzzer's" in outcome.stderr


@with_libfuzzer
def test_every_flag_of_the_help_starts_libfuzzer(harness: Path, tmp_path: Path) -> None:
    names = re.findall(r"^ (\w+) +\t", run(harness, "-help=1").stderr, re.M)
    source = Path(__file__).parent.parent / "preload/engines/libfuzzer/choice.c"
    assert len(names) > 50 and set(names) <= set(re.findall(r"\w+", source.read_text()))


@with_libfuzzer
@pytest.mark.parametrize("flags", [[], ["-DCROSS_OVER"], ["-fvisibility=hidden"]])
def test_custom_mutator(build: Builder, tmp_path: Path, flags: list[str]) -> None:
    program = build("mutator.c", FUZZER, *flags)
    folder = corpus(tmp_path / "corpus", b"123456789")
    outcome = fuzz(program, tmp_path, "-runs=300000", "-use_cmp=0", folder)
    outcome.assert_reports("heap-buffer-overflow")


@with_libfuzzer
def test_keywords_are_found(build: Builder, tmp_path: Path) -> None:
    outcome = fuzz(build("keyword_harness.cc", FUZZER, "-std=c++20"), tmp_path, "-runs=20000000")
    assert sorted(outcome.stdout) == list("1234567")


@with_libfuzzer
@pytest.mark.parametrize("flags", [[], ["-use_value_profile=1"]])
def test_checksum_is_passed(build: Builder, tmp_path: Path, flags: list[str]) -> None:
    outcome = fuzz(build("checksum.c", FUZZER), tmp_path, "-runs=5000000", *flags)
    outcome.assert_reports("heap-buffer-overflow")


@with_libfuzzer
@pytest.mark.parametrize("size", [1000, 40_000, 100_000, 500_000])
@pytest.mark.parametrize(("freed", "used"), [(4096, 4096), (4097, 4098), (1000, 2000)])
def test_use_after_free_in_a_long_campaign(
    build: Builder, tmp_path: Path, size: int, freed: int, used: int
) -> None:
    program = build("stale.c", FUZZER)
    size = min(size, 100_000) if used - freed > 1 else size  # or the quarantine would overflow
    outcome = fuzz(program, tmp_path, "-runs=5000", SIZE=size, FREED=freed, USED=used)
    outcome.assert_reports("heap-use-after-free")


@with_libfuzzer
def test_extra_counters(build: Builder, tmp_path: Path) -> None:
    folder = corpus(tmp_path / "corpus")
    assert fuzz(build("extra_counters.c", FUZZER), tmp_path, "-runs=20000", folder).status == 0
    assert len(contents(folder)) > 200


@with_libfuzzer
def test_library_that_is_opened_late(build: Builder, harness: Path, tmp_path: Path) -> None:
    library = build("late_library.c", "-shared", "-fPIC")
    outcome = fuzz(harness, tmp_path, "-runs=5000000", "-use_cmp=0", "-max_len=6", LIBRARY=library)
    outcome.assert_reports("heap-buffer-overflow")


@with_libfuzzer
def test_print_coverage(harness: Path, tmp_path: Path) -> None:
    folder = corpus(tmp_path / "corpus", b"ab")
    text = fuzz(harness, tmp_path, "-runs=0", "-print_coverage=1", folder).stderr
    assert re.search(r"^COVERED_FUNC: hits: 1 .*reached_late.*findings.cc:\d+", text, re.M)
    assert re.search(r"^UNCOVERED_FUNC: hits: 0 .*never_reached", text, re.M)


@with_libfuzzer
def test_trace_malloc(harness: Path, tmp_path: Path) -> None:
    (tmp_path / "input").write_bytes(b"!")
    outcome = fuzz(harness, tmp_path, "-trace_malloc=1", "input", FAULT="leak")
    assert re.search(r"^MALLOC\[\d+\] 0x\w+ 100$", outcome.stderr, re.M)


@with_libfuzzer
def test_report_passes_closed_descriptors(harness: Path, tmp_path: Path) -> None:
    outcome = fuzz(harness, tmp_path, "-close_fd_mask=3", FAULT="overflow")
    outcome.assert_reports("heap-buffer-overflow")


@pytest.fixture
def without_libfuzzer(tools: Tools, tmp_path: Path) -> dict[str, object]:
    """Variables that give a harness a runtime which has no libFuzzer beside it."""
    (tmp_path / "lib").mkdir()
    return {"LD_PRELOAD": shutil.copy(tools.runtime, tmp_path / "lib"), "FAULT": "overflow"}


def test_missing_libfuzzer_is_an_error(
    harness: Path, tmp_path: Path, without_libfuzzer: dict[str, object]
) -> None:
    outcome = run(harness, "-runs=10", corpus(tmp_path / "corpus", b"zz"), env=without_libfuzzer)
    assert outcome.status == 1 and "libclang-rt-dev" in outcome.stderr and not outcome.stdout


def test_files_are_replayed_without_libfuzzer(
    harness: Path, tmp_path: Path, without_libfuzzer: dict[str, object]
) -> None:
    (tmp_path / "input").write_bytes(b"!")
    outcome = run(harness, "-runs=1", "-timeout=25", tmp_path / "input", env=without_libfuzzer)
    outcome.assert_reports("heap-buffer-overflow")
    assert "libFuzzer is missing" in outcome.stderr


@with_libfuzzer
def test_libfuzzer_beside_the_program(
    tools: Tools, harness: Path, tmp_path: Path, without_libfuzzer: dict[str, object]
) -> None:
    shutil.copy(tools.libfuzzer, tmp_path)
    outcome = fuzz(Path(shutil.copy(harness, tmp_path)), tmp_path, **without_libfuzzer)
    outcome.assert_reports("heap-buffer-overflow")


@needs("afl-showmap")
def test_afl_never_loads_libfuzzer(harness: Path, tmp_path: Path) -> None:
    (tmp_path / "input").write_bytes(b"ab")
    env = {**AFL_ENV, "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": tmp_path / "loaded"}
    must("afl-showmap", "-o", "map", "--", harness, "-runs=5", "input", env=env, cwd=tmp_path)
    loaded = b"".join(contents(tmp_path, "loaded.*"))
    assert (tmp_path / "map").read_text() and b"libminshadow" in loaded
    assert b"librettoken-libfuzzer" not in loaded


@pytest.mark.parametrize("fault", ["assert", "throw"])
def test_replay_prints_the_stack_of_an_abort(harness: Path, tmp_path: Path, fault: str) -> None:
    outcome = run(harness, corpus(tmp_path / "corpus", b"!"), env={"FAULT": fault})
    outcome.assert_reports("ABRT")
    assert outcome.status == -signal.SIGABRT and place("findings.cc", fault) in outcome.stderr


def test_replay_reports_an_exit(harness: Path, tmp_path: Path) -> None:
    folder = corpus(tmp_path / "corpus", b"!")
    outcome = run(harness, folder, env={"FAULT": "exit"})
    outcome.assert_reports("fuzz-target-exited")
    assert place("findings.cc", "exit") in outcome.stderr
    run(harness, folder, env={"FAULT": "child"}).assert_clean()


@needs("afl-showmap")
@pytest.mark.parametrize("executor", ["auto", "fork", "reset"])
@pytest.mark.parametrize(("fault", "crashes"), [("exit", True), ("child", False)])
def test_exit_is_a_crash_under_afl(
    harness: Path, tmp_path: Path, executor: str, fault: str, crashes: bool
) -> None:
    env = {**AFL_ENV, "FAULT": fault, "RETTOKEN_OPTIONS": f"executor={executor}"}
    env["AFL_CMIN_CRASHES_ONLY"] = "1"
    folder = corpus(tmp_path / "corpus", b"!")
    run(
        "afl-showmap",
        "-q",
        "-Z",
        "-t",
        "20000",
        "-i",
        folder,
        "-o",
        "maps",
        "--",
        harness,
        env=env,
        cwd=tmp_path,
    )
    assert any(contents(tmp_path / "maps")) == crashes
