"""The compilers that are compared."""

import functools
import hashlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.settings import DATA, Settings, environment
from pylib.host import SetupError, locked, require

OPTIMISE = "-O2 -g"
# The ASan of Clang 14 takes 0.4 of the time that Clang 19's takes for a fork.
RIVAL_AFL, RIVAL_LLVM = "4.40c", 14
DICTIONARY = "{folder}/dictionary"  # The words that AFL++'s compiler finds in the program.
FUZZING_BUILD = "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
# Clang and rettoken get the same flags, which are those of OSS-Fuzz for ASan but for -O2 -g.
LIBFUZZER_FLAGS = (
    f"{OPTIMISE} -fno-omit-frame-pointer {FUZZING_BUILD} -fsanitize=address,fuzzer-no-link"
)


@dataclass(frozen=True)
class Toolchain:
    variables: dict[str, str]  # CC, CXX, CFLAGS and the like; {folder} is the build's.
    identity: str  # A program is built again when this changes.


def toolchain(name: str, settings: Settings) -> Toolchain:
    """Return a toolchain by name, or fail saying what it lacks."""
    build_dir = settings.build_dir
    match name:
        case "afl":
            return _installed("afl-clang-fast", "afl-clang-fast++", "afl++")
        case "afl-asan":
            return _installed("afl-clang-fast", "afl-clang-fast++", "afl++", AFL_USE_ASAN="1")
        case "afl-msan":
            return _installed("afl-clang-fast", "afl-clang-fast++", "afl++", AFL_USE_MSAN="1")
        case "rival-asan":
            return _rival_afl(settings, AFL_USE_ASAN="1", AFL_LLVM_DICT2FILE=DICTIONARY)
        case "rival-cmplog":
            return _rival_afl(settings, AFL_LLVM_CMPLOG="1")
        case "rival-libfuzzer":
            compilers = (f"clang-{RIVAL_LLVM}", f"clang++-{RIVAL_LLVM}", f"clang-{RIVAL_LLVM}")
            return _installed(*compilers, CFLAGS=f"{OPTIMISE} -fsanitize=address")
        case "gcc":
            return _installed("gcc", "g++", "g++")
        case "gcc-soiled":
            flags = "-O0 -g -finstrument-functions -DSOILED_STACK"
            return _installed("gcc", "g++", "g++", CFLAGS=flags)
        case "gcc-stripped":
            return _installed("gcc", "g++", "g++", CFLAGS="-O2 -s")
        case "gcc-asan":
            return _installed("gcc", "g++", "g++", CFLAGS=f"{OPTIMISE} -fsanitize=address")
        case "gcov":
            return _installed("gcc", "g++", "g++", CFLAGS="-O0 --coverage", LDFLAGS="--coverage")
        case _ if name.removeprefix("rettoken-") in ("lite", "shadow", "tree", "uninit", "none"):
            mode = name.removeprefix("rettoken-")
            return _rettoken(build_dir, f"{OPTIMISE} -fplugin-arg-rettoken-mode={mode}")
        case "rettoken":
            return _rettoken(build_dir, OPTIMISE)
        case "earlier":
            if not settings.earlier_dir:
                raise SetupError("name the build to compare with in --earlier-dir")
            return _rettoken(settings.earlier_dir, OPTIMISE)
        case "rettoken-checks":
            return _rettoken(build_dir, f"{OPTIMISE} -fplugin-arg-rettoken-coverage=none")
        case "libfuzzer-clang":
            return _for_project(_installed("clang", "clang++", "clang"), LIBFUZZER_FLAGS)
        case "libfuzzer-rettoken":
            chain = _for_project(_rettoken(build_dir, ""), LIBFUZZER_FLAGS)
            main = _digest(build_dir / "lib/librettoken-fuzzer.a")
            return Toolchain(chain.variables, chain.identity + main)
        case "libfuzzer-gcov":
            flags = f"-O0 --coverage {FUZZING_BUILD}"
            return _for_project(_installed("gcc", "g++", "g++"), flags, engine="")
    raise KeyError(name)


@functools.cache
def current_afl(outside: Path) -> Path:
    """Return the folder of a newer AFL++ than Debian 12's, with its compilers, building it once."""
    require(f"clang-{RIVAL_LLVM}", f"clang-{RIVAL_LLVM}")
    require(f"llvm-config-{RIVAL_LLVM}", f"llvm-{RIVAL_LLVM}-dev")
    folder = outside / "afl" / RIVAL_AFL
    with locked(outside / "afl/lock"):
        script = DATA.parent.parent / "scripts/build-afl"
        if subprocess.call([script, folder, f"llvm-config-{RIVAL_LLVM}"], env=environment()):
            raise SetupError(f"AFL++ {RIVAL_AFL} could not be built")
    return folder


def _rival_afl(settings: Settings, **variables: str) -> Toolchain:
    cc = current_afl(settings.outside) / "afl-clang-fast"
    return _installed(str(cc), f"{cc}++", "afl++", AFL_QUIET="1", **variables)


def _for_project(chain: Toolchain, flags: str, engine: str = "-fsanitize=fuzzer") -> Toolchain:
    variables = {"CFLAGS": flags, "CXXFLAGS": flags, "LIB_FUZZING_ENGINE": engine}
    return Toolchain(chain.variables | variables, chain.identity)


def _installed(cc: str, cxx: str, package: str, **variables: str) -> Toolchain:
    compilers = {"CC": require(cc, package), "CXX": require(cxx, package), "CFLAGS": OPTIMISE}
    return Toolchain(compilers | variables, _digest(Path(compilers["CC"])))


def _rettoken(build_dir: Path, flags: str) -> Toolchain:
    cc, cxx = build_dir / "bin/rettoken-gcc", build_dir / "bin/rettoken-g++"
    plugin = build_dir / "lib/rettoken.so"
    for path in (cc, cxx, plugin):
        if not path.exists():
            raise SetupError(f"{path} is missing: run make, or pass --build-dir")
    # The runtime is a shared library, so a change to it needs no rebuild.
    return Toolchain({"CC": str(cc), "CXX": str(cxx), "CFLAGS": flags}, _digest(plugin))


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
