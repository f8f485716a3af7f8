bin_rettoken_SOURCES += \
	loader/commands/check/check.c loader/commands/check/check.h \
	loader/commands/check/sieve.c loader/commands/check/sieve.h
