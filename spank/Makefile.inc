spankdir = $(libdir)/slurm
spank_LTLIBRARIES = spank/spank_mpiacct.la
spank_spank_mpiacct_la_SOURCES = \
	pmix_hooks/fetch.c pmix_hooks/fetch.h pmix_hooks/route.h \
	spank/children.c spank/children.h \
	spank/entry.c \
	spank/inject.c spank/inject.h \
	spank/job.c spank/job.h \
	spank/option.c spank/option.h \
	spank/snapshot.c spank/snapshot.h \
	spank/step.c spank/step.h \
	spank/summary.c spank/summary.h \
	spank/thread.c spank/thread.h \
	spank/worker.c spank/worker.h
spank_spank_mpiacct_la_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CFLAGS) \
	$(patsubst -I%,-isystem %,$(PMIX_CFLAGS))
spank_spank_mpiacct_la_LIBADD = $(node_libs) -ldl
# nodelete: a worker that is stuck in the kernel must still find its code when it wakes.
# Bsymbolic: our names must not resolve to Slurm's.
spank_spank_mpiacct_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete,-Bsymbolic \
	-export-symbols-regex '^(slurm_spank_|plugin_(name|type|version)$$|spank_plugin_version$$)'
