"""`rettoken run --coverage=software`: programs that were built without the plugin."""

import shutil
import struct
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV, read_stats
from pylib.fuzzer import Fuzzer
from support import PROGRAMS, Builder, Tools, must, needs, run
from test_afl import folder_of, fuzz
from triaging import inputs, triage

executors = pytest.mark.parametrize("executor", ["fork", "reset"])


def software(tools: Tools, *options: str) -> list[object]:
    return [tools.loader, "run", "--coverage=software", *options, "--"]


@pytest.fixture
def stripped(build: Builder) -> Path:
    return build("guarded.c", "-s", plain=True)


@pytest.fixture
def library(build: Builder) -> Path:
    return build("guarded.c", "-DPART=1", "-shared", "-fPIC", "-s", plain=True)


def edges(command: list[object], folder: Path, *data: bytes, options: str = "") -> list[frozenset]:
    with Fuzzer([str(word) for word in command], folder, options=options) as fuzzer:
        results = [fuzzer.run(each) for each in data]
    assert all(result.exit_code == 0 and not result.output for result in results), results
    return [frozenset(result.edges.items()) for result in results]


@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-O2",
        "-Os -fno-plt -fcf-protection",
        "-O2 -fno-pie -no-pie",
        "-O3 -Wl,-z,noseparate-code -static-libstdc++ -static-libgcc",
        "-O2 -mcmodel=large",
        "-O2 -mindirect-branch=thunk -mfunction-return=thunk -fjump-tables",
    ],
)
def test_awkward_code_survives(tools: Tools, build: Builder, flags: str) -> None:
    program = build("awkward.cc", "-s", "-fnon-call-exceptions", *flags.split(), plain=True)
    expected = must(program)
    assert "thread_exits: 1 2 3" in expected.stdout
    assert run(*software(tools), program) == expected


def sample_for(name: str, tools: Tools, folder: Path) -> tuple[list[str], Path]:
    """A Debian program's arguments, and an input for it."""
    packet = bytes(12) + b"\x08\x00\x45\x00\x00\x28" + bytes(4) + b"\x40\x06" + bytes(22)
    packet += b"\x50\x02" + bytes(6)
    capture = struct.pack("<IHH8I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1, 0, 0, *[len(packet)] * 2)
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHI4sI", 8, 1, 0x10F, 2, 4, b"Cam", 0)
    photo = b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    photo += b"\xff\xc0\0\x0b\x08\0\x10\0\x10\x01\x01\x11\0\xff\xda\0\x02\xff\xd9"
    rules = b"rule cc\n  command = cc $in -o $out\nbuild a: cc\nbuild b: cc a\ndefault b\n"
    arguments, data = {
        "readelf": (["-a"], (tools.lib / "rettoken/marker.o").read_bytes()),
        "jhead": (["-v"], photo),
        "tcpdump": (["-nn", "-vvv", "-e", "-r"], capture + packet),
        "ninja": (["-n", "-v", "-f"], rules),
    }[name]
    (folder / "sample").write_bytes(data)
    return [shutil.which(name), *arguments], folder / "sample"


debians = pytest.mark.parametrize(
    "name", [pytest.param(n, marks=needs(n)) for n in ("readelf", "jhead", "tcpdump", "ninja")]
)


@debians
def test_a_system_program_prints_the_same(tools: Tools, tmp_path: Path, name: str) -> None:
    command, sample = sample_for(name, tools, tmp_path)
    expected = must(*command, sample)
    assert expected.stdout
    assert run(*software(tools), *command, sample) == expected


@needs("afl-fuzz")
@debians
def test_a_system_program_is_stable(tools: Tools, tmp_path: Path, name: str) -> None:
    command, sample = sample_for(name, tools, tmp_path)
    out = fuzz(tmp_path, [tools.loader, "run", "--", *command, "@@"], [sample.read_bytes()])
    stats = read_stats(out / "fuzzer_stats")
    assert float(stats["stability"].rstrip("%")) >= 98 and int(stats["corpus_count"]) > 5


@executors
def test_each_way_is_new_coverage(
    tools: Tools, stripped: Path, tmp_path: Path, executor: str
) -> None:
    ways = [b"x", b"B", b"Bu", b"Bug", *(b"c%d" % n for n in range(7)), b"l\2", b"l\x09"]
    ways += [b"n" + b"abcd"[:n] for n in range(1, 5)] + [b"s" + b"keyword"[:n] for n in range(8)]
    command, options = [*software(tools), stripped, "@@"], f"executor={executor}:stats=stats"
    maps = edges(command, tmp_path, *ways, options=options)
    assert len(set(maps)) == len(ways)
    stats = read_stats(tmp_path / "stats")
    assert stats["executor"] == executor
    assert 0 <= int(stats["branches_unpatched"]) < int(stats["branches"]) / 2
    # Another process has other addresses.
    assert edges(command, tmp_path, *ways[::-1], options="executor=fork") == maps[::-1]


def test_constants_are_offered(tools: Tools, stripped: Path, tmp_path: Path) -> None:
    with Fuzzer([*software(tools), stripped, "@@"], tmp_path) as fuzzer:
        assert {b"abcd", b"dcba", b"keyword"} <= set(fuzzer.dictionary)


def test_auto_patches_only_what_has_no_coverage(
    tools: Tools, build: Builder, stripped: Path, tmp_path: Path
) -> None:
    def patched(program: Path, *options: str) -> bool:
        edges([tools.loader, "run", *options, program, "@@"], tmp_path, b"x", options="stats=stats")
        return "branches" in read_stats(tmp_path / "stats")

    compiled_library = build("guarded.c", "-DPART=1", "-shared", "-fPIC")
    assert patched(stripped)
    assert not patched(stripped, "--coverage=compiled")
    assert not patched(build("guarded.c"))
    assert not patched(build("guarded.c", "-DPART=2", compiled_library, plain=True))


@executors
@pytest.mark.parametrize("how", ["by name", "by path", "opened"])
def test_a_named_library_counts(
    tools: Tools, build: Builder, library: Path, tmp_path: Path, how: str, executor: str
) -> None:
    opened = how == "opened"
    program = build("guarded.c", *(["-DPART=3"] if opened else ["-DPART=2", library]), plain=True)
    named = f"--library={library.name if how == 'by name' else library}"
    for options, distinct in (([], 1), ([named, named], 3)):
        command = [*software(tools, f"--executor={executor}", *options), program, "@@", library]
        assert len(set(edges(command, tmp_path, b"x", b"B", b"Bu", b"x"))) == distinct


@needs("afl-fuzz")
def test_finds_and_triages_a_guarded_overflow(tools: Tools, build: Builder, tmp_path: Path) -> None:
    stripped = build("guarded.c", "-s", "-DBUG_ONLY", plain=True)
    command = [tools.loader, "run", "--", stripped, "@@"]
    out = fuzz(tmp_path, command, [b"seed"], runs=2000000, AFL_BENCH_UNTIL_CRASH="1")
    assert all(crash.read_bytes().startswith(b"Bug!") for crash in out.glob("crashes/id:*"))
    (bug,), _ = triage(tools, out.parent)
    assert bug["kind"] == "heap-buffer-overflow" and f"{stripped.name}+0x" in bug["location"]


def test_a_report_has_the_files_addresses(tools: Tools, build: Builder, tmp_path: Path) -> None:
    program, crash = build("guarded.c", "-DWILD", plain=True), inputs(tmp_path, b"w") / "id:000000"
    outcome = run(*software(tools), program, crash)
    outcome.assert_reports("SEGV")
    assert " in judge " in outcome.stderr and " in main " in outcome.stderr


@needs("afl-cmin")
def test_afl_cmin(tools: Tools, stripped: Path, tmp_path: Path) -> None:
    corpus = folder_of(tmp_path / "in", b"x", b"y", b"Bu", b"Bux", b"c1", b"c1x", b"c2")
    line = ["-i", corpus, "-o", tmp_path / "out", "--", *software(tools), stripped, "@@"]
    must("afl-cmin", *line, env=AFL_ENV, cwd=tmp_path)
    kept = {path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert {b"Bu", b"c1", b"c2"} <= kept and not {b"Bux", b"c1x"} & kept and len(kept) <= 4


@needs("afl-fuzz")
@pytest.mark.parametrize("status", [23, 86])
def test_no_exit_status_is_a_crash(tools: Tools, tmp_path: Path, status: int) -> None:
    """afl-fuzz gives these a meaning if it takes the loader for a sanitizer's build."""
    command = [*software(tools), "sh", "-c", f"read x; test $x = seed || exit {status}"]
    out = fuzz(tmp_path, command, [b"seed\n"], runs=200)
    assert not list(out.glob("crashes/id:*"))


def test_started_programs_see_no_plan(tools: Tools) -> None:
    outcome = must(*software(tools), "sh", "-c", "env; ls /proc/$$/fd")
    assert "RETTOKEN_TRACE" not in outcome.stdout and outcome.stdout.endswith("\n0\n1\n2\n")


def refusal(tools: Tools, *words: object) -> str:
    outcome = run(tools.loader, "run", "--coverage=software", *words)
    assert outcome.status in (2, 126) and not outcome.stdout
    assert outcome.stderr.startswith("rettoken: error: ") and outcome.stderr.count("\n") == 1
    return outcome.stderr


def test_programs_that_are_refused(
    tools: Tools, build: Builder, stripped: Path, tmp_path: Path
) -> None:
    def written(data: bytes, mode: int = 0o755) -> Path:
        (tmp_path / "program").write_bytes(data)
        (tmp_path / "program").chmod(mode)
        return tmp_path / "program"

    image = stripped.read_bytes()
    assert "statically linked" in refusal(tools, build("guarded.c", "-static", plain=True))
    assert "32-bit" in refusal(tools, written(image[:4] + b"\1" + image[5:]))
    assert "neither an ELF program" in refusal(tools, written(b"MZ" + bytes(100)))
    assert "is a script" in refusal(tools, written(b"#!/bin/sh\necho ran\n"))
    assert "truncated" in refusal(tools, written(image[:5000]))
    assert "setuid" in refusal(tools, written(image, 0o4755))
    assert "--coverage=compiled" in refusal(tools, build("guarded.c"))
    bare = build("guarded.c", "-Wl,--no-eh-frame-hdr", plain=True)
    assert "no unwind tables" in refusal(tools, bare)


def test_libraries_that_are_refused(tools: Tools, stripped: Path) -> None:
    assert "links: libc.so.6" in refusal(tools, "--library=libnone", stripped)
    assert "No such file" in refusal(tools, "--library=./none.so", stripped)
    assert "runtime itself" in refusal(tools, "--library=libc", stripped)
    assert "not an ELF file" in refusal(tools, f"--library={PROGRAMS / 'guarded.c'}", stripped)
    assert "drop one" in refusal(tools, "--coverage=compiled", "--library=libz", stripped)


def test_doctor_counts_the_branches(tools: Tools, stripped: Path) -> None:
    assert "software coverage counts " in must(tools.loader, "doctor", stripped, "@@").stdout
