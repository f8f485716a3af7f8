runtime_sources += \
	preload/executor/children.c preload/executor/children.h \
	preload/executor/cutoff.c preload/executor/cutoff.h \
	preload/executor/fork_handlers.c preload/executor/fork_handlers.h \
	preload/executor/observer.c preload/executor/observer.h \
	preload/executor/policy.c preload/executor/policy.h \
	preload/executor/ration.c preload/executor/ration.h \
	preload/executor/reset.c preload/executor/reset.h \
	preload/executor/runner.c preload/executor/runner.h \
	preload/executor/server.c preload/executor/server.h \
	preload/executor/shortcuts/actions.c preload/executor/shortcuts/actions.h \
	preload/executor/shortcuts/arguments.h \
	preload/executor/shortcuts/copies.c preload/executor/shortcuts/copies.h \
	preload/executor/shortcuts/files.c preload/executor/shortcuts/files.h \
	preload/executor/shortcuts/null.c preload/executor/shortcuts/null.h \
	preload/executor/shortcuts/shortcuts.c preload/executor/shortcuts/shortcuts.h \
	preload/executor/shortcuts/streams.c preload/executor/shortcuts/streams.h \
	preload/executor/snapshot.c preload/executor/snapshot.h \
	preload/executor/stats.c preload/executor/stats.h \
	preload/executor/supervisor.c preload/executor/supervisor.h \
	preload/executor/syscalls/cause.c preload/executor/syscalls/cause.h \
	preload/executor/syscalls/layer.c preload/executor/syscalls/layer.h \
	preload/executor/syscalls/rule.c preload/executor/syscalls/rule.h \
	preload/executor/syscalls/run.c preload/executor/syscalls/run.h \
	preload/executor/syscalls/table.def \
	preload/executor/syscalls/watch.c preload/executor/syscalls/watch.h \
	preload/executor/memory/pages.c preload/executor/memory/pages.h \
	preload/executor/memory/thread_id.c preload/executor/memory/thread_id.h

# Automake needs a fixed list of sources. So that a new rule takes no edit here, make itself finds
# and compiles the files in rules/.
rules_folder = preload/executor/syscalls/rules
rule_objects = $(patsubst $(srcdir)/%.c,%.o,$(sort $(wildcard $(srcdir)/$(rules_folder)/*.c)))
$(rule_objects): %.o: %.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC) $(DEFS) $(runtime_cppflags) $(CPPFLAGS) $(runtime_cflags) \
	  $(CFLAGS) -MMD -MP -c $< -o $@
-include $(rule_objects:.o=.d)
CLEANFILES += $(rule_objects) $(rule_objects:.o=.d)
EXTRA_DIST += $(wildcard $(srcdir)/$(rules_folder)/*.[ch])
