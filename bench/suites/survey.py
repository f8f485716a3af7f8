"""The `survey` suite: everyday programs must run by reset, and behave as they do under fork."""

import os
import random
import re
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from bench.measure.afl import Campaign
from bench.measure.confinement import USER, confine
from bench.measure.equality import Sequence, remove_tree
from bench.programs.everyday import BIN, EVERYDAY, Program
from bench.programs.mutate import widen
from bench.report import Report, progress
from bench.settings import DATA, Settings, environment
from pylib.afl import AFL_ENV, read_stats
from pylib.host import SetupError, require

SECONDS, MOST_INPUTS, MOST_CRASHES, STABILITY_ROUNDS = 3, 60, 5, 3
LEAST_PERCENT = 90  # of a program's inputs by reset, and of the programs that reach that
TIMEOUT_MS = 250


@dataclass
class Findings:
    """What the survey found for one program."""

    figures: dict[str, float] = field(default_factory=dict)
    cause: str = ""  # the commonest reason why a run was not reset
    failures: list[str] = field(default_factory=list)
    inputs: dict[str, bytes] = field(default_factory=dict)  # to keep, by a name for the file

    @property
    def is_reset(self) -> bool:
        figures = self.figures
        return (
            "stability, %" in figures
            and figures["by reset, %"] >= LEAST_PERCENT
            and figures["stability, %"] >= figures["under fork, %"]
        )


def survey(settings: Settings) -> Report:
    """Debian's own programs run by reset, and give the status, output, map and files of a fork"""
    programs = [EVERYDAY[name] for name in settings.chosen_targets(EVERYDAY)]
    require("afl-fuzz", "afl++")
    for program in programs:
        program.command()
    report = Report()
    if settings.prepare_only or not programs:
        return report
    found = _examine_all(settings, programs)
    for name, findings in found.items():
        report.failures += [f"{name}: {failure}" for failure in findings.failures]
        report.runs.append({"target": name, "cause": findings.cause, **findings.figures})
    report.table("Everyday programs", {name: each.figures for name, each in found.items()}, 2)
    print("\n### The commonest reason why a run was not reset\n\n| | Reason |\n|---|---|")
    for name, findings in found.items():
        if findings.cause:
            print(f"| {name} | {findings.cause} |")
    missed = [name for name, findings in found.items() if not findings.is_reset]
    print(f"\n{len(found) - len(missed)} of {len(found)} programs run by reset and are as stable.")
    # A part of the list fails only if it alone uses up what the whole list may miss.
    if 100 * len(missed) > (100 - LEAST_PERCENT) * len(EVERYDAY):
        report.failures.append(f"too many are not reset, or less stable: {', '.join(missed)}")
    return report


def _examine_all(settings: Settings, programs: list[Program]) -> dict[str, Findings]:
    """Examine the programs in a scratch folder, with a copy of all that the user must read."""
    scratch = Path(tempfile.mkdtemp(prefix="rettoken-survey-"))
    found = {}
    try:
        for part in ("bin", "lib"):
            if not (settings.build_dir / part).is_dir():
                raise SetupError(f"{settings.build_dir} has no {part}/: build rettoken first")
            shutil.copytree(settings.build_dir / part, scratch / part)
        shutil.copy(DATA / "make-seed", scratch)
        if os.geteuid() == 0:
            for path in (scratch, *scratch.rglob("*")):
                shutil.chown(path, USER)
        seconds, most = settings.seconds or SECONDS, min(settings.inputs, MOST_INPUTS)
        subjects = [Subject(program, scratch, seconds, most) for program in programs]
        with ProcessPoolExecutor(settings.jobs, initializer=confine, initargs=(scratch,)) as pool:
            for program, findings in zip(
                programs, pool.map(Subject.examine, subjects), strict=True
            ):
                progress(f"{program.name}: {findings.figures.get('by reset, %', 0):.1f}% by reset")
                _keep_inputs(settings.work / "runs/survey" / program.name, findings.inputs)
                found[program.name] = findings
    finally:
        remove_tree(scratch)
    return found


def _keep_inputs(folder: Path, inputs: dict[str, bytes]) -> None:
    remove_tree(folder)
    for name, data in inputs.items():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    if inputs:
        progress(f"kept {len(inputs)} inputs that crash or differ in {folder}")


class FixedTimeoutCampaign(Campaign):
    """The timeout that afl-fuzz picks is tight, and would make the figures depend on the load."""

    def start(self, **variables: str) -> "subprocess.Popen[bytes]":
        remove_tree(self.folder)
        self.folder.mkdir(parents=True)
        env = environment(**AFL_ENV, **variables, RETTOKEN_OPTIONS=self.options)
        line = ["afl-fuzz", "-s", "1", "-V", str(self.seconds), "-t", str(TIMEOUT_MS)]
        line += ["-i", str(self.seeds), "-o", str(self.folder), "--", *self.command]
        with self.log.open("w") as log:
            return subprocess.Popen(
                line, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )


@dataclass(frozen=True)
class Subject:
    """One program to examine, in a worker process."""

    program: Program
    scratch: Path
    seconds: int
    most_inputs: int

    def examine(self) -> Findings:
        findings = Findings()
        try:
            command = self._command()
            self._replay(command, self._fuzz(command, findings), findings)
        except SetupError as error:
            findings.failures.append(str(error))
        remove_tree(self._folder)
        return findings

    @property
    def _folder(self) -> Path:
        return self.scratch / "runs" / self.program.name

    def _command(self) -> list[str]:
        loader = [str(self.scratch / "bin/rettoken"), "run", "--coverage=software"]
        if self.program.library:
            listing = _output("ldd", str(BIN / self.program.name), cwd=self.scratch).decode()
            library = re.search(rf"^\s*({re.escape(self.program.library)}[-.]\S+)", listing, re.M)
            if not library:
                raise SetupError(f"it does not link {self.program.library}")
            loader.append(f"--library={library[1]}")
        return [*loader, "--", *self.program.command()]

    def _make_seeds(self) -> Path:
        seeds, work = self._folder / "seeds", self._folder / "making"
        seeds.mkdir(parents=True)
        work.mkdir()
        seed = _output(str(self.scratch / "make-seed"), self.program.seed, cwd=work)
        (seeds / "seed").write_bytes(seed)
        return seeds

    def _fuzz(self, command: list[str], findings: Findings) -> list[bytes]:
        """Fuzz under the default executor, and return inputs to replay."""
        seeds, stats = self._make_seeds(), self._folder / "stats"
        out = self._folder / "out"
        campaign = FixedTimeoutCampaign(command, seeds, out, self.seconds, f"stats={stats}")
        campaign.run()
        too_large = f"sig:{signal.SIGXFSZ:02}"  # The survey's own limit is no fault of the program.
        crashed = [path for path in campaign.findings("crashes") if too_large not in path.name]
        counts = read_stats(stats)
        findings.cause = _commonest_cause(counts)
        findings.figures = {
            "runs": int(counts["executions"]),
            "by reset, %": 100 * int(counts["resets"]) / int(counts["executions"]),
            "crashes": len(crashed),
        }
        crashes = [path.read_bytes() for path in crashed[:MOST_CRASHES]]
        findings.inputs |= {f"crash-{index}": data for index, data in enumerate(crashes)}
        first, *others = (path.read_bytes() for path in campaign.findings("queue"))
        sample = [first, *random.Random(1).sample(others, min(len(others), self.most_inputs - 1))]
        self._measure_stability(command, sample, findings)
        return widen(sample, self.most_inputs, random.Random(1)) + crashes

    def _measure_stability(self, command: list[str], inputs: list[bytes], found: Findings) -> None:
        """Stability is a share of the code reached, so afl-fuzz gets the same inputs for both."""
        seeds = self._folder / "sample"
        seeds.mkdir()
        for index, data in enumerate(inputs):
            (seeds / str(index)).write_bytes(data)
        seen: dict[str, list[float]] = {"auto": [], "fork": []}
        for _ in range(STABILITY_ROUNDS):
            for executor, values in seen.items():
                folder = self._folder / "calibration"
                # With no time to fuzz, afl-fuzz ends once it has calibrated its seeds.
                campaign = FixedTimeoutCampaign(command, seeds, folder, 0, f"executor={executor}")
                values.append(campaign.run()["stability"])
            if max(seen["auto"]) >= min(seen["fork"]):
                break
        found.figures |= {"stability, %": max(seen["auto"]), "under fork, %": min(seen["fork"])}

    def _replay(self, command: list[str], inputs: list[bytes], findings: Findings) -> None:
        shuffled = random.Random(2).sample(inputs, len(inputs))
        results = []
        for label, order, shared in (("in-order", inputs, False), ("shuffled", shuffled, True)):
            result = Sequence(command, self._folder / "replay", order, shared).compare()
            results.append(result)
            if result.unsteady == result.facts:
                findings.failures.append(f"{label}: no two forks agree, so nothing was compared")
            if result.mismatches:
                index = min(result.mismatches)
                findings.failures.append(f"{label}-{index} differs: {result.mismatches[index]}")
                findings.inputs |= {f"{label}-{at}": order[at] for at in range(index + 1)}
        unsteady = sum(result.unsteady + result.by_chance for result in results)
        findings.figures |= {
            "replayed": 2 * len(inputs),
            "of them reset": sum(result.resets for result in results),
            "facts that vary, %": 100 * unsteady / sum(result.facts for result in results),
            "mismatches": sum(len(result.mismatches) for result in results),
        }


def _commonest_cause(stats: dict[str, str]) -> str:
    prefix = "not_reset_"
    counts = {key.removeprefix(prefix): int(stats[key]) for key in stats if key.startswith(prefix)}
    if not counts:
        return ""
    name = max(counts, key=counts.__getitem__)
    detail = stats["fallback"] if name == "fallback" else stats.get(f"first_{name}", name)
    return f"{detail} ({counts[name]})"


def _output(*command: str, cwd: Path) -> bytes:
    result = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if result.returncode:
        raise SetupError(f"{' '.join(command)}: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout
