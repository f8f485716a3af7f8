"""How to build each real project, and which of its tests to run. None uses the network."""

from dataclasses import dataclass

_CONFIGURE = "./configure --disable-static --disable-dependency-tracking"
_CONFIGURE_STATIC = "./configure --disable-shared --disable-dependency-tracking"
_CTEST = "ctest --test-dir out --output-on-failure --no-tests=error --timeout 0"


@dataclass(frozen=True)
class Recipe:
    package: str
    flags: str
    build: str
    test: str


_GOOGLETEST = (
    "gtest_unittest",
    "gtest_stress_test",
    "googletest-death-test-test",
    "googletest-port-test",
    "googletest-printers-test",
)
_GSL_TESTED = "cblas fft poly permutation sort wavelet qrng"
_GSL_NEEDED = "gsl utils sys test err ieee-utils complex block vector matrix blas"
# Of these folders, tests that need neither an extension nor the Unicode tables.
_PERL_TESTS = {
    "base": "*",
    "cmd": "*",
    "opbasic": "*",
    "comp": "cmdopt colon decl fold form_scope hints multiline opsubs our package parser proto use",
    "op": """append args arith2 array auto bop caller chop chr closure cmpchain defer delete die
        each eval for goto grep gv hash hashassign heredoc inc index join lex lexsub list
        local loopctl lvref method multideref my numconvert oct pack postfixderef push range
        recurse ref repeat reverse signatures sort splice split sprintf sprintf2 stash state
        sub sub_lval substr switch tiearray tiehandle try undef universal utfhash vec ver
        write""",
    "re": "pos qr reg_eval_scope reg_pmod rxcode subst substT",
}
_PERL = " ".join(f"{at}/{name}.t" for at, names in _PERL_TESTS.items() for name in names.split())
RECIPES = (
    # C++ with threads, exceptions, fork and clone. Its death tests must really die of SIGSEGV.
    Recipe(
        "googletest",
        "-O0",
        "cmake -B out -DBUILD_GMOCK=OFF -Dgtest_build_tests=ON"
        f" && cmake --build out --target {' '.join(_GOOGLETEST)}",
        f"ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0 {_CTEST} -R '^({'|'.join(_GOOGLETEST)})$'",
    ),
    # The thread pool, and streaming compression on several threads with fixed seeds.
    Recipe(
        "libzstd",
        "-O1 -DZSTD_NO_INLINE",
        "make -C tests poolTests zstreamtest",
        "tests/poolTests && tests/zstreamtest --newapi --no-big-tests -s1 -i100",
    ),
    # The output of a callout that forks is in a race with pcre2grep's own.
    Recipe(
        "pcre2",
        "-O1",
        f"{_CONFIGURE} --disable-pcre2grep-callout-fork && make",
        "make check VERBOSE=1",
    ),
    Recipe(
        "expat",
        "-O2",
        f"cd expat && ./buildconf.sh && {_CONFIGURE} --without-docbook"
        " && make -C lib && make -C tests runtests",
        "expat/tests/runtests",
    ),
    Recipe("jansson", "-O2", f"autoreconf -i && {_CONFIGURE} && make", "make check VERBOSE=1"),
    # Its match finders index from bases that lie outside their buffers.
    Recipe(
        "lz4",
        "-O2",
        "make -C tests fuzzer frametest decompress-partial",
        "tests/fuzzer -s1 -i30 && tests/frametest -s1 -i30 && tests/decompress-partial",
    ),
    # Structures that end in arrays of one element, and allocators of its own.
    Recipe(
        "sqlite3",
        "-O1",
        f"{_CONFIGURE_STATIC} --disable-tcl --enable-fts5 && make fuzzcheck",
        "./fuzzcheck -q test/fuzzdata[146].db",
    ),
    # Debian leaves out the documents that runtest needs, so xmllint reads the project's own.
    Recipe(
        "libxml2",
        "-O1",
        f"autoreconf -fi && {_CONFIGURE}"
        " --without-python --without-http --without-ftp --without-lzma"
        ' && make libxml2.la && make CFLAGS="$CFLAGS -O0" testapi testchar testdict xmllint',
        "./testapi -q && ./testchar && ./testdict"
        " && ./xmllint --nonet --noout --html doc/html/*.html"
        " && ./xmllint --nonet --xpath 'count(//function[arg])'"
        " doc/libxml2-api.xml",
    ),
    # The interpreter without its extensions. It points at structures whose first members were never
    # allocated.
    Recipe(
        "perl",
        "-O1",
        './Configure -des -Dcc="$CC" -Doptimize="$CFLAGS" && make lib/Config.pm',
        f"cd t && ln -sf ../miniperl perl && ./perl TEST {_PERL}",
    ),
    # Strides, packed matrices, and indexes that count from 1.
    Recipe(
        "gsl",
        "-O1",
        f"{_CONFIGURE_STATIC}"
        f" && for part in {_GSL_NEEDED} {_GSL_TESTED}; do make -C $part || exit; done",
        f'for part in {_GSL_TESTED}; do make -C $part check CFLAGS="$CFLAGS -O0" VERBOSE=1'
        " || exit; done",
    ),
    # C++ that keeps its graph in vectors, strings and maps.
    Recipe(
        "ninja-build",
        "-O1",
        "cmake -B out && cmake --build out --target ninja_test",
        "cd out && ./ninja_test",
    ),
)
