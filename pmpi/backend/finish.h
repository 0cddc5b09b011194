/* The second half of a wrapper: counts a call's traffic, now or when its request completes. */
#ifndef MPIACCT_PMPI_BACKEND_FINISH_H
#define MPIACCT_PMPI_BACKEND_FINISH_H

#include "pmpi/backend/book.h"
#include "pmpi/backend/call.h"
#include "pmpi/backend/traffic.h"

/* What a request will count. Every function that makes a request overwrites its handle's entry. */
struct pending {
    uint64_t sent;
    uint64_t received;
    uint16_t function;
    uint8_t messages;
    uint8_t arrival;
    bool persistent;
    bool active;
};
_Static_assert(sizeof(struct pending) <= TABLE_VALUE_SIZE, "it lives in a table");

extern struct table requests __attribute__((visibility("hidden")));

#define REQUESTS_LOST "out of memory: some requests' bytes are missing"

/* We need the status even where the program does not. */
#define NEED_STATUS(status)            \
    MPI_Status own_status;             \
    if ((status) == MPI_STATUS_IGNORE) \
    (status) = &own_status

/* Counts what an operation moves as it starts. */
ALWAYS_INLINE struct ledger_cell *count_start(struct thread *thread, enum function function,
                                              struct traffic traffic)
{
    struct ledger_cell *const cell = thread_cell(thread, function, traffic_size(traffic));

    cell->sent += traffic.sent;
    cell->messages += traffic.messages;
    if (traffic.arrival == AT_START)
        cell->received += traffic.received;
    return cell;
}

ALWAYS_INLINE struct pending pending_of(struct call call, struct traffic traffic, bool persistent)
{
    return (struct pending){.sent = traffic.sent,
                            .received = traffic.received,
                            .function = (uint16_t)call.function,
                            .messages = traffic.messages,
                            .arrival = traffic.arrival,
                            .persistent = persistent,
                            .active = !persistent};
}

ALWAYS_INLINE void remember(struct pending pending, MPI_Request request)
{
    if (request_is_constant(request))
        return;
    struct pending *const entry = table_put(&requests, KEY(request));
    if (likely(entry))
        *entry = pending;
    else
        book_note(REQUESTS_LOST);
}

ALWAYS_INLINE void finish_failed(struct call call)
{
    call_leave_sized(call, 0);
}

ALWAYS_INLINE void finish_blocking(struct call call, struct traffic traffic)
{
    call_leave(call, count_start(call.thread, call.function, traffic));
}

ALWAYS_INLINE void finish_receiving(struct call call, struct traffic traffic,
                                    const MPI_Status *status)
{
    traffic.received = status_bytes(status);
    traffic.arrival = AT_START;
    finish_blocking(call, traffic);
}

ALWAYS_INLINE void finish_nonblocking(struct call call, struct traffic traffic, MPI_Request request)
{
    remember(pending_of(call, traffic, false), request);
    finish_blocking(call, traffic);
}

ALWAYS_INLINE void finish_persistent(struct call call, struct traffic traffic, MPI_Request request)
{
    remember(pending_of(call, traffic, true), request);
    call_leave_sized(call, traffic_size(traffic));
}

#endif
