#include "pmpi/backend/forget.h"

#include <pthread.h>
#include <stdlib.h>

#include "pmpi/backend/thread.h"
#include "pmpi/backend/window.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_alone(void)
{
    return !window_concurrent ||
           (this_thread && this_thread == threads_first() && !this_thread->next);
}

bool forget_handle(struct table *table, uintptr_t handle, void (*release)(void *value))
{
    pthread_mutex_lock(&lock);
    void *const value = handle ? table_find(table, handle) : NULL;
    if (value)
        release(value);
    if (value && is_alone())
        table_sweep(table);
    pthread_mutex_unlock(&lock);
    return value != NULL;
}

void forget_pointer(void *value)
{
    free(__atomic_exchange_n((void **)value, NULL, __ATOMIC_ACQ_REL));
}

void forget_admit_thread(void)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}
