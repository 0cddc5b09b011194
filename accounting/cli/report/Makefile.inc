# mpiacct-report.
noinst_LTLIBRARIES += accounting/cli/report/libreport.la
accounting_cli_report_libreport_la_SOURCES = \
	accounting/cli/report/allocated.c accounting/cli/report/allocated.h \
	accounting/cli/report/figures.c accounting/cli/report/figures.h \
	accounting/cli/report/question.c accounting/cli/report/question.h \
	accounting/cli/report/reports.c accounting/cli/report/reports.h \
	accounting/cli/report/result.c accounting/cli/report/result.h \
	accounting/cli/report/pages.h \
	accounting/cli/report/prometheus.c \
	accounting/cli/report/site.c \
	accounting/cli/report/table.c
accounting_cli_report_libreport_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)

REPORT_LDADD = accounting/cli/report/libreport.la common/libcapture.la $(DIAGNOSIS_LDADD)

bin_PROGRAMS += accounting/cli/mpiacct-report
accounting_cli_mpiacct_report_SOURCES = accounting/cli/mpiacct-report.c
accounting_cli_mpiacct_report_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_mpiacct_report_LDADD = $(REPORT_LDADD)

check_PROGRAMS += tests/unit/report_sums
tests_unit_report_sums_SOURCES = tests/unit/report_sums.c tests/unit/history.c tests/unit/history.h
tests_unit_report_sums_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_report_sums_LDADD = $(REPORT_LDADD) $(scratch_libs)

check_PROGRAMS += tests/unit/reports
tests_unit_reports_SOURCES = tests/unit/reports.c
tests_unit_reports_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_reports_LDADD = $(REPORT_LDADD) $(scratch_libs)
