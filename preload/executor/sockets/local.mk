runtime_sources += \
	preload/arch/x86_64/thread_switch.S preload/arch/x86_64/thread_switch.h \
	preload/executor/sockets/address.c \
	preload/executor/sockets/address.h \
	preload/executor/sockets/calls.def \
	preload/executor/sockets/calls.h \
	preload/executor/sockets/channels.c \
	preload/executor/sockets/client.c \
	preload/executor/sockets/client.h \
	preload/executor/sockets/clock.c \
	preload/executor/sockets/clock.h \
	preload/executor/sockets/epoll.c \
	preload/executor/sockets/family.c \
	preload/executor/sockets/family.h \
	preload/executor/sockets/files.c \
	preload/executor/sockets/files.h \
	preload/executor/sockets/futex.c \
	preload/executor/sockets/helpers.c \
	preload/executor/sockets/helpers.h \
	preload/executor/sockets/idle.c \
	preload/executor/sockets/idle.h \
	preload/executor/sockets/network.c \
	preload/executor/sockets/network.h \
	preload/executor/sockets/poll.c \
	preload/executor/sockets/process_calls.c \
	preload/executor/sockets/socket_options.c \
	preload/executor/sockets/socket_paths.c \
	preload/executor/sockets/sockets.c \
	preload/executor/sockets/sockets.h \
	preload/executor/sockets/thread_calls.c \
	preload/executor/sockets/threads.c \
	preload/executor/sockets/threads.h \
	preload/executor/sockets/timers.c \
	preload/executor/sockets/transfer.c \
	preload/executor/sockets/waits.c
