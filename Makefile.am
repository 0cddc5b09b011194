ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(builddir) \
	-DPKGLIBDIR='"$(pkglibdir)"' -DLOCALSTATEDIR='"$(localstatedir)"' \
	-DBINDIR='"$(bindir)"' -DSLURM_CONF_FILE='"$(slurmconf)"' $(PROTOBUF_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes

bin_PROGRAMS =
sbin_PROGRAMS =
check_PROGRAMS =
noinst_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST =
TESTS = $(check_PROGRAMS)

%.pb-c.c %.pb-c.h: %.proto
	$(AM_V_GEN)$(PROTOC_C) -I$(srcdir) --c_out=$(builddir) $<

include common/Makefile.inc
include pmpi/Makefile.inc
include accounting/wire/Makefile.inc
include accounting/node/Makefile.inc
include accounting/report/Makefile.inc
include accounting/Makefile.inc
include accounting/cli/diagnosis/Makefile.inc
include accounting/check/Makefile.inc
include accounting/cli/report/Makefile.inc
include spank/Makefile.inc
include tests/unit/node.inc
include tests/unit/accounting.inc
include bench/Makefile.inc
include tests/fuzz/Makefile.inc
include man/Makefile.inc
include etc/Makefile.inc

# The tarball has every file that git tracks, so none can be forgotten. It carries their list, for
# a `make dist` in the unpacked tree.
dist-hook:
	(cd $(srcdir) && if test -e .git; then git ls-files; else cat MANIFEST; fi) >$(distdir)/MANIFEST
	chmod -R u+w $(distdir)
	tar -c -C $(srcdir) -T - <$(distdir)/MANIFEST >$(distdir)/tracked.tar
	cd $(distdir) && tar -xf tracked.tar && rm tracked.tar

# For scripts/test and scripts/lint.
.PHONY: check-programs print-unit-tests print-lint-flags
check-programs: $(check_PROGRAMS)
print-unit-tests:
	@echo $(TESTS)
lint_backend = pmpi/$(firstword $(MPI_BACKENDS))
print-lint-flags:
	@echo $(DEFS) $(filter-out -I%,$(AM_CPPFLAGS)) \
		-DPKGLIBEXECDIR='""' -DPKGDATADIR='""' -DEXAMPLE_CONF='""' $(filter -std=%,$(AM_CFLAGS)) -I$(abs_srcdir) \
		-I$(abs_srcdir)/pmpi \
		$(patsubst -I%,-isystem %,-I$(abs_builddir) -I$(abs_builddir)/$(lint_backend) \
			$(SLURM_CFLAGS) $(PMIX_CFLAGS) $(JSON_CFLAGS) $(GLIB_CFLAGS) $(MARIADB_CFLAGS)) \
		$(call mpi_flags,$(notdir $(lint_backend)))
