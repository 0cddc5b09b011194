#include "pmpi/backend/api.h"

#include <pthread.h>
#include <string.h>

#include "common/hash.h"
#include "common/network.h"
#include "pmpi/backend/book.h"
#include "pmpi/backend/thread.h"
#include "pmpi/backend/window.h"

/* These read other threads' counters as they run. Each word is whole, which is all we need. */
#define READS_OTHER_THREADS __attribute__((no_sanitize("thread")))

static void settle_own_time(void)
{
    if (this_thread && this_thread->timing.unsettled_end)
        timing_settle(&this_thread->timing);
}

READS_OTHER_THREADS struct mpiacct_counters api_totals(uint64_t *mpi_ns)
{
    struct mpiacct_counters counters = {.internal_known = book->header.internal_known};
    uint64_t sum = 0;
    uint64_t busiest = 0;

    settle_own_time();
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        const struct totals *const totals = &thread->totals;
        const struct ledger_thread *const sheet = thread->timing.sheet;
        const uint64_t ns = sheet->mpi_ns > 0 ? (uint64_t)sheet->mpi_ns : 0;
        for (int kind = 0; kind < FUNCTION_FILE; kind++) {
            counters.sent += totals->sent[kind];
            counters.received += totals->received[kind];
        }
        counters.messages += totals->messages;
        counters.internal_sent += counters.internal_known ? totals->internal_sent : 0;
        counters.internal_messages += counters.internal_known ? totals->internal_messages : 0;
        sum += ns + sheet->earlier_ns;
        busiest = ns > busiest ? ns : busiest;
        busiest = sheet->earlier_busiest_ns > busiest ? sheet->earlier_busiest_ns : busiest;
    }
    *mpi_ns = window_concurrent ? busiest : sum;
    counters.mpi_seconds = (double)*mpi_ns * 1e-9;
    return counters;
}

static bool read_totals(struct mpiacct_counters *counters)
{
    uint64_t mpi_ns;

    if (!window_is_open())
        return false;
    *counters = api_totals(&mpi_ns);
    return true;
}

enum { NAME_SLOTS = 1024 };
static uint16_t by_name[NAME_SLOTS];

static uint16_t *name_slot(const char *name)
{
    size_t i = hash_bytes(HASH_SEED, name, strlen(name)) % NAME_SLOTS;

    while (by_name[i] && strcmp(function_name(by_name[i]), name) != 0)
        i = (i + 1) % NAME_SLOTS;
    return &by_name[i];
}

__attribute__((constructor)) static void index_names(void)
{
    _Static_assert(FUNCTION_COUNT < NAME_SLOTS / 2, "there is room");
    for (enum function function = FN_NONE + 1; function < FUNCTION_COUNT; function++)
        *name_slot(function_name(function)) = (uint16_t)function;
}

READS_OTHER_THREADS static void add_cells(struct mpiacct_counters *counters,
                                          const struct thread *thread, enum function function)
{
    uint64_t ns = 0;

    for (uint64_t used = thread->size_classes[function]; used; used &= used - 1) {
        const struct ledger_cell *const cell = thread->cells[function][__builtin_ctzll(used)];
        if (!cell)
            continue;
        counters->calls += cell->calls;
        counters->sent += cell->sent;
        counters->received += cell->received;
        counters->messages += cell->messages;
        counters->internal_sent += counters->internal_known ? cell->internal_sent : 0;
        counters->internal_messages += counters->internal_known ? cell->internal_messages : 0;
        ns += cell->measured_ns + cell->estimated_ns;
    }
    counters->mpi_seconds += (double)ns * 1e-9;
}

static bool read_function(const char *name, struct mpiacct_counters *counters)
{
    const enum function function = name && window_is_open() ? *name_slot(name) : FN_NONE;

    if (function == FN_NONE)
        return false;
    *counters = (struct mpiacct_counters){.internal_known = book->header.internal_known};
    settle_own_time();
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        add_cells(counters, thread, function);
    return true;
}

static bool read_network(struct mpiacct_network *counters)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct network network;
    struct error ignored; /* the record has the reason */

    pthread_mutex_lock(&lock);
    const bool ok = network_read(&network, "/sys", &ignored);
    *counters =
        (struct mpiacct_network){network.moved[NET_SENT], network.moved[NET_RECEIVED],
                                 network.moved[NET_PACKETS_OUT], network.moved[NET_PACKETS_IN]};
    pthread_mutex_unlock(&lock);
    return ok;
}

const struct api api = {read_totals, read_function, read_network, region_begin, region_end};
