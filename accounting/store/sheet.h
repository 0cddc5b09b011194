/* The rows that a batch of records touches, in memory. They are read together, changed there, and
 * written back together, so a batch takes a few statements however long it is. For use inside the
 * store, within one transaction that writes. */
#ifndef MPIACCT_STORE_SHEET_H
#define MPIACCT_STORE_SHEET_H

#include "accounting/store/sql.h"

/* What a table does not use is zero. */
struct row_key {
    int64_t first;
    int64_t second;
    const char *text;
};

#define ROW_KEY(first, second) ((struct row_key){first, second, NULL})

/* The first member of each kind of row. */
struct sheet_row {
    struct row_key key;
    bool loaded;
    bool exists;
    bool changed; /* set this to have it written */
};

struct sheet;

struct sheet_table {
    size_t row_size;
    enum key_shape { KEY_ONE, KEY_TWO, KEY_TWO_AND_TEXT } shape;
    bool by_job; /* the key begins with a job's id */
    /* These two make a query, whose first columns are the key. */
    const char *select;
    const char *condition;
    /* Takes the other columns, once for each of the table's rows that has this key. */
    void (*read)(struct sheet *sheet, struct statement *select, void *row);
    void (*write)(struct store *store, const void *row);
    void (*clear)(void *row); /* may be NULL */
};

struct sheet *sheet_create(struct store *store);
/* Flushes it first. */
void sheet_destroy(struct sheet *sheet);

struct store *sheet_store(const struct sheet *sheet);

/* A hint: the row is read along with the next one of its table. */
void sheet_expect(struct sheet *sheet, const struct sheet_table *table, struct row_key key);

/* A row that does not exist is all zero. It stays in place until the next flush. */
void *sheet_get(struct sheet *sheet, const struct sheet_table *table, struct row_key key);

/* The same without reading, for a caller that has the row's columns at hand. */
void *sheet_place(struct sheet *sheet, const struct sheet_table *table, struct row_key key);

/* An id for a new job. No row that is keyed by it is looked for in the store. */
int64_t sheet_new_job_id(struct sheet *sheet);
int64_t sheet_new_record_id(struct sheet *sheet);

/* Writes what has changed, and forgets everything. Other statements see the changes only then. */
void sheet_flush(struct sheet *sheet);

/* Whether it has grown so large that it should be flushed. */
bool sheet_is_full(const struct sheet *sheet);

#endif
