bin_rettoken_SOURCES += \
	loader/commands/triage/build.c loader/commands/triage/build.h \
	loader/commands/triage/confirm.c loader/commands/triage/confirm.h \
	loader/commands/triage/grouping.c loader/commands/triage/grouping.h \
	loader/commands/triage/inputs.c loader/commands/triage/inputs.h \
	loader/commands/triage/kept.c loader/commands/triage/kept.h \
	loader/commands/triage/results.c loader/commands/triage/results.h \
	loader/commands/triage/triage.c loader/commands/triage/triage.h
