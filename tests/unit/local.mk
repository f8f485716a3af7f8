# The unit tests, plain and under Memcheck. For some suites only: tests/unit/unit poison maps

check_PROGRAMS += tests/unit/unit
tests_unit_unit_SOURCES = \
	tests/unit/choice.c \
	tests/unit/formats.c \
	tests/unit/heap.c \
	tests/unit/main.c \
	tests/unit/maps.c \
	tests/unit/model.c \
	tests/unit/options.c \
	tests/unit/poison.c \
	tests/unit/poison_maps.c \
	tests/unit/policy.c \
	tests/unit/text.c \
	tests/unit/unit.h \
	preload/intercept/libc/measure.c \
	preload/intercept/libc/printf_format.c \
	preload/intercept/libc/scanf_format.c \
	preload/switching/choice.c \
	preload/executor/policy.c
nodist_tests_unit_unit_SOURCES = $(mode_sources)
# Of each mode only the costs are tested. The linker drops the code that starts it, which may need
# the whole runtime.
tests_unit_unit_LDFLAGS = -Wl,--gc-sections
tests_unit_unit_CFLAGS = $(AM_CFLAGS) -ffunction-sections -fdata-sections \
	-fno-strict-aliasing $(CUNIT_CFLAGS)
tests_unit_unit_DEPENDENCIES = preload/libcore.a preload/libjemalloc.a
# jemalloc calls back into the core.
tests_unit_unit_LDADD = $(tests_unit_unit_DEPENDENCIES) preload/libcore.a $(CUNIT_LIBS)

dist_check_SCRIPTS = tests/unit/memcheck
TESTS += tests/unit/unit tests/unit/memcheck
AM_TESTS_ENVIRONMENT = export VALGRIND='$(VALGRIND)';
