"""The rettoken command."""

import re
import shutil
from pathlib import Path

import pytest

from support import TESTS, Outcome, Tools, must, run


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def compile_plain(tools: Tools, source: str, *flags: str) -> str:
    Path("program.c").write_text(source)
    must(tools.gcc, "program.c", *flags, "-o", "program")
    return "./program"


def executable(content: bytes) -> str:
    Path("program").write_bytes(content)
    Path("program").chmod(0o755)
    return "./program"


def assert_fails(outcome: Outcome, status: int, message: str) -> None:
    assert (outcome.status, outcome.stdout) == (status, "")
    assert outcome.stderr.startswith("rettoken: error: ") and message in outcome.stderr


def test_version_and_usage(tools: Tools) -> None:
    assert re.fullmatch(r"rettoken \d+\.\d+\.\d+\n", must(tools.loader, "--version").stdout)
    assert run(tools.loader) == Outcome(2, "", must(tools.loader, "--help").stdout)
    assert_fails(run(tools.loader, "walk"), 2, "unknown command 'walk'")


def test_help_lists_every_key_with_a_default_that_is_accepted(tools: Tools) -> None:
    table = (TESTS.parent / "include" / "options.def").read_text()
    text = must(tools.loader, "run", "--help").stdout
    for key in re.findall(r"^[A-Z]+\((\w+),", table, re.M):
        assert f"  --{key}=" in text
    assert max(map(len, text.splitlines())) <= 80
    defaults = [option + value for option, value in re.findall(r"(--\w+=).*default: (.*)\)", text)]
    assert "--executor=auto" in defaults
    must(tools.loader, "run", *defaults, "true").assert_clean()


def test_loader_carries_the_string_for_afl(tools: Tools) -> None:
    must("strip", tools.loader, "-o", "stripped")
    assert b"__AFL_SHM_ID\0" in Path("stripped").read_bytes()


@pytest.mark.parametrize("separator", [["--"], []])
def test_arguments_and_status_pass_through(tools: Tools, separator: list[str]) -> None:
    command = ("sh", "-c", 'printf "[%s]" "$@"; exit 7', "sh", "--help", "", "--", "a b")
    assert run(tools.loader, "run", *separator, *command) == Outcome(7, "[--help][][--][a b]", "")


def test_program_takes_over_the_process(tools: Tools) -> None:
    script = 'echo $$; exec "$0" run -- sh -c "echo \\$\\$"'
    before, after = must("sh", "-c", script, tools.loader).stdout.split()
    assert before == after


def test_runtime_is_preloaded_once_before_the_users_libraries(tools: Tools) -> None:
    env = {"LD_PRELOAD": f"libm.so.6 {tools.runtime}:libdl.so.2"}
    outcome = must(tools.loader, "run", "--", "printenv", "LD_PRELOAD", env=env)
    assert outcome.stdout == f"{tools.runtime}:libm.so.6:libdl.so.2\n"


def test_plugin_alone_is_enough(tools: Tools) -> None:
    source = "#include <stdlib.h>\nint main(int n, char **v) { return ((char *)malloc(n))[n]; }"
    program = compile_plain(tools, source, f"-fplugin={tools.plugin}")
    run(tools.loader, "run", "--", program).assert_reports("heap-buffer-overflow")
    env = {"RETTOKEN_OPTIONS": "exitcode=8"}
    assert run(tools.loader, "run", "--exitcode=9", "--", program, env=env).status == 9


def test_options_are_appended_to_the_variable(tools: Tools) -> None:
    options = ("--coverage=compiled", "--heap", "4G", "--log_path=a b:c", '--input=a,"b')
    env = {"RETTOKEN_OPTIONS": "heap=1G"}
    outcome = must(tools.loader, "run", *options, "--", "printenv", "RETTOKEN_OPTIONS", env=env)
    assert outcome.stdout == """heap=1G:heap=4G:log_path="a b:c":input='a,"b'\n"""


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--colour=red", "unknown option '--colour'"),
        ("-x", "unknown option '-x'"),
        ("--heap", "--heap needs a value"),
        ("--heap=2G", "bad value '2G' for 'heap'"),
        ("--heap=1G:exitcode=3", "bad value '1G:exitcode=3'"),
        ("--exitcode=256", "from 0 to 255"),
        ("--stats='a' \"b\"", "both kinds of quote"),
        ("--coverage=all", "use one of auto|compiled"),
        ("--variant=./other", "write MODE=PATH"),
    ],
)
def test_bad_option(tools: Tools, option: str, message: str) -> None:
    assert_fails(run(tools.loader, "run", option, "--", "echo", "ran"), 2, message)


def test_bad_variable(tools: Tools) -> None:
    outcome = run(tools.loader, "run", "echo", "ran", env={"RETTOKEN_OPTIONS": "heap=1G:hep=4G"})
    assert_fails(outcome, 2, "RETTOKEN_OPTIONS: unknown key 'hep'")


def test_missing_program(tools: Tools) -> None:
    assert_fails(run(tools.loader, "run", "--"), 2, "no program")
    assert_fails(run(tools.loader, "run", "./absent"), 127, "No such file")
    executable(b"#!/bin/sh\n")
    assert_fails(run(tools.loader, "run", "program"), 127, "write ./program")


def test_files_that_cannot_be_executed(tools: Tools) -> None:
    Path("data").touch()
    assert_fails(run(tools.loader, "run", "./data"), 126, "Permission denied")
    assert_fails(run(tools.loader, "run", "./"), 126, "Is a directory")
    assert_fails(run(tools.loader, "run", executable(b"text")), 126, "neither an ELF program")
    truncated = executable(Path("/bin/true").read_bytes()[:70])
    assert_fails(run(tools.loader, "run", truncated), 126, "truncated")


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static_program(tools: Tools, flag: str) -> None:
    program = compile_plain(tools, "void _start(void) {}", "-nostdlib", flag)
    assert_fails(run(tools.loader, "run", program), 126, "statically linked")


def test_32_bit_program(tools: Tools) -> None:
    program = compile_plain(tools, "void _start(void) {}", "-nostdlib", "-m32")
    assert_fails(run(tools.loader, "run", program), 126, "32-bit")


@pytest.mark.parametrize("mode", [0o4700, 0o2710])
def test_setuid_program(tools: Tools, mode: int) -> None:
    program = executable(Path("/bin/true").read_bytes())
    Path(program).chmod(mode)
    assert_fails(run(tools.loader, "run", program), 126, "setuid, setgid")


def test_script_is_judged_by_its_interpreter(tools: Tools) -> None:
    script = executable(b"#! /bin/sh -e\necho $LD_PRELOAD\n")
    assert must(tools.loader, "run", script).stdout == f"{tools.runtime}\n"
    assert_fails(run(tools.loader, "run", executable(b"#!./absent\n")), 127, "./absent")
    assert_fails(run(tools.loader, "run", executable(b"#!./program\n")), 126, "./program")


def test_runtime_in_a_folder_that_ld_preload_cannot_name(tools: Tools) -> None:
    for file in (tools.loader, tools.runtime):
        folder = Path("a folder", file.parent.name)
        folder.mkdir(parents=True)
        shutil.copy(file, folder)
    assert_fails(run("a folder/bin/rettoken", "run", "true"), 1, "no space or colon")
