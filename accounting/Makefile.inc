# The collector, its store, and the commands.
ACCOUNTING_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS) $(JSON_CFLAGS)

noinst_LTLIBRARIES += accounting/store/libstore.la
accounting_store_libstore_la_SOURCES = \
	accounting/store/store.h \
	accounting/store/add.c \
	accounting/store/blob.c accounting/store/blob.h \
	accounting/store/columns.c accounting/store/columns.h \
	accounting/store/fold.c accounting/store/fold.h \
	accounting/store/follow.c accounting/store/follow.h \
	accounting/store/jobs.c accounting/store/jobs.h \
	accounting/store/query.c \
	accounting/store/resolve.c \
	accounting/store/runs.c accounting/store/runs.h \
	accounting/store/schema.c \
	accounting/store/sql.c accounting/store/sql.h \
	accounting/store/totals.c accounting/store/totals.h
nodist_accounting_store_libstore_la_SOURCES = \
	accounting/store/query.pb-c.c accounting/store/query.pb-c.h
accounting_store_libstore_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS) $(SQLITE_CFLAGS) $(ZSTD_CFLAGS)
accounting_store_libstore_la_LIBADD = $(GLIB_LIBS) $(SQLITE_LIBS) $(ZSTD_LIBS)
BUILT_SOURCES += accounting/store/query.pb-c.c accounting/store/query.pb-c.h
EXTRA_DIST += accounting/store/query.proto

noinst_LTLIBRARIES += accounting/cli/libcli.la
accounting_cli_libcli_la_SOURCES = \
	accounting/cli/group.h accounting/cli/row.h \
	accounting/cli/calls.c accounting/cli/nodes.c accounting/cli/ranks.c \
	accounting/cli/fields.c accounting/cli/fields.h \
	accounting/cli/getters.c accounting/cli/getters.h \
	accounting/cli/jobid.c accounting/cli/jobid.h \
	accounting/cli/output.c accounting/cli/output.h \
	accounting/cli/remarks.c accounting/cli/remarks.h \
	accounting/cli/show.c accounting/cli/show.h \
	accounting/cli/source.c accounting/cli/source.h \
	accounting/cli/value.c accounting/cli/value.h
accounting_cli_libcli_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_libcli_la_LIBADD = $(JSON_LIBS)

# What a program links to use the store, and to print from it.
STORE_LDADD = accounting/store/libstore.la accounting/wire/libwire.la common/libcommon.la
CLI_LDADD = accounting/cli/libcli.la $(STORE_LDADD)

bin_PROGRAMS += accounting/cli/mpiacct
accounting_cli_mpiacct_SOURCES = accounting/cli/mpiacct.c
accounting_cli_mpiacct_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_mpiacct_LDADD = $(CLI_LDADD)
