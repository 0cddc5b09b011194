/* The second half of a wrapper: counts a call's traffic, now or when its request completes. */
#ifndef MPIACCT_PMPI_BACKEND_FINISH_H
#define MPIACCT_PMPI_BACKEND_FINISH_H

#include "pmpi/backend/book.h"
#include "pmpi/backend/call.h"
#include "pmpi/backend/traffic.h"

/* What is left to count when a request completes. The common two have a fast path. */
enum due { DUE_NOTHING, DUE_RECEIVE, DUE_SEND, DUE_OTHER };

/* What a request will count. Every function that makes a request overwrites its handle's entry. */
struct pending {
    uint64_t sent;
    uint64_t received;
    uint32_t peer; /* its world rank, if it is persistent and a message */
    uint16_t function;
    uint8_t due;
    uint8_t form; /* an enum arrival, the flags below, and what is due after each start */
};
enum { FORM_ARRIVAL = 3, FORM_PERSISTENT = 4, FORM_MESSAGE = 8, FORM_DUE_SHIFT = 4 };
_Static_assert(sizeof(struct pending) <= TABLE_VALUE_SIZE, "it lives in a table");

extern struct table requests __attribute__((visibility("hidden")));

#define REQUESTS_LOST "out of memory: some requests' bytes are missing"

/* We need the status even where the program does not. */
#define NEED_STATUS(status)            \
    MPI_Status own_status;             \
    if ((status) == MPI_STATUS_IGNORE) \
    (status) = &own_status

ALWAYS_INLINE void count_received(struct thread *thread, enum function_kind kind,
                                  struct ledger_cell *cell, uint64_t bytes)
{
    cell->received += bytes;
    thread->totals.received[kind] += bytes;
}

/* Counts what an operation moves as it starts. */
ALWAYS_INLINE void count_start(struct thread *thread, enum function_kind kind,
                               struct ledger_cell *cell, struct traffic traffic)
{
    cell->sent += traffic.sent;
    thread->totals.sent[kind] += traffic.sent;
    if (traffic.is_message) {
        cell->messages++;
        thread->totals.messages++;
        traffic.peer->messages++;
        traffic.peer->sent += traffic.sent;
    }
    if (traffic.arrival == AT_START)
        count_received(thread, kind, cell, traffic.received);
}

/* The same for an operation that goes on after the call. */
ALWAYS_INLINE void count_posted(struct thread *thread, enum function_kind kind,
                                struct ledger_cell *cell, struct traffic traffic,
                                MPI_Request request)
{
    count_start(thread, kind, cell, traffic);
    if (kind == FUNCTION_COLLECTIVE) {
        thread->last_collective = cell;
        thread->open_collectives += !request_is_constant(request);
    }
}

/* Where to write the request's entry, or NULL if it gets none. */
ALWAYS_INLINE struct pending *pending_put(MPI_Request request)
{
    if (request_is_constant(request))
        return NULL;
    struct pending *entry = table_peek(&requests, KEY(request));
    if (unlikely(!entry) && !(entry = table_put(&requests, KEY(request))))
        book_note(REQUESTS_LOST);
    return entry;
}

ALWAYS_INLINE enum due due_of(enum function_kind kind, struct traffic traffic)
{
    if (kind == FUNCTION_POINT && traffic.arrival == AT_START && traffic.is_message)
        return DUE_SEND;
    return traffic.arrival == BY_STATUS && traffic.sent == 0 && !traffic.is_message ? DUE_RECEIVE
                                                                                    : DUE_OTHER;
}

/* Member by member: a copy of the whole would stall on the narrow stores that built it. */
ALWAYS_INLINE void remember(struct call call, struct traffic traffic, MPI_Request request,
                            bool persistent)
{
    struct pending *const entry = pending_put(request);
    const bool message = persistent && traffic.is_message;
    const enum due due = due_of(function_kind(call.function), traffic);

    if (!entry)
        return;
    entry->sent = traffic.sent;
    entry->received = traffic.received;
    if (message)
        entry->peer = traffic.peer->rank;
    entry->function = (uint16_t)call.function;
    entry->due = (uint8_t)(persistent ? DUE_NOTHING : due);
    entry->form =
        (uint8_t)(traffic.arrival | (persistent ? FORM_PERSISTENT | due << FORM_DUE_SHIFT : 0) |
                  (message ? FORM_MESSAGE : 0));
}

ALWAYS_INLINE void finish_failed(struct call call)
{
    call_leave_sized(call, 0);
}

ALWAYS_INLINE void finish_blocking(struct call call, struct traffic traffic)
{
    struct ledger_cell *const cell = call_cell(call, traffic_size(traffic));

    count_start(call.thread, function_kind(call.function), cell, traffic);
    call_leave(call, cell);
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
    struct ledger_cell *const cell = call_cell(call, traffic_size(traffic));

    count_posted(call.thread, function_kind(call.function), cell, traffic, request);
    remember(call, traffic, request, false);
    call_leave(call, cell);
}

ALWAYS_INLINE void finish_persistent(struct call call, struct traffic traffic, MPI_Request request)
{
    remember(call, traffic, request, true);
    call_leave_sized(call, traffic_size(traffic));
}

#endif
