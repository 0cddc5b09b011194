/* Opens a store, and makes or upgrades its tables. */
#include <inttypes.h>

#include "accounting/store/columns.h"
#include "accounting/store/driver.h"

/* Element n takes a store from version n to n + 1: add one for each change, and edit none. A new
 * metric, tally or detail needs none, because columns.c adds its column.
 *
 * MariaDB commits each statement by itself, so a migration that was cut short runs again: each
 * statement must be harmless the second time. Galera needs a primary key on every table. */
static const char *const migrations[] = {
    NULL, /* version 1 is from before the first release, and nothing takes it further */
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
    /* See book.h. */
    "  stage BIGINT NOT NULL DEFAULT 0,"
    "  changes BIGINT NOT NULL DEFAULT 0,"
    /* See follow.h. */
    "  revision BIGINT NOT NULL DEFAULT 0,"
    "  asks BIGINT NOT NULL DEFAULT 0,"
    "  ask_at BIGINT) {numbered};"
    "CREATE UNIQUE INDEX IF NOT EXISTS jobs_by_id ON jobs (raw_id, cluster, submit_time);"
    "CREATE INDEX IF NOT EXISTS jobs_by_time ON jobs (active_until, uid);"
    "CREATE INDEX IF NOT EXISTS jobs_by_stage ON jobs (stage, active_until);"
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
    "  start_time BIGINT NOT NULL) {numbered};"
    "CREATE UNIQUE INDEX IF NOT EXISTS records_by_step ON records (job, step, node);"

    /* See records.h. */
    "CREATE TABLE IF NOT EXISTS pieces (id {id}, data {bytes} NOT NULL) {numbered};"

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

    /* For these four, see book.h. */
    "CREATE TABLE IF NOT EXISTS books ("
    "  cluster {key text} PRIMARY KEY,"
    "  zone {text} NOT NULL,"
    "  longest BIGINT NOT NULL,"
    "  sealed_until BIGINT NOT NULL,"
    "  deleted_until BIGINT NOT NULL) {keyed};"

    "CREATE TABLE IF NOT EXISTS entries ("
    "  job {id},"
    "  cluster {key text} NOT NULL,"
    "  start_time BIGINT NOT NULL,"
    "  end_time BIGINT NOT NULL,"
    "  lost BIGINT NOT NULL,"
    "  data {bytes} NOT NULL,"
    "  nodes {bytes},"
    "  calls {bytes}) {numbered};"
    "CREATE INDEX IF NOT EXISTS entries_by_time ON entries (cluster, end_time, start_time, lost);"

    "CREATE TABLE IF NOT EXISTS sums ("
    "  grain BIGINT NOT NULL,"
    "  term BIGINT NOT NULL,"
    "  period BIGINT NOT NULL,"
    "  cluster {key text} NOT NULL,"
    "  uid BIGINT NOT NULL,"
    "  id BIGINT NOT NULL,"
    /* All amounts as a book.Sum, if one is too great for its column. */
    "  huge {bytes},"
    "  PRIMARY KEY (grain, term, period, cluster, uid, id)) {keyed};"

    "CREATE TABLE IF NOT EXISTS sum_parts ("
    "  period BIGINT NOT NULL,"
    "  sum_id BIGINT NOT NULL,"
    "  kind BIGINT NOT NULL,"
    "  data {bytes} NOT NULL,"
    "  PRIMARY KEY (period, sum_id, kind)) {numbered};"

    /* It has a row while the store is an unfinished copy. See copy.h. */
    "CREATE TABLE IF NOT EXISTS copying (token BIGINT PRIMARY KEY) {keyed};"

    "CREATE TABLE IF NOT EXISTS local_ids (last_id BIGINT PRIMARY KEY) {keyed};",
};

#define VIEW_FIGURES                                                                            \
    "mpi_core_time / 36e8 AS mpi_core_hours, lost_core_time / 36e8 AS lost_core_hours,"         \
    " rank_time / 1e6 AS rank_seconds, mpi_time / 1e6 AS mpi_seconds, sent, sent_on_node,"      \
    " sent_off_node, sent_collective, received, messages, file_read, file_written, run_weight," \
    " weighted_load_balance, weighted_comm_eff, weighted_parallel_eff"

/* For Grafana and the like: see docs/reports.md. They may gain columns, along with a migration,
 * and lose none. */
static const char views[] =
    "{create view} daily_usage AS SELECT period AS time, uid,"
    "  CAST(cluster AS {string}) AS cluster, CAST(user_name AS {string}) AS user_name,"
    "  CAST(account AS {string}) AS account, CAST(partition_name AS {string}) AS partition_name,"
    "  CAST(qos AS {string}) AS qos, CAST(program AS {string}) AS program,"
    "  CAST(library AS {string}) AS library, CAST(job_size AS {string}) AS job_size,"
    "  CAST(coverage AS {string}) AS coverage, CAST(cause AS {string}) AS cause, jobs,"
    "  core_seconds / 36e2 AS core_hours, " VIEW_FIGURES " FROM sums WHERE grain = 2 AND term = 0;"

    "{create view} job_usage AS SELECT raw_id AS job_id, array_id, array_task, uid,"
    "  CAST(cluster AS {string}) AS cluster, CAST(user_name AS {string}) AS user_name,"
    "  CAST(account AS {string}) AS account, CAST(partition_name AS {string}) AS partition_name,"
    "  CAST(qos AS {string}) AS qos, CAST(program AS {string}) AS program,"
    "  CAST(library AS {string}) AS library, CAST(name AS {string}) AS job_name,"
    "  CAST(state AS {string}) AS state, start_time, end_time, alloc_cpus, alloc_nodes, ranks,"
    "  (end_time - start_time - COALESCE(suspended, 0)) * alloc_cpus / 36e2 AS "
    "core_hours, " VIEW_FIGURES " FROM jobs;";

enum { VERSION = G_N_ELEMENTS(migrations) };

/* Returns 0 for an empty database. */
static int64_t read_version(struct store *store)
{
    const int64_t version = store->failed ? 0 : store->driver->version(store);
    struct error reason;

    if (version == FOREIGN_VERSION) {
        sql_fail(store, "it is another program's database");
    } else if (version == 1) {
        sql_fail(store, "it is from before the first release, and has no upgrade; move it aside");
    } else if (version > VERSION) {
        error_set(&reason, "it has version %" PRId64 " and this mpiacct reads %d; upgrade mpiacct",
                  version, VERSION);
        sql_fail(store, reason.text);
    }
    return version;
}

static void check_whole(struct store *store)
{
    if (sql_value(sql_start(store, "SELECT token FROM copying")))
        sql_fail(store, "a move into it is not finished; wait, or run mpiacct-admin move again");
}

void store_begin(struct store *store)
{
    sql_begin_writing(store);
    check_whole(store);
}

static void upgrade(struct store *store, bool outdated)
{
    store->driver->begin_upgrade(store, outdated);
    /* Read again, since another process may have done the work by now. */
    const int64_t found = read_version(store);
    for (int64_t version = MAX(found, 1); version < VERSION; version++)
        sql_script(store, migrations[version]);
    columns_define(store, true);
    if (found < VERSION)
        sql_script(store, views);
    if (outdated && !store->failed)
        store->driver->stamp(store, VERSION);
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
        check_whole(store);
        columns_define(store, false);
    }
    if (!sql_finish(store, error))
        return false;
    store->driver->adopt(store, mode, version == 0);
    if (mode_creates(mode))
        upgrade(store, version < VERSION);
    return sql_finish(store, error);
}

struct store *store_create(const char *location, enum store_mode mode, struct error *error)
{
    struct store *const store = sql_open(location, mode, error);

    for (int tries = 1; store; tries++) {
        if (set_up(store, mode, error))
            return store;
        if (!store_retry(store, tries))
            break;
    }
    store_destroy(store);
    return NULL;
}
