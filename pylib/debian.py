"""Unpacked Debian source packages, fetched without root through a private apt state."""

import platform
import re
import subprocess
import tempfile
from pathlib import Path

from pylib.host import SetupError, locked, require

APT_CONFIGURATION = Path("/etc/apt")


def fetch_source(package: str, outside: Path, patched: bool = True) -> Path:
    """Return the tree of a source package, downloading it on the first call.

    One without Debian's patches lies in `sources/upstream`.
    The tree is shared between callers: build in a copy of it, or out of tree.
    """
    outside = outside.resolve()
    tree = outside / ("sources" if patched else "sources/upstream") / package
    with locked(tree.parent / f".{package}.lock"):
        if not tree.is_dir():
            _download(package, outside / "apt", tree, patched)
    return tree


def _download(package: str, state: Path, tree: Path, patched: bool) -> None:
    require("apt-get", "apt")
    require("dpkg-source", "dpkg-dev")
    unpack = ["dpkg-source", "-x"] if patched else ["dpkg-source", "--skip-patches", "-x"]
    failures = []
    for refresh in (False, True):  # A stale index names versions that have left the archive.
        for version in _versions(package, state, refresh):
            with tempfile.TemporaryDirectory(dir=tree.parent, prefix=".download-") as folder:
                request = ("source", "--download-only", "--only-source", f"{package}={version}")
                result = _apt("apt-get", state, *request, cwd=folder)
                if result.returncode == 0:
                    control = next(Path(folder).glob("*.dsc"))
                    result = _capture(*unpack, control.name, "tree", cwd=folder)
                if result.returncode == 0:
                    Path(folder, "tree").rename(tree)
                    return
                failures.append(f"{version}: {result.stderr.strip()}")
    reasons = "\n".join(dict.fromkeys(failures)) or "apt lists no such source package"
    raise SetupError(f"cannot fetch the source of {package}:\n{reasons}")


def _versions(package: str, state: Path, refresh: bool) -> list[str]:
    with locked(state / "lock"):
        if refresh or not any(state.glob("lists/*Sources*")):
            _update(state)
        listing = _apt("apt-cache", state, "showsrc", "--only-source", package).stdout
    return list(dict.fromkeys(re.findall(r"^Version: (\S+)", listing, re.MULTILINE)))


def _update(state: Path) -> None:
    """Index the sources of those of the machine's repositories that carry its release."""
    for folder in ("lists/partial", "cache/archives/partial", "parts"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    release = re.escape(platform.freedesktop_os_release().get("VERSION_CODENAME", ""))
    suite = rf"[ \t](?:{release}|(?:old)*stable|testing|unstable|sid)\b"
    lines = re.findall(rf"^deb([ \t].*{suite}.*\bmain\b.*)", _configured("list"), re.MULTILINE)
    stanzas = [
        re.sub(r"^Types:.*", "Types: deb-src", stanza, flags=re.MULTILINE)
        for stanza in re.split(r"\n\s*\n", _configured("sources"))
        if re.search(rf"^Suites:.*{suite}", stanza, re.MULTILINE)
    ]
    (state / "sources.list").write_text("".join(f"deb-src{line}\n" for line in lines))
    (state / "parts/debian.sources").write_text("\n\n".join(stanzas) + "\n")
    result = _apt("apt-get", state, "update")
    if not any(state.glob("lists/*Sources*")):
        raise SetupError(f"no repository in {APT_CONFIGURATION} has sources\n{result.stderr}")


def _configured(suffix: str) -> str:
    files = [*APT_CONFIGURATION.glob(f"sources.{suffix}")]
    files += sorted(APT_CONFIGURATION.glob(f"sources.list.d/*.{suffix}"))
    return "\n\n".join(file.read_text() for file in files)


def _apt(
    tool: str, state: Path, *arguments: str, cwd: str | None = None
) -> subprocess.CompletedProcess[str]:
    # The machine's own proxies and keys apply, but not its hooks, which act on the system's state.
    overrides = state / "apt.conf"
    if not overrides.exists():
        hooks = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")
        overrides.write_text("".join(f"#clear APT::Update::{hook};\n" for hook in hooks))
    folders = {
        "Etc::SourceList": "sources.list",
        "Etc::SourceParts": "parts",
        "State::Lists": "lists",
        "Cache": "cache",
    }
    options = [f"-oDir::{key}={state / name}" for key, name in folders.items()]
    return _capture(tool, "-q", "-c", str(overrides), *options, *arguments, cwd=cwd)


def _capture(*command: str, cwd: str | None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
