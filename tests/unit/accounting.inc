# Tests of the store, the commands and the summary.
check_LTLIBRARIES = tests/unit/libscratch.la
tests_unit_libscratch_la_SOURCES = \
	tests/unit/made_up.c tests/unit/made_up.h \
	tests/unit/scratch_store.c tests/unit/scratch_store.h
tests_unit_libscratch_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS) $(MARIADB_CFLAGS)
scratch_libs = tests/unit/libscratch.la $(CLI_LDADD) $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/store_file
tests_unit_store_file_SOURCES = tests/unit/store_file.c
tests_unit_store_file_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_store_file_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/store_copy
tests_unit_store_copy_SOURCES = tests/unit/store_copy.c
tests_unit_store_copy_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_store_copy_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/store_records
tests_unit_store_records_SOURCES = tests/unit/store_records.c
tests_unit_store_records_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_store_records_LDADD = bench/libsynthetic.la $(scratch_libs)

check_PROGRAMS += tests/unit/store_listing
tests_unit_store_listing_SOURCES = tests/unit/store_listing.c
tests_unit_store_listing_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_store_listing_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/store_sql
tests_unit_store_sql_SOURCES = tests/unit/store_sql.c
tests_unit_store_sql_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_store_sql_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/store_jobs
tests_unit_store_jobs_SOURCES = tests/unit/store_jobs.c
tests_unit_store_jobs_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_store_jobs_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/snapshots
tests_unit_snapshots_SOURCES = tests/unit/snapshots.c
tests_unit_snapshots_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_snapshots_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/store_totals
tests_unit_store_totals_SOURCES = tests/unit/store_totals.c
tests_unit_store_totals_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_store_totals_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/views
tests_unit_views_SOURCES = tests/unit/views.c
tests_unit_views_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_views_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/questions
tests_unit_questions_SOURCES = tests/unit/questions.c
tests_unit_questions_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_questions_LDADD = accounting/cli/diagnosis/libdiagnosis.la $(scratch_libs)

check_PROGRAMS += tests/unit/selection
tests_unit_selection_SOURCES = tests/unit/selection.c
tests_unit_selection_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_selection_LDADD = $(scratch_libs)

check_PROGRAMS += tests/unit/summary
tests_unit_summary_SOURCES = tests/unit/summary.c accounting/slurm/summary.c
tests_unit_summary_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_summary_LDADD = $(STORE_LDADD) $(CMOCKA_LIBS)

# For the integration tests.
noinst_PROGRAMS = tests/integration/send-record
tests_integration_send_record_SOURCES = tests/integration/send-record.c tests/unit/made_up.c
tests_integration_send_record_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_integration_send_record_LDADD = accounting/wire/libwire.la common/libcommon.la $(GLIB_LIBS)
