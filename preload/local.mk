# Each folder lists its own files. `core_sources` are those that the unit tests link as well.
core_sources = $(common_sources)
runtime_sources = $(perf_sources)

# The folders that every run uses come first. Their code then lies together, and a forked run takes
# fewer page faults on it.
include preload/arch/x86_64/local.mk
include preload/base/local.mk
include preload/coverage/local.mk
include preload/engines/local.mk
include preload/executor/local.mk
include preload/heap/local.mk
include preload/intercept/local.mk
include preload/intercept/libc/local.mk
include preload/poison/local.mk
include preload/pools/local.mk
include preload/server/local.mk
include preload/switching/local.mk

include preload/campaign/local.mk
include preload/executor/discard/local.mk
include preload/executor/sockets/local.mk
include preload/engines/libfuzzer/local.mk
include preload/harness/local.mk
include preload/leaks/local.mk
include preload/limits/local.mk
include preload/modes/local.mk
include preload/report/local.mk
include preload/start/local.mk
include preload/tracing/local.mk
include preload/uninit/local.mk

# Functions are not split into hot and cold parts: a report names an interceptor by its exported
# symbol, which would not cover the cold part.
runtime_cflags = $(AM_CFLAGS) -fPIC -fvisibility=hidden -fno-plt -fno-stack-protector \
	-fasynchronous-unwind-tables -fno-strict-aliasing -fcf-protection=none \
	-fno-reorder-blocks-and-partition
runtime_cppflags = $(AM_CPPFLAGS) -U_FORTIFY_SOURCE

# All but the exports, so that unit tests can link it and keep libc's malloc.
noinst_LIBRARIES += preload/libcore.a
preload_libcore_a_SOURCES = $(core_sources)
preload_libcore_a_CPPFLAGS = $(runtime_cppflags)
preload_libcore_a_CFLAGS = $(runtime_cflags)

noinst_LIBRARIES += preload/libinterceptors.a
preload_libinterceptors_a_SOURCES = $(libc_interceptor_sources)
preload_libinterceptors_a_CPPFLAGS = $(runtime_cppflags)
preload_libinterceptors_a_CFLAGS = $(runtime_cflags) -fno-builtin

solib_PROGRAMS += lib/libminshadow.so
lib_libminshadow_so_SOURCES = $(runtime_sources)
nodist_lib_libminshadow_so_SOURCES = $(mode_sources)
lib_libminshadow_so_CPPFLAGS = $(runtime_cppflags)
lib_libminshadow_so_CFLAGS = $(runtime_cflags)
runtime_archives = preload/libcore.a preload/libinterceptors.a
EXTRA_lib_libminshadow_so_DEPENDENCIES = preload/exports.map
lib_libminshadow_so_DEPENDENCIES = $(rule_objects) $(runtime_archives) preload/libjemalloc.a \
	preload/libunwinder.a
# Each shared object in a process makes its forks slower, so all but libc is linked statically.
# The start files are left out, since their clean-up would cost each exit several page faults.
lib_libminshadow_so_LDFLAGS = -shared -nostartfiles -static-libgcc -Wl,-soname,libminshadow.so \
	-Wl,-z,defs,-z,now,-z,relro,-z,nodelete,-z,noseparate-code -Wl,--gc-sections \
	-Wl,--version-script,$(srcdir)/preload/exports.map \
	-Wl,--exclude-libs,libjemalloc.a:libunwinder.a:libbacktrace.a:libgcc.a:libc_nonshared.a:libsupc++.a \
	-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=memcmp,--wrap=strlen,--wrap=syscall \
	-Wl,--wrap=pthread_mutex_init,--wrap=pthread_mutex_lock,--wrap=pthread_mutex_trylock \
	-Wl,--wrap=pthread_mutex_unlock,--wrap=pthread_once \
	-Wl,--whole-archive,preload/libcore.a,preload/libinterceptors.a,--no-whole-archive
# The archive libsupc++ gives the demangler without the rest of the C++ library.
lib_libminshadow_so_LDADD = $(rule_objects) preload/libjemalloc.a $(BACKTRACE_ARCHIVE) \
	-lsupc++ preload/libunwinder.a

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
noinst_HEADERS += include/harness.h include/operators.def include/rettoken-abi.h include/trace-plan.h

lib_LIBRARIES += lib/librettoken-fuzzer.a
lib_librettoken_fuzzer_a_SOURCES = preload/engines/harness/driver.c
lib_librettoken_fuzzer_a_CFLAGS = $(AM_CFLAGS) -fPIC

# For programs that are linked with -static-libubsan.
ubsan_hookdir = $(pkglibdir)
ubsan_hook_DATA = lib/rettoken/static-ubsan.o
lib/rettoken/static-ubsan.o: preload/report/static_ubsan.c preload/report/ubsan.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) $(AM_CFLAGS) -O2 -fPIC -c $< -o $@
CLEANFILES += $(ubsan_hook_DATA)
EXTRA_DIST += preload/report/static_ubsan.c
