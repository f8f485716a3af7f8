bin_PROGRAMS += bin/rettoken bin/rettoken-gcc bin/rettoken-g++

loader_cppflags = -I$(top_srcdir)/loader $(AM_CPPFLAGS) -DLIBDIR='"$(libdir)"' \
  -DLIBDIR_FROM_BINDIR="\"$$(realpath -m --relative-to='$(bindir)' '$(libdir)')\""
loader_common = loader/util/util.c loader/util/util.h loader/util/escape.c loader/util/escape.h
wrapper_sources = loader/wrappers/wrapper.c loader/wrappers/clang_flags.c \
  loader/wrappers/clang_flags.h loader/wrappers/sanitizers.c loader/wrappers/sanitizers.h \
  loader/util/arguments.c loader/util/mode_names.c $(loader_common)

bin_rettoken_SOURCES = loader/main.c $(common_sources) $(perf_sources)
bin_rettoken_SOURCES += loader/commands/doctor/build.c loader/commands/doctor/checks.h \
  loader/commands/doctor/doctor.c loader/commands/doctor/doctor.h loader/commands/doctor/system.c \
  loader/commands/doctor/tools.c loader/commands/doctor/tracing.c loader/commands/doctor/trial.c
bin_rettoken_SOURCES += loader/commands/fuzz/fuzz.c loader/commands/fuzz/fuzz.h
bin_rettoken_SOURCES += loader/commands/run/confirm.c loader/commands/run/confirm.h \
  loader/commands/run/run.c loader/commands/run/run.h loader/commands/run/stdin_tee.c \
  loader/commands/run/stdin_tee.h
bin_rettoken_SOURCES += loader/commands/triage/build.c loader/commands/triage/build.h \
  loader/commands/triage/confirm.c loader/commands/triage/confirm.h \
  loader/commands/triage/grouping.c loader/commands/triage/grouping.h \
  loader/commands/triage/inputs.c loader/commands/triage/inputs.h loader/commands/triage/kept.c \
  loader/commands/triage/kept.h loader/commands/triage/results.c loader/commands/triage/results.h \
  loader/commands/triage/triage.c loader/commands/triage/triage.h
bin_rettoken_SOURCES += loader/elf/binary.c loader/elf/binary.h loader/elf/eh_frame.c \
  loader/elf/eh_frame.h loader/elf/file.c loader/elf/file.h loader/elf/libraries.c \
  loader/elf/libraries.h loader/elf/sections.c loader/elf/sections.h loader/elf/segments.c \
  loader/elf/segments.h loader/elf/system_libraries.c loader/elf/system_libraries.h
bin_rettoken_SOURCES += loader/engines/afl/campaign.c loader/engines/afl/campaign.h \
  loader/engines/afl/client.c loader/engines/afl/client.h loader/engines/afl/folders.c \
  loader/engines/afl/folders.h loader/engines/afl/marker.S loader/engines/afl/options.c \
  loader/engines/afl/options.h loader/engines/afl/plan.c loader/engines/afl/plan.h \
  loader/engines/afl/preflight.c loader/engines/afl/preflight.h loader/engines/afl/descriptors.h \
  loader/engines/afl/recover.c loader/engines/afl/recover.h loader/engines/afl/status.c \
  loader/engines/afl/tmin.c loader/engines/afl/tmin.h loader/engines/afl/tools.c \
  loader/engines/afl/tools.h loader/engines/afl/variables.c loader/engines/afl/variables.h
bin_rettoken_SOURCES += loader/findings/bugs.c loader/findings/bugs.h loader/findings/print.c \
  loader/findings/print.h loader/findings/report.c loader/findings/report.h \
  loader/findings/sarif.c loader/findings/signature.c loader/findings/signature.h \
  loader/findings/suspect_inputs.c loader/findings/suspect_inputs.h loader/findings/suspects.c \
  loader/findings/suspects.h loader/findings/symbolize.c loader/findings/symbolize.h \
  loader/findings/uninit_errors.c loader/findings/uninit_errors.h
bin_rettoken_SOURCES += loader/options/cmdline.c loader/options/cmdline.h \
  loader/options/run-options.def loader/options/settings.c loader/options/settings.h \
  loader/options/syntax.c loader/options/syntax.h
bin_rettoken_SOURCES += loader/replay/fills.c loader/replay/fills.h loader/replay/input_watch.c \
  loader/replay/input_watch.h loader/replay/memcheck.c loader/replay/memcheck.h \
  loader/replay/memcheck_output.c loader/replay/memcheck_output.h loader/replay/replay.c \
  loader/replay/replay.h loader/replay/smoke_test.c loader/replay/smoke_test.h \
  loader/replay/verdict_cache.c loader/replay/verdict_cache.h
bin_rettoken_SOURCES += loader/rewrite/assembler.c loader/rewrite/assembler.h \
  loader/rewrite/code.c loader/rewrite/code.h loader/rewrite/compares.c loader/rewrite/compares.h \
  loader/rewrite/copy.c loader/rewrite/copy.h loader/rewrite/counters.c loader/rewrite/decode.c \
  loader/rewrite/decode.h loader/rewrite/entries.c loader/rewrite/software.c \
  loader/rewrite/software.h loader/rewrite/sweep.c loader/rewrite/traverse.c
bin_rettoken_SOURCES += loader/target/allocator.c loader/target/allocator.h \
  loader/target/environment.c loader/target/environment.h loader/target/hardware.c \
  loader/target/hardware.h loader/target/invocation.c loader/target/invocation.h \
  loader/target/messages.c loader/target/messages.h loader/target/plan.c loader/target/plan.h \
  loader/target/run_options.c loader/target/run_options.h loader/target/target.c \
  loader/target/target.h loader/target/variants.c loader/target/variants.h
bin_rettoken_SOURCES += loader/util/arguments.c loader/util/arguments.h loader/util/buffer.c \
  loader/util/buffer.h loader/util/child.c loader/util/child.h loader/util/engine.h \
  loader/util/escape.c loader/util/escape.h loader/util/files.c loader/util/files.h \
  loader/util/hash.h loader/util/json.c loader/util/json.h loader/util/machine.c \
  loader/util/machine.h loader/util/mode_names.c loader/util/mode_names.h loader/util/progress.c \
  loader/util/progress.h loader/util/util.c loader/util/util.h loader/util/xml.c loader/util/xml.h
bin_rettoken_CPPFLAGS = $(loader_cppflags) -DTARGET_CC='"$(TARGET_CC)"' \
  -DTARGET_CXX='"$(TARGET_CXX)"'
# The archive libsupc++ gives the demangler without the rest of the C++ library.
bin_rettoken_LDADD = -lZydis -lelf -lexpat $(BACKTRACE_ARCHIVE) -lsupc++
bin_rettoken_gcc_SOURCES = $(wrapper_sources)
bin_rettoken_gcc_CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CC)"'
bin_rettoken_g___SOURCES = $(wrapper_sources)
bin_rettoken_g___CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CXX)"'

completiondir = $(datadir)/bash-completion/completions
completion_DATA = share/bash-completion/completions/rettoken
CLEANFILES += $(completion_DATA)
EXTRA_DIST += loader/completion/rettoken.in

# The template's first line is for the linter; the installed file is sourced, not executed.
share/bash-completion/completions/rettoken: loader/completion/rettoken.in man/print-options
	$(AM_V_GEN)$(MKDIR_P) $(@D) && modes=$$(man/print-options variants) && \
	sed -e 1d -e "s/@VARIANT_MODES@/$$modes/" $< >$@

# These have configure's paths compiled in.
$(bin_rettoken_OBJECTS) $(bin_rettoken_gcc_OBJECTS) $(bin_rettoken_g___OBJECTS): Makefile

# What the wrappers hand to GCC. The header has a folder to itself, so that putting it on the
# search path shows a build nothing else of the prefix.
wrapperdir = $(pkglibdir)
wrapper_DATA = lib/rettoken/link.specs lib/rettoken/fuzzer.specs lib/rettoken/marker.o \
  lib/rettoken/link-stub.so lib/rettoken/operators.a
wrapperincludedir = $(pkglibdir)/include
wrapperinclude_DATA = lib/rettoken/include/rettoken.h
CLEANFILES += $(wrapper_DATA) $(wrapperinclude_DATA)
EXTRA_DIST += loader/wrappers/link.specs loader/wrappers/fuzzer.specs loader/wrappers/link-stub.awk \
  loader/wrappers/operators.cc

lib/rettoken/%.specs: loader/wrappers/%.specs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/include/rettoken.h: include/rettoken.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/marker.o: loader/engines/afl/marker.S
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CCAS) -c $< -o $@
lib/rettoken/operators.a: loader/wrappers/operators.cc include/operators.def include/rettoken-abi.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $@ && \
	$(TARGET_CXX) -I$(srcdir)/include $(AM_CXXFLAGS) -O2 -fPIC -c $< -o $(@D)/operators.o && \
	$(AR) crD $@ $(@D)/operators.o && rm $(@D)/operators.o
lib/rettoken/link-stub.so: lib/libminshadow.so loader/wrappers/link-stub.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && symbols=$$("$$($(CC) -print-prog-name=nm)" -D lib/libminshadow.so) && \
	echo "$$symbols" | $(AWK) -f $(srcdir)/loader/wrappers/link-stub.awk | \
	$(CC) -shared -nostdlib -s -Wl,-soname,libminshadow.so -x assembler - -o $@
