runtime_sources += \
	preload/intercept/allocation.h \
	preload/intercept/bounds.c \
	preload/intercept/check.c preload/intercept/check.h \
	preload/intercept/clock.c \
	preload/intercept/dlopen.c \
	preload/intercept/exit.c \
	preload/intercept/forks.c preload/intercept/forks.h \
	preload/intercept/intercept.h \
	preload/intercept/jemalloc.c \
	preload/intercept/jumps.c \
	preload/intercept/malloc.c \
	preload/intercept/mmap.c \
	preload/intercept/operators.c \
	preload/intercept/overrun.c preload/intercept/overrun.h \
	preload/intercept/partial.c \
	preload/intercept/sandbox.c \
	preload/intercept/signal_stack.c preload/intercept/signal_stack.h \
	preload/intercept/signals.c preload/intercept/signals.h \
	preload/intercept/thread_locals.c \
	preload/intercept/threads.c \
	preload/intercept/unchecked.c
include preload/intercept/api/local.mk
