bin_rettoken_SOURCES += \
	loader/commands/fuzz/choices.c loader/commands/fuzz/choices.h \
	loader/commands/fuzz/command.c loader/commands/fuzz/command.h \
	loader/commands/fuzz/engines.c loader/commands/fuzz/engines.h \
	loader/commands/fuzz/folder.c loader/commands/fuzz/folder.h \
	loader/commands/fuzz/fuzz.c loader/commands/fuzz/fuzz.h \
	loader/commands/fuzz/ignore.c loader/commands/fuzz/ignore.h \
	loader/commands/fuzz/memory_limit.c loader/commands/fuzz/memory_limit.h
