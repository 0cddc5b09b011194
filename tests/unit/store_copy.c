/* Copies between a file and a store of either kind. */
#include <string.h>

#include "accounting/store/book.h"
#include "accounting/store/copy.h"
#include "accounting/store/sql.h"
#include "tests/unit/scratch_store.h"

static struct copy_result result;
static struct error error;

static struct store *open_file(const char *name)
{
    g_autofree char *path = g_build_filename(scratch.directory, name, NULL);

    return store_create(path, STORE_LOCAL, &error);
}

/* Leaves the scratch store empty, and returns a file with what it held. */
static struct store *back_up_and_start_afresh(void)
{
    struct store *const file = open_file("backup");

    assert_true(store_copy(scratch.store, file, NULL, &result, &error));
    store_destroy(scratch.store);
    g_free(scratch.path);
    scratch.path = scratch_location("afresh");
    scratch.store = store_create(scratch.path, STORE_SERVE, &error);
    return file;
}

static bool can_write(void)
{
    store_begin(scratch.store);
    return store_commit(scratch.store, &error);
}

TEST(a_backup_comes_back_whole_and_takes_more_records)
{
    uint64_t booked = 0;

    ADD(.job = 1, .ranks = 300, .noise = 1, .start = 1000, .program = "\xff'\\");
    ADD(.job = 2, .ranks = 1, .sent = 5, .nodes = 2, .run_size = 2, .start = 1000);
    assert_true(store_book(scratch.store, CLUSTER, INT64_MAX / 2, 10, &booked, &error));
    assert_int_equal(booked, 2);
    g_autofree char *ranks = g_strdup(SHOW("1,2", "JobID,Rank,Sent,Program", VIEW_RANKS));
    struct store *const file = back_up_and_start_afresh();
    assert_true(store_copy(file, scratch.store, NULL, &result, &error));
    assert_int_equal(result.jobs, 2);
    assert_false(result.was_there);
    assert_string_equal(SHOW("1,2", "JobID,Rank,Sent,Program", VIEW_RANKS), ranks);
    assert_int_equal(sql_value(sql_start(scratch.store, "SELECT SUM(jobs) FROM daily_usage")), 2);
    assert_true(sql_finish(scratch.store, &error));
    /* Text that became a blob on the way would equal nothing. */
    assert_int_equal(sql_value(sql_start(file, "SELECT COUNT(*) FROM jobs WHERE cluster = 'demo'")),
                     2);

    assert_true(store_copy(file, scratch.store, NULL, &result, &error));
    assert_true(result.was_there);
    ADD(.job = 2, .node = "n2", .ranks = 1, .sent = 5, .nodes = 2, .run_size = 2, .start = 1000);
    assert_false(store_copy(file, scratch.store, NULL, &result, &error));
    assert_non_null(strstr(error.text, "holds other jobs"));
    assert_string_equal(SHOW("2", "Sent,Partial"), "10|no\n");
    store_destroy(file);
}

static bool give_up(void *rounds, struct error *reason)
{
    error_set(reason, "interrupted");
    return --*(int *)rounds > 0;
}

TEST(a_copy_that_was_cut_short_is_of_no_use_until_it_is_repeated)
{
    ADD(.job = 1, .ranks = 20000, .noise = 1);
    struct store *const file = back_up_and_start_afresh();
    int rounds = 8;

    store_set_guard(file, give_up, &rounds);
    assert_false(store_copy(file, scratch.store, NULL, &result, &error));
    assert_string_equal(error.text, "interrupted");
    assert_false(can_write());
    assert_non_null(strstr(error.text, "move"));
    assert_null(store_create(scratch.path, STORE_READ, &error));
    store_set_guard(file, NULL, NULL);
    assert_true(store_copy(file, scratch.store, NULL, &result, &error));
    assert_true(can_write());
    assert_string_equal(SHOW("1", "Ranks"), "20000\n");
    store_destroy(file);
}

TEST(a_copy_that_differs_is_found_out)
{
    struct store *const file = open_file("backup");

    ADD(.job = 1, .ranks = 1, .sent = 5);
    sql_script(file,
               "CREATE TRIGGER rot AFTER INSERT ON steps BEGIN UPDATE steps SET sent = 6; END");
    assert_false(store_copy(scratch.store, file, NULL, &result, &error));
    assert_non_null(strstr(error.text, "table steps differs"));
    store_destroy(file);
}

TEST(a_copy_whose_target_fails_stops_at_once_and_says_why)
{
    struct store *const file = open_file("backup");
    int rounds = 12; /* the record's pieces alone would take more */

    ADD(.job = 1, .ranks = 20000, .noise = 1);
    sql_script(file, "CREATE TRIGGER no_room BEFORE INSERT ON pieces"
                     " BEGIN SELECT RAISE(ABORT, 'no room'); END");
    store_set_guard(scratch.store, give_up, &rounds);
    assert_false(store_copy(scratch.store, file, NULL, &result, &error));
    assert_non_null(strstr(error.text, "no room"));
    assert_true(can_write());
    store_destroy(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_backup_comes_back_whole_and_takes_more_records),
        STORE_TEST(a_copy_that_was_cut_short_is_of_no_use_until_it_is_repeated),
        STORE_TEST(a_copy_that_differs_is_found_out),
        STORE_TEST(a_copy_whose_target_fails_stops_at_once_and_says_why),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
