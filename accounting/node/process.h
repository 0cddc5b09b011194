/* A task that is being watched, or a rank whose ledger we hold. */
#ifndef MPIACCT_NODE_PROCESS_H
#define MPIACCT_NODE_PROCESS_H

#include <sys/queue.h>

#include "accounting/node/roster.h"

struct process {
    LIST_ENTRY(process) link;
    uint32_t task;
    pid_t pid;
    int pidfd;  /* -1 once it has ended */
    int ledger; /* -1 for a task */
    uint64_t end;
    struct metrics usage;   /* as it ended */
    uint64_t awaited_token; /* it has ended, and its task's end will bring its PMIx copy */
};

LIST_HEAD(processes, process);

/* Adds a rank to roster from its ledger, or refuses it. */
void process_enrol(const struct process *process, struct roster *roster, Record__Source source);

/* The same for a rank of which PMIx has brought this copy. */
void process_enrol_copy(const struct process *process, struct roster *roster, struct reading *copy);

/* A job can make its ledgers slow to read, so the next two give up after a while. */

/* Adds the ranks' counters, as they are now, to totals. */
bool processes_add_up(const struct processes *processes, struct metrics *totals);

/* A copy of roster that also has these processes, as they are now, or NULL. */
struct roster *processes_snapshot(const struct processes *processes, const struct roster *roster);

#endif
