/* The calls that start persistent requests. */
#include "pmpi/backend/batch.h"

ALWAYS_INLINE struct traffic restart_traffic(const struct pending *pending)
{
    struct traffic traffic = pending_traffic(pending);

    if (traffic.is_message)
        traffic.peer = route_to(IN_COMM((int)pending->peer, MPI_COMM_WORLD));
    return traffic;
}

__attribute__((noinline)) static uint64_t
count_other(struct thread *thread, const struct pending *pending, MPI_Request handle)
{
    const struct traffic traffic = restart_traffic(pending);
    const uint64_t size = traffic_size(traffic);

    count_posted(thread, function_kind(pending->function),
                 thread_cell(thread, pending->function, size), traffic, handle);
    return size;
}

/* Gives request i its entry under the handle that it has now, in the table's newest level. Open MPI
 * starts a buffered send under a new handle if the last is not yet off the wire. */
__attribute__((noinline)) static struct pending *move_entry(const struct batch *batch, int i,
                                                            MPI_Request handle)
{
    struct pending *const old = batch_find(batch, i);
    struct pending *const entry = old->form & FORM_PERSISTENT ? pending_put(handle) : NULL;

    if (!entry)
        return old;
    *entry = *old;
    return entry;
}

/* Returns the bytes that request i has started. */
ALWAYS_INLINE uint64_t started(struct thread *thread, const struct batch *batch, int i,
                               const MPI_Request *handles)
{
    MPI_Request handle = handles[i];
    struct pending *pending =
        likely(batch_has_kept(batch, i, handle)) ? level_peek(batch->level, KEY(handle)) : NULL;

    if (unlikely(!pending))
        pending = move_entry(batch, i, handle);
    const enum due due = pending->form >> FORM_DUE_SHIFT;
    if (unlikely(due == DUE_NOTHING))
        return 0;
    pending->due = (uint8_t)due;
    if (due == DUE_RECEIVE)
        return pending->received;
    if (unlikely(due != DUE_SEND))
        return count_other(thread, pending, handle);
    const struct traffic send = {.sent = pending->sent,
                                 .peer = route_to(IN_COMM((int)pending->peer, MPI_COMM_WORLD)),
                                 .is_message = true};
    count_start(thread, FUNCTION_POINT, thread_cell(thread, pending->function, send.sent), send);
    return send.sent;
}

int wrap_MPI_Start(MPI_Request *request)
{
    ENTER_BATCH(Start, BATCH_FEW, 1, request, real.MPI_Start(request));
    const int result = real.MPI_Start(request);
    const uint64_t bytes =
        likely(result == MPI_SUCCESS) ? started(call.thread, &batch, 0, request) : 0;
    return batch_close(call, &batch, bytes, result);
}

int wrap_MPI_Startall(int count, MPI_Request handles[])
{
    ENTER_BATCH(Startall, BATCH_FEW, count, handles, real.MPI_Startall(count, handles));
    const int result = real.MPI_Startall(count, handles);
    uint64_t bytes = 0;

    for (int i = 0; result == MPI_SUCCESS && i < batch.count; i++)
        bytes += started(call.thread, &batch, i, handles);
    return batch_close(call, &batch, bytes, result);
}
