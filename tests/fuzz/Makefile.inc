# Only scripts/fuzz builds this, with clang.
EXTRA_PROGRAMS = tests/fuzz/fuzz
tests_fuzz_fuzz_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h tests/fuzz/mutate.c \
	tests/fuzz/commands.c tests/fuzz/node.c tests/fuzz/store.c tests/fuzz/texts.c tests/fuzz/wire.c \
	tests/fuzz/mpiacct.c tests/fuzz/mpiacct-qacct.c tests/fuzz/mpiacct-report.c \
	tests/fuzz/mpiacct-run.c tests/fuzz/mpiacct-stat.c \
	tests/unit/made_up.c $(collector_sources) \
	accounting/cli/qacct_block.c accounting/cli/qacct_table.c accounting/cli/supervise.c
tests_fuzz_fuzz_CPPFLAGS = $(accounting_collector_mpiacctd_CPPFLAGS) $(MARIADB_CFLAGS) $(MUNGE_CFLAGS)
tests_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer -Wl,--wrap=source_query,--wrap=g_spawn_sync \
	-Wl,--wrap=getopt_long,--wrap=getopt_long_only,--wrap=munge_encode,--wrap=munge_decode
tests_fuzz_fuzz_LDADD = accounting/check/libcheck.la accounting/node/libnode.la $(REPORT_LDADD) \
	$(EVENT_LIBS)

.PHONY: fuzzer
fuzzer: $(filter common/% accounting/%,$(BUILT_SOURCES))
	@$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzz
