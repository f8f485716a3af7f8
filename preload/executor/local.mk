runtime_sources += \
	preload/executor/children.c preload/executor/children.h \
	preload/executor/fork_handlers.c preload/executor/fork_handlers.h \
	preload/executor/observer.c preload/executor/observer.h \
	preload/executor/policy.c preload/executor/policy.h \
	preload/executor/reset.c preload/executor/reset.h \
	preload/executor/runner.c preload/executor/runner.h \
	preload/executor/server.c preload/executor/server.h \
	preload/executor/snapshot.c preload/executor/snapshot.h \
	preload/executor/stats.c preload/executor/stats.h \
	preload/executor/supervisor.c preload/executor/supervisor.h \
	preload/executor/syscalls/cause.c preload/executor/syscalls/cause.h \
	preload/executor/syscalls/rule.c preload/executor/syscalls/rule.h \
	preload/executor/syscalls/run.c preload/executor/syscalls/run.h \
	preload/executor/syscalls/table.def \
	preload/executor/syscalls/watch.c preload/executor/syscalls/watch.h \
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
	preload/executor/syscalls/rules/usage.c preload/executor/syscalls/rules/usage.h \
	preload/executor/memory/pages.c preload/executor/memory/pages.h \
	preload/executor/memory/thread_id.c preload/executor/memory/thread_id.h
