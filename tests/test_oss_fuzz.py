"""A project built by OSS-Fuzz's conventions, then run and reproduced in ClusterFuzz's way."""

import re
import shutil
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV
from support import PROGRAMS, Outcome, Tools, must, needs, place, run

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
