/* The requests that one call starts or completes, as they were before it.
 *
 * MPI overwrites the handle of a request that it completes. A call that deals with all of its
 * requests looks them up first. One that may deal with few only keeps the handles.
 *
 * Another thread may be given such a handle before the call returns. So once a second thread has
 * called MPI, each call claims its entries: it takes them out of the table, and puts back those
 * that are still pending. */
#ifndef MPIACCT_PMPI_BACKEND_BATCH_H
#define MPIACCT_PMPI_BACKEND_BATCH_H

#include <string.h>

#include "pmpi/backend/finish.h"

enum batch_plan {
    BATCH_FEW = 0,
    BATCH_ALL = 1,      /* it deals with all of them */
    BATCH_STATUSES = 2, /* it has a status for each */
};

enum { BATCH_ROOM = 2048 };

struct claim;

struct batch {
    int count;
    bool unusual;              /* it is empty, has claims, or does not fit its room */
    struct table_level *level; /* the requests as they were, if it has only kept their handles */
    void *members;             /* their entries or handles */
    MPI_Status *statuses;      /* for a program that ignores them */
    /* These two are set only if it is unusual. */
    struct claim *claims;
    void *scratch;
    _Alignas(void *) char room[BATCH_ROOM];
};

#pragma GCC visibility push(hidden)

extern bool requests_are_shared;

/* The entry of each request that has none. Nothing is due, so it is never written. */
extern struct pending no_pending;

/* A batch is left empty if the arguments are not valid, or memory has run out. */
void batch_open_slowly(struct batch *batch, enum batch_plan plan, int count,
                       const MPI_Request *handles, struct table_level *level);
void batch_close_slowly(struct batch *batch);

#pragma GCC visibility pop

/* Not through level_peek, with which GCC lays out a loop that is slower for constant requests. */
ALWAYS_INLINE struct pending *pending_find(struct table_level *level, MPI_Request request)
{
    if (request_is_constant(request))
        return &no_pending;
    struct table_slot *const slot = level_home(level, KEY(request));
    return likely(SHARED_WORD(slot->key) == KEY(request))
               ? (void *)slot->value
               : table_search(level, KEY(request), &no_pending);
}

ALWAYS_INLINE struct traffic pending_traffic(const struct pending *pending)
{
    return (struct traffic){pending->sent, pending->received, NULL, pending->form & FORM_ARRIVAL,
                            pending->form & FORM_MESSAGE};
}

ALWAYS_INLINE void batch_fill(struct batch *batch, enum batch_plan plan, int count,
                              const MPI_Request *handles, struct table_level *level)
{
    batch->level = plan & BATCH_ALL ? NULL : level;
    if (plan & BATCH_ALL) {
        struct pending **const entries = batch->members;
        for (int i = 0; i < count; i++)
            entries[i] = pending_find(level, handles[i]);
    } else if (count <= 3) {
        MPI_Request *const kept = batch->members;
        kept[0] = handles[0];
        kept[count >> 1] = handles[count >> 1];
        kept[count - 1] = handles[count - 1];
    } else {
        /* Both GCC's own copy and the memcpy that a reference with no version gets are slower. */
        memmove(batch->members, OPAQUE(handles), (size_t)OPAQUE(count) * sizeof(MPI_Request));
    }
}

ALWAYS_INLINE void batch_open(struct batch *batch, enum batch_plan plan, int count,
                              const MPI_Request *handles)
{
    const size_t most =
        BATCH_ROOM / (sizeof(void *) + (plan & BATCH_STATUSES ? sizeof(MPI_Status) : 0));
    /* Before the flag: see requests_share. */
    struct table_level *const level = table_newest(&requests);

    if (likely((unsigned)count - 1 < most) && likely(handles) &&
        likely(!__atomic_load_n(&requests_are_shared, __ATOMIC_ACQUIRE))) {
        batch->count = count;
        batch->unusual = false;
        batch->members = batch->room;
        if (plan & BATCH_STATUSES)
            batch->statuses = (MPI_Status *)(batch->room + most * sizeof(void *));
        batch_fill(batch, plan, count, handles, level);
    } else {
        batch_open_slowly(batch, plan, count, handles, level);
    }
}

ALWAYS_INLINE MPI_Status *batch_statuses(const struct batch *batch, MPI_Status *statuses)
{
    return statuses == MPI_STATUSES_IGNORE ? batch->statuses : statuses;
}

/* What each request will count, in a batch that was opened with BATCH_ALL. */
ALWAYS_INLINE struct pending *const *batch_entries(const struct batch *batch)
{
    return batch->members;
}

/* The same for request i of any batch. i may be any number, MPI_UNDEFINED too. */
ALWAYS_INLINE struct pending *batch_find(const struct batch *batch, int i)
{
    if (unlikely((unsigned)i >= (unsigned)batch->count))
        return &no_pending;
    return batch->level ? pending_find(batch->level, ((const MPI_Request *)batch->members)[i])
                        : batch_entries(batch)[i];
}

/* Whether the batch has only kept request i's handle, and it was this. */
ALWAYS_INLINE bool batch_has_kept(const struct batch *batch, int i, MPI_Request handle)
{
    return batch->level && ((const MPI_Request *)batch->members)[i] == handle;
}

/* Leaves the call, in the size class of the bytes that it has started or completed. */
ALWAYS_INLINE int batch_close(struct call call, struct batch *batch, uint64_t bytes, int result)
{
    if (unlikely(batch->unusual))
        batch_close_slowly(batch);
    call_leave_sized(call, bytes);
    return result;
}

/* Declares `call` and `batch`, or returns what pass_through does. */
#define ENTER_BATCH(name, plan, count, handles, pass_through) \
    ENTER(name, pass_through);                                \
    struct batch batch;                                       \
    batch_open(&batch, plan, count, handles)

#endif
