"""rettoken-gcc and rettoken-g++ as drop-in compilers."""

import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import Tools, must, needs, run

RUNTIME = "libminshadow.so"
FILES = {
    "empty.c": "int main(void) { return 0; }\n",
    "poke.c": "void poke(char *block, int at) { block[at] = 1; }\n",
    # Overflows in poke() if it has an argument.
    "main.c": """#include <stdlib.h>
        void poke(char *, int);
        int main(int argc, char **argv) { char *p = malloc(5); poke(p, 3 + argc); free(p); }""",
    "main.cc": """extern "C" void poke(char *, int);
        int main(int argc, char **) { char *p = new char[5]; poke(p, 3 + argc); delete[] p; }""",
    "harness.c": """#include <stdio.h>
        int LLVMFuzzerTestOneInput(const char *data, size_t size) { return puts("ran") < 0; }""",
}


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Work in a folder that holds FILES, out of reach of the make that runs the tests."""
    monkeypatch.chdir(tmp_path)
    for name in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)
    write(FILES)


def write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).write_text(text)


def needed(path: str) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", must("readelf", "-d", path).stdout)


def plan(*command: object, env: dict[str, str] | None = None) -> list[str]:
    """The words of the commands that GCC would run."""
    lines = must(*command, "-###", env=env).stderr.splitlines()
    return [word for line in lines if line.startswith(" ") for word in shlex.split(line)]


def assert_checked(program: str) -> None:
    """The program was built from main.c or main.cc and poke.c, with checks and the runtime."""
    assert needed(program)[0] == RUNTIME
    run(program).assert_clean()
    run(program, "overflow").assert_reports("heap-buffer-overflow")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-no-pie -fno-pie",
        "-O2 -flto",
        "-Wl,--as-needed -lm -pthread",
        "-nodefaultlibs -lc",
        "-fsanitize=address",
        "-fsanitize=undefined,address -static-libasan",
        "-lasan -l asan -Xlinker -lasan",
        "-fplugin=rettoken.so",
    ],
)
def test_program_is_checked(tools: Tools, flags: str) -> None:
    must(tools.cc, *flags.split(), "main.c", "poke.c").assert_clean()
    assert_checked("./a.out")
    assert not re.search("lib[al]san", " ".join(needed("a.out")))


def test_as_needed_is_restored_and_the_users_run_path_comes_first(tools: Tools) -> None:
    must(tools.cc, "empty.c", "-Wl,--as-needed", "-lm", "-Wl,-rpath,/mine")
    assert needed("a.out") == [RUNTIME, "libc.so.6"]
    assert "[/mine:" in must("readelf", "-d", "a.out").stdout


@pytest.mark.parametrize("linker", ["bfd", pytest.param("gold", marks=needs("ld.gold"))])
def test_plain_objects_get_the_string_for_afl(tools: Tools, linker: str) -> None:
    write({"hide.map": "{ local: *; };"})
    must(tools.gcc, "-c", "empty.c")
    flags = "-Wl,--gc-sections,--version-script=hide.map,--fatal-warnings"
    must(tools.cc, f"-fuse-ld={linker}", flags, "empty.o").assert_clean()
    must("strip", "a.out")
    assert b"__AFL_SHM_ID\0" in Path("a.out").read_bytes()
    assert re.search(r"GNU_STACK.* RW ", must("readelf", "-lW", "a.out").stdout)


def test_shared_library_links_without_the_runtime(tools: Tools) -> None:
    must(tools.cc, "-shared", "-fPIC", "-Wl,--no-undefined", "poke.c", "-o", "libpoke.so")
    assert RUNTIME not in needed("libpoke.so")
    must(tools.cxx, "main.cc", "./libpoke.so")
    assert_checked("./a.out")


@pytest.mark.parametrize("name", ["no_such_function", "__isoc23_strtol", "strlcpy"])
def test_links_no_more_than_gcc_does(tools: Tools, name: str) -> None:
    write({"probe.c": f"char {name}(void); int main(void) {{ return {name}(); }}"})
    assert run(tools.cc, "-w", "probe.c").status == run(tools.gcc, "-w", "probe.c").status


def test_partial_link(tools: Tools) -> None:
    must(tools.cc, "-r", "main.c", "poke.c", "-o", "both.o").assert_clean()
    must(tools.cc, "both.o")
    assert_checked("./a.out")


@pytest.mark.parametrize("flags", ["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-c -static"])
def test_commands_that_do_not_link_are_silent(tools: Tools, flags: str) -> None:
    must(tools.cc, "-Werror", *flags.split(), "main.c").assert_clean()
    assert not Path("a.out").exists()


def test_assembly(tools: Tools) -> None:
    write({"a.s": "nop\n", "b.S": "#define IDLE nop\nIDLE\n"})
    must(tools.cc, "-c", "a.s", "b.S").assert_clean()


def test_source_on_stdin(tools: Tools) -> None:
    source = FILES["main.c"] + "\n" + FILES["poke.c"]
    subprocess.run([tools.cc, "-x", "c", "-"], input=source, text=True, check=True)
    assert_checked("./a.out")


@pytest.mark.parametrize(
    "flag",
    ["--version", "-dumpversion", "-dumpmachine", "-print-search-dirs", "-print-prog-name=ld"],
)
def test_queries_answer_as_gcc_does(tools: Tools, flag: str) -> None:
    assert run(tools.cc, flag) == run(tools.gcc, flag)


def test_no_input(tools: Tools) -> None:
    assert "gcc version" in must(tools.cc, "-v").stderr
    assert "no input files" in run(tools.cc).stderr


def test_precompiled_header(tools: Tools) -> None:
    write({"all.h": "static inline void poke(char *block, int at) { block[at] = 1; }\n"})
    must(tools.cc, "all.h").assert_clean()
    write({"all.h": "#error the precompiled header was passed over\n"})
    must(tools.cc, "-Winvalid-pch", "-include", "all.h", "main.c").assert_clean()
    assert_checked("./a.out")


def test_public_header_is_found(tools: Tools) -> None:
    for compiler in (tools.cc, tools.cxx):
        must(compiler, "-Wall", "-include", "rettoken.h", "-c", "empty.c").assert_clean()


def test_nested_response_files(tools: Tools) -> None:
    write({"outer": "@inner @none\n-o 'a program' ", "inner": "-fsanitize=address main.c poke.c"})
    write({"none": ""})
    must(tools.cc, "@outer").assert_clean()
    assert_checked("./a program")


def test_response_file_quoting_matches_gcc(tools: Tools) -> None:
    write({"flags": r"""-DA="a b" '-DB="\\n"' -DC=c\ \'d\' -DD=''""", "show.c": "A|B|C|D|\n"})
    command = ("-E", "-P", "@flags", "show.c")
    assert must(tools.cc, *command) == must(tools.gcc, *command)


def test_response_file_from_windows(tools: Tools) -> None:
    text = '-DA=1\n\n  -DB="b\nb" \n-DC=c\\\nc\n'
    write({"unix": text, "windows": "\ufeff" + text.replace("\n", "\r\n"), "show.c": "A|B|C|\n"})
    command = ("-E", "-P", "show.c")
    assert must(tools.cc, "@windows", *command) == must(tools.gcc, "@unix", *command)


def test_response_file_longer_than_a_command_line(tools: Tools) -> None:
    must(tools.cc, "-c", "empty.c")
    write({"flags": f"-Wl,--defsym={'x' * 200_000}=0 empty.o"})
    must(tools.cc, "@flags")


def test_bad_response_files(tools: Tools) -> None:
    write({"loop": "@loop"})
    assert "does loop include itself" in run(tools.cc, "@loop").stderr
    assert "@absent" in run(tools.cc, "@absent").stderr


def test_an_options_value_is_left_alone(tools: Tools) -> None:
    assert must(tools.cc, "-M", "-MT", "-lasan", "empty.c").stdout.startswith("-lasan:")


def test_other_sanitizers_are_kept(tools: Tools) -> None:
    words = plan(tools.cc, "-c", "empty.c", "-fsanitize=shift,address,null")
    assert [w for w in words if "sanitize" in w] == ["-fsanitize=shift", "-fsanitize=null"]


@pytest.mark.parametrize(
    ("variable", "flags", "mode"),
    [
        ("", "", "token"),
        ("lite", "", "lite"),
        ("none", "", "none"),
        ("none", "-fplugin-arg-rettoken-mode=lite -fplugin-arg-rettoken-coverage=none", "lite"),
        ("", "-fsanitize=address -fno-sanitize=address", "none"),
        ("", "-fno-sanitize=address -fsanitize=address", "token"),
    ],
)
def test_mode(tools: Tools, variable: str, flags: str, mode: str) -> None:
    command, env = (tools.cc, *flags.split(), "-c", "poke.c"), {"RETTOKEN_MODE": variable}
    assert [w for w in plan(*command, env=env) if "-mode=" in w] == [
        f"-fplugin-arg-rettoken-mode={mode}"
    ]
    must(*command, env=env).assert_clean()


@pytest.mark.parametrize(
    ("mode", "flags", "message"),
    [
        ("tokens", "-c", "RETTOKEN_MODE=tokens is not a mode; use token, lite, shadow"),
        ("", "-static", "remove -static"),
        ("", "--static", "remove -static"),
        ("", "-static-pie", "remove -static"),
        ("", "-m32 -c", "only x86-64"),
        ("", "-fsanitize=thread", "cannot be combined"),
        ("", "-fsanitize=memory", "RETTOKEN_MODE=uninit"),
    ],
)
def test_refusals(tools: Tools, mode: str, flags: str, message: str) -> None:
    outcome = run(tools.cc, *flags.split(), "empty.c", env={"RETTOKEN_MODE": mode})
    assert outcome.status == 1 and message in outcome.stderr
    assert not Path("a.out").exists() and not Path("empty.o").exists()


@pytest.mark.parametrize("sanitizer", ["address", "fuzzer", "address,fuzzer-no-link"])
def test_fuzzing_build_macro(tools: Tools, sanitizer: str) -> None:
    macros = must(tools.cc, f"-fsanitize={sanitizer}", "-dM", "-E", "empty.c").stdout
    assert ("FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION" in macros) == ("fuzzer" in sanitizer)


def test_afl_use_ubsan(tools: Tools) -> None:
    write({"add.c": "volatile int n = 0x7ffffffe; int main(int c, char **v) { n += c; }"})
    must(tools.cc, "-Werror", "add.c", env={"AFL_USE_UBSAN": 1}).assert_clean()
    run("./a.out").assert_clean()
    outcome = run("./a.out", "overflow")
    assert outcome.status == 1 and "signed integer overflow" in outcome.stderr
    for executor in ("fork", "reset"):
        with Fuzzer(["./a.out", "overflow"], Path(), options=f"executor={executor}") as fuzzer:
            assert fuzzer.run(b"x").signal == signal.SIGABRT
    for value, flags in (("0", []), ("", []), ("1", ["-fno-sanitize=signed-integer-overflow"])):
        must(tools.cc, *flags, "add.c", env={"AFL_USE_UBSAN": value})
        run("./a.out", "overflow").assert_clean()


@pytest.mark.parametrize(
    ("request_", "remedy"),
    [
        ("-fsanitize=pointer-compare", "second build with ASan"),
        ("-fsanitize=unsigned-integer-overflow", "second build with Clang"),
        ("-fsanitize-coverage=trace-div", "remove it"),
        ("--param=asan-instrument-reads=0", "RETTOKEN_MODE=shadow"),
        ("AFL_USE_MSAN", "RETTOKEN_MODE=uninit"),
        ("AFL_USE_LSAN", "detect_leaks=1"),
        ("AFL_USE_TSAN", "second build"),
        ("AFL_USE_CFISAN", "second build with Clang"),
    ],
)
def test_idle_request_gets_one_warning(tools: Tools, request_: str, remedy: str) -> None:
    flags, env = ([request_] * 2, {}) if request_.startswith("-") else ([], {request_: "1"})
    command = (tools.cc, "-Werror", *flags)
    (line,) = must(*command, "main.c", "poke.c", env=env).stderr.splitlines()
    assert line.startswith(f"rettoken-gcc: warning: {request_} has no effect; ") and remedy in line
    assert_checked("./a.out")
    write({"conftest.c": FILES["empty.c"]})
    must(*command, "-c", "conftest.c", env=env).assert_clean()
    must(*command, "--version", env=env).assert_clean()
    must(*command, "-c", "empty.c", env=env | {"AFL_QUIET": "1"}).assert_clean()


@needs("cmake")
def test_warning_does_not_fail_a_probe_of_cmake(tools: Tools) -> None:
    lists = """cmake_minimum_required(VERSION 3.16)
        project(probe C)
        include(CheckCCompilerFlag)
        check_c_compiler_flag(-Wshadow HAS_FLAG)"""
    write({"CMakeLists.txt": lists})
    must("cmake", "-B", "out", env={"CC": tools.cc, "CFLAGS": "-Werror -fsanitize=function"})
    assert "HAS_FLAG:INTERNAL=1" in Path("out/CMakeCache.txt").read_text()


def test_requests_that_are_met_get_no_warning(tools: Tools) -> None:
    oss_fuzz = (
        "array-bounds,bool,builtin,enum,function,integer-divide-by-zero,null,object-size,return,"
        "returns-nonnull-attribute,shift,signed-integer-overflow,unsigned-integer-overflow,"
        "unreachable,vla-bound,vptr"
    )
    flags = (f"-fsanitize={oss_fuzz}", "-fno-sanitize=leak", "-fsanitize-coverage=trace-pc-guard")
    env = {"AFL_USE_ASAN": 1, "AFL_USE_MSAN": 1, "AFL_USE_TSAN": 0, "RETTOKEN_MODE": "uninit"}
    must(tools.cc, *flags, "-c", "empty.c", env=env).assert_clean()


def test_fuzzer_main(tools: Tools) -> None:
    must(tools.cc, "-fsanitize=fuzzer-no-link", "-c", "harness.c")
    assert "main" in run(tools.cc, "-fsanitize=fuzzer-no-link", "harness.o").stderr
    must("ar", "cr", "harness.a", "harness.o")
    for harness in ("harness.o", "harness.a"):
        must(tools.cc, "-fsanitize=fuzzer,address", harness)
        assert "ran" in must("./a.out", "empty.c").stdout


def test_a_programs_own_main_wins_over_the_fuzzers(tools: Tools) -> None:
    must(tools.cc, "-fsanitize=fuzzer", "main.c", "poke.c")
    assert_checked("./a.out")


def test_moved_tree_reached_through_a_link(tools: Tools, tmp_path: Path) -> None:
    moved = tmp_path / "a folder"
    for folder in (tools.bin, tools.lib):
        shutil.copytree(folder, moved / folder.name)
    Path("cc").symlink_to(moved / "bin" / tools.cc.name)
    must("./cc", "main.c", "poke.c")
    assert str(moved / "lib") in must("readelf", "-d", "a.out").stdout
    assert_checked("./a.out")


@needs("libtoolize")
def test_autotools(tools: Tools, tmp_path: Path) -> None:
    configure = """AC_INIT([poke], [1])
        AM_INIT_AUTOMAKE([foreign])
        LT_INIT([disable-static])
        AC_CHECK_FUNC([strdup], [], [AC_MSG_ERROR([no strdup])])
        AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([found too much])])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT\n"""
    makefile = ["lib_LTLIBRARIES = libpoke.la", "libpoke_la_SOURCES = poke.c"]
    makefile += ["bin_PROGRAMS = main", "main_LDADD = libpoke.la\n"]
    write({"configure.ac": configure, "Makefile.am": "\n".join(makefile)})
    must("autoreconf", "--install")
    flags = "CFLAGS=-O2 -fsanitize=address"
    must("./configure", f"CC={tools.cc}", flags, f"--prefix={tmp_path}/prefix")
    must("make", "install")
    assert_checked("prefix/bin/main")


@needs("cmake")
def test_cmake(tools: Tools) -> None:
    lists = """cmake_minimum_required(VERSION 3.16)
        project(poke C CXX)
        add_library(poke SHARED poke.c)
        add_executable(main main.cc)
        target_precompile_headers(main PRIVATE <cstddef>)
        target_link_libraries(main poke)
        set_target_properties(main PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
        install(TARGETS main poke)"""
    write({"CMakeLists.txt": lists})
    must("cmake", "-B", "out", env={"CC": tools.cc, "CXX": tools.cxx})
    must("cmake", "--build", "out")
    must("cmake", "--install", "out", "--prefix", "prefix", "--strip")
    shutil.rmtree("out")
    assert_checked("prefix/bin/main")


@needs("meson")
def test_meson(tools: Tools, tmp_path: Path) -> None:
    build = """project('poke', 'c', 'cpp', default_options: ['libdir=lib', 'b_sanitize=address'])
        poke = shared_library('poke', 'poke.c', install: true)
        executable('main', 'main.cc', link_with: poke, install: true,
                   install_rpath: '$ORIGIN/../lib')"""
    write({"meson.build": build})
    compilers = {"CC": tools.cc, "CXX": tools.cxx}
    must("meson", "setup", "out", f"--prefix={tmp_path}/prefix", env=compilers)
    must("meson", "install", "-C", "out")
    shutil.rmtree("out")
    assert_checked("prefix/bin/main")
