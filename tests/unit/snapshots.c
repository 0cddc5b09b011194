/* Records that a node sends while its step runs. */
#include "accounting/store/follow.h"
#include "accounting/store/sql.h"
#include "common/clock.h"
#include "tests/unit/scratch_store.h"

enum { T = 1700000000 };

#define NODE_SINCE(time, name, version)                                                          \
    .job = 7, .start = (time), .node = (name), .nodes = 2, .sequence = (version), .run_size = 4, \
    .ranks = 2
#define NODE(name, version) NODE_SINCE(T, name, version)

static struct followed_job followed(void)
{
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct followed_job));
    struct error error;

    assert_true(store_list_due(scratch.store, CLUSTER, 1, INT64_MAX, 2, jobs, &error));
    assert_int_equal(jobs->len, 1);
    return g_array_index(jobs, struct followed_job, 0);
}

static void tell(char *state, int64_t end, int64_t next_ask)
{
    struct slurm_job row = {.raw_id = 7, .details = QUERY__DETAILS__INIT};
    struct followed_job job = followed();
    struct resolution found;
    struct error error;

    row.details.state = state;
    row.details.has_submit_time = row.details.has_start_time = true;
    row.details.submit_time = row.details.start_time = T;
    row.details.has_end_time = end != 0;
    row.details.end_time = end;
    store_begin(scratch.store);
    store_resolve(scratch.store, CLUSTER, &job, &row, 1, &found);
    store_ask_again(scratch.store, &job, next_ask);
    assert_true(store_commit(scratch.store, &error));
}

static int64_t next_ask(void)
{
    struct error error;
    int64_t time;

    assert_true(store_next_due(scratch.store, CLUSTER, &time, &error));
    return time;
}

TEST(a_running_step_has_a_start_and_no_end)
{
    const uint64_t start = wall_us() / US_PER_S - 3000;

    ADD(NODE_SINCE(start, "n1", 1), .snapshot = true, .sent = 1, .window = 9, .mpi_time = 1);
    ADD(NODE_SINCE(start, "n2", 1), .snapshot = true, .sent = 1, .window = 2, .mpi_time = 1);
    assert_string_equal(SHOW("7.0", "State,End,Partial,Sent,LoadBalance", .steps = true),
                        "RUNNING||yes|4|\n");
    assert_string_not_equal(SHOW("7.0", "Start", .steps = true), "\n");
    assert_string_not_equal(SHOW("7.0", "Age", .steps = true), "\n");
    ADD(NODE_SINCE(start, "n1", 2), .sent = 5, .window = 10, .mpi_time = 2);
    ADD(NODE_SINCE(start, "n2", 2), .sent = 5, .window = 10, .mpi_time = 6);
    assert_string_equal(SHOW("7.0", "State,Age,Partial,Sent,LoadBalance", .steps = true),
                        "||no|20|0.750\n");
}

TEST(after_an_hour_without_a_snapshot_only_slurm_can_call_a_step_running)
{
    ADD(NODE("n1", 1), .snapshot = true);
    assert_string_equal(SHOW("7", "State,Partial", .steps = true), "|yes\n|yes\n");
    tell("RUNNING", 0, ASK_WHEN_ENDED);
    assert_string_equal(SHOW("7", "State,Partial", .steps = true), "RUNNING|yes\nRUNNING|yes\n");
}

TEST(a_snapshot_that_outlasts_its_job_is_partial)
{
    ADD(.job = 7, .start = T, .plain_tasks = 1, .snapshot = true);
    tell("NODE_FAIL", T + 60, ASK_NEVER);
    assert_string_equal(SHOW("7", "State,ElapsedRaw,Age,Partial", .steps = true),
                        "NODE_FAIL|60||yes\n|||yes\n");
}

TEST(snapshots_wake_slurm_only_for_a_new_job_or_a_late_change)
{
    ADD(NODE("n1", 1), .snapshot = true);
    tell("RUNNING", 0, ASK_WHEN_ENDED);
    ADD(NODE("n2", 1), .snapshot = true);
    ADD(NODE("n1", 2), .snapshot = true, .sent = 1);
    assert_int_equal(next_ask(), ASK_WHEN_ENDED);
    ADD(NODE("n1", 3), .sent = 2);
    assert_int_not_equal(next_ask(), ASK_WHEN_ENDED);
    tell("COMPLETED", T + 60, ASK_NEVER);
    ADD(NODE("n2", 2), .snapshot = true, .sent = 1);
    assert_int_not_equal(next_ask(), ASK_NEVER);
}

TEST(figures_that_shrink_do_not_make_the_store_read_other_records)
{
    ADD(NODE("n2", 1), .snapshot = true, .sent = 1);
    sql_script(scratch.store, "UPDATE pieces SET data = 'unreadable'");
    ADD(NODE("n1", 1), .snapshot = true, .memory = 9, .window = 9, .mpi_time = 1);
    ADD(NODE("n1", 2), .snapshot = true, .memory = 8, .window = 10, .mpi_time = 3);
    ADD(NODE("n1", 3), .run = 5, .memory = 7, .window = 10, .mpi_time = 4, .sent = 2);
    assert_string_equal(SHOW("7", "Sent,MaxRSS,MPITimeRaw"), "6|9|8.000000\n");
}

TEST(a_run_that_changes_its_id_leaves_no_ranks_missing)
{
    ADD(.job = 7, .sequence = 1, .run = 1, .run_size = 2, .ranks = 1, .snapshot = true);
    assert_string_equal(SHOW("7", "Ranks,RanksExpected", .steps = true), "1|2\n1|2\n");
    ADD(.job = 7, .sequence = 2, .run = 2, .ranks = 2);
    assert_string_equal(SHOW("7", "Ranks,RanksExpected,Partial", .steps = true),
                        "2|2|no\n2|2|no\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_running_step_has_a_start_and_no_end),
        STORE_TEST(after_an_hour_without_a_snapshot_only_slurm_can_call_a_step_running),
        STORE_TEST(a_snapshot_that_outlasts_its_job_is_partial),
        STORE_TEST(snapshots_wake_slurm_only_for_a_new_job_or_a_late_change),
        STORE_TEST(figures_that_shrink_do_not_make_the_store_read_other_records),
        STORE_TEST(a_run_that_changes_its_id_leaves_no_ranks_missing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
