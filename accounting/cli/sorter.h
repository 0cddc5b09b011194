/* Holds the lines of rows back, to give them out in the order of some fields. */
#ifndef MPIACCT_CLI_SORTER_H
#define MPIACCT_CLI_SORTER_H

#include "accounting/cli/fields.h"

struct sorter;

/* list is like "-Sent,JobID". Returns NULL if it is malformed. */
struct sorter *sorter_create(const char *list, struct error *error);
void sorter_destroy(struct sorter *sorter);

/* A step's line stays with that of its job. */
void sorter_add(struct sorter *sorter, const struct row *row, const GString *line);

/* Rows that lack a value come last, and those that tie keep their order. */
void sorter_drain(struct sorter *sorter, void (*take)(void *context, const GString *lines),
                  void *context);

#endif
