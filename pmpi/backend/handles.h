/* What we know of datatypes and communicators, asked of the library once for each handle. Use
 * these only on handles that a call has just accepted. */
#ifndef MPIACCT_PMPI_BACKEND_HANDLES_H
#define MPIACCT_PMPI_BACKEND_HANDLES_H

#include "pmpi/backend/abi.h"
#include "pmpi/backend/table.h"

#pragma GCC visibility push(hidden)

/* The neighbours in one direction, some of which may be MPI_PROC_NULL. */
struct neighbors {
    int count;
    const int *ranks;
};

struct comm {
    int rank;
    int size;
    int peers; /* the size of the remote group, if there is one */
    bool inter;
    struct neighbors in;
    struct neighbors out;
    int ranks[];
};

/* A datatype's value is its size plus 1, and a communicator's a struct comm *. 0 is unknown. */
extern struct table known_types, known_comms;

uint64_t type_size_slowly(MPI_Datatype type);
const struct comm *comm_of_slowly(MPI_Comm comm);

/* Whether this thread is in a callback of a handle that is being freed, and must keep nothing. */
bool handles_are_dying(void);

#pragma GCC visibility pop

#define KEY(handle) ((uintptr_t)(handle))

ALWAYS_INLINE uint64_t type_size(MPI_Datatype type)
{
    const uint64_t *const value = table_peek(&known_types, KEY(type));
    const uint64_t known = likely(value) ? __atomic_load_n(value, __ATOMIC_RELAXED) : 0;
    return likely(known) ? known - 1 : type_size_slowly(type);
}

/* With no elements the datatype may be anything, so it is not looked at. */
ALWAYS_INLINE uint64_t buffer_size(MPI_Count count, MPI_Datatype type)
{
    return likely(count > 0) ? (uint64_t)count * type_size(type) : 0;
}

ALWAYS_INLINE const struct comm *comm_of(MPI_Comm comm)
{
    struct comm *const *const value = table_peek(&known_comms, KEY(comm));
    const struct comm *const known =
        likely(value) ? __atomic_load_n(value, __ATOMIC_ACQUIRE) : NULL;
    return likely(known) ? known : comm_of_slowly(comm);
}

#endif
