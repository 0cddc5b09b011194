/* Jobs' entries in the books: see book.h. For use inside the store. */
#ifndef MPIACCT_STORE_ENTRIES_H
#define MPIACCT_STORE_ENTRIES_H

#include "accounting/report/entry.h"
#include "accounting/store/sql.h"

/* For entries_make. */
struct entry_maker {
    int64_t now;
    bool with_records;
    /* If set, spares the records of the jobs for which it returns false. */
    bool (*wants)(const void *context, const struct labels *labels);
    const void *context;
    GHashTable *users; /* names by uid, or NULL at first. Free it with g_hash_table_unref */
};

/* What the job adds as it is now, or NULL if it has no records. */
struct entry *entries_make(struct store *store, int64_t job, struct entry_maker *maker);

/* What the job added when it was last booked, or NULL. */
struct entry *entries_load(struct store *store, int64_t job, bool with_parts);

/* With NULL, deletes the job's entry. */
void entries_save(struct store *store, int64_t job, const struct entry *entry);

#endif
