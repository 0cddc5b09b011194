#include "pmpi/backend/batch.h"

#include <pthread.h>
#include <stdlib.h>

struct table requests;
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

struct scratch {
    size_t capacity;
    struct claim claims[];
};

/* The thread has none while it is lent, so a callback's call gets memory of its own. */
struct claim *scratch_take(struct thread *thread, int count)
{
    const size_t each = sizeof(struct claim) + sizeof(MPI_Request) + sizeof(MPI_Status);
    struct scratch *scratch = thread->scratch;

    thread->scratch = NULL;
    if (!scratch || scratch->capacity < (size_t)count) {
        const size_t capacity = 2 * (size_t)count;
        free(scratch);
        scratch = malloc(sizeof *scratch + capacity * each);
        if (!scratch) {
            book_note(REQUESTS_LOST);
            return NULL;
        }
        scratch->capacity = capacity;
    }
    return scratch->claims;
}

void scratch_return(struct thread *thread, struct claim *claims)
{
    free(thread->scratch);
    thread->scratch = (char *)claims - offsetof(struct scratch, claims);
}

void claims_take(struct claim *claims, int count, const MPI_Request *handles)
{
    struct table_level *const level = table_newest(&requests);

    for (int i = 0; i < count; i++) {
        struct pending *const entry = pending_find(level, handles[i]);
        claims[i] = (struct claim){entry ? *entry : (struct pending){0}, entry};
        if (entry)
            entry->active = false;
    }
}

void claims_return(const struct claim *claims, int count)
{
    for (int i = 0; i < count; i++)
        if (claims[i].copy.active)
            claims[i].entry->active = true;
}
