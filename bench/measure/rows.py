"""The ways in which a target is built and fuzzed."""

from collections.abc import Mapping
from typing import NamedTuple

from bench.measure.afl import Campaign
from bench.programs.build import Built
from bench.programs.targets import command, seed_folder
from bench.settings import Settings


class Row(NamedTuple):
    toolchain: str
    options: str = ""  # RETTOKEN_OPTIONS
    coverage: str = ""  # If set, the program runs through `rettoken run --coverage=...`.


ROWS = {
    "plain": Row("afl"),
    "asan": Row("afl-asan"),
    "rettoken-bare": Row("rettoken", "executor=fork:snapshot=start:shared_input=0"),
    "rettoken-fork": Row("rettoken", "executor=fork"),
    "shadow-fork": Row("rettoken-shadow", "executor=fork"),
    "rettoken": Row("rettoken"),
    "earlier-fork": Row("earlier", "executor=fork"),
    "earlier": Row("earlier"),
    "uninit": Row("rettoken-uninit"),
    "msan": Row("afl-msan"),
    "compiled-fork": Row("rettoken-none", "executor=fork"),
    "software-fork": Row("gcc-stripped", "executor=fork", "software"),
    "compiled": Row("rettoken-none", "executor=reset"),
    "software": Row("gcc-stripped", "executor=reset", "software"),
}


def campaign_for(
    settings: Settings,
    built: Mapping[tuple[str, str], Built],
    suite: str,
    pair: tuple[str, str],
    seconds: int,
) -> Campaign:
    """Return the campaign for a target and a row. `seconds` is the suite's default."""
    target, name = pair
    row = ROWS[name]
    loader = [str(settings.build_dir / "bin/rettoken"), "run", f"--coverage={row.coverage}", "--"]
    return Campaign(
        (loader if row.coverage else []) + command(target, built[target, row.toolchain]),
        seed_folder(settings, target),
        settings.work / "runs" / suite / f"{target}-{name}",
        settings.seconds or seconds,
        row.options,
    )
