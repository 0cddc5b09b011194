noinst_LTLIBRARIES += accounting/node/libnode.la
accounting_node_libnode_la_SOURCES = \
	accounting/node/board.c accounting/node/board.h \
	accounting/node/calls.c accounting/node/calls.h \
	accounting/node/compose.c accounting/node/compose.h \
	accounting/node/delivery.c accounting/node/delivery.h \
	accounting/node/gather.c accounting/node/gather.h \
	accounting/node/inbox.c accounting/node/inbox.h \
	accounting/node/interfaces.c accounting/node/interfaces.h \
	accounting/node/peers.c accounting/node/peers.h \
	accounting/node/preload.c accounting/node/preload.h \
	accounting/node/process.c accounting/node/process.h \
	accounting/node/reading.c accounting/node/reading.h \
	accounting/node/regions.c accounting/node/regions.h \
	accounting/node/rows.c accounting/node/rows.h \
	accounting/node/rundir.c accounting/node/rundir.h \
	accounting/node/spool.c accounting/node/spool.h \
	accounting/node/roster.c accounting/node/roster.h \
	accounting/node/timeline.c accounting/node/timeline.h \
	accounting/node/usage.c accounting/node/usage.h
node_libs = accounting/node/libnode.la accounting/wire/libwire.la common/libcommon.la

# The commands that do a node's work.
bin_PROGRAMS += accounting/cli/mpiacct-run
accounting_cli_mpiacct_run_SOURCES = accounting/cli/mpiacct-run.c \
	accounting/cli/supervise.c accounting/cli/supervise.h
accounting_cli_mpiacct_run_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_mpiacct_run_LDADD = accounting/node/libnode.la $(DIAGNOSIS_LDADD)

sbin_PROGRAMS += accounting/cli/mpiacct-admin
accounting_cli_mpiacct_admin_SOURCES = accounting/cli/mpiacct-admin.c accounting/cli/tasks.h \
	accounting/cli/backup.c accounting/cli/move.c
accounting_cli_mpiacct_admin_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_mpiacct_admin_LDADD = accounting/check/libcheck.la accounting/cli/libflags.la \
	accounting/store/libstore.la common/libcapture.la $(node_libs)
