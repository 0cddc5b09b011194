/* What we know of datatypes and communicators, asked of the library once for each handle. Use
 * these only on handles that a call has just accepted. */
#ifndef MPIACCT_PMPI_BACKEND_HANDLES_H
#define MPIACCT_PMPI_BACKEND_HANDLES_H

#include "pmpi/backend/thread.h"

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

/* Its values point to a struct comm, or are NULL. */
extern struct table known_comms;

uint64_t buffer_size_slowly(MPI_Count count, MPI_Datatype type);
const struct comm *comm_of_slowly(MPI_Comm comm);

/* Whether this thread is in a callback of a handle that is being freed, and must keep nothing. */
bool handles_are_dying(void);

/* No other thread may be in MPI. */
void handles_forget_all(void);

#pragma GCC visibility pop

#define KEY(handle) ((uintptr_t)(handle))

/* Each thread keeps the sizes of the datatypes that it has used lately. */
ALWAYS_INLINE struct known_type *type_place(struct thread *thread, MPI_Datatype type)
{
    return &thread->types[(uint32_t)KEY(type) * UINT32_C(0x61c88647) >> (32 - TYPE_BITS)];
}

/* With no elements the datatype may be anything, so the library is not asked. */
ALWAYS_INLINE uint64_t buffer_size(MPI_Count count, MPI_Datatype type)
{
    if (__builtin_constant_p(count) && count == 0)
        return 0;
    const struct known_type *const known = type_place(this_thread, type);
    return likely(SHARED_WORD(known->handle) == KEY(type)) ? (uint64_t)count * known->size
                                                           : buffer_size_slowly(count, type);
}

ALWAYS_INLINE const struct comm *comm_of(MPI_Comm comm)
{
    struct comm *const *const value = table_peek(&known_comms, KEY(comm));
    const struct comm *const known =
        likely(value) ? __atomic_load_n(value, __ATOMIC_ACQUIRE) : NULL;
    return likely(known) ? known : comm_of_slowly(comm);
}

#endif
