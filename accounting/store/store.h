/* The store of jobs, steps and node records. A store is for one thread at a time. */
#ifndef MPIACCT_STORE_STORE_H
#define MPIACCT_STORE_STORE_H

#include <stddef.h>
#include <stdint.h>

#include "accounting/model/query.pb-c.h"
#include "common/error.h"

struct arrival;
struct store;

enum store_mode {
    STORE_READ,   /* changes nothing */
    STORE_LOCAL,  /* mpiacct-run: creates the file, which may be on a network file system */
    STORE_SERVE,  /* the collector: creates the file, and readers do not hold up its commits */
    STORE_FOLLOW, /* beside the collector: what it writes can be asked of Slurm again */
};

/* Opens a SQLite file or a mariadb:// address, and in a mode that creates brings it up to this
 * version. Returns NULL for a store of a newer version or of another program, and leaves that as it
 * is. If the connection to MariaDB is lost, the next transaction makes a new one. */
struct store *store_create(const char *location, enum store_mode mode, struct error *error);
void store_destroy(struct store *store);

/* go_on is asked every few rows. Once it returns false, the work in hand fails with its error. */
typedef bool store_guard(void *context, struct error *error);
void store_set_guard(struct store *store, store_guard *go_on, void *context);

/* Changes go between these two. A failure on the way undoes them all, and store_commit reports
 * it. Once that succeeds they are durable. After a failure they may be, if only MariaDB's answer
 * was lost. All such transactions of a store run one after another, whoever makes them. */
void store_begin(struct store *store);
bool store_commit(struct store *store, struct error *error);

/* After a failed commit, which was the last of so many tries: if it failed only because another
 * came first, as on a Galera cluster, waits a moment and returns true. */
bool store_retry(const struct store *store, int tries);

/* Whether the store could take so many bytes more. True if its disk is another host's. Call it
 * between transactions, on a store that was opened with STORE_SERVE. */
bool store_has_room(struct store *store, uint64_t bytes);

/* A packed record, made ready for the store. It is of the cluster that it names, or else of this
 * one. Returns NULL if it cannot be parsed. */
struct arrival *arrival_create(const char *cluster, const uint8_t *packed, size_t size,
                               struct error *error);
void arrival_destroy(struct arrival *arrival);

/* Adds each record, or replaces the one with its id and a lower sequence number, or does nothing.
 * Returns how many were added or replaced. */
size_t store_add_all(struct store *store, struct arrival *const *arrivals, size_t count);

/* The same for one. Returns false, with no harm to the transaction, if it cannot be parsed. */
bool store_add(struct store *store, const char *cluster, const uint8_t *record, size_t size,
               struct error *error);

/* For a job that ran without Slurm. Each of the next two is a transaction of its own. */
struct local_job {
    const char *name;
    const char *user;
    const char *state; /* as sacct spells it: COMPLETED, FAILED, CANCELLED */
    int exit_code;
    int exit_signal;
};

/* Takes a job id that no other process gets from this file. */
bool store_next_job_id(struct store *store, uint32_t *job_id, struct error *error);

/* Adds the job's one packed record, whose job_id came from store_next_job_id. */
bool store_add_local(struct store *store, const struct local_job *job, const uint8_t *record,
                     size_t size, struct error *error);

struct store_reader {
    /* Whether the reader may see a job. account may be NULL. No function means that it may. */
    bool (*may_see)(void *context, uint32_t uid, const char *account);
    /* Takes a packed Query__Page. It may be slow: the store holds no lock meanwhile. */
    bool (*take_page)(void *context, const uint8_t *page, size_t size, struct error *error);
    void *context;
    const char *cluster; /* for a request that names none. NULL means all */
    /* Once may_see has refused a job, the list of accounts that it allows. May be NULL. */
    char *const *accounts;
};

/* Answers a request in the order of submission. */
bool store_query(struct store *store, const Query__Request *request,
                 const struct store_reader *reader, struct error *error);

#endif
