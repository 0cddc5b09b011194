# The pages for people: --explain, --summary, --html and mpiacct-stat.
noinst_LTLIBRARIES += accounting/cli/diagnosis/libdiagnosis.la
accounting_cli_diagnosis_libdiagnosis_la_SOURCES = \
	accounting/cli/diagnosis/diagnose.c accounting/cli/diagnosis/diagnose.h \
	accounting/cli/diagnosis/facts.c accounting/cli/diagnosis/facts.h \
	accounting/cli/diagnosis/figures.c accounting/cli/diagnosis/figures.h \
	accounting/cli/diagnosis/findings.c accounting/cli/diagnosis/findings.h \
	accounting/cli/diagnosis/pages.h \
	accounting/cli/diagnosis/explain.c \
	accounting/cli/diagnosis/heatmap.c \
	accounting/cli/diagnosis/html.c \
	accounting/cli/diagnosis/line.c \
	accounting/cli/diagnosis/live.c \
	accounting/cli/diagnosis/scaling.c \
	accounting/cli/diagnosis/matrix.c accounting/cli/diagnosis/matrix.h \
	accounting/cli/diagnosis/phrase.c accounting/cli/diagnosis/phrase.h \
	accounting/cli/diagnosis/profile.c accounting/cli/diagnosis/profile.h \
	accounting/cli/diagnosis/prose.c accounting/cli/diagnosis/prose.h \
	accounting/cli/diagnosis/survey.c accounting/cli/diagnosis/survey.h \
	accounting/cli/diagnosis/traffic.c accounting/cli/diagnosis/traffic.h \
	accounting/cli/html/chart.c accounting/cli/html/chart.h \
	accounting/cli/html/markup.c accounting/cli/html/markup.h
accounting_cli_diagnosis_libdiagnosis_la_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)

DIAGNOSIS_LDADD = accounting/cli/diagnosis/libdiagnosis.la $(CLI_LDADD)

bin_PROGRAMS += accounting/cli/mpiacct-stat
accounting_cli_mpiacct_stat_SOURCES = accounting/cli/mpiacct-stat.c
accounting_cli_mpiacct_stat_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
accounting_cli_mpiacct_stat_LDADD = $(DIAGNOSIS_LDADD)

check_PROGRAMS += tests/unit/diagnosis
tests_unit_diagnosis_SOURCES = tests/unit/diagnosis.c
tests_unit_diagnosis_CPPFLAGS = $(ACCOUNTING_CPPFLAGS)
tests_unit_diagnosis_LDADD = accounting/cli/diagnosis/libdiagnosis.la $(scratch_libs)
