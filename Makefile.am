ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(builddir) \
	-DPKGLIBDIR='"$(pkglibdir)"' -DLOCALSTATEDIR='"$(localstatedir)"' \
	-DSLURM_CONF_FILE='"$(slurmconf)"' $(PROTOBUF_CFLAGS)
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
include accounting/Makefile.inc
include spank/Makefile.inc
