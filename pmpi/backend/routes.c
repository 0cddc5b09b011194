#include "pmpi/backend/routes.h"

#include <string.h>

#include "pmpi/backend/book.h"
#include "pmpi/backend/call.h"
#include "pmpi/backend/forget.h"
#include "pmpi/backend/window.h"

/* The other half of the ledger is for the rest. */
enum { MAX_PEER_ENTRIES = LEDGER_MAX_ENTRIES / 2 };

/* What we know of a communicator's or window's ranks. Asking the library for one can take time and
 * memory in proportion to the run's size, so it is asked once at most. */
struct translation {
    struct table ranks; /* from those that were sent to, plus 1, to their world ranks plus 1 */
    bool as_in_world;
};
_Static_assert(sizeof(struct translation) <= TABLE_VALUE_SIZE, "it lives in a table");

static struct table translations;

/* A bit for each place in a thread's routes that has ever named a handle that can be freed. */
static uint64_t places_used;
_Static_assert(ROUTES <= 64, "each has a bit");

static struct translation *translation_of(uintptr_t handle)
{
    struct translation *const translation = table_find(&translations, handle);
    return translation ? translation : table_put(&translations, handle);
}

static bool is_as_in_world(uintptr_t handle)
{
    if (handle == KEY(MPI_COMM_WORLD))
        return true;
    const struct translation *const translation = table_find(&translations, handle);
    return translation && translation->as_in_world;
}

void routes_copy(uintptr_t comm, uintptr_t made)
{
    struct translation *const translation = is_as_in_world(comm) ? translation_of(made) : NULL;

    if (translation)
        translation->as_in_world = true;
}

static int group_of(uintptr_t handle, bool window, MPI_Group *group)
{
    // NOLINTBEGIN(performance-no-int-to-ptr)
    if (window)
        return real.MPI_Win_get_group((MPI_Win)handle, group);
    return comm_of((MPI_Comm)handle)->inter ? real.MPI_Comm_remote_group((MPI_Comm)handle, group)
                                            : real.MPI_Comm_group((MPI_Comm)handle, group);
    // NOLINTEND(performance-no-int-to-ptr)
}

static uint32_t ask_library(int rank, uintptr_t handle, bool window)
{
    MPI_Group group;
    MPI_Group world;
    int world_rank = MPI_UNDEFINED;

    if (!window_world_group(&world))
        return LEDGER_PEER_UNKNOWN;
    if (group_of(handle, window, &group) == MPI_SUCCESS) {
        real.MPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
        real.MPI_Group_free(&group);
    }
    real.MPI_Group_free(&world);
    return world_rank >= 0 ? (uint32_t)world_rank : LEDGER_PEER_OUTSIDE;
}

static uint32_t translate(struct translation *translation, int rank, uintptr_t handle, bool window)
{
    if (translation && translation->as_in_world)
        return (uint32_t)rank;

    uint64_t *const value =
        translation ? table_insert(&translation->ranks, (uintptr_t)rank + 1, true) : NULL;
    const uint64_t known = value ? __atomic_load_n(value, __ATOMIC_RELAXED) : 0;
    if (known)
        return (uint32_t)(known - 1);
    const uint32_t world_rank = ask_library(rank, handle, window);
    if (value)
        __atomic_store_n(value, (uint64_t)world_rank + 1, __ATOMIC_RELAXED);
    return world_rank;
}

static struct ledger_peer *add_peer(struct thread *thread, uint32_t world_rank)
{
    static unsigned entries;

    if (thread->peers_used == PEERS_PER_ENTRY) {
        struct ledger_entry *const entry =
            __atomic_load_n(&entries, __ATOMIC_RELAXED) < MAX_PEER_ENTRIES ? book_add_entry()
                                                                           : NULL;
        if (!entry)
            return NULL;
        __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED);
        book_finish_entry(entry, ENTRY_PEERS);
        thread->peer_room = entry->peers;
        thread->peers_used = 0;
    }
    struct ledger_peer *const peer = &thread->peer_room[thread->peers_used++];
    peer->rank = world_rank;
    return peer;
}

static struct ledger_peer *peer_of(struct thread *thread, uint32_t world_rank)
{
    const uintptr_t key = (uintptr_t)world_rank + 1;
    struct ledger_peer **known = table_find(&thread->peers, key);

    if (!known)
        known = table_insert(&thread->peers, key, true);
    if (known && !*known)
        *known = add_peer(thread, world_rank);
    return known && *known ? *known : thread->unknown_peer;
}

struct ledger_peer *route_find(int rank, uintptr_t handle, bool window)
{
    const unsigned place = (unsigned)rank % ROUTES;
    const bool world = handle == KEY(MPI_COMM_WORLD);
    struct translation *const translation =
        world || handles_are_dying() ? NULL : translation_of(handle);
    struct ledger_peer *const peer =
        peer_of(this_thread, world ? (uint32_t)rank : translate(translation, rank, handle, window));

    if (translation && !(__atomic_load_n(&places_used, __ATOMIC_RELAXED) >> place & 1))
        __atomic_fetch_or(&places_used, UINT64_C(1) << place, __ATOMIC_RELAXED);
    if (translation || world) {
        struct route *const route = &this_thread->routes[place];
        route->rank = rank;
        route->peer = peer;
        __atomic_store_n(&route->handle, handle, __ATOMIC_RELAXED);
    }
    return peer;
}

static void clear_translation(void *value)
{
    struct translation *const translation = value;

    table_clear(&translation->ranks, NULL);
    memset(translation, 0, sizeof *translation);
}

void routes_forget(uintptr_t handle)
{
    if (!forget_handle(&translations, handle, clear_translation))
        return;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        for (uint64_t places = __atomic_load_n(&places_used, __ATOMIC_RELAXED); places;
             places &= places - 1) {
            struct route *const route = &thread->routes[__builtin_ctzll(places)];
            if (__atomic_load_n(&route->handle, __ATOMIC_RELAXED) == handle)
                __atomic_store_n(&route->handle, 0, __ATOMIC_RELAXED);
        }
}

void routes_forget_all(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        memset(thread->routes, 0, sizeof thread->routes);
    table_clear(&translations, clear_translation);
}

int wrap_MPI_Win_free(MPI_Win *window)
{
    if (window)
        routes_forget(KEY(*window));
    ENTER(Win_free, real.MPI_Win_free(window));
    const int result = real.MPI_Win_free(window);
    call_leave_sized(call, 0);
    return result;
}
