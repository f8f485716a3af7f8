"""The two sides of the suite `bugs`: their builds, and the commands that fuzz them."""

from pathlib import Path

from bench.measure.hunt import Fuzzer
from bench.programs.build import build_all
from bench.programs.faulty import FAULTY, seeds
from bench.programs.toolchains import current_afl
from bench.settings import Settings, environment

SIDES = ("rival", "rettoken")
# What afl-fuzz sets for speed, but libFuzzer does not.
QUICK_ASAN = "symbolize=0:detect_leaks=0:malloc_context_size=0:allocator_may_return_null=1"
PAST_FINDINGS = ["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"]


def program(settings: Settings, target: str, toolchain: str) -> Path:
    return build_all(settings, [target], [toolchain])[target, toolchain].program


def prepare(settings: Settings, targets: list[str]) -> None:
    """Build all programs of both sides."""
    build_all(settings, targets, ("rival-asan", "rival-cmplog", "rettoken"))
    build_all(settings, (name for name in targets if FAULTY[name].is_harness), ["rival-libfuzzer"])


def fuzzers(
    settings: Settings, target: str, side: str, trial: int, cores: list[int]
) -> list[Fuzzer]:
    """Return what a side runs in one trial, whose number is the fuzzers' random seed."""
    afl, arguments = current_afl(settings.outside), FAULTY[target].arguments.split()
    common = ["-i", str(seeds(target)), "-o", "out", "-s", str(trial)]
    if side == "rettoken":
        words = [str(settings.build_dir / "bin/rettoken"), "fuzz", *common, f"-j{len(cores)}", "--"]
        ours = program(settings, target, "rettoken")
        return [Fuzzer([*words, str(ours), *arguments], set(cores), _on_path(afl), ours)]

    sanitized = program(settings, target, "rival-asan")
    # AFL++ 4.40c looks up the name after -c in PATH, and by mistake fuzzes what it finds there, but
    # logs comparisons with the file of that name in its working folder. So each gets its own build.
    logging = {sanitized.name: program(settings, target, "rival-cmplog")}
    words = [str(afl / "afl-fuzz"), *common, "-c", sanitized.name]
    words += ["-x", str(sanitized.with_name("dictionary")), "--", str(sanitized), *arguments]
    team = [Fuzzer(words, {cores[0]}, _on_path(sanitized.parent), sanitized, logging)]
    if FAULTY[target].is_harness:
        libfuzzer = program(settings, target, "rival-libfuzzer")
        words = [str(libfuzzer), *PAST_FINDINGS, "-timeout=1"]
        words += [f"-seed={trial}", "out", str(seeds(target))]
        team.append(Fuzzer(words, {cores[1]}, {"ASAN_OPTIONS": QUICK_ASAN}, libfuzzer))
    return team


def _on_path(folder: Path) -> dict[str, str]:
    return {"PATH": f"{folder}:{environment()['PATH']}"}
