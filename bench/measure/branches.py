"""Counts of the branches that runs of a gcov build have taken."""

import json
import subprocess
from pathlib import Path


def forget_branches(build: Path) -> None:
    for stale in build.rglob("*.gcda"):
        stale.unlink()


def branches_taken(build: Path) -> int:
    """Return the number of branches taken since `forget_branches`."""
    taken = set()
    for data in build.rglob("*.gcda"):
        text = subprocess.check_output(
            ["gcov", "-bjt", data], cwd=data.parent, stderr=subprocess.DEVNULL
        )
        for file in json.loads(text)["files"]:
            for row in file["lines"]:
                place = (file["file"], row["line_number"], row.get("function_name"))
                taken |= {(*place, n) for n, way in enumerate(row["branches"]) if way["count"]}
    return len(taken)
