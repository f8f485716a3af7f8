command_manuals = man/rettoken-fuzz.1 man/rettoken-triage.1 man/rettoken-doctor.1 \
  man/rettoken-check.1 man/rettoken-cover.1
man_MANS = man/rettoken.1 $(command_manuals) man/libminshadow.7
dist_man_MANS = man/rettoken-gcc.1 man/rettoken-g++.1 man/rettoken.so.7
EXTRA_DIST += man/rettoken.1.in $(command_manuals:=.in) man/libminshadow.7.in
CLEANFILES += $(man_MANS)

noinst_PROGRAMS += man/print-options
man_print_options_SOURCES = man/print-options.c loader/options/settings.c $(syntax_sources) $(loader_common)
man_print_options_CPPFLAGS = $(loader_cppflags)

# $(call fill_in_options,FORM) puts what `print-options FORM` prints in place of the marker line.
fill_in_options = man/print-options $(1) >$@.tmp && \
  sed -e '/^@OPTIONS@$$/{r $@.tmp' -e 'd;}' $< >$@ && rm $@.tmp

man/rettoken.1: man/rettoken.1.in man/print-options
	$(AM_V_GEN)$(call fill_in_options,run)
$(command_manuals): man/rettoken-%.1: man/rettoken-%.1.in man/print-options
	$(AM_V_GEN)$(call fill_in_options,$*)
man/libminshadow.7: man/libminshadow.7.in man/print-options
	$(AM_V_GEN)$(call fill_in_options,keys)
