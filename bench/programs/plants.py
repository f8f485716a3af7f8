"""Uninitialised reads to plant in the benchmark programs, by skipping statements."""

from string import ascii_lowercase
from typing import NamedTuple


class Plant(NamedTuple):
    files: str  # A shell pattern within the configured tree.
    statements: str  # An extended regular expression for how they start.


_INFLATE, _PNGFIX = "zlib/inflate.c", "libpng1.6/contrib/tools/pngfix.c"

PLANTS = {
    "tcpdump": [Plant("tcpdump/print-*.c", r"memset\(&?\w+, 0,")],
    "lua": [
        Plant("lparser.c", "bl->upval = 0"),
        Plant("lparser.c", "fs->needclose = 0"),
        Plant("lparser.c", "fs->lasttarget = 0"),
        Plant("lparser.c", "fs->iwthabs = 0"),
        Plant("lparser.c", r"l->arr\[n\].close = 0"),
        Plant("lfunc.c", "f->is_vararg = 0"),
        Plant("lfunc.c", "f->numparams = 0"),
        Plant("ltable.c", r"for \(i = 0; i <= MAXABITS; i\+\+\) nums"),
        Plant("ltable.c", "t->flags = cast_byte"),
        Plant("lstrlib.c", "ms->level = 0"),
    ],
    "pngfix": [
        Plant(_INFLATE, "state->last = 0"),
        Plant(_INFLATE, "state->hold = 0"),
        Plant(_INFLATE, "state->head = Z_NULL"),
        Plant(_INFLATE, "state->wsize = 0"),
        Plant("zlib/inftrees.c", r"count\[len\] = 0"),
        Plant(_PNGFIX, r"CLEAR\(\*zlib\)|zlib->cksum = 0"),
        Plant(_PNGFIX, r"CLEAR\(\*file\)|file->read_errno = 0"),
        Plant(_PNGFIX, r"CLEAR\(\*global\)|global->optimize_zlib = 0"),
    ],
}


def letters(name: str) -> str:
    """Return the values of PLANT that choose each of a program's plants."""
    return ascii_lowercase[: len(PLANTS[name])]


def planting_script(name: str) -> str:
    """Return shell lines that put a program's plants into its source."""
    return "".join(
        f"""\nsed -Ei "s/^(\\s*)({plant.statements})/\\1if (!is_planted('{letter}')) \\2/" """
        f"{plant.files}\ngrep -q \"is_planted('{letter}')\" {plant.files}\n"
        for letter, plant in zip(letters(name), PLANTS[name], strict=True)
    )
