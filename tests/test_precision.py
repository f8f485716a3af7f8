"""Detection is exact to the byte: at every small size, and against a model of the heap."""

import itertools

import pytest

from support import Builder, run

STACK = ("stack-buffer-overflow", "stack-buffer-underflow")
EDGES = {
    ("heap", "over"): ("heap-buffer-overflow",),
    ("heap", "under"): ("heap-buffer-overflow",),
    ("stack", "over"): ("stack-buffer-overflow",),
    ("stack", "under"): STACK,
    ("global", "over"): ("global-buffer-overflow",),
    ("freed", "over"): ("heap-use-after-free",),
    ("freed", "under"): ("heap-use-after-free",),
}


@pytest.mark.parametrize(("region", "end"), EDGES)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_one_byte_at_every_size(build: Builder, level: str, region: str, end: str) -> None:
    program = build("sizes.c", level)
    wrong = []
    for size, access in itertools.product(range(1, 65), ["read", "write"]):
        outcome = run(program, region, size, end, access, env={"RETTOKEN_OPTIONS": "symbolize=0"})
        if outcome.stdout != "legal":
            wrong.append(f"{access} of size {size}: the legal access failed")
        elif outcome.kind not in EDGES[region, end] or outcome.status == 0:
            wrong.append(f"{access} of size {size}: {outcome.kind}")
        elif f"{access.upper()} of size 1 " not in outcome.stderr:
            wrong.append(f"{access} of size {size}: reported as another access")
    assert not wrong


@pytest.mark.parametrize(
    ("seed", "level", "options"),
    [
        (1, "-O0", ""),
        (2, "-O2", ""),
        (3, "-O2", "malloc_context_size=0"),
        (4, "-O2", "redzone=128"),
        (5, "-O2", "quarantine_size_mb=0"),
        (6, "-O2", "quarantine_size_mb=1"),
    ],
)
def test_heap_agrees_with_model(build: Builder, seed: int, level: str, options: str) -> None:
    reuse = ["reuse"] if "quarantine" in options else []
    env = {"RETTOKEN_OPTIONS": f"symbolize=0:{options}".strip(":")}
    run(build("model.c", level), seed, 3000, *reuse, env=env).assert_clean()


@pytest.mark.parametrize("quarantine", [256, 1])
def test_tree_agrees_with_model(build: Builder, quarantine: int) -> None:
    env = {"RETTOKEN_OPTIONS": f"symbolize=0:quarantine_size_mb={quarantine}"}
    reuse = ["reuse"] if quarantine == 1 else []
    run(build("model.c", mode="tree"), 7, 2000, *reuse, env=env).assert_clean()
