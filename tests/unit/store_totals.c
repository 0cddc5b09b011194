/* What records add up to, however they arrive. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/unit/scratch_store.h"

#define EFFICIENCY "JobID,Ranks,RanksExpected,Partial,LoadBalance,CommEff,ParallelEff"

enum { STEPS = 3, NODES = 4, VERSIONS = 3, RECORDS = STEPS * NODES * VERSIONS };

static const char *const node_names[NODES] = {"n1", "n2", "n3", "n4"};

static void make_versions(struct made_up *records, uint32_t job, uint64_t *seed)
{
    for (uint32_t i = 0; i < RECORDS; i++) {
        const uint32_t place = i / VERSIONS;
        records[i] = (struct made_up){.job = job, .id = place, .sequence = i % VERSIONS};
        records[i].step = place / NODES;
        records[i].node = node_names[place % NODES];
        records[i].nodes = NODES;
        records[i].run = random_below(seed, 2);
        records[i].run_size = 30;
        records[i].ranks = 1 + (uint32_t)random_below(seed, 2);
        records[i].sent = random_below(seed, 1000);
        records[i].memory = random_below(seed, 1000);
        records[i].window = 50 + random_below(seed, 50);
        records[i].mpi_time = random_below(seed, 50);
    }
}

TEST(the_last_version_of_each_record_counts_once_in_any_order)
{
    const char *const everything = "Ranks,RanksExpected,Sent,MaxRSS,MPITime,LoadBalance,CommEff";
    uint64_t seed = 1;

    for (uint32_t job = 1; job < 20; job += 2) {
        struct made_up records[RECORDS];
        uint64_t ranks = 0;
        uint64_t sent = 0;
        uint64_t memory = 0;
        make_versions(records, job, &seed);
        for (int i = 0; i < 2 * RECORDS; i++)
            scratch_add(&records[random_below(&seed, RECORDS)]);
        for (size_t i = VERSIONS - 1; i < RECORDS; i += VERSIONS) {
            scratch_add(&records[i]);
            ranks += records[i].ranks;
            sent += records[i].sent * records[i].ranks;
            memory = MAX(memory, records[i].memory);
            records[i].job++; /* a twin that has only ever seen the last versions */
            scratch_add(&records[i]);
        }
        g_autofree char *id = g_strdup_printf("%" PRIu32, job);
        g_autofree char *twin = g_strdup_printf("%" PRIu32, job + 1);
        g_autofree char *sums =
            g_strdup_printf("%" PRIu64 "|%" PRIu64 "|%" PRIu64 "\n", ranks, sent, memory);
        assert_string_equal(SHOW(id, "Ranks,Sent,MaxRSS"), sums);
        g_autofree char *direct = g_strdup(SHOW(twin, everything, .steps = true));
        assert_string_equal(SHOW(id, everything, .steps = true), direct);
    }
}

TEST(a_run_adds_up_over_nodes_and_steps)
{
    ADD(.job = 1, .step = STEP_BATCH, .ranks = 1, .run_size = 4, .window = 100, .mpi_time = 10);
    ADD(.job = 1, .node = "n2", .nodes = 2, .ranks = 2, .run_size = 4, .window = 100,
        .mpi_time = 40);
    assert_string_equal(SHOW("1", "JobID,Ranks,RanksExpected,Partial", .steps = true),
                        "1|3|4|yes\n1.batch|1|2|yes\n1.0|2|3|yes\n");
    ADD(.job = 1, .node = "n3", .nodes = 2, .ranks = 1, .run_size = 4, .window = 100,
        .mpi_time = 70);
    assert_string_equal(SHOW("1", EFFICIENCY, .steps = true), "1|4|4|no|0.667|0.900|0.600\n"
                                                              "1.batch|1|1|no|0.667|0.900|0.600\n"
                                                              "1.0|3|3|no|0.667|0.900|0.600\n");
}

TEST(runs_weigh_by_their_rank_seconds)
{
    ADD(.job = 1, .run = 1, .ranks = 3, .window = 100, .mpi_time = 20);
    ADD(.job = 1, .step = 1, .run = 2, .ranks = 1, .window = 100, .mpi_time = 60);
    assert_string_equal(SHOW("1", EFFICIENCY), "1|4|4|no|1.000|0.700|0.700\n");
}

TEST(a_missing_node_or_a_refused_ledger_makes_a_job_partial)
{
    ADD(.job = 1, .nodes = 2, .plain_tasks = 1);
    ADD(.job = 2, .plain_tasks = 1, .refused = 1);
    ADD(.job = 3, .plain_tasks = 1);
    assert_string_equal(SHOW("1,2,3", "Partial"), "yes\nyes\nno\n");
}

TEST(sums_stop_at_their_limit_and_recover)
{
    ADD(.job = 1, .ranks = 2, .sent = UINT64_MAX, .window = UINT64_MAX, .start = UINT64_MAX);
    ADD(.job = 2, .ranks = 2, .sent = UINT64_MAX);
    ADD(.job = 2, .step = 1, .ranks = 1, .sent = 7);
    assert_string_equal(SHOW("1,2", "Sent"), "9223372036854775807\n9223372036854775807\n");
    ADD(.job = 2, .sequence = 1, .ranks = 2, .sent = 10);
    assert_string_equal(SHOW("2", "Sent"), "27\n");
}

TEST(what_is_not_known_is_blank)
{
    ADD(.job = 1, .plain_tasks = 2);
    ADD(.job = 2, .ranks = 1);
    assert_string_equal(SHOW("1,2", "TotalCPURaw,Ranks,Sent,MPIPct,LoadBalance,State"),
                        "4.000000|||||\n2.000000|1|0|||\n");
}

TEST(a_large_step_is_small_on_disk_and_comes_back_whole)
{
    enum { BIG_NODES = 200, PER_NODE = 128, RANKS = BIG_NODES * PER_NODE };
    struct stat file;

    for (uint32_t i = 0; i < BIG_NODES; i++) {
        g_autofree char *node = g_strdup_printf("n%" PRIu32, i);
        ADD(.job = 1, .node = node, .nodes = BIG_NODES, .ranks = PER_NODE, .first_rank = i,
            .stride = BIG_NODES, .run_size = RANKS, .noise = i + 1);
    }
    g_autoptr(GString) in_order = g_string_new("");
    for (int rank = 0; rank < RANKS; rank++)
        g_string_append_printf(in_order, "%d|n%d\n", rank, rank % BIG_NODES);
    assert_true(strcmp(SHOW("1", "Rank,Node", VIEW_RANKS), in_order->str) == 0);

    if (scratch_is_mariadb())
        return; /* InnoDB's files grow by megabytes */
    store_destroy(g_steal_pointer(&scratch.store));
    struct error error;
    store_destroy(store_create(scratch.path, STORE_SERVE, &error));
    assert_int_equal(stat(scratch.path, &file), 0);
    assert_in_range(file.st_size / RANKS, 30, 100);
}

TEST(many_steps_span_pages)
{
    g_autoptr(GString) all = g_string_new("1\n");

    for (uint32_t step = 0; step < 1500; step++) {
        ADD(.job = 1, .step = step, .plain_tasks = 1);
        g_string_append_printf(all, "1.%" PRIu32 "\n", step);
    }
    assert_true(strcmp(SHOW("1", "JobID", .steps = true), all->str) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(the_last_version_of_each_record_counts_once_in_any_order),
        STORE_TEST(a_run_adds_up_over_nodes_and_steps),
        STORE_TEST(runs_weigh_by_their_rank_seconds),
        STORE_TEST(a_missing_node_or_a_refused_ledger_makes_a_job_partial),
        STORE_TEST(sums_stop_at_their_limit_and_recover),
        STORE_TEST(what_is_not_known_is_blank),
        STORE_TEST(a_large_step_is_small_on_disk_and_comes_back_whole),
        STORE_TEST(many_steps_span_pages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
