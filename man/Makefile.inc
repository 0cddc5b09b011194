# Each installed program describes itself. NAME.roff, if there is one, adds further sections.
nodist_man1_MANS = $(patsubst %,man/%.1,$(notdir $(bin_PROGRAMS)))
nodist_man5_MANS = man/mpiacct.conf.5
nodist_man8_MANS = $(patsubst %,man/%.8,$(notdir $(sbin_PROGRAMS)))
man_pages = $(nodist_man1_MANS) $(nodist_man5_MANS) $(nodist_man8_MANS)
man_sections = $(wildcard $(srcdir)/man/*.roff)
CLEANFILES += $(man_pages)
EXTRA_DIST += $(man_sections)

noinst_PROGRAMS += man/describe-conf
man_describe_conf_SOURCES = man/describe-conf.c
man_describe_conf_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
man_describe_conf_LDADD = accounting/cli/libflags.la common/libcommon.la

make_man_page = $(AM_V_GEN)$(MKDIR_P) man && { \
	echo '.TH $(basename $(@F)) $(subst .,,$(suffix $@)) "" "$(PACKAGE_STRING)"' && \
	./$< --help=man && \
	cat /dev/null $(filter %/$(basename $(@F)).roff,$(man_sections)) && \
	echo '.SH SEE ALSO' && echo '.nh' && echo '.ad l' && \
	printf '%s\n' $(notdir $(filter-out $@,$(man_pages))) | \
		sed 's/\(.*\)\.\(.\)/.BR \1 (\2),/; s/-/\\-/g' && \
	echo '.BR sacct (1)'; } >$@.new && mv $@.new $@

man/%.1: accounting/cli/% $(man_sections)
	$(make_man_page)
man/%.8: accounting/cli/% $(man_sections)
	$(make_man_page)
man/%.8: accounting/collector/% $(man_sections)
	$(make_man_page)
man/mpiacct.conf.5: man/describe-conf $(man_sections)
	$(make_man_page)

# bash-completion loads the file that has the command's name.
completiondir = $(datadir)/bash-completion/completions
completed = $(notdir $(bin_PROGRAMS) $(sbin_PROGRAMS))
EXTRA_DIST += etc/completion.bash

.PHONY: install-completion uninstall-completion
install-data-local: install-completion
uninstall-local: uninstall-completion
install-completion:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)'
	for name in $(completed); do \
		$(INSTALL_DATA) $(srcdir)/etc/completion.bash '$(DESTDIR)$(completiondir)'/$$name || exit; \
	done
uninstall-completion:
	rm -f $(patsubst %,'$(DESTDIR)$(completiondir)'/%,$(completed))
