/* The fields that format= can name. Their rows have only a line. */
#ifndef MPIACCT_REPORT_FIGURES_H
#define MPIACCT_REPORT_FIGURES_H

#include "accounting/cli/report/result.h"

extern const struct field_table report_fields;

const struct field *figures_of_key(enum key key);

/* Whether the field is in the unit of -t. */
bool figures_is_time(const struct field *field);

/* Puts the unit of -t into the names of the columns that are in it. Returns what to free. */
struct field *figures_name_unit(GArray *columns, const struct time_unit *unit);

#endif
