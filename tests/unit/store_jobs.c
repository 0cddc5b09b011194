/* Which job a record belongs to, with and without Slurm's word. */
#include "accounting/store/follow.h"
#include "tests/unit/scratch_store.h"

enum { T = 1700000000, DAY = 86400 };

#define ALL(format) SHOW("7", format, .duplicates = true)

static struct slurm_job row(char *name, char *state, int64_t start, int64_t end)
{
    struct slurm_job made = {.raw_id = 7, .details = QUERY__DETAILS__INIT};

    made.details.name = name;
    made.details.state = state;
    made.details.has_submit_time = made.details.has_start_time = true;
    made.details.submit_time = made.details.start_time = start;
    made.details.has_end_time = end != 0;
    made.details.end_time = end;
    return made;
}

static GArray *due_jobs(void)
{
    GArray *const jobs = g_array_new(false, false, sizeof(struct followed_job));
    struct error error;

    assert_true(store_list_due(scratch.store, CLUSTER, 1, INT64_MAX, 100, jobs, &error));
    return jobs;
}

/* Answers for every due job with the id of rows. */
static void tell(const struct slurm_job *rows, size_t count)
{
    g_autoptr(GArray) jobs = due_jobs();
    struct resolution found;
    struct error error = {""};

    store_begin(scratch.store);
    for (unsigned i = 0; i < jobs->len; i++) {
        struct followed_job *const job = &g_array_index(jobs, struct followed_job, i);
        if (job->raw_id == rows->raw_id)
            store_resolve(scratch.store, CLUSTER, job, rows, count, &found);
    }
    store_commit(scratch.store, &error);
    assert_string_equal(error.text, "");
}

TEST(without_slurm_a_reused_id_makes_another_job)
{
    ADD(.job = 7, .id = 1, .start = T, .ranks = 1, .sent = 1);
    ADD(.job = 7, .id = 2, .start = T + 7 * DAY, .step = 1, .ranks = 1, .sent = 2);
    ADD(.job = 7, .id = 3, .start = T + 8 * DAY, .ranks = 1, .sent = 10);
    ADD(.job = 7, .id = 4, .start = T + 9 * DAY, .step = 2, .uid = 5, .ranks = 1, .sent = 100);
    ADD(.job = 7, .id = 5, .start = T + 99 * DAY, .step = 3, .ranks = 1, .sent = 1000);
    assert_string_equal(ALL("Sent"), "3\n10\n100\n1000\n");
    assert_string_equal(SHOW("7", "Sent"), "1000\n");
}

TEST(a_requeue_is_told_apart_by_its_steps_though_clocks_differ)
{
    struct slurm_job rows[] = {row("first", "REQUEUED", T, T + 1000),
                               row("second", "COMPLETED", T + 1010, T + 2000)};
    struct slurm_step steps[] = {{0, rows[0].details}, {0, rows[1].details}};

    for (size_t i = 0; i < 2; i++) {
        rows[i].steps = &steps[i];
        rows[i].step_count = 1;
    }
    ADD(.job = 7, .id = 1, .start = T, .ranks = 1, .sent = 1);
    ADD(.job = 7, .id = 2, .start = T + 1010 - 200, .node = "slow", .ranks = 1, .sent = 2);
    assert_string_equal(ALL("Sent"), "1\n2\n");
    tell(rows, 2);
    assert_string_equal(ALL("JobName,Sent"), "first|1\nsecond|2\n");
}

TEST(a_second_collector_with_an_older_list_does_no_harm)
{
    const struct slurm_job rows[] = {row("first", "REQUEUED", T, T + 100),
                                     row("second", "COMPLETED", T + 110, T + 2000)};
    struct resolution found;
    struct error error;

    ADD(.job = 7, .id = 1, .start = T, .ranks = 1, .sent = 1);
    g_autoptr(GArray) older = due_jobs();
    tell(rows, 1);
    ADD(.job = 7, .id = 2, .start = T + 690, .step = 1, .ranks = 1, .sent = 2);
    store_begin(scratch.store);
    store_resolve(scratch.store, CLUSTER, (struct followed_job *)older->data, rows, 2, &found);
    assert_true(store_commit(scratch.store, &error));
    assert_string_equal(ALL("JobName,Sent"), "first|1\nsecond|2\n");
}

TEST(a_steps_guessed_end_gives_way_to_its_real_one)
{
    struct slurm_job job = row("dropped", "CANCELLED", T, T + 5);
    struct slurm_step step = {0, job.details};

    job.steps = &step;
    job.step_count = 1;
    ADD(.job = 7, .start = T, .ranks = 1);
    tell(&job, 1);
    step.details.has_exit_code = step.details.has_exit_signal = true;
    step.details.exit_signal = 15;
    tell(&job, 1);
    assert_string_equal(SHOW("7.0", "ExitCode", .steps = true), "0:15\n");
}

TEST(a_restart_count_outweighs_the_clock)
{
    const struct slurm_job rows[] = {row("first", "REQUEUED", T, T + 100),
                                     row("second", "COMPLETED", T + 110, T + 200)};

    ADD(.job = 7, .id = 1, .start = T + 90, .ranks = 1, .sent = 1);
    ADD(.job = 7, .id = 2, .start = T + 50, .restart = 1, .ranks = 1, .sent = 2);
    assert_string_equal(SHOW("7", "Sent"), "2\n");
    tell(rows, 2);
    assert_string_equal(ALL("JobName,Sent"), "first|1\nsecond|2\n");
}

TEST(slurm_splits_what_looked_like_one_job)
{
    const struct slurm_job rows[] = {row("old", "COMPLETED", T, T + 10),
                                     row("new", "COMPLETED", T + 60, T + 70)};

    ADD(.job = 7, .id = 1, .start = T, .ranks = 1, .sent = 1);
    tell(rows, 1);
    ADD(.job = 7, .id = 2, .start = T + 61, .step = 1, .ranks = 1, .sent = 2);
    assert_string_equal(ALL("JobName,Sent"), "old|3\n");
    tell(rows, 2);
    assert_string_equal(SHOW("7", "JobID,Sent", .steps = true, .duplicates = true),
                        "7|1\n7.0|1\n7|2\n7.1|2\n");
    assert_string_equal(SHOW("7", "JobName"), "new\n");
}

TEST(slurm_joins_what_looked_like_two)
{
    const struct slurm_job running = row("long", "RUNNING", T, 0);

    ADD(.job = 7, .id = 1, .start = T, .ranks = 1, .sent = 1);
    ADD(.job = 7, .id = 2, .start = T + 60 * DAY, .step = 1, .ranks = 1, .sent = 2);
    tell(&running, 1);
    assert_string_equal(ALL("JobName,Sent"), "long|3\n");
}

TEST(a_job_takes_no_details_from_another_with_its_id)
{
    struct slurm_job rows[] = {row("last year", "COMPLETED", T - 365 * DAY, T - 364 * DAY),
                               row("other user", "COMPLETED", T - 5, T + 5),
                               row("not yet", "PENDING", T, 0)};

    rows[1].uid = 9;
    rows[2].placeholder = true;
    ADD(.job = 7, .start = T, .ranks = 1);
    tell(rows, 3);
    assert_string_equal(ALL("JobName,State"), "|\n");
}

TEST(a_run_spans_the_parts_of_a_heterogeneous_job)
{
    for (uint32_t part = 0; part < 2; part++) {
        struct slurm_job het = row("het", "COMPLETED", T, T + 5);
        het.raw_id += part;
        het.details.has_het_id = het.details.has_het_offset = true;
        het.details.het_id = 7;
        het.details.het_offset = part;
        ADD(.job = het.raw_id, .start = T, .ranks = 2, .run_size = 4, .window = 10,
            .mpi_time = 5ULL * part);
        tell(&het, 1);
    }
    assert_string_equal(SHOW("7", "JobID,JobIDRaw,Partial,LoadBalance"),
                        "7+0|7|no|0.750\n7+1|8|no|0.750\n");
    assert_string_equal(SHOW("7+1.0", "JobID", .steps = true), "7+1.0\n");
}

static unsigned settle(const GArray *jobs)
{
    struct error error;

    store_begin(scratch.store);
    store_ask_again(scratch.store, &g_array_index(jobs, struct followed_job, 0), ASK_NEVER);
    assert_true(store_commit(scratch.store, &error));
    g_autoptr(GArray) left = due_jobs();
    return left->len;
}

TEST(a_record_that_comes_during_an_ask_keeps_the_job_due)
{
    ADD(.job = 7, .start = T);
    g_autoptr(GArray) before = due_jobs();
    ADD(.job = 7, .start = T, .step = 1);
    assert_int_equal(settle(before), 1);
    g_autoptr(GArray) after = due_jobs();
    assert_int_equal(settle(after), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(without_slurm_a_reused_id_makes_another_job),
        STORE_TEST(a_requeue_is_told_apart_by_its_steps_though_clocks_differ),
        STORE_TEST(a_second_collector_with_an_older_list_does_no_harm),
        STORE_TEST(a_steps_guessed_end_gives_way_to_its_real_one),
        STORE_TEST(a_restart_count_outweighs_the_clock),
        STORE_TEST(slurm_splits_what_looked_like_one_job),
        STORE_TEST(slurm_joins_what_looked_like_two),
        STORE_TEST(a_job_takes_no_details_from_another_with_its_id),
        STORE_TEST(a_run_spans_the_parts_of_a_heterogeneous_job),
        STORE_TEST(a_record_that_comes_during_an_ask_keeps_the_job_due),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
