"""One measured run of afl-fuzz."""

import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.measure import processes
from bench.settings import environment
from pylib.afl import AFL_ENV, read_stats
from pylib.host import SetupError, require

SAMPLE_SECONDS = 0.25
GRACE_SECONDS = 120  # For start-up and calibration, which -V does not count.


@dataclass(frozen=True)
class Campaign:
    command: list[str]
    seeds: Path
    folder: Path
    seconds: int
    options: str = ""  # RETTOKEN_OPTIONS
    core: int | None = None

    @property
    def log(self) -> Path:
        return self.folder / "afl-fuzz.log"

    def findings(self, kind: str) -> list[Path]:
        """Return the inputs saved under `queue`, `crashes` or `hangs`."""
        return sorted(self.folder.glob(f"default/{kind}/id:*"))

    def run(self) -> dict[str, float]:
        """Fuzz and measure. Call it in a worker process, because it ends all of its children."""
        processes.adopt_orphans()
        # On a disk, writing the input file would cost more than many a run.
        with tempfile.TemporaryDirectory(dir="/dev/shm") as in_memory:
            try:
                fuzzer = self.start(AFL_TMPDIR=in_memory)
                peak_kb = self._watch(fuzzer.pid)
                faults = processes.faults_of_reaped(fuzzer.pid)
                status = fuzzer.wait()
            finally:
                orphan_faults = processes.end_children()
        if status:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-12:])
            raise SetupError(f"afl-fuzz failed; the end of {self.log}:\n{tail}")
        stats = read_stats(self.folder / "default/fuzzer_stats")
        return {
            "executions": float(stats["execs_done"]),
            "rate": float(stats["execs_per_sec"]),
            "faults": (faults + orphan_faults) / float(stats["execs_done"]),
            "memory": peak_kb / 1024,
            "stability": float(stats["stability"].rstrip("%")),
            "crashes": len(self.findings("crashes")),
            "hangs": len(self.findings("hangs")),
            # afl-fuzz skips such a seed with a mere warning.
            "crashing_seeds": self.log.read_text(errors="replace").count("results in a crash"),
        }

    def start(self, **variables: str) -> "subprocess.Popen[bytes]":
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        env = environment(**AFL_ENV, **variables)
        if self.options:
            env["RETTOKEN_OPTIONS"] = self.options
        line = [require("afl-fuzz", "afl++"), "-s", "1", "-V", str(self.seconds)]
        line += ["-i", str(self.seeds), "-o", str(self.folder), "--", *self.command]
        if self.core is not None:
            line = [require("taskset", "util-linux"), "-c", str(self.core), *line]
        with self.log.open("w") as log:
            return subprocess.Popen(
                line, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def _watch(self, pid: int) -> int:
        """Wait for the fuzzer's end, and return the target's peak memory in kB."""
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, cores - {self.core} or cores)  # Sample from another core.
        peak, deadline = 0, time.monotonic() + self.seconds + GRACE_SECONDS
        try:
            while not processes.has_ended(pid):
                if time.monotonic() > deadline:
                    raise SetupError(f"afl-fuzz is stuck; see {self.log}")
                peak = max(peak, processes.needed_kb_below(pid))
                time.sleep(SAMPLE_SECONDS)
        finally:
            os.sched_setaffinity(0, cores)
        return peak
