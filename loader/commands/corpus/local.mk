bin_rettoken_SOURCES += \
	loader/commands/corpus/command.c loader/commands/corpus/command.h \
	loader/commands/corpus/corpus.c loader/commands/corpus/corpus.h \
	loader/commands/corpus/runs.c loader/commands/corpus/runs.h \
	loader/util/shared_memory.h
