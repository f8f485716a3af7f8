"""The `bugs` suite: how soon rettoken and the strongest rival reach real bugs."""

import statistics
from dataclasses import asdict

from bench.chart import chart
from bench.measure.scores import MISSED, Bug, mean_speedup
from bench.measure.trials import Trial, length_of, trial_of
from bench.programs import sides
from bench.programs.faulty import FAULTY
from bench.report import Report, Samples, progress
from bench.settings import Settings


def bugs(settings: Settings) -> Report:
    """the time to real bugs, against AFL++ and libFuzzer with Clang's ASan"""
    targets, report = settings.chosen_targets(FAULTY), Report()
    sides.prepare(settings, targets)
    if settings.prepare_only or not targets:
        return report
    trials: dict[str, list[dict[str, Trial]]] = {target: [] for target in targets}
    for number in range(1, settings.trials + 1):
        for target in targets:
            trials[target].append(trial_of(settings, target, number))
    found = [bug for name in targets for bug in name_bugs(settings, name, trials[name])]
    if not found:
        report.failures.append("neither side found a bug; give them more --seconds")
        return report
    report.runs = [asdict(bug) | {"times": _for_json(bug)} for bug in found]
    _print_bugs(found)
    _tabulate(report, found, trials)
    report.failures += (f"only the rival found {b.program}: {b.name}" for b in found if b.is_lost)
    (settings.work / "bugs.svg").write_text(chart(found))
    progress(f"drew {settings.work / 'bugs.svg'}")
    return report


def name_bugs(settings: Settings, target: str, trials: list[dict[str, Trial]]) -> list[Bug]:
    """Group a program's errors into bugs, and take the time of each one's first input."""
    times: dict[str, dict[str, list[float]]] = {}
    seen_by_asan = set()
    for index, trial in enumerate(trials):
        for side, result in trial.items():
            for when, error in result.errors:
                name = FAULTY[target].bug_at(error.function, error.line)
                of_bug = times.setdefault(name, {each: [MISSED] * len(trials) for each in trial})
                of_bug[side][index] = min(of_bug[side][index], when)
                if error.asan_sees:
                    seen_by_asan.add(name)
    length = length_of(settings, target)
    named = (Bug(target, name, length, name in seen_by_asan, each) for name, each in times.items())
    return sorted(named, key=lambda bug: (bug.median("rettoken"), bug.median("rival")))


def _for_json(bug: Bug) -> dict[str, list[float | None]]:
    return {side: [None if t == MISSED else t for t in times] for side, times in bug.times.items()}


def _print_bugs(found: list[Bug]) -> None:
    print("\n### Seconds to each bug: median (least to most), and the trials that found it\n")
    print("| Program | Bug | Rival | Found | rettoken | Found | Ratio |\n|---|---|" + "--:|" * 5)
    for bug in found:
        cells = [bug.program, bug.name + ("" if bug.asan_sees else " \\*")]
        for side in sides.SIDES:
            least, most = min(bug.capped(side)), max(bug.capped(side))
            cells += [f"{bug.median(side):.3g} ({least:.2g} to {most:.2g})", str(bug.finds(side))]
        print(f"| {' | '.join(cells)} | {f'{bug.speedup:.1f}' if bug.is_common else ''} |")
    print("\n\\* ASan does not see it.", flush=True)


def _tabulate(report: Report, found: list[Bug], trials: dict[str, list[dict[str, Trial]]]) -> None:
    common = [bug for bug in found if bug.is_common]
    groups = {
        "bugs that a side finds in most trials": common,
        "those of them that ASan can see": [bug for bug in common if bug.asan_sees],
        "all bugs, however rare": found,
    }
    speedups = {
        title: {name: mean_speedup(b for b in group if b.program == name) for name in _names(group)}
        | {"all": mean_speedup(group)}
        for title, group in groups.items()
        if group
    }
    report.table("How many times as fast rettoken reaches a bug", speedups, 1)
    inputs = Samples(sides.SIDES)
    for target, of_target in trials.items():
        for side, result in (pair for trial in of_target for pair in trial.items()):
            inputs.add(side, target, {"inputs": result.inputs})
    report.table("Inputs run, ratio to the rival", inputs.ratios("inputs", "rival"), 1, mean=True)
    report.table("Inputs run", inputs.summary("inputs", statistics.median), 0)


def _names(group: list[Bug]) -> list[str]:
    return list(dict.fromkeys(bug.program for bug in group))
