/* A table with a Record__Call for each function, over all size classes. */
#ifndef MPIACCT_CLI_FUNCTIONS_H
#define MPIACCT_CLI_FUNCTIONS_H

#include <glib.h>

#include "common/record.h"

GHashTable *functions_create(void);
void functions_add(GHashTable *functions, Record__Call *const *calls, size_t count);

/* The slowest first. The list points into the table. */
GList *functions_by_time(GHashTable *functions);

#endif
