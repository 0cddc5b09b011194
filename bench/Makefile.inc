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

noinst_LTLIBRARIES += bench/libfilling.la
bench_libfilling_la_SOURCES = bench/filling.c bench/filling.h
bench_libfilling_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)

noinst_PROGRAMS += bench/day bench/year
bench_day_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
bench_day_LDADD = bench/libfilling.la bench/libsynthetic.la $(STORE_LDADD)
bench_year_CPPFLAGS = $(bench_day_CPPFLAGS)
bench_year_LDADD = $(bench_day_LDADD)
