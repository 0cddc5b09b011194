#include "pmpi/backend/sessions.h"

#include <pthread.h>
#include <stdlib.h>

#if HAVE_MPI_Session_init

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct session {
    struct session *older;
    MPI_Session handle;
} * newest;

void sessions_add(MPI_Session session)
{
    struct session *const added = malloc(sizeof *added);

    if (!added)
        return;
    pthread_mutex_lock(&lock);
    *added = (struct session){newest, session};
    newest = added;
    pthread_mutex_unlock(&lock);
}

void sessions_remove(MPI_Session session)
{
    struct session **link = &newest;

    pthread_mutex_lock(&lock);
    while (*link && (*link)->handle != session)
        link = &(*link)->older;
    struct session *const found = *link;
    if (found)
        *link = found->older;
    pthread_mutex_unlock(&lock);
    free(found);
}

bool sessions_world_group(MPI_Group *group)
{
    pthread_mutex_lock(&lock);
    const bool ok = newest && real.MPI_Group_from_session_pset(newest->handle, "mpi://WORLD",
                                                               group) == MPI_SUCCESS;
    pthread_mutex_unlock(&lock);
    return ok;
}

#else

bool sessions_world_group(MPI_Group *group)
{
    (void)group;
    return false;
}

#endif
