/* The store as a file: other files, other versions, and several processes at once. */
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/scratch_store.h"

static void run_sql(const char *path, const char *text)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, text, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static GBytes *contents(const char *path)
{
    char *data;
    size_t size;

    assert_true(g_file_get_contents(path, &data, &size, NULL));
    return g_bytes_new_take(data, size);
}

static unsigned permissions(const char *path)
{
    struct stat status;

    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & ACCESSPERMS;
}

static void assert_refused(const char *path, const char *reason)
{
    g_autoptr(GBytes) before = contents(path);
    struct error error;

    assert_int_equal(chmod(path, 0644), 0);
    for (enum store_mode mode = STORE_READ; mode <= STORE_FOLLOW; mode++) {
        assert_null(store_create(path, mode, &error));
        assert_non_null(strstr(error.text, reason));
    }
    g_autoptr(GBytes) after = contents(path);
    assert_true(g_bytes_equal(before, after));
    assert_int_equal(permissions(path), 0644);
}

TEST(a_newer_or_foreign_file_is_refused_and_left_alone)
{
    g_autofree char *other = g_strconcat(scratch.path, ".other", NULL);

    store_destroy(g_steal_pointer(&scratch.store));
    run_sql(scratch.path, "PRAGMA user_version = 99");
    assert_refused(scratch.path, "version 99");
    run_sql(scratch.path, "PRAGMA user_version = 1");
    assert_refused(scratch.path, "before the first release");
    run_sql(other, "CREATE TABLE jobs (id)");
    assert_refused(other, "another program's");
    assert_true(g_file_set_contents(other, "Dear diary, today I counted bytes.\n", -1, NULL));
    assert_refused(other, "not a database");
}

TEST(other_users_cannot_read_it)
{
    g_autofree char *journal = g_strconcat(scratch.path, "-wal", NULL);

    ADD(.job = 1);
    assert_int_equal(permissions(scratch.path), 0600);
    assert_int_equal(permissions(journal), 0600);
}

TEST(a_store_from_before_a_metric_is_read_and_then_extended)
{
    struct error error;

    ADD(.job = 1, .ranks = 1, .sent = 5);
    store_destroy(scratch.store);
    run_sql(scratch.path, "DROP VIEW job_usage; ALTER TABLE jobs DROP COLUMN sent; ALTER TABLE "
                          "steps DROP COLUMN sent");
    assert_string_equal(SHOW("1", "Sent,Received"), "|5\n");
    scratch.store = store_create(scratch.path, STORE_SERVE, &error);
    ADD(.job = 2, .ranks = 1, .sent = 6);
    assert_string_equal(SHOW("1,2", "Sent,Received"), "|5\n6|6\n");
}

TEST(a_failed_commit_stores_nothing_and_the_next_succeeds)
{
    const struct made_up record = {.job = 1, .ranks = 20000, .noise = 1};
    g_autoptr(GBytes) packed = made_up_pack(&record);
    struct rlimit usual;
    struct error error;

    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){500000, usual.rlim_max});
    store_begin(scratch.store);
    store_add(scratch.store, CLUSTER, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
              &error);
    const bool committed = store_commit(scratch.store, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(committed);
    assert_string_equal(SHOW("1", "Ranks"), "");
    scratch_add(&record);
    assert_string_equal(SHOW("1", "Ranks"), "20000\n");
}

static bool run_locally(const char *path)
{
    const struct local_job job = {"solve", "ada", "FAILED", .exit_code = 3};
    struct made_up record = {.ranks = 1, .start = 1000};
    struct error error;
    struct store *const store = store_create(path, STORE_LOCAL, &error);
    bool ok = store && store_next_job_id(store, &record.job, &error);
    g_autoptr(GBytes) packed = made_up_pack(&record);

    ok = ok && store_add_local(store, &job, g_bytes_get_data(packed, NULL),
                               g_bytes_get_size(packed), &error);
    store_destroy(store);
    return ok;
}

TEST(local_jobs_that_start_together_get_their_own_ids)
{
    enum { PROCESSES = 6 };
    int status;

    store_destroy(g_steal_pointer(&scratch.store));
    assert_int_equal(unlink(scratch.path), 0);
    for (int i = 0; i < PROCESSES; i++)
        if (fork() == 0)
            _exit(!run_locally(scratch.path));
    while (wait(&status) > 0)
        assert_int_equal(status, 0);
    assert_string_equal(SHOW("1,2,3,4,5,6,7", "JobID"), "1\n2\n3\n4\n5\n6\n");
    assert_string_equal(SHOW("6", "JobName,User,State,ExitCode,Elapsed"),
                        "solve|ada|FAILED|3:0|00:00:01\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_newer_or_foreign_file_is_refused_and_left_alone),
        STORE_TEST(other_users_cannot_read_it),
        STORE_TEST(a_store_from_before_a_metric_is_read_and_then_extended),
        STORE_TEST(a_failed_commit_stores_nothing_and_the_next_succeeds),
        STORE_TEST(local_jobs_that_start_together_get_their_own_ids),
    };

    umask(0);
    unsetenv("MPIACCT_TEST_MARIADB");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
