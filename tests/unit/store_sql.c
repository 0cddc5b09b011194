/* What the rest of the store relies on, from either database. */
#include <string.h>
#include <sys/resource.h>

#include "accounting/store/sql.h"
#include "tests/unit/scratch_store.h"

static void commit(void)
{
    struct error error = {""};

    store_commit(scratch.store, &error);
    assert_string_equal(error.text, "");
}

static void make_table(void)
{
    sql_script(scratch.store,
               "CREATE TABLE t (k {key text} PRIMARY KEY, n BIGINT, v {text}) {keyed}");
    commit();
}

static void put(const char *key, int64_t number, const char *text)
{
    sql_run(sql_bind_text(
        sql_bind_text(SQL(scratch.store, "INSERT INTO t (n, k, v) VALUES (?, ?, ?)", number), key),
        text));
}

static int64_t ask(const char *text)
{
    const int64_t value = sql_value(sql_start(scratch.store, text));

    commit();
    return value;
}

TEST(text_of_any_bytes_comes_back_and_compares_exactly)
{
    char every_byte[256] = "";
    g_autofree char *long_text = g_strnfill(200000, '\'');
    const char *const keys[] = {"a",     "A", "a ",   "",      "\\",
                                "'; --", "?", "{id}", "\xbf'", every_byte};

    for (int i = 1; i < 256; i++)
        every_byte[i - 1] = (char)i;
    make_table();
    store_begin(scratch.store);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        put(keys[i], INT64_MIN + (int64_t)i, i % 2 ? keys[i] : long_text);
    commit();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        struct statement *const select = sql_bind_text(
            sql_start(scratch.store, "SELECT n, v, '?', NULL FROM t WHERE k = ?"), keys[i]);
        assert_true(sql_row(select));
        assert_true(sql_int(select) == INT64_MIN + (int64_t)i);
        assert_true(strcmp(sql_text(select), i % 2 ? keys[i] : long_text) == 0);
        assert_string_equal(sql_text(select), "?");
        assert_null(sql_text(select));
        assert_false(sql_row(select));
    }
    commit();
}

static long peak_kib(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

TEST(a_large_result_takes_little_memory_while_other_statements_run)
{
    enum { ROWS = 150, SIZE = 4000 }; /* 90 MB when joined */
    g_autofree char *text = g_strnfill(SIZE, 'x');
    int64_t rows = 0;

    make_table();
    store_begin(scratch.store);
    for (int i = 0; i < ROWS; i++) {
        g_autofree char *key = g_strdup_printf("%d", i);
        put(key, i, text);
    }
    commit();
    const long before = peak_kib();
    struct statement *const all = sql_start(scratch.store, "SELECT a.v, b.n FROM t a, t b");
    for (; sql_row(all); rows++) {
        const char *const got = sql_text(all);
        if (rows % 1000 == 0)
            assert_int_equal(sql_value(SQL(scratch.store, "SELECT ?", rows)), rows);
        assert_true(strcmp(got, text) == 0);
    }
    commit();
    assert_int_equal(rows, ROWS * ROWS);
    assert_in_range(peak_kib() - before, 0, 20 << 10);
}

TEST(a_failure_undoes_the_transaction_and_the_next_works)
{
    struct error error;

    make_table();
    store_begin(scratch.store);
    put("a", 1, NULL);
    assert_int_equal(sql_value(sql_start(scratch.store, "SELECT COUNT(*) FROM t")), 1);
    put("a", 2, NULL);
    put("b", 3, NULL);
    assert_false(store_commit(scratch.store, &error));
    assert_int_equal(ask("SELECT COUNT(*) FROM t"), 0);
    store_begin(scratch.store);
    put("a", 4, NULL);
    commit();
    assert_int_equal(ask("SELECT n FROM t"), 4);
}

enum { WRITERS = 3, TURNS = 30 };

static void *count_up(void *unused)
{
    struct error error;
    struct store *const store = store_create(scratch.path, STORE_FOLLOW, &error);

    for (int i = 0; store && i < TURNS; i++) {
        store_begin(store);
        const int64_t seen = sql_value(sql_start(store, "SELECT n FROM t"));
        g_usleep(500);
        sql_run(SQL(store, "UPDATE t SET n = ?", seen + 1));
        store_commit(store, &error);
    }
    store_destroy(store);
    return unused;
}

TEST(writers_take_turns)
{
    GThread *threads[WRITERS];

    make_table();
    put("count", 0, NULL);
    commit();
    for (int i = 0; i < WRITERS; i++)
        threads[i] = g_thread_new("writer", count_up, NULL);
    for (int i = 0; i < WRITERS; i++)
        g_thread_join(threads[i]);
    assert_int_equal(ask("SELECT n FROM t"), WRITERS * TURNS);
}

static void *create(void *location)
{
    struct error error = {""};

    store_destroy(store_create(location, STORE_SERVE, &error));
    return g_strdup(error.text);
}

TEST(collectors_that_start_together_make_one_store)
{
    g_autofree char *location = scratch_location("shared");
    GThread *threads[WRITERS];

    for (int i = 0; i < WRITERS; i++)
        threads[i] = g_thread_new("collector", create, location);
    for (int i = 0; i < WRITERS; i++) {
        g_autofree char *failure = g_thread_join(threads[i]);
        assert_string_equal(failure, "");
    }
}

static void end_connection(void)
{
    g_autofree char *statement = g_strdup_printf(
        "KILL %d", (int)sql_value(sql_start(scratch.store, "SELECT CONNECTION_ID()")));

    scratch_tell_server(statement);
}

TEST(a_lost_connection_fails_its_transaction_and_no_other)
{
    struct error error;

    make_table();
    end_connection();
    commit();
    store_begin(scratch.store);
    put("first half", 1, NULL);
    end_connection();
    put("second half", 2, NULL);
    assert_false(store_commit(scratch.store, &error));
    assert_int_equal(ask("SELECT COUNT(*) FROM t"), 0);
}

TEST(the_servers_own_limits_cut_nothing_short)
{
    struct error error;

    scratch_tell_server("SET GLOBAL sql_select_limit = 1, GLOBAL sql_safe_updates = 1,"
                        " GLOBAL max_join_size = 1, GLOBAL max_statement_time = 0.5");
    store_destroy(scratch.store);
    scratch.store = store_create(scratch.path, STORE_SERVE, &error);
    scratch_tell_server("SET GLOBAL sql_select_limit = DEFAULT, GLOBAL sql_safe_updates = DEFAULT,"
                        " GLOBAL max_join_size = DEFAULT, GLOBAL max_statement_time = DEFAULT");
    assert_non_null(scratch.store);
    make_table();
    put("a", 1, NULL);
    put("b", 2, NULL);
    sql_run(sql_start(scratch.store, "UPDATE t SET n = 0"));
    g_autoptr(GArray) rows = sql_values(sql_start(scratch.store, "SELECT a.n FROM t a, t b"));
    commit();
    assert_int_equal(rows->len, 4);
    assert_int_equal(ask("SELECT @@max_statement_time > 0"), false);
}

TEST(every_table_has_the_primary_key_that_galera_needs)
{
    assert_int_equal(ask("SELECT COUNT(*) FROM information_schema.tables"
                         " WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'"),
                     ask("SELECT COUNT(DISTINCT table_name) FROM information_schema.statistics"
                         " WHERE table_schema = DATABASE() AND index_name = 'PRIMARY'"));
}

static void assert_refused(const char *location, const char *reason)
{
    struct error error;

    assert_null(store_create(location, STORE_SERVE, &error));
    assert_non_null(strstr(error.text, reason));
    assert_null(strstr(error.text, "secret"));
}

TEST(a_set_up_that_was_cut_short_is_finished)
{
    struct error error;

    sql_script(scratch.store, "DROP TABLE steps; DROP INDEX jobs_by_time ON jobs;"
                              "ALTER TABLE jobs DROP COLUMN sent; UPDATE mpiacct SET version = 0");
    commit();
    store_destroy(scratch.store);
    scratch.store = store_create(scratch.path, STORE_SERVE, &error);
    ADD(.job = 1, .ranks = 1, .sent = 5);
    assert_string_equal(SHOW("1", "Sent", .steps = true), "5\n5\n");
}

TEST(a_newer_or_foreign_database_and_a_bad_address_are_refused)
{
    g_autofree char *other = scratch_location("other");

    scratch_tell_server("UPDATE store.mpiacct SET version = 99");
    assert_refused(scratch.path, "version 99");
    scratch_tell_server("CREATE TABLE other.jobs (id INT)");
    assert_refused(other, "another program's");
    assert_refused("mariadb://ada:secret@localhost/db?socket=/nowhere", "no password");
    assert_refused("mariadb://ada@localhost/db?socket=/nowhere&password=secret", "options");
    assert_refused("mariadb://ada:se/cret@localhost/db?socket=/nowhere", "USER@HOST");
    g_autofree char *with_tls = g_strconcat(scratch.path, "&ca=/dev/null", NULL);
    assert_refused(with_tls, "SSL"); /* this server has none */
    assert_refused("mariadb://localhost/db?socket=/nowhere", "USER@HOST");
    assert_refused("mariadb://ada@localhost/?socket=/nowhere", "USER@HOST");
}

int main(void)
{
    const struct CMUnitTest either[] = {
        STORE_TEST(text_of_any_bytes_comes_back_and_compares_exactly),
        STORE_TEST(a_large_result_takes_little_memory_while_other_statements_run),
        STORE_TEST(a_failure_undoes_the_transaction_and_the_next_works),
        STORE_TEST(writers_take_turns),
    };
    const struct CMUnitTest mariadb[] = {
        STORE_TEST(collectors_that_start_together_make_one_store),
        STORE_TEST(a_lost_connection_fails_its_transaction_and_no_other),
        STORE_TEST(the_servers_own_limits_cut_nothing_short),
        STORE_TEST(every_table_has_the_primary_key_that_galera_needs),
        STORE_TEST(a_set_up_that_was_cut_short_is_finished),
        STORE_TEST(a_newer_or_foreign_database_and_a_bad_address_are_refused),
    };

    return cmocka_run_group_tests(either, NULL, NULL) +
           (scratch_is_mariadb() ? cmocka_run_group_tests(mariadb, NULL, NULL) : 0);
}
