bin_rettoken_SOURCES += \
	loader/rewrite/assembler.c loader/rewrite/assembler.h \
	loader/rewrite/code.c loader/rewrite/code.h \
	loader/rewrite/compares.c loader/rewrite/compares.h \
	loader/rewrite/copy.c loader/rewrite/copy.h \
	loader/rewrite/counters.c \
	loader/rewrite/decode.c loader/rewrite/decode.h \
	loader/rewrite/entries.c \
	loader/rewrite/software.c loader/rewrite/software.h \
	loader/rewrite/sweep.c \
	loader/rewrite/traverse.c
