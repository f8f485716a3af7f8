runtime_sources += \
	preload/start/idle_options.c preload/start/idle_options.h \
	preload/start/ledger.c preload/start/ledger.h \
	preload/start/start.c \
	preload/start/waiting_parent.c preload/start/waiting_parent.h
include preload/limits/local.mk
