# mpiacct-admin check.
noinst_LTLIBRARIES += accounting/check/libcheck.la
accounting_check_libcheck_la_SOURCES = \
	accounting/check/check.c accounting/check/check.h accounting/check/subjects.h \
	accounting/check/probe.c accounting/check/probe.h \
	accounting/check/report.c accounting/check/report.h \
	accounting/check/backends.c accounting/check/collector.c accounting/check/plugin.c \
	accounting/check/plugstack.c accounting/check/settings.c accounting/check/slurmdbd.c \
	accounting/check/spool.c accounting/check/store.c
accounting_check_libcheck_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS) $(MUNGE_CFLAGS) $(SLURM_CFLAGS) \
	-DPKGDATADIR='"$(pkgdatadir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
accounting_check_libcheck_la_LIBADD = $(MUNGE_LIBS) -ldl

dist_pkglibexec_SCRIPTS = pmpi/describe-mpi
