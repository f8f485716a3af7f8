runtime_sources += \
	preload/arch/x86_64/bytes.h \
	preload/arch/x86_64/ticks.h \
	preload/arch/x86_64/float_state.h \
	preload/arch/x86_64/syscall_entry.c preload/arch/x86_64/syscall_entry.h \
	preload/arch/x86_64/syscall_layout.h \
	preload/arch/x86_64/syscall_sites.c preload/arch/x86_64/syscall_sites.h \
	preload/arch/x86_64/syscall_trampolines.S \
	preload/arch/x86_64/vectors.inc
