# `make fuzz-parsers` fuzzes rettoken's parsers with rettoken; `make fuzz-parser-NAME` does one.
# What afl-fuzz finds stays in tests/fuzz/NAME.out until the next run.
# `make check` only builds each harness and runs it on its seeds.

FUZZ_SECONDS = 30
fuzzed_parsers = cfi maps options printf report response scanf sections software
fuzzed_parsers += ignore bts lbr ring memcheck
fuzzed_parsers += dictionary ignore_rules libfuzzer_output lines
fuzz_harnesses = $(fuzzed_parsers:%=tests/fuzz/%)
fuzz_runs = $(fuzzed_parsers:%=fuzz-parser-%)
seed_runs = $(fuzzed_parsers:%=check-parser-%)

PHONY += fuzz-parsers $(fuzz_runs) $(seed_runs)
EXTRA_DIST += $(fuzzed_parsers:%=tests/fuzz/%.c) tests/fuzz/harness.h tests/fuzz/run tests/fuzz/seeds
EXTRA_DIST += tests/fuzz/rings.h tests/fuzz/software-seed.cc
CLEANFILES += $(fuzz_harnesses) tests/fuzz/software.seeds/library

tests/fuzz/cfi: preload/base/cfi.c
tests/fuzz/bts: common/perf/bts.c common/perf/ring.c
tests/fuzz/lbr: common/perf/lbr.c common/perf/ring.c
tests/fuzz/ring: common/perf/ring.c
tests/fuzz/ignore: preload/report/lists/ignore.c preload/report/lists/lines.c
tests/fuzz/ignore_rules: loader/findings/ignore_rules.c $(loader_common)
tests/fuzz/ignore_rules: harness_flags = $(loader_cppflags)
tests/fuzz/ignore tests/fuzz/ignore_rules: harness_libraries = -lsupc++
tests/fuzz/lines: $(wildcard $(srcdir)/loader/lines/*.c) loader/util/buffer.c $(loader_common)
tests/fuzz/lines: harness_flags = $(loader_cppflags)
tests/fuzz/maps: preload/base/proc_maps.c
tests/fuzz/options: common/options.c common/text.c
tests/fuzz/printf: preload/intercept/libc/measure.c
report_sources = loader/findings/report.c loader/findings/signature.c \
  loader/elf/system_libraries.c $(loader_common)
tests/fuzz/report: $(report_sources)
tests/fuzz/report: harness_flags = $(loader_cppflags)
tests/fuzz/libfuzzer_output: loader/engines/libfuzzer/output.c $(report_sources)
tests/fuzz/dictionary: loader/engines/afl/dictionary.c loader/util/arguments.c \
  loader/util/files.c $(loader_common)
tests/fuzz/libfuzzer_output tests/fuzz/dictionary: harness_flags = $(loader_cppflags)
tests/fuzz/response: loader/util/arguments.c $(loader_common)
tests/fuzz/response: harness_flags = $(loader_cppflags) -Wl,--wrap=fopen
tests/fuzz/scanf: preload/intercept/libc/scanf_format.c
tests/fuzz/sections: loader/elf/sections.c loader/elf/file.c $(loader_common)
tests/fuzz/sections: harness_flags = $(loader_cppflags) -Wl,--no-as-needed -lelf
tests/fuzz/software: $(wildcard $(srcdir)/loader/rewrite/*.c) loader/elf/segments.c \
  loader/elf/eh_frame.c loader/elf/file.c loader/util/buffer.c $(loader_common)
tests/fuzz/software: harness_flags = $(loader_cppflags) -Wl,--no-as-needed -lZydis -lelf
tests/fuzz/memcheck: loader/replay/memcheck_output.c loader/findings/uninit_errors.c \
  loader/findings/suspects.c loader/util/xml.c loader/util/buffer.c $(report_sources)
tests/fuzz/memcheck: harness_flags = $(loader_cppflags) -Wl,--no-as-needed -lexpat

# libcore.a supplies, uninstrumented, what else a parser's file refers to. Depending on `all`
# builds a harness afresh each time, with the plugin of the moment.
$(fuzz_harnesses): tests/fuzz/%: tests/fuzz/%.c all
	$(AM_V_GEN)$(MKDIR_P) $(@D) && bin/rettoken-gcc -fsanitize=fuzzer -O2 -g $(DEFS) \
	  $(harness_flags) $(AM_CPPFLAGS) $(AM_CFLAGS) $(filter %.c,$^) preload/libcore.a \
	  $(harness_libraries) -o $@

# Padding to real page boundaries would be most of the file.
tests/fuzz/software.seeds/library: tests/fuzz/software-seed.cc
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(TARGET_CXX) -O2 -fPIC -shared -nostdlib -s \
	  -Wl,-z,max-page-size=16,-z,norelro,-z,noseparate-code,--build-id=none $< -o $@

fuzz_seeds = $(srcdir)/tests/fuzz/seeds/$*
fuzz-parser-software check-parser-software: fuzz_seeds = tests/fuzz/software.seeds
fuzz-parser-software check-parser-software: tests/fuzz/software.seeds/library

check-local: $(seed_runs)
$(seed_runs): check-parser-%: tests/fuzz/%
	$(AM_V_at)$< $(fuzz_seeds)

fuzz-parsers: $(fuzz_runs)
$(fuzz_runs): fuzz-parser-%: tests/fuzz/%
	$(AM_V_at)AFL_FUZZ='$(AFL_FUZZ)' $(srcdir)/tests/fuzz/run $< $(fuzz_seeds) $(FUZZ_SECONDS)

clean-local: clean-fuzz-findings
PHONY += clean-fuzz-findings
clean-fuzz-findings:
	rm -rf $(fuzz_harnesses:%=%.out)
