node_test_libs = $(node_libs) $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/config
tests_unit_config_SOURCES = tests/unit/config.c tests/unit/unit.h
tests_unit_config_LDADD = $(node_test_libs)

check_PROGRAMS += tests/unit/gather
tests_unit_gather_SOURCES = tests/unit/gather.c pmpi/courier.c tests/unit/ledgers.h tests/unit/unit.h
tests_unit_gather_LDADD = $(node_test_libs)

check_PROGRAMS += tests/unit/reading
tests_unit_reading_SOURCES = tests/unit/reading.c tests/unit/ledgers.h tests/unit/unit.h
tests_unit_reading_LDADD = $(node_test_libs)

check_PROGRAMS += tests/unit/table
tests_unit_table_SOURCES = tests/unit/table.c pmpi/backend/table.c tests/unit/unit.h
tests_unit_table_LDADD = $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/timing
tests_unit_timing_SOURCES = tests/unit/timing.c pmpi/backend/timing.c tests/unit/unit.h
tests_unit_timing_LDADD = $(CMOCKA_LIBS)

check_PROGRAMS += tests/unit/network
tests_unit_network_SOURCES = tests/unit/network.c tests/unit/unit.h
tests_unit_network_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS)
tests_unit_network_LDADD = $(node_test_libs) $(GLIB_LIBS)

check_PROGRAMS += tests/unit/children
tests_unit_children_SOURCES = tests/unit/children.c spank/children.c spank/thread.c tests/unit/unit.h
tests_unit_children_CPPFLAGS = $(AM_CPPFLAGS)
tests_unit_children_LDADD = $(node_test_libs)

failing_flags = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray \
	-Wl,--wrap=aligned_alloc,--wrap=strdup,--wrap=opendir,--wrap=openat,--wrap=renameat \
	-Wl,--wrap=unlinkat,--wrap=fsync,--wrap=write

check_PROGRAMS += tests/unit/delivery
tests_unit_delivery_SOURCES = tests/unit/delivery.c tests/unit/failing.c tests/unit/failing.h
tests_unit_delivery_CPPFLAGS = $(AM_CPPFLAGS) $(GLIB_CFLAGS)
tests_unit_delivery_LDFLAGS = $(failing_flags)
tests_unit_delivery_LDADD = $(node_test_libs) $(GLIB_LIBS)

check_PROGRAMS += tests/unit/shortage
tests_unit_shortage_SOURCES = tests/unit/shortage.c tests/unit/failing.c pmpi/courier.c
tests_unit_shortage_LDFLAGS = $(failing_flags)
tests_unit_shortage_LDADD = $(node_test_libs)

check_PROGRAMS += tests/unit/patience
tests_unit_patience_SOURCES = tests/unit/patience.c tests/unit/ledgers.h tests/unit/unit.h
tests_unit_patience_LDADD = $(node_test_libs)
