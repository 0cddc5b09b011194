/* mpiacct-report on a few jobs whose figures follow by arithmetic. */
#include <string.h>

#include "accounting/cli/report/pages.h"
#include "accounting/report/calendar.h"
#include "accounting/store/follow.h"
#include "accounting/store/sql.h"
#include "accounting/store/upkeep.h"
#include "tests/unit/scratch_store.h"

/* 2026-03-01T00:00:00 UTC */
enum { T = 1772323200, HOUR = 3600, DAY = 24 * HOUR };

#define MARCH "start=2026-03-01 end=2026-04-01 "

static char *shown;

/* What the command prints with -nP --noconvert, or else its error. */
static const char *report(const char *line)
{
    static const struct flag_group groups[] = {
        {"", question_flags, 0}, {"", style_flags, offsetof(struct question, style)}, {0}};
    static const struct program program = {"mpiacct-report", .groups = groups};
    static struct error error;
    g_autofree char *whole = g_strconcat("mpiacct-report -nP --noconvert ", line, NULL);
    g_auto(GStrv) argv = g_strsplit(g_strstrip(whole), " ", 0);
    struct question question;
    char **words;
    size_t size;

    free(shown);
    FILE *const file = open_memstream(&shown, &size);
    question_init(&question);
    question.db = scratch.path;
    const bool ok = flags_parse(&program, argv, &question, &words, &error) &&
                    question_take_words(&question, words, time(NULL), &error) &&
                    (question.html         ? page_site
                     : question.prometheus ? page_prometheus
                                           : page_table)(&question, file, &error);
    question_clear(&question);
    fclose(file);
    return ok ? shown : error.text;
}

#define assert_has(text, part) assert_non_null(strstr(text, part))

/* Tells the store what Slurm knows of a job whose user is u and its uid. */
static void confirm(uint32_t id, char *account, struct span life, int64_t cpus, char *nodes)
{
    g_autoptr(GArray) due = g_array_new(false, false, sizeof(struct followed_job));
    struct slurm_job row = {id, .details = QUERY__DETAILS__INIT};
    struct resolution found;
    struct error error;

    assert_true(store_list_due(scratch.store, CLUSTER, 1, INT64_MAX, 100, due, &error));
    struct followed_job *job = (void *)due->data;
    while (job->raw_id != id)
        job++;
    g_autofree char *user = g_strdup_printf("u%u", job->uid);
    row.uid = job->uid;
    row.details.user_name = user;
    row.details.account = account;
    row.details.node_list = nodes;
    row.details.has_submit_time = row.details.has_start_time = row.details.has_alloc_cpus = true;
    row.details.submit_time = row.details.start_time = life.start;
    row.details.has_end_time = life.end > 0;
    row.details.end_time = life.end;
    row.details.alloc_cpus = cpus;
    store_begin(scratch.store);
    store_resolve(scratch.store, CLUSTER, job, &row, 1, &found);
    assert_true(store_commit(scratch.store, &error));
}

static void tidy(int64_t now, uint32_t ranks_after, uint32_t jobs_after)
{
    const struct config config = {.purge_ranks_after = ranks_after, .purge_jobs_after = jobs_after};
    struct error error;

    assert_true(
        upkeep_run(scratch.store, &config, &(struct upkeep){CLUSTER, now, .batch = 10}, &error));
}

/* Job 1 has 4 CPUs from 18:00 to 06:00, half of it in MPI. Job 2 has 2 for an hour, a tenth. */
static void add_two_jobs(void)
{
    ADD(.job = 1, .id = 1, .uid = 1, .start = T + 18 * HOUR, .ranks = 4, .window = 12ULL * HOUR,
        .mpi_time = 6ULL * HOUR, .sent = 1000, .program = "big");
    ADD(.job = 2, .id = 2, .uid = 2, .start = T + HOUR, .ranks = 2, .window = HOUR,
        .mpi_time = HOUR / 10, .sent = 5000, .program = "small");
    confirm(1, "physics", (struct span){T + 18 * HOUR, T + 30 * HOUR}, 4, "n1");
    confirm(2, "chemistry", (struct span){T + HOUR, T + 2 * HOUR}, 2, "n1");
}

TEST(a_job_is_split_at_the_edge_and_ratios_are_weighted)
{
    add_two_jobs();
    for (int booked = 0; booked < 2; booked++, tidy(T + 9 * DAY, 0, 0)) {
        assert_string_equal(
            report(MARCH "usage by=day format=day,jobs,corehours,mpicorehours,sent"),
            "2026-03-01|2|26.000|12.200|12000\n2026-03-02|1|24.000|12.000|2000\n");
        /* 24.2 of 50 hours, where the mean of the two jobs' figures would be 30%. */
        assert_string_equal(report(MARCH "usage by=month format=Jobs,MPIPct,ParallelEff,NetSent"),
                            "2|48.4|0.516|\n");
        assert_string_equal(report("usage start=2026-03-01T21:00 end=2026-03-02T00:30"),
                            "u1|1|14.000|7.000|50.0|1166|1166|0.500\n");
    }
}

TEST(words_work_as_in_sreport)
{
    add_two_jobs();
    assert_string_equal(report(MARCH "US Format=Login,Used -t min"), "u1|2880.000\nu2|120.000\n");
    assert_string_equal(report(MARCH "usage f=used -t seconds top=1"), "172800\n");
    assert_string_equal(report(MARCH "usage f=used -t percent"), "96.0\n4.0\n");
    assert_string_equal(report(MARCH "usage f=used -t hourper"), "48(96.00%)\n2(4.00%)\n");
    assert_string_equal(report(MARCH "usage f=user sort=sent"), "u2\nu1\n");
    assert_string_equal(report(MARCH "usage f=user Accounts=CHEMISTRY,other"), "u2\n");
    assert_string_equal(report(MARCH "usage f=user user=1"), "u1\n");
    assert_string_equal(report(MARCH "usage by=Programs,size f=program,jobsize programs=s*"),
                        "small|2-3\n");
    assert_string_equal(report(MARCH "usage f=user -M other"), "");
    assert_string_equal(report("usage f=user,jobs end=2026-03-03"), "u1|1\n");
    assert_has(report(MARCH "usage --json -t seconds"),
               "{\"user\":\"u1\",\"jobs\":1,\"core_seconds\":172800,");
}

TEST(a_bad_question_is_told_its_fault)
{
    static const char *const cases[][2] = {
        {"", "name a report: usage, waste"},
        {"top", "no report \"top\""},
        {"usage by=colour", "not \"colour\""},
        {"usage by=user,day,qos", "one or two keys"},
        {"usage by=job", "by=job goes with waste"},
        {"usage users=", "users= needs a value"},
        {"usage waste", "unexpected \"waste\""},
        {"usage format=Nothing", "mpiacct-report -e lists them"},
        {"usage sort=User", "with numbers"},
        {"usage topcount=0", "from 1 to"},
        {"usage -t weeks", "-t takes Hours"},
        {"usage start=2026-03-02 end=2026-03-01", "ends before it starts"},
        {"calls by=node", "not kept by node"},
        {"coverage by=day", "cluster, user or account"},
        {"waste by=job topcount=20000", "from 1 to 10000"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_has(report(cases[i][0]), cases[i][1]);
}

/* A run on three nodes of two ranks for 1,000 s. The others wait 400 s for the late one. */
static void add_run(uint32_t job, const char *late)
{
    static const char *const nodes[] = {"n1", "n2", "n3"};

    for (uint32_t i = 0; i < G_N_ELEMENTS(nodes); i++)
        ADD(.job = job, .id = 10 * job + i, .uid = job, .start = T, .node = nodes[i], .nodes = 3,
            .run = job, .run_size = 6, .ranks = 2, .first_rank = 2 * i, .window = 1000,
            .mpi_time = g_str_equal(nodes[i], late) || !*late ? 10 : 410);
    confirm(job, "physics", (struct span){T, T + 1000}, 6, "n[1-3]");
}

TEST(waste_names_the_cause_and_nodes_the_culprit)
{
    add_run(1, "n2");
    add_run(2, "n2");
    add_run(3, "n3");
    add_run(4, "");
    for (int purged = 0; purged < 2; purged++, tidy(T + 9 * DAY, 24, 0)) {
        assert_string_equal(report(MARCH "nodes -t seconds"),
                            "n2|4|2|50.0|3200\nn3|4|1|25.0|1600\n");
        assert_string_equal(report(MARCH "nodes by=user format=Node,User"),
                            "n2|u1\nn2|u2\nn3|u3\n");
        assert_string_equal(
            report(MARCH "waste by=job -t seconds format=JobID,LostCoreHours,Cause"),
            "1|1660|one slow node\n2|1660|one slow node\n3|1660|one slow node\n"
            "4|60|nothing wrong\n");
        assert_string_equal(report(MARCH "waste by=program -t seconds format=LostCoreHours,Cause"),
                            "5040|one slow node\n");
    }
}

TEST(waste_ranks_jobs_by_what_they_lost_in_the_period)
{
    add_two_jobs();
    tidy(T + 9 * DAY, 0, 0);
    assert_string_equal(report(MARCH "waste top=1 format=By,JobID,User,Program"),
                        "job|1|u1|big\nprogram|||big\nuser||u1|\n");
    assert_string_equal(report(MARCH "waste top=1 by=job -t percent format=LostCoreHours"),
                        "99.2\n");
    assert_string_equal(report(MARCH "waste top=1 sort=Sent format=By,Sent"),
                        "program|10000\nuser|10000\n");
    assert_string_equal(report("waste by=job top=1 f=JobID start=2026-03-01 end=2026-03-01T18:01"),
                        "2\n");
}

TEST(nodes_share_their_jobs_core_hours)
{
    ADD(.job = 1, .id = 1, .start = T, .node = "n1", .nodes = 2, .ranks = 6);
    ADD(.job = 1, .id = 2, .start = T, .node = "n2", .nodes = 2, .ranks = 1);
    confirm(1, "physics", (struct span){T, T + HOUR}, 10, "n[1-3]");
    assert_string_equal(report(MARCH "usage by=node format=Node,Jobs,CoreHours,Sent"),
                        "n1|1|6.000|0\nn2|1|2.000|0\nn3|1|2.000|\n");
}

TEST(a_running_job_counts_up_to_now)
{
    const int64_t start = time(NULL) - 1000;

    ADD(.job = 1, .start = (uint64_t)start, .ranks = 1, .sent = 7, .snapshot = true);
    confirm(1, "physics", (struct span){start, 0}, 2, "n1");
    tidy(start + DAY, 1, 1);
    assert_string_equal(
        report("usage start=now-2days end=now+2days by=coverage format=Coverage,Sent"),
        "partial|7\n");
    assert_in_range(strtoul(report("usage start=now-2days end=tomorrow f=CPUTimeRAW"), NULL, 10),
                    2000, (uint64_t)(2 * (time(NULL) - start)));
}

TEST(after_a_purge_an_edge_goes_to_the_whole_day)
{
    add_two_jobs();
    tidy(T + 9 * DAY, 0, 24);
    assert_string_equal(SHOW("1,2", "JobID"), "");
    assert_string_equal(report("usage f=user,used start=2026-03-01T21:00 end=2026-03-01T22:00"),
                        "u1|24.000\nu2|2.000\n");
}

TEST(a_long_job_keeps_records_older_than_the_limit)
{
    add_two_jobs();
    ADD(.job = 3, .id = 3, .start = T, .ranks = 1, .sent = 1);
    confirm(3, "physics", (struct span){T, T + 8 * DAY}, 1, "n1");
    tidy(T + 9 * DAY, 48, 0);
    ADD(.job = 3, .id = 4, .start = T + HOUR, .step = 1, .ranks = 1, .sent = 2);
    ADD(.job = 2, .id = 5, .uid = 2, .start = T + HOUR, .step = 1, .ranks = 1, .sent = 4);
    assert_string_equal(SHOW("2,3", "JobID,Sent", .duplicates = true), "3|3\n2|10000\n");
    assert_string_equal(SHOW("2,3", "JobID,Node", .view = VIEW_NODES), "3|n1\n");
}

TEST(purging_ranks_loses_no_job_that_comes_late_or_awaits_slurm)
{
    const struct config config = {.purge_ranks_after = 24, .uses_slurmdbd = true};
    struct error error;

    add_two_jobs();
    tidy(T + 9 * DAY, 24, 0);
    ADD(.job = 3, .id = 3, .start = T, .ranks = 1, .sent = 1);
    assert_true(upkeep_run(scratch.store, &config,
                           &(struct upkeep){CLUSTER, T + 9 * DAY, .batch = 9}, &error));
    assert_string_equal(SHOW("3", "JobID,Node", .view = VIEW_NODES), "3|n1\n");
}

static void move_to_other_cluster(Record__Node *record)
{
    record->cluster = "other";
}

TEST(another_clusters_jobs_are_booked_apart_and_not_purged)
{
    const struct config config = {.purge_jobs_after = 24};
    struct upkeep upkeep = {CLUSTER, T + 9 * DAY, .batch = 9};
    struct error error;

    add_two_jobs();
    ADD(.job = 1, .id = 9, .start = T, .ranks = 1, .sent = 1, .edit = move_to_other_cluster);
    assert_true(upkeep_run(scratch.store, &config, &upkeep, &error));
    assert_int_equal(upkeep.booked, 3);
    assert_int_equal(upkeep.purge.deleted, 2);
    assert_string_equal(report(MARCH "usage by=cluster format=Cluster,Sent"),
                        "demo|14000\nother|1\n");
    assert_string_equal(report(MARCH "usage by=month format=Sent -M Other"), "1\n");
}

TEST(a_damaged_record_stops_no_booking)
{
    struct error error;

    add_two_jobs();
    store_begin(scratch.store);
    sql_script(scratch.store, "UPDATE pieces SET data = 'damaged'");
    assert_true(store_commit(scratch.store, &error));
    tidy(T + 9 * DAY, 0, 24);
    assert_string_equal(report(MARCH "usage by=month format=Sent"), "14000\n");
}

static void forget_system_time(Record__Node *record)
{
    record->totals->known &= ~(UINT64_C(1) << METRIC_SYSTEM_CPU);
}

TEST(a_cause_adds_up_over_jobs_that_know_different_things)
{
    ADD(.job = 1, .id = 1, .start = T, .ranks = 1, .window = 100, .mpi_time = 60);
    ADD(.job = 2, .id = 2, .start = T, .ranks = 1, .window = 100, .mpi_time = 60,
        .edit = forget_system_time);
    ADD(.job = 3, .id = 3, .start = T, .ranks = 1, .window = 10000, .mpi_time = 100);
    assert_string_equal(report(MARCH "waste by=program format=Cause"),
                        "time in point-to-point calls\n");
}

TEST(sums_go_past_64_bits)
{
    for (uint32_t job = 1; job <= 5; job++)
        ADD(.job = job, .id = job, .start = T, .ranks = 1, .sent = UINT64_C(1) << 62);
    tidy(T + DAY, 0, 0);
    assert_string_equal(report(MARCH "usage format=Sent"), "23058430092136939520\n");
    assert_string_equal(report(MARCH "calls format=Sent --units=P sort=Sent top=1"), "20480.00P\n");
    assert_has(report(MARCH "usage --json"), "\"sent\":23058430092136939520,");
    confirm(5, "physics", (struct span){T, T + 1}, 1, "n1");
    tidy(T + DAY, 0, 0);
    assert_string_equal(report(MARCH "usage by=account format=Account,Sent"),
                        "physics|4611686018427387904\n|18446744073709551616\n");
}

static void invent_function(Record__Node *record)
{
    record->calls[0]->function = "MPI_Sendd";
    record->calls[1]->function = "MPI_Recv_c";
}

TEST(a_jobs_texts_stay_text_and_bounded)
{
    static const char *const programs[] = {"<script>\"\n", "\x01", "\\x01", "(others)", "e"};

    for (uint32_t i = 0; i < G_N_ELEMENTS(programs); i++)
        ADD(.job = i + 1, .id = i, .start = T, .ranks = 1, .window = 2, .mpi_time = 1,
            .program = programs[i], .edit = invent_function);
    assert_string_equal(report(MARCH "calls format=Function"), "MPI_Recv_c\n(other)\n");
    const char *text = report(MARCH "--prometheus topcount=4");
    assert_has(text, "mpiacct_program_jobs{cluster=\"demo\",program=\"(others)\"} 2\n"
                     "mpiacct_program_jobs{cluster=\"demo\",program=\"<script>\\\"\\\\x0a\"} 1\n"
                     "mpiacct_program_jobs{cluster=\"demo\",program=\"\\\\x01\"} 2\n#");
    text = report(MARCH "--html -");
    assert_has(text, "&lt;script&gt;&quot;\\x0a");
    assert_ptr_equal(strstr(text, "<script>"), g_strrstr(text, "<script>"));
}

TEST(days_follow_the_clocks)
{
    static const struct {
        const char *zone;
        int64_t time;
        struct span day;
    } cases[] = {
        {"Europe/Berlin", 1774780000, {1774738800, 1774738800 + 23 * HOUR}},
        /* It has no midnight on 6 September, and Havana has two on 1 November. */
        {"America/Santiago", 1788700000, {1788667200, 1788667200 + 23 * HOUR}},
        {"America/Havana", 1793505600 + 60, {1793505600, 1793505600 + 25 * HOUR}},
        {"Asia/Kolkata", T, {T - 11 * HOUR / 2, T + 37 * HOUR / 2}},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(cases[i].zone);
        const struct span day = calendar_span(zone, TERM_DAY, cases[i].time);
        assert_memory_equal(&day, &cases[i].day, sizeof day);
    }
}

TEST(the_books_keep_their_time_zone)
{
    add_two_jobs();
    tidy(T + 9 * DAY, 0, 0);
    setenv("TZ", "Asia/Tokyo", true);
    tzset();
    ADD(.job = 1, .id = 9, .uid = 1, .step = 1, .start = T + 19 * HOUR, .ranks = 1, .sent = 100);
    tidy(T + 9 * DAY, 0, 0);
    const char *const text =
        report("usage start=2026-03-02 end=2026-03-03 by=day format=Day,Used,Sent");
    setenv("TZ", "UTC", true);
    tzset();
    assert_string_equal(text, "2026-03-01|24.000|2050\n2026-03-02|24.000|2050\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_job_is_split_at_the_edge_and_ratios_are_weighted),
        STORE_TEST(words_work_as_in_sreport),
        STORE_TEST(a_bad_question_is_told_its_fault),
        STORE_TEST(waste_names_the_cause_and_nodes_the_culprit),
        STORE_TEST(waste_ranks_jobs_by_what_they_lost_in_the_period),
        STORE_TEST(nodes_share_their_jobs_core_hours),
        STORE_TEST(a_running_job_counts_up_to_now),
        STORE_TEST(after_a_purge_an_edge_goes_to_the_whole_day),
        STORE_TEST(a_long_job_keeps_records_older_than_the_limit),
        STORE_TEST(purging_ranks_loses_no_job_that_comes_late_or_awaits_slurm),
        STORE_TEST(another_clusters_jobs_are_booked_apart_and_not_purged),
        STORE_TEST(a_damaged_record_stops_no_booking),
        STORE_TEST(a_cause_adds_up_over_jobs_that_know_different_things),
        STORE_TEST(sums_go_past_64_bits),
        STORE_TEST(a_jobs_texts_stay_text_and_bounded),
        cmocka_unit_test(days_follow_the_clocks),
        STORE_TEST(the_books_keep_their_time_zone),
    };

    setenv("TZ", "UTC", true);
    /* --html must not ask a Slurm that is on the machine. */
    setenv("PATH", "/nonexistent", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
