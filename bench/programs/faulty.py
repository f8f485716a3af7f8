"""The programs with real bugs: their command lines, and the names of those bugs."""

from dataclasses import dataclass, field
from pathlib import Path

from bench.settings import DATA

CORE_SECONDS = 60  # What each side gets for a trial.


@dataclass(frozen=True)
class Faulty:
    arguments: str = ""  # A harness has none.
    # What reading the code has shown: a bug's name, and the functions or lines where it shows.
    bugs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    helpers: tuple[str, ...] = ()  # Functions whose errors are their callers' bugs.

    @property
    def is_harness(self) -> bool:
        return not self.arguments

    @property
    def cores(self) -> int:
        """A harness has a core for AFL++ and one for libFuzzer."""
        return 2 if self.is_harness else 1

    def bug_at(self, function: str, line: str) -> str:
        names = (name for at in (line, function) for name in self.bugs if at in self.bugs[name])
        return next(names, f"{function} (not read)")


def seeds(name: str) -> Path:
    return DATA / "bug-seeds" / name


# The keys are names of recipes.
FAULTY = {
    "audiofile": Faulty(
        "@@ o.aiff format aiff",
        {
            "too many MS ADPCM coefficients": ("MSADPCM::initializeCoefficients",),
            "MS ADPCM block larger than its buffer": ("MSADPCM::decodeBlock",),
            "IMA block larger than its buffer": ("IMA::decodeBlockWAVE",),
            "IMA step index past its table": ("IMA.cpp:144",),
            "division by 0 frames a packet": ("BlockCodec::reset1",),
            "division by 0 bytes a packet": ("BlockCodec::runPull",),
            "size of the copy buffer overflows": (
                "ulaw2linear_buf",
                "alaw2linear_buf",
                "FileModule::read",
            ),
        },
    ),
    "tiffcrop": Faulty(
        "-E right -U in -z 1,1,2048,2048:1,2049,2048,4097 -R 90 -i @@ o.tif",
        {
            "composite buffer smaller than its regions": (
                "extractContigSamplesBytes",
                *(f"extractContigSamplesShifted{bits}bits" for bits in (8, 16, 24, 32)),
            ),
        },
        ("_TIFFmemcpy", "_TIFFmemset"),
    ),
    "gif2rgb": Faulty("@@", {"pixel past the colour map": ("gif2rgb.c:298",)}),
    "xls2csv": Faulty(
        "@@",
        {
            "sector past the allocation table": ("ole.c:209", "ole.c:254"),
            "more table sectors than the header lists": ("ole.c:163",),
            "no name for an unknown code page": ("charsets.c:79",),
            "record longer than its buffer": ("xlsparse.c:202", "xlsparse.c:243", "xlsparse.c:319"),
            "string past its record": ("copy_unicode_string",),
            "string table without its header": ("xlsparse.c:764",),
            "more columns than their record holds": ("xlsparse.c:324", "format_rk"),
            "date format past its table": ("SetFormatIdxUsed",),
        },
        ("getshort", "getlong", "getulong", "stradd"),
    ),
    "stb-image": Faulty(
        bugs={
            "too many Huffman codes": ("stbi__build_huffman",),
            "16-bit image smaller than its size": ("stbi__convert_16_to_8",),
        }
    ),
    "stb-vorbis": Faulty(
        bugs={
            "free of unset comments": ("setup_free",),
            "comment list missing at the clean-up": ("stb_vorbis.c:4214",),
            "size of the comment list overflows": ("stb_vorbis.c:3670",),
        }
    ),
}
