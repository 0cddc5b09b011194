/* Made-up ledgers. */
#ifndef MPIACCT_TESTS_LEDGERS_H
#define MPIACCT_TESTS_LEDGERS_H

#include <stdio.h>
#include <string.h>

#include "common/clock.h"
#include "common/ledger.h"

/* A rank that began at 1 s, and whose window runs from 2 s to 12 s. */
static inline void ledger_begin(struct ledger *ledger, uint32_t rank, uint32_t size)
{
    static uint64_t token;

    memset(ledger, 0, ledger_size(&ledger->header));
    token++;
    ledger->header = (struct ledger_header){.magic = LEDGER_MAGIC,
                                            .token = token,
                                            .state = LEDGER_FINISHED,
                                            .run = 7,
                                            .rank = rank,
                                            .size = size,
                                            .init_start = NS_PER_S + token,
                                            .window_start = 2 * NS_PER_S,
                                            .window_end = 12 * NS_PER_S,
                                            .finalize_end = 15 * NS_PER_S,
                                            .program = "solver"};
}

static inline struct ledger_thread *ledger_add_thread(struct ledger *ledger, uint64_t mpi_ns)
{
    struct ledger_entry *const entry = &ledger->entries[ledger->header.used++];

    entry->kind = ENTRY_THREAD;
    entry->thread.mpi_ns = (int64_t)mpi_ns;
    return &entry->thread;
}

static inline struct ledger_cell *ledger_add_cell(struct ledger *ledger, const char *name,
                                                  struct ledger_cell cell)
{
    struct ledger_entry *const entry = &ledger->entries[ledger->header.used++];

    entry->kind = ENTRY_CELL;
    entry->cell = cell;
    snprintf(entry->cell.name, sizeof entry->cell.name, "%s", name);
    return &entry->cell;
}

#define CELL(...) ((struct ledger_cell){__VA_ARGS__})

#endif
