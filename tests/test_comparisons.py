"""The operands of comparisons, as AFL++'s second server logs them."""

from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.cmplog import EQUAL, GREATER, LAYOUTS, LESS, Integers, Layout, Strings
from pylib.fuzzer import OLD_CMPLOG, Fuzzer, ProtocolError
from support import Builder, Tools, must, needs, run

LOG = LAYOUTS["4.40c"]
ABCD, EFGH = 0x64636261, 0x68676665
executors = pytest.mark.parametrize("executor", ["fork", "reset"])


def logged(fuzzer: Fuzzer, data: bytes) -> list[Integers | Strings]:
    result = fuzzer.run(data)
    assert result.exit_code == 0, result
    return [entry for row in fuzzer.comparisons().values() for entry in row]


def numbers(fuzzer: Fuzzer, data: bytes) -> set[tuple[int, int, int]]:
    """The lesser operand, the greater one, and their size. GCC may swap them."""
    return {
        (min(entry.first, entry.second), max(entry.first, entry.second), entry.size)
        for entry in logged(fuzzer, data)
        if isinstance(entry, Integers)
    }


def check_integers(fuzzer: Fuzzer) -> None:
    assert numbers(fuzzer, b"iabcdefgh") == {
        (ABCD, EFGH, 4),
        (0x1122334455667788, EFGH << 32 | ABCD, 8),
        (0x6261, 0x10000 - 300, 2),
        (0x6463, 0x6867, 2),
    }
    assert numbers(fuzzer, b"sabcd") == {
        (7, ABCD, 4),
        (0x10000, ABCD, 4),
        (ABCD, 0x7F454C46, 4),
        (ABCD, 0xCAFEF00D, 4),
    }


def check_calls(fuzzer: Fuzzer) -> None:
    assert set(logged(fuzzer, b"c12345678")) == {
        Strings(b"1234567", b"WORDING"),
        Strings(b"12345", b"bytes"),
        Strings(b"12345678\0", b"whole\0", is_text=True),
        Strings(b"123", b"pre"),
        Strings(b"12345678\0", b"Caseless\0", is_text=True),
        Strings(b"123", b"sub"),
        Strings(b"1234", b"Part"),
        Strings(b"123456", b"needle"),
    }


@pytest.mark.parametrize("version", LAYOUTS)
def test_each_layout(build: Builder, tmp_path: Path, version: str) -> None:
    with Fuzzer([build("operands.c")], tmp_path, log=LAYOUTS[version]) as fuzzer:
        check_integers(fuzzer)
        check_calls(fuzzer)
        entries = logged(fuzzer, b"iabcdefgh")
        assert Integers(EFGH << 32 | ABCD, 0x1122334455667788, 8, EQUAL) in entries
        assert {Integers(0x6463, 0x6867, 2, LESS), Integers(0x6867, 0x6463, 2, GREATER)} & {
            *entries
        }
        table = {Strings(b"x\0", b"word%d\0" % number, is_text=True) for number in range(100)}
        assert set(logged(fuzzer, b"tx")) == table


def test_an_unknown_layout_is_refused(build: Builder, tmp_path: Path) -> None:
    with pytest.raises(ProtocolError, match="unknown layout, of 4096 bytes; leave out -c"):
        Fuzzer([build("operands.c")], tmp_path, log=Layout(4096, "", "", ""))


@pytest.mark.parametrize(
    ("mode", "flags"),
    [
        *[(mode, []) for mode in ("none", "shadow", "tree", "uninit")],
        ("", ["-O0"]),
        ("", ["-masm=intel", "-no-pie", "-fno-pie"]),
        *[
            pytest.param("", [f"-fuse-ld={name}"], marks=needs(f"ld.{name}"))
            for name in ("gold", "lld", "mold")
        ],
    ],
    ids=str,
)
def test_each_way_to_build(build: Builder, tmp_path: Path, mode: str, flags: list[str]) -> None:
    with Fuzzer([build("operands.c", *flags, mode=mode)], tmp_path, log=LOG) as fuzzer:
        check_integers(fuzzer)
        check_calls(fuzzer)


@pytest.mark.parametrize(
    "linker",
    [pytest.param(name, marks=needs(f"ld.{name}")) for name in ("bfd", "gold", "lld", "mold")],
)
def test_unused_functions_and_copies_are_dropped(tools: Tools, tmp_path: Path, linker: str) -> None:
    shared = "inline __attribute__((noinline)) int both(int n) { return n == 70000; }\n"
    (tmp_path / "other.cc").write_text(
        shared + "int missing(); int unused(int n) { return n == 80000 && missing(); }\n"
        "int other(int n) { return both(n); }"
    )
    (tmp_path / "main.cc").write_text(
        shared + "#include <stdio.h>\nint other(int);\n"
        "int main() { int n = getchar(); return both(n) + other(n + 1); }"
    )
    flags = ["-O2", "-ffunction-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}"]
    must(tools.cxx, *flags, "main.cc", "other.cc", "-o", "main", cwd=tmp_path)
    with Fuzzer([tmp_path / "main"], tmp_path, log=LOG) as fuzzer:
        assert numbers(fuzzer, b"\1") == {(1, 70000, 4), (2, 70000, 4)}


def test_useless_comparisons_are_left_out(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("operands.c")], tmp_path, log=LOG) as fuzzer:
        assert logged(fuzzer, b"uabcdefgh") == []


def test_the_rest_after_a_common_prefix_is_logged_too(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("operands.c")], tmp_path, log=LOG) as fuzzer:
        entries = logged(fuzzer, b"cWO345678")
        assert Strings(b"WO34567", b"WORDING") in entries and Strings(b"34567", b"RDING") in entries


def test_nothing_is_read_past_the_page_of_a_difference(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("operands.c")], tmp_path, log=LOG) as fuzzer:
        assert logged(fuzzer, b"pabc") == [Strings(b"abc\0", b"longer\0", is_text=True)] * 2


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_keywords_of_cxx(build: Builder, tmp_path: Path, level: str) -> None:
    keywords = {
        b"=": b"equality",
        b"v": b"viewable",
        b"c": b"compared",
        b"s": b"starting",
        b"f": b"another",
        b"m": b"namespac",
        b"h": b"volatile",
    }
    with Fuzzer([build("keywords.cc", "-std=c++20", level)], tmp_path, log=LOG) as fuzzer:
        for way, keyword in keywords.items():
            pairs = [{entry.first, entry.second} for entry in logged(fuzzer, way + b"abcdefgh")]
            texts = {b"abcdefgh"[: len(keyword)], keyword}
            # GCC 16 compares eight bytes as one integer.
            assert texts in pairs or {int.from_bytes(t, "little") for t in texts} in pairs, way


def test_each_longer_prefix_of_a_key_is_new_coverage(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("keywords.cc", "-std=c++20", "-O2")], tmp_path) as fuzzer:
        seen: set[int] = set()
        for size in range(1, 10):
            edges = fuzzer.run(b"m" + b"namespace"[:size]).edges.keys()
            assert edges - seen, size
            seen |= edges
        assert fuzzer.run(b"mnab").map == fuzzer.run(b"mnabcde").map
        assert len({fuzzer.run(b"mnab".ljust(size, b"x")).map for size in (4, 10, 11)}) == 3


@executors
def test_logging_changes_no_run(build: Builder, tmp_path: Path, executor: str) -> None:
    command, inputs = [build("operands.c")], [b"iabcdefgh", b"c12345678", b"sabcd", b"tword7"] * 2
    options = f"executor={executor}"
    with Fuzzer(command, tmp_path, options=options) as main:
        assert main.hello & OLD_CMPLOG
        expected = [main.run(data) for data in inputs]
    with Fuzzer(command, tmp_path, options=options, log=LOG) as fuzzer:
        results, logs = zip(*[(fuzzer.run(d), fuzzer.comparisons()) for d in inputs], strict=True)
        assert list(results) == expected and logs[:4] == logs[4:]
        crash = fuzzer.run(b"oabcd")
        assert crash.crashed and b"heap-buffer-overflow" in crash.output
        check_integers(fuzzer)


@pytest.mark.parametrize(("feature", "size"), [("sse2", 16), ("avx2", 32), ("avx512f", 64)])
def test_registers_are_kept(build: Builder, tmp_path: Path, feature: str, size: int) -> None:
    if feature not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {feature}")
    command = [build("live_registers.c", f"-m{feature}", f"-DVECTOR_BYTES={size}")]
    with Fuzzer(command, tmp_path) as main, Fuzzer(command, tmp_path / "2", log=LOG) as fuzzer:
        assert fuzzer.run(b"a") == main.run(b"a")
        assert sum(map(len, fuzzer.comparisons().values())) >= 100


@executors
def test_a_library_that_a_run_opens(build: Builder, tmp_path: Path, executor: str) -> None:
    env = {"LIBRARY": str(build("operands.c", "-shared", "-fPIC"))}
    options = f"executor={executor}"
    with Fuzzer([build("operands.c")], tmp_path, options=options, log=LOG, env=env) as fuzzer:
        for _ in range(2):
            assert numbers(fuzzer, b"dabcd") == {(ABCD, 0xFEEDFACE, 4)}


def test_a_program_without_source(tools: Tools, build: Builder, tmp_path: Path) -> None:
    program = build("operands.c", "-fno-builtin", plain=True)
    with Fuzzer([tools.loader, "run", "--", program], tmp_path, log=LOG) as fuzzer:
        check_calls(fuzzer)


def test_code_that_may_not_be_changed(build: Builder, tmp_path: Path) -> None:
    library = build("fixed_code.c", "-shared", "-fPIC", plain=True)
    program = build("operands.c", "-Wl,--no-as-needed", library)
    if run(program).status == 77:
        pytest.skip("this kernel has no PR_SET_MDWE")
    with Fuzzer([program], tmp_path, log=LOG) as fuzzer:
        assert b"forbids changing a program's code" in fuzzer.run(b"iabcdefgh").output
        assert not fuzzer.comparisons()
        check_calls(fuzzer)


@pytest.mark.parametrize("options", ["executor=fork", "executor=reset", "files=discard"])
@pytest.mark.parametrize("futex", [False, True], ids=["pipes", "futex"])
def test_two_servers_share_the_input_file(
    build: Builder, tmp_path: Path, options: str, futex: bool
) -> None:
    command: list[str | Path] = [build("operands.c"), "@@"]
    options += ":stats=stats"
    with (
        Fuzzer(
            command, tmp_path, generation="new", options=options, shared_input=True, futex=futex
        ) as main,
        Fuzzer(
            command, tmp_path, generation="new", options=options, futex=futex, log=LOG, beside=main
        ) as second,
    ):
        assert main.uses_shared_input and main.uses_futex == futex and not second.uses_futex
        for other in (b"e and much more", b"r", b"e and more again"):
            for _ in range(2):
                assert main.run(b"echo").output == b"echo"
            result = second.run(other)
            assert result.exit_code == 0 and result.output == (b"" if other == b"r" else other)
        assert main.run(b"end").output == b"end"
        check_integers(second)
        assert read_stats(tmp_path / "stats")["executions"] == "7"


def test_a_server_logs_what_its_client_sends(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([build("greeter.c")], tmp_path, options="socket=tcp:8080", log=LOG) as fuzzer:
        for _ in range(2):
            assert Strings(b"abcde", b"HELLO") in logged(fuzzer, b"abcde")
