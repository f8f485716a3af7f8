"""A project built by OSS-Fuzz's conventions, then run and reproduced in ClusterFuzz's way."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV
from support import PROGRAMS, Outcome, Tools, must, needs, place, run

Job = Callable[..., Outcome]

CFLAGS = (
    "-O1 -fno-omit-frame-pointer -gline-tables-only -Wno-error=enum-constexpr-conversion "
    "-Wno-error=incompatible-function-pointer-types -Wno-error=int-conversion "
    "-Wno-error=deprecated-declarations -Wno-error=implicit-function-declaration "
    "-Wno-error=implicit-int -Wno-error=unknown-warning-option -Wno-error=vla-cxx-extension "
    "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION "
    "-fsanitize=address -fsanitize-address-use-after-scope -fsanitize=fuzzer-no-link"
)
BUILD_SH = """
    echo 'void poke(char *block, int at) { block[at] = 1; }' >poke.c
    $CC $CFLAGS -Werror -c poke.c
    ar cr libpoke.a poke.o
    $CXX $CXXFLAGS -Werror -c "$SRC/oss_fuzz.cc"
    $CXX $CXXFLAGS oss_fuzz.o -o "$OUT/poke_fuzzer" $LIB_FUZZING_ENGINE libpoke.a
"""
ASAN_OPTIONS = (
    "alloc_dealloc_mismatch=0:allocator_may_return_null=1:allow_user_segv_handler=0:"
    "detect_leaks=1:detect_stack_use_after_return=1:handle_abort=1:handle_segv=1:"
    "malloc_context_size=128:print_scariness=1:quarantine_size_mb=10:redzone=32:strict_memcmp=0"
)


@pytest.fixture(scope="module")
def target(tools: Tools, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The fuzz target in $OUT, on a machine where rettoken is not installed."""
    work = tmp_path_factory.mktemp("oss-fuzz")
    for folder in (tools.bin, tools.lib):
        shutil.copytree(folder, work / "prefix" / folder.name)
    (work / "out").mkdir()
    env = {
        "CC": work / "prefix/bin/rettoken-gcc",
        "CXX": work / "prefix/bin/rettoken-g++",
        "CFLAGS": CFLAGS,
        "CXXFLAGS": f"{CFLAGS} -stdlib=libc++",
        "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer",
        "SRC": PROGRAMS,
        "OUT": work / "out",
    }
    run("sh", "-euc", BUILD_SH, env=env, cwd=work).assert_clean()
    shutil.copy(tools.runtime, work / "out")
    if tools.libfuzzer.exists():
        shutil.copy(tools.libfuzzer, work / "out")
    shutil.rmtree(work / "prefix")
    return work / "out/poke_fuzzer"


def reproduce(target: Path, folder: Path, data: bytes, **env: str) -> Outcome:
    """The outcome, with the file that ClusterFuzz reads in place of stderr."""
    log = folder / "stderr"
    log.write_text("")
    (folder / "testcase").write_bytes(data)
    env |= {"ASAN_OPTIONS": ASAN_OPTIONS, "AFL_DRIVER_STDERR_DUPLICATE_FILENAME": str(log)}
    outcome = run(target, folder / "testcase", env=env)
    return Outcome(outcome.status, outcome.stdout, log.read_text())


@needs("afl-fuzz")
@pytest.mark.parametrize("extra", [{}, {"AFL_DRIVER_DONT_DEFER": "1"}], ids=["deferred", "early"])
def test_fuzz_and_reproduce(target: Path, tmp_path: Path, extra: dict[str, str]) -> None:
    (tmp_path / "in").mkdir()
    (tmp_path / "in/seed").write_text("L")
    env = {
        "ASAN_OPTIONS": f"{ASAN_OPTIONS}:abort_on_error=1:symbolize=0",
        "AFL_DRIVER_STDERR_DUPLICATE_FILENAME": str(tmp_path / "log"),
        "AFL_BENCH_UNTIL_CRASH": "1",
        "AFL_FAST_CAL": "1",
    }
    flags = ["-Sdefault", "-iin", "-oout", "-mnone", "-t5000", "-s1", "-E20000"]
    must("afl-fuzz", *flags, target, 2147483647, env=AFL_ENV | env | extra, cwd=tmp_path)
    assert "ERROR: AddressSanitizer: heap-buffer-overflow" in (tmp_path / "log").read_text()
    crash = min(tmp_path.glob("out/default/crashes/id:*"))
    outcome = reproduce(target, tmp_path, crash.read_bytes())
    assert (outcome.status, outcome.kind) == (1, "heap-buffer-overflow")
    caller = rf"#1 \w+ in LLVMFuzzerTestOneInput \S*{place('oss_fuzz.cc', 'overflow')}"
    assert re.search(rf"#0 \w+ in poke \S*poke.c:1\n +{caller}", outcome.stderr)


def test_leak_is_reproduced(target: Path, tmp_path: Path) -> None:
    assert reproduce(target, tmp_path, b"fine") == Outcome(0, "noise\n", "noise\n")
    assert "5 byte(s) leaked in 1 allocation(s)" in reproduce(target, tmp_path, b"L").stderr


def test_closed_output_leaves_reports(target: Path, tmp_path: Path) -> None:
    outcome = reproduce(target, tmp_path, b"L", AFL_DRIVER_CLOSE_FD_MASK="3")
    assert "LeakSanitizer" in outcome.stderr and "noise" not in outcome.stdout + outcome.stderr


@pytest.fixture
def libfuzzer_job(tools: Tools, target: Path, tmp_path: Path) -> Job:
    """Starts the target as ClusterFuzz's libFuzzer engine does, among that engine's folders."""
    if not tools.libfuzzer.exists():
        pytest.skip("rettoken was built without libFuzzer")
    for name in ("new", "corpus", "merged", "found"):
        (tmp_path / name).mkdir()
    (tmp_path / "corpus/seed").write_text("fine")

    def start(*words: object, options: str = "") -> Outcome:
        env = {"ASAN_OPTIONS": f"{ASAN_OPTIONS}:symbolize=0:exitcode=77{options}"}
        return run(target, "-timeout=25", "-rss_limit_mb=2560", *words, env=env, cwd=tmp_path)

    return start


@pytest.mark.parametrize("strategy", ["-max_len=77", "-use_value_profile=1", "-fork=1"])
def test_libfuzzer_engine_finds_a_crash(libfuzzer_job: Job, tmp_path: Path, strategy: str) -> None:
    flags = "-artifact_prefix=found/", "-max_total_time=100", "-print_final_stats=1", strategy
    outcome = libfuzzer_job(*flags, "new", "corpus", options=":detect_leaks=0")
    assert (outcome.status, outcome.kind) == (77, "heap-buffer-overflow"), outcome.stderr
    assert re.search(r"^INFO: Loaded \d+ modules +\([1-9]", outcome.stderr, re.M)
    assert re.search(r"^stat::number_of_executed_units: \d+$", outcome.stderr, re.M)
    (crash,) = re.findall(r"Test unit written to (.*crash-.*)", outcome.stderr)
    outcome = libfuzzer_job("-runs=100", tmp_path / crash)
    assert (outcome.status, outcome.kind) == (77, "heap-buffer-overflow")


def test_libfuzzer_engine_merges_and_finds_leaks(libfuzzer_job: Job, tmp_path: Path) -> None:
    (tmp_path / "new/crashes").write_bytes(b"\xff")
    (tmp_path / "new/same").write_text("fine too")
    assert libfuzzer_job("-merge=1", "merged", "corpus", "new").status == 0
    assert [file.read_text() for file in tmp_path.glob("merged/*")] == ["fine"]
    (tmp_path / "leaks").write_text("L")
    outcome = libfuzzer_job("-runs=100", "leaks")
    assert outcome.status == 77 and "ERROR: LeakSanitizer" in outcome.stderr


def test_libfuzzer_engine_minimises_and_cleanses(libfuzzer_job: Job, tmp_path: Path) -> None:
    (tmp_path / "crash").write_bytes(b"\xffabc")
    flags = "-minimize_crash=1", "-runs=1000", "-exact_artifact_path=small", "crash"
    libfuzzer_job(*flags, options=":detect_leaks=0")
    assert len((tmp_path / "small").read_bytes()) < 4
    assert libfuzzer_job("-runs=100", "small").kind == "heap-buffer-overflow"
    assert libfuzzer_job("-cleanse_crash=1", "-exact_artifact_path=clean", "crash").status == 0
    assert (tmp_path / "clean").read_bytes() == b"\xff   "


@pytest.mark.parametrize("engine", ["-lFuzzingEngine", "{lib}/librettoken-fuzzer.a"])
def test_other_names_of_the_engine(tools: Tools, target: Path, tmp_path: Path, engine: str) -> None:
    objects = [target.parent.parent / name for name in ("oss_fuzz.o", "libpoke.a")]
    must(tools.cc, engine.format(lib=tools.lib), *objects, "-lc++", cwd=tmp_path)
    assert must(tmp_path / "a.out", "/dev/null").stdout == "noise\n"


def test_clangs_lists_are_translated(tools: Tools) -> None:
    names = "array-bounds,function,shift,unsigned-integer-overflow"
    flags = [f"-fsanitize={names}", f"-fno-sanitize-recover={names}", "-Qunused-arguments"]
    flags.append("-fsanitize-coverage=trace-pc-guard,trace-cmp")
    plan = must(tools.cc, *flags, "-###", "-c", "-xc", "/dev/null").stderr
    for kept in ("sanitize=bounds", "sanitize=shift", "recover=bounds", "coverage=trace-cmp"):
        assert kept in plan
