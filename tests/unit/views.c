/* What mpiacct prints. */
#include <string.h>

#include "accounting/model/jobid.h"
#include "common/clock.h"
#include "tests/unit/scratch_store.h"

static const struct style table = {.layout = LAYOUT_TABLE};
static const struct style json = {.layout = LAYOUT_JSON};

static void assert_written(enum value_kind kind, uint64_t number, const char *expected)
{
    g_autoptr(GString) text = g_string_new("");

    value_append(text, &(struct value){.kind = kind, .number = number}, true);
    assert_string_equal(text->str, expected);
}

TEST(values_look_like_those_of_sacct)
{
    assert_written(VALUE_BYTES, 0, "0");
    assert_written(VALUE_BYTES, 1023, "1023");
    assert_written(VALUE_BYTES, 320000, "312.50K");
    assert_written(VALUE_BYTES, UINT64_C(3) << 30, "3G");
    assert_written(VALUE_BYTES, INT64_MAX, "8.00E");
    assert_written(VALUE_DURATION, 0, "00:00:00");
    assert_written(VALUE_DURATION, 62003999, "01:02.003");
    assert_written(VALUE_DURATION, 3723500000, "01:02:03");
    assert_written(VALUE_ELAPSED, 90061, "1-01:01:01");
    assert_written(VALUE_SECONDS, 2000030, "2.000030");
}

TEST(job_ids_are_read_strictly)
{
    static const char *const good[] = {"42", "42.0", "42.batch", "42_7", "42_0.1", "42+1.batch"};
    static const char *const bad[] = {"",    ",",     "0",      "x",          "42.", ".0",   "-1",
                                      "42_", "42.0x", "42_1+1", "4294967296", "4 2", "1.2.3"};
    g_autoptr(GPtrArray) selectors = g_ptr_array_new_with_free_func(g_free);
    struct error error;
    char id[JOB_ID_SIZE];

    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        assert_true(jobid_parse_list(good[i], selectors, &error));
        jobid_format(selectors->pdata[i], id);
        assert_string_equal(id, good[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(jobid_parse_list(bad[i], selectors, &error));
}

TEST(a_table_has_the_widths_asked_for_and_cuts_no_number)
{
    ADD(.job = 1, .ranks = 1, .program = "流体力学", .sent = 320000, .window = 4, .mpi_time = 1,
        .sampled = true);
    assert_string_equal(SHOW("1", "jobid%-3,PROGRAM%6,Sent%4,MPIPct", .style = &table),
                        "Job Progra Sent MPIPct \n"
                        "--- ------ ---- ------ \n"
                        "1    流体+ 312.50K  ~25.0 \n");
}

TEST(default_views_fit_80_columns)
{
    ADD(.job = 12345678, .ranks = 1, .sent = 1048570, .memory = 1048570, .window = 9,
        .mpi_time = 9);
    for (enum view view = 0; view <= VIEW_RUNS; view++) {
        g_auto(GStrv) lines = g_strsplit(SHOW("12345678", NULL, view, .style = &table), "\n", 0);
        assert_true(g_strv_length(lines) > 3);
        for (char **line = lines; *line; line++)
            assert_in_range(strlen(*line), 0, 80);
    }
}

TEST(text_stays_text)
{
    ADD(.job = 1, .plain_tasks = 1, .program = "a|\"\n\033[2J\xff\xc2\x9bé");
    assert_string_equal(SHOW("1", "Program"), "a\\x7c\"\\x0a\\x1b[2J\\xff\\xc2\\x9bé\n");
    assert_string_equal(SHOW("1", "Program,Sent,TotalCPU,Partial", .style = &json),
                        "{\"version\":1,\"jobs\":[\n"
                        "{\"program\":\"a|\\\"\\n\\u001b[2J\xef\xbf\xbd\\u009bé\","
                        "\"sent\":null,\"total_cpu\":2.000000,\"partial\":false}\n]}\n");
}

static const char *in_style(enum layout layout, const char *delimiter, enum view view)
{
    return SHOW("1", "Program,MPILibrary%1", view,
                .style = &(struct style){layout, .no_header = true, .delimiter = delimiter});
}

TEST(a_hostile_name_is_one_cell_in_every_view_and_layout)
{
    static const enum view views[] = {VIEW_JOBS, VIEW_RANKS, VIEW_NODES, VIEW_RUNS};

    ADD(.job = 1, .ranks = 1, .program = "=1,\"<b>'|\r\033\xfe\xf3\xa0\x80\x81::x:");
#define ESCAPED "\\x0d\\x1b\\xfe\\xf3\\xa0\\x80\\x81"
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        assert_string_equal(in_style(LAYOUT_TABLE, NULL, views[i]), "=1,\"<b>'|\\x+ + \n");
        assert_string_equal(in_style(LAYOUT_PARSABLE, NULL, views[i]),
                            "=1,\"<b>'\\x7c" ESCAPED "::x:|Made-up MPI|\n");
        assert_string_equal(in_style(LAYOUT_PARSABLE2, "::", views[i]),
                            "=1,\"<b>'|" ESCAPED "\\x3a:x\\x3a::Made-up MPI\n");
        assert_string_equal(in_style(LAYOUT_CSV, NULL, views[i]),
                            "\"'=1,\"\"<b>'|" ESCAPED "::x:\",Made-up MPI\n");
        assert_non_null(strstr(in_style(LAYOUT_JSON, NULL, views[i]),
                               ":\"=1,\\\"<b>'|\\r\\u001b\xef\xbf\xbd\\udb40\\udc01::x:\","));
    }
}

TEST(sorting_keeps_steps_under_their_job_and_blanks_last)
{
    ADD(.job = 1, .plain_tasks = 1);
    ADD(.job = 2, .node = "n10", .ranks = 1, .sent = 9);
    ADD(.job = 3, .node = "n9", .ranks = 1, .sent = 4);
    ADD(.job = 3, .node = "n9", .step = 1, .run = 1, .ranks = 1, .sent = 6);
    assert_string_equal(SHOW("1,2,3", "JobID", .steps = true, .sort = "-sent"),
                        "3\n3.0\n3.1\n2\n2.0\n1\n1.0\n");
    assert_string_equal(SHOW("1,2,3", "JobID", .sort = "Sent"), "2\n3\n1\n");
    assert_string_equal(SHOW("2,3", "JobID", VIEW_RANKS, .sort = "Node,-Sent"), "3.1\n3.0\n2.0\n");
    assert_string_equal(SHOW("2,3", "Sent", .sort = "-Sent", .style = &json),
                        "{\"version\":1,\"jobs\":[\n{\"sent\":10},\n{\"sent\":9}\n]}\n");
}

TEST(each_run_has_a_number_and_its_own_figures)
{
    const char *const format = "JobID,Run,Ranks,RanksExpected,Sent,LoadBalance";

    ADD(.job = 1, .step = STEP_BATCH, .ranks = 1, .run_size = 2, .window = 8, .sent = 1);
    ADD(.job = 1, .ranks = 1, .first_rank = 1, .run_size = 2, .window = 8, .mpi_time = 4);
    ADD(.job = 1, .step = 1, .run = 7, .ranks = 1, .plain_tasks = 1, .window = 1, .sent = 5);
    assert_string_equal(SHOW("1", format, VIEW_RUNS), "1|1|2|2|1|0.750\n1.1|2|1|1|5|1.000\n");
    assert_string_equal(SHOW("1.0", format, VIEW_RUNS), "1.0|1|1|1|0|\n");
    assert_string_equal(SHOW("1", "Run,Rank", VIEW_RANKS), "1|0\n1|1\n2|0\n|1\n");
    ADD(.job = 2, .ranks = 3, .run_size = 4);
    assert_string_equal(SHOW("2", "Ranks,RanksExpected,Partial", VIEW_RUNS), "3|4|yes\n");
}

TEST(core_hours_weigh_a_rank_by_its_cpus)
{
    /* The node has a CPU for each task, so each rank has two. */
    ADD(.job = 1, .ranks = 2, .plain_tasks = 2, .window = 3600, .mpi_time = 900);
    assert_string_equal(SHOW("1", "MPICoreHours,MPICoreTimeRaw"), "1.000|3600.000000\n");
    assert_string_equal(SHOW("1", "MPICoreHours", VIEW_RANKS), "0.500\n0.500\n\n\n");
    assert_string_equal(SHOW("1", "MPICoreHours", VIEW_RUNS), "1.000\n");
}

static void start_slowly(Record__Node *record)
{
    for (size_t i = 0; i < 2; i++) {
        Record__Values *const values = record->ranks[i]->values;
        values->known |= UINT64_C(1) << METRIC_INIT_TIME;
        values->value[METRIC_INIT_TIME] = 450 * US_PER_S;
    }
}

TEST(ranks_and_runs_lose_their_start_up_too)
{
    ADD(.job = 1, .ranks = 2, .plain_tasks = 2, .mpi_time = 900, .edit = start_slowly);
    assert_string_equal(SHOW("1", "LostCoreHours", VIEW_RANKS), "0.750\n0.750\n\n\n");
    assert_string_equal(SHOW("1", "LostCoreHours", VIEW_RUNS), "1.500\n");
}

TEST(the_batch_script_is_a_row_only_when_named_or_alone)
{
    ADD(.job = 1, .step = STEP_BATCH, .plain_tasks = 1, .memory = 9);
    assert_string_equal(SHOW("1", "JobID,Rank,MaxRSS,Sent", VIEW_RANKS), "1.batch|0|9|\n");
    ADD(.job = 1, .ranks = 1, .plain_tasks = 1, .sent = 5);
    assert_string_equal(SHOW("1", "JobID,Rank,Sent", VIEW_RANKS), "1.0|0|5\n1.0|1|\n");
    assert_string_equal(SHOW("1.batch,1.0", "JobID", VIEW_RANKS), "1.batch\n1.0\n1.0\n");
}

TEST(a_run_is_in_rank_order_across_steps)
{
    ADD(.job = 1, .node = "n2", .ranks = 2, .first_rank = 1, .stride = 2, .run_size = 4);
    ADD(.job = 1, .step = STEP_BATCH, .ranks = 2, .stride = 2, .run_size = 4);
    ADD(.job = 1, .step = 1, .run = 1, .ranks = 1);
    assert_string_equal(SHOW("1", "JobID,Rank", VIEW_RANKS),
                        "1.batch|0\n1.0|1\n1.batch|2\n1.0|3\n1.1|0\n");
}

TEST(nodes_and_calls_add_up_over_the_steps_asked_for)
{
    const char *const by_rank = "Rank,Function,Calls";

    ADD(.job = 1, .node = "n10", .nodes = 2, .ranks = 1, .sent = 1, .mpi_time = 1);
    ADD(.job = 1, .node = "n9", .nodes = 2, .ranks = 2, .sent = 10);
    ADD(.job = 1, .node = "n9", .step = 1, .run = 1, .ranks = 1, .sent = 100, .detail = true);
    assert_string_equal(SHOW("1", "JobID,Node,Sent", VIEW_NODES), "1|n9|120\n1|n10|1\n");
    assert_string_equal(SHOW("1.1", "JobID,Node,Sent", VIEW_NODES), "1.1|n9|100\n");
    assert_string_equal(SHOW("1", "Function,Calls,Sent,Received,MPITimeRaw", VIEW_CALLS),
                        "MPI_Recv|4|0|121|1.000000\nMPI_Send|8|121|0|0.000000\n");
    assert_string_equal(SHOW("1.1", by_rank, VIEW_CALLS), "0|MPI_Recv|1\n0|MPI_Send|2\n");
    assert_string_equal(SHOW("1.0", by_rank, VIEW_CALLS), "|MPI_Recv|3\n|MPI_Send|6\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_look_like_those_of_sacct),
        cmocka_unit_test(job_ids_are_read_strictly),
        STORE_TEST(a_table_has_the_widths_asked_for_and_cuts_no_number),
        STORE_TEST(default_views_fit_80_columns),
        STORE_TEST(text_stays_text),
        STORE_TEST(a_hostile_name_is_one_cell_in_every_view_and_layout),
        STORE_TEST(sorting_keeps_steps_under_their_job_and_blanks_last),
        STORE_TEST(each_run_has_a_number_and_its_own_figures),
        STORE_TEST(core_hours_weigh_a_rank_by_its_cpus),
        STORE_TEST(ranks_and_runs_lose_their_start_up_too),
        STORE_TEST(the_batch_script_is_a_row_only_when_named_or_alone),
        STORE_TEST(a_run_is_in_rank_order_across_steps),
        STORE_TEST(nodes_and_calls_add_up_over_the_steps_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
