include preload/intercept/libc/local.mk

# A report names an interceptor by its exported symbol, which would not cover a cold part.
runtime_cflags = $(AM_CFLAGS) -fPIC -fvisibility=hidden -fno-plt -fno-stack-protector \
	-fasynchronous-unwind-tables -fno-strict-aliasing -fcf-protection=none \
	-fno-reorder-blocks-and-partition
runtime_cppflags = $(AM_CPPFLAGS) -U_FORTIFY_SOURCE

# All but the exports, so that unit tests can link it and keep libc's malloc.
noinst_LIBRARIES += preload/libcore.a
preload_libcore_a_SOURCES = \
	preload/base/campaign.c preload/base/campaign.h \
	preload/base/cfi.c preload/base/cfi.h \
	preload/base/hash.h \
	preload/base/hits.h \
	preload/base/idle_options.c preload/base/idle_options.h \
	preload/base/lock.h \
	preload/base/message.c preload/base/message.h \
	preload/base/moved.c preload/base/moved.h \
	preload/base/options.c preload/base/options.h \
	preload/base/process.c preload/base/process.h \
	preload/base/real.c preload/base/real.h \
	preload/base/segments.c preload/base/segments.h \
	preload/base/sys.c preload/base/sys.h preload/base/sys_call.S \
	preload/base/text.c preload/base/text.h \
	preload/base/thread.c preload/base/thread.h \
	preload/base/unwind.c preload/base/unwind.h \
	preload/base/vectors.inc \
	preload/base/window.c preload/base/window.h \
	preload/base/zone.c preload/base/zone.h \
	preload/heap/arena.c preload/heap/arena.h \
	preload/heap/fill.c preload/heap/fill.h \
	preload/heap/heap.c preload/heap/heap.h \
	preload/heap/large.c \
	preload/heap/nursery.c preload/heap/nursery.h \
	preload/heap/quarantine.c preload/heap/quarantine.h \
	preload/heap/slot.h \
	preload/heap/trace.c preload/heap/trace.h \
	preload/heap/walk.c \
	preload/poison/fake_stack.c preload/poison/fake_stack.h \
	preload/poison/globals.c preload/poison/globals.h \
	preload/poison/liveness.c \
	preload/poison/map.h \
	preload/poison/poison.c preload/poison/poison.h \
	preload/poison/shadow.c preload/poison/shadow.h \
	preload/poison/shadow_frames.c \
	preload/poison/stack.c preload/poison/stack.h \
	preload/poison/token.c \
	preload/poison/tree.c \
	preload/poison/vector.c \
	preload/uninit/stretch.h \
	preload/uninit/suspect.c preload/uninit/suspect.h
preload_libcore_a_CPPFLAGS = $(runtime_cppflags)
preload_libcore_a_CFLAGS = $(runtime_cflags)

noinst_LIBRARIES += preload/libinterceptors.a
preload_libinterceptors_a_SOURCES = $(libc_interceptor_sources)
preload_libinterceptors_a_CPPFLAGS = $(runtime_cppflags)
preload_libinterceptors_a_CFLAGS = $(runtime_cflags) -fno-builtin

solib_PROGRAMS += lib/libminshadow.so
lib_libminshadow_so_SOURCES = \
	preload/arch/x86_64/float_state.h \
	preload/arch/x86_64/syscall_trampolines.S \
	preload/arch/x86_64/syscall_entry.c \
	preload/arch/x86_64/syscall_entry.h \
	preload/arch/x86_64/syscall_layout.h \
	preload/arch/x86_64/syscall_sites.c \
	preload/arch/x86_64/syscall_sites.h \
	preload/base/signal_action.h \
	preload/executor/syscalls/cause.c \
	preload/executor/syscalls/cause.h \
	preload/executor/syscalls/rule.c \
	preload/executor/syscalls/rule.h \
	preload/executor/syscalls/rules/descriptors.c \
	preload/executor/syscalls/rules/descriptors.h \
	preload/executor/syscalls/rules/limits.c \
	preload/executor/syscalls/rules/memory.c \
	preload/executor/syscalls/rules/paths.c \
	preload/executor/syscalls/rules/queries.c \
	preload/executor/syscalls/rules/settings.c \
	preload/executor/syscalls/rules/signals.c \
	preload/executor/syscalls/rules/threads.c \
	preload/executor/syscalls/rules/timers.c \
	preload/executor/syscalls/rules/usage.c \
	preload/executor/syscalls/rules/usage.h \
	preload/executor/syscalls/run.c \
	preload/executor/syscalls/run.h \
	preload/executor/syscalls/table.def \
	preload/executor/syscalls/watch.c \
	preload/executor/syscalls/watch.h \
	preload/intercept/forks.c \
	preload/intercept/forks.h \
	preload/server/children.c \
	preload/server/children.h \
	preload/server/fork_handlers.c \
	preload/server/fork_handlers.h \
	preload/base/unchecked.c \
	preload/intercept/allocation.h \
	preload/intercept/check.c preload/intercept/check.h \
	preload/intercept/clock.c \
	preload/intercept/dlopen.c \
	preload/intercept/exit.c \
	preload/intercept/intercept.h \
	preload/intercept/interface.c \
	preload/intercept/jumps.c \
	preload/intercept/malloc.c \
	preload/intercept/manual_poison.c \
	preload/intercept/mappings.c \
	preload/intercept/operators.c preload/intercept/operators.def \
	preload/intercept/overrun.c preload/intercept/overrun.h \
	preload/intercept/shadow_calls.c \
	preload/intercept/signal_stack.c preload/intercept/signal_stack.h \
	preload/intercept/signals.c preload/intercept/signals.h \
	preload/intercept/slow_path.S \
	preload/intercept/threads.c \
	preload/leaks/check.c preload/leaks/check.h \
	preload/leaks/interface.c \
	preload/leaks/leaks.h \
	preload/leaks/mark.c preload/leaks/mark.h \
	preload/leaks/print.c preload/leaks/print.h \
	preload/leaks/roots.c preload/leaks/roots.h \
	preload/leaks/stop.c preload/leaks/stop.h \
	preload/leaks/suppressions.c preload/leaks/suppressions.h \
	preload/report/describe.c preload/report/describe.h \
	preload/report/output.c preload/report/output.h \
	preload/report/report.c preload/report/report.h \
	preload/report/symbols.c preload/report/symbols.h \
	preload/report/ubsan.c preload/report/ubsan.h \
	preload/report/writer.c preload/report/writer.h \
	preload/server/board.h \
	preload/server/choice.c preload/server/choice.h \
	preload/server/coverage.c preload/server/coverage.h \
	preload/server/descriptors.c preload/server/descriptors.h \
	preload/server/dictionary.c preload/server/dictionary.h \
	preload/server/identity.c preload/server/identity.h \
	preload/server/input.c preload/server/input.h \
	preload/server/kept.c preload/server/kept.h \
	preload/server/maps.c preload/server/maps.h \
	preload/server/observer.c preload/server/observer.h \
	preload/server/pages.c preload/server/pages.h \
	preload/server/policy.c preload/server/policy.h \
	preload/server/protocol.c preload/server/protocol.h \
	preload/server/reset.c preload/server/reset.h \
	preload/server/runner.c preload/server/runner.h \
	preload/server/sampling.c preload/server/sampling.h \
	preload/server/server.c preload/server/server.h \
	preload/server/snapshot.c preload/server/snapshot.h \
	preload/server/stats.c preload/server/stats.h \
	preload/server/store.c preload/server/store.h \
	preload/server/supervisor.c preload/server/supervisor.h \
	preload/server/suspects.c preload/server/suspects.h \
	preload/server/verdict.c preload/server/verdict.h \
	preload/server/variants.c preload/server/variants.h \
	preload/start/start.c \
	preload/uninit/memcheck.c preload/uninit/memcheck.h \
	preload/uninit/mode.c preload/uninit/mode.h \
	preload/uninit/probe.S \
	preload/uninit/weigh.c \
	preload/trace/branches.c preload/trace/branches.h \
	preload/trace/plan.c preload/trace/plan.h \
	preload/trace/patches.c preload/trace/patches.h
lib_libminshadow_so_CPPFLAGS = $(runtime_cppflags)
lib_libminshadow_so_CFLAGS = $(runtime_cflags)
# The loader links these too.
perf_sources = \
	preload/trace/bts.c preload/trace/bts.h \
	preload/trace/decoding.h \
	preload/trace/lbr.c preload/trace/lbr.h \
	preload/trace/perf.c preload/trace/perf.h \
	preload/trace/ring.c preload/trace/ring.h
lib_libminshadow_so_SOURCES += $(perf_sources) \
	preload/trace/flush.c preload/trace/flush.h \
	preload/trace/hardware.c preload/trace/hardware.h
runtime_archives = preload/libcore.a preload/libinterceptors.a
EXTRA_lib_libminshadow_so_DEPENDENCIES = preload/exports.map
lib_libminshadow_so_DEPENDENCIES = $(runtime_archives) preload/libjemalloc.a preload/libunwinder.a
# Each shared object makes a fork dearer, so the runtime needs libc alone.
lib_libminshadow_so_LDFLAGS = -shared -static-libgcc -Wl,-soname,libminshadow.so \
	-Wl,-z,defs,-z,now,-z,relro,-z,nodelete,-z,noseparate-code -Wl,--gc-sections \
	-Wl,--version-script,$(srcdir)/preload/exports.map \
	-Wl,--exclude-libs,libjemalloc.a:libunwinder.a:libbacktrace.a:libgcc.a:libc_nonshared.a \
	-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=memcmp,--wrap=strlen \
	-Wl,--whole-archive,preload/libcore.a,preload/libinterceptors.a,--no-whole-archive
lib_libminshadow_so_LDADD = preload/libjemalloc.a $(BACKTRACE_ARCHIVE) preload/libunwinder.a

# Without its constructor, jemalloc starts when it is first needed.
preload/libjemalloc.a: preload/heap/jemalloc.syms $(JEMALLOC_ARCHIVE)
	$(AM_V_GEN)$(MKDIR_P) preload && \
	$(OBJCOPY) --redefine-syms=$(srcdir)/preload/heap/jemalloc.syms \
		--remove-section=.init_array $(JEMALLOC_ARCHIVE) $@

# A private copy of libgcc's unwinder, less the one function that the runtime intercepts.
preload/libunwinder.a:
	$(AM_V_GEN)$(MKDIR_P) preload && \
	$(OBJCOPY) --redefine-sym=_Unwind_SetIP=unused_set_ip "$$($(CC) -print-file-name=libgcc_eh.a)" $@

CLEANFILES += preload/libjemalloc.a preload/libunwinder.a
EXTRA_DIST += preload/exports.map preload/heap/jemalloc.syms
noinst_HEADERS += include/rettoken-abi.h include/trace-plan.h

lib_LIBRARIES += lib/librettoken-fuzzer.a
lib_librettoken_fuzzer_a_SOURCES = preload/fuzzer/driver.c
lib_librettoken_fuzzer_a_CFLAGS = $(AM_CFLAGS) -fPIC

# For programs that are linked with -static-libubsan.
ubsan_hookdir = $(pkglibdir)
ubsan_hook_DATA = lib/rettoken/static-ubsan.o
lib/rettoken/static-ubsan.o: preload/fuzzer/static_ubsan.c preload/report/ubsan.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) -O2 -fPIC -c $< -o $@
CLEANFILES += $(ubsan_hook_DATA)
EXTRA_DIST += preload/fuzzer/static_ubsan.c
