/* The phases that a program marks. A region takes the process's counters off its own as it begins,
 * and adds them as it ends, so a reader can end one that the rank has died in. */
#include <string.h>

#include "common/hash.h"
#include "pmpi/backend/api.h"
#include "pmpi/backend/book.h"
#include "pmpi/backend/thread.h"
#include "pmpi/backend/window.h"

#define NAME_LENGTH (LEDGER_NAME_SIZE - 1)

static struct thread *counting_thread(const char *name)
{
    if (!name || !window_is_open() || book->header.state != LEDGER_RUNNING)
        return NULL;
    return this_thread ? this_thread : thread_adopt();
}

static struct ledger_region *create(const char *name, uint32_t parent)
{
    static unsigned count;
    struct ledger_entry *const entry =
        __atomic_load_n(&count, __ATOMIC_RELAXED) < LEDGER_MAX_REGIONS ? book_add_entry() : NULL;

    if (!entry)
        return NULL;
    __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    entry->region.parent = parent;
    memcpy(entry->region.name, name, strnlen(name, NAME_LENGTH));
    book_finish_entry(entry, ENTRY_REGION);
    return &entry->region;
}

/* The region of this name within the thread's innermost one, or NULL if there are too many. */
static struct ledger_region *find(struct thread *thread, const char *name)
{
    const struct region_stack *const stack = &thread->regions;
    const uint32_t parent =
        stack->depth > 0
            ? (uint32_t)((const struct ledger_entry *)stack->open[stack->depth - 1] - book->entries)
            : UINT32_MAX;
    const uintptr_t key = hash_bytes(hash_bytes(HASH_SEED, &parent, sizeof parent), name,
                                     strnlen(name, NAME_LENGTH)) |
                          1;
    struct ledger_region **known = table_find(&thread->regions.by_name, key);

    if (known)
        return *known;
    struct ledger_region *const region = create(name, parent);
    if (region && (known = table_insert(&thread->regions.by_name, key, true)))
        *known = region;
    return region;
}

/* sign is 1 or, to subtract modulo 2^64, UINT64_MAX. */
static void add_counters(struct thread *thread, struct ledger_region *region, uint64_t sign)
{
    uint64_t mpi_ns;
    const struct mpiacct_counters counters = api_totals(&mpi_ns);

    region->time_ns += sign * stopwatch_read(&thread->watch);
    region->mpi_ns += sign * mpi_ns;
    region->sent += sign * counters.sent;
    region->received += sign * counters.received;
    region->messages += sign * counters.messages;
    region->open = sign != 1;
}

int region_begin(const char *name)
{
    struct thread *const thread = counting_thread(name);

    if (!thread)
        return -1;
    struct region_stack *const stack = &thread->regions;
    struct ledger_region *const region =
        stack->ignored == 0 && stack->depth < MAX_REGION_DEPTH ? find(thread, name) : NULL;
    /* One that is open was left so by a thread that has ended. */
    if (!region || region->open) {
        book_note("too many regions, or nested too deep: some are left out");
        stack->ignored++;
        return -1;
    }
    region->entries++;
    stack->open[stack->depth++] = region;
    add_counters(thread, region, UINT64_MAX);
    return 0;
}

int region_end(const char *name)
{
    struct thread *const thread = counting_thread(name);

    if (!thread)
        return -1;
    struct region_stack *const stack = &thread->regions;
    if (stack->ignored > 0) {
        stack->ignored--;
        return -1;
    }
    unsigned depth = stack->depth;
    while (depth > 0 && strncmp(stack->open[depth - 1]->name, name, NAME_LENGTH) != 0)
        depth--;
    if (depth == 0) {
        struct ledger_region *const stray = find(thread, name);
        if (stray)
            stray->misnested++;
        return -1;
    }
    const bool in_turn = depth == stack->depth;
    while (stack->depth >= depth) {
        struct ledger_region *const region = stack->open[--stack->depth];
        region->misnested += stack->depth >= depth;
        add_counters(thread, region, 1);
    }
    return in_turn ? 0 : -1;
}
