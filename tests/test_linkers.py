"""Coverage and checks with each linker, and in programs of many libraries."""

import shutil
from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer, ProtocolError
from support import Tools, must, needs, run

linkers = pytest.mark.parametrize(
    "linker",
    [pytest.param(name, marks=needs(f"ld.{name}")) for name in ("bfd", "gold", "lld", "mold")],
)

FILES = {
    "shared.h": """inline __attribute__((noinline)) int both(int byte) {
          static volatile int calls;
          if (byte == 'i') calls = 1;
          return 0;
        }""",
    "library.cc": """static volatile int seen;
        extern "C" void library(int byte) { if (byte == 'l') seen = 1; }""",
    "other.cc": """#include "shared.h"
        int other(int byte) { return both(byte); }""",
    # The map must not be laid over `zeros`: it would keep a run's writes for the next.
    "main.cc": """#include "shared.h"
        #include <dlfcn.h>
        #include <stdio.h>
        extern "C" void library(int);
        int other(int);
        volatile char zeros[100];
        int main(int, char **argv) {
          int byte = getchar();
          for (volatile char &zero : zeros)
            if (zero++) return 1;
          library(byte);
          if (byte == 'd' || byte == 'D')
            ((void (*)(int))dlsym(dlopen(argv[1], RTLD_NOW), "library"))(byte == 'd' ? 'l' : 0);
          return both(byte) + other(byte);
        }""",
}


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@linkers
@pytest.mark.parametrize(
    ("alone", "flags"), [(False, "-pie"), (False, "-no-pie"), (True, "-Wl,--gc-sections")]
)
def test_counts_equal_those_with_bfd(tools: Tools, linker: str, alone: bool, flags: str) -> None:
    compiler = (tools.gxx, f"-fplugin={tools.plugin}") if alone else (tools.cxx,)
    must(*compiler, "-O1", "-fPIC", "-c", "main.cc", "other.cc", "library.cc")

    def counts(linker: str) -> list[list[int]]:
        link = (*compiler, f"-fuse-ld={linker}")
        must(*link, "-shared", "library.o", "-o", "library.so").assert_clean()
        shutil.copy("library.so", "late.so")
        must(*link, flags, "main.o", "other.o", "./library.so").assert_clean()
        env = {"LD_PRELOAD": str(tools.runtime)} if alone else {}
        with Fuzzer(["./a.out", "./late.so"], Path(), env=env) as fuzzer:
            results = [fuzzer.run(bytes([byte])) for byte in b"xildDx"]
        assert [result.exit_code for result in results] == [0] * 6
        assert len({result.map for result in results}) == 5 and results[0] == results[-1]
        return [sorted(result.edges.values()) for result in results]

    assert counts(linker) == counts("bfd")


@linkers
@pytest.mark.parametrize(
    ("mode", "flags"),
    [("token", "-no-pie -fno-pie"), ("shadow", "-Wl,--gc-sections"), ("tree", "-masm=intel")],
)
def test_plugin_alone_reaches_the_runtime(tools: Tools, linker: str, mode: str, flags: str) -> None:
    """And without the runtime, its search leaves no trace."""
    Path("bug.c").write_text("""#include <dlfcn.h>
        volatile char global[5];
        int main(int argc, char **argv) { return dlerror() ? 2 : global[3 + argc]; }""")
    plugin = (f"-fplugin={tools.plugin}", f"-fplugin-arg-rettoken-mode={mode}")
    must(tools.gcc, *plugin, f"-fuse-ld={linker}", *flags.split(), "bug.c").assert_clean()
    run("./a.out").assert_clean()
    env = {"LD_PRELOAD": tools.runtime}
    run("./a.out", env=env).assert_clean()
    outcome = run("./a.out", "overflow", env=env)
    assert (outcome.status, outcome.kind) == (1, "global-buffer-overflow"), outcome.stderr


@needs("ld.mold")
def test_counters_that_share_a_page_are_refused(tools: Tools) -> None:
    Path("last.s").write_text('.section zzz,"aw",@nobits\n.zero 8\n.section .note.GNU-stack\n')
    must(tools.cxx, "-fuse-ld=mold", "main.cc", "other.cc", "library.cc", "last.s")
    with pytest.raises(ProtocolError, match=r"whole pages.*-fuse-ld=bfd"):
        Fuzzer(["./a.out"], Path()).close()


def test_hundreds_of_libraries(tools: Tools) -> None:
    """Each counts an edge in a page of its own, as it starts."""
    Path("start.c").write_text("__attribute__((constructor)) static void start(void) {}")
    must(tools.cc, "-shared", "-fPIC", "start.c", "-o", "start.so")
    copies = [shutil.copy("start.so", f"./copy{number}.so") for number in range(600)]
    must(tools.cxx, "main.cc", "other.cc", "library.cc", "-Wl,--no-as-needed", *copies)
    with Fuzzer(["./a.out"], Path()) as fuzzer:
        first, second = fuzzer.run(b"x"), fuzzer.run(b"l")
    assert first.exit_code == second.exit_code == 0 and first.map != second.map
    assert len({index // 4096 for index in first.edges}) == len(copies) + 1
