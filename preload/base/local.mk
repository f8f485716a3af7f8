core_sources += \
	preload/base/campaign.c preload/base/campaign.h \
	preload/base/cfi.c preload/base/cfi.h \
	preload/base/engine.h \
	preload/base/hits.h \
	preload/base/lock.h \
	preload/base/message.c preload/base/message.h \
	preload/base/mode.c preload/base/mode.h \
	preload/base/proc_maps.c preload/base/proc_maps.h \
	preload/base/process.c preload/base/process.h \
	preload/base/real.c preload/base/real.h \
	preload/base/segments.c preload/base/segments.h \
	preload/base/signal_action.h \
	preload/base/sys.c preload/base/sys.h \
	preload/base/thread.c preload/base/thread.h \
	preload/base/unwind.c preload/base/unwind.h \
	preload/base/watchdog.c preload/base/watchdog.h \
	preload/base/window.c preload/base/window.h \
	preload/base/zone.c preload/base/zone.h
