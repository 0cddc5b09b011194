# The collector, its store, and the commands.
ACCOUNTING_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS) $(JSON_CFLAGS)

noinst_LTLIBRARIES += accounting/store/libstore.la
accounting_store_libstore_la_SOURCES = \
	accounting/store/store.h \
	$(report_sources) \
	accounting/model/hostlist.c accounting/model/hostlist.h \
	accounting/model/jobid.c accounting/model/jobid.h \
	accounting/model/packing.c accounting/model/packing.h \
	accounting/model/totals.c accounting/model/totals.h \
	accounting/store/add.c \
	accounting/store/blob.c accounting/store/blob.h \
	accounting/store/columns.c accounting/store/columns.h \
	accounting/store/copy.c accounting/store/copy.h \
	accounting/store/dialect.h accounting/store/driver.h \
	accounting/store/filter.c accounting/store/filter.h \
	accounting/store/find.c accounting/store/find.h \
	accounting/store/fold.c accounting/store/fold.h \
	accounting/store/follow.c accounting/store/follow.h \
	accounting/store/jobs.c accounting/store/jobs.h \
	accounting/store/local.c \
	accounting/store/mariadb.c \
	accounting/store/mariadb_login.c accounting/store/mariadb_login.h \
	accounting/store/book.c accounting/store/book.h accounting/store/purge.c \
	accounting/store/entries.c accounting/store/entries.h \
	accounting/store/report.c accounting/store/report.h \
	accounting/store/sums.c accounting/store/sums.h \
	accounting/store/upkeep.c accounting/store/upkeep.h \
	accounting/store/query.c \
	accounting/store/records.c accounting/store/records.h \
	accounting/store/reel.c accounting/store/reel.h \
	accounting/store/resolve.c \
	accounting/store/row_queue.c accounting/store/row_queue.h \
	accounting/store/runs.c accounting/store/runs.h \
	accounting/store/schema.c \
	accounting/store/sheet.c accounting/store/sheet.h \
	accounting/store/sql.c accounting/store/sql.h \
	accounting/store/sqlite.c
nodist_accounting_store_libstore_la_SOURCES = $(report_built) \
	accounting/model/query.pb-c.c accounting/model/query.pb-c.h
accounting_store_libstore_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS) $(SQLITE_CFLAGS) $(ZSTD_CFLAGS) \
	$(MARIADB_CFLAGS)
accounting_store_libstore_la_LIBADD = $(GLIB_LIBS) $(SQLITE_LIBS) $(MARIADB_LIBS) $(ZSTD_LIBS)
BUILT_SOURCES += accounting/model/query.pb-c.c accounting/model/query.pb-c.h
EXTRA_DIST += accounting/model/query.proto

noinst_LTLIBRARIES += accounting/cli/libflags.la
accounting_cli_libflags_la_SOURCES = \
	accounting/cli/finish.c accounting/cli/finish.h \
	accounting/cli/flags.c accounting/cli/flags.h \
	accounting/cli/manual.c accounting/cli/manual.h
accounting_cli_libflags_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_libflags_la_LIBADD = $(GLIB_LIBS)

noinst_LTLIBRARIES += accounting/cli/libcli.la
accounting_cli_libcli_la_SOURCES = \
	accounting/cli/row.h \
	accounting/cli/calls.c accounting/cli/nodes.c accounting/cli/ranks.c accounting/cli/runs.c \
	accounting/cli/peers.c accounting/cli/regions.c accounting/cli/sizes.c \
	accounting/cli/breakdown.c accounting/cli/breakdown.h \
	accounting/cli/fields.c accounting/cli/fields.h accounting/cli/shared_fields.h \
	accounting/cli/functions.c accounting/cli/functions.h \
	accounting/cli/getters.c accounting/cli/getters.h accounting/cli/part_getters.c \
	accounting/cli/group.c accounting/cli/group.h \
	accounting/cli/output.c accounting/cli/output.h \
	accounting/cli/progress.c accounting/cli/progress.h \
	accounting/cli/remarks.c accounting/cli/remarks.h \
	accounting/cli/selection.c accounting/cli/selection.h \
	accounting/cli/show.c accounting/cli/show.h \
	accounting/cli/sorter.c accounting/cli/sorter.h \
	accounting/cli/source.c accounting/cli/source.h \
	accounting/cli/style.c accounting/cli/style.h \
	accounting/cli/times.c accounting/cli/times.h \
	accounting/cli/value.c accounting/cli/value.h \
	accounting/cli/views.c accounting/cli/views.h \
	accounting/cli/waiting.c accounting/cli/waiting.h
accounting_cli_libcli_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_libcli_la_LIBADD = $(JSON_LIBS)

# What a program links to use the store, and to print from it.
STORE_LDADD = accounting/store/libstore.la accounting/wire/libwire.la common/libcommon.la
CLI_LDADD = accounting/cli/libcli.la accounting/cli/libflags.la $(STORE_LDADD)

bin_PROGRAMS += accounting/cli/mpiacct
accounting_cli_mpiacct_SOURCES = accounting/cli/mpiacct.c
accounting_cli_mpiacct_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_mpiacct_LDADD = $(DIAGNOSIS_LDADD)

bin_PROGRAMS += accounting/cli/mpiacct-qacct
accounting_cli_mpiacct_qacct_SOURCES = accounting/cli/mpiacct-qacct.c \
	accounting/cli/qacct.h accounting/cli/qacct_block.c accounting/cli/qacct_table.c
accounting_cli_mpiacct_qacct_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_mpiacct_qacct_LDADD = $(CLI_LDADD)

sbin_PROGRAMS += accounting/collector/mpiacctd
accounting_collector_mpiacctd_SOURCES = accounting/collector/mpiacctd.c $(collector_sources)
collector_sources = \
	accounting/collector/clients.c accounting/collector/clients.h \
	accounting/collector/crowd.c accounting/collector/crowd.h \
	accounting/collector/health.c accounting/collector/health.h \
	accounting/collector/keeper.c accounting/collector/keeper.h \
	accounting/collector/helper.c accounting/collector/helper.h \
	accounting/collector/lane.c accounting/collector/lane.h \
	accounting/collector/log.c accounting/collector/log.h \
	accounting/collector/privacy.c accounting/collector/privacy.h \
	accounting/collector/reply.c accounting/collector/reply.h \
	accounting/collector/server.c accounting/collector/server.h \
	accounting/collector/settings.c accounting/collector/settings.h \
	accounting/collector/writer.c accounting/collector/writer.h
accounting_collector_mpiacctd_CPPFLAGS = $(ACCOUNTING_CPPFLAGS) $(EVENT_CFLAGS) \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"'
accounting_collector_mpiacctd_LDADD = accounting/cli/libflags.la $(STORE_LDADD) $(EVENT_LIBS)

# A program of its own, so that the collector neither links libslurm nor dies with it.
pkglibexec_PROGRAMS = accounting/slurm/mpiacct-slurm
accounting_slurm_mpiacct_slurm_SOURCES = \
	accounting/slurm/mpiacct-slurm.c accounting/slurm/channel.h \
	accounting/slurm/convert.c accounting/slurm/convert.h \
	accounting/slurm/dbd.c accounting/slurm/dbd.h \
	accounting/slurm/rounds.c accounting/slurm/rounds.h \
	accounting/slurm/summary.c accounting/slurm/summary.h
accounting_slurm_mpiacct_slurm_CPPFLAGS = $(ACCOUNTING_CPPFLAGS) $(SLURM_CFLAGS)
accounting_slurm_mpiacct_slurm_LDADD = $(STORE_LDADD) $(SLURM_LIBS)
