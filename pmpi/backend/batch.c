#include "pmpi/backend/batch.h"

#include <pthread.h>
#include <stdlib.h>

struct table requests = {&table_empty};
struct pending no_pending;
bool requests_are_shared;

/* The first thread may be in a call that has claimed nothing. It goes on with the levels that it
 * saw, and what others write from now on goes into a new one. */
static void share(void)
{
    __atomic_store_n(&requests_are_shared, true, __ATOMIC_SEQ_CST);
    table_add_level(&requests);
}

void requests_share(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, share);
}

struct claim {
    struct pending copy;
    struct pending *entry;
};

struct scratch {
    size_t size;
    _Alignas(void *) char room[];
};

/* The thread has no scratch memory while it is lent, so a callback's call gets its own. */
static char *borrow(struct batch *batch, size_t size)
{
    struct scratch *scratch = this_thread->scratch;

    this_thread->scratch = NULL;
    if (!scratch || scratch->size < size) {
        free(scratch);
        scratch = malloc(sizeof *scratch + 2 * size);
        if (!scratch) {
            book_note(REQUESTS_LOST);
            return NULL;
        }
        scratch->size = 2 * size;
    }
    batch->scratch = scratch;
    return scratch->room;
}

static void claim(struct batch *batch, const MPI_Request *handles)
{
    struct table_level *const level = table_newest(&requests);
    struct pending **const entries = batch->members;

    for (int i = 0, count = batch->count; i < count; i++) {
        struct pending *const entry = pending_find(level, handles[i]);
        batch->claims[i] = (struct claim){*entry, entry};
        entries[i] = &batch->claims[i].copy;
        if (entry->due)
            entry->due = DUE_NOTHING;
    }
}

void batch_open_slowly(struct batch *batch, enum batch_plan plan, int count,
                       const MPI_Request *handles, struct table_level *level)
{
    const bool shared = __atomic_load_n(&requests_are_shared, __ATOMIC_ACQUIRE);
    const size_t number = handles && count > 0 ? (size_t)count : 0;
    const size_t claims = number * sizeof(void *);
    const size_t statuses = claims + (shared ? number * sizeof(struct claim) : 0);
    const size_t size = statuses + (plan & BATCH_STATUSES ? number * sizeof(MPI_Status) : 0);

    batch->unusual = true;
    batch->level = NULL;
    batch->claims = batch->scratch = NULL;
    char *const room = size <= sizeof batch->room ? batch->room : borrow(batch, size);
    if (number == 0 || !room) {
        batch->count = 0;
        batch->members = batch->room;
        *(struct pending **)batch->members = &no_pending; /* for a call on one request */
        batch->statuses = MPI_STATUSES_IGNORE;
        return;
    }
    batch->count = count;
    batch->members = room;
    batch->statuses = (MPI_Status *)(room + statuses);
    if (shared) {
        batch->claims = (struct claim *)(room + claims);
        claim(batch, handles);
    } else {
        batch_fill(batch, plan, count, handles, level);
    }
}

void batch_close_slowly(struct batch *batch)
{
    for (int i = 0; batch->claims && i < batch->count; i++)
        if (batch->claims[i].copy.due)
            batch->claims[i].entry->due = batch->claims[i].copy.due;
    if (!batch->scratch)
        return;
    if (this_thread->scratch)
        free(this_thread->scratch);
    this_thread->scratch = batch->scratch;
}
