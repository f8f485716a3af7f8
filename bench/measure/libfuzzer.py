"""One campaign of a libFuzzer harness, on one core."""

import re
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from bench.settings import environment
from pylib.host import SetupError, require


@dataclass
class Result:
    inputs: int = 0
    peak_mb: int = 0
    findings: list[str] = field(default_factory=list)  # The summary line of each.


@dataclass(frozen=True)
class Campaign:
    command: list[str]  # The harness, its flags and its folders of seeds.
    folder: Path
    seconds: int
    seed: int
    core: int

    @property
    def corpus(self) -> Path:
        return self.folder / "corpus"

    def run(self) -> Result:
        """Fuzz for the whole time. libFuzzer stops at a finding, so it is then started again."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.corpus.mkdir(parents=True)
        result, end = Result(), time.monotonic() + self.seconds
        while (left := round(end - time.monotonic())) > 0:
            log = self.folder / f"log-{len(result.findings)}"
            status = self._fuzz(left, self.seed + 1000 * len(result.findings), log)
            text = log.read_text(errors="replace")
            stats = dict(re.findall(r"^stat::(\w+): +(\d+)", text, re.MULTILINE))
            if not stats or (status and "Test unit written to" not in text):
                raise SetupError(f"libFuzzer did not run, or failed with no finding; see {log}")
            result.inputs += int(stats["number_of_executed_units"])
            result.peak_mb = max(result.peak_mb, int(stats["peak_rss_mb"]))
            if not status:
                break
            summary = re.search(r"^SUMMARY: (.*)", text, re.MULTILINE)
            result.findings.append(summary[1] if summary else f"status {status}")
        return result

    def _fuzz(self, seconds: int, seed: int, log: Path) -> int:
        program, *rest = self.command
        pinned = [require("taskset", "util-linux"), "-c", str(self.core), program]
        flags = [f"-max_total_time={seconds}", f"-seed={seed}", "-print_final_stats=1"]
        with log.open("w") as output:
            return subprocess.call(
                [*pinned, *flags, str(self.corpus), *rest],
                cwd=self.folder,
                env=environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
