solib_PROGRAMS += lib/rettoken.so
lib_rettoken_so_SOURCES = \
	gcc-plugin/accesses.cc gcc-plugin/accesses.h \
	gcc-plugin/ccache.cc \
	gcc-plugin/checks.cc \
	gcc-plugin/compares.cc \
	gcc-plugin/coverage.cc gcc-plugin/coverage.h \
	gcc-plugin/emit.cc gcc-plugin/emit.h \
	gcc-plugin/flow.h \
	gcc-plugin/frame.cc gcc-plugin/frame.h \
	gcc-plugin/gcc.h \
	gcc-plugin/globals.cc \
	gcc-plugin/lists.cc \
	gcc-plugin/macros.cc \
	gcc-plugin/module.cc \
	gcc-plugin/plugin.cc gcc-plugin/plugin.h \
	gcc-plugin/redundancy.cc gcc-plugin/redundancy.h \
	gcc-plugin/remarks.cc \
	gcc-plugin/scopes.cc gcc-plugin/scopes.h \
	gcc-plugin/shape.cc \
	gcc-plugin/stack.cc \
	gcc-plugin/uninit/foreign.cc \
	gcc-plugin/uninit/loads.cc \
	gcc-plugin/uninit/probes.h \
	gcc-plugin/uninit/unset.cc
lib_rettoken_so_CPPFLAGS = -I$(top_srcdir)/include $(PLUGIN_CPPFLAGS)
lib_rettoken_so_CXXFLAGS = $(AM_CXXFLAGS) -std=gnu++17 -fPIC -fno-rtti -fno-exceptions
# The compiler has a libstdc++ of its own linked in, perhaps of another version.
lib_rettoken_so_LDFLAGS = -shared -static-libstdc++ -Wl,--exclude-libs,ALL -Wl,-Bsymbolic
