/* The calls that complete requests. This is where non-blocking receives count. */
#include "pmpi/backend/batch.h"

/* GCC takes MPICH's MPI_STATUSES_IGNORE, the address 1, for an array with no room. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* Counts what request i has brought, under the function that posted it. */
ALWAYS_INLINE void completed(struct batch *batch, int i, const MPI_Status *status, bool succeeded)
{
    struct pending *const pending = batch_pending(batch, i);

    if (!pending || !pending->active)
        return;
    pending->active = false;

    struct traffic traffic = pending_traffic(pending);
    const uint64_t posted = traffic_size(traffic);
    if (traffic.arrival == AT_START) {
        batch->bytes += posted;
        batch->call.thread->open_collectives -=
            function_kind(pending->function) == FUNCTION_COLLECTIVE;
        return;
    }
    traffic.received = likely(succeeded) ? bytes_arrived(traffic, status) : 0;

    const uint64_t size = traffic_size(traffic);
    struct ledger_cell *const cell = thread_cell(batch->call.thread, pending->function, size);
    count_received(batch->call.thread, pending->function, cell, traffic.received);
    batch->bytes += size;
    /* The call was classed by its buffer, for want of the message's size. */
    if (size != posted && !(pending->form & FORM_PERSISTENT)) {
        thread_cell(batch->call.thread, pending->function, posted)->calls--;
        cell->calls++;
    }
}

/* done is the call's flag, or NULL if it waits. index is NULL if the batch is of one. */
ALWAYS_INLINE int close_one(struct batch *batch, int result, const int *done, const int *index,
                            const MPI_Status *status)
{
    if (!done || *done)
        completed(batch, index ? *index : 0, status, result == MPI_SUCCESS);
    return batch_close(batch, result);
}

static bool is_error_in_status(int result)
{
    int class = MPI_SUCCESS;

    real.MPI_Error_class(result, &class);
    return class == MPI_ERR_IN_STATUS;
}

/* Status k is that of request indices[k], or of request k if there are no indices. */
ALWAYS_INLINE int close_many(struct batch *batch, int result, const int *number, const int *indices,
                             const MPI_Status *statuses)
{
    const bool clean = likely(result == MPI_SUCCESS);

    if (batch->count == 0 || (!clean && !is_error_in_status(result)))
        return batch_close(batch, result);
    for (int k = 0; k < *number; k++)
        if (clean || statuses[k].MPI_ERROR != MPI_ERR_PENDING)
            completed(batch, indices ? indices[k] : k, &statuses[k],
                      clean || statuses[k].MPI_ERROR == MPI_SUCCESS);
    return batch_close(batch, result);
}

ALWAYS_INLINE int close_all(struct batch *batch, int result, const int *done,
                            const MPI_Status *statuses)
{
    const int number = result == MPI_SUCCESS && done && !*done ? 0 : batch->count;
    return close_many(batch, result, &number, NULL, statuses);
}

int wrap_MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    ENTER_BATCH(Wait, 1, request, real.MPI_Wait(request, status));
    NEED_STATUS(status);
    return close_one(&batch, real.MPI_Wait(request, status), NULL, NULL, status);
}

int wrap_MPI_Waitall(int count, MPI_Request handles[], MPI_Status *statuses)
{
    ENTER_BATCH(Waitall, count, handles, real.MPI_Waitall(count, handles, statuses));
    statuses = batch_statuses(&batch, statuses);
    return close_all(&batch, real.MPI_Waitall(count, handles, statuses), NULL, statuses);
}

int wrap_MPI_Waitany(int count, MPI_Request handles[], int *index, MPI_Status *status)
{
    ENTER_BATCH(Waitany, count, handles, real.MPI_Waitany(count, handles, index, status));
    NEED_STATUS(status);
    return close_one(&batch, real.MPI_Waitany(count, handles, index, status), NULL, index, status);
}

/* MPI 4.1's Request_get_status_* are the test calls over again, with handles that stay. */

#define TEST_ONE(name, Handle, address)                                                       \
    int wrap_MPI_##name(Handle request, int *done, MPI_Status *status)                        \
    {                                                                                         \
        ENTER_BATCH(name, 1, address, real.MPI_##name(request, done, status));                \
        NEED_STATUS(status);                                                                  \
        return close_one(&batch, real.MPI_##name(request, done, status), done, NULL, status); \
    }

#define TEST_ANY(name, Handle)                                                                   \
    int wrap_MPI_##name(int count, Handle handles[], int *index, int *done, MPI_Status *status)  \
    {                                                                                            \
        ENTER_BATCH(name, count, handles, real.MPI_##name(count, handles, index, done, status)); \
        NEED_STATUS(status);                                                                     \
        const int result = real.MPI_##name(count, handles, index, done, status);                 \
        return close_one(&batch, result, done, index, status);                                   \
    }

#define TEST_ALL(name, Handle)                                                              \
    int wrap_MPI_##name(int count, Handle handles[], int *done, MPI_Status *statuses)       \
    {                                                                                       \
        ENTER_BATCH(name, count, handles, real.MPI_##name(count, handles, done, statuses)); \
        statuses = batch_statuses(&batch, statuses);                                        \
        const int result = real.MPI_##name(count, handles, done, statuses);                 \
        return close_all(&batch, result, done, statuses);                                   \
    }

#define SOME(name, Handle)                                                             \
    int wrap_MPI_##name(int count, Handle handles[], int *number, int indices[],       \
                        MPI_Status *statuses)                                          \
    {                                                                                  \
        ENTER_BATCH(name, count, handles,                                              \
                    real.MPI_##name(count, handles, number, indices, statuses));       \
        statuses = batch_statuses(&batch, statuses);                                   \
        const int result = real.MPI_##name(count, handles, number, indices, statuses); \
        return close_many(&batch, result, number, indices, statuses);                  \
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
    ENTER_BATCH(Request_free, 1, request, real.MPI_Request_free(request));
    const int result = real.MPI_Request_free(request);
    if (result == MPI_SUCCESS)
        completed(&batch, 0, NULL, false);
    batch.bytes = 0;
    return batch_close(&batch, result);
}
