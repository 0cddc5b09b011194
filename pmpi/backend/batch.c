#include "pmpi/backend/batch.h"

#include <stdlib.h>

struct table requests;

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
    for (int i = 0; i < count; i++) {
        struct pending *const entry = pending_find(handles[i]);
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
