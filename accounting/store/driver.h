/* What sql.c, schema.c and copy.c ask of a database. Only the two drivers know one from the other.
 */
#ifndef MPIACCT_STORE_DRIVER_H
#define MPIACCT_STORE_DRIVER_H

#include "accounting/store/sql.h"

struct store {
    const struct driver *driver;
    void *connection; /* the driver's own */
    char *location;
    char *disk;              /* a path on the file system of the data, or NULL. adopt sets it */
    GHashTable *statements;  /* by the address of their text */
    GHashTable *definitions; /* by name */
    store_guard *guard;
    void *guard_context;
    unsigned rows;
    bool lost_race;
    bool failed;
    struct error failure;
};

struct statement {
    struct store *store;
    void *prepared; /* the driver's own */
    int parameter;  /* counted from 1 */
    int column;     /* counted from 0 */
};

enum { FOREIGN_VERSION = -1 };

/* Functions report a failure through sql_fail. Until finish, none is then called but reset. */
struct driver {
    unsigned keys_at_once;

    /* Changes nothing that is there. close follows it in any case. */
    bool (*open)(struct store *store, enum store_mode mode, struct error *error);
    void (*close)(struct store *store);

    /* The version of the tables, 0 if there are none yet, or FOREIGN_VERSION. */
    int64_t (*version)(struct store *store);
    /* If the tables are outdated, no other process upgrades them from here until stamp. */
    void (*begin_upgrade)(struct store *store, bool outdated);
    void (*stamp)(struct store *store, int64_t version);
    /* Sets up a database that has turned out to be ours or empty. */
    void (*adopt)(struct store *store, enum store_mode mode, bool empty);

    void (*begin)(struct store *store, bool writing);
    /* Commits, or after a failure rolls back. */
    void (*finish)(struct store *store);
    void (*script)(struct store *store, const char *text);

    void (*prepare)(struct statement *statement, const char *text);
    void (*destroy)(struct statement *statement);
    void (*bind_int)(struct statement *statement, int64_t value);
    /* No data is NULL. */
    void (*bind_bytes)(struct statement *statement, const void *data, size_t size, bool text);
    bool (*step)(struct statement *statement);
    /* For a statement without rows. It may be put off until one with rows, or until finish. */
    void (*run)(struct statement *statement);
    void (*reset)(struct statement *statement);
    bool (*read_int)(struct statement *statement, int64_t *value);
    const void *(*read_bytes)(struct statement *statement, size_t *size, bool text);
};

extern const struct driver sqlite_driver, mariadb_driver;

/* Returns NULL if the database cannot be opened. */
struct store *sql_open(const char *location, enum store_mode mode, struct error *error);

/* Like store_begin, even if the store is an unfinished copy. */
void sql_begin_writing(struct store *store);

static inline bool mode_creates(enum store_mode mode)
{
    return mode == STORE_LOCAL || mode == STORE_SERVE;
}

#endif
