solib_PROGRAMS += lib/rettoken.so
lib_rettoken_so_SOURCES = \
	gcc-plugin/arguments.cc \
	gcc-plugin/ccache.cc \
	gcc-plugin/line_markers.cc \
	gcc-plugin/macros.cc \
	gcc-plugin/plugin.cc gcc-plugin/plugin.h \
	gcc-plugin/unit.cc \
	gcc-plugin/arch/x86_64/addressing.cc gcc-plugin/arch/x86_64/addressing.h \
	gcc-plugin/arch/x86_64/asm.cc gcc-plugin/arch/x86_64/asm.h \
	gcc-plugin/arch/x86_64/check_code.cc gcc-plugin/arch/x86_64/check_code.h \
	gcc-plugin/arch/x86_64/comparison_sites.cc gcc-plugin/arch/x86_64/comparison_sites.h \
	gcc-plugin/arch/x86_64/frame_code.cc gcc-plugin/arch/x86_64/frame_code.h \
	gcc-plugin/arch/x86_64/instructions.cc gcc-plugin/arch/x86_64/instructions.h \
	gcc-plugin/arch/x86_64/intrinsics.cc gcc-plugin/arch/x86_64/intrinsics.h \
	gcc-plugin/arch/x86_64/machine.cc gcc-plugin/arch/x86_64/machine.h \
	gcc-plugin/arch/x86_64/module.cc gcc-plugin/arch/x86_64/module.h \
	gcc-plugin/arch/x86_64/sections.cc gcc-plugin/arch/x86_64/sections.h \
	gcc-plugin/arch/x86_64/templates.cc gcc-plugin/arch/x86_64/templates.h \
	gcc-plugin/arch/x86_64/variables.cc gcc-plugin/arch/x86_64/variables.h \
	gcc-plugin/base/flow.h \
	gcc-plugin/base/format.cc gcc-plugin/base/format.h \
	gcc-plugin/base/gcc.h \
	gcc-plugin/base/ignorelist.cc gcc-plugin/base/ignorelist.h \
	gcc-plugin/base/lists.cc gcc-plugin/base/lists.h \
	gcc-plugin/base/scopes.cc gcc-plugin/base/scopes.h \
	gcc-plugin/base/settings.h \
	gcc-plugin/base/special_cases.cc gcc-plugin/base/special_cases.h \
	gcc-plugin/base/statements.cc gcc-plugin/base/statements.h \
	gcc-plugin/base/values.cc gcc-plugin/base/values.h \
	gcc-plugin/bounds/arrays.cc gcc-plugin/bounds/arrays.h \
	gcc-plugin/bounds/bounds.h \
	gcc-plugin/bounds/exemptions.cc gcc-plugin/bounds/exemptions.h \
	gcc-plugin/bounds/libc.cc gcc-plugin/bounds/libc.h \
	gcc-plugin/bounds/markers.cc gcc-plugin/bounds/markers.h \
	gcc-plugin/bounds/members.cc \
	gcc-plugin/bounds/objects.cc \
	gcc-plugin/bounds/roots.cc gcc-plugin/bounds/roots.h \
	gcc-plugin/checks/accesses.cc gcc-plugin/checks/accesses.h \
	gcc-plugin/checks/checks.cc gcc-plugin/checks/checks.h \
	gcc-plugin/checks/lanes.cc \
	gcc-plugin/checks/library.cc gcc-plugin/checks/library.h \
	gcc-plugin/checks/loops.cc \
	gcc-plugin/checks/probes.cc gcc-plugin/checks/probes.h \
	gcc-plugin/checks/redundancy.cc gcc-plugin/checks/redundancy.h \
	gcc-plugin/checks/sweeps.cc gcc-plugin/checks/sweeps.h \
	gcc-plugin/coverage/code_hash.cc \
	gcc-plugin/coverage/compares.cc gcc-plugin/coverage/compares.h \
	gcc-plugin/coverage/coverage.h \
	gcc-plugin/coverage/edges.cc \
	gcc-plugin/coverage/operands.cc gcc-plugin/coverage/operands.h \
	gcc-plugin/pools/exempt.cc \
	gcc-plugin/pools/pools.h \
	gcc-plugin/pools/vectors.cc \
	gcc-plugin/redzones/escapes.cc gcc-plugin/redzones/escapes.h \
	gcc-plugin/redzones/frame.cc gcc-plugin/redzones/frame.h \
	gcc-plugin/redzones/globals.cc \
	gcc-plugin/redzones/inspection.cc gcc-plugin/redzones/inspection.h \
	gcc-plugin/redzones/redzones.h \
	gcc-plugin/redzones/region.cc gcc-plugin/redzones/region.h \
	gcc-plugin/redzones/stack.cc \
	gcc-plugin/redzones/variables.cc \
	gcc-plugin/uninit/foreign.cc \
	gcc-plugin/uninit/loads.cc \
	gcc-plugin/uninit/probes.h \
	gcc-plugin/uninit/unset.cc
include gcc-plugin/lines/local.mk
lib_rettoken_so_CPPFLAGS = -I$(top_srcdir) -I$(top_srcdir)/include $(PLUGIN_CPPFLAGS)
lib_rettoken_so_CXXFLAGS = $(AM_CXXFLAGS) -std=gnu++17 -fPIC -fno-rtti -fno-exceptions
# The compiler has a libstdc++ of its own linked in, perhaps of another version.
lib_rettoken_so_LDFLAGS = -shared -static-libstdc++ -Wl,--exclude-libs,ALL -Wl,-Bsymbolic
