"""The programs in tests/cases, each judged by the directives in its header.

// expect: clean | KIND|KIND...   status 0 and no stderr, or a report whose first stack holds a
                                  line marked `// BUG`
// flags: FLAGS                   for the compiler
// library: plain | checked       also build the file with -DLIBRARY, as libcase.so
// link: yes                      link the program to that library
// variants: N                    run N times, with argc from 1 to N; if N lines are marked, the
                                  variants fail on them in order
// processor: FEATURE             skipped unless /proc/cpuinfo lists it
// not-in: MODE...                modes that share ASan's failing
// shadow-needs: KEY=VALUE        of ASAN_OPTIONS, to find the bug in mode shadow under a fuzzer
// asan: NOTE                     only a remark on what GCC's AddressSanitizer does

In each mode, a program with a bug also runs under a fork server, by fork and by reset. Each run
must be a crash of the same kind.
"""

import re
import shlex
import signal
from pathlib import Path

import pytest

from pylib.fuzzer import Fuzzer
from support import TESTS, Outcome, Tools, must, run

DIRECTIVES = "expect|flags|library|link|variants|processor|not-in|shadow-needs"
CASES = sorted(path for path in (TESTS / "cases").iterdir() if path.suffix in (".c", ".cc"))


def compile_case(tools: Tools, case: Path, header: dict[str, str], level: str, work: Path) -> None:
    checked, plain = (tools.cxx, tools.gxx) if case.suffix == ".cc" else (tools.cc, tools.gcc)
    env = {} if level.startswith("-O") else {"RETTOKEN_MODE": level}
    level = "-O2" if env else level
    common = ["-g", "-w", level, case, *shlex.split(header.get("flags", ""))]
    if "library" in header:
        compiler = {"plain": plain, "checked": checked}[header["library"]]
        library = ["-DLIBRARY", "-shared", "-fPIC", "-o", "libcase.so"]
        must(compiler, *common, *library, env=env, cwd=work)
    link = ["-L.", "-lcase", f"-Wl,-rpath,{work}"] if header.get("link") == "yes" else []
    must(checked, *common, *link, "-o", "case", env=env, cwd=work)


def judge(outcome: Outcome, expect: str, places: list[str]) -> None:
    if expect == "clean":
        outcome.assert_clean()
        return
    assert outcome.status == 1 and outcome.kind in expect.split("|"), outcome
    if outcome.kind != "stack-overflow":
        stack = outcome.stderr.partition("    #0 ")[2].partition("\n\n")[0]
        named = any(re.search(rf"{re.escape(place)}\b", stack) for place in places)
        assert named, f"the stack lacks {' or '.join(places)}\n{outcome.stderr}"


def judge_under_fuzzer(
    command: list[str], work: Path, kind: str | None, executor: str, needed: str
) -> None:
    """Twice, since the first crash must leave the server able to find it again."""
    options = f"executor={executor}:snapshot=start"
    # AFL's own ASAN_OPTIONS would leave a SEGV without a report.
    env = {"ASAN_OPTIONS": f"symbolize=0:{needed}"}
    with Fuzzer(command, work, options=options, env=env) as fuzzer:
        for _ in range(2):
            result = fuzzer.run(b"x")
            found = Outcome(result.status, "", result.output.decode(errors="replace"))
            assert (result.signal, found.kind) == (signal.SIGABRT, kind), f"{executor}: {found}"


@pytest.mark.parametrize("level", ["-O0", "-O2", "-O3", "shadow", "tree", "uninit"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case(tools: Tools, tmp_path: Path, case: Path, level: str) -> None:
    text = case.read_text()
    header = dict(re.findall(rf"^// ({DIRECTIVES}): *(.*\S)", text, re.M))
    assert re.fullmatch(r"[\w|-]+", header["expect"]), "the directives have run together"
    if level in header.get("not-in", ""):
        pytest.skip(f"mode {level} fails here as ASan does")
    if header.get("processor", "fpu") not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor lacks {header['processor']}")
    places = [f"{case.name}:{n}" for n, line in enumerate(text.splitlines(), 1) if "// BUG" in line]
    variants = int(header.get("variants", 1))
    in_order = len(places) == variants and level == "-O0"  # the optimiser merges equal calls
    compile_case(tools, case, header, level, tmp_path)
    executors = () if level in ("-O0", "-O3") else ("fork", "reset")
    needed = header.get(f"{level}-needs", "")
    failures = []
    for variant in range(variants):
        command = ["./case", *["x"] * variant]
        outcome = run(*command, cwd=tmp_path)
        try:
            judge(outcome, header["expect"], [places[variant]] if in_order else places)
            for executor in executors if outcome.kind else ():
                judge_under_fuzzer(command, tmp_path, outcome.kind, executor, needed)
        except AssertionError as error:
            failures.append(f"argc {variant + 1}: {error}")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
