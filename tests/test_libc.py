"""The libc interceptors.

The table of calls is libc/calls.def. It and the format comparison are built by the plain compiler
and run with the runtime preloaded, so only an interceptor can report, and the same program without
the runtime shows what glibc does.
"""

import functools
import re
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import TESTS, Builder, Tools, must, run

SOURCES = TESTS / "libc"
FLAGS = {
    "unoptimised": ("-O0", "-fno-builtin", "-U_FORTIFY_SOURCE"),
    "fortified": ("-O2", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2"),
}
UNDERRATED = (*FLAGS["fortified"], "-DUNDERRATED=1")
# From C23 on, which GCC 15 assumes, empty parentheses no longer declare any parameters.
COMMON = ("-std=gnu17", "-D_GNU_SOURCE", "-w")
QUICK = "symbolize=0:malloc_context_size=0"


@dataclass(frozen=True)
class Call:
    """One run of a row of the table."""

    row: str
    short: bool
    output: str
    status: int


class Table:
    """Builds and runs the table of calls, once for each set of flags."""

    def __init__(self, tools: Tools, build: Builder, folder: Path) -> None:
        self._build, self._folder = build, folder
        self._newer = build(str(SOURCES / "newer_glibc.c"), "-shared", "-fPIC", *COMMON, plain=True)
        self._preload = {"LD_PRELOAD": tools.runtime, "RETTOKEN_OPTIONS": QUICK}
        self.calls = functools.cache(self._calls)

    def program(self, flags: tuple[str, ...]) -> Path:
        source = str(SOURCES / "calls.c")
        return self._build(source, "-g0", *flags, *COMMON, self._newer, plain=True)

    def _calls(self, flags: tuple[str, ...], *, checked: bool, short: bool = False) -> list[Call]:
        env = self._preload if checked else {}
        log = must(self.program(flags), "all" if short else "legal", env=env, cwd=self._folder)
        found = re.findall(r"^@ (-?\d+) (.*?)\n(.*?)status (\d+)\n", log.stderr, re.M | re.S)
        assert len(found) > 300
        return [Call(row, index != "-1", text, int(status)) for index, row, text, status in found]


@pytest.fixture(scope="module")
def table(tools: Tools, build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Table:
    return Table(tools, build, tmp_path_factory.mktemp("libc"))


@pytest.fixture(params=FLAGS)
def flags(request: pytest.FixtureRequest) -> tuple[str, ...]:
    return FLAGS[request.param]


def assert_none(failures: list[object]) -> None:
    if failures:
        pytest.fail("\n".join(map(str, failures)), pytrace=False)


def test_exact_fit_behaves_as_without_the_runtime(table: Table, flags: tuple[str, ...]) -> None:
    plain = table.calls(flags, checked=False)
    checked = [call for call in table.calls(flags, checked=True, short=True) if not call.short]
    assert_none([call for call in plain if call.status])
    assert_none([pair for pair in zip(plain, checked, strict=True) if pair[0] != pair[1]])


def test_one_element_short_is_reported(table: Table, flags: tuple[str, ...]) -> None:
    def is_reported(call: Call) -> bool:
        access = re.search(r"^expect (\w+)", call.output, re.M)[1]
        # Without "result", the report came from the call and not from a later free.
        return (
            call.status != 0
            and "AddressSanitizer: heap-buffer-overflow" in call.output
            and f"\n{access} of size" in call.output
            and "\nresult " not in call.output
        )

    calls = table.calls(flags, checked=True, short=True)
    assert_none([call for call in calls if call.short and not is_reported(call)])


def test_glibc_checks_still_apply(table: Table) -> None:
    """The buffers are large enough, but the compiler has been told that they are not."""
    plain, checked = (table.calls(UNDERRATED, checked=checked) for checked in (False, True))
    assert sum(call.status & 0x7F == signal.SIGABRT for call in plain) > 50
    # Where the size on offer also exceeds the buffer, our report comes first.
    assert_none(
        [
            (theirs, ours)
            for theirs, ours in zip(plain, checked, strict=True)
            if theirs != ours and not (theirs.status and "AddressSanitizer" in ours.output)
        ]
    )


def symbols(*arguments: object) -> set[str]:
    lines = must("nm", *arguments).stdout.splitlines()
    return {line.split()[-1].partition("@")[0] for line in lines if " " in line}


def test_every_interceptor_is_in_the_table(tools: Tools, build: Builder, table: Table) -> None:
    """Locks and syscall() have theirs in accesses/libc.c."""
    objects = list(tools.lib.parent.glob("preload/intercept/libc/*.o"))
    if not objects:
        pytest.skip("only a build folder tells which exports are libc interceptors")
    exported = symbols("--defined-only", *objects) & symbols("-D", "--defined-only", tools.runtime)
    others = build(str(TESTS / "accesses/libc.c"), "-g0", "-O0", plain=True)
    called = symbols("-D", "--undefined-only", others, *map(table.program, FLAGS.values()))
    assert len(exported) > 300
    assert_none(sorted(exported - called))


@pytest.mark.parametrize("family", ["printf", "scanf"])
def test_random_formats_agree_with_glibc(tools: Tools, build: Builder, family: str) -> None:
    program = build(str(SOURCES / "formats.c"), "-O1", *COMMON, plain=True)
    must(program, family, 1, 5000, env={"LD_PRELOAD": tools.runtime, "RETTOKEN_OPTIONS": QUICK})


@pytest.fixture
def idioms(build: Builder, flags: tuple[str, ...]) -> Path:
    return build(str(SOURCES / "idioms.c"), *flags, *COMMON, "-pthread")


def test_unusual_but_correct_calls_are_left_alone(idioms: Path) -> None:
    run(idioms).assert_clean()


@pytest.mark.parametrize(
    ("mistake", "kind"),
    [
        *(
            (name, f"{name}-param-overlap")
            for name in ("memcpy", "strcpy", "strncpy", "strcat", "strncat", "wcscpy")
        ),
        ("long sprintf", "stack-buffer-overflow"),
        ("long sscanf", "stack-buffer-overflow"),
        ("long fgets", "global-buffer-overflow"),
        ("long fread", "global-buffer-overflow"),
        ("freed string", "heap-use-after-free"),
        ("early difference", "stack-buffer-overflow"),
    ],
)
def test_mistake(idioms: Path, mistake: str, kind: str) -> None:
    run(idioms, mistake, env={"RETTOKEN_OPTIONS": QUICK}).assert_reports(kind)


@pytest.mark.parametrize(
    ("mistake", "option"),
    [
        ("early difference", "strict_memcmp"),
        ("unterminated", "strict_string_checks"),
        ("freed string", "check_printf"),
    ],
)
def test_option_decides(build: Builder, mistake: str, option: str) -> None:
    program = build(str(SOURCES / "idioms.c"), *FLAGS["unoptimised"], *COMMON, "-pthread")
    run(program, mistake, env={"ASAN_OPTIONS": f"{option}=0"}).assert_clean()
    assert run(program, mistake, env={"ASAN_OPTIONS": f"{option}=1:{QUICK}"}).kind


@pytest.mark.parametrize("mistake", ["long sprintf", "long sscanf", "long fgets", "freed string"])
def test_stack_shows_the_function_and_then_its_caller(idioms: Path, mistake: str) -> None:
    report = run(idioms, mistake).stderr
    frames = re.findall(r"^ +#\d+ \S+ in (\S+)", report, re.M)
    assert re.search("printf|scanf|fgets", frames[0]), report
    # A fortified call passes through an inline function from glibc's headers.
    assert "make_mistake" in frames[1:3], report
