/* Jobs' entries in the books: see book.h. For use inside the store. */
#ifndef MPIACCT_STORE_ENTRIES_H
#define MPIACCT_STORE_ENTRIES_H

#include "accounting/report/entry.h"
#include "accounting/store/sql.h"

/* For entries_make. */
struct entry_maker {
    int64_t now;
    bool with_parts;
    /* If set, says for which entries to read the records, which give the cause and the parts. */
    bool (*wants)(void *context, const struct entry *entry);
    /* Takes the entry of jobs[index], which is NULL if that has no records. Returns whether to go
     * on. */
    bool (*take)(void *context, size_t index, struct entry *entry);
    void *context;
};

/* What each of the jobs, a list of int64_t, adds as it is now. */
void entries_make(struct store *store, const GArray *jobs, const struct entry_maker *maker);

/* What the job added when it was last booked, or NULL. */
struct entry *entries_load(struct store *store, int64_t job);

/* The same from the rest of the current row, which has ENTRY_COLUMNS of "entries e". */
struct entry *entries_read(struct store *store, struct statement *select);

/* Their two parameters say whether each kind of parts is wanted. */
#define ENTRY_COLUMNS "data, CASE WHEN ? THEN e.nodes END, CASE WHEN ? THEN e.calls END"

/* With NULL, deletes the job's entry. */
void entries_save(struct store *store, int64_t job, const struct entry *entry);

#endif
