/* A table with a Record__Call for each function, over all size classes. */
#ifndef MPIACCT_CLI_FUNCTIONS_H
#define MPIACCT_CLI_FUNCTIONS_H

#include <glib.h>

#include "accounting/cli/row.h"

GHashTable *functions_create(void);
void functions_add(GHashTable *functions, Record__Call *const *calls, size_t count);

/* The slowest first. The list points into the table. */
GList *functions_by_time(GHashTable *functions);

/* A row that points to call. whole is what call is a part of: its time is the base of MPIPct. */
struct row functions_row(const Record__Call *call, const struct row *whole);

#endif
