bin_PROGRAMS += bin/rettoken-gcc bin/rettoken-g++

wrapper_sources = loader/wrappers/wrapper.c loader/wrappers/clang_flags.c \
  loader/wrappers/clang_flags.h loader/wrappers/sanitizers.c loader/wrappers/sanitizers.h \
  loader/wrappers/data_provider.c loader/wrappers/data_provider.h \
  loader/util/arguments.c loader/util/mode_names.c $(loader_common)
bin_rettoken_gcc_SOURCES = $(wrapper_sources)
bin_rettoken_gcc_CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CC)"'
bin_rettoken_g___SOURCES = $(wrapper_sources)
bin_rettoken_g___CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CXX)"'

# These have configure's paths compiled in.
$(bin_rettoken_gcc_OBJECTS) $(bin_rettoken_g___OBJECTS): Makefile

# What the wrappers hand to GCC. The header has a folder to itself, so that putting it on the
# search path shows a build nothing else of the prefix.
wrapperdir = $(pkglibdir)
wrapper_DATA = lib/rettoken/link.specs lib/rettoken/fuzzer.specs lib/rettoken/marker.o \
  lib/rettoken/link-stub.so lib/rettoken/operators.a lib/rettoken/leak.specs \
  lib/rettoken/detects-leaks.o
wrapperincludedir = $(pkglibdir)/include
wrapperinclude_DATA = lib/rettoken/include/rettoken.h
wrapperfuzzerdir = $(wrapperincludedir)/fuzzer
wrapperfuzzer_DATA = lib/rettoken/include/fuzzer/FuzzedDataProvider.h
CLEANFILES += $(wrapper_DATA) $(wrapperinclude_DATA) $(wrapperfuzzer_DATA) $(bin_SCRIPTS)
EXTRA_DIST += loader/wrappers/link.specs loader/wrappers/fuzzer.specs loader/wrappers/link-stub.awk \
  loader/wrappers/operators.cc loader/wrappers/leak.specs loader/wrappers/detects_leaks.c \
  loader/wrappers/data_provider_stub.h

# CMake takes "rettoken-" for the prefix of a toolchain, and for interprocedural optimisation wants
# these under it. The plugin turns link-time optimisation off, so the ordinary tools do.
bin_SCRIPTS = bin/rettoken-gcc-ar bin/rettoken-gcc-nm bin/rettoken-gcc-ranlib
$(bin_SCRIPTS): bin/rettoken-gcc-%: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	printf '#!/bin/sh\nexec "%s" "$$@"\n' "$$($(TARGET_CC) -print-prog-name=$*)" >$@ && chmod +x $@
man1_MANS = man/rettoken-gcc-ar.1 man/rettoken-gcc-nm.1 man/rettoken-gcc-ranlib.1
CLEANFILES += $(man1_MANS)
$(man1_MANS):
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '.so man1/rettoken-gcc.1' >$@

lib/rettoken/%.specs: loader/wrappers/%.specs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/include/rettoken.h: include/rettoken.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/include/fuzzer/FuzzedDataProvider.h: loader/wrappers/data_provider_stub.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/detects-leaks.o: loader/wrappers/detects_leaks.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -fPIC -c $< -o $@
lib/rettoken/marker.o: loader/engines/afl/marker.S
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CCAS) -c $< -o $@
lib/rettoken/operators.a: loader/wrappers/operators.cc include/operators.def include/rettoken-abi.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $@ && \
	$(TARGET_CXX) -I$(srcdir)/include $(AM_CXXFLAGS) -O2 -fPIC -c $< -o $(@D)/operators.o && \
	$(AR) crD $@ $(@D)/operators.o && rm $(@D)/operators.o
lib/rettoken/link-stub.so: lib/libminshadow.so loader/wrappers/link-stub.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && symbols=$$("$$($(CC) -print-prog-name=nm)" -D lib/libminshadow.so) && \
	echo "$$symbols" | $(AWK) -f $(srcdir)/loader/wrappers/link-stub.awk | \
	$(CC) -shared -nostdlib -s -Wl,-soname,libminshadow.so -x assembler - -o $@
