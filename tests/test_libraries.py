"""Runs begin in a process as its libraries have left it: with threads, handlers and stacks."""

from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import Builder, Tools, must, needs

executors = pytest.mark.parametrize("executor", ["fork", "auto"])


def with_library(build: Builder, kind: str) -> Path:
    library = build("library.c", "-shared", "-fPIC", "-DLIBRARY", f"-D{kind}", plain=True)
    return build("library.c", library)


def assert_fuzzes(tools: Tools, program: Path, folder: Path, **env: str) -> None:
    (folder / "seeds").mkdir()
    (folder / "seeds/a").write_text("a")
    words = ["-iseeds", "-oout", "-t5000", "-E100", "--", program, "@@"]
    assert "No bugs" in must(tools.loader, "fuzz", *words, env=env, cwd=folder).stdout
    assert not list(folder.glob("out/*/hangs/id*"))


@executors
@pytest.mark.parametrize("snapshot", ["input", "start"])
@pytest.mark.parametrize("kind", ["POOL", "LOCK", "SMALL_SIGNAL_STACK"])
def test_library_works_in_every_run(
    build: Builder, tmp_path: Path, kind: str, snapshot: str, executor: str
) -> None:
    options = f"executor={executor}:snapshot={snapshot}"
    with Fuzzer([with_library(build, kind), "@@"], tmp_path, options=options) as fuzzer:
        assert [fuzzer.run(b"a").status for _ in range(50)] == [0] * 50


def test_worker_of_a_constructor_gets_a_remedy(build: Builder, tmp_path: Path) -> None:
    with Fuzzer([with_library(build, "LONE_WORKER"), "@@"], tmp_path) as fuzzer:
        result = fuzzer.run(b"a", timeout=0.2)
    assert result.timed_out and b"AFL_NO_FORKSRV=1" in result.output


@needs("afl-fuzz")
def test_the_remedy_for_a_constructors_worker(tools: Tools, build: Builder, tmp_path: Path) -> None:
    assert_fuzzes(tools, with_library(build, "LONE_WORKER"), tmp_path, AFL_NO_FORKSRV="1")


@executors
def test_worker_of_a_harness_gets_a_remedy(build: Builder, tmp_path: Path, executor: str) -> None:
    harness = build("library.c", "-DHARNESS", "-fsanitize=fuzzer")
    with Fuzzer([harness], tmp_path, options=f"executor={executor}", shared_input=True) as fuzzer:
        result = fuzzer.run(b"a", timeout=0.2)
    assert result.timed_out and b"RETTOKEN_OPTIONS=snapshot=start" in result.output
    options = f"executor={executor}:snapshot=start"
    with Fuzzer([harness], tmp_path, options=options, shared_input=True) as fuzzer:
        assert [fuzzer.run(b"a").status for _ in range(50)] == [0] * 50


def blas_program(tools: Tools, build: Builder) -> Path:
    if not Path(must(tools.gcc, "-print-file-name=libopenblas.so").stdout.strip()).is_file():
        pytest.skip("libopenblas-dev is not installed")
    return build("blas.c", "-lopenblas")


@executors
def test_openblas(tools: Tools, build: Builder, tmp_path: Path, executor: str) -> None:
    command: list[str | Path] = [blas_program(tools, build), "@@"]
    env = {"OPENBLAS_NUM_THREADS": "2"}
    with Fuzzer(command, tmp_path, options=f"executor={executor}", env=env) as fuzzer:
        results = [fuzzer.run(bytes([byte])) for byte in range(20)]
    assert [(result.status, result.output) for result in results] == [(0, b"")] * 20


@needs("afl-fuzz")
def test_openblas_fuzzes(tools: Tools, build: Builder, tmp_path: Path) -> None:
    assert_fuzzes(tools, blas_program(tools, build), tmp_path, OPENBLAS_NUM_THREADS="2")
