noinst_LTLIBRARIES += accounting/node/libnode.la
accounting_node_libnode_la_SOURCES = \
	accounting/node/calls.c accounting/node/calls.h \
	accounting/node/compose.c accounting/node/compose.h \
	accounting/node/gather.c accounting/node/gather.h \
	accounting/node/inbox.c accounting/node/inbox.h \
	accounting/node/preload.c accounting/node/preload.h \
	accounting/node/reading.c accounting/node/reading.h \
	accounting/node/spool.c accounting/node/spool.h \
	accounting/node/tally.c accounting/node/tally.h \
	accounting/node/usage.c accounting/node/usage.h
node_libs = accounting/node/libnode.la accounting/wire/libwire.la common/libcommon.la
