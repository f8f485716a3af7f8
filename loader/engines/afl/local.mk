bin_rettoken_SOURCES += \
	loader/engines/afl/client.c loader/engines/afl/client.h \
	loader/engines/afl/cmplog_choice.c loader/engines/afl/cmplog_choice.h \
	loader/engines/afl/descriptors.h \
	loader/engines/afl/dictionary.c loader/engines/afl/dictionary.h \
	loader/engines/afl/figures.c \
	loader/engines/afl/folders.c loader/engines/afl/folders.h \
	loader/engines/afl/instance.c loader/engines/afl/instance.h \
	loader/engines/afl/marker.S \
	loader/engines/afl/options.c loader/engines/afl/options.h \
	loader/engines/afl/plan.c loader/engines/afl/plan.h \
	loader/engines/afl/preflight.c loader/engines/afl/preflight.h \
	loader/engines/afl/recover.c loader/engines/afl/recover.h \
	loader/engines/afl/tmin.c loader/engines/afl/tmin.h \
	loader/engines/afl/tools.c loader/engines/afl/tools.h \
	loader/engines/afl/variables.c loader/engines/afl/variables.h
