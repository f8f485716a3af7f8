"""A request that reaches malloc_limit_mb is a bug, but hides none that follows it."""

from pathlib import Path

import pytest

from campaigning import bugs_found, contents, fuzz, fuzz_until
from support import Builder, Tools, needs, place, run
from triaging import inputs, places, triage

REQUEST = ("out-of-memory", place("large_request.c", "request"))
OVERFLOW = ("heap-buffer-overflow", place("large_request.c", "overflow"))


@pytest.fixture(autouse=True)
def work_in_a_new_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFL_NO_AFFINITY", "1")


@pytest.fixture
def harness(build: Builder) -> Path:
    return build("large_request.c", "-fsanitize=fuzzer")


@pytest.mark.parametrize("data", [b"MO", b"NO"])
def test_triage_lists_both(tools: Tools, harness: Path, data: bytes) -> None:
    bugs, _ = triage(tools, "-o", "results", inputs("in", data), "--", harness)
    assert sorted(places(bugs)) == [OVERFLOW, REQUEST]
    for bug in bugs:
        assert f"AddressSanitizer: {bug['kind']}" in run(bug["script"]).stderr


def test_an_abort_for_want_of_memory_is_the_same_bug(tools: Tools, harness: Path) -> None:
    assert places(triage(tools, inputs("in", b"NA", b"M."), "--", harness)[0]) == [REQUEST]


def test_the_later_bug_does_not_seem_fixed(tools: Tools, harness: Path) -> None:
    triage(tools, "-o", "before", inputs("in", b"MO"), "--", harness)
    bugs, _ = triage(tools, "--baseline=before", inputs("other", b".."), "--", harness)
    assert sorted(places(bugs)) == [OVERFLOW, REQUEST]
    assert {bug["baseline"] for bug in bugs} == {"known"}


@needs("afl-tmin")
def test_the_later_bug_is_minimized(tools: Tools, harness: Path) -> None:
    bugs, _ = triage(tools, "--minimize", "-o", "results", inputs("in", b"MO...."), "--", harness)
    (overflow,) = (bug for bug in bugs if bug["kind"] == OVERFLOW[0])
    assert Path(overflow["minimized"]).read_bytes() == b"MO"


@needs("afl-fuzz")
@pytest.mark.parametrize("once", [True, False])
def test_a_campaign_goes_past_a_known_request(tools: Tools, harness: Path, once: bool) -> None:
    inputs("seeds", b"..")
    inputs("out/other/queue", b"N.", b"M.", b"NA", b"NO")
    options = "" if once else "malloc_limit_once=0"
    words = ["-s1", "-t5000", "-E50", "--name=own", "--", harness]
    fuzz(tools, *words, AFL_IMPORT_FIRST=1, RETTOKEN_OPTIONS=options)
    assert (b"M." in contents("own/queue/*")) == once
    assert (b"NO" in contents("reports/*.input")) == once
    assert set(places(bugs_found())) == ({OVERFLOW, REQUEST} if once else {REQUEST})


@needs("afl-fuzz")
def test_libfuzzer_beside_afl_goes_past_too(tools: Tools, harness: Path) -> None:
    if not tools.libfuzzer.exists():
        pytest.skip("rettoken was built without libFuzzer")
    inputs("seeds", b"..")
    inputs("out/other/queue", b"M.", b"MO")
    log = Path("out/default-libfuzzer.log")

    def has_gone_past() -> bool:
        return log.exists() and b"heap-buffer-overflow" in log.read_bytes()

    fuzz_until(tools, has_gone_past, "-j2", "-t5000", "--", harness)
    assert log.read_bytes().count(b"ERROR: AddressSanitizer: out-of-memory") == 1
    assert set(places(bugs_found())) == {OVERFLOW, REQUEST}
