bin_PROGRAMS += bin/rettoken

loader_cppflags = -I$(top_srcdir)/loader $(AM_CPPFLAGS) -DLIBDIR='"$(libdir)"' \
  -DLIBDIR_FROM_BINDIR="\"$$(realpath -m --relative-to='$(bindir)' '$(libdir)')\""
loader_common = loader/util/util.c loader/util/util.h loader/util/escape.c loader/util/escape.h

bin_rettoken_SOURCES = loader/main.c $(common_sources) $(perf_sources)
include loader/campaign/local.mk
include loader/commands/check/local.mk
include loader/commands/corpus/local.mk
include loader/commands/cover/local.mk
include loader/commands/doctor/local.mk
include loader/commands/fuzz/local.mk
include loader/commands/run/local.mk
include loader/commands/triage/local.mk
include loader/elf/local.mk
include loader/engines/afl/local.mk
include loader/engines/libfuzzer/local.mk
include loader/findings/local.mk
include loader/lines/local.mk
include loader/options/local.mk
include loader/replay/local.mk
include loader/rewrite/local.mk
include loader/target/local.mk
include loader/util/local.mk
bin_rettoken_CPPFLAGS = $(loader_cppflags) -DTARGET_CC='"$(TARGET_CC)"' \
  -DTARGET_CXX='"$(TARGET_CXX)"'
# The archive libsupc++ gives the demangler without the rest of the C++ library.
bin_rettoken_LDADD = -lZydis -lelf -lexpat $(findings_libs) $(BACKTRACE_ARCHIVE) -lsupc++

completiondir = $(datadir)/bash-completion/completions
completion_DATA = share/bash-completion/completions/rettoken
CLEANFILES += $(completion_DATA)
EXTRA_DIST += loader/completion/rettoken.in

# The template's first line is for the linter; the installed file is sourced, not executed.
share/bash-completion/completions/rettoken: loader/completion/rettoken.in man/print-options
	$(AM_V_GEN)$(MKDIR_P) $(@D) && modes=$$(man/print-options variants) && \
	sed -e 1d -e "s/@VARIANT_MODES@/$$modes/" $< >$@

# These have configure's paths compiled in.
$(bin_rettoken_OBJECTS): Makefile

include loader/wrappers/local.mk
