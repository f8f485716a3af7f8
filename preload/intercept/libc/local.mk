libc_interceptor_sources = \
	preload/intercept/libc/compare.c \
	preload/intercept/libc/format.h \
	preload/intercept/libc/iovec.c \
	preload/intercept/libc/iovec.h \
	preload/intercept/libc/locks.c \
	preload/intercept/libc/measure.c \
	preload/intercept/libc/measure.h \
	preload/intercept/libc/memory.c \
	preload/intercept/libc/multibyte.c \
	preload/intercept/libc/numbers.c \
	preload/intercept/libc/printf.c \
	preload/intercept/libc/printf_format.c \
	preload/intercept/libc/printf_format.h \
	preload/intercept/libc/ranges.h \
	preload/intercept/libc/scanf.c \
	preload/intercept/libc/scanf_format.c \
	preload/intercept/libc/scanf_format.h \
	preload/intercept/libc/sockets.c \
	preload/intercept/libc/sockets.h \
	preload/intercept/libc/split.c \
	preload/intercept/libc/streams.c \
	preload/intercept/libc/syscall.c \
	preload/intercept/libc/syscall.def \
	preload/intercept/libc/table.c \
	preload/intercept/libc/table.def
