/* Watches a step's processes on this node, and fills in a roster as they end. One thread at a time
 * may use it. Nothing here waits, whatever the job does. */
#ifndef MPIACCT_NODE_GATHER_H
#define MPIACCT_NODE_GATHER_H

#include "accounting/node/board.h"
#include "accounting/node/roster.h"

struct gather;

/* roster must outlive the result, which is NULL on failure. */
struct gather *gather_create(struct roster *roster, struct error *error);
void gather_destroy(struct gather *gather);

/* Takes ledgers from uid on a socket at path. Without this only PMIx brings any. */
bool gather_listen(struct gather *gather, const char *path, uid_t uid, struct error *error);

/* Counts the node's network traffic from now on. board may be one with no file. The roster has it
 * up to the last gather_read_network, of which the one that says so is the last. */
void gather_start_network(struct gather *gather, struct board board);
void gather_read_network(struct gather *gather, bool last);

/* A descriptor that is readable when gather_serve has work. */
int gather_fd(const struct gather *gather);
void gather_serve(struct gather *gather);

/* task counts within the node, and number within the step. pid is a child of this process. */
void gather_task_started(struct gather *gather, uint32_t task, uint32_t number, pid_t pid);

/* published is the ledger that PMIx has for the task, or NULL. */
void gather_task_ended(struct gather *gather, uint32_t task, const struct metrics *usage,
                       const void *published, size_t size);

/* A copy of the roster that also has the running ranks, as they are now, or NULL. */
struct roster *gather_snapshot(const struct gather *gather);

/* Adds the ranks that are left, as they are now. */
void gather_sweep(struct gather *gather);

#endif
