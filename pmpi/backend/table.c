#include "pmpi/backend/table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOTS = 256, SMALL_FIRST_SLOTS = 16, GROWTH = 4, SLOTS_PER_KEY = 4 };
enum { LEAST_TO_SWEEP = 32 };

/* It has one free slot, and counts as full. */
struct table_level table_empty = {.slots = {{0}}};

static size_t slot_count(const struct table_level *level)
{
    return level->last / sizeof *level->slots + 1;
}

/* The slot that has key or, failing that, the free one where it belongs. */
static inline struct table_slot *probe(struct table_level *level, uintptr_t key, bool *found)
{
    const size_t mask = slot_count(level) - 1;

    for (size_t i = (size_t)(level_home(level, key) - level->slots);; i = (i + 1) & mask) {
        const uintptr_t present = __atomic_load_n(&level->slots[i].key, __ATOMIC_RELAXED);
        *found = present == key;
        if (*found || !present)
            return &level->slots[i];
    }
}

void *table_search(struct table_level *level, uintptr_t key, void *absent)
{
    for (bool found = false; level; level = level->older) {
        struct table_slot *const slot = probe(level, key, &found);
        if (found)
            return slot->value;
    }
    return absent;
}

/* calloc passes over a small chunk that we have just freed. The program would split that, and each
 * short-lived communicator leave a hole in its heap. */
static char *allocate(size_t size, bool small)
{
    char *const memory = small ? malloc(size) : calloc(1, size);

    if (small && memory)
        memset(OPAQUE(memory), 0, size); /* or GCC calls calloc */
    return memory;
}

static bool grow(struct table *table, struct table_level *full, bool small)
{
    struct table_level *const older = full == &table_empty ? NULL : full;
    const size_t first = small ? SMALL_FIRST_SLOTS : FIRST_SLOTS;
    const size_t size = (older ? GROWTH * slot_count(older) : first) * sizeof *full->slots;
    /* A program that has its own free may have no aligned_alloc to go with it. */
    const size_t alignment = _Alignof(struct table_level);
    char *const memory = allocate(alignment + sizeof *full + size, small && !older);

    if (!memory)
        return false;
    struct table_level *const level = (void *)(memory + -(uintptr_t)memory % alignment);
    *level = (struct table_level){older, memory, .last = size - sizeof *full->slots};
    if (!__atomic_compare_exchange_n(&table->newest, &full, level, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED))
        free(memory); /* another thread has done it */
    return true;
}

void *table_insert(struct table *table, uintptr_t key, bool small)
{
    for (;;) {
        struct table_level *const level = table_newest(table);
        bool found = false;
        struct table_slot *const slot = level ? probe(level, key, &found) : NULL;
        uintptr_t free_key = 0;

        if (found)
            return slot->value;
        if (!level || __atomic_fetch_add(&level->used, 1, __ATOMIC_RELAXED) >=
                          slot_count(level) / SLOTS_PER_KEY) {
            if (!grow(table, level, small))
                return NULL;
        } else if (__atomic_compare_exchange_n(&slot->key, &free_key, key, false, __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED)) {
            return slot->value;
        }
    }
}

void table_add_level(struct table *table)
{
    grow(table, table_newest(table), false);
}

void table_clear(struct table *table, void (*release)(void *value))
{
    while (table->newest && table->newest != &table_empty) {
        struct table_level *const level = table->newest;
        for (size_t i = 0; release && i < slot_count(level); i++)
            if (level->slots[i].key)
                release(level->slots[i].value);
        table->newest = level->older;
        free(level->memory);
    }
    table->newest = &table_empty;
}

static bool copy_values(const struct table_level *level, struct table *to)
{
    static const char zero[TABLE_VALUE_SIZE];

    for (; level; level = level->older)
        for (size_t i = 0; i < slot_count(level); i++) {
            const struct table_slot *const slot = &level->slots[i];
            if (!slot->key || memcmp(slot->value, zero, sizeof zero) == 0)
                continue;
            void *const value = table_put(to, slot->key);
            if (!value)
                return false;
            memcpy(value, slot->value, sizeof slot->value);
        }
    return true;
}

void table_sweep(struct table *table)
{
    struct table_level *const level = table->newest;
    struct table spare = {&table_empty};

    /* Half of what the newest level holds, which pays for the copying. */
    if (++level->zeroed < slot_count(level) / SLOTS_PER_KEY / 2 || level->used < LEAST_TO_SWEEP)
        return;
    level->zeroed = 0;
    if (copy_values(level, &spare)) {
        table->newest = spare.newest;
        spare.newest = level;
    }
    table_clear(&spare, NULL);
}
