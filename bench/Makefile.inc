# Synthetic load, for the benchmarks of the store and for the integration tests.
noinst_LTLIBRARIES += bench/libsynthetic.la
bench_libsynthetic_la_SOURCES = bench/synthetic.c bench/synthetic.h accounting/node/timeline.c
bench_libsynthetic_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
bench_libsynthetic_la_LIBADD = $(GLIB_LIBS) -lm

noinst_PROGRAMS += bench/load
bench_load_SOURCES = bench/load.c
bench_load_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
bench_load_LDFLAGS = -Wl,--wrap=munge_encode,--wrap=munge_decode
bench_load_LDADD = bench/libsynthetic.la accounting/wire/libwire.la common/libcommon.la

noinst_PROGRAMS += bench/year
bench_year_SOURCES = bench/year.c
bench_year_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
bench_year_LDADD = bench/libsynthetic.la $(STORE_LDADD)
