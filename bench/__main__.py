"""The command line: runs the chosen suites, prints Markdown and writes JSON."""

import argparse
import json
import os
import platform
import re
import sys
from dataclasses import asdict, fields
from pathlib import Path

from bench.measure.rows import ROWS
from bench.programs.everyday import EVERYDAY
from bench.programs.faulty import FAULTY
from bench.programs.targets import HARNESSES, PROGRAMS
from bench.report import progress
from bench.settings import Settings
from bench.suites import (
    bugs,
    corpus,
    cpu,
    endure,
    libfuzzer,
    modes,
    planted,
    reach,
    replay,
    servers,
    shares,
    soak,
    survey,
    throughput,
)
from pylib.host import SetupError

ROOT = Path(__file__).resolve().parent.parent
SUITES = {
    suite.__name__: suite
    for suite in (
        bugs.bugs,
        shares.shares,
        throughput.fuzz,
        throughput.harness,
        throughput.fixed,
        throughput.binary,
        throughput.uninit,
        throughput.change,
        libfuzzer.libfuzzer,
        cpu.cpu,
        modes.modes,
        reach.reach,
        planted.planted,
        soak.soak,
        replay.replay,
        endure.endure,
        survey.survey,
        servers.servers,
        corpus.cover,
        corpus.check,
    )
}
DEFAULT_SUITES = ["bugs", "fuzz", "harness", "libfuzzer", "binary", "uninit", "cpu", "modes"]


def main() -> int:
    options = _parser().parse_args()
    settings = Settings(**{field.name: getattr(options, field.name) for field in fields(Settings)})
    path = options.json or settings.work / "results.json"
    results = {"machine": _machine(), "settings": asdict(settings)}
    failures: list[str] = []
    print(results["machine"], flush=True)
    for name in options.suites:
        print(f"\n## {name}", flush=True)
        try:
            report = SUITES[name](settings)
        except SetupError as error:
            failures.append(f"{name}: {error}")
            continue
        failures += (f"{name}: {failure}" for failure in report.failures)
        if report.figures:
            results[name] = asdict(report)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(results, indent=1, default=str) + "\n")
            progress(f"wrote {path}")
    if not (failures or settings.prepare_only or results.keys() & SUITES):
        failures.append("the chosen suites have none of the chosen targets and builds")
    for failure in failures:
        progress(f"FAILED {failure}")
    return 1 if failures else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python3 -m bench",
        description="Measure rettoken on real programs, built from Debian's source packages.",
        epilog="suites:\n" + "\n".join(f"  {n:10}{suite.__doc__}" for n, suite in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )

    def names(flag: str, choices: list[str], default: list[str]) -> None:
        def parse(text: str) -> list[str]:
            if unknown := [name for name in text.split(",") if name not in choices]:
                raise argparse.ArgumentTypeError(f"{unknown[0]} is not among {', '.join(choices)}")
            return text.split(",")

        text = f"any of {', '.join(choices)} (default: {','.join(default) or 'all'})"
        parser.add_argument(flag, type=parse, default=default, metavar="A,B", help=text)

    def number(flag: str, default: int | None, text: str) -> None:
        text += f" (default: {default})" if default else ""
        parser.add_argument(flag, type=_positive, default=default, metavar="N", help=text)

    def path(flag: str, default: Path | None, text: str) -> None:
        parser.add_argument(flag, type=_absolute, default=default, metavar="PATH", help=text)

    cores = sorted(os.sched_getaffinity(0))
    names("--suites", [*SUITES], DEFAULT_SUITES)
    targets = [*FAULTY, *PROGRAMS, *HARNESSES, *libfuzzer.TARGETS, *cpu.TARGETS, *EVERYDAY]
    names("--targets", [*dict.fromkeys(targets)], [])
    names("--builds", [*ROWS], [])
    number("--seconds", None, f"of a campaign (default: {throughput.SECONDS}, or the suite's own)")
    number("--rounds", 3, "interleaved repeats of each measurement")
    number("--trials", 5, "campaigns of each side on each program, in the suite bugs")
    number("--inputs", 10_000, "inputs to replay for each target")
    number("--jobs", len(cores), "builds, soaks and replays at a time")
    add = parser.add_argument
    add(
        "--core", type=int, choices=cores, default=cores[-1], metavar="N", help="the core to pin to"
    )
    add("--prepare-only", action="store_true", help="download and build, but measure nothing")
    add("--rebuild", action="store_true", help="compile again, which renews the compile times")
    path("--outside", ROOT / "outside", "the folder for downloads, builds and runs")
    path("--build-dir", ROOT / "build", "rettoken's build folder or prefix, with bin/ and lib/")
    path("--earlier-dir", None, "another such folder, for the suite change")
    path("--json", None, "the results file (default: bench/results.json in the outside folder)")
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return int(text)


def _absolute(text: str) -> Path:
    return Path(text).resolve()


def _machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, Linux {platform.release()}"


if __name__ == "__main__":
    sys.exit(main())
