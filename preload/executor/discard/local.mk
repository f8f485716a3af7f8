runtime_sources += \
	preload/executor/discard/discard.c preload/executor/discard/discard.h
