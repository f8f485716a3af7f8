"""Edge counters, comparison feedback, the dictionary, and allow and deny lists."""

from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer, Generation
from support import PROGRAMS, Builder, Outcome, Tools, needs, run
from test_afl import fuzz

ARGUMENT = "-fplugin-arg-rettoken-"
MAGIC = {
    "narrow": (0x5EC2E7A9).to_bytes(4, "little"),
    "wide": (0x1F2E3D4C5B6A7988).to_bytes(8, "little"),
    "choice": (0x31337ABC).to_bytes(4, "little"),
    "keyword": b"sesame",
    "any_case": b"Open Up",
    "bytes": b"\x89\0PNG\r",
}


TURNS = [2, 255, 256, 257, 510, 511, 512, 65536]


def maps_of_loop(command: list[str | Path], folder: Path, generation: Generation) -> list[bytes]:
    """For each of TURNS. No edge may drop out of the map, however often it is taken."""
    with Fuzzer(command, folder, generation=generation) as fuzzer:
        results = [fuzzer.run(b"%d" % turns) for turns in TURNS]
    assert [result.exit_code for result in results] == [0] * len(TURNS)
    assert all(result.edges.keys() == results[0].edges.keys() for result in results)
    assert results[0].map != results[1].map
    return [result.map for result in results]


@pytest.mark.parametrize("generation", ["classic", "old"])
def test_counters_saturate_alike_in_every_mode(
    build: Builder, tmp_path: Path, generation: Generation
) -> None:
    modes = ("token", "lite", "shadow", "tree", "none")
    first, *rest = (maps_of_loop([build("loop.c", mode=m)], tmp_path, generation) for m in modes)
    assert rest == [first] * len(rest)
    assert len(set(first[1:])) == 1 and max(first[1]) == 240


def test_each_step_of_a_condition_is_an_edge(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("byte_chain.c")], tmp_path) as fuzzer:
        maps = {fuzzer.run(data).map for data in (b"....", b"w...", b"wx..", b"wxy.", b"wxyz")}
    assert len(maps) == 5


def test_counters_in_a_folded_map(build: Builder, tmp_path: Path) -> None:
    """Classic AFL's map is too small for these, so the program's pages go round it."""
    source = tmp_path / "many.s"
    source.write_text(
        '.section rettoken_edges,"aw",@nobits\n.zero 65536\n.section .note.GNU-stack\n'
    )
    maps_of_loop([build("loop.c", source)], tmp_path, "classic")


def test_software_counters_skip_zero(tools: Tools, build: Builder, tmp_path: Path) -> None:
    program = build("loop.c", plain=True)
    maps_of_loop([tools.loader, "run", "--coverage=software", "--", program], tmp_path, "old")


def maps_of_prefixes(program: Path, name: str, folder: Path) -> list[bytes]:
    magic = MAGIC[name].swapcase() if name == "any_case" else MAGIC[name]
    with Fuzzer([program, name, "@@"], folder) as fuzzer:
        results = [fuzzer.run(magic[:n].ljust(len(magic), b"?")) for n in range(len(magic) + 1)]
    assert [result.crashed for result in results] == [False] * len(magic) + [True]
    return [result.map for result in results]


@pytest.mark.parametrize("name", MAGIC)
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -masm=intel -no-pie -fno-pie"])
def test_each_right_byte_is_new(build: Builder, tmp_path: Path, name: str, flags: str) -> None:
    maps = maps_of_prefixes(build("magic.c", *flags.split()), name, tmp_path)
    assert len(set(maps)) == len(maps)


def test_feedback_can_be_turned_off(build: Builder, tmp_path: Path) -> None:
    program = build("magic.c", f"{ARGUMENT}compares=off")
    assert len(set(maps_of_prefixes(program, "wide", tmp_path))) == 2


@pytest.mark.parametrize("generation", ["old", "new"])
@pytest.mark.parametrize("shared", [False, True])
def test_dictionary(build: Builder, tmp_path: Path, generation: Generation, shared: bool) -> None:
    command: list[str | Path] = [build("magic.c"), "narrow", "@@"]
    options = f"protocol={generation}"
    with Fuzzer(
        command, tmp_path, generation=generation, options=options, shared_input=shared
    ) as f:
        assert {*MAGIC.values(), MAGIC["narrow"][::-1]} <= set(f.dictionary)
        assert len(set(f.dictionary)) == len(f.dictionary)
        assert f.run(MAGIC["narrow"]).crashed and f.uses_shared_input == shared
    with Fuzzer(command, tmp_path, generation=generation, env={"AFL_NO_AUTODICT": "1"}) as f:
        assert not f.dictionary and f.run(b"x").exit_code == 0


@needs("afl-fuzz")
@pytest.mark.parametrize("name", ["narrow", "wide", "keyword"])
def test_passed_from_a_blank_seed(build: Builder, tmp_path: Path, name: str) -> None:
    command: list[object] = [build("magic.c"), name, "@@"]
    out = fuzz(tmp_path, command, [b" "], runs=1000000, AFL_BENCH_UNTIL_CRASH="1")
    crashes = [path.read_bytes() for path in out.glob("crashes/id:*")]
    assert crashes and all(data.startswith(MAGIC[name]) for data in crashes)


def compile_with(tools: Tools, folder: Path, text: bytes, kind: str = "allowlist") -> Outcome:
    (folder / "list").write_bytes(text)
    return run(tools.cc, "-S", "-o-", f"{ARGUMENT}{kind}=list", PROGRAMS / "magic.c", cwd=folder)


def counted(outcome: Outcome) -> set[str]:
    """The functions with coverage, from the assembly."""
    outcome.assert_clean()
    bodies = (part.partition(", @function") for part in outcome.stdout.split("\t.type\t"))
    return {name for name, _, body in bodies if "adcb $0, .Lrettoken_edges" in body}


@pytest.mark.parametrize(
    "text",
    [
        b"fun: wide\nfun: key*\n",
        b"\xef\xbb\xbffun: wide\r\n\r\nfun: key*",
        b"\n  FUN :\twide  # why\r\t\rfunction:key*\xc2\xa0\n\n",
    ],
)
def test_allowlist(tools: Tools, tmp_path: Path, text: bytes) -> None:
    assert counted(compile_with(tools, tmp_path, text)) == {"wide", "keyword"}


def test_lists_of_sources_leave_the_checks(tools: Tools, tmp_path: Path) -> None:
    denied = compile_with(tools, tmp_path, b"programs/mag*.c\nsrc: agic.c\n", "denylist")
    assert "fill" in counted(denied) and "main" not in counted(denied)
    assert "__rettoken_slow" in denied.stdout.partition("\nmain:")[2]
    assert "main" in counted(compile_with(tools, tmp_path, b"src: agic.c\n", "denylist"))


def test_afl_variables_name_a_list(tools: Tools, tmp_path: Path) -> None:
    (tmp_path / "list").write_text("fun: main\n")
    env = {"AFL_LLVM_ALLOWLIST": tmp_path / "list"}
    assert counted(run(tools.cc, "-S", "-o-", PROGRAMS / "magic.c", env=env)) == {"main"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"fun: main\r\n\r\nfunc: wide\r\n", "list:3: write"),
        (b"fun:\n", "list:1: write"),
        (b"# nothing\n", "allows nothing"),
        ("fun: main\n".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_bad_lists(tools: Tools, tmp_path: Path, text: bytes, message: str) -> None:
    outcome = compile_with(tools, tmp_path, text)
    assert outcome.status == 1 and message in outcome.stderr
