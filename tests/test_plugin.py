"""The plugin alone, with the runtime preloaded or absent."""

import shutil
from pathlib import Path

import pytest

from support import PROGRAMS, Builder, Outcome, Tools, must, run

SOURCE = PROGRAMS / "errors.c"
ARGUMENT = "-fplugin-arg-rettoken-"
ERRORS = {
    ("heap", 13): "heap-buffer-overflow",
    ("freed", 0): "heap-use-after-free",
    ("stack", 13): "stack-buffer-overflow",
    ("scope", 0): "stack-use-after-scope",
    ("global", 13): "global-buffer-overflow",
}
LEGAL = [("heap", 12), ("stack", 12), ("global", 12), ("exempt", 0)]


class Bare:
    """Compiles and runs as the manual says: both libraries by name, on LD_LIBRARY_PATH."""

    def __init__(self, tools: Tools, folder: Path) -> None:
        self.gcc, self.folder = tools.gcc, folder
        self.env = {"LD_LIBRARY_PATH": tools.lib}

    def attempt(self, *words: object) -> Outcome:
        return run(self.gcc, "-fplugin=rettoken.so", *words, env=self.env, cwd=self.folder)

    def compile(self, *words: object) -> None:
        self.attempt(*words).assert_clean()

    def run(self, *arguments: object, program: object = "./a.out") -> Outcome:
        env = {**self.env, "LD_PRELOAD": "libminshadow.so", "RETTOKEN_OPTIONS": "symbolize=0"}
        return run(program, *arguments, env=env, cwd=self.folder)

    def assert_checked(self) -> None:
        for arguments, kind in ERRORS.items():
            self.run(*arguments).assert_reports(kind)
            run("./a.out", *arguments, cwd=self.folder).assert_clean()  # no runtime, no report
        for arguments in LEGAL:
            self.run(*arguments).assert_clean()


@pytest.fixture
def bare(tools: Tools, tmp_path: Path) -> Bare:
    return Bare(tools, tmp_path)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-O2 -g",
        "-O2 -fno-pie -no-pie",
        "-O0 -fno-pie -no-pie",
        "-O2 -fPIC -fno-plt -Wl,-z,now",
        "-Og",
        "-O1",
        "-Os",
        "-Ofast",
        "-O2 -masm=intel",
        "-O3 -mavx2",
        "-O2 -mgeneral-regs-only",
        "-O2 -mcmodel=large",
        "-O2 -ffunction-sections -fdata-sections -Wl,--gc-sections",
        "-O2 -fuse-ld=gold",
        "-O2 -fuse-ld=gold -ffunction-sections -fdata-sections -Wl,--gc-sections,--icf=all",
        "-O2 -flto",
        "-O2 -fvisibility=hidden -s",
        "-O2 -fstack-protector-all -fstack-clash-protection -fcf-protection -D_FORTIFY_SOURCE=2",
        "-O2 -ftrivial-auto-var-init=pattern -fzero-call-used-regs=all",
        "-O2 -fexceptions -fchecking=2",
        "-O2 -pipe",
        f"-O2 {ARGUMENT}coverage=none",
        f"-O2 {ARGUMENT}mode=token {ARGUMENT}coverage=edge",
    ],
)
def test_flags(bare: Bare, flags: str) -> None:
    if "avx2" in flags and "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor lacks AVX2")
    if "gold" in flags and not shutil.which("ld.gold"):
        pytest.skip("ld.gold is not installed")
    bare.compile(*flags.split(), SOURCE)
    bare.assert_checked()


@pytest.mark.parametrize("flags", ["", "-flto"])
def test_linked_without_the_plugin(bare: Bare, flags: str) -> None:
    bare.compile("-O2", *flags.split(), "-c", SOURCE)
    must(bare.gcc, "-O2", *flags.split(), "errors.o", cwd=bare.folder)
    bare.assert_checked()


def test_stripped(bare: Bare) -> None:
    bare.compile("-O2", SOURCE)
    must("strip", "a.out", cwd=bare.folder)
    bare.assert_checked()


def test_relocatable_link_of_two_units(bare: Bare) -> None:
    bare.compile("-O2", "-c", SOURCE)
    bare.compile("-O2", "-c", "-Dmain=unused", PROGRAMS / "sizes.c")
    must(bare.gcc, "-r", "errors.o", "sizes.o", "-o", "both.o", cwd=bare.folder)
    must(bare.gcc, "both.o", cwd=bare.folder)
    bare.assert_checked()


def test_checked_library_in_a_plain_program(bare: Bare) -> None:
    bare.compile("-O2", "-shared", "-fPIC", "-Wl,-z,defs", SOURCE, "-o", "liberrors.so")
    must(bare.gcc, "-L.", "-lerrors", "-Wl,-rpath,$ORIGIN", cwd=bare.folder)
    bare.assert_checked()


def test_static_program_runs_unchecked(bare: Bare) -> None:
    bare.compile("-O2", "-static", SOURCE)
    run("./a.out", "stack", 12, cwd=bare.folder).assert_clean()


def test_lite_mode_is_exact_to_the_word(bare: Bare) -> None:
    bare.compile("-O2", f"{ARGUMENT}mode=lite", SOURCE)
    for region in ("heap", "stack", "global"):
        bare.run(region, 12).assert_clean()
        bare.run(region, 15).assert_clean()
        bare.run(region, 16).assert_reports(f"{region}-buffer-overflow")
    bare.run("freed", 0).assert_reports("heap-use-after-free")


def test_none_mode_checks_no_access(bare: Bare) -> None:
    bare.compile("-O2", f"{ARGUMENT}mode=none", SOURCE)
    for arguments in ERRORS:
        bare.run(*arguments).assert_clean()


@pytest.mark.parametrize(
    ("argument", "named"),
    [
        ("mode=fast", ["fast", "token", "lite"]),
        ("mode", ["mode"]),
        ("mode=", ["mode"]),
        ("coverage=all", ["all", "edge"]),
        ("colour=red", ["colour"]),
    ],
)
def test_bad_argument_is_named(bare: Bare, argument: str, named: list[str]) -> None:
    outcome = bare.attempt(ARGUMENT + argument, "-c", SOURCE)
    assert outcome.status == 1 and "internal compiler error" not in outcome.stderr
    assert all(word in outcome.stderr for word in named), outcome.stderr


def test_other_word_sizes_are_refused(bare: Bare) -> None:
    (bare.folder / "small.c").write_text("int get(int *p) { return *p; }\n")
    outcome = bare.attempt("-m32", "-c", "small.c")
    assert outcome.status == 1 and "rettoken" in outcome.stderr, outcome.stderr
    assert "internal compiler error" not in outcome.stderr


def test_preprocessor_announces_the_sanitizer(bare: Bare) -> None:
    assert "#define __SANITIZE_ADDRESS__ 1" in bare.attempt("-dM", "-E", SOURCE).stdout


def test_output_is_reproducible(bare: Bare) -> None:
    first, second = (bare.attempt("-O2", "-S", SOURCE, "-o", "-") for _ in range(2))
    assert first.stdout and first == second


def test_debug_information_leaves_the_code_alone(bare: Bare) -> None:
    bare.compile("-O2", "-g", "-fcompare-debug", "-c", SOURCE)


@pytest.mark.parametrize("name", ['a"b.c', "a\\b.c", "a\nb.c", "a'b c;#%.c"])
def test_any_file_name_compiles(bare: Bare, name: str) -> None:
    shutil.copy(SOURCE, bare.folder / name)
    bare.compile("-O2", "-g", f"-I{PROGRAMS}", name)
    bare.assert_checked()


def test_stack_stays_non_executable(bare: Bare) -> None:
    bare.compile("-O2", SOURCE)
    segments = must("readelf", "-lW", bare.folder / "a.out").stdout
    assert "GNU_STACK" in segments and "RWE" not in segments


@pytest.mark.parametrize("target", ["constant", "relocated", "literal"])
def test_constants_stay_read_only(build: Builder, target: str) -> None:
    run(build("errors.c"), target).assert_reports("SEGV")


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        (["double-free"], "double-free"),
        (["bad-free"], "bad-free"),
        (["memset", 14], "heap-buffer-overflow"),
    ],
)
def test_preload_catches_errors_in_a_plain_program(
    bare: Bare, build: Builder, arguments: list[object], kind: str
) -> None:
    bare.run(*arguments, program=build("errors.c", plain=True)).assert_reports(kind)


@pytest.mark.parametrize(
    "script",
    [
        "seq 20000 | sort -r --parallel=2 | gzip | gzip -d | sed s/1/x/ | tail -n 3",
        "ls -l /usr/include | awk '{ n += length($0) } END { print n }'",
        "perl -e 'my %h = map { $_ => 1 } 1..9999; eval { die }; print scalar keys %h'",
        "bash -c 'f() { return 3; }; (f); echo $? $(echo nested)'",
        "echo 'int f(int x) { return x * 3; }' | $0 -O2 -S -xc - -o -",
    ],
    ids=["pipeline", "awk", "perl", "bash", "compiler"],
)
def test_preload_does_no_harm(bare: Bare, script: str) -> None:
    expected = run("sh", "-c", script, bare.gcc)
    if expected.status or expected.stderr:
        pytest.skip(f"it does not run here: {expected.stderr}")
    assert bare.run("-c", script, bare.gcc, program="sh") == expected
