"""How each benchmark program is configured and compiled.

`configure` runs once, with the system's gcc, so that every toolchain compiles the same code and a
rebuild repeats none of it. `compile` runs in a fresh copy of the result and leaves `./program`.
Both are shell scripts; $SOURCES holds the Debian trees, $DATA this package's own files.
"""

from dataclasses import dataclass, field, replace

from bench.programs.plants import PLANTS, planting_script


@dataclass(frozen=True)
class Recipe:
    compile: str
    configure: str = ""
    packages: tuple[str, ...] = ()
    patched: bool = True  # If not, the packages are in $SOURCES/upstream, without Debian's fixes.
    data: tuple[str, ...] = ()  # The files of $DATA that it reads.
    base: str | None = None  # A recipe whose objects it links, found at ../BASE.
    tools: dict[str, str] = field(default_factory=dict)  # Command to Debian package.


# Lua seeds its hashes and its sort from the clock, which would read as unstable coverage.
_LUA_CONFIGURE = """
    cp "$SOURCES"/lua5.4/src/*.[ch] .
    rm luac.c
    cat > lua5.4-deb-multiarch.h <<END
#define DEB_HOST_MULTIARCH ""
#define luai_makeseed(L) 0
#define l_randomizePivot() 0
END
"""

# Slowest first, so that parallel builds end together.
RECIPES = {
    "readelf": Recipe(
        packages=("binutils",),
        tools={"flex": "flex", "bison": "bison"},
        configure="""
            "$SOURCES"/binutils/configure CFLAGS=-O0 MAKEINFO=true --disable-shared \\
                --disable-{plugins,nls,werror,libctf,gas,ld,gold,gprof,gprofng} \\
                --without-{zstd,debuginfod,msgpack}
            make configure-{libiberty,zlib,libsframe,bfd,binutils}
            make -C bfd bfd.h bfdver.h
        """,
        compile="""
            for library in libiberty zlib libsframe; do
                make -C $library CC="$CC" CFLAGS="$CFLAGS" MAKEINFO=true
            done
            make -C binutils CC="$CC" CFLAGS="$CFLAGS" readelf
            cp binutils/readelf program
        """,
    ),
    "tcpdump": Recipe(
        packages=("libpcap", "tcpdump"),
        tools={"flex": "flex", "bison": "bison"},
        configure="""
            cp -a "$SOURCES"/{libpcap,tcpdump} .
            rm -r tcpdump/tests
            cd libpcap
            ./configure CFLAGS=-O0 --with-pcap=null --without-libnl \\
                --disable-{shared,dbus,rdma,bluetooth,usb}
            make libpcap.a pcap-config
            (cd ../tcpdump && ./configure CFLAGS=-O0 --without-{crypto,cap-ng,smi})
            rm *.o libpcap.a
        """,
        compile="""
            make -C libpcap CC="$CC" CCOPT="$CFLAGS" CFLAGS="$CFLAGS" libpcap.a
            make -C tcpdump CC="$CC" CCOPT="$CFLAGS" CFLAGS="$CFLAGS" tcpdump
            cp tcpdump/tcpdump program
        """,
    ),
    "ninja": Recipe(
        packages=("ninja-build",),
        configure="""
            cp "$SOURCES"/ninja-build/src/*.{cc,h} .
            rm *test.cc *_bench.cc *win32.cc *.in.cc browse.cc
            # One unit reads the standard headers once; deps_log.cc's names clash with the rest.
            mv deps_log.cc deps_log.cpp
            printf '#include "%s"\\n' *.cc > rest.cpp
        """,
        compile="$CXX $CFLAGS -DNDEBUG *.cpp -o program",
    ),
    "pngfix": Recipe(
        packages=("zlib", "libpng1.6"),
        configure="""
            cp -a "$SOURCES"/{zlib,libpng1.6} .
            (cd zlib && CFLAGS=-O0 ./configure --static && make libz.a)
            cd libpng1.6
            ./configure --disable-{shared,dependency-tracking} CPPFLAGS=-I../zlib LDFLAGS=-L../zlib
            make pnglibconf.h
            rm ../zlib/*.[oa]
        """,
        compile="""
            make -C zlib CC="$CC" CFLAGS="$CFLAGS" libz.a
            make -C libpng1.6 CC="$CC" CFLAGS="$CFLAGS" pngfix
            cp libpng1.6/pngfix program
        """,
    ),
    "lua": Recipe(
        packages=("lua5.4",),
        data=("lua_sandbox.h", "lua_main.c"),
        configure=_LUA_CONFIGURE + "rm lua.c linit.c liolib.c loslib.c loadlib.c ldblib.c",
        compile="""
            $CC $CFLAGS -DLUA_USE_POSIX -c *.c
            $CC $CFLAGS -I. "$DATA"/lua_main.c *.o -lm -o program
        """,
    ),
    "lua-full": Recipe(
        packages=("lua5.4",),
        configure=_LUA_CONFIGURE,
        compile="$CC $CFLAGS -DLUA_USE_POSIX *.c -lm -o program",
    ),
    "file": Recipe(
        packages=("file",),
        tools={"autoreconf": "autoconf", "automake": "automake", "libtoolize": "libtool"},
        configure="""
            cp -a "$SOURCES"/file/. .
            autoreconf -fi
            ./configure CFLAGS=-O0 --disable-{shared,dependency-tracking} \\
                --disable-{libseccomp,zlib,bzlib,xzlib,zstdlib,lzlib}
            make -C src
            make -C magic
            rm src/*.{o,lo,la} src/file
        """,
        compile="""
            make -C src CC="$CC" CFLAGS="$CFLAGS" file
            cp src/file program
        """,
    ),
    "bzip2": Recipe(
        packages=("bzip2",),
        configure='cp "$SOURCES"/bzip2/*.[ch] .',
        compile="""
            $CC $CFLAGS {blocksort,huffman,crctable,randtable,compress,decompress,bzlib,bzip2}.c \\
                -o program
        """,
    ),
    "jhead": Recipe(
        packages=("jhead",),
        configure='cp "$SOURCES"/jhead/*.[ch] . && rm myglob.c',
        compile="$CC $CFLAGS *.c -lm -o program",
    ),
    "allocate": Recipe(
        data=("allocate.c",), compile='$CC $CFLAGS -pthread "$DATA"/allocate.c -o program'
    ),
    "read-input": Recipe(
        data=("read_input.c",), compile='$CC $CFLAGS "$DATA"/read_input.c -o program'
    ),
    "empty-harness": Recipe(
        data=("empty_harness.c",),
        compile='$CC $CFLAGS -fsanitize=fuzzer "$DATA"/empty_harness.c -o program',
    ),
    "png-harness": Recipe(
        base="pngfix",
        data=("png_harness.c",),
        compile="""
            $CC $CFLAGS -fsanitize=fuzzer -I../pngfix/libpng1.6 "$DATA"/png_harness.c \\
                ../pngfix/libpng1.6/.libs/libpng16.a ../pngfix/zlib/libz.a -lm -o program
        """,
    ),
    "lua-harness": Recipe(
        base="lua",
        data=("lua_sandbox.h", "lua_harness.c"),
        compile="""
            $CC $CFLAGS -fsanitize=fuzzer -I../lua "$DATA"/lua_harness.c ../lua/*.o -lm -o program
        """,
    ),
}

# Projects that bring their own harness and build files. They take OSS-Fuzz's variables. The neutral
# build has no engine, and gets a main that replays files.
_ENGINE = """
    if [ -z "$LIB_FUZZING_ENGINE" ]; then
        gcc -c "$DATA"/replay_main.c
        LIB_FUZZING_ENGINE=$PWD/replay_main.o
        NEUTRAL="$DATA/without-sanitizers"
    fi
"""


def _project(package: str, script: str, configure: str = "", **tools: str) -> Recipe:
    return Recipe(
        packages=(package,),
        tools=tools,
        data=("replay_main.c", "without-sanitizers"),
        configure=f'cp -a "$SOURCES"/{package}/. .{configure}',
        compile=_ENGINE + script,
    )


RECIPES |= {
    "re2": _project(
        "re2",
        """
            make obj/libre2.a
            $CXX $CXXFLAGS -I. -Ire2/fuzzing/compiler-rt/include re2/fuzzing/re2_fuzzer.cc \\
                $LIB_FUZZING_ENGINE obj/libre2.a -pthread -o program
        """,
        # Debian's package leaves the generated tables out.
        configure="""
            PATH=/usr/bin:$PATH make REBUILD_TABLES=1 re2/{{perl,unicode}_groups,unicode_casefold}.cc ||
                { echo install the Debian packages unicode-data and python3-six; exit 1; }
        """,  # noqa: E501
    ),
    "fmt": _project(
        "fmtlib",
        """
            cmake -B out -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_STANDARD=17 -DFMT_{DOC,TEST}=Off \\
                -DFMT_FUZZ=On -DFMT_FUZZ_LINKMAIN=Off -DFMT_FUZZ_LDFLAGS="$LIB_FUZZING_ENGINE"
            cmake --build out --target one-arg-fuzzer
            cp out/bin/one-arg-fuzzer program
        """,
        cmake="cmake",
    ),
    "pugixml": _project(
        "pugixml",
        """
            make out/fuzz_parse BUILD=out CXX="$NEUTRAL $CXX" \\
                CXXFLAGS="$CXXFLAGS $LIB_FUZZING_ENGINE"
            cp out/fuzz_parse program
        """,
    ),
    "lz4": _project(
        "lz4",
        """
            make -C ossfuzz decompress_frame_fuzzer
            cp ossfuzz/decompress_frame_fuzzer program
        """,
    ),
}

# Programs as their authors released them, with the bugs that were found later.
RECIPES |= {
    "tiffcrop": Recipe(
        packages=("tiff",),
        patched=False,
        tools={"autoreconf": "autoconf", "automake": "automake", "libtoolize": "libtool"},
        configure="""
            cp -a "$SOURCES"/upstream/tiff/. .
            autoreconf -fi
            ./configure CFLAGS=-O0 --disable-{shared,dependency-tracking,cxx,docs,tests,contrib} \\
                --disable-{zlib,libdeflate,pixarlog,jpeg,old-jpeg,jbig,lerc,lzma,zstd,webp}
        """,
        compile="""
            make -C port CC="$CC" CFLAGS="$CFLAGS"
            make -C libtiff CC="$CC" CFLAGS="$CFLAGS" libtiff.la
            make -C tools CC="$CC" CFLAGS="$CFLAGS" tiffcrop
            cp tools/tiffcrop program
        """,
    ),
    "audiofile": Recipe(
        packages=("audiofile",),
        patched=False,
        configure="""
            cp -a "$SOURCES"/upstream/audiofile/. .
            ./configure --disable-{shared,dependency-tracking,flac,docs,examples}
        """,
        compile="""
            make -C libaudiofile CC="$CC" CXX="$CXX" CFLAGS="$CFLAGS" \\
                CXXFLAGS="$CFLAGS -std=gnu++98 -fpermissive -w" SUBDIRS="alac modules ." all
            $CC $CFLAGS -DHAVE_CONFIG_H -I. -Ilibaudiofile -c sfcommands/{sfconvert,printinfo}.c
            $CXX $CFLAGS sfconvert.o printinfo.o libaudiofile/.libs/libaudiofile.a -o program
        """,
    ),
    "gif2rgb": Recipe(
        packages=("giflib",),
        patched=False,
        configure='cp "$SOURCES"/upstream/giflib/*.[ch] .',
        compile="""
            $CC $CFLAGS {gif2rgb,getarg,qprintf,quantize,gifalloc,openbsd-reallocarray}.c \\
                {dgif_lib,egif_lib,gif_err,gif_hash}.c -lm -o program
        """,
    ),
    "xls2csv": Recipe(
        packages=("catdoc",),
        patched=False,
        configure="""
            cp -a "$SOURCES"/upstream/catdoc/. .
            ./configure --prefix="$PWD" --disable-wordview --with-output=utf-8
            make -C charsets install
        """,
        compile="""
            make -C src CC="$CC $CFLAGS" xls2csv
            cp src/xls2csv program
        """,
    ),
    "stb-image": Recipe(
        packages=("libstb",),
        patched=False,
        compile="""
            $CC $CFLAGS -fsanitize=fuzzer "$SOURCES"/upstream/libstb/tests/stbi_read_fuzzer.c \\
                -lm -o program
        """,
    ),
    "stb-vorbis": Recipe(
        packages=("libstb",),
        patched=False,
        data=("vorbis_harness.c",),
        compile="""
            $CC $CFLAGS -fsanitize=fuzzer -I"$SOURCES"/upstream/libstb "$DATA"/vorbis_harness.c \\
                -lm -o program
        """,
    ),
}

RECIPES |= {
    f"{name}-planted": replace(
        RECIPES[name],
        configure=f"({RECIPES[name].configure}){planting_script(name)}",
        compile=f'CFLAGS+=" -include $DATA/planted.h"{RECIPES[name].compile}',
        data=(*RECIPES[name].data, "planted.h"),
    )
    for name in PLANTS
}
