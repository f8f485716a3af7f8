bin_rettoken_SOURCES += \
	loader/commands/triage/baseline.c loader/commands/triage/baseline.h \
	loader/commands/triage/build.c loader/commands/triage/build.h \
	loader/commands/triage/confirm.c loader/commands/triage/confirm.h \
	loader/commands/triage/grouping.c loader/commands/triage/grouping.h \
	loader/commands/triage/ignoring.c loader/commands/triage/ignoring.h \
	loader/commands/triage/inputs.c loader/commands/triage/inputs.h \
	loader/commands/triage/kept.c loader/commands/triage/kept.h \
	loader/commands/triage/memory.c loader/commands/triage/memory.h \
	loader/commands/triage/replays.c loader/commands/triage/replays.h \
	loader/commands/triage/results.c loader/commands/triage/results.h \
	loader/commands/triage/run.c \
	loader/commands/triage/script.c loader/commands/triage/script.h \
	loader/commands/triage/settings.c loader/commands/triage/settings.h \
	loader/commands/triage/shrink.c loader/commands/triage/shrink.h \
	loader/commands/triage/tally.c loader/commands/triage/tally.h \
	loader/commands/triage/triage.c loader/commands/triage/triage.h
