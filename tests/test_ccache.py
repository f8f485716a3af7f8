"""ccache never returns an object that was compiled with other settings."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest

from support import Tools, must, needs, run

pytestmark = needs("ccache")

SOURCE = """__attribute__((noinline)) int *f(int v) { int x = v; int *volatile p = &x; return p; }
int main(int c, char **v) { return *f(c + 1) == 12345; }
"""
SLOPPINESS = "time_macros,system_headers,include_file_mtime,include_file_ctime,pch_defines"
CACHE_MODES = {
    "direct": {},
    "preprocessor": {"CCACHE_NODIRECT": "1"},
    "sloppy": {"CCACHE_SLOPPINESS": SLOPPINESS},
    "depend": {"CCACHE_DEPEND": "1"},
    "depend, sloppy": {"CCACHE_DEPEND": "1", "CCACHE_SLOPPINESS": SLOPPINESS},
}
Change = Callable[[], object]


@pytest.fixture(autouse=True)
def project(tools: Tools, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """A source, an empty cache, and a copy of rettoken whose plugin may be changed."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("CCACHE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CCACHE_CONFIGPATH", os.devnull)
    for folder in (tools.bin, tools.lib):
        shutil.copytree(folder, folder.name, copy_function=link_or_copy)
    Path("v.c").write_text(SOURCE)
    os.utime("v.c", (0, 0))


def link_or_copy(source: str, target: str) -> None:
    if Path(source).name in ("rettoken-gcc", "rettoken.so"):
        shutil.copy(source, target)
    else:
        os.symlink(source, target)


def hits() -> int:
    stats = dict(line.split() for line in must("ccache", "--print-stats").stdout.splitlines())
    return int(stats["direct_cache_hit"]) + int(stats["preprocessed_cache_hit"])


def masquerade(name: str, compiler: Path) -> dict[str, str]:
    """Variables under which `name` is a link to ccache, and `compiler` the real one."""
    Path("links").mkdir()
    Path("links", name).symlink_to(str(shutil.which("ccache")))
    return {"PATH": f"{Path('links').resolve()}:{compiler.parent}:{os.environ['PATH']}"}


def replace_plugin() -> None:
    """Stands in for a rebuilt plugin: this one writes another name into each object."""
    plugin = Path("lib/rettoken.so")
    plugin.write_bytes(plugin.read_bytes().replace(b".data.rettoken,", b".data.rebuilt_,"))


@pytest.mark.parametrize("cache_mode", CACHE_MODES)
@pytest.mark.parametrize("setup", ["before", "as wrapper", "plugin", "plugin by name, as gcc"])
def test_each_change_gives_the_right_object(
    tools: Tools, monkeypatch: pytest.MonkeyPatch, setup: str, cache_mode: str
) -> None:
    wrapper, gcc = Path("bin/rettoken-gcc").resolve(), Path(str(shutil.which(tools.gcc)))
    env = dict(CACHE_MODES[cache_mode])
    changes: list[Change] = [lambda: None]
    command: list[object]
    if setup == "before":
        command = ["ccache", wrapper]
    elif setup == "as wrapper":
        command, env = [wrapper.name], env | masquerade(wrapper.name, wrapper)
    elif setup == "plugin":
        command = ["ccache", gcc, "-fplugin=lib/rettoken.so"]
    else:
        command = [gcc.name, "-fplugin=rettoken.so"]
        env |= masquerade(gcc.name, gcc) | {"LD_LIBRARY_PATH": "lib"}
    if not setup.startswith("plugin"):
        changes += [
            lambda: monkeypatch.setenv("RETTOKEN_MODE", "uninit"),
            lambda: monkeypatch.setenv("RETTOKEN_MODE", "shadow"),
            lambda: monkeypatch.setenv("AFL_USE_UBSAN", "1"),
        ]
    Path("denied").write_text("fun: nothing\n")
    Path("allowed").write_text("fun: f\n")
    changes += [
        lambda: monkeypatch.setenv("AFL_GCC_ALLOWLIST", "allowed"),
        lambda: Path("allowed").write_text("fun: main\n"),
        lambda: Path("denied").write_text("fun: main\n"),
        replace_plugin,
    ]
    command += ["-fplugin-arg-rettoken-denylist=denied", "-O1", "-MMD", "-c", "v.c"]

    def compiled(**more: str) -> bytes:
        must(*command, env=env | more).assert_clean()
        return Path("v.o").read_bytes()

    objects = []
    for change in changes:
        change()
        objects.append(compiled())
        assert objects[-1] not in objects[:-1], f"change {len(objects) - 1} was passed over"
    assert compiled() == objects[-1] == compiled(CCACHE_DISABLE="1")
    assert hits() == ("depend" not in cache_mode)


def test_mode_shadow_after_mode_tree(tools: Tools) -> None:
    """Mode tree does not find this bug. Both objects stay in the cache."""
    for mode in ("tree", "shadow") * 2:
        must("ccache", tools.cc, "-O1", "-g", "-c", "v.c", env={"RETTOKEN_MODE": mode})
        must(tools.cc, "v.o")
        outcome = run("./a.out")
        expected = (1, "stack-use-after-return") if mode == "shadow" else (0, None)
        assert (outcome.status, outcome.kind) == expected
    assert hits() == 2


def test_make_accepts_the_dependencies(tools: Tools) -> None:
    Path("Makefile").write_text("v.o: v.c\n\tccache $(CC) -MMD -c v.c\n-include v.d\n")
    must("make", f"CC={tools.cc}")
    assert Path("v.d").is_file() and run("make", "--question").status == 0


def test_ccache_behind_the_wrapper(tools: Tools) -> None:
    """The wrapper runs its GCC by the whole path, so a gcc on the PATH plays no part."""
    env = masquerade(Path(tools.gcc).name, Path(str(shutil.which(tools.gcc))))
    for mode in ("token", "shadow"):
        must(tools.cc, "-c", "v.c", "-o", mode, env=env | {"RETTOKEN_MODE": mode})
    assert Path("token").read_bytes() != Path("shadow").read_bytes()


@pytest.mark.parametrize("flags", ["-E -P", "-E -dM"])
def test_output_without_line_markers_is_unchanged(tools: Tools, flags: str) -> None:
    command = (tools.cc, *flags.split(), "v.c")
    assert must("ccache", *command) == must(*command)


def test_precompiled_header(tools: Tools) -> None:
    env = {"CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime"}
    Path("all.h").write_text("enum { FROM_HEADER };\n")
    must("ccache", tools.cc, "-c", "all.h", "-o", "all.h.gch", env=env).assert_clean()
    flags = ("-Winvalid-pch", "-fpch-preprocess", "-include", "all.h", "-c", "v.c")
    for _ in range(2):
        must("ccache", tools.cc, *flags, env=env).assert_clean()
    assert hits() == 1
