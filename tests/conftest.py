"""Fixtures for all end-to-end tests.

RETTOKEN_BUILD names the folder with bin/ and lib/ (default ./build). TARGET_CC and TARGET_CXX
name the compilers that the plugin was built for (default gcc and g++).
"""

import os
import re
import resource
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

sys.dont_write_bytecode = True  # the source tree may be read-only
pytest.register_assert_rewrite("support")

from support import Builder, Tools  # noqa: E402

BUILD = Path(os.environ.get("RETTOKEN_BUILD", "build")).resolve()


@pytest.fixture(scope="session", autouse=True)
def clean_environment() -> Iterator[None]:
    """Keep the developer's settings away from the programs under test, and write no cores."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if re.fullmatch(r"\w*SAN_OPTIONS|RETTOKEN_\w*|_*AFL_\w*|DEBUGINFOD_URLS", name):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def tools() -> Tools:
    """Where the programs and libraries under test are."""
    found = Tools(BUILD, os.environ.get("TARGET_CC", "gcc"), os.environ.get("TARGET_CXX", "g++"))
    if not found.bin.is_dir():
        pytest.fail(f"{found.bin} is missing: run make, or set RETTOKEN_BUILD", pytrace=False)
    return found


@pytest.fixture(scope="session")
def build(tools: Tools, tmp_path_factory: pytest.TempPathFactory) -> Builder:
    """Compiles a program from tests/programs, once for each set of flags."""
    return Builder(tools, tmp_path_factory.mktemp("programs"))
