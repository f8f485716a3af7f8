# The build tree mirrors the installed one: programs in bin/, what they load in lib/.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_srcdir)/include -I$(top_srcdir)/preload
AM_CFLAGS = -std=gnu11 $(WARNING_FLAGS)
AM_CXXFLAGS = $(WARNING_FLAGS)
ARFLAGS = cr
export PYTHON
AM_DISTCHECK_CONFIGURE_FLAGS = TARGET_CC='$(TARGET_CC)' TARGET_CXX='$(TARGET_CXX)'

# Shared objects are linked as programs, so there is no need for libtool.
solibdir = $(libdir)

bin_PROGRAMS =
solib_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LIBRARIES =
noinst_LIBRARIES =
check_LIBRARIES =
noinst_DATA =
check_DATA =
check_SCRIPTS =
include_HEADERS = include/rettoken.h
noinst_HEADERS = include/modes.def include/modes.h include/options.def
BUILT_SOURCES =
TESTS =
CLEANFILES =
DISTCLEANFILES =
EXTRA_DIST = LICENSE README.md docs \
  $(shell find $(addprefix $(srcdir)/,common gcc-plugin include loader preload) -name README.md)
PHONY =

include common/local.mk
include gcc-plugin/local.mk
include preload/local.mk
include loader/local.mk
include man/local.mk
include examples/local.mk
include scripts/lint.mk
include scripts/package.mk
include scripts/systems.mk
include tests/local.mk
include bench/local.mk
include conformance/local.mk

# Named through a variable, so that Automake still writes its own rule for the target.
first_check_step = check-am
$(first_check_step): have-test-tools
have-test-tools:
	@test -z '$(MISSING_TEST_PACKAGES)' || { \
	  echo 'The tests need these Debian packages: $(MISSING_TEST_PACKAGES)'; \
	  echo 'Install them and run configure again, or run scripts/test, which does both.'; \
	  exit 1; } >&2

.PHONY: $(PHONY) have-test-tools
