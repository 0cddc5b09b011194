/* The days and months of a time zone. A day may have 23 or 25 hours, and need have no midnight. */
#ifndef MPIACCT_REPORT_CALENDAR_H
#define MPIACCT_REPORT_CALENDAR_H

#include <glib.h>

#include "accounting/report/sum.h"

/* Reports know the times from 1970 until this one, in 2106. */
#define CALENDAR_END INT64_C(0xffffffff)

enum term { TERM_DAY, TERM_MONTH, TERM_NONE };

enum { DATE_SIZE = 16 };

/* The day or month in which time lies. */
struct span calendar_span(GTimeZone *zone, enum term term, int64_t time);

/* Its name, as 2027-01-31 or 2027-01. */
void calendar_name(GTimeZone *zone, enum term term, int64_t time, char name[DATE_SIZE]);

#endif
