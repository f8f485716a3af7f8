runtime_sources += \
	preload/intercept/api/manual_poison.c \
	preload/intercept/api/sanitizer.c
