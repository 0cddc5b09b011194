/* Listings that are longer than what the store reads at once. */
#include <string.h>

#include "accounting/store/jobs.h"
#include "tests/unit/scratch_store.h"

static void commit(void)
{
    struct error error = {""};

    store_commit(scratch.store, &error);
    assert_string_equal(error.text, "");
}

/* Within a transaction. */
static void put(struct made_up record, uint32_t node)
{
    g_autofree char *name = g_strdup_printf("n%03u", node);
    struct error error;

    record.node = name;
    g_autoptr(GBytes) packed = made_up_pack(&record);
    assert_true(store_add(scratch.store, CLUSTER, g_bytes_get_data(packed, NULL),
                          g_bytes_get_size(packed), &error));
}

/* Each record has one rank. Appends the lines for JobID,Rank,Sent, with --ranks. */
static void put_job(uint32_t job, uint32_t steps, uint32_t nodes, GString *lines)
{
    for (uint32_t i = 0; i < steps * nodes; i++) {
        const uint32_t step = i / nodes;
        put((struct made_up){.job = job,
                             .step = step,
                             .nodes = nodes,
                             .run = 1 + step,
                             .run_size = nodes,
                             .ranks = 1,
                             .first_rank = i % nodes,
                             .sent = job + i,
                             .start = 1000 + step,
                             .program = step == 1 ? "second" : "other"},
            i % nodes);
        g_string_append_printf(lines, "%u.%u|%u|%u\n", job, step, i % nodes, job + i);
    }
}

#define RANKS(jobs) SHOW(jobs, "JobID,Rank,Sent", VIEW_RANKS)

TEST(each_record_comes_once_and_in_its_step)
{
    static const uint32_t shapes[][2] = {{1, 1}, {1, 128}, {1, 129}, {2, 128}, {3, 50}, {257, 1}};
    g_autoptr(GString) lines = g_string_new("");

    store_begin(scratch.store);
    for (uint32_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        put_job(1 + i, shapes[i][0], shapes[i][1], lines);
    put((struct made_up){.job = 6, .step = STEP_BATCH, .plain_tasks = 1, .start = 1000}, 0);
    commit();
    assert_string_equal(RANKS("[1-6]"), lines->str);
    assert_string_equal(RANKS("6.[1,200,256]"), "6.1|0|7\n6.200|0|206\n6.256|0|262\n");
    assert_string_equal(SHOW("6.batch", "JobID,Node", VIEW_NODES), "6.batch|n000\n");
    assert_true(g_str_has_prefix(RANKS("4.1"), "4.1|0|132\n"));
    assert_true(g_str_has_suffix(RANKS("4.0"), "4.0|127|131\n"));
}

enum { LARGE_RECORDS = 5, LARGE_RANKS = 20000 }; /* more bytes than are read ahead */

static void put_large(uint32_t sequence)
{
    store_begin(scratch.store);
    for (uint32_t node = LARGE_RECORDS; node-- > 0;)
        put((struct made_up){.job = 1,
                             .nodes = LARGE_RECORDS,
                             .sequence = sequence,
                             .noise = 1,
                             .ranks = sequence == 0 ? LARGE_RANKS : 1},
            node);
    commit();
}

struct tally_of_records {
    unsigned large;
    unsigned small;
};

static bool count_and_replace(void *context, const uint8_t *data, size_t size,
                              G_GNUC_UNUSED struct error *error)
{
    struct tally_of_records *const seen = context;
    Query__Page *const page = query__page__unpack(NULL, size, data);

    for (size_t i = 0; i < page->n_items; i++)
        if (page->items[i]->has_record)
            ++*(page->items[i]->record.len > LARGE_RANKS ? &seen->large : &seen->small);
    query__page__free_unpacked(page, NULL);
    put_large(1);
    return true;
}

TEST(a_record_that_is_replaced_between_pages_comes_once)
{
    struct tally_of_records seen = {0};
    Query__Request request = QUERY__REQUEST__INIT;
    struct error error;

    put_large(0);
    struct store *const store = store_create(scratch.path, STORE_READ, &error);
    request.depth = QUERY__DEPTH__RECORDS;
    assert_true(store_query(
        store, &request, &(struct store_reader){.take_page = count_and_replace, .context = &seen},
        &error));
    store_destroy(store);
    assert_int_equal(seen.large + seen.small, LARGE_RECORDS);
    assert_in_range(seen.small, 1, LARGE_RECORDS - 1);
}

enum { JOBS = 70 };

/* Every 23rd has a second step and node. All are tasks of the array 1, in reverse order. */
static void put_array(void)
{
    g_autoptr(GString) ignored = g_string_new("");
    Query__Details details = QUERY__DETAILS__INIT;

    details.has_array_id = details.has_array_task = true;
    details.array_id = 1;
    store_begin(scratch.store);
    for (uint32_t job = 1; job <= JOBS; job++) {
        put_job(job, 1 + (job % 23 == 0), 1 + (job % 23 == 0), ignored);
        details.array_task = JOBS - job;
        job_save_details(scratch.store, job, &details);
    }
    commit();
}

TEST(filters_and_array_tasks_find_just_their_jobs)
{
    put_array();
    assert_string_equal(SHOW("1", "JobIDRaw", .filter = {"programs", "sec*"}), "69\n46\n23\n");
    assert_string_equal(SHOW("1", "JobIDRaw", .filter = {"nodes", "n001"}), "69\n46\n23\n");
    assert_string_equal(SHOW("1_[2,5-6,99],1_0,2_1", "JobID"), "1_0\n1_2\n1_5\n1_6\n");
    assert_string_equal(SHOW("[71-110],3,2.5,46.1", "JobIDRaw", .steps = true), "46.1\n3\n3.0\n");
    assert_string_equal(SHOW("1_1.1,1_1.0,1_24.1", "JobID", .steps = true),
                        "1_1.0\n1_1.1\n1_24.1\n");
}

static int64_t statements_so_far(void)
{
    const int64_t count = sql_value(
        sql_start(scratch.store, "SELECT variable_value FROM information_schema.global_status"
                                 " WHERE variable_name = 'Com_select'"));

    commit();
    return count;
}

TEST(no_listing_takes_a_round_trip_for_each_job)
{
    const struct asked listings[] = {
        {"1", "Sent", .view = VIEW_RANKS},          {"1", "Sent", .filter = {"programs", "sec*"}},
        {"1", "Sent", .filter = {"nodes", "n001"}}, {"[2-70]", "Sent", .steps = true},
        {"1_[0-69]", "Sent", .steps = true},
    };

    put_array();
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        const int64_t before = statements_so_far();
        scratch_show(&listings[i]);
        assert_in_range(statements_so_far() - before, 2, JOBS / 2);
    }
}

int main(void)
{
    const struct CMUnitTest either[] = {
        STORE_TEST(each_record_comes_once_and_in_its_step),
        STORE_TEST(a_record_that_is_replaced_between_pages_comes_once),
        STORE_TEST(filters_and_array_tasks_find_just_their_jobs),
    };
    const struct CMUnitTest mariadb[] = {STORE_TEST(no_listing_takes_a_round_trip_for_each_job)};

    return cmocka_run_group_tests(either, NULL, NULL) +
           (scratch_is_mariadb() ? cmocka_run_group_tests(mariadb, NULL, NULL) : 0);
}
