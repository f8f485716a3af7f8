runtime_sources += \
	preload/modes/mode.h \
	preload/modes/select.c preload/modes/select.h

# Automake needs a fixed list of sources. So that a new mode takes no edit here, one generated source
# includes the file of each row of modes.def.
mode_sources = preload/modes/all.c
preload/modes/all.c: include/modes.def
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	sed -n 's|^MODE([^,]*, *\([^, ]*\),.*|#include "modes/\1.c"|p' $(srcdir)/include/modes.def >$@
CLEANFILES += $(mode_sources)
EXTRA_DIST += $(filter-out %/all.c,$(wildcard $(srcdir)/preload/modes/*.c))
