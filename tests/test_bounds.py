"""Checks against known bounds, on generated programs.

A case is one way to touch memory. It runs once with an index that leaves its object, and once, as
its legal twin, with one that stays inside.
"""

import itertools
import os
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import PROGRAMS, Builder, Tools, must, run

SEED = int(os.environ.get("SEED", "1"))
KINDS = {
    "heap": ["heap-buffer-overflow"],
    "stack": ["stack-buffer-overflow", "stack-buffer-underflow"],
    "vla": ["dynamic-stack-buffer-overflow"],
    "global": ["global-buffer-overflow"],
    "member": ["intra-object-overflow"],
}
PRELUDE = """
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((noipa))
OPAQUE static long number(long value) { return value; }
OPAQUE static void use(const void *pointer) {}
static volatile long sink;
static char global_target[64], bytes[16] = "1234567";
"""


@dataclass(frozen=True)
class Case:
    origin: str
    target: str  # where a bad access lands
    direction: int
    write: bool
    libc: bool
    element: str
    count: int
    variant: int

    @property
    def kinds(self) -> list[str]:
        # Beyond its structure, a member's overflow may meet a redzone or no memory at all.
        if self.origin == "member" and self.target not in ("next", "near"):
            return ["SEGV", *(kind for kinds in KINDS.values() for kind in kinds)]
        return KINDS[self.origin]

    def pick(self, *choices: str) -> str:
        return choices[self.variant % len(choices)]

    def declaration(self) -> str:
        """Makes `OBJECT` an array of `count` elements."""
        element, count = self.element, self.count
        if self.origin == "member":
            holder = f"struct {{ char before[512]; {element} array[{count}]; char after[512]; }}"
            place = self.pick("s = {0}, *p = &s", "*p = calloc(1, sizeof *p)", "static s, *p = &s")
            return f"{holder} {place}; use(p);\n#define OBJECT p->array\n"
        made = {
            "heap": self.pick(f"*a = calloc({count}, sizeof *a)", "*a = malloc(n * sizeof *a)"),
            "stack": f"a[{count}]",
            "vla": self.pick("a[n]", "*a = alloca(n * sizeof *a)"),
            "global": f"static a[{count}]",
        }[self.origin]
        return f"long n = number({count}); {element} {made}; use(a);\n#define OBJECT a\n"

    def bad_index(self) -> str:
        if self.target.endswith("_target"):
            return f"number(({self.target} + 32 - (char *)OBJECT) / (long)sizeof *OBJECT)"
        distance = {"next": 0, "near": 3, "far": 5000, "wild": 1 << 33}[self.target]
        return f"number({self.count + distance if self.direction > 0 else -1 - distance})"

    def access(self) -> str:
        size = "number(sizeof *OBJECT)"
        if not self.libc:
            place = self.pick("OBJECT[i]", "OBJECT[i]", "*(OBJECT + i)")
            return f"{place} = 1" if self.write else f"sink = {place}"
        if self.write:
            return self.pick(
                f"memset(OBJECT + i, 1, {size})",
                f"memcpy(&OBJECT[i], bytes, {size})",
                f"strncpy((char *)(OBJECT + i), bytes, {size})",
                f'snprintf((char *)&OBJECT[i], {size}, "%s", bytes)',
            )
        return self.pick(
            f"memmove(bytes + 8, OBJECT + i, {size})", f"sink = memcmp(&OBJECT[i], bytes, {size})"
        )

    def function(self, name: str) -> str:
        inside = self.count - 1 if self.direction > 0 else 0
        return (
            f"OPAQUE static void {name}(int bad, char *heap_target, char *stack_target) {{\n"
            f"{self.declaration()}long i = bad ? {self.bad_index()} : number({inside});\n"
            f"{self.access()};\nuse(OBJECT);\n#undef OBJECT\n}}\n"
        )


def generate() -> list[Case]:
    dice = random.Random(SEED)
    places = [
        *itertools.product(["next", "near", "far", "wild"], [1, -1]),
        *((f"{name}_target", 1) for name in ("heap", "stack", "global")),
    ]
    return [
        Case(origin, target, direction, write, libc, dice.choice(["char", "short", "int", "long"]),
             dice.randint(2, 70), dice.randrange(12))
        for origin, (target, direction), write, libc in itertools.product(
            KINDS, places, [False, True], [False, True]
        )
    ]  # fmt: skip


def program_of(cases: list[Case]) -> str:
    names = [f"case_{number}" for number in range(len(cases))]
    return (
        PRELUDE
        + "".join(case.function(name) for case, name in zip(cases, names, strict=True))
        + f"static void (*const cases[])(int, char *, char *) = {{{', '.join(names)}}};\n"
        + """
int main(int argc, char **argv) {
  char stack_target[64], *heap_target = malloc(64);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    if (argc == 1 || i == atoi(argv[1])) cases[i](argc > 1, heap_target, stack_target);
}
"""
    )


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_generated_cases(tools: Tools, tmp_path: Path, level: str) -> None:
    cases = generate()
    (tmp_path / "cases.c").write_text(program_of(cases))
    must(tools.cc, level, "-w", "cases.c", "-o", "cases", cwd=tmp_path)
    run(tmp_path / "cases").assert_clean()
    missed = []
    for number, case in enumerate(cases):
        outcome = run(tmp_path / "cases", number, env={"ASAN_OPTIONS": "symbolize=0"})
        is_write = case.write if outcome.kind == "SEGV" else "WRITE" in outcome.stderr
        if outcome.kind not in case.kinds or is_write != case.write:
            missed.append(f"case_{number}, {case}: {outcome.kind}")
    assert not missed, "\n".join(missed)


def outcome_of(build: Builder, case: str, *flags: str):
    return run(build("bounds.c", *flags), case)


def test_report_names_type_member_and_index(build: Builder) -> None:
    expected = "Index 12 is outside the member 'angles' of 'struct wheel', which has 12 elements."
    assert expected in outcome_of(build, "member").stderr
    expected = "Index 8 is outside the member 'name' of 'user', which has 8 elements."
    assert expected in outcome_of(build, "text").stderr
    assert "of the 64-byte variable 'table'" in outcome_of(build, "far").stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("case", ["function", "no_sanitize", "field", "type", "inlined"])
def test_attribute_exempts(build: Builder, case: str, level: str) -> None:
    outcome_of(build, f"exempt_{case}", level).assert_clean()


@pytest.mark.parametrize("case", ["member", "text", "far"])
def test_flag_and_deny_list_exempt(build: Builder, tmp_path: Path, case: str) -> None:
    outcome_of(build, case, "-fplugin-arg-rettoken-bounds=off").assert_clean()
    (tmp_path / "list").write_text(f"fun: {case}\n")
    denied = f"-fplugin-arg-rettoken-denylist={tmp_path}/list"
    outcome_of(build, case, denied).assert_clean()
    assert outcome_of(build, "text" if case == "far" else "far", denied).kind


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ("loaded", "heap-buffer-overflow"),
        ("run_of_members", "intra-object-overflow"),
        ("single", "intra-object-overflow"),
    ],
)
def test_strict_adds_what_an_idiom_can_trip(
    build: Builder, case: str, kind: str, level: str
) -> None:
    outcome_of(build, case, level).assert_clean()
    outcome_of(build, case, level, "-fplugin-arg-rettoken-bounds=strict").assert_reports(kind)


@pytest.mark.parametrize("case", ["member", "text", "far"])
def test_runs_unchecked_without_the_runtime(tools: Tools, tmp_path: Path, case: str) -> None:
    must(tools.gcc, f"-fplugin={tools.plugin}", "-O2", "-w", PROGRAMS / "bounds.c", cwd=tmp_path)
    run(tmp_path / "a.out", case).assert_clean()


def test_bad_value_is_named(tools: Tools, tmp_path: Path) -> None:
    outcome = run(tools.cc, "-fplugin-arg-rettoken-bounds=yes", PROGRAMS / "bounds.c", cwd=tmp_path)
    assert outcome.status and "use on, off or strict" in outcome.stderr
