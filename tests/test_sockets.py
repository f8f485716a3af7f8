"""With socket=, a server gets the input as one client's data, under each executor and by hand."""

import os
import random
import shlex
import signal
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV, read_stats
from pylib.fuzzer import Fuzzer, ProtocolError
from support import Builder, Outcome, Tools, must, needs, place, run
from triaging import inputs, places, triage

ONE_PROCESS = ["blocking", "select", "poll", "epoll", "spinning", "threads", "pool", "napping"]
STYLES = [*ONE_PROCESS, "fork"]
EXECUTORS = ["reset", "fork"]
LARGE = b"." + random.Random(1).randbytes((1 << 20) - 1)
OVERFLOW = ("heap-buffer-overflow", place("servers.c", "overflow"))


def receipt(data: bytes) -> str:
    """What servers.c prints for this data."""
    total = 0
    for byte in data:
        total = (total * 31 + byte) & 0xFFFFFFFF
    return f"got {len(data)} {total}\n"


RECEIPTS = {data: receipt(data) for data in (b"hello", b"", LARGE)}


@pytest.fixture(scope="module")
def server(build: Builder) -> Path:
    return build("servers.c", "-pthread")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def service() -> Iterator[socket.socket]:
    """A real service on the loopback interface."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


def by_hand(tools: Tools, data: bytes, *words: object, **env: object) -> Outcome:
    Path("input").write_bytes(data)
    return run("sh", "-c", 'cat input | "$@"', "sh", tools.loader, "run", *words, env=env)


def fuzzer(server: Path, style: str, executor: str, shared_input: bool = True) -> Fuzzer:
    options = f"socket=tcp:8080:executor={executor}:stats=stats"
    command = [str(server), style, "tcp", "8080"]
    return Fuzzer(command, Path(executor), options=options, shared_input=shared_input)


@pytest.mark.parametrize("style", [*STYLES, "monitor", "tidy"])
def test_each_run_gets_its_whole_input(server: Path, style: str) -> None:
    order = [*RECEIPTS, b"hello", b""]
    results = {}
    for executor in EXECUTORS:
        with fuzzer(server, style, executor, shared_input=executor == "reset") as campaign:
            results[executor] = [campaign.run(data) for data in order]
        assert [(result.status, result.output.decode()) for result in results[executor]] == [
            (0, RECEIPTS[data]) for data in order
        ]
    assert results["reset"] == results["fork"]
    assert results["reset"][:2] == results["reset"][-2:]
    stats = read_stats(Path("reset/stats"))
    assert stats["snapshot"] == "the first wait for a client"
    assert int(stats["resets"]) == (0 if style in ("fork", "monitor") else len(order)), stats


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("style", STYLES)
def test_no_error_is_lost(server: Path, style: str, executor: str) -> None:
    """They come at once, at the close, after a long sleep, and as a bare signal."""
    with fuzzer(server, style, executor) as campaign:
        for data in (b"O", b"C", b"Z", b"K"):
            assert campaign.run(data).crashed, data
            assert campaign.run(b"hello").status == 0


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize("style", ["epoll", "pool", "fork"])
def test_nothing_leaks_into_the_next_run(server: Path, style: str, executor: str) -> None:
    with fuzzer(server, style, executor) as campaign:
        first = campaign.run(b"T")
        assert b"pipe old, counter 7, added 0, flags 2, seconds 0, id 1\n" in first.output
        assert campaign.run(b"T") == first
        assert campaign.run(b"K").crashed
        assert campaign.run(b"T") == first
        assert campaign.run(b"H", timeout=0.3).timed_out
        assert campaign.run(b"T").output == first.output


@pytest.mark.parametrize("style", ["threads", "pool"])
def test_a_thread_may_end_the_server(server: Path, style: str) -> None:
    with fuzzer(server, style, "reset") as campaign:
        first = campaign.run(b"hello")
        assert campaign.run(b"E").exit_code == 5
        assert campaign.run(b"hello") == first
    assert read_stats(Path("reset/stats"))["resets"] == "3"


@pytest.mark.parametrize("style", ["pool", "fork"])
def test_files_can_be_discarded(tools: Tools, server: Path, style: str) -> None:
    command = [str(server), style, "tcp", "80"]
    with Fuzzer(command, Path(), options="socket=tcp:80:files=discard") as campaign:
        assert [campaign.run(b"W").status for _ in range(3)] == [0, 0, 0]
    outcome = by_hand(tools, b"W", "--socket=tcp:80", "--files=discard", *command)
    assert outcome.stdout == receipt(b"W") and not Path("made").exists()


def test_a_child_may_end_by_a_harmless_signal(server: Path) -> None:
    """Its parent ignores SIGCHLD, so nobody learns whether that was SIGPIPE, SIGTERM or a fault."""
    with fuzzer(server, "fork", "fork") as campaign:
        results = [campaign.run(data) for data in (b"P", b"Q")]
    assert [(result.status, result.output) for result in results] == [(0, b""), (0, b"")]


def test_a_server_that_reads_nothing_gets_a_word(tools: Tools, server: Path) -> None:
    outcome = by_hand(tools, b"hello", "--socket=tcp:80", server, "deaf", "tcp", 80)
    assert outcome.stderr.count("has read none of the input") == 1
    outcome = run(
        tools.loader, "triage", "--socket=tcp:80", "input", "--", server, "deaf", "tcp", 80
    )
    assert outcome.status == 2 and "never reads from one" in outcome.stderr


@needs("afl-showmap")
def test_afl_showmap_runs_a_folder(tools: Tools, server: Path) -> None:
    """It first starts the program with no input, to ask for the size of the map."""
    inputs("seeds", b"hello", b"N")
    command = (tools.loader, "run", "--socket=tcp:80", server, "pool", "tcp", 80)
    must("afl-showmap", "-q", "-i", "seeds", "-o", "maps", "--", *command)
    plain, named = (path.read_text().split() for path in sorted(Path("maps").iterdir()))
    assert 0 < len(plain) < len(named)


@pytest.mark.parametrize("style", STYLES)
def test_by_hand(tools: Tools, server: Path, style: str) -> None:
    words = ("--socket=tcp:8080", server, style, "tcp", 8080)
    outcome = by_hand(tools, LARGE, *words)
    outcome.assert_clean()
    assert outcome.stdout == RECEIPTS[LARGE]
    by_hand(tools, b"C", "--symbolize=0", *words).assert_reports("heap-buffer-overflow")


def test_input_from_a_file_and_through_a_script(tools: Tools, server: Path) -> None:
    Path("data").write_bytes(b"hello")
    script = f"mkdir logs && exec {shlex.quote(str(server))} poll tcp 8080"
    outcome = by_hand(tools, b"O", "--socket=tcp:8080", "--input=data", "sh", "-c", script)
    assert (outcome.status, outcome.stdout) == (0, receipt(b"hello")), outcome.stderr
    Path("logs").rmdir()
    outcome = by_hand(tools, b"X", "--socket=tcp:8080", "sh", "-c", script)
    assert (outcome.status, outcome.stdout) == (0, "helper\n" + receipt(b"X")), outcome.stderr


@pytest.mark.parametrize(("kind", "address"), [("tcp", "127.0.0.1"), ("tcp6", "::1")])
def test_names_are_plausible(tools: Tools, server: Path, kind: str, address: str) -> None:
    outcome = by_hand(tools, b"N", "--socket=tcp:8080", server, "blocking", kind, 8080)
    outcome.assert_clean()
    assert outcome.stdout.startswith(f"own {address} 8080\npeer {address} 49731\n")


@pytest.mark.parametrize("executor", EXECUTORS)
@pytest.mark.parametrize(("kind", "address"), [("udp", "127.0.0.1"), ("udp6", "::1")])
def test_datagrams(server: Path, kind: str, address: str, executor: str) -> None:
    command = [str(server), "datagrams", kind, "53"]
    with Fuzzer(command, Path(), options=f"executor={executor}:socket=udp:53") as campaign:
        for parts in ([b"hello"], [b""], [LARGE[:65507], b"rest"]):
            result = campaign.run(b"".join(parts))
            expected = "".join(f"from {address} 49731\n{receipt(part)}" for part in parts)
            assert (result.status, result.output.decode()) == (0, expected)
        assert campaign.run(b"Z").signal == signal.SIGABRT


def test_a_real_unix_socket_is_left_alone(tools: Tools, server: Path) -> None:
    words = (f"--socket=unix:{Path('s').resolve()}", server, "select", "unix", "s")
    assert by_hand(tools, b"hello", *words).stdout == receipt(b"hello")
    assert not Path("s").exists()
    with socket.socket(socket.AF_UNIX) as real:
        real.bind("s")
        before = os.stat("s")
        assert by_hand(tools, b"hello", *words).stdout == receipt(b"hello")
        assert os.stat("s") == before


def test_the_network_is_out_of_reach(tools: Tools, server: Path, service: socket.socket) -> None:
    """The server takes the port of a real service, and then tries to reach that."""
    port = service.getsockname()[1]
    outcome = by_hand(tools, b"R", f"--socket=tcp:{port}", server, "fork", "tcp", port, PORT=port)
    assert outcome.stdout == "connect ECONNREFUSED\nsendto ENETUNREACH\n" + receipt(b"R")
    with pytest.raises(BlockingIOError):
        service.accept()


def test_a_program_without_source(tools: Tools, build: Builder) -> None:
    plain = build("servers.c", "-pthread", "-s", plain=True)
    command = [str(tools.loader), "run", "--socket=tcp:80", str(plain), "pool", "tcp", "80"]
    with Fuzzer(command, Path(), options="stats=stats") as campaign:
        first, other, again = (campaign.run(data) for data in (b"hello", b"N", b"hello"))
        assert campaign.run(b"O").crashed
    assert first.output.decode() == receipt(b"hello")
    assert first == again and len(other.edges) > len(first.edges) > 0
    assert read_stats(Path("stats"))["resets"] == "3"


@pytest.mark.parametrize(
    ("style", "name", "message"),
    [
        ("blocking", "tcp:81", "it listens on tcp:9 and tcp:80, so name that"),
        ("select", "udp:80", "it listens on tcp:9 and tcp:80, so name that"),
        ("exit", "tcp:80", "exits with status 3 without waiting for a client on tcp:80"),
        ("daemon", "tcp:80", "stay in the foreground"),
        ("prefork", "tcp:80", "only in a child process; give it its options"),
    ],
)
def test_a_server_that_takes_no_client(
    tools: Tools, server: Path, style: str, name: str, message: str
) -> None:
    command = [str(server), style, "tcp", "80"]
    outcome = by_hand(tools, b"hello", f"--socket={name}", *command)
    assert outcome.status == 1 and message in outcome.stderr and not outcome.stdout
    with pytest.raises(ProtocolError, match=message):
        Fuzzer(command, Path(), options=f"socket={name}")
    outcome = run(tools.loader, "triage", f"--socket={name}", "input", "--", *command)
    assert outcome.status == 2 and message in outcome.stderr


@pytest.mark.parametrize(
    "value",
    ["8080", "tcp", "tcp:", "tcp:0", "tcp:65536", "tcp:http", "sctp:1", "unix:" + "x" * 108],
)
def test_bad_sockets_are_refused(tools: Tools, server: Path, value: str) -> None:
    for outcome in (
        run(server, env={"RETTOKEN_OPTIONS": f"socket={value}:executor=fork"}),
        run(tools.loader, "run", f"--socket={value}", server),
        run(tools.loader, "fuzz", f"--socket={value}", "-i", ".", "-o", "out", "--", server),
    ):
        assert outcome.status and "for 'socket'; use tcp:PORT" in outcome.stderr, outcome.stderr


def test_doctor(tools: Tools, server: Path) -> None:
    outcome = must(tools.loader, "doctor", "--socket=tcp:80", server, "threads", "tcp", 80)
    assert "runs needed no fork" in outcome.stdout and "first wait for a client" in outcome.stdout


@needs("afl-fuzz")
def test_a_campaign_finds_the_bug_and_triage_replays_it(tools: Tools, build: Builder) -> None:
    inputs("seeds", b"USER name")
    Path("program").symlink_to(build("one_connection.c"))
    outcome = run(
        *(tools.loader, "fuzz", "--socket=tcp:8080", "-i", "seeds", "-o", "out", "-V", 60),
        *("-s", 1, "--", "./program", 8080),
        env={**AFL_ENV, "AFL_NO_AFFINITY": 1, "AFL_BENCH_UNTIL_CRASH": 1},
    )
    assert outcome.status == 1 and "rettoken run --socket=tcp:8080 -- ./program" in outcome.stdout

    bugs, _ = triage(tools, "out")
    assert places(bugs) == [("heap-buffer-overflow", place("one_connection.c", "overflow"))]
    (bug,) = bugs
    assert bug["socket"] == "tcp:8080"
    replay = Path(bug["input"]).with_name("replay.txt")
    path = f"{tools.bin}:{os.environ['PATH']}"
    run("sh", replay, env={"PATH": path}).assert_reports("heap-buffer-overflow")


@needs("afl-fuzz")
def test_triage_knows_the_socket_of_a_plain_campaign(tools: Tools, server: Path) -> None:
    inputs("seeds", b"hello")
    must(
        *("afl-fuzz", "-i", "seeds", "-o", "out", "-E", 1, "--", server, "pool", "tcp", 80),
        env={**AFL_ENV, "AFL_NO_AFFINITY": 1, "RETTOKEN_OPTIONS": "socket=tcp:80"},
    )
    for found in Path("out/default/crashes").iterdir():
        found.unlink()
    inputs("out/default/crashes", b"Overflowing")
    bugs, _ = triage(tools, "--minimize", "out")
    (bug,) = (bug for bug in bugs if places([bug]) == [OVERFLOW])
    assert Path(bug["minimized"]).read_bytes() == b"O"


def test_leaks_are_checked_at_the_end(tools: Tools, server: Path) -> None:
    words = ("--socket=tcp:80", "--detect_leaks=1", server, "pool", "tcp", 80)
    by_hand(tools, b"hello", *words).assert_clean()
    outcome = by_hand(tools, b"L", *words)
    assert outcome.status == 1 and "LeakSanitizer: detected memory leaks" in outcome.stderr
