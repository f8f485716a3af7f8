"""Modes shadow and tree, heap tiers, and switching between builds."""

import shutil
from pathlib import Path

import pytest

from pylib.afl import read_stats
from pylib.fuzzer import Fuzzer
from support import PROGRAMS, Builder, Tools, must, needs, place, run
from test_afl import fuzz

maps = pytest.mark.parametrize("mode", ["shadow", "tree"])
modes = pytest.mark.parametrize("mode", ["token", "shadow", "tree"])
executors = pytest.mark.parametrize("executor", ["fork", "reset"])


@modes
@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("pool 63", "use-after-poison"),
        ("pool 64", None),
        ("pool 76", None),
        ("pool 77", "use-after-poison"),
        ("container 12", None),
        ("container 13", "container-overflow"),
        ("container 99", "container-overflow"),
        ("remap", None),
        ("unseen-mapping", None),
        ("abandon", None),
    ],
)
def test_manual_poison(build: Builder, mode: str, command: str, kind: str | None) -> None:
    outcome = run(build("manual.cc", mode=mode), *command.split())
    outcome.assert_reports(kind) if kind else outcome.assert_clean()


@maps
def test_signals_and_threads(build: Builder, mode: str) -> None:
    outcome = run(build("manual.cc", mode=mode), "interrupted")
    outcome.assert_reports("heap-buffer-overflow")
    assert outcome.stdout == "survived\n"


@pytest.mark.parametrize("size", [16, 25, 34, 51, 70, 100, 128])
def test_old_headers_hide_no_underflow(build: Builder, size: int) -> None:
    env = {"ASAN_OPTIONS": "detect_stack_use_after_return=0:symbolize=0"}
    outcome = run(build("manual.cc", mode="shadow"), "after-other-frames", size, env=env)
    outcome.assert_reports("stack-buffer-underflow", "stack-buffer-overflow")


@pytest.mark.parametrize("name", ["returned", "returned-in-thread"])
def test_use_after_return(build: Builder, name: str) -> None:
    program = build("manual.cc", mode="shadow")
    outcome = run(program, name)
    outcome.assert_reports("stack-use-after-return")
    assert "'local'" in outcome.stderr
    run(program, name, env={"ASAN_OPTIONS": "detect_stack_use_after_return=0"}).assert_clean()


@maps
@pytest.mark.parametrize(
    ("command", "kind", "detail"),
    [
        ("heap 13", "heap-buffer-overflow", "0 bytes to the right of 13-byte region"),
        ("freed 3", "heap-use-after-free", "freed by thread T0"),
        ("stack 13", "stack-buffer-overflow", "'buffer' (line 36) <== Memory access"),
        ("scope", "stack-use-after-scope", "is inside this variable"),
        ("global 13", "global-buffer-overflow", "global variable 'table'"),
        ("wild-load 81985529216", "SEGV", "unknown address 0x001316b7e580"),
    ],
)
def test_reports(build: Builder, mode: str, command: str, kind: str, detail: str) -> None:
    outcome = run(build("errors.c", mode=mode), *command.split())
    outcome.assert_reports(kind)
    for text in (detail, place("errors.c", "load"), f"mode {mode}."):
        assert text in outcome.stderr, outcome.stderr


@maps
def test_plugin_alone(tools: Tools, tmp_path: Path, mode: str) -> None:
    flags = [f"-fplugin={tools.plugin}", f"-fplugin-arg-rettoken-mode={mode}", "-O2", "-no-pie"]
    must(tools.gcc, *flags, "-w", PROGRAMS / "errors.c", cwd=tmp_path)
    assert b"__asan_init" not in (tmp_path / "a.out").read_bytes()
    run("./a.out", "stack", 12, cwd=tmp_path).assert_clean()
    outcome = run("./a.out", "stack", 13, cwd=tmp_path, env={"LD_PRELOAD": tools.runtime})
    outcome.assert_reports("stack-buffer-overflow")


def test_shadow_and_tree_do_not_mix(tools: Tools, tmp_path: Path) -> None:
    other = ["-c", "-Dmain=unused", PROGRAMS / "work.c"]
    must(tools.cc, *other, env={"RETTOKEN_MODE": "tree"}, cwd=tmp_path)
    must(
        tools.cc,
        "-w",
        PROGRAMS / "errors.c",
        "work.o",
        env={"RETTOKEN_MODE": "shadow"},
        cwd=tmp_path,
    )
    outcome = run("./a.out", "heap", cwd=tmp_path)
    assert outcome.status == 1 and "build all in one" in outcome.stderr


@modes
@pytest.mark.parametrize("megabytes", [16, 50, 100, 1000])
def test_address_space_limit(build: Builder, mode: str, megabytes: int) -> None:
    script = f'ulimit -v {megabytes << 10}; exec "$0" heap 13'
    env = {"RETTOKEN_OPTIONS": "symbolize=0"}
    outcome = run("sh", "-c", script, build("errors.c", mode=mode), env=env)
    if megabytes >= 100 or "ulimit -v" not in outcome.stderr:
        outcome.assert_reports("heap-buffer-overflow")


def test_tree_without_memory_says_so(build: Builder) -> None:
    """Which limits leave room for the heap but not for the tree depends on the libraries."""
    program, env = build("errors.c", mode="tree"), {"RETTOKEN_OPTIONS": "symbolize=0"}
    refusals = 0
    for kilobytes in range(12 << 10, 20 << 10, 256):
        outcome = run("sh", "-c", f'ulimit -v {kilobytes}; exec "$0" heap 13', program, env=env)
        assert outcome.status != 0, f"unchecked with {kilobytes} KB"
        refusals += "mode tree has no memory left" in outcome.stderr
    assert refusals


@needs("afl-fuzz")
@modes
def test_memory_limit_of_the_fuzzer(build: Builder, tmp_path: Path, mode: str) -> None:
    command: list[object] = [build("parser.c", mode=mode), "@@"]
    out = fuzz(tmp_path, command, [b"\3abc"], "-m", 100, AFL_BENCH_UNTIL_CRASH="1")
    crashes = [crash.name for crash in out.glob("crashes/id:*")]
    assert crashes and all("sig:06" in name for name in crashes)


@executors
def test_one_map_in_every_mode(build: Builder, tmp_path: Path, executor: str) -> None:
    seen = []
    for mode in ["token", "lite", "shadow", "tree", "none"]:
        command: list[str | Path] = [build("target.c", mode=mode), "@@"]
        with Fuzzer(command, tmp_path, options=f"executor={executor}") as fuzzer:
            seen.append([fuzzer.run(data) for data in [b"abc", b"L", b"12 34", b"E", b"abc"]])
    assert seen[0][0].edges and all(results == seen[0] for results in seen)


@modes
@executors
def test_tiers_go_up_and_down(build: Builder, tmp_path: Path, mode: str, executor: str) -> None:
    options = f"executor={executor}:stats=stats"
    with Fuzzer([build("work.c", mode=mode), "@@"], tmp_path, options=options) as fuzzer:
        for data, tier in [(b"L", "1G"), (b"G", "4G"), (b"T", "8G"), (b"L", "1G"), (b"L", "1G")]:
            result = fuzzer.run(data)
            if data == b"T" and result.exit_code == 2:
                pytest.skip("this machine refuses to promise 6 GB")
            assert (result.exit_code, result.output) == (0, data)
            assert read_stats(tmp_path / "stats")["heap_tier"] == tier
    assert read_stats(tmp_path / "stats")["tier_changes"] == "3"


@maps
def test_fixed_tier(build: Builder, mode: str) -> None:
    program = build("errors.c", mode=mode)
    answers = [
        run(program, "allocate", n, env={"RETTOKEN_OPTIONS": "heap=1G"}) for n in (900, 1100)
    ]
    assert [answer.stdout for answer in answers] == ["granted\n", "refused\n"]
    env = {"RETTOKEN_OPTIONS": "heap=1G:allocator_may_return_null=0"}
    run(program, "allocate", 1100, env=env).assert_reports("out-of-memory")


def switching(tools: Tools, build: Builder, names: str, *flags: str) -> list[str | Path]:
    """The command that runs work.c in the first of the modes, with the others as variants."""
    first, *others = names.split()
    variants = [f"--variant={mode}={build('work.c', *flags, mode=mode)}" for mode in others]
    return [tools.loader, "run", *variants, "--", build("work.c", *flags, mode=first)]


def test_switches_as_the_work_shifts(tools: Tools, build: Builder, tmp_path: Path) -> None:
    command = [*switching(tools, build, "shadow tree"), "@@"]
    options = "executor=fork:sample_every=20:stats=stats"
    with Fuzzer(command, tmp_path, options=options) as fuzzer:
        for data, mode in [(b"L", "tree"), (b"H", "shadow")]:
            assert {fuzzer.run(data).output for _ in range(200)} == {data}
            assert read_stats(tmp_path / "stats")["mode"] == mode
    assert read_stats(tmp_path / "stats")["executions"] == "400"


@executors
@pytest.mark.parametrize("flags", [[], ["-DCLOCK"]], ids=["", "start-up"])
@pytest.mark.parametrize("arguments", [["@@"], []], ids=["file", "stdin"])
def test_a_switch_goes_unnoticed(
    tools: Tools,
    build: Builder,
    tmp_path: Path,
    executor: str,
    flags: list[str],
    arguments: list[str],
) -> None:
    command = [*switching(tools, build, "token shadow tree", *flags), *arguments]
    options = f"executor={executor}:switching=rotate:sample_every=1:stats=stats"
    with Fuzzer(command, tmp_path, options=options, shared_input=True) as fuzzer:
        first, seen = fuzzer.run(b"L"), set()
        for turn in range(160):
            assert fuzzer.run(b"L") == first
            seen.add(mode := read_stats(tmp_path / "stats")["mode"])
            if turn % 20 == 0:
                assert fuzzer.run(b"!").signal == 6, mode
                assert fuzzer.run(b"W", timeout=0.05).timed_out, mode
    stats = read_stats(tmp_path / "stats")
    assert seen == {"token", "shadow", "tree"} and int(stats["mode_switches"]) >= 4
    assert stats["executions"] == "177"


def test_a_variant_that_has_gone(tools: Tools, build: Builder, tmp_path: Path) -> None:
    variant = Path(shutil.copy(build("work.c", mode="tree"), tmp_path))
    command = [tools.loader, "run", f"--variant=tree={variant}", build("work.c"), "@@"]
    with Fuzzer(command, tmp_path, options="switching=rotate:sample_every=1:stats=stats") as fuzzer:
        variant.unlink()
        assert {fuzzer.run(b"L").exit_code for _ in range(100)} == {0}
    assert read_stats(tmp_path / "stats")["mode_switches"] == "0"


@needs("afl-fuzz")
@executors
def test_switches_under_afl(tools: Tools, build: Builder, tmp_path: Path, executor: str) -> None:
    command: list[object] = [*switching(tools, build, "token shadow tree", "-DCORRECT"), "@@"]
    options = f"executor={executor}:switching=rotate:sample_every=50:stats={tmp_path}/stats"
    out = fuzz(tmp_path, command, [b"L", b"G"], RETTOKEN_OPTIONS=options)
    theirs, ours = read_stats(out / "fuzzer_stats"), read_stats(tmp_path / "stats")
    assert int(ours["mode_switches"]) >= 6 and int(ours["tier_changes"]) >= 2
    assert theirs["stability"] == "100.00%"
    # afl-fuzz does not count the run during which it decides to stop.
    assert int(ours["executions"]) - int(theirs["execs_done"]) in (0, 1)
    assert not [*out.glob("crashes/id:*"), *out.glob("hangs/id:*")]


@pytest.mark.parametrize(
    ("name", "source", "flags", "mode", "message"),
    [
        ("tree", "errors.c", [], "tree", "is not the same program as"),
        ("tree", "work.c", ["-DCORRECT"], "tree", "is not the same program as"),
        ("tree", "work.c", [], "shadow", "built in mode shadow, not tree"),
        ("tree", "work.c", [], "none", "has no checks"),
        ("wood", "work.c", [], "tree", "write MODE=PATH"),
    ],
)
def test_refused_variants(
    tools: Tools, build: Builder, name: str, source: str, flags: list[str], mode: str, message: str
) -> None:
    variant = f"{name}={build(source, *flags, mode=mode)}"
    outcome = run(tools.loader, "run", "--variant", variant, build("work.c"))
    assert outcome.status == 2 and message in outcome.stderr, outcome.stderr
