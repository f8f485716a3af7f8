"""Runs the commands of docs/guide.md on the real package."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from pylib.afl import AFL_ENV
from pylib.debian import fetch_source
from pylib.host import SetupError
from support import TESTS, Tools, must, needs


@needs("afl-fuzz")
@needs("genhtml")
def test_guide(tools: Tools, tmp_path: Path) -> None:
    try:
        source = fetch_source("giflib", TESTS.parent / "outside")
    except (SetupError, OSError) as error:
        pytest.skip(f"the source of giflib cannot be had: {error}")
    if re.search(r"GifRow\[j\] >=? ColorMap->ColorCount", (source / "gif2rgb.c").read_text()):
        pytest.skip("this system's giflib has the guide's bug fixed")
    tree = shutil.copytree(source, tmp_path / "giflib")
    guide = (TESTS.parent / "docs/guide.md").read_text()
    script = "".join(re.findall(r"^```sh\n(.*?)^```", guide, re.M | re.S))
    script = re.sub(r"# status (\d)$", r"&& exit 99 || test $? = \1", script, flags=re.M)
    env = {**AFL_ENV, "PATH": f"{tools.bin}:{os.environ['PATH']}", "MAKEFLAGS": "-s"}
    outcome = must("sh", "-ec", script, env=env, cwd=tree)
    assert "heap-buffer-overflow (READ of size 1) in DumpScreen2RGB" in outcome.stdout
    assert json.loads((tree / "results/bugs.json").read_text()) == []
    assert re.search(r"^FNDA:[1-9]\d*,DGifGetLine$", (tree / "lines.info").read_text(), re.M)
    assert (tree / "pages/index.html").exists()
