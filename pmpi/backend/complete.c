/* The calls that complete requests. This is where non-blocking receives count. */
#include "pmpi/backend/batch.h"
#include "pmpi/backend/waitall.h"

/* GCC takes MPICH's MPI_STATUSES_IGNORE, the address 1, for an array with no room. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* Counts a receive of this size, whose call was classed by its buffer for want of that. */
static void count_arrival(struct thread *thread, const struct pending *pending, uint64_t received,
                          uint64_t size)
{
    struct ledger_cell *const cell = thread_find_cell(thread, pending->function, size);

    count_received(thread, function_kind(pending->function), cell, received);
    if (pending->form & FORM_PERSISTENT)
        return;
    thread_cell(thread, pending->function, traffic_size(pending_traffic(pending)))->calls--;
    cell->calls++;
}

/* Counts what a request has brought, under the function that posted it, and returns its size. The
 * status is NULL if it has failed. */
__attribute__((noinline)) static uint64_t
completed_slowly(struct thread *thread, struct pending *pending, const MPI_Status *status)
{
    struct traffic traffic = pending_traffic(pending);

    if (pending->due == DUE_NOTHING)
        return 0;
    pending->due = DUE_NOTHING;
    if (traffic.arrival == AT_START) {
        thread->open_collectives -= function_kind(pending->function) == FUNCTION_COLLECTIVE;
    } else {
        traffic.received = status ? bytes_arrived(traffic, status) : 0;
        count_arrival(thread, pending, traffic.received, traffic_size(traffic));
    }
    return traffic_size(traffic);
}

/* The same for one that has succeeded. */
ALWAYS_INLINE uint64_t completed(struct thread *thread, struct pending *pending,
                                 const MPI_Status *status)
{
    if (pending->due == DUE_NOTHING)
        return 0;
    if (pending->due == DUE_SEND) {
        pending->due = DUE_NOTHING;
        return pending->sent;
    }
    if (unlikely(pending->due != DUE_RECEIVE) || unlikely(status_cancelled(status)))
        return completed_slowly(thread, pending, status);

    const uint64_t bytes = message_bytes(status, pending->received);
    pending->due = DUE_NOTHING;
    if (likely(bytes == pending->received))
        count_received(thread, FUNCTION_POINT, thread_cell(thread, pending->function, bytes),
                       bytes);
    else
        count_arrival(thread, pending, bytes, bytes);
    return bytes;
}

ALWAYS_INLINE int close_one(struct call call, struct batch *batch, int result,
                            struct pending *pending, const MPI_Status *status)
{
    const uint64_t bytes = likely(result == MPI_SUCCESS)
                               ? completed(call.thread, pending, status)
                               : completed_slowly(call.thread, pending, NULL);
    return batch_close(call, batch, bytes, result);
}

/* index is NULL if the batch is of one. */
ALWAYS_INLINE int close_test(struct call call, struct batch *batch, int result, const int *done,
                             const int *index, const MPI_Status *status)
{
    if (!done || !*done)
        return batch_close(call, batch, 0, result);
    return close_one(call, batch, result, batch_find(batch, index ? *index : 0), status);
}

static bool is_error_in_status(int result)
{
    int class = MPI_SUCCESS;

    real.MPI_Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

/* Status k is that of request indices[k], or of request k if there are no indices. */
static uint64_t completed_many(struct thread *thread, const struct batch *batch, int result,
                               const int *number, const int *indices, const MPI_Status *statuses)
{
    const bool clean = result == MPI_SUCCESS;
    uint64_t bytes = 0;

    if (batch->count == 0 || (!clean && !is_error_in_status(result)))
        return 0;
    for (int k = 0; k < *number; k++) {
        struct pending *const pending = batch_find(batch, indices ? indices[k] : k);
        if (clean || statuses[k].MPI_ERROR == MPI_SUCCESS)
            bytes += completed(thread, pending, &statuses[k]);
        else if (statuses[k].MPI_ERROR != MPI_ERR_PENDING)
            bytes += completed_slowly(thread, pending, NULL);
    }
    return bytes;
}

/* idle says that a successful call has completed nothing. */
#define CLOSE_MANY(idle, number, indices)                                                      \
    (result == MPI_SUCCESS && (idle)                                                           \
         ? batch_close(call, &batch, 0, result)                                                \
         : batch_close(call, &batch,                                                           \
                       completed_many(call.thread, &batch, result, number, indices, statuses), \
                       result))

int wrap_MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    ENTER_BATCH(Wait, BATCH_ALL, 1, request, real.MPI_Wait(request, status));
    NEED_STATUS(status);
    const int result = real.MPI_Wait(request, status);
    return close_one(call, &batch, result, *batch_entries(&batch), status);
}

int wrap_MPI_Waitall(int count, MPI_Request handles[], MPI_Status *statuses)
{
    ENTER_BATCH(Waitall, BATCH_ALL | BATCH_STATUSES, count, handles,
                real.MPI_Waitall(count, handles, statuses));
    uint64_t bytes = 0;
    int outcome;
    int result;

    if (statuses == MPI_STATUSES_IGNORE && likely(batch.count > 0))
        result = waitall_unseen(count, handles, statuses = batch.statuses, &outcome);
    else
        result = outcome = real.MPI_Waitall(count, handles, statuses);
    if (likely(outcome == MPI_SUCCESS)) {
        struct pending *const *entry = batch_entries(&batch);
        for (struct pending *const *const end = entry + batch.count; entry < end; entry++)
            bytes += completed(call.thread, *entry, statuses++);
    } else {
        bytes = completed_many(call.thread, &batch, outcome, &batch.count, NULL, statuses);
    }
    return batch_close(call, &batch, bytes, result);
}

int wrap_MPI_Waitany(int count, MPI_Request handles[], int *index, MPI_Status *status)
{
    ENTER_BATCH(Waitany, BATCH_FEW, count, handles,
                real.MPI_Waitany(count, handles, index, status));
    NEED_STATUS(status);
    const int result = real.MPI_Waitany(count, handles, index, status);
    return close_one(call, &batch, result, batch_find(&batch, index ? *index : -1), status);
}

/* MPI 4.1's Request_get_status_* are the test calls over again, with handles that stay. */

#define TEST_ONE(name, Handle, address)                                                   \
    int wrap_MPI_##name(Handle request, int *done, MPI_Status *status)                    \
    {                                                                                     \
        ENTER_BATCH(name, BATCH_FEW, 1, address, real.MPI_##name(request, done, status)); \
        NEED_STATUS(status);                                                              \
        const int result = real.MPI_##name(request, done, status);                        \
        return close_test(call, &batch, result, done, NULL, status);                      \
    }

#define TEST_ANY(name, Handle)                                                                  \
    int wrap_MPI_##name(int count, Handle handles[], int *index, int *done, MPI_Status *status) \
    {                                                                                           \
        ENTER_BATCH(name, BATCH_FEW, count, handles,                                            \
                    real.MPI_##name(count, handles, index, done, status));                      \
        NEED_STATUS(status);                                                                    \
        const int result = real.MPI_##name(count, handles, index, done, status);                \
        return close_test(call, &batch, result, done, index, status);                           \
    }

#define TEST_ALL(name, Handle)                                                        \
    int wrap_MPI_##name(int count, Handle handles[], int *done, MPI_Status *statuses) \
    {                                                                                 \
        ENTER_BATCH(name, BATCH_STATUSES, count, handles,                             \
                    real.MPI_##name(count, handles, done, statuses));                 \
        statuses = batch_statuses(&batch, statuses);                                  \
        const int result = real.MPI_##name(count, handles, done, statuses);           \
        return CLOSE_MANY(!*done, &batch.count, NULL);                                \
    }

#define SOME(name, Handle)                                                             \
    int wrap_MPI_##name(int count, Handle handles[], int *number, int indices[],       \
                        MPI_Status *statuses)                                          \
    {                                                                                  \
        ENTER_BATCH(name, BATCH_STATUSES, count, handles,                              \
                    real.MPI_##name(count, handles, number, indices, statuses));       \
        statuses = batch_statuses(&batch, statuses);                                   \
        const int result = real.MPI_##name(count, handles, number, indices, statuses); \
        return CLOSE_MANY(*number <= 0, number, indices);                              \
    }

TEST_ONE(Test, MPI_Request *, request)
TEST_ONE(Request_get_status, MPI_Request, &request)
TEST_ANY(Testany, MPI_Request)
TEST_ALL(Testall, MPI_Request)
SOME(Testsome, MPI_Request)
SOME(Waitsome, MPI_Request)
#if HAVE_MPI_Request_get_status_any
/* MPICH 4.2 leaves out the standard's const. */
typedef __typeof__(*_Generic(&PMPI_Request_get_status_all,
                             int (*)(int, MPI_Request *, int *, MPI_Status *)
                             : (MPI_Request *)NULL, default
                             : (const MPI_Request *)NULL)) kept_request;
TEST_ANY(Request_get_status_any, kept_request)
TEST_ALL(Request_get_status_all, kept_request)
SOME(Request_get_status_some, kept_request)
#endif

/* A receive that is freed while pending counts nothing. */
int wrap_MPI_Request_free(MPI_Request *request)
{
    ENTER_BATCH(Request_free, BATCH_ALL, 1, request, real.MPI_Request_free(request));
    const int result = real.MPI_Request_free(request);
    if (result == MPI_SUCCESS)
        completed_slowly(call.thread, *batch_entries(&batch), NULL);
    return batch_close(call, &batch, 0, result);
}
