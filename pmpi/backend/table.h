/* A map from MPI handles to a few words, which any thread may use without a lock.
 *
 * While threads share it, keys are never removed and slots never move. Libraries reuse most kinds
 * of handle, so the table grows with the most that were ever alive at once. When it is a quarter
 * full, a level four times as large is put in front, and a key written there hides its older slot.
 * A slot's value belongs to whichever thread may use the handle. */
#ifndef MPIACCT_PMPI_BACKEND_TABLE_H
#define MPIACCT_PMPI_BACKEND_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A key that another thread may write. A relaxed atomic load is the same to the processor, but GCC
 * would not fold it into a comparison, and forgets all that it has loaded before. */
#ifdef __SANITIZE_THREAD__
#define SHARED_WORD(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#else
#define SHARED_WORD(word) (word)
#endif

/* The same value, which GCC then keeps rather than work it out again or build on its range. */
#define OPAQUE(value)                 \
    ({                                \
        __auto_type opaque = (value); \
        __asm__("" : "+r"(opaque));   \
        opaque;                       \
    })

enum { TABLE_VALUE_SIZE = 24 };

/* Aligned, so that none lies in two cache lines. */
struct table_slot {
    _Alignas(32) uintptr_t key; /* 0 if free */
    _Alignas(uint64_t) char value[TABLE_VALUE_SIZE];
};

struct table_level {
    struct table_level *older;
    void *memory; /* to free */
    uint32_t used;
    uint32_t zeroed; /* calls of table_sweep */
    size_t last;     /* the offset of the last slot, which is also a mask for any slot's */
    struct table_slot slots[];
};

struct table {
    struct table_level *newest;
};

/* A table may start with this as its newest level, to spare its users the test for NULL. */
extern struct table_level table_empty __attribute__((visibility("hidden")));

/* The first place to look for a key, where it nearly always is. Handles are evenly spaced, and for
 * some spacings either half of the product alone would put most of them in the same few places. */
static inline struct table_slot *level_home(struct table_level *level, uintptr_t key)
{
    const uint64_t factor = UINT64_C(0x9e3779b97f4a7c15);
    /* Apart, since GCC would keep the whole product on the stack. */
    const uint64_t high = (uint64_t)((__uint128_t)key * factor >> 64);
    const size_t offset = (OPAQUE(key) * factor ^ high) & level->last;

    return OPAQUE((struct table_slot *)((char *)level->slots + offset));
}

static inline struct table_level *table_newest(struct table *table)
{
    return __atomic_load_n(&table->newest, __ATOMIC_ACQUIRE);
}

/* The key's value if it is in that place, or NULL. */
static inline void *level_peek(struct table_level *level, uintptr_t key)
{
    struct table_slot *const slot = level_home(level, key);
    return __builtin_expect(SHARED_WORD(slot->key) == key, 1) ? slot->value : NULL;
}

/* The table must have a level. */
static inline void *table_peek(struct table *table, uintptr_t key)
{
    return level_peek(table_newest(table), key);
}

/* The key's value in the table as it was when level was its newest, or absent if it had none. */
void *table_search(struct table_level *level, uintptr_t key, void *absent);

/* As table_put, and small if the table is one of many that will mostly hold a few keys. */
void *table_insert(struct table *table, uintptr_t key, bool small);

/* From now on table_put leaves all present slots as they are. */
void table_add_level(struct table *table);

/* No other thread may be using the table during these two. */

/* Frees it all, after calling release, unless that is NULL, with each value. */
void table_clear(struct table *table, void (*release)(void *value));

/* Call when a value has been made all zero. Now and then it drops all such keys, and moves the
 * rest. No key may hide an older slot. */
void table_sweep(struct table *table);

static inline void *table_find(struct table *table, uintptr_t key)
{
    return table_search(table_newest(table), key, NULL);
}

/* A value for the caller to overwrite, or NULL if memory has run out. A new one is all zero. */
static inline void *table_put(struct table *table, uintptr_t key)
{
    return table_insert(table, key, false);
}

#endif
