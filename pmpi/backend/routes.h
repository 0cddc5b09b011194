/* From a rank in a communicator or window to the counters for that peer. */
#ifndef MPIACCT_PMPI_BACKEND_ROUTES_H
#define MPIACCT_PMPI_BACKEND_ROUTES_H

#include "pmpi/backend/handles.h"
#include "pmpi/backend/thread.h"

struct address {
    int rank;
    uintptr_t handle;
    bool window;
};

#define IN_COMM(rank, comm) ((struct address){rank, KEY(comm), false})
#define IN_WINDOW(rank, window) ((struct address){rank, KEY(window), true})

#pragma GCC visibility push(hidden)

/* In MPI_COMM_WORLD, rank may also be one of the LEDGER_PEER values. */
struct ledger_peer *route_find(int rank, uintptr_t handle, bool window);

/* Call when a communicator or window has been made with the same ranks as comm. */
void routes_copy(uintptr_t comm, uintptr_t made);

/* Call before a communicator or window is freed. */
void routes_forget(uintptr_t handle);

/* For handles_forget_all. */
void routes_forget_all(void);

#pragma GCC visibility pop

/* For an address that a call has just accepted, and that is not MPI_PROC_NULL. */
ALWAYS_INLINE struct ledger_peer *route_to(struct address address)
{
    const struct route *const route = OPAQUE(&this_thread->routes[(unsigned)address.rank % ROUTES]);

    if (unlikely(route->rank != address.rank) ||
        unlikely(SHARED_WORD(route->handle) != address.handle))
        return route_find(address.rank, address.handle, address.window);
    return route->peer;
}

#endif
