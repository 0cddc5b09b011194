/* A map from MPI handles to a few words, which any thread may use without a lock.
 *
 * Keys are never removed and slots never move. Libraries reuse their handles, so the table grows
 * with the most handles that were ever alive at once. When it is half full, a level four times as
 * large is put in front, and a key written there hides its older slot. A slot's value belongs to
 * whichever thread may use the handle. */
#ifndef MPIACCT_PMPI_BACKEND_TABLE_H
#define MPIACCT_PMPI_BACKEND_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TABLE_VALUE_SIZE = 24 };

struct table_slot {
    uintptr_t key; /* 0 if free */
    _Alignas(uint64_t) char value[TABLE_VALUE_SIZE];
};

struct table_level {
    struct table_level *older;
    size_t used;
    unsigned shift; /* 64 less the bits of a slot's number */
    struct table_slot slots[];
};

struct table {
    struct table_level *newest;
};

static inline size_t table_home(const struct table_level *level, uintptr_t key)
{
    return (uint64_t)key * UINT64_C(0x9e3779b97f4a7c15) >> level->shift;
}

static inline struct table_level *table_newest(struct table *table)
{
    return __atomic_load_n(&table->newest, __ATOMIC_ACQUIRE);
}

static inline void *level_peek(struct table_level *level, uintptr_t key)
{
    if (!level)
        return NULL;
    struct table_slot *const slot = &level->slots[table_home(level, key)];
    return __atomic_load_n(&slot->key, __ATOMIC_RELAXED) == key ? slot->value : NULL;
}

/* The key's value if it is in the first place to look, as it nearly always is. */
static inline void *table_peek(struct table *table, uintptr_t key)
{
    return level_peek(table_newest(table), key);
}

void *table_search(struct table_level *level, uintptr_t key);

/* As table_put, and small if the table is one of many that will mostly hold a few keys. */
void *table_insert(struct table *table, uintptr_t key, bool small);

/* From now on table_put leaves all present slots as they are. */
void table_add_level(struct table *table);

/* Frees it all. No other thread may be using it. */
void table_clear(struct table *table);

/* The key's value in the table as it was when level was its newest, or NULL if it had none. */
static inline void *level_find(struct table_level *level, uintptr_t key)
{
    void *const value = level_peek(level, key);
    return __builtin_expect(value != NULL, 1) ? value : table_search(level, key);
}

static inline void *table_find(struct table *table, uintptr_t key)
{
    return level_find(table_newest(table), key);
}

/* A value for the caller to overwrite, or NULL if memory has run out. A new one is all zero. */
static inline void *table_put(struct table *table, uintptr_t key)
{
    void *const value = table_peek(table, key);
    return __builtin_expect(value != NULL, 1) ? value : table_insert(table, key, false);
}

#endif
