bin_rettoken_SOURCES += \
	loader/commands/fuzz/fuzz.c loader/commands/fuzz/fuzz.h
