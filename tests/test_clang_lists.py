"""-fsanitize-ignorelist, and Clang's lists for coverage."""

from pathlib import Path

import pytest

from support import Tools, must, needs, run

# Each letter of the argument makes one error.
FILES = {
    "lib/poke.h": """
        __attribute__((noinline)) static void in_header(volatile char *p, int at) { p[at] = 1; }""",
    "main.c": """#include <stdlib.h>
        #include "lib/poke.h"
        struct pair { char bytes[5]; };
        char table[5] = {1}, other[5] = {1}, after[64] = {1};
        struct pair typed = {{1}};
        void poke_one(volatile char *p, int at) { p[at] = 1; }
        static void poke_two(volatile char *p, int at) { p[at] = 2; }
        int shift(int by) { return 1 << by; }
        int add(int to) { return to + 0x7fffffff; }
        int main(int argc, char **argv) {
          static char local[5] = {1};
          char *block = (char *)malloc(5);
          volatile int at = 3 + argc, sink;
          switch (*argv[1]) {
          case '1': poke_one(block, at); break;
          case '2': poke_two(block, at); break;
          case 'h': in_header(block, at); break;
          case 't': sink = table[at]; break;
          case 'o': sink = other[at]; break;
          case 'y': sink = ((char *)&typed)[at]; break;
          case 'l': sink = local[at]; break;
          case 's': sink = shift(at * 10); break;
          case 'a': sink = add(at); break;
          }
        }""",
}
MEMORY_ERRORS = "12htoyl"


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("lib").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)


def unreported(errors: str = MEMORY_ERRORS) -> str:
    outcomes = {letter: run("./a.out", letter) for letter in errors}
    for outcome in outcomes.values():
        assert outcome.status == 0 or outcome.kind or "runtime error" in outcome.stderr
    return "".join(letter for letter, outcome in outcomes.items() if outcome.status == 0)


@pytest.mark.parametrize(
    ("text", "exempt"),
    [
        ("# nothing\n", ""),
        ("fun:poke_two", "2"),
        ("\ufeff[address]\r\n\r\n fun: poke_* \r\n", "12"),
        ("fun:poke_{one,three}\nfun:in_(header|footer)", "1h"),
        ("fun:poke\nsrc:poke.h\nglobal:table=init\n[thread]\nfun:*", ""),
        ("[thread|address]\nsrc:*/poke.h", "h"),
        ("src:main.c\nfun:poke_one=sanitize", "2toyl"),
        ("mainfile:main.c", MEMORY_ERRORS),
        ("global:table\nglobal:main.local\ntype:struct pair", "tyl"),
    ],
)
def test_list_exempts_what_it_names(tools: Tools, text: str, exempt: str) -> None:
    Path("list").write_text(text)
    must(tools.cc, "-O2", "-Werror", "-fsanitize-ignorelist=list", "main.c").assert_clean()
    assert unreported() == exempt


@pytest.mark.parametrize("mode", ["token", "shadow"])
def test_mangled_names_and_several_lists(tools: Tools, mode: str) -> None:
    Path("one").write_text("[address]\nfun:_Z8poke_onePVci\nfun:poke_two\n[memory]")
    Path("t=o").write_text("global:other\ntype:pair")
    Path("dropped").write_text("fun:*")
    flags = ["-fsanitize-ignorelist=dropped", "-fno-sanitize-ignorelist"]
    flags += ["-fsanitize-blacklist=one", "-fsanitize-ignorelist=t=o"]
    must(tools.cxx, *flags, "main.c", env={"RETTOKEN_MODE": mode})
    assert unreported() == "1oy"


def test_inline_variable_stays_one_variable(tools: Tools) -> None:
    Path("list").write_text("global:shared")
    variable = "inline int shared[4];"
    Path("set.cc").write_text(f"{variable} void set() {{ shared[1] = 7; }}")
    Path("get.cc").write_text(f"{variable} void set(); int main() {{ set(); return shared[1]; }}")
    must(tools.cxx, "-std=c++17", "-fchecking", "-fsanitize-ignorelist=list", "set.cc", "get.cc")
    assert run("./a.out").status == 7


@pytest.mark.parametrize(
    ("text", "exempt"),
    [("[address]\nfun:*", ""), ("[shift]\nfun:*", "s"), ("fun:shift\n[undefined]\nfun:add", "sa")],
)
def test_sections_of_ubsan(tools: Tools, text: str, exempt: str) -> None:
    Path("list").write_text(text)
    flags = ["-fsanitize=undefined", "-fno-sanitize-recover=undefined"]
    must(tools.cc, "-O1", *flags, "-fsanitize-ignorelist=list", "main.c")
    assert unreported("sa") == exempt


@pytest.mark.parametrize("line", ["poke_one", "fun:", "[address", "fun:poke_[one", "[]"])
def test_bad_line_is_named(tools: Tools, line: str) -> None:
    Path("list").write_text(f"# first\n{line}\n")
    outcome = run(tools.cc, "-fsanitize-ignorelist=list", "-c", "main.c")
    assert outcome.status == 1 and "list:2: write" in outcome.stderr


def test_missing_list_and_unknown_kind(tools: Tools) -> None:
    outcome = run(tools.cc, "-fsanitize-ignorelist=list", "-c", "main.c")
    assert outcome.status == 1 and "cannot read the list" in outcome.stderr
    Path("list").write_text("func:main")
    assert "has no effect" in must(tools.cc, "-fsanitize-ignorelist=list", "-c", "main.c").stderr


@needs("ccache")
def test_ccache_notices_a_change(tools: Tools, tmp_path: Path) -> None:
    for name, exempt in (("poke_one", "1"), ("poke_two", "2")):
        Path("list").write_text(f"fun:{name}")
        command = ("ccache", tools.cc, "-fsanitize-ignorelist=list", "-c", "main.c")
        must(*command, env={"CCACHE_DIR": tmp_path / "cache"})
        must(tools.cc, "main.o")
        assert unreported("12") == exempt


@pytest.mark.parametrize(
    ("kind", "text", "denied"),
    [
        ("ignorelist", "fun:poke_*", "fun: poke_*"),
        ("ignorelist", "src:main.c", "fun: *"),
        ("allowlist", "src:*\nfun:*\nfun:main=sanitize", "fun: main"),
        ("allowlist", "fun:*", "fun: *"),
    ],
)
def test_coverage_lists_act_as_afls_do(tools: Tools, kind: str, text: str, denied: str) -> None:
    Path("clang").write_text(text)
    Path("afl").write_text(denied)
    plain, by_clang, by_afl = (
        must(tools.cc, *flags, "-fplugin-arg-rettoken-bounds=off", "-S", "-o-", "main.c").stdout
        for flags in (
            [],
            [f"-fsanitize-coverage-{kind}=clang"],
            ["-fplugin-arg-rettoken-denylist=afl"],
        )
    )
    assert by_clang.count("\n") == by_afl.count("\n") < plain.count("\n")
