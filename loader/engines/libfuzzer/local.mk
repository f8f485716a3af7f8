bin_rettoken_SOURCES += \
	loader/engines/libfuzzer/corpus.c loader/engines/libfuzzer/corpus.h \
	loader/engines/libfuzzer/findings.c loader/engines/libfuzzer/findings.h \
	loader/engines/libfuzzer/program.c loader/engines/libfuzzer/program.h \
	loader/engines/libfuzzer/instance.c loader/engines/libfuzzer/instance.h \
	loader/engines/libfuzzer/output.c loader/engines/libfuzzer/output.h \
	loader/engines/libfuzzer/plan.c loader/engines/libfuzzer/plan.h \
	loader/engines/libfuzzer/tally.c loader/engines/libfuzzer/tally.h
