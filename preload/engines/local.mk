core_sources += \
	preload/engines/list.c \
	preload/engines/afl/afl.c preload/engines/afl/afl.h \
	preload/engines/afl/cmplog.c preload/engines/afl/cmplog.h \
	preload/engines/afl/futex.c preload/engines/afl/futex.h \
	preload/engines/afl/memory.c preload/engines/afl/memory.h \
	preload/engines/afl/protocol.c preload/engines/afl/protocol.h
