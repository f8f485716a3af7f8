core_sources += \
	preload/arch/x86_64/bytes.h \
	preload/arch/x86_64/cpu.c preload/arch/x86_64/cpu.h \
	preload/arch/x86_64/frames.h \
	preload/arch/x86_64/ticks.h \
	preload/arch/x86_64/token_vectors.h
runtime_sources += \
	preload/arch/x86_64/clean_range.S preload/arch/x86_64/clean_range.h \
	preload/arch/x86_64/comparison_entry.S \
	preload/arch/x86_64/comparison_site.c preload/arch/x86_64/comparison_site.h \
	preload/arch/x86_64/context.h \
	preload/arch/x86_64/displacement.h \
	preload/arch/x86_64/function_mark.h \
	preload/arch/x86_64/higher_stack.S preload/arch/x86_64/higher_stack.h \
	preload/arch/x86_64/inline_check.c preload/arch/x86_64/inline_check.h \
	preload/arch/x86_64/page_copy.h \
	preload/arch/x86_64/probe.S preload/arch/x86_64/probe.h \
	preload/arch/x86_64/return_marks.S preload/arch/x86_64/return_marks.h \
	preload/arch/x86_64/slow_path.S \
	preload/arch/x86_64/trampoline.h \
	preload/arch/x86_64/float_state.h \
	preload/arch/x86_64/syscall_entry.c preload/arch/x86_64/syscall_entry.h \
	preload/arch/x86_64/syscall_layout.h \
	preload/arch/x86_64/syscall_sites.c preload/arch/x86_64/syscall_sites.h \
	preload/arch/x86_64/syscall_trampolines.S \
	preload/arch/x86_64/vectors.inc
