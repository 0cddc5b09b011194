/* The calls that start persistent requests. */
#include "pmpi/backend/batch.h"

/* Open MPI starts a buffered send under a new handle if the last is not yet off the wire. */
ALWAYS_INLINE void started(struct batch *batch, int i, MPI_Request handle)
{
    const struct pending *const before = batch_pending(batch, i);

    if (!before || !(before->form & FORM_PERSISTENT))
        return;
    struct traffic traffic = pending_traffic(before);
    if (before->form & FORM_MESSAGE)
        traffic.peer = peer_of(batch->call.thread, before->peer);
    count_posted(batch->call.thread, before->function, traffic, handle);
    batch->bytes += traffic_size(traffic);

    struct pending *const entry = pending_put(handle);
    if (entry && entry != before)
        *entry = *before;
    if (entry)
        entry->active = true;
}

int wrap_MPI_Start(MPI_Request *request)
{
    ENTER_BATCH(Start, 1, request, real.MPI_Start(request));
    const int result = real.MPI_Start(request);
    if (likely(result == MPI_SUCCESS))
        started(&batch, 0, *request);
    return batch_close(&batch, result);
}

int wrap_MPI_Startall(int count, MPI_Request handles[])
{
    ENTER_BATCH(Startall, count, handles, real.MPI_Startall(count, handles));
    const int result = real.MPI_Startall(count, handles);
    for (int i = 0; result == MPI_SUCCESS && i < batch.count; i++)
        started(&batch, i, handles[i]);
    return batch_close(&batch, result);
}
