runtime_sources += \
	preload/executor/sockets/sockets.c preload/executor/sockets/sockets.h
