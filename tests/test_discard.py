"""With files=discard a run's calls work as ever, and nothing of them outlasts the run.

For a longer search, set SEED and SCRIPTS, the number of random runs.
"""

import contextlib
import ctypes
import errno
import os
import random
import re
import shutil
import signal
import stat
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV, read_stats
from pylib.fuzzer import PATIENCE, Fuzzer, Result
from support import Builder, Tools, must, needs, run

NOBODY = 65534
CREATE = os.O_RDWR | os.O_CREAT
REWRITE = CREATE | os.O_TRUNC
EXECUTORS = ["reset", "fork"]
# Every kind of change to a file of the user's, and a few new files.
HAVOC = f"""open a {REWRITE} 0
write 0 new
open d/a {CREATE} 1
map_store 1
unlink b
rename d/d e
rmdir empty
chmod d 0500
mkdir new 0700
open new/file {CREATE} 2
"""

State = dict[str, tuple[object, ...]]


def eventually(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE / 4
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return bool(condition())


def state_of(top: Path) -> State:
    """All that is to come back, of each file in a tree."""
    state: State = {}
    for path in [top, *top.rglob("*")]:
        now = path.lstat()
        contents: object = os.readlink(path) if path.is_symlink() else None
        if stat.S_ISREG(now.st_mode):
            contents = path.read_bytes()
        names = os.listxattr(path, follow_symlinks=False)
        attributes = {name: os.getxattr(path, name, follow_symlinks=False) for name in names}
        status = (now.st_ino, now.st_mode, now.st_nlink, now.st_uid, now.st_gid, now.st_mtime_ns)
        state[str(path.relative_to(top))] = (*status, contents, attributes)
    return state


def remove(top: Path) -> None:
    run("chmod", "-R", "u+rwx", top)
    must("rm", "-rf", top)


@dataclass
class Site:
    """A tree of the user's files, and a program that runs in it."""

    folder: Path
    program: Path
    runtime: Path
    user: int | None  # None for the user who runs the tests

    @property
    def tree(self) -> Path:
        return self.folder / "tree"

    def plant(self) -> State:
        """Makes the tree anew."""
        tree = self.tree
        if tree.exists():
            remove(tree)
        for name in ("d/d", "empty", "locked"):
            (tree / name).mkdir(parents=True)
        for name in ("a", "b", "d/a", "d/d/b", "locked/a"):
            (tree / name).write_text(f"the user's {name}")
        (tree / "c").write_bytes(random.Random(0).randbytes(70_000))
        os.link(tree / "a", tree / "d/c")
        (tree / "link").symlink_to("d")
        (tree / "d/link").symlink_to("absent")
        with contextlib.suppress(OSError):  # some file systems have none
            os.setxattr(tree / "b", "user.old", b"old")
        for path in [tree, *tree.rglob("*")]:
            os.utime(path, (10**9, 10**9), follow_symlinks=False)
            if self.user:
                os.lchown(path, self.user, self.user)
        (tree / "d/a").chmod(0o4755)
        (tree / "d/d/b").chmod(0o444)
        (tree / "locked").chmod(0o555)
        return state_of(tree)

    def command(self, input_name: str | Path) -> list[str | Path]:
        words: list[str | Path] = ["env", "-C", self.tree, self.program, input_name]
        if not self.user:
            return words
        return ["setpriv", f"--reuid={self.user}", f"--regid={self.user}", "--clear-groups", *words]

    def fuzzer(self, options: str, name: str = "out", shared: bool = False, **env: str) -> Fuzzer:
        out = self.folder / name
        out.mkdir(exist_ok=True)
        out.chmod(0o777)
        return SharingFuzzer(
            self.command("@@"),
            out,
            options=f"{options}:stats={out}/stats",
            shared_input=shared,
            env={"LD_LIBRARY_PATH": str(self.runtime.parent), **env},
        )

    def script(self, lines: str) -> Path:
        path = self.folder / "script"
        path.write_text(lines)
        return path


class SharingFuzzer(Fuzzer):
    """Lets a target of another user attach the map."""

    def _start(self, *arguments: object) -> None:
        share(self.coverage.id)
        super()._start(*arguments)  # type: ignore[arg-type]


def share(segment: int) -> None:
    ipc_set, ipc_stat, mode_offset = 1, 2, 20
    libc, status = ctypes.CDLL(None), ctypes.create_string_buffer(256)
    assert libc.shmctl(segment, ipc_stat, status) == 0
    struct.pack_into("H", status, mode_offset, 0o666)
    assert libc.shmctl(segment, ipc_set, status) == 0


@contextlib.contextmanager
def new_site(program: Path, tools: Tools, parent: str, user: int | None) -> Iterator[Site]:
    """pytest's own folders, and perhaps the build's, are closed to other users."""
    with tempfile.TemporaryDirectory(dir=parent) as name:
        folder = Path(name).resolve()
        folder.chmod(0o777)
        copies = [Path(shutil.copy(file, folder)) for file in (program, tools.runtime)]
        if parent != "/tmp":  # it may forbid executing
            copies = [program, tools.runtime]
        try:
            yield Site(folder, copies[0], copies[1], user)
        finally:
            remove(folder / "tree")


@pytest.fixture
def program(build: Builder) -> Path:
    return build("file_calls.c", "-w", "-pthread")


@pytest.fixture
def site(program: Path, tools: Tools) -> Iterator[Site]:
    with new_site(program, tools, "/tmp", None) as made:
        yield made


@pytest.fixture(params=["own user", "unprivileged", "other mount"])
def any_site(request: pytest.FixtureRequest, program: Path, tools: Tools) -> Iterator[Site]:
    user = NOBODY if request.param == "unprivileged" else None
    if user and (os.geteuid() != 0 or not shutil.which("setpriv")):
        pytest.skip("changing the user takes root and setpriv")
    parent = "/dev/shm" if request.param == "other mount" else "/tmp"
    if not os.access(parent, os.W_OK):
        pytest.skip(f"{parent} is not writable")
    with new_site(program, tools, parent, user) as made:
        yield made


def random_calls(rng: random.Random, count: int) -> str:
    """No path has `..` or starts at the root, so the calls stay within the tree."""

    def path() -> str:
        folder = rng.choice(["", "", "", "", "d/", "d/", "n/", "%", "d/d/", "link/", "locked/"])
        names = ["a", "b", "c", "d", "d", "n", "n", "m", "link", "empty"]
        return folder + rng.choice(names) + rng.choice([""] * 30 + ["/", "/."])

    def flags() -> int:
        kinds = [CREATE, CREATE, REWRITE, CREATE | os.O_EXCL, CREATE | os.O_APPEND, os.O_RDWR]
        kinds += [os.O_TRUNC, REWRITE | os.O_NOFOLLOW, os.O_RDWR | os.O_TMPFILE]
        return rng.choice(kinds) | os.O_NONBLOCK

    fields: dict[str, Callable[[], object]] = {
        "P": path,
        "F": flags,
        "S": lambda: rng.randrange(2),
        "N": lambda: rng.choice([0, 3, 4096, 66_000, 80_000]),
        "M": lambda: rng.choice(["0", "0200", "0500", "0700", "0755", "0777"]),
        "R": lambda: rng.choice([0, 0, 0, 1, 2]),
        "X": lambda: rng.choice(["user.old", "user.new"]),
    }
    forms = ["open P F S"] * 8 + ["rename P P R"] * 8 + ["unlink P", "rmdir P", "mkdir P 0755"] * 4
    forms += ["write S text", "pwrite S N", "seek S N", "ftruncate S N", "allocate S N"]
    forms += ["punch S N", "map_store S", "sendfile S", "copy S N", "splice S N", "dup S S"]
    forms += ["fchmod S M", "futimens S", "flink S P", "truncate P N", "link P P", "link P P"]
    forms += ["symlink P P", "mkdir P M", "fifo P", "bind P", "chmod P M", "chmod P M"]
    forms += ["chown P 1", "utimes P S", "setxattr P X", "removexattr P X", "folder P", "chdir P"]
    forms += ["umask M", "thread unlink P", "thread mkdir P M"]
    lines = [rng.choice(forms).split() for _ in range(count)]
    if rng.random() < 0.15:
        rng.choice(lines).insert(0, "child")
    return "".join(
        " ".join(str(fields[word]()) if word in fields else word for word in line) + "\n"
        for line in lines
    )


def begin_hanging(fuzzer: Fuzzer, lines: str) -> None:
    """Starts a run, and returns when it has made its calls and hangs."""
    fuzzer.begin(f"{lines}tell 3\nhang\n".encode())
    output = fuzzer.input_path.with_name(".output")
    assert eventually(lambda: b"tell 3 =" in output.read_bytes()), output.read_text()


def run_to(ending: str, fuzzer: Fuzzer, lines: str) -> Result:
    if ending != "timeout":
        return fuzzer.run(f"{lines}{ending}\n".encode())
    begin_hanging(fuzzer, lines)
    return fuzzer.finish(0)


def succeeds(result: Result) -> bool:
    return (
        result.exit_code == 0 and b"= -" not in result.output and b"rettoken" not in result.output
    )


def test_random_calls(any_site: Site) -> None:
    """Each call has the result that it has under files=keep in a fresh tree."""
    site, rng = any_site, random.Random(int(os.environ.get("SEED", "1")))
    count = int(os.environ.get("SCRIPTS", "40"))
    scripts = [
        f"digest {site.tree}\n{random_calls(rng, 60)}digest {site.tree}\n" for _ in range(count)
    ]
    endings = [rng.choice(["", "", "", "abort", "timeout"]) for _ in scripts]
    expected = []
    for lines, ending in zip(scripts, endings, strict=True):
        site.plant()
        with site.fuzzer("executor=fork") as fuzzer:
            expected.append(run_to(ending, fuzzer, lines))
    before = site.plant()
    for executor in EXECUTORS:
        with site.fuzzer(f"files=discard:executor={executor}") as fuzzer:
            for lines, ending, kept in zip(scripts, endings, expected, strict=True):
                result = run_to(ending, fuzzer, lines)
                assert result.output.decode().splitlines() == kept.output.decode().splitlines()
                assert result.status == kept.status
                assert state_of(site.tree) == before, result.output.decode()
        if executor == "reset":
            clean = sum(not e and "child" not in s for s, e in zip(scripts, endings, strict=True))
            assert int(read_stats(site.folder / "out/stats")["resets"]) == clean > 0


def test_instances_in_one_folder(any_site: Site) -> None:
    """They disturb one another, and some are killed at any point, yet nothing is lost or left."""
    site, before = any_site, any_site.plant()
    seed, count = int(os.environ.get("SEED", "1")), int(os.environ.get("SCRIPTS", "40"))

    def campaign(fuzzer: Fuzzer, number: int) -> bytes:
        rng = random.Random(seed * 10 + number)
        output = b""
        for _ in range(3 * count):
            lines = random_calls(rng, 60).replace("child ", "")
            output += fuzzer.run(lines.encode(), rng.choice([PATIENCE, rng.random() / 500])).output
        return output

    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as pool:
        fuzzers = [
            stack.enter_context(site.fuzzer(f"files=discard:executor={executor}", f"out{number}"))
            for number, executor in enumerate(["reset", "reset", "fork"])
        ]
        output = b"".join(pool.map(campaign, fuzzers, range(3))).decode()
        # A call may be refused, on a file whose name another instance has just taken back.
        assert not (said := re.findall("rettoken: (?!files=discard makes a call).*", output)), said
        assert state_of(site.tree) == before


def test_one_instance_leaves_anothers_files_alone(site: Site) -> None:
    before = site.plant()
    with site.fuzzer("files=discard", "one") as one, site.fuzzer("files=discard", "two") as two:
        begin_hanging(one, "mkdir first 0700\n")
        begin_hanging(two, "mkdir second 0700\n")
        one.finish(0)
        assert not (site.tree / "first").exists() and (site.tree / "second").exists()
        two.finish(0)
        assert state_of(site.tree) == before


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_server_is_killed_in_a_run(site: Site, executor: str, number: int) -> None:
    before = site.plant()
    with site.fuzzer(f"files=discard:executor={executor}") as fuzzer:
        begin_hanging(fuzzer, HAVOC)
        assert state_of(site.tree) != before
        os.killpg(fuzzer.server.pid, number)
        assert eventually(lambda: is_as(before, site))


def is_as(before: State, site: Site) -> bool:
    with contextlib.suppress(FileNotFoundError):  # the keeper is at work
        return state_of(site.tree) == before
    return False


@pytest.mark.parametrize("executor", EXECUTORS)
def test_deep_wide_and_closed_folders(any_site: Site, executor: str) -> None:
    before = any_site.plant()
    lines = f"many 3000\nnest 50 {'n' * 200}\nrename file moved\nchmod .. 0\nchmod . 0\n"
    with any_site.fuzzer(f"files=discard:executor={executor}") as fuzzer:
        result = fuzzer.run(f"{lines}chmod {any_site.tree} 0".encode())
        assert succeeds(result), result.output
        assert state_of(any_site.tree) == before


def test_what_cannot_be_taken_back_fails_with_a_word(site: Site) -> None:
    before = site.plant()
    with site.fuzzer("files=discard") as fuzzer:
        lines = f"uring\nnest 400 {'n' * 250}\n".encode()
        first, second = fuzzer.run(lines).output.decode(), fuzzer.run(lines).output.decode()
    assert "could not take back asynchronous writes" in first and "path is too long" in first
    assert f"uring = -{errno.ENOSYS}" in second and f"= -{errno.ENAMETOOLONG}" in second
    assert "rettoken" not in second
    assert state_of(site.tree) == before


def test_files_of_others_are_not_removed(site: Site) -> None:
    site.plant()
    with site.fuzzer("files=discard") as fuzzer:
        begin_hanging(fuzzer, f"mkdir new 0700\nopen made {CREATE} 0\nunlink b\n")
        (site.tree / "new/notes").write_text("notes")
        (site.tree / "b").write_text("another b")
        (site.tree / "draft").write_text("draft")
        (site.tree / "draft").rename(site.tree / "made")
        output = fuzzer.finish(0).output.decode()
    assert (site.tree / "new/notes").read_text() == "notes"
    assert (site.tree / "made").read_text() == "draft"
    assert (site.tree / "b").read_text() == "another b"
    assert f"leaves {site.tree}/new behind" in output
    (saved,) = map(Path, re.findall(r"cannot put .*/b back .* it is now (.*)", output))
    assert saved.read_text() == "the user's b"
    saved.unlink()
    with contextlib.suppress(OSError):
        saved.parent.rmdir()


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("shared", [False, True])
def test_program_changes_its_input(site: Site, executor: str, shared: bool) -> None:
    before = site.plant()
    scripts = ["unlink @@", "rename @@ a 0", "rename @@ new 0", f"open @@ {REWRITE} 0\nwrite 0 x"]
    scripts += ["link @@ new", "chmod @@ 0400", "truncate @@ 2"]
    with site.fuzzer(f"files=discard:executor={executor}", shared=shared) as fuzzer:
        for lines in scripts * 2:
            assert fuzzer.run(b"umask 0\n" * 9).output == b"umask 0 = 0\n" * 9
            result = fuzzer.run(lines.encode())
            assert succeeds(result) and result.output.startswith(lines.split("\n")[0].encode())
            assert state_of(site.tree) == before


@pytest.mark.parametrize("executor", EXECUTORS)
def test_files_that_are_open_at_the_snapshot(site: Site, build: Builder, executor: str) -> None:
    site.program = build("file_calls.c", "-w", "-pthread", "-DBEFORE_SNAPSHOT")
    before = site.plant()
    start_up = f"open a {CREATE} 0\nseek 0 4\nopen c {CREATE} 1\nmap 1\n"
    start_up += f"open . {os.O_RDWR | os.O_TMPFILE} 2\n"
    lines = b"write 0 text\ntell 0\nstore\nwrite 2 text\ntell 2\nmap_store 2\nunlink a"
    with site.fuzzer(f"files=discard:executor={executor}", BEFORE_SNAPSHOT=start_up) as fuzzer:
        results = [fuzzer.run(lines) for _ in range(3)]
        assert state_of(site.tree) == before
    assert b"tell 0 = 8\n" in results[1].output and b"tell 2 = 4\n" in results[1].output
    assert results[0].output.endswith(results[2].output) and results[1] == results[2]


@pytest.mark.parametrize("executor", EXECUTORS)
def test_executed_programs(site: Site, executor: str) -> None:
    before = site.plant()
    lines = "system cp -a d copy && rm -r d && echo more >> c && sed -i s/user/x/ b && cat b\n"
    lines += "spawn /bin/mkdir made a\nrmdir made\n"
    with site.fuzzer(f"files=discard:executor={executor}") as fuzzer:
        for _ in range(2):
            result = fuzzer.run(lines.encode())
            assert succeeds(result) and b"the x's b" in result.output, result.output
            assert state_of(site.tree) == before


@pytest.mark.parametrize("executor", EXECUTORS)
def test_server_that_executes_programs(site: Site, executor: str) -> None:
    before = site.plant()
    script = site.script(f"serve door\n{HAVOC}system mkdir made && rm c\nrmdir made\n")
    options = f"socket=unix:door:files=discard:executor={executor}"
    with Fuzzer(site.command(script), site.folder / "out", options=options) as fuzzer:
        for _ in range(3):
            result = fuzzer.run(b"x")
            assert succeeds(result) and b"rmdir made = 0" in result.output, result.output
            assert state_of(site.tree) == before


def test_persistent_loop(site: Site, build: Builder) -> None:
    site.program = build("file_calls.c", "-w", "-pthread", "-DPERSISTENT")
    before = site.plant()
    with site.fuzzer("files=discard") as fuzzer:
        for _ in range(3):
            assert succeeds(fuzzer.run(HAVOC.encode()))
            assert state_of(site.tree) == before
    assert read_stats(site.folder / "out/stats")["loop_runs"] == "3"


@pytest.mark.parametrize("threads", ["", "idle_thread\n"])
def test_leaks_are_still_found(site: Site, build: Builder, threads: str) -> None:
    """And the programs that the run executes are not asked for theirs."""
    site.program = build("file_calls.c", "-w", "-pthread", "-O0")
    before = site.plant()
    script = site.script(f"{threads}system sort a b -o c\n" + "leak text\n" * 5)
    outcome = run(*site.command(script), env={"RETTOKEN_OPTIONS": "files=discard:detect_leaks=1"})
    assert outcome.stderr.count("detected memory leaks") == 1 and "rettoken:" not in outcome.stderr
    assert "-o c = 0" in outcome.stdout and state_of(site.tree) == before


def test_static_program_is_named(site: Site, tools: Tools, tmp_path: Path) -> None:
    (tmp_path / "static.c").write_text("int main(void) { return 0; }")
    if run(tools.gcc, "-static", "static.c", "-o", "static", cwd=tmp_path).status:
        pytest.skip("there is no static libc")
    site.plant()
    with site.fuzzer("files=discard") as fuzzer:
        output = fuzzer.run(f"spawn {tmp_path}/static x /dev/null".encode()).output.decode()
    assert f"into {tmp_path}/static, which is linked statically" in output


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("abort", -6), ("overflow", 1)])
def test_run_by_hand(site: Site, ending: str, status: int) -> None:
    """Its status, its output and its report are all that stays."""
    before = site.plant()
    options = f"files=discard:log_path={site.folder}/report"
    lines = f"{HAVOC}system echo from a shell\n{ending}"
    outcome = run(*site.command(site.script(lines)), env={"RETTOKEN_OPTIONS": options})
    assert (outcome.status, outcome.stderr) == (status, "")
    assert "unlink b = 0\n" in outcome.stdout and "from a shell\n" in outcome.stdout
    assert state_of(site.tree) == before
    reports = [path.read_text() for path in site.folder.glob("report.*")]
    assert ["heap-buffer-overflow" in report for report in reports] == [True] * (status == 1)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_run_by_hand_is_killed(site: Site, number: int) -> None:
    before = site.plant()
    command = site.command(site.script(f"{HAVOC}hang"))
    env = {**os.environ, "RETTOKEN_OPTIONS": "files=discard"}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        started = eventually((site.tree / "new/file").exists)
        process.send_signal(number)
        assert process.wait() == -number and started
    assert eventually(lambda: is_as(before, site))


def test_keeper_is_killed_too(site: Site) -> None:
    """The user may have worked in the folder since, so the next start moves nothing back."""
    site.plant()
    with site.fuzzer("files=discard") as fuzzer:
        begin_hanging(fuzzer, "unlink b\n")
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_keeper = (folder / "comm").read_text() == "rettoken-keeper\n"
                if is_keeper and (folder / "exe").readlink() == site.program:
                    os.kill(int(folder.name), signal.SIGKILL)
        fuzzer.server.kill()
    outcome = must(*site.command(site.script("")), env={"RETTOKEN_OPTIONS": "files=discard"})
    (saved,) = map(Path, re.findall(rf"{site.tree}/b was moved to (.*)", outcome.stderr))
    assert saved.read_text() == "the user's b"
    saved.unlink()
    with contextlib.suppress(OSError):
        saved.parent.rmdir()


def test_keep_is_the_default(site: Site) -> None:
    site.plant()
    with site.fuzzer("executor=reset") as fuzzer:
        assert succeeds(fuzzer.run(HAVOC.encode()))
    assert (site.tree / "a").read_text() == "new" and not (site.tree / "b").exists()


@needs("afl-fuzz")
def test_campaign_keeps_its_choice(tools: Tools, build: Builder, tmp_path: Path) -> None:
    (tmp_path / "seeds").mkdir()
    (tmp_path / "seeds/first").write_text(" ")
    fuzz = [tools.loader, "fuzz", "-V1", "-i", "seeds", "-o", "out"]
    program = ["--", build("litters.c"), "@@"]
    for command in (
        [*fuzz, "--files=discard", *program],
        [*fuzz, *program],
        [tools.loader, "triage", "out", *program],
        [tools.loader, "triage", "--files=discard", "out/default/crashes", *program],
    ):
        outcome = run(*command, env=AFL_ENV, cwd=tmp_path)
        assert outcome.status == 1 and not (tmp_path / "litter").exists(), outcome
    assert run(tools.loader, "triage", "--files=keep", "out", cwd=tmp_path).status == 1
    assert (tmp_path / "litter").exists()
