"""The programs of the `survey` suite: Debian's own binaries, with everyday command lines."""

from pathlib import Path
from typing import NamedTuple

from pylib.host import SetupError

BIN = Path("/usr/bin")


class Program(NamedTuple):
    line: str  # Without @@ the input is stdin.
    package: str
    seed: str  # A kind that data/make-seed knows.
    library: str = ""  # The start of the name of the library that does the work, if one does.

    @property
    def name(self) -> str:
        return self.line.split()[0]

    def command(self) -> list[str]:
        path = BIN / self.name
        if not path.is_file():
            raise SetupError(
                f"{path} is missing: install the Debian package {self.package}, or all "
                "that the survey needs with `scripts/install-deps survey`"
            )
        return [str(path), *self.line.split()[1:]]


_ROWS = (
    # These remove files, read their own usage, look up names, or start threads or children.
    Program("unzip -o -j @@ -d x", "unzip", "zip"),
    Program("mutool draw -o o.png @@", "mupdf-tools", "pdf"),
    Program("nasm -f elf64 -o o.o @@", "nasm", "nasm"),
    Program("flac -d -f -o o.wav @@", "flac", "flac", "libFLAC"),
    Program("strip -o o.o @@", "binutils", "object", "libbfd"),
    Program("as -o o.o @@", "binutils", "assembly"),
    Program(
        "ffmpeg -nostdin -protocol_whitelist file -f wav -i @@ -f null -",
        "ffmpeg",
        "wav",
        "libavformat",
    ),
    Program("convert png:@@ o.bmp", "imagemagick", "png", "libMagickCore"),
    Program("sqlite3 -safe :memory:", "sqlite3", "sql", "libsqlite3"),
    Program("tar -tf @@", "tar", "tar"),
    Program("xz -dc @@", "xz-utils", "xz", "liblzma"),
    Program("bison -o o.c @@", "bison", "grammar"),
    Program("bsdtar -xf @@", "libarchive-tools", "tar", "libarchive"),
    Program("zstd -dc @@", "zstd", "zstd"),
    # Parsers.
    Program("readelf -a @@", "binutils", "object"),
    Program("objdump -d @@", "binutils", "object", "libopcodes"),
    Program("c++filt", "binutils", "symbols", "libbfd"),
    Program("jq .", "jq", "json", "libjq"),
    Program("xmllint --nonet --format @@", "libxml2-utils", "xml", "libxml2"),
    Program("exiv2 -pa @@", "exiv2", "tiff", "libexiv2"),
    Program("tcpdump -nn -vv -r @@", "tcpdump", "pcap"),
    Program("file @@", "file", "png", "libmagic"),
    Program("openssl x509 -inform DER -noout -text", "openssl", "certificate", "libcrypto"),
    # Converters.
    Program("pdftotext @@ o.txt", "poppler-utils", "pdf", "libpoppler"),
    Program("qpdf @@ o.pdf", "qpdf", "pdf", "libqpdf"),
    Program("djpeg -outfile o.ppm @@", "libjpeg-turbo-progs", "jpeg", "libjpeg"),
    Program("tiffcp -c lzw @@ o.tif", "libtiff-tools", "tiff", "libtiff"),
    Program("optipng -clobber -out o.png @@", "optipng", "png", "libpng16"),
    Program("oggdec -o o.wav @@", "vorbis-tools", "vorbis", "libvorbis"),
    Program("cmark", "cmark", "markdown"),
    # Extractors.
    Program("gzip -dc", "gzip", "gzip"),
    Program("cpio -idu --no-absolute-filenames", "cpio", "cpio"),
    Program("7zz x -y -ox @@", "7zip", "7z"),
    # Compilers.
    Program("msgfmt -o o.mo @@", "gettext", "po", "libgettextsrc"),
    Program("luac5.4 -o o.luac @@", "lua5.4", "lua"),
    Program("sassc --stdin", "sassc", "scss", "libsass"),
)
EVERYDAY = {program.name: program for program in _ROWS}
