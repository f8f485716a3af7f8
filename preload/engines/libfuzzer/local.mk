core_sources += \
	preload/engines/libfuzzer/choice.c preload/engines/libfuzzer/choice.h
runtime_sources += \
	preload/engines/libfuzzer/input.c preload/engines/libfuzzer/input.h \
	preload/engines/libfuzzer/interface.c \
	preload/engines/libfuzzer/start.c preload/engines/libfuzzer/start.h

if HAVE_LIBFUZZER
solib_PROGRAMS += lib/librettoken-libfuzzer.so
endif
lib_librettoken_libfuzzer_so_SOURCES = \
	preload/arch/x86_64/counter_sites.h \
	preload/arch/x86_64/distinct_callers.S preload/arch/x86_64/distinct_callers.h \
	preload/engines/libfuzzer/library/counters.c preload/engines/libfuzzer/library/counters.h \
	preload/engines/libfuzzer/library/hints.c preload/engines/libfuzzer/library/hints.h \
	preload/engines/libfuzzer/library/host.h \
	preload/engines/libfuzzer/library/imports.c \
	preload/engines/libfuzzer/library/memory.c preload/engines/libfuzzer/library/memory.h \
	preload/engines/libfuzzer/library/run.c \
	preload/engines/libfuzzer/library/signals.c
lib_librettoken_libfuzzer_so_CPPFLAGS = $(runtime_cppflags)
lib_librettoken_libfuzzer_so_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
# Its C++ library is private, since a harness may have another, or none.
lib_librettoken_libfuzzer_so_LDFLAGS = -shared -static-libgcc -Wl,-z,now,--gc-sections \
	-Wl,--exclude-libs,ALL -Wl,-u,LLVMFuzzerRunDriver \
	-Wl,--wrap=memcmp,--wrap=memcpy,--wrap=memmem,--wrap=memmove,--wrap=memset,--wrap=sigaction
lib_librettoken_libfuzzer_so_LDADD = $(LIBFUZZER_ARCHIVE) -l:libstdc++.a -lm
