/* Opens a store, and makes or upgrades its tables. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accounting/store/columns.h"

#define APPLICATION_ID 0x4d504941 /* "MPIA" */

/* Element n takes a store from version n to n + 1: add one for each change, and edit none. A new
 * metric, tally or detail needs none, because columns.c adds its column. */
static const char *const migrations[] = {
    "CREATE TABLE jobs ("
    "  id INTEGER PRIMARY KEY,"
    "  cluster VARCHAR(64) NOT NULL,"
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
    "  ask_at BIGINT);"
    "CREATE UNIQUE INDEX jobs_by_id ON jobs (raw_id, cluster, submit_time);"
    "CREATE INDEX jobs_by_time ON jobs (active_until, uid);"
    "CREATE INDEX jobs_by_array ON jobs (array_id) WHERE array_id IS NOT NULL;"
    "CREATE INDEX jobs_by_het ON jobs (het_id) WHERE het_id IS NOT NULL;"
    "CREATE INDEX jobs_by_family ON jobs (family) WHERE family IS NOT NULL;"
    "CREATE INDEX jobs_to_ask ON jobs (ask_at) WHERE ask_at IS NOT NULL;"

    "CREATE TABLE steps ("
    "  job BIGINT NOT NULL,"
    "  step BIGINT NOT NULL,"
    "  PRIMARY KEY (job, step)) WITHOUT ROWID;"

    "CREATE TABLE records ("
    "  id INTEGER PRIMARY KEY,"
    "  job BIGINT NOT NULL,"
    "  step BIGINT NOT NULL,"
    "  node VARCHAR(255) NOT NULL,"
    "  record_id BIGINT NOT NULL,"
    "  sequence BIGINT NOT NULL,"
    "  start_time BIGINT NOT NULL,"
    "  data LONGBLOB NOT NULL);"
    "CREATE UNIQUE INDEX records_by_step ON records (job, step, node);"

    "CREATE TABLE runs ("
    "  family BIGINT NOT NULL,"
    "  run_id BIGINT NOT NULL,"
    "  size BIGINT NOT NULL,"
    "  ranks BIGINT NOT NULL,"
    "  timed_ranks BIGINT NOT NULL,"
    "  window_sum BIGINT NOT NULL,"
    "  window_max BIGINT NOT NULL,"
    "  useful_sum BIGINT NOT NULL,"
    "  useful_max BIGINT NOT NULL,"
    "  PRIMARY KEY (family, run_id)) WITHOUT ROWID;"

    "CREATE TABLE run_steps ("
    "  family BIGINT NOT NULL,"
    "  run_id BIGINT NOT NULL,"
    "  job BIGINT NOT NULL,"
    "  step BIGINT NOT NULL,"
    "  PRIMARY KEY (family, run_id, job, step)) WITHOUT ROWID;"

    "CREATE TABLE local_ids (last_id BIGINT NOT NULL);"
    "INSERT INTO local_ids VALUES (0);",
};

enum { VERSION = G_N_ELEMENTS(migrations) };

static bool creates(enum store_mode mode)
{
    return mode == STORE_LOCAL || mode == STORE_SERVE;
}

/* SQLite would let everyone read the file. Its journals take the file's permissions. */
static bool create_file(const char *path, enum store_mode mode, struct error *error)
{
    g_autofree char *directory = g_path_get_dirname(path);

    if (mode == STORE_SERVE && g_mkdir_with_parents(directory, S_IRWXU) != 0)
        return fail(error, "cannot create %s for the store: %m", directory);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return errno == EEXIST || fail(error, "cannot create the store %s: %m", path);
    close(fd);
    return true;
}

static bool make_private(const char *path, struct error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && (status.st_mode & S_IRWXO) != 0 &&
        chmod(path, status.st_mode & (S_IRWXU | S_IRWXG)) != 0)
        return fail(error, "cannot close the store %s to other users: %m", path);
    return true;
}

/* Returns 0 for an empty file. */
static int64_t read_version(struct store *store)
{
    const int64_t owner = sql_value(sql_start(store, "PRAGMA application_id"));
    const int64_t version = sql_value(sql_start(store, "PRAGMA user_version"));
    const int64_t tables = sql_value(sql_start(store, "SELECT COUNT(*) FROM sqlite_master"));
    struct error reason;

    if (owner == 0 && version == 0 && tables == 0)
        return 0;
    if (owner != APPLICATION_ID || version < 1) {
        sql_fail(store, "it is another program's database");
    } else if (version > VERSION) {
        error_set(&reason, "it has version %" PRId64 " and this mpiacct reads %d; upgrade mpiacct",
                  version, VERSION);
        sql_fail(store, reason.text);
    }
    return version;
}

static bool inspect(struct store *store, const char *path, enum store_mode mode,
                    struct error *error)
{
    sql_begin_reading(store);
    const int64_t version = read_version(store);
    if (!creates(mode)) {
        if (version < VERSION)
            sql_fail(store, version == 0 ? "it is empty"
                                         : "it has an older version; mpiacctd or mpiacct-run "
                                           "upgrades it");
        columns_define(store, false);
    }
    if (!sql_finish(store, error))
        return false;
    sql_adopt(store);
    return !(mode == STORE_SERVE || version == 0) || make_private(path, error);
}

static void upgrade(struct store *store)
{
    store_begin(store);
    /* Read again, since another process may have done the work by now. */
    for (int64_t version = read_version(store); version < VERSION && !sql_failed(store);
         version++) {
        g_autofree char *stamp =
            g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                            APPLICATION_ID, version + 1);
        sql_script(store, migrations[version]);
        sql_script(store, stamp);
    }
    columns_define(store, true);
}

static bool set_up(struct store *store, enum store_mode mode, struct error *error)
{
    if (mode == STORE_SERVE)
        sql_script(store, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864;"
                          "PRAGMA cache_size = -16384");
    sql_script(store, creates(mode) ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    if (creates(mode))
        upgrade(store);
    return sql_finish(store, error);
}

struct store *store_create(const char *path, enum store_mode mode, struct error *error)
{
    if (creates(mode) && !create_file(path, mode, error))
        return NULL;
    struct store *const store = sql_open(path, mode != STORE_READ, error);
    if (!store)
        return NULL;
    sql_define(store, "columns of ?", "SELECT name FROM pragma_table_info(?)");
    if (inspect(store, path, mode, error) && set_up(store, mode, error))
        return store;
    store_destroy(store);
    return NULL;
}
