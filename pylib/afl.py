"""Starting the real AFL++ tools, and reading their statistics."""

from pathlib import Path

# With these the AFL++ tools start without a change to the machine's settings.
AFL_ENV = {
    "AFL_SKIP_CPUFREQ": "1",
    "AFL_NO_UI": "1",
    "AFL_NO_AFFINITY": "1",
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
    "AFL_ALLOW_TMP": "1",
}


def read_stats(path: Path) -> dict[str, str]:
    """The `key: value` lines of `fuzzer_stats`, or of the file that the key `stats` names."""
    pairs = (line.partition(":") for line in path.read_text().splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}
