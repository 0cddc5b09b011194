/* This rank's ledger, from the writer's side. */
#ifndef MPIACCT_PMPI_BACKEND_BOOK_H
#define MPIACCT_PMPI_BACKEND_BOOK_H

#include <stdbool.h>

#include "common/ledger.h"

extern struct ledger *book __attribute__((visibility("hidden")));

/* Makes the ledger and hands it to whoever measures us. Where it cannot be shared it is private,
 * and PMIx is the only way out. */
bool book_open(void);

/* A zeroed entry, or NULL if the ledger is full. book_finish_entry makes it count. */
struct ledger_entry *book_add_entry(void);
void book_finish_entry(struct ledger_entry *entry, enum ledger_entry_kind kind);

/* Says why the counts are not whole. The first reason stays. */
void book_note(const char *reason);

/* The same for a lesser reason, which gives way to any of those. */
void book_remark(const char *reason);

/* Writes down the process's CPU time and peak memory so far. */
void book_take_usage(void);

/* Puts a copy into the step's PMIx server, if there is one. */
void book_publish(void);

#endif
