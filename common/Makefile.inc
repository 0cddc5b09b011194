noinst_LTLIBRARIES += common/libcommon.la
common_libcommon_la_SOURCES = \
	common/clock.h common/hash.h common/ledger.h common/usage.h \
	common/config.c common/config.h \
	common/directory.c common/directory.h \
	common/error.c common/error.h \
	common/keyfile.c common/keyfile.h \
	common/metrics.c common/metrics.h \
	common/network.c common/network.h \
	common/notice.c common/notice.h \
	common/program.c common/program.h \
	common/record.c common/record.h \
	common/text.c common/text.h \
	common/user.c common/user.h \
	common/words.c common/words.h
nodist_common_libcommon_la_SOURCES = common/record.pb-c.c common/record.pb-c.h
common_libcommon_la_LIBADD = $(PROTOBUF_LIBS)

noinst_LTLIBRARIES += common/libcapture.la
common_libcapture_la_SOURCES = common/capture.c common/capture.h
common_libcapture_la_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS)

BUILT_SOURCES += common/record.pb-c.c common/record.pb-c.h
EXTRA_DIST += common/record.proto
