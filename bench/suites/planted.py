"""The `planted` suite: what mode uninit finds in a corpus, against Memcheck on every input."""

import json
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from bench.measure.afl import Campaign
from bench.programs.build import Built, build_all
from bench.programs.plants import PLANTS, letters
from bench.programs.targets import command, seed_folder
from bench.report import Report, progress
from bench.settings import Settings, environment
from pylib.host import SetupError, require

FEWEST_INPUTS, MOST_INPUTS = 40, 1000
GROWING_SECONDS, MEMCHECK_SECONDS = 5, 20
USES = ("UninitCondition", "UninitValue", "SyscallParam")
CHAINS = ("gcc", "gcc-soiled", "rettoken-uninit")
ROWS = (
    "first uses that Memcheck finds",
    "of those, rettoken finds",
    "uses that rettoken reports",
    "of those, Memcheck sees only in the second build",
    "of those, Memcheck does not see",
    "inputs",
    "suspects",
)


def planted(settings: Settings) -> Report:
    """planted uninitialised reads; fails below 90% of Memcheck's, or on a false one"""
    targets = settings.chosen_targets(PLANTS)
    built = build_all(settings, (f"{t}-planted" for t in targets), CHAINS)
    report = Report()
    if settings.prepare_only or not built:
        return report
    counts = {row: dict.fromkeys(targets, 0) for row in ROWS}
    for target in targets:
        plain, soiled, ours = (built[f"{target}-planted", chain] for chain in CHAINS)
        corpus = _corpus(settings, target, ours)
        inputs = sorted(corpus.iterdir())
        for letter in letters(target):
            env = environment(PLANT=letter)
            with ThreadPoolExecutor(settings.jobs) as pool:
                jobs = [pool.submit(_memcheck, target, plain, path, env) for path in inputs]
            uses = {path: job.result() for path, job in zip(inputs, jobs, strict=True)}
            first = {run[0] for run in uses.values() if run}
            bugs, suspects = _confirmed(settings, command(target, ours), corpus, env)
            found = {function for function, _ in bugs}
            # Later uses of a value depend on the garbage. And Memcheck passes over a conditional
            # move, which coverage keeps a branch, as -O0 does.
            unseen = [(function, path) for function, path in bugs if function not in uses[path]]
            wrong = [f for f, path in unseen if f not in _memcheck(target, soiled, path, env)]
            progress(f"{target} {letter}: Memcheck {sorted(first)}, rettoken {sorted(found)}")
            report.failures += [f"{target} {letter}: Memcheck sees no use in {f}" for f in wrong]
            figures = (
                len(first),
                len(first & found),
                len(bugs),
                len(unseen) - len(wrong),
                len(wrong),
                len(inputs),
                suspects,
            )
            for row, figure in zip(ROWS, figures, strict=True):
                counts[row][target] += figure
        if counts[ROWS[1]][target] < 0.9 * counts[ROWS[0]][target]:
            report.failures.append(f"{target}: rettoken finds less than 90%")
    report.table("Summed over the plants", counts, 0)
    return report


def _corpus(settings: Settings, target: str, ours: Built) -> Path:
    """Return all the seeds, and if they are few, some of what a fuzzer makes of them."""
    folder = seed_folder(settings, target, MOST_INPUTS)
    missing = FEWEST_INPUTS - len(list(folder.iterdir()))
    if missing > 0:
        runs = settings.work / "runs/planted"
        campaign = Campaign(command(target, ours), folder, runs, GROWING_SECONDS)
        with ProcessPoolExecutor(1) as worker:
            worker.submit(campaign.run).result()
        queue = campaign.findings("queue")
        for index, path in enumerate(queue[:: -max(1, len(queue) // missing)][:missing]):
            shutil.copy(path, folder / f"grown-{index}")
    return folder


def _memcheck(target: str, plain: Built, path: Path, env: dict[str, str]) -> list[str]:
    """Return the innermost of the program's own functions at each use, in order."""
    log = path.parent.with_name(f"{target}-{path.name}.xml")
    line = [require("valgrind", "valgrind"), "--xml=yes", f"--xml-file={log}"]
    line += ["--malloc-fill=0xbe"]  # With the same garbage, both builds take the same path.
    line += [str(path) if word == "@@" else word for word in command(target, plain)]
    null = subprocess.DEVNULL
    limit = ["timeout", "-s", "KILL", str(MEMCHECK_SECONDS)]
    subprocess.call([*limit, *line], env=env, stdin=null, stdout=null, stderr=null)
    uses = []
    for text in log.read_text(errors="replace").split("</error>")[:-1]:
        error = ElementTree.fromstring(text[text.rindex("<error>") :] + "</error>")
        own = [
            frame.findtext("fn", "")
            for frame in error.iterfind("stack[1]/frame")
            if frame.findtext("obj") == str(plain.program)
            and not frame.findtext("dir", "").startswith("/usr/include")
        ]
        if error.findtext("kind") in USES and own:
            uses.append(own[0].partition(".")[0])
    log.unlink()
    return uses


def _confirmed(
    settings: Settings, line: list[str], corpus: Path, env: dict[str, str]
) -> tuple[list[tuple[str, Path]], int]:
    """Triage what the fork server saves of the corpus: each bug's function and input; how many."""
    folder = settings.work / "runs/planted"
    shutil.rmtree(folder, ignore_errors=True)
    suspects, null = folder / "suspects", subprocess.DEVNULL
    suspects.mkdir(parents=True)
    showmap = [require("afl-showmap", "afl++"), "-t", "2000", "-i", str(corpus), "-o", "maps", "--"]
    saving = env | {"RETTOKEN_OPTIONS": f"suspects='{suspects}'"}
    subprocess.call([*showmap, *line], cwd=folder, env=saving, stdout=null, stderr=null)
    saved = [str(path) for path in suspects.glob("[!.]*")]
    if not saved:
        return [], 0
    loader = [str(settings.build_dir / "bin/rettoken"), "triage", "--json"]
    done = subprocess.run(
        [*loader, *saved, "--", *line], cwd=folder, env=env, capture_output=True, check=False
    )
    if not done.stdout:
        raise SetupError(f"rettoken triage failed:\n{done.stderr.decode(errors='replace')}")
    bugs = [bug for bug in json.loads(done.stdout) if bug["kind"] == "use-of-uninitialized-value"]
    paths = {path.read_bytes(): path for path in corpus.iterdir()}
    return [
        (bug["frames"][0]["function"].partition(".")[0], paths[Path(bug["original"]).read_bytes()])
        for bug in bugs
    ], len(saved)
