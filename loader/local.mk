bin_PROGRAMS += bin/rettoken bin/rettoken-gcc bin/rettoken-g++

loader_cppflags = -I$(top_srcdir)/loader $(AM_CPPFLAGS) -DLIBDIR='"$(libdir)"' \
  -DLIBDIR_FROM_BINDIR="\"$$(realpath -m --relative-to='$(bindir)' '$(libdir)')\""
loader_common = loader/common.c loader/common.h loader/escape.c loader/escape.h
wrapper_sources = loader/wrapper.c loader/arguments.c loader/arguments.h \
  loader/clang_flags.c loader/clang_flags.h loader/sanitizers.c loader/sanitizers.h \
  $(loader_common)

software_sources = \
  loader/trace/assembler.c loader/trace/assembler.h loader/trace/buffer.c loader/trace/buffer.h \
  loader/trace/code.c loader/trace/code.h loader/trace/compares.c loader/trace/compares.h \
  loader/trace/copy.c loader/trace/copy.h loader/trace/counters.c loader/trace/decode.c \
  loader/trace/decode.h loader/trace/discover.c loader/trace/elf_file.c loader/trace/elf_file.h \
  loader/trace/entries.c loader/trace/frames.c loader/trace/frames.h loader/trace/software.c \
  loader/trace/software.h loader/trace/survey.c

bin_rettoken_SOURCES = loader/main.c loader/run.c loader/run.h loader/run-options.def \
  loader/settings.c loader/settings.h loader/target.c loader/target.h loader/marker.S \
  loader/sections.c loader/sections.h loader/variants.c loader/variants.h \
  $(common_sources) $(loader_common)
bin_rettoken_SOURCES += \
  loader/afl_options.c loader/afl_options.h loader/allocator.c loader/allocator.h \
  loader/messages.c loader/messages.h \
  loader/arguments.c loader/arguments.h loader/child.c loader/child.h loader/cmdline.c \
  loader/cmdline.h loader/environment.c loader/environment.h loader/files.c loader/files.h \
  loader/folders.c loader/folders.h loader/image.c loader/image.h loader/machine.c \
  loader/machine.h loader/progress.c loader/progress.h loader/syntax.c loader/syntax.h \
  loader/doctor/build.c loader/doctor/checks.h loader/doctor/doctor.c loader/doctor/doctor.h \
  loader/doctor/system.c loader/doctor/tools.c loader/doctor/trial.c \
  loader/fuzz/campaign.c loader/fuzz/campaign.h loader/fuzz/fuzz.c loader/fuzz/fuzz.h \
  loader/fuzz/preflight.c loader/fuzz/preflight.h loader/fuzz/status.c \
  loader/libraries.c loader/libraries.h $(software_sources) \
  loader/trace/plan.c loader/trace/plan.h \
  loader/triage/bugs.c loader/triage/bugs.h loader/triage/inputs.c loader/triage/inputs.h \
  loader/triage/json.c loader/triage/json.h loader/triage/minimize.c loader/triage/minimize.h \
  loader/triage/print.c loader/triage/print.h loader/triage/recipe.c loader/triage/recipe.h \
  loader/triage/recover.c loader/triage/replay.c loader/triage/replay.h loader/triage/report.c \
  loader/triage/report.h loader/triage/results.c loader/triage/results.h loader/triage/sarif.c \
  loader/triage/build.c loader/triage/build.h \
  loader/triage/kept.c loader/triage/kept.h loader/triage/probe.c loader/triage/probe.h \
  loader/triage/symbolize.c loader/triage/symbolize.h loader/triage/touch.c loader/triage/touch.h \
  loader/triage/signature.c loader/triage/signature.h loader/triage/triage.c \
  loader/triage/triage.h
bin_rettoken_SOURCES += \
  loader/confirm/batch.c loader/confirm/batch.h loader/confirm/cases.c loader/confirm/cases.h \
  loader/confirm/feed.c loader/confirm/feed.h loader/confirm/memcheck.c loader/confirm/memcheck.h \
  loader/confirm/single.c loader/confirm/single.h loader/confirm/suspects.c \
  loader/confirm/suspects.h loader/confirm/transcript.c loader/confirm/transcript.h \
  loader/confirm/uses.c loader/confirm/uses.h loader/confirm/verdicts.c loader/confirm/verdicts.h \
  loader/hash.h
bin_rettoken_SOURCES += loader/hardware.c loader/hardware.h loader/doctor/tracing.c \
  $(perf_sources)
bin_rettoken_CPPFLAGS = $(loader_cppflags) -DTARGET_CC='"$(TARGET_CC)"' \
  -DTARGET_CXX='"$(TARGET_CXX)"'
# The archive libsupc++ gives the demangler without the rest of the C++ library.
bin_rettoken_LDADD = -lZydis $(BACKTRACE_ARCHIVE) -lsupc++
bin_rettoken_gcc_SOURCES = $(wrapper_sources)
bin_rettoken_gcc_CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CC)"'
bin_rettoken_g___SOURCES = $(wrapper_sources)
bin_rettoken_g___CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CXX)"'

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = loader/completion/rettoken

# These have configure's paths compiled in.
$(bin_rettoken_OBJECTS) $(bin_rettoken_gcc_OBJECTS) $(bin_rettoken_g___OBJECTS): Makefile

# What the wrappers hand to GCC. The header has a folder to itself, so that putting it on the
# search path shows a build nothing else of the prefix.
wrapperdir = $(pkglibdir)
wrapper_DATA = lib/rettoken/link.specs lib/rettoken/fuzzer.specs lib/rettoken/marker.o \
  lib/rettoken/link-stub.so
wrapperincludedir = $(pkglibdir)/include
wrapperinclude_DATA = lib/rettoken/include/rettoken.h
CLEANFILES += $(wrapper_DATA) $(wrapperinclude_DATA)
EXTRA_DIST += loader/link.specs loader/fuzzer.specs loader/link-stub.awk

lib/rettoken/%.specs: loader/%.specs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/include/rettoken.h: include/rettoken.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/marker.o: loader/marker.S
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CCAS) -c $< -o $@
lib/rettoken/link-stub.so: lib/libminshadow.so loader/link-stub.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && symbols=$$("$$($(CC) -print-prog-name=nm)" -D lib/libminshadow.so) && \
	echo "$$symbols" | $(AWK) -f $(srcdir)/loader/link-stub.awk | \
	$(CC) -shared -nostdlib -s -Wl,-soname,libminshadow.so -x assembler - -o $@
