"""What a build that was written for Clang and libFuzzer expects of its compiler."""

from pathlib import Path

import pytest

from support import Tools, must, needs, run

PROVIDER = "fuzzer/FuzzedDataProvider.h"
HARNESS = f"""#include <{PROVIDER}>
    #include <cstdio>
    #if __has_include(<__clang_cuda_math.h>) || __has_include(<sanitizer/msan_interface.h>)
    #error other headers of Clang are visible
    #endif
    extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {{
      FuzzedDataProvider input(data, size);
      char last = input.ConsumeIntegral<unsigned char>();
      return printf("%c %s", last, input.ConsumeRemainingBytesAsString().c_str()) < 0;
    }}"""
LEAK = """#include <stdlib.h>
    void *volatile kept;
    int main(void) { for (int i = 0; i < 9; i++) kept = malloc(7); }"""


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.skipif(
    not any(Path("/usr/lib").glob(f"llvm-*/lib/clang/*/include/{PROVIDER}")),
    reason="libclang-rt-dev is not installed",
)
def test_data_provider_is_found(tools: Tools) -> None:
    Path("harness.cc").write_text(HARNESS)
    Path("input").write_text("abc")
    strict = ("-Wall", "-Wextra", "-pedantic", "-Werror", "-std=c++11")
    must(tools.cxx, *strict, "-fsanitize=fuzzer", "harness.cc").assert_clean()
    assert must("./a.out", "input").stdout == "c ab"


def test_missing_data_provider_names_its_package(tools: Tools) -> None:
    Path("harness.cc").write_text(f"#include <{PROVIDER}>")
    outcome = run(tools.cxx, "-U__RETTOKEN_DATA_PROVIDER", "-c", "harness.cc")
    assert outcome.status == 1 and "install the package libclang-rt-dev" in outcome.stderr


@pytest.mark.parametrize("flag", ["-I", "-isystem"])
def test_own_data_provider_wins(tools: Tools, flag: str) -> None:
    Path("own/fuzzer").mkdir(parents=True)
    Path("own", PROVIDER).write_text("int own_copy;")
    Path("harness.cc").write_text(f"#include <{PROVIDER}>")
    assert "own_copy" in must(tools.cxx, flag, "own", "-E", "harness.cc").stdout


def test_leak_flag_turns_detection_on(tools: Tools) -> None:
    Path("leak.c").write_text(LEAK)
    must(tools.cc, "-fsanitize=address,leak", "-c", "leak.c").assert_clean()
    must(tools.cc, "-fsanitize=address,leak", "-Wl,--gc-sections", "leak.o").assert_clean()
    outcome = run("./a.out")
    assert outcome.status != 0 and "LeakSanitizer: detected memory leaks" in outcome.stderr
    run("./a.out", env={"ASAN_OPTIONS": "detect_leaks=0"}).assert_clean()
    must(tools.cc, "-fsanitize=leak", "-fno-sanitize=leak", "leak.o")
    run("./a.out").assert_clean()


@needs("cmake")
def test_interprocedural_optimisation_of_cmake(tools: Tools) -> None:
    Path("poke.c").write_text("void poke(volatile char *block, int at) { block[at] = 1; }")
    Path("main.c").write_text("""#include <stdlib.h>
        void poke(volatile char *, int);
        int main(int argc, char **argv) { poke(malloc(5), 4 + argc); }""")
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.16)
        project(ipo C)
        include(CheckIPOSupported)
        check_ipo_supported()
        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
        add_library(poke STATIC poke.c)
        add_executable(main main.c)
        target_link_libraries(main poke)""")
    must("cmake", "-B", "out", env={"CC": tools.cc})
    assert "rettoken-gcc-ar" in must("cmake", "--build", "out", "--verbose").stdout
    run("out/main").assert_reports("heap-buffer-overflow")
