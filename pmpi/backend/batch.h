/* The requests that one call starts or completes, as they were before it.
 *
 * MPI overwrites the handle of a request that it completes, so we keep the handles. Another thread
 * may be given such a handle before the call returns, so once a second thread has called MPI we
 * also take the entries out of the table, and put back those that are still pending. */
#ifndef MPIACCT_PMPI_BACKEND_BATCH_H
#define MPIACCT_PMPI_BACKEND_BATCH_H

#include <string.h>

#include "pmpi/backend/finish.h"

enum { BATCH_INLINE = 16 };

struct claim {
    struct pending copy;
    struct pending *entry;
};

/* Room for a small batch on the caller's stack. */
struct batch_room {
    MPI_Request handles[BATCH_INLINE];
    MPI_Status statuses[BATCH_INLINE];
    struct claim claims[BATCH_INLINE];
};

struct batch {
    struct call call;
    int count;
    bool claimed;
    struct table_level *level; /* the requests as they were: see requests_share */
    MPI_Request *handles;
    MPI_Status *statuses; /* for a program that ignores them */
    struct claim *claims;
    uint64_t bytes;
};

#pragma GCC visibility push(hidden)

extern bool requests_are_shared;

/* Lends the thread's scratch memory, enough for count requests, or returns NULL. */
struct claim *scratch_take(struct thread *thread, int count);
void scratch_return(struct thread *thread, struct claim *claims);

void claims_take(struct claim *claims, int count, const MPI_Request *handles);
void claims_return(const struct claim *claims, int count);

#pragma GCC visibility pop

ALWAYS_INLINE struct pending *pending_find(struct table_level *level, MPI_Request request)
{
    return request_is_constant(request) ? NULL : level_find(level, KEY(request));
}

ALWAYS_INLINE struct traffic pending_traffic(const struct pending *pending)
{
    return (struct traffic){pending->sent, pending->received, NULL, pending->form & FORM_ARRIVAL};
}

/* A batch is empty if the arguments are not valid, or memory has run out. */
ALWAYS_INLINE struct batch batch_open(struct call call, struct batch_room *room, int count,
                                      const MPI_Request *handles)
{
    struct table_level *const level = table_newest(&requests);
    struct batch batch = {.call = call,
                          .count = likely(handles && count > 0) ? count : 0,
                          .claimed = __atomic_load_n(&requests_are_shared, __ATOMIC_ACQUIRE),
                          .level = level,
                          .handles = room->handles,
                          .statuses = room->statuses,
                          .claims = room->claims};

    if (unlikely(batch.count > BATCH_INLINE)) {
        batch.claims = scratch_take(call.thread, count);
        if (!batch.claims)
            return (struct batch){.call = call};
        batch.handles = (MPI_Request *)(batch.claims + count);
        batch.statuses = (MPI_Status *)(batch.handles + count);
    }
    if (batch.claimed) {
        claims_take(batch.claims, batch.count, handles);
    } else if (likely(batch.count <= 2)) {
        if (batch.count > 0) {
            batch.handles[0] = handles[0];
            batch.handles[batch.count - 1] = handles[batch.count - 1];
        }
    } else {
        memcpy(batch.handles, handles, (size_t)batch.count * sizeof(MPI_Request));
    }
    return batch;
}

ALWAYS_INLINE MPI_Status *batch_statuses(const struct batch *batch, MPI_Status *statuses)
{
    return statuses == MPI_STATUSES_IGNORE && batch->count > 0 ? batch->statuses : statuses;
}

/* What request i will count, or NULL. i may be any number, MPI_UNDEFINED too. */
ALWAYS_INLINE struct pending *batch_pending(const struct batch *batch, int i)
{
    if (unlikely((unsigned)i >= (unsigned)batch->count))
        return NULL;
    return batch->claimed ? &batch->claims[i].copy : pending_find(batch->level, batch->handles[i]);
}

/* Leaves the call, in the size class of the bytes that it has started or completed. */
ALWAYS_INLINE int batch_close(const struct batch *batch, int result)
{
    if (batch->claimed)
        claims_return(batch->claims, batch->count);
    if (unlikely(batch->count > BATCH_INLINE))
        scratch_return(batch->call.thread, batch->claims);
    call_leave_sized(batch->call, batch->bytes);
    return result;
}

/* Declares `call` and `batch`, or returns what pass_through does. */
#define ENTER_BATCH(name, count, handles, pass_through) \
    ENTER(name, pass_through);                          \
    struct batch_room room;                             \
    struct batch batch = batch_open(call, &room, count, handles)

#endif
