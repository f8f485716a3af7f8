"""The `servers` suite: servers that are fuzzed through a socket, by reset and by fork."""

import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.measure.afl import Campaign
from bench.measure.confinement import USER, confine
from bench.measure.equality import remove_tree
from bench.report import Report, Samples, progress, rotated
from bench.settings import DATA, Settings
from pylib.afl import read_stats
from pylib.host import SetupError, locked, require

SECONDS = 5
LEAST_RATIO = 5
EXECUTORS = {"reset": "auto", "fork": "fork"}  # The default resets, and pays for its audits.
SMALL_SOURCE = DATA.parent.parent / "tests/programs/one_connection.c"

LIGHTTPD_SETTINGS = """
server.bind = "127.0.0.1"
server.port = 8080
server.document-root = "{scratch}/pages"
server.upload-dirs = ("{scratch}")
index-file.names = ("index.html")
"""


@dataclass(frozen=True)
class Server:
    package: str  # Debian's; empty for the small server
    socket: str
    command: str  # {scratch} stands for the scratch folder
    seed: bytes


SERVERS = {
    "small": Server("", "tcp:8080", "{scratch}/small 8080", b"USER name"),
    "dnsmasq": Server(
        "dnsmasq-base",
        "udp:5353",
        "{scratch}/root/usr/sbin/dnsmasq --keep-in-foreground --conf-file=/dev/null --port=5353"
        " --no-resolv --no-hosts --pid-file= --address=/test/127.0.0.1",
        b"\x12\x34\1\0\0\1\0\0\0\0\0\0\1a\4test\0\0\1\0\1",
    ),
    "lighttpd": Server(
        "lighttpd",
        "tcp:8080",
        "{scratch}/root/usr/sbin/lighttpd -D -f {scratch}/lighttpd.conf"
        " -m {scratch}/root/usr/lib/lighttpd",
        b"GET /index.html HTTP/1.1\r\nHost: a\r\n\r\n",
    ),
    "memcached": Server(
        "memcached",
        "tcp:11211",
        "{scratch}/root/usr/bin/memcached -l 127.0.0.1",
        b"set a 0 0 1\r\nx\r\nget a\r\n",
    ),
}


def servers(settings: Settings) -> Report:
    """a small server and three of Debian's, fuzzed through a socket: reset against fork"""
    names = settings.chosen_targets(SERVERS)
    packages = [
        _unpack(SERVERS[name].package, settings.work / "servers")
        for name in names
        if SERVERS[name].package
    ]
    if settings.prepare_only or not names:
        return Report()
    scratch = Path(tempfile.mkdtemp(prefix="rettoken-servers-"))
    try:
        _fill(scratch, settings.build_dir, packages)
        return _compare(settings, names, scratch)
    finally:
        remove_tree(scratch)


def _unpack(package: str, folder: Path) -> Path:
    """Return a tree with the package and those that it lacks. Installing would start a daemon."""
    tree = folder / package
    apt = require("apt-get", "apt")
    with locked(folder / f".{package}.lock"), tempfile.TemporaryDirectory(dir=folder) as work:
        if tree.is_dir():
            return tree
        plan = _output(apt, "--simulate", "--no-install-recommends", "install", package, cwd=work)
        _output(apt, "download", *{package, *re.findall(r"^Inst (\S+)", plan, re.M)}, cwd=work)
        for archive in Path(work).glob("*.deb"):
            _output("dpkg-deb", "-x", archive.name, "tree", cwd=work)
        Path(work, "tree").rename(tree)
    return tree


def _fill(scratch: Path, build: Path, packages: list[Path]) -> None:
    """Copy all that the unprivileged user must read."""
    for part in ("bin", "lib"):
        if not (build / part).is_dir():
            raise SetupError(f"{build} has no {part}/: build rettoken first")
        shutil.copytree(build / part, scratch / part)
    for tree in packages:
        _output("cp", "-a", "--remove-destination", f"{tree}/.", "root", cwd=scratch)
    _output("bin/rettoken-gcc", "-O2", "-g", str(SMALL_SOURCE), "-o", "small", cwd=scratch)
    (scratch / "lighttpd.conf").write_text(LIGHTTPD_SETTINGS.format(scratch=scratch))
    (scratch / "pages").mkdir()
    (scratch / "pages/index.html").write_text("A page.\n")
    for name, server in SERVERS.items():
        (scratch / "seeds" / name).mkdir(parents=True)
        (scratch / "seeds" / name / "seed").write_bytes(server.seed)
    if os.geteuid() == 0:
        _output("chown", "-hR", USER, ".", cwd=scratch)


def _fuzz(name: str, executor: str, scratch: Path, seconds: int, core: int) -> dict[str, float]:
    folders = (scratch / "root" / top / "x86_64-linux-gnu" for top in ("usr/lib", "lib"))
    os.environ["LD_LIBRARY_PATH"] = ":".join(map(str, folders))
    server, stats = SERVERS[name], scratch / "stats"
    command = [str(scratch / "bin/rettoken"), "run", f"--socket={server.socket}", "--"]
    command += (word.format(scratch=scratch) for word in server.command.split())
    options = f"executor={executor}:stats={stats}"
    result = Campaign(
        command, scratch / "seeds" / name, scratch / "out", seconds, options, core
    ).run()
    counts = read_stats(stats)
    return result | {"resets": 100 * int(counts["resets"]) / int(counts["executions"])}


def _compare(settings: Settings, names: list[str], scratch: Path) -> Report:
    report, samples, seconds = Report(), Samples(EXECUTORS), settings.seconds or SECONDS
    with ProcessPoolExecutor(1, initializer=confine, initargs=(scratch,)) as worker:
        for turn in range(settings.rounds):
            for name, row in ((n, r) for n in names for r in rotated([*EXECUTORS], turn)):
                job = worker.submit(_fuzz, name, EXECUTORS[row], scratch, seconds, settings.core)
                result = job.result()
                progress(f"round {turn + 1}, {name}, {row}: {result['rate']:.0f} a second")
                samples.add(row, name, result)
                report.runs.append({"round": turn, "target": name, "build": row, **result})
    ratios = samples.ratios("rate", "fork")
    report.table("Executions a second, ratio to fork", ratios, 1)
    report.table("Executions a second", samples.summary("rate"), 0)
    report.table("Runs by reset, %", samples.summary("resets"), 1)
    report.table("Stability, %", samples.summary("stability"), 2)
    report.table("Crashes, all rounds", samples.summary("crashes", sum), 0)
    for name, ratio in ratios["reset"].items():
        if ratio < LEAST_RATIO:
            report.failures.append(f"{name}: reset is only {ratio:.1f} times as fast as fork")
    if samples.summary("crashes", min)["reset"].get("small") == 0:
        report.failures.append("small: a campaign did not find the planted bug")
    return report


def _output(*command: str, cwd: Path | str) -> str:
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode:
        raise SetupError(f"{' '.join(command)}: {result.stderr.strip()}")
    return result.stdout
