"""Mode uninit: which runs are suspects, and which programs Memcheck then confirms."""

import json
import re
import shutil
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer, ProtocolError
from support import TESTS, Builder, Tools, must, needs, run
from test_afl import fuzz
from triaging import inputs

CASES = TESTS / "uninit"
levels = pytest.mark.parametrize("level", ["-O0", "-O2"])
executors = pytest.mark.parametrize("executor", ["fork", "reset"])


def cases(prefix: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob(f"{prefix}-*")))


def build_case(build: Builder, name: str, level: str, plain: bool = False) -> Path:
    library = build(str(CASES / "library.c"), "-shared", "-fPIC", plain=True)
    return build(str(CASES / name), level, "-w", library, mode="uninit", plain=plain)


def saved(folder: Path, pattern: str = "*-*.*") -> list[bytes]:
    files = (path for path in folder.glob(pattern) if not path.name.startswith("."))
    return sorted(path.read_bytes() for path in files)


@needs("valgrind")
@levels
@cases("bug")
def test_a_bug_is_found(
    tools: Tools, build: Builder, tmp_path: Path, name: str, level: str
) -> None:
    program = build_case(build, name, level)
    folder = inputs(tmp_path / "in", b"input")
    outcome = run(tools.loader, "triage", "--json", folder, "--", program, cwd=tmp_path)
    bugs = json.loads(outcome.stdout or "[]")
    # The cases read no input, so triage refuses one in which it finds nothing.
    assert outcome.status == (1 if bugs else 2), outcome.stderr
    assert bugs or "never touches its input" in outcome.stderr
    uses = [bug for bug in bugs if bug["kind"] == "use-of-uninitialized-value"]
    if not uses:
        plain = run("valgrind", "-q", build_case(build, name, level, plain=True))
        assert "uninitialised" not in plain.stderr
        pytest.skip("the compiler has removed the bug: Memcheck misses it in a plain build too")
    lines = (CASES / name).read_text().splitlines()
    (use,) = (number for number, line in enumerate(lines, 1) if line.endswith("// use"))
    reports = "".join(Path(tmp_path, bug["report"]).read_text() for bug in uses)
    assert f"{name}:{use}" in reports
    with Fuzzer([program], tmp_path, options="snapshot=start:suspects=saved") as fuzzer:
        fuzzer.run(b"input")
    assert set(saved(tmp_path / "saved")) == {b"input"}


@needs("valgrind")
@levels
@cases("clean")
def test_a_correct_program_is_silent(tools: Tools, build: Builder, name: str, level: str) -> None:
    run(tools.loader, "run", "--confirm", build_case(build, name, level)).assert_clean()


@pytest.fixture
def program(build: Builder) -> Path:
    return build("suspects.c", mode="uninit")


@executors
@pytest.mark.parametrize("shared_input", [False, True])
def test_each_suspect_is_saved_once(
    program: Path, tmp_path: Path, executor: str, shared_input: bool
) -> None:
    options = f"executor={executor}:suspects={tmp_path}/saved:stats=stats"
    with Fuzzer([program], tmp_path, options=options, shared_input=shared_input) as fuzzer:
        for data in (b"x", b"copies", b"a1", b"a2", b"a1", b"b1", b"b2"):
            assert fuzzer.run(data).exit_code == 0
    assert saved(tmp_path / "saved") == saved(tmp_path / "saved", "*-0.strong") == [b"a1", b"b1"]
    stats = read_stats(tmp_path / "stats")
    assert (stats["suspects"], stats["mode"], stats["executor"]) == ("2", "uninit", executor)

    # Another instance knows them, until one comes with new coverage.
    with Fuzzer([program], tmp_path / "other", options=options) as fuzzer:
        for data in (b"a3", b"b3", b"a!", b"a!!"):
            fuzzer.run(data)
    assert saved(tmp_path / "saved", "*-1.strong") == [b"a!"]
    assert len(saved(tmp_path / "saved")) == 3


def test_the_fill_in_an_input_is_weak(program: Path, tmp_path: Path) -> None:
    with Fuzzer([program], tmp_path, options="suspects=saved") as fuzzer:
        for length in range(1, 40):
            fuzzer.run(b"d" + b"\xbe" * length)
    assert saved(tmp_path / "saved", "*.weak") and not saved(tmp_path / "saved", "*.strong")


@executors
@pytest.mark.parametrize("megabytes", [40, 200])
def test_a_large_block_stays_untouched(
    program: Path, tmp_path: Path, executor: str, megabytes: int
) -> None:
    data = bytes([ord("l"), megabytes])
    with Fuzzer([program], tmp_path, options=f"executor={executor}:suspects=saved") as fuzzer:
        assert fuzzer.run(data).exit_code == 0
    assert saved(tmp_path / "saved") == [data]


def test_a_reset_brings_the_fill_back(program: Path, tmp_path: Path) -> None:
    with Fuzzer([program], tmp_path, options="executor=reset:stats=stats") as fuzzer:
        assert [fuzzer.run(bytes([ord("w"), n % 2])).exit_code for n in range(20)] == [0] * 20
    assert int(read_stats(tmp_path / "stats")["resets"]) > 10


def test_token_checks_stay(program: Path, tmp_path: Path) -> None:
    (tmp_path / "input").write_text("o")
    outcome = run("sh", "-c", f"exec {program} < {tmp_path}/input")
    outcome.assert_reports("heap-buffer-overflow")
    assert "mode uninit" in outcome.stderr


def test_the_log_does_not_depend_on_addresses(program: Path, tmp_path: Path) -> None:
    for fill in (190, 65):
        env = {"RETTOKEN_OPTIONS": f"suspect_log={tmp_path}/log:malloc_fill_byte={fill}"}
        must("sh", "-c", f"echo a | {program}", env=env).assert_clean()
    first, second = (tmp_path / "log").read_text().splitlines()
    assert first == second and re.fullmatch(rf"\w{{8}}-\w{{8}} {program}\+0x\w+", first)


@needs("afl-fuzz")
def test_afl_fuzz_needs_no_setting(program: Path, tmp_path: Path) -> None:
    out = fuzz(tmp_path, [program], [b"a1", b"x"])
    assert b"a1" in saved(out.parent / "suspects")
    assert read_stats(out / "fuzzer_stats")["stability"] == "100.00%"


@needs("afl-fuzz")
def test_a_fixed_input_file(tools: Tools, build: Builder, tmp_path: Path) -> None:
    seeds, program = inputs(tmp_path / "in", b"a1"), build("suspects.c", mode="uninit")
    words = ["-i", seeds, "-o", "out", "-E", 1, "-f", "fixed", "--", program, "fixed"]
    status = 0 if shutil.which("valgrind") else 3  # the suspect is harmless, or unconfirmed
    assert run(tools.loader, "fuzz", "-j", 1, *words, cwd=tmp_path).status == status
    assert b"a1" in saved(tmp_path / "out/suspects")


def test_a_folder_that_cannot_be_written(program: Path, tmp_path: Path) -> None:
    with pytest.raises(ProtocolError, match="cannot write suspects to /dev/null/saved"):
        Fuzzer([program], tmp_path, options="suspects=/dev/null/saved").close()


@pytest.mark.parametrize("flags", ["-O2 -masm=intel", "-O1 -fno-pie -no-pie -mgeneral-regs-only"])
def test_runs_without_the_runtime(tools: Tools, build: Builder, flags: str) -> None:
    plugin = [f"-fplugin={tools.plugin}", "-fplugin-arg-rettoken-mode=uninit"]
    program = build("suspects.c", *plugin, *flags.split(), plain=True)
    must("sh", "-c", f"echo a | {program}").assert_clean()
