/* --mpi-volume=internal: the messages that Open MPI sends to carry out collectives.
 *
 * Its pml monitoring counts every message that the process sends. What that count gains during a
 * collective is the collective's. Non-blocking ones go on during later point-to-point, wait and
 * test calls: what it gains there, less the program's own messages, goes to the one that was
 * started last. */
#ifndef MPIACCT_PMPI_BACKEND_INTERNAL_H
#define MPIACCT_PMPI_BACKEND_INTERNAL_H

#include "pmpi/backend/thread.h"

#pragma GCC visibility push(hidden)

extern bool internal_is_on;

/* Before and after MPI_Init, and as MPI_Finalize begins. The ledger says why if it is not on. */
void internal_prepare(void);
void internal_start(int thread_level);
void internal_stop(void);

/* Around each call while it is on, all of which are timed. */
void internal_enter(struct thread *thread, enum function function);
void internal_leave(struct thread *thread, enum function function, struct ledger_cell *cell);

#pragma GCC visibility pop

#endif
