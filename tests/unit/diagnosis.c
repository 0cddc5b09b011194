/* The verdicts, and the pages for people. */
#include <string.h>

#include "accounting/cli/diagnosis/findings.h"
#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/survey.h"
#include "common/clock.h"
#include "tests/unit/scratch_store.h"

enum { T = 1700000000 };

#define CAUSE(...) cause_of(&(struct symptoms){.measured = true, __VA_ARGS__})

/* Two of a run's four ranks, for 100 s. */
#define HALF(number)                                                                  \
    .job = 1, .start = T, .node = "n" #number, .nodes = 2, .run_size = 4, .ranks = 2, \
    .first_rank = 2 * (number)-2, .window = 100

static struct survey survey;
static char *page;

static int tear_down(void **state)
{
    survey_clear(&survey);
    g_clear_pointer(&page, free);
    return scratch_tear_down(state);
}

#define PAGE_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_set_up, tear_down)

static const struct profile *fetch(const char *jobs)
{
    struct error error = {""};
    struct show show;

    show_init(&show);
    show.db = scratch.path;
    survey_clear(&survey);
    survey = (struct survey){&show, .with_records = true};
    assert_true(jobid_parse_list(jobs, show.selectors, &error) && survey_run(&survey, &error));
    survey.show = NULL;
    show_clear(&show);
    return survey.profiles->pdata[0];
}

static void draw(void (*write)(FILE *file, const struct profile *profile), const char *jobs)
{
    size_t size;

    free(page);
    FILE *const file = open_memstream(&page, &size);
    write(file, fetch(jobs));
    fclose(file);
}

static void write_scaling(FILE *file, G_GNUC_UNUSED const struct profile *first)
{
    page_scaling(file, survey.profiles);
}

static void write_line(FILE *file, const struct profile *profile)
{
    page_line(file, profile, "my runs.db");
}

/* A space stands for any white space. */
static bool page_has(const char *text)
{
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    g_autoptr(GString) pattern = g_string_new(escaped);

    g_string_replace(pattern, " ", "\\s+", 0);
    return g_regex_match_simple(pattern->str, page, 0, 0);
}

static void expect(const char *text)
{
    if (!page_has(text))
        assert_string_equal(page, text);
}

TEST(each_cause_follows_from_its_symptom)
{
    assert_int_equal(cause_of(&(struct symptoms){0}), CAUSE_UNKNOWN);
    assert_int_equal(CAUSE(.imbalance = 0.09, .communication = 0.1, .start_up = 0.19), CAUSE_NONE);
    assert_int_equal(CAUSE(.start_up = 0.21), CAUSE_START_UP);
    assert_int_equal(CAUSE(.crowding = 0.5), CAUSE_SHARED_CORES);
    assert_int_equal(CAUSE(.imbalance = 0.11, .communication = 0.1), CAUSE_IMBALANCE);
    assert_int_equal(CAUSE(.imbalance = 0.4, .slow_node = 0.3), CAUSE_SLOW_NODE);
    assert_int_equal(CAUSE(.communication = 0.5, .file_io = 0.3), CAUSE_FILE_IO);
    assert_int_equal(CAUSE(.communication = 0.5, .mpi = 0.5, .collectives = 0.3),
                     CAUSE_COLLECTIVES);
    assert_int_equal(CAUSE(.communication = 0.5, .message_rate = 1e5, .message_size = 8),
                     CAUSE_TINY_MESSAGES);
}

TEST(a_symptom_is_not_taken_for_the_cause)
{
    assert_int_equal(CAUSE(.imbalance = 0.6, .mpi = 0.6, .collectives = 0.6), CAUSE_IMBALANCE);
    assert_int_equal(CAUSE(.imbalance = 0.6, .slow_node = 0.01), CAUSE_IMBALANCE);
    assert_int_equal(CAUSE(.imbalance = 0.6, .start_up = 0.3), CAUSE_IMBALANCE);
    assert_int_equal(CAUSE(.imbalance = 0.6, .crowding = 0.5), CAUSE_SHARED_CORES);
    assert_int_equal(CAUSE(.imbalance = 0.6, .start_up = 0.9), CAUSE_START_UP);
    assert_int_equal(CAUSE(.communication = 0.1, .message_rate = 1e6, .message_size = 8),
                     CAUSE_NONE);
    assert_int_equal(CAUSE(.communication = 0.5, .message_rate = 10, .message_size = 8),
                     CAUSE_POINT_TO_POINT);
    assert_int_equal(CAUSE(.communication = 0.5, .message_rate = 1e5, .message_size = 1e5),
                     CAUSE_POINT_TO_POINT);
}

static void add_gpus(Record__Node *record)
{
    record->has_gpus = record->gpus = true;
}

TEST(the_page_has_the_figures_and_ends_with_the_cause)
{
    ADD(HALF(1), .mpi_time = 70, .sent = 1024, .edit = add_gpus);
    ADD(HALF(2), .mpi_time = 10, .sent = 1024);
    draw(page_explain, "1");
    expect("Ranks: 4 on 2 nodes");
    expect("Time in MPI: 40% of the ranks' time (40 s of 100 s");
    expect("Core-hours in MPI: 0.04");
    expect("Load balance: 0.67");
    expect("Communication efficiency: 0.90");
    expect("Parallel efficiency: 0.60");
    expect("Busiest rank: 2 on n2, with 90 s outside MPI and 10 s in it");
    expect("Idlest rank: 0 on n1");
    expect("MPI_Recv 40% 2.7 min 4 4 KiB");
    expect("1 had GPUs");
    expect("Verdict: one slow node Why: Every rank on n2");
    assert_false(g_regex_match_simple("^.{81}", page, G_REGEX_MULTILINE, 0));
    draw(write_line, "1.0");
    assert_string_equal(page, "mpiacct: 4 ranks, 40% in MPI, 4 KiB sent, balance 0.67; "
                              "more: mpiacct --db 'my runs.db' -j 1.0 --explain\n");
}

TEST(what_is_missing_is_said_and_is_no_zero)
{
    ADD(HALF(1));
    ADD(.job = 2, .plain_tasks = 1);
    draw(page_explain, "1");
    expect("1 is partial: it lacks 2 of 4 ranks");
    draw(write_line, "1");
    expect("2 of 4 ranks, 0% in MPI, 0 B sent, balance 1.00 (partial);");
    draw(page_explain, "2");
    expect("Verdict: unknown");
    assert_false(page_has("Time in MPI"));
    draw(page_html, "2");
    expect("no MPI rank was seen");
    assert_false(page_has("<svg"));
}

static void bind_to_two_cpus(Record__Node *record)
{
    for (size_t i = 0; i < record->n_ranks; i++)
        record->ranks[i]->cpus = "3,8-8";
}

TEST(ranks_share_cores_only_if_they_outnumber_them_and_use_them)
{
    ADD(.job = 1, .ranks = 4, .window = 4, .edit = bind_to_two_cpus);
    ADD(.job = 2, .ranks = 2, .window = 4, .edit = bind_to_two_cpus);
    ADD(.job = 3, .ranks = 4, .window = 400, .edit = bind_to_two_cpus);
    draw(page_explain, "1");
    expect("On n1, 4 ranks had to take turns on 2 CPUs");
    assert_int_equal(findings_of(fetch("2")).cause, CAUSE_NONE);
    assert_int_equal(findings_of(fetch("3")).cause, CAUSE_NONE);
}

static void send_only_in_collectives(Record__Node *record)
{
    record->totals->value[METRIC_SENT_COLLECTIVE] = record->totals->value[METRIC_SENT];
    record->totals->known |= 1U << METRIC_SENT_COLLECTIVE;
    record->totals->n_value = METRIC_COUNT;
    record->calls[1]->function = "MPI_Wait";
}

TEST(with_no_messages_a_wait_is_for_a_collective)
{
    ADD(.job = 1, .ranks = 2, .window = 4, .mpi_time = 3, .sent = 8,
        .edit = send_only_in_collectives);
    assert_int_equal(findings_of(fetch("1")).cause, CAUSE_COLLECTIVES);
}

TEST(ranks_are_compared_within_the_main_run)
{
    ADD(.job = 1, .run = 1, .ranks = 8, .window = 1);
    ADD(.job = 1, .run = 2, .step = 1, .node = "n2", .ranks = 2, .window = 90, .mpi_time = 1);
    draw(page_explain, "1");
    expect("Idlest rank: 0 on n2");
    expect("1 has 2 runs");
    expect("Verdict: nothing wrong");
}

TEST(several_jobs_make_a_scaling_table)
{
    ADD(.job = 1, .ranks = 8, .window = 50, .mpi_time = 25);
    ADD(.job = 2, .plain_tasks = 1);
    ADD(.job = 3, .ranks = 2, .window = 100);
    ADD(.job = 4, .ranks = 4, .window = 55, .mpi_time = 5);
    draw(write_scaling, "1,2,3,4");
    expect("3 2 100 s 1.00 1.00 0% 1.00 nothing wrong "
           "4 4 55 s 1.82 0.91 9% 1.00 nothing wrong "
           "1 8 50 s 2.00 0.50 50% 1.00 time in point-to-point calls "
           "2 unknown");
    expect("up to 4 ranks");
}

/* All but rank 2 have been in a barrier for a minute or so, after a busy start. */
static void hang(Record__Node *record)
{
    static uint64_t times[] = {US_PER_S / 2, US_PER_S / 2};
    static uint64_t sent[] = {1 << 20, 1024};
    static Record__Timeline timeline = RECORD__TIMELINE__INIT;

    timeline.time_us = times;
    timeline.sent = sent;
    timeline.n_time_us = timeline.n_sent = 2;
    record->timeline = &timeline;
    for (size_t i = 0; i < record->n_ranks; i++) {
        Record__Rank *const rank = record->ranks[i];
        rank->has_last_call_us = rank->rank != 2 || record->sequence > 0;
        rank->last_call = rank->has_last_call_us ? "MPI_Barrier" : NULL;
        rank->last_call_us = (60 + rank->rank) * US_PER_S;
    }
}

TEST(the_live_view_shows_the_rank_outside_a_deadlock)
{
    ADD(HALF(1), .snapshot = true, .edit = hang);
    draw(page_live, "1.0");
    expect("from 1 of 2 nodes Ranks: 2 of 4");
    assert_false(page_has("deadlock"));
    ADD(HALF(2), .snapshot = true, .edit = hang);
    draw(page_live, "1.0");
    expect("4 KiB/s sent");
    expect("MPI_Barrier 3 60 s to 63 s 0-1,3 (outside MPI) 1 2 on n2");
    expect("3 of 4 ranks, for 60 s or more. Look at rank 2 on n2.");
    ADD(HALF(2), .sequence = 1, .snapshot = true, .edit = hang);
    draw(page_live, "1.0");
    expect("looks like a deadlock");
}

TEST(timelines_are_spread_over_the_job_with_no_byte_lost)
{
    double halves[2] = {0};

    ADD(HALF(1), .edit = hang);
    ADD(HALF(2), .sent = 100);
    const struct traffic *const traffic = &fetch("1")->traffic;
    for (int i = 0; i < TRAFFIC_SLICES; i++)
        halves[2 * i / TRAFFIC_SLICES] += traffic->slices[FLOW_SENT][i];
    assert_float_equal(halves[0], (1 << 20) + 100, 0.5);
    assert_float_equal(halves[1], 1024 + 100, 0.5);
}

#define HOSTILE "<script>'\x1b[2J\xff"

static void spoil_names(Record__Node *record)
{
    record->node = record->runs[0]->library = record->calls[0]->function = HOSTILE;
    record->ranks[0]->last_call = record->ranks[0]->cpus = HOSTILE;
}

TEST(names_stay_text_on_every_page)
{
    void (*const pages[])(FILE *, const struct profile *) = {page_explain, page_live, page_html};

    ADD(.job = 1, .ranks = 2, .window = 4, .snapshot = true, .program = HOSTILE,
        .edit = spoil_names);
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        draw(pages[i], "1.0");
        expect("\\x1b[2J\\xff");
        assert_true(g_utf8_validate(page, -1, NULL) && !strchr(page, '\x1b'));
    }
    expect("&lt;script&gt;&apos;");
    assert_false(g_regex_match_simple("<script|src=|href=|url\\(", page, 0, 0));
}

TEST(the_web_page_of_a_large_job_is_small_and_keeps_its_outlier)
{
    enum { NODES = 100, PER_NODE = 1000 };

    for (uint32_t i = 0; i < NODES; i++) {
        g_autofree char *node = g_strdup_printf("n%u", i);
        ADD(.job = 1, .node = node, .nodes = NODES, .run_size = NODES * PER_NODE,
            .first_rank = i * PER_NODE, .ranks = i == 50 ? 1 : PER_NODE, .window = 100,
            .mpi_time = i == 50 ? 1 : 60);
    }
    draw(page_html, "1");
    expect("The busiest is rank 50000 on n50: 99 s outside MPI");
    assert_in_range(strlen(page), 1, 200000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cause_follows_from_its_symptom),
        cmocka_unit_test(a_symptom_is_not_taken_for_the_cause),
        PAGE_TEST(the_page_has_the_figures_and_ends_with_the_cause),
        PAGE_TEST(what_is_missing_is_said_and_is_no_zero),
        PAGE_TEST(ranks_share_cores_only_if_they_outnumber_them_and_use_them),
        PAGE_TEST(with_no_messages_a_wait_is_for_a_collective),
        PAGE_TEST(ranks_are_compared_within_the_main_run),
        PAGE_TEST(several_jobs_make_a_scaling_table),
        PAGE_TEST(the_live_view_shows_the_rank_outside_a_deadlock),
        PAGE_TEST(timelines_are_spread_over_the_job_with_no_byte_lost),
        PAGE_TEST(names_stay_text_on_every_page),
        PAGE_TEST(the_web_page_of_a_large_job_is_small_and_keeps_its_outlier),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
