#include "pmpi/backend/internal.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmpi/backend/book.h"
#include "pmpi/objects.h"

bool internal_is_on;

static void give_up(const char *reason)
{
    __atomic_store_n(&internal_is_on, false, __ATOMIC_RELAXED);
    book->header.internal_known = false;
    snprintf(book->header.no_internal, sizeof book->header.no_internal, "%s", reason);
}

#if defined(OPEN_MPI)

/* At 1 it counts the library's messages along with the program's, and at 2 apart, out of reach. */
#define ENABLE "OMPI_MCA_pml_monitoring_enable"

struct counts {
    uint64_t bytes;
    uint64_t messages;
};

static struct {
    bool set_variable;
    bool started;
    bool trusted; /* it has been seen to count one of the program's messages */
    MPI_T_pvar_session session;
    MPI_T_pvar_handle bytes;
    MPI_T_pvar_handle messages;
    size_t *values; /* one for each rank */
    int size;

    /* Of the call that is being watched. The thread is NULL if there is none. */
    struct thread *thread;
    struct counts before;
    struct counts own_before;
    unsigned threads_in_mpi;
} monitor;

void internal_prepare(void)
{
    const char *const enable = getenv(ENABLE);

    give_up(enable && strcmp(enable, "1") != 0 ? "the job has set " ENABLE " to other than 1"
                                               : "the program has not called MPI_Init");
    monitor.set_variable = !enable && setenv(ENABLE, "1", 0) == 0;
}

static bool is_monitoring_library(const struct object *object, void *unused)
{
    (void)unused;
    return fnmatch("*/libmca_common_monitoring.so*", object->path, 0) == 0;
}

/* Open MPI 4 puts the monitoring in place as it closes the components that it has not chosen.
 * Closing marks their variables as invalid, and registering them again takes the mark off. */
static void revive_variables(void)
{
    struct object object;

    if (!object_search(is_monitoring_library, NULL, &object))
        return;
    void *const library = dlopen(object.path, RTLD_LAZY | RTLD_NOLOAD);
    void (*const register_all)(void *) =
        library ? dlsym(library, "mca_common_monitoring_register") : NULL;
    if (register_all)
        register_all(NULL);
    if (library)
        dlclose(library);
}

static bool find_variable(const char *name, int *index)
{
    return real.MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_SIZE, index) == MPI_SUCCESS;
}

static bool open_variable(const char *name, MPI_T_pvar_handle *handle)
{
    MPI_Comm world = MPI_COMM_WORLD;
    int index;

    if (!find_variable(name, &index))
        revive_variables();
    return find_variable(name, &index) &&
           real.MPI_T_pvar_handle_alloc(monitor.session, index, &world, handle, &monitor.size) ==
               MPI_SUCCESS &&
           real.MPI_T_pvar_start(monitor.session, *handle) == MPI_SUCCESS;
}

static bool read_variable(MPI_T_pvar_handle handle, uint64_t *sum)
{
    *sum = 0;
    if (real.MPI_T_pvar_read(monitor.session, handle, monitor.values) != MPI_SUCCESS)
        return false;
    for (int i = 0; i < monitor.size; i++)
        *sum += monitor.values[i];
    return true;
}

static bool read_counts(struct counts *counts)
{
    if (read_variable(monitor.bytes, &counts->bytes) &&
        read_variable(monitor.messages, &counts->messages))
        return true;
    give_up("Open MPI's pml monitoring cannot be read");
    return false;
}

static bool open_variables(int thread_level)
{
    int provided;

    /* Open MPI takes the level that is asked for here as the whole library's. */
    if (real.MPI_T_init_thread(thread_level, &provided) != MPI_SUCCESS)
        return false;
    monitor.started = real.MPI_T_pvar_session_create(&monitor.session) == MPI_SUCCESS;
    return monitor.started && open_variable("pml_monitoring_messages_size", &monitor.bytes) &&
           open_variable("pml_monitoring_messages_count", &monitor.messages) &&
           (monitor.values = calloc((size_t)monitor.size, sizeof *monitor.values));
}

void internal_start(int thread_level)
{
    const char *const enable = getenv(ENABLE);

    if (!enable || strcmp(enable, "1") != 0)
        return;
    if (!open_variables(thread_level)) {
        give_up("Open MPI's pml monitoring is missing, or left out by the job's MCA settings");
    } else if (read_counts(&monitor.before)) {
        *book->header.no_internal = '\0';
        book->header.internal_known = internal_is_on = true;
    }
    if (monitor.set_variable)
        unsetenv(ENABLE);
}

void internal_stop(void)
{
    __atomic_store_n(&internal_is_on, false, __ATOMIC_RELAXED);
    if (!monitor.started)
        return;
    monitor.started = false;
    real.MPI_T_pvar_session_free(&monitor.session);
    real.MPI_T_finalize();
}

static struct counts own_counts(const struct thread *thread)
{
    return (struct counts){thread->totals.sent[FUNCTION_POINT], thread->totals.messages};
}

void internal_enter(struct thread *thread, enum function function)
{
    const enum function_kind kind = function_kind(function);

    if (__atomic_fetch_add(&monitor.threads_in_mpi, 1, __ATOMIC_ACQUIRE) > 0) {
        give_up("several threads were in MPI at once, and the library counts them together");
        return;
    }
    const bool watch =
        kind == FUNCTION_COLLECTIVE ||
        (kind == FUNCTION_POINT && (thread->open_collectives > 0 || !monitor.trusted));
    monitor.thread = watch && read_counts(&monitor.before) ? thread : NULL;
    monitor.own_before = own_counts(thread);
}

static void attribute(struct thread *thread, struct ledger_cell *cell, const struct counts *after)
{
    const struct counts own = own_counts(thread);
    const uint64_t own_messages = own.messages - monitor.own_before.messages;
    const uint64_t messages = after->messages - monitor.before.messages;
    const uint64_t bytes =
        elapsed(own.bytes - monitor.own_before.bytes, after->bytes - monitor.before.bytes);

    if (messages < own_messages && !monitor.trusted) {
        give_up("Open MPI's pml monitoring misses messages");
        return;
    }
    monitor.trusted |= own_messages > 0;
    if (!cell || messages <= own_messages)
        return;
    cell->internal_sent += bytes;
    cell->internal_messages += messages - own_messages;
    thread->totals.internal_sent += bytes;
    thread->totals.internal_messages += messages - own_messages;
}

void internal_leave(struct thread *thread, enum function function, struct ledger_cell *cell)
{
    struct counts after;

    if (monitor.thread == thread && read_counts(&after))
        attribute(thread,
                  function_kind(function) == FUNCTION_COLLECTIVE ? cell : thread->last_collective,
                  &after);
    __atomic_fetch_sub(&monitor.threads_in_mpi, 1, __ATOMIC_RELEASE);
}

#else

void internal_prepare(void)
{
    give_up("only Open MPI tells what its collectives send");
}

void internal_start(int thread_level)
{
    (void)thread_level;
}

void internal_stop(void)
{
}

void internal_enter(struct thread *thread, enum function function)
{
    (void)thread, (void)function;
}

void internal_leave(struct thread *thread, enum function function, struct ledger_cell *cell)
{
    (void)thread, (void)function, (void)cell;
}

#endif
