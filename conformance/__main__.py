"""Run the conformance suites. The exit status is 1 if rettoken has an unexplained failure."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from shlex import quote

from pylib.host import SetupError

from . import asan, csmith, parsers, projects, report, torture
from .model import ASAN, PLAIN, Case, Status, Tool, mode_flag
from .shell import STOP
from .store import Store
from .verdict import Row, Verdict, judge_case

SUITES = ["asan", "torture", "csmith", "projects", "parsers"]
TOOLS = ["asan", "rettoken", "plain"]


def parse_arguments() -> argparse.Namespace:
    top = Path(__file__).resolve().parent.parent
    parser = argparse.ArgumentParser(prog="python3 -m conformance", description=__doc__)
    add = parser.add_argument
    add("-s", "--suites", nargs="+", choices=SUITES, default=SUITES, help="default: all")
    add("-t", "--tools", nargs="+", choices=TOOLS, default=TOOLS[:2], help="default: asan rettoken")
    add("-k", "--filter", type=re.compile, default="", metavar="REGEX", help="of test names")
    add("-f", "--failed", action="store_true", help="only what rettoken did not pass last time")
    add("--cached", action="store_true", help="reuse rettoken's results too, even from old builds")
    add("-j", "--jobs", type=_positive, default=len(os.sched_getaffinity(0)))
    modes = ["token", "shadow", "tree", "uninit"]
    add("--mode", choices=modes, default="token", help="default: token")
    add("--programs", type=_positive, default=500, help="how many from Csmith (default: 500)")
    add("--bin", type=Path, default=top / "build/bin", help="the directory of rettoken-gcc")
    add("--outside", type=Path, default=top / "outside", help="for sources, results and logs")
    arguments = parser.parse_args()
    if "rettoken" in arguments.tools and not (arguments.bin / "rettoken-gcc").exists():
        parser.error(f"no rettoken-gcc in {arguments.bin}; build it, or give --bin")
    return arguments


def _positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError("must be a positive number")
    return int(text)


def run(arguments: argparse.Namespace, pool: Executor) -> list[Row]:
    outside: Path = arguments.outside.resolve()
    outside.mkdir(parents=True, exist_ok=True)
    store = Store(outside / "conformance", arguments.cached)
    cc, cxx = (quote(str(arguments.bin.absolute() / f"rettoken-{cc}")) for cc in ("gcc", "g++"))
    rettoken = Tool("rettoken", cc, cxx, mode_flag(arguments.mode))
    tools = [tool for tool in (ASAN, rettoken, PLAIN) if tool.name in arguments.tools]
    suites: dict[str, Iterable[Case]] = {
        "asan": asan.cases(outside),
        "torture": torture.cases(outside),
        "csmith": csmith.cases(store, pool, arguments.programs),
        "projects": projects.cases(outside),
        "parsers": parsers.cases(outside),
    }

    def wanted(case: Case) -> bool:
        if not arguments.filter.search(case.name):
            return False
        if not arguments.failed:
            return True
        last = store.last(case, rettoken)
        return last is not None and any(result.status != Status.PASS for result in last.results)

    rows: list[Row] = []
    for suite in dict.fromkeys(arguments.suites):
        chosen = list(filter(wanted, suites[suite]))
        for tool in tools:
            if suite in ("asan", "parsers") and tool == PLAIN:
                continue
            print(f"{suite}, {tool.name}: {len(chosen)} builds", file=sys.stderr)
            for job in [pool.submit(judge_case, store, case, tool) for case in chosen]:
                for row in job.result():
                    rows.append(row)
                    if row.verdict == Verdict.FAILED:
                        print(f"  {row.result.name}: {row.result.status}", file=sys.stderr)
    return rows


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        rows = run(arguments, pool)
    except KeyboardInterrupt:
        return 130
    except SetupError as error:
        print(f"conformance: {error}", file=sys.stderr)
        return 2
    finally:
        STOP.set()
        pool.shutdown(cancel_futures=True)
    if not rows:
        print("conformance: no test was selected", file=sys.stderr)
        return 0 if arguments.failed else 2
    print(*report.markdown(rows, [tool for tool in TOOLS if tool in arguments.tools]), sep="\n")
    return int(any(row.tool == "rettoken" and row.verdict == Verdict.FAILED for row in rows))


if __name__ == "__main__":
    sys.exit(main())
