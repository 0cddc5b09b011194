# The shim and the back ends are linked by hand: libtool would add libc's symbol versions, and
# cannot make a list of libraries that only configure knows.

# GNU make 4.3 sometimes keeps the newline at the end of a file.
mpi_flags = $(strip $(file <pmpi/$(1)/flags))

GENERATE = $(AWK) -f $(srcdir)/pmpi/generate.awk
generator = $(srcdir)/pmpi/generate.awk $(srcdir)/pmpi/functions.txt
in_rank = pmpi/backend.h pmpi/mpiacct.h pmpi/courier.c pmpi/courier.h pmpi/objects.c pmpi/objects.h \
	pmpi/memory.h common/metrics.h common/usage.h \
	common/clock.h common/hash.h common/ledger.h common/notice.c common/notice.h

# With -nostdlib they name no library and no symbol version, and so load beside any glibc, such as
# a container's.
IN_RANK_LINK = $(COMPILE) -shared -fPIC -fvisibility=hidden -ffunction-sections -U_FORTIFY_SOURCE \
	$(LDFLAGS) -fno-lto -nostdlib -Wl,-z,undefs,--gc-sections -o $@ $(filter %.c %.S,$^) -lgcc

shim_sources = $(in_rank) \
	common/program.c common/program.h pmpi/shim/api.c pmpi/shim/api.h pmpi/shim/exec.c \
	pmpi/shim/asan.c pmpi/shim/asan.h pmpi/shim/choose.c pmpi/shim/choose.h \
	pmpi/shim/environment.h pmpi/shim/exports.S pmpi/shim/handover.c pmpi/shim/handover.h \
	pmpi/shim/loading.c pmpi/shim/loading.h pmpi/shim/patch.c pmpi/shim/patch.h \
	pmpi/shim/peak.c pmpi/shim/resolve.c pmpi/shim/scope.c pmpi/shim/scope.h pmpi/shim/shim.map \
	pmpi/shim/symbols.c pmpi/shim/symbols.h pmpi/shim/weak.c pmpi/shim/weak.h

pmpi/exports.inc: $(generator)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GENERATE) -v make=exports $(filter %.txt,$^) > $@

# Tests set this to build the shim or a back end with other flags.
rank_dir = pmpi

$(rank_dir)/libmpiacct.so: $(shim_sources) pmpi/exports.inc
	$(AM_V_CCLD)$(IN_RANK_LINK) -fno-stack-protector -fno-sanitize=all \
		-Wl,--hash-style=gnu,--version-script=$(srcdir)/pmpi/shim/shim.map

backend_sources = $(in_rank) \
	common/error.c common/error.h common/text.c common/text.h common/words.c common/words.h \
	common/network.c common/network.h \
	pmix_hooks/publish.c pmix_hooks/publish.h pmix_hooks/route.h \
	pmpi/backend/abi.c pmpi/backend/abi.h pmpi/backend/batch.c pmpi/backend/batch.h \
	pmpi/backend/api.c pmpi/backend/api.h \
	pmpi/backend/book.c pmpi/backend/book.h pmpi/backend/call.c pmpi/backend/call.h \
	pmpi/backend/caller.c pmpi/backend/caller.h pmpi/backend/complete.c pmpi/backend/finish.h \
	pmpi/backend/files.c pmpi/backend/files.h pmpi/backend/forget.c pmpi/backend/forget.h \
	pmpi/backend/handles.c pmpi/backend/handles.h pmpi/backend/identity.c \
	pmpi/backend/identity.h pmpi/backend/mpi_headers.h \
	pmpi/backend/overhead.c pmpi/backend/overhead.h \
	pmpi/backend/internal.c pmpi/backend/internal.h pmpi/backend/regions.c \
	pmpi/backend/routes.c pmpi/backend/routes.h pmpi/backend/sessions.c pmpi/backend/sessions.h \
	pmpi/backend/start.c pmpi/backend/stopwatch.c pmpi/backend/stopwatch.h \
	pmpi/backend/table.c pmpi/backend/table.h pmpi/backend/thread.c pmpi/backend/thread.h \
	pmpi/backend/tick.c pmpi/backend/tick.h \
	pmpi/backend/timing.c pmpi/backend/timing.h pmpi/backend/traffic.h \
	pmpi/backend/waitall.h pmpi/backend/window.c pmpi/backend/window.h

pmpi/%/mpi.i: pmpi/backend/mpi_headers.h pmpi/%/flags
	$(AM_V_GEN)$(CC) $(call mpi_flags,$*) -E -P -x c -o $@ $<

pmpi/%/functions.h: pmpi/%/mpi.i $(generator)
	$(AM_V_GEN)$(GENERATE) -v make=functions $(filter %.txt,$^) $< > $@

pmpi/%/wrappers.c: pmpi/%/mpi.i $(generator)
	$(AM_V_GEN)$(GENERATE) -v make=wrappers $(filter %.txt,$^) $< > $@

# These take a third off what a non-blocking exchange costs.
backend_tuning = -falign-functions=64 -falign-jumps=16 -fno-tree-vectorize

$(rank_dir)/mpi-%.so: $(backend_sources) pmpi/%/functions.h pmpi/%/wrappers.c
	$(AM_V_CCLD)$(IN_RANK_LINK) $(backend_tuning) -Ipmpi/$* $(call mpi_flags,$*) \
		$(patsubst -I%,-isystem %,$(PMIX_CFLAGS))

.SECONDARY:
.DELETE_ON_ERROR:

rankdir = $(pkglibdir)
rank_DATA = pmpi/libmpiacct.so $(MPI_BACKENDS:%=pmpi/mpi-%.so)

# The directories that $PLATFORM in SHIM_PRELOAD can name.
if X86_64
emptydir = $(pkglibdir)/i686
empty_DATA = pmpi/i686/libmpiacct.so
platforms = x86_64 haswell xeon_phi

pmpi/i686/libmpiacct.so: pmpi/shim/i386.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -m32 -shared -nostdlib -o $@ $<
endif

install-data-hook:
	for name in $(platforms); do ln -sfn . "$(DESTDIR)$(pkglibdir)/$$name" || exit; done

uninstall-hook:
	rm -f $(platforms:%="$(DESTDIR)$(pkglibdir)/%")

# make install-mpi MPICC=PATH: adds one more back end to an installation.
.PHONY: install-mpi
install-mpi:
	@test -n "$(MPICC)" || { echo "usage: make install-mpi MPICC=PATH" >&2; exit 1; }
	described=$$(CC="$(CC)" $(srcdir)/pmpi/describe-mpi "$(MPICC)") && name=$${described%% *} && \
	$(MKDIR_P) pmpi/$$name "$(DESTDIR)$(pkglibdir)" && \
	echo "$${described#"$$name"}" > pmpi/$$name/flags && $(MAKE) pmpi/mpi-$$name.so && \
	$(INSTALL_DATA) pmpi/mpi-$$name.so "$(DESTDIR)$(pkglibdir)"

EXTRA_DIST += pmpi/shim/i386.c $(shim_sources) $(backend_sources) pmpi/describe-mpi pmpi/functions.txt \
	pmpi/generate.awk
CLEANFILES += pmpi/*.so $(empty_DATA) pmpi/exports.inc pmpi/*/mpi.i pmpi/*/functions.h pmpi/*/wrappers.c
DISTCLEANFILES = pmpi/*/flags

include_HEADERS = pmpi/mpiacct.h pmpi/mpiacct.f90
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = pmpi/mpiacct.pc
