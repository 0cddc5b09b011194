# What an administrator's system takes in. Nothing is installed under /etc.
systemdunitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d

pkgdata_DATA = etc/plugstack.conf
systemdunit_DATA = etc/mpiacctd.service etc/mpiacct-flush.service
dist_pkgdata_DATA = etc/mpiacct.conf
dist_systemdunit_DATA = etc/mpiacct-flush.timer
dist_sysusers_DATA = etc/sysusers/mpiacct.conf
CLEANFILES += $(pkgdata_DATA) $(systemdunit_DATA)

etc/%: etc/%.in etc/sandbox.conf Makefile
	$(AM_V_GEN)$(MKDIR_P) etc && sed -e 's|@sbindir[@]|$(sbindir)|; s|@spankdir[@]|$(spankdir)|' \
		-e 's|@pkgdatadir[@]|$(pkgdatadir)|' \
		-e '/@sandbox[@]/{ r $(srcdir)/etc/sandbox.conf' -e 'd; }' $< >$@

check_PROGRAMS += tests/unit/example_conf
tests_unit_example_conf_SOURCES = tests/unit/example_conf.c
tests_unit_example_conf_CPPFLAGS = $(ACCOUNTING_CPPFLAGS) \
	-DEXAMPLE_CONF='"$(abs_srcdir)/etc/mpiacct.conf"'
tests_unit_example_conf_LDADD = common/libcommon.la $(GLIB_LIBS) $(CMOCKA_LIBS)
