runtime_sources += \
	preload/coverage/dictionary.c preload/coverage/dictionary.h \
	preload/coverage/map.c preload/coverage/map.h
