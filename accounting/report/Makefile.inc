# What the store needs for site-wide reports. It is a part of libstore.
report_sources = \
	accounting/report/cpus.c accounting/report/cpus.h \
	accounting/report/exam.c accounting/report/exam.h \
	accounting/report/verdict.c accounting/report/verdict.h
