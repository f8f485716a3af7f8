runtime_sources += \
	preload/poison/shadow_entries/entries.c
