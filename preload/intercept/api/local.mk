runtime_sources += \
	preload/intercept/api/hooks.c \
	preload/intercept/api/manual_poison.c \
	preload/intercept/api/sanitizer.c \
	preload/intercept/api/symbolize.c
