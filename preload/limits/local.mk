runtime_sources += \
	preload/limits/memory.c preload/limits/memory.h \
	preload/limits/spin.c preload/limits/spin.h \
	preload/limits/tasks.c preload/limits/tasks.h \
	preload/limits/timeout.c preload/limits/timeout.h
