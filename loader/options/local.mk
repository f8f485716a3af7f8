# The manuals are made from these too.
syntax_sources = \
	loader/options/corpus_syntax.c loader/options/corpus_syntax.h \
	loader/options/doctor_syntax.c loader/options/doctor_syntax.h \
	loader/options/fuzz_syntax.c loader/options/fuzz_syntax.h \
	loader/options/triage_syntax.c loader/options/triage_syntax.h \
	loader/options/syntax.h

bin_rettoken_SOURCES += \
	loader/options/cmdline.c loader/options/cmdline.h \
	loader/options/run-options.def \
	loader/options/settings.c loader/options/settings.h \
	$(syntax_sources)
