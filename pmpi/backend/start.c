/* The calls that start persistent requests. */
#include "pmpi/backend/batch.h"

/* Returns the bytes that it has started. */
ALWAYS_INLINE uint64_t count_restart(struct thread *thread, const struct pending *pending,
                                     MPI_Request handle)
{
    const enum due due = pending->form >> FORM_DUE_SHIFT;
    struct traffic traffic = pending_traffic(pending);

    if (due == DUE_RECEIVE)
        return traffic.received;
    if (pending->form & FORM_MESSAGE)
        traffic.peer = route_to(IN_COMM((int)pending->peer, MPI_COMM_WORLD));
    if (likely(due == DUE_SEND))
        count_start(thread, FUNCTION_POINT, thread_cell(thread, pending->function, traffic.sent),
                    (struct traffic){.sent = traffic.sent, .peer = traffic.peer});
    else
        count_posted(thread, function_kind(pending->function),
                     thread_cell(thread, pending->function, traffic_size(traffic)), traffic,
                     handle);
    return traffic_size(traffic);
}

/* Open MPI starts a buffered send under a new handle if the last is not yet off the wire. */
ALWAYS_INLINE uint64_t started(struct thread *thread, const struct pending *before,
                               MPI_Request handle)
{
    if (unlikely(!(before->form & FORM_PERSISTENT)))
        return 0;
    struct pending *const entry = pending_put(handle);
    if (likely(entry)) {
        if (unlikely(entry != before))
            *entry = *before;
        entry->due = before->form >> FORM_DUE_SHIFT;
    }
    return count_restart(thread, before, handle);
}

int wrap_MPI_Start(MPI_Request *request)
{
    ENTER_BATCH(Start, BATCH_ALL, 1, request, real.MPI_Start(request));
    const int result = real.MPI_Start(request);
    const uint64_t bytes =
        likely(result == MPI_SUCCESS) ? started(call.thread, *batch_entries(&batch), *request) : 0;
    return batch_close(call, &batch, bytes, result);
}

int wrap_MPI_Startall(int count, MPI_Request handles[])
{
    ENTER_BATCH(Startall, BATCH_ALL, count, handles, real.MPI_Startall(count, handles));
    const int result = real.MPI_Startall(count, handles);
    struct pending *const *const entries = batch_entries(&batch);
    uint64_t bytes = 0;

    for (int i = 0, number = result == MPI_SUCCESS ? batch.count : 0; i < number; i++)
        bytes += started(call.thread, entries[i], handles[i]);
    return batch_close(call, &batch, bytes, result);
}
