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
    uint32_t peer; /* its world rank, if it is persistent and a message */
    uint16_t function;
    bool active;
    uint8_t arrival : 2;
    bool persistent : 1;
    bool message : 1;
};
_Static_assert(sizeof(struct pending) <= TABLE_VALUE_SIZE, "it lives in a table");

extern struct table requests __attribute__((visibility("hidden")));

#define REQUESTS_LOST "out of memory: some requests' bytes are missing"

/* We need the status even where the program does not. */
#define NEED_STATUS(status)            \
    MPI_Status own_status;             \
    if ((status) == MPI_STATUS_IGNORE) \
    (status) = &own_status

ALWAYS_INLINE void count_received(struct thread *thread, enum function function,
                                  struct ledger_cell *cell, uint64_t bytes)
{
    cell->received += bytes;
    thread->totals.received[function_kind(function)] += bytes;
}

/* Counts what an operation moves as it starts. */
ALWAYS_INLINE struct ledger_cell *count_start(struct thread *thread, enum function function,
                                              struct traffic traffic)
{
    struct ledger_cell *const cell = thread_cell(thread, function, traffic_size(traffic));

    cell->sent += traffic.sent;
    thread->totals.sent[function_kind(function)] += traffic.sent;
    if (traffic.peer) {
        cell->messages++;
        thread->totals.messages++;
        traffic.peer->messages++;
        traffic.peer->sent += traffic.sent;
    }
    if (traffic.arrival == AT_START)
        count_received(thread, function, cell, traffic.received);
    return cell;
}

/* The same for an operation that goes on after the call. */
ALWAYS_INLINE struct ledger_cell *count_posted(struct thread *thread, enum function function,
                                               struct traffic traffic, MPI_Request request)
{
    struct ledger_cell *const cell = count_start(thread, function, traffic);

    if (function_kind(function) == FUNCTION_COLLECTIVE) {
        thread->last_collective = cell;
        thread->open_collectives += !request_is_constant(request);
    }
    return cell;
}

ALWAYS_INLINE struct pending pending_of(struct call call, struct traffic traffic, bool persistent)
{
    return (struct pending){.sent = traffic.sent,
                            .received = traffic.received,
                            .peer = persistent && traffic.peer ? traffic.peer->rank : 0,
                            .function = (uint16_t)call.function,
                            .active = !persistent,
                            .arrival = traffic.arrival & 3U,
                            .persistent = persistent,
                            .message = persistent && traffic.peer};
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
    traffic.received = bytes_arrived(traffic, status);
    traffic.arrival = AT_START;
    finish_blocking(call, traffic);
}

ALWAYS_INLINE void finish_nonblocking(struct call call, struct traffic traffic, MPI_Request request)
{
    remember(pending_of(call, traffic, false), request);
    call_leave(call, count_posted(call.thread, call.function, traffic, request));
}

ALWAYS_INLINE void finish_persistent(struct call call, struct traffic traffic, MPI_Request request)
{
    remember(pending_of(call, traffic, true), request);
    call_leave_sized(call, traffic_size(traffic));
}

#endif
