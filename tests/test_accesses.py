"""Accesses that are no plain loads or stores, and variables that GCC gives no redzone.

tests/accesses/rows.h says how the tables there work. tests/cases has more of each kind.
"""

import re
from pathlib import Path

import pytest

from support import TESTS, Builder, Outcome, Tools, must, run
from test_linkers import linkers

SOURCES = TESTS / "accesses"
FEATURES = {"sse3": ["pni"], "avx2": ["avx2"], "avx512vl": ["avx512vl", "avx512bw"]}


@pytest.mark.parametrize("level", ["-O0", "-O2", "shadow"])
@pytest.mark.parametrize("table", [*FEATURES, "assembly", "libc"])
def test_table(build: Builder, tmp_path: Path, table: str, level: str) -> None:
    features = FEATURES.get(table, [])
    if not set(features) <= set(Path("/proc/cpuinfo").read_text().split()):
        pytest.skip(f"this processor lacks {table}")
    flags = [f"-m{feature.replace('pni', 'sse3')}" for feature in features]
    source = SOURCES / f"{table}.c"
    mode, level = ("", level) if level.startswith("-") else (level, "-O2")
    program = build(str(source), "-g0", "-fchecking", level, *flags, mode=mode)
    log = must(program, env={"ASAN_OPTIONS": "symbolize=0"}, cwd=tmp_path).stderr
    runs = re.findall(r"^@ (\S+) (.*?)\n(.*?)status (\d+)\n", log, re.M | re.S)
    assert len({row for _, row, _, _ in runs}) == source.read_text().count("\nROW(")
    wrong = [
        f"{row}: {found}, not {expected}"
        for expected, row, text, status in runs
        if (found := Outcome(0, "", text).kind or ("clean" if status == "0" else status))
        != expected
    ]
    assert not wrong


@linkers
def test_whichever_copy_is_linked(tools: Tools, tmp_path: Path, linker: str) -> None:
    source = SOURCES / "copies.cc"
    must(tools.cxx, "-O2", "-g", "-fPIC", "-DMAIN", "-c", source, "-o", "main.o", cwd=tmp_path)
    must(tools.gxx, "-O2", "-fPIC", "-c", source, "-o", "plain.o", cwd=tmp_path)
    must(tools.cxx, "-O2", "-shared", "-fPIC", source, "-o", "libcopies.so", cwd=tmp_path)
    link = [tools.cxx, f"-fuse-ld={linker}", "-Wl,--gc-sections"]
    for files in (["plain.o", "main.o"], ["main.o", "./libcopies.so"], ["main.o", "plain.o"]):
        must(*link, *files, cwd=tmp_path)
        run("./a.out", cwd=tmp_path).assert_clean()
    for name in ("banner", "line"):
        outcome = run("./a.out", name, cwd=tmp_path)
        outcome.assert_reports("global-buffer-overflow")
        assert f"0 bytes to the right of global variable '{name}' defined in" in outcome.stderr


def test_static_cxx_library_gets_demangled_names(build: Builder) -> None:
    program = build(str(TESTS / "cases/bug-static-runtime-mismatch.cc"), "-static-libstdc++")
    assert " in operator new[](unsigned long) " in run(program).stderr


def test_replacement_in_an_archive_wins(tools: Tools, tmp_path: Path) -> None:
    (tmp_path / "own.cc").write_text(
        "#include <cstdlib>\nvoid *operator new(size_t) { _Exit(7); }\n"
    )
    (tmp_path / "main.cc").write_text("int main() { delete new int; }\n")
    must(tools.gxx, "-c", "own.cc", cwd=tmp_path)
    must("ar", "cr", "libown.a", "own.o", cwd=tmp_path)
    must(tools.cxx, "-static-libstdc++", "main.cc", "libown.a", cwd=tmp_path)
    assert run("./a.out", cwd=tmp_path).status == 7
