bin_rettoken_SOURCES += \
	loader/commands/run/confirm.c loader/commands/run/confirm.h \
	loader/commands/run/run.c loader/commands/run/run.h \
	loader/commands/run/stdin_tee.c loader/commands/run/stdin_tee.h
