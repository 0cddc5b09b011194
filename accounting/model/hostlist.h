/* Slurm's short way to write many names: n[01-04,7],gpu[1-2]x[0-1]. */
#ifndef MPIACCT_MODEL_HOSTLIST_H
#define MPIACCT_MODEL_HOSTLIST_H

#include <stdbool.h>

/* Returns whether to go on. */
typedef bool hostlist_visitor(const char *name, void *context);

/* Visits each name in turn. Returns false if the list is malformed or the visitor stops. */
bool hostlist_each(const char *list, hostlist_visitor *visit, void *context);

#endif
