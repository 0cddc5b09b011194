noinst_LTLIBRARIES += accounting/wire/libwire.la
accounting_wire_libwire_la_SOURCES = \
	accounting/wire/frame.c accounting/wire/frame.h \
	accounting/wire/link.c accounting/wire/link.h \
	accounting/wire/silence.c accounting/wire/silence.h
accounting_wire_libwire_la_CPPFLAGS = $(AM_CPPFLAGS) $(MUNGE_CFLAGS) $(MD_CFLAGS)
accounting_wire_libwire_la_LIBADD = $(MUNGE_LIBS) $(MD_LIBS)
