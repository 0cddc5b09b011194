# What the store needs for site-wide reports. It is a part of libstore.
report_sources = \
	accounting/report/calendar.c accounting/report/calendar.h \
	accounting/report/cpus.c accounting/report/cpus.h \
	accounting/report/entry.c accounting/report/entry.h \
	accounting/report/exam.c accounting/report/exam.h \
	accounting/report/functions.c accounting/report/functions.h \
	accounting/report/groups.c accounting/report/groups.h \
	accounting/report/keys.c accounting/report/keys.h \
	accounting/report/parts.c accounting/report/parts.h \
	accounting/report/plan.c accounting/report/plan.h \
	accounting/report/sum.c accounting/report/sum.h \
	accounting/report/tab.c accounting/report/tab.h \
	accounting/report/top.c accounting/report/top.h \
	accounting/report/verdict.c accounting/report/verdict.h
report_built = accounting/report/book.pb-c.c accounting/report/book.pb-c.h \
	accounting/report/stems.inc
BUILT_SOURCES += $(report_built)
EXTRA_DIST += accounting/report/book.proto

accounting/report/stems.inc: pmpi/functions.txt
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's/[#|].*//' $< | grep -o '\<[A-Z][a-z_]*\>' | \
		sed 's/_c$$//' | LC_ALL=C sort -u | sed 's/.*/"&",/' >$@
