/* Opens a store, and makes or upgrades its tables. */
#include <inttypes.h>

#include "accounting/store/columns.h"
#include "accounting/store/driver.h"

/* Element n takes a store from version n to n + 1: add one for each change, and edit none. A new
 * metric, tally or detail needs none, because columns.c adds its column.
 *
 * MariaDB commits each statement by itself, so a migration that was cut short runs again, and two
 * collectors may run it at once: each statement must be harmless the second time. Galera needs a
 * primary key on every table. */
static const char *const migrations[] = {
    "CREATE TABLE IF NOT EXISTS jobs ("
    "  id {id},"
    "  cluster {key text} NOT NULL,"
    "  raw_id BIGINT NOT NULL,"
    "  restart_count BIGINT NOT NULL,"
    "  uid BIGINT NOT NULL,"
    "  submit_time BIGINT,"
    "  array_id BIGINT,"
    "  het_id BIGINT,"
    /* The job that holds this one's runs, if it is another part of a heterogeneous job. */
    "  family BIGINT,"
    /* The job's end, or its last record's while Slurm has not spoken, or never. */
    "  active_until BIGINT,"
    /* See follow.h. */
    "  revision BIGINT NOT NULL DEFAULT 0,"
    "  asks BIGINT NOT NULL DEFAULT 0,"
    "  ask_at BIGINT) {numbered};"
    "CREATE UNIQUE INDEX IF NOT EXISTS jobs_by_id ON jobs (raw_id, cluster, submit_time);"
    "CREATE INDEX IF NOT EXISTS jobs_by_time ON jobs (active_until, uid);"
    "CREATE INDEX IF NOT EXISTS jobs_by_array ON jobs (array_id)"
    "  {only} array_id IS NOT NULL {end only};"
    "CREATE INDEX IF NOT EXISTS jobs_by_het ON jobs (het_id)"
    "  {only} het_id IS NOT NULL {end only};"
    "CREATE INDEX IF NOT EXISTS jobs_by_family ON jobs (family)"
    "  {only} family IS NOT NULL {end only};"
    "CREATE INDEX IF NOT EXISTS jobs_to_ask ON jobs (ask_at)"
    "  {only} ask_at IS NOT NULL {end only};"

    "CREATE TABLE IF NOT EXISTS steps ("
    "  job BIGINT NOT NULL,"
    "  step BIGINT NOT NULL,"
    "  PRIMARY KEY (job, step)) {keyed};"

    "CREATE TABLE IF NOT EXISTS records ("
    "  id {id},"
    "  job BIGINT NOT NULL,"
    "  step BIGINT NOT NULL,"
    "  node {key text} NOT NULL,"
    "  record_id BIGINT NOT NULL,"
    "  sequence BIGINT NOT NULL,"
    "  start_time BIGINT NOT NULL,"
    "  data {bytes} NOT NULL) {numbered};"
    "CREATE UNIQUE INDEX IF NOT EXISTS records_by_step ON records (job, step, node);"

    "CREATE TABLE IF NOT EXISTS runs ("
    "  family BIGINT NOT NULL,"
    "  run_id BIGINT NOT NULL,"
    "  size BIGINT NOT NULL,"
    "  ranks BIGINT NOT NULL,"
    "  timed_ranks BIGINT NOT NULL,"
    "  window_sum BIGINT NOT NULL,"
    "  window_max BIGINT NOT NULL,"
    "  useful_sum BIGINT NOT NULL,"
    "  useful_max BIGINT NOT NULL,"
    "  PRIMARY KEY (family, run_id)) {keyed};"

    "CREATE TABLE IF NOT EXISTS run_steps ("
    "  family BIGINT NOT NULL,"
    "  run_id BIGINT NOT NULL,"
    "  job BIGINT NOT NULL,"
    "  step BIGINT NOT NULL,"
    "  PRIMARY KEY (family, run_id, job, step)) {keyed};"

    "CREATE TABLE IF NOT EXISTS local_ids (last_id BIGINT PRIMARY KEY) {keyed};",
};

enum { VERSION = G_N_ELEMENTS(migrations) };

/* Returns 0 for an empty database. */
static int64_t read_version(struct store *store)
{
    const int64_t version = store->failed ? 0 : store->driver->version(store);
    struct error reason;

    if (version == FOREIGN_VERSION) {
        sql_fail(store, "it is another program's database");
    } else if (version > VERSION) {
        error_set(&reason, "it has version %" PRId64 " and this mpiacct reads %d; upgrade mpiacct",
                  version, VERSION);
        sql_fail(store, reason.text);
    }
    return version;
}

static void upgrade(struct store *store)
{
    store_begin(store);
    /* Read again, since another process may have done the work by now. */
    for (int64_t version = read_version(store); version < VERSION && !store->failed; version++) {
        sql_script(store, migrations[version]);
        if (!store->failed)
            store->driver->stamp(store, version + 1);
    }
    columns_define(store, true);
}

static bool set_up(struct store *store, enum store_mode mode, struct error *error)
{
    sql_begin_reading(store);
    const int64_t version = read_version(store);
    if (!mode_creates(mode)) {
        if (version < VERSION)
            sql_fail(store, version == 0 ? "it is empty"
                                         : "it has an older version; mpiacctd or mpiacct-run "
                                           "upgrades it");
        columns_define(store, false);
    }
    if (!sql_finish(store, error))
        return false;
    store->driver->adopt(store, mode, version == 0);
    if (mode_creates(mode))
        upgrade(store);
    return sql_finish(store, error);
}

struct store *store_create(const char *location, enum store_mode mode, struct error *error)
{
    struct store *const store = sql_open(location, mode, error);

    if (store && set_up(store, mode, error))
        return store;
    store_destroy(store);
    return NULL;
}
