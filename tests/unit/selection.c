/* Times, lists of nodes, and the jobs that options choose. */
#include <stdlib.h>

#include "accounting/cli/times.h"
#include "accounting/model/hostlist.h"
#include "tests/unit/scratch_store.h"

/* 2027-03-29T10:20:30 in central Europe, the day after the clocks went forward. */
#define NOW 1806308430
#define ZONE "CET-1CEST,M3.5.0,M10.5.0/3"

typedef bool time_parser(const char *text, time_t now, int64_t *time, struct error *error);

static void assert_times(time_parser *parse, const char *const cases[][2])
{
    for (; cases[0][0]; cases++) {
        g_autoptr(GString) text = g_string_new("");
        struct error error;
        int64_t time;
        if (parse(cases[0][0], NOW, &time, &error))
            times_append(text, time, NULL, NOW);
        assert_string_equal(text->str, cases[0][1]);
    }
}

TEST(times_are_read_as_by_sacct)
{
    static const char *const cases[][2] = {
        {"now", "2027-03-29T10:20:30"},
        {"now-90", "2027-03-29T10:19:00"},
        {"NOW + 2 minutes", "2027-03-29T10:22:30"},
        {"now-1hour", "2027-03-29T09:20:30"},
        {"now-2days", "2027-03-27T09:20:30"},
        {"now+1week", "2027-04-05T10:20:30"},
        {"today", "2027-03-29T00:00:00"},
        {"tomorrow teatime", "2027-03-30T16:00:00"},
        {"midnight", "2027-03-29T00:00:00"},
        {"noon", "2027-03-29T12:00:00"},
        {"fika", "2027-03-29T15:00:00"},
        {"23:59", "2027-03-29T23:59:00"},
        {"1:02:03 PM", "2027-03-29T13:02:03"},
        {"12:30am", "2027-03-29T00:30:00"},
        {"2026-12-31", "2026-12-31T00:00:00"},
        {"2026-07-04T05:06:07", "2026-07-04T05:06:07"},
        {"0331", "2027-03-31T00:00:00"},
        {"04/01", "2026-04-01T00:00:00"},
        {"1.2.25", "2025-01-02T00:00:00"},
        {"070425", "2025-07-04T00:00:00"},
        {"07/04/25-14:30", "2025-07-04T14:30:00"},
        {"uts1806308431", "2027-03-29T10:20:31"},
        {"", ""},
        {"now-", ""},
        {"now-1year", ""},
        {"24:00", ""},
        {"13:00pm", ""},
        {"13/01", ""},
        {"2027-01-32", ""},
        {"yesterday", ""},
        {"07/04/2025", ""},
        {"\xff", ""},
        {NULL},
    };

    assert_times(times_parse_slurm, cases);
}

TEST(times_are_read_as_by_qacct)
{
    static const char *const cases[][2] = {
        {"01020304", "2027-01-02T03:04:00"},
        {"9901020304.05", "1999-01-02T03:04:05"},
        {"2501020304", "2025-01-02T03:04:00"},
        {"207101020304", "2071-01-02T03:04:00"},
        {"0102030", ""},
        {"01022504", ""},
        {NULL},
    };

    assert_times(times_parse_qacct, cases);
}

TEST(relative_times_depend_on_the_distance)
{
    static const int days[] = {-365, -2, -1, 0, 1, 6, 7};
    g_autoptr(GString) text = g_string_new("");

    for (size_t i = 0; i < G_N_ELEMENTS(days); i++)
        times_append(g_string_append_c(text, '|'), NOW + days[i] * 86400L, "relative", NOW);
    assert_string_equal(text->str, "|29 Mar 2026|27 Mar 09:20|Ystday 10:20|10:20:30|Tomorr 10:20"
                                   "|Sun 10:20|5 Apr 10:20");
}

static bool collect(const char *name, void *names)
{
    g_string_append_printf(names, "%s ", name);
    return true;
}

TEST(host_lists_are_spelled_out)
{
    static const char *const bad[] = {"n[", "n]", "n[]", "n[2-1]", "n[1,]", "n[1-x]", "n[[1]]"};
    g_autoptr(GString) names = g_string_new("");

    assert_true(hostlist_each("a,n[08-10,7],,r[1-2]c[0,5]x", collect, names));
    assert_string_equal(names->str, "a n08 n09 n10 n7 r1c0x r1c5x r2c0x r2c5x ");
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(hostlist_each(bad[i], collect, names));
}

#define CHOSEN(list, items) SHOW("[1-3]", "JobID", .filter = {list, items})

TEST(nodes_and_programs_are_known_without_slurm)
{
    ADD(.job = 1, .node = "n01", .ranks = 1, .program = "lmp_mpi");
    ADD(.job = 2, .node = "n02", .ranks = 1, .program = "gmx", .window = 9);
    ADD(.job = 2, .node = "n10", .step = 1, .run = 1, .ranks = 1, .program = "lmp");
    ADD(.job = 3, .node = "n1", .ranks = 1, .program = "\xff");
    assert_string_equal(CHOSEN("nodes", "n[01,09-10]"), "1\n2\n");
    assert_string_equal(CHOSEN("programs", "lmp*"), "1\n2\n");
    assert_string_equal(CHOSEN("programs", "gmx,?"), "2\n3\n");
    assert_string_equal(CHOSEN("accounts", "physics"), "");
    assert_string_equal(CHOSEN("clusters", "other"), "");
}

TEST(mistakes_in_lists_are_refused)
{
    static const char *const bad[][2] = {{"nodes", "n[1-99999999999]"},
                                         {"states", "CD,DONE"},
                                         {"uids", "no such user"},
                                         {"accounts", ","}};
    struct selection selection;
    struct error error;

    selection_init(&selection);
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(selection_add(&selection, bad[i][0], bad[i][1], &error));
    selection_clear(&selection);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_as_by_sacct),
        cmocka_unit_test(times_are_read_as_by_qacct),
        cmocka_unit_test(relative_times_depend_on_the_distance),
        cmocka_unit_test(host_lists_are_spelled_out),
        STORE_TEST(nodes_and_programs_are_known_without_slurm),
        cmocka_unit_test(mistakes_in_lists_are_refused),
    };

    setenv("TZ", ZONE, true);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
