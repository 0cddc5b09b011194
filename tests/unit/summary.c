/* The summary that goes into slurmdbd. */
#include "accounting/slurm/summary.h"

#include <glib.h>
#include <string.h>

#include "tests/unit/unit.h"

TEST(what_is_not_known_is_null)
{
    struct totals totals = {.tally[TALLY_RANKS] = 2, .tally[TALLY_RANKS_MISSING] = 1};

    metrics_set(&totals.metrics, METRIC_WINDOW, 6000000);
    metrics_set(&totals.metrics, METRIC_MPI_TIME, 1500000);
    metrics_set(&totals.metrics, METRIC_SENT, 0);
    g_autofree char *summary = summary_create(&totals);
    assert_string_equal(summary, "{\"mpiacct\":1,\"ranks\":2,\"cpu_s\":null,\"mpi_s\":1.500,"
                                 "\"mpi_pct\":25.0,\"sent\":0,\"received\":null,\"balance\":null,"
                                 "\"partial\":true}");
}

TEST(the_greatest_values_fit_200_columns)
{
    struct totals totals = {0};

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        metrics_set(&totals.metrics, metric, METRIC_MAX);
    totals.tally[TALLY_RANKS] = METRIC_MAX;
    totals.tally[TALLY_RUN_WEIGHT] = totals.tally[TALLY_LOAD_BALANCE] = METRIC_MAX;
    g_autofree char *summary = summary_create(&totals);
    assert_in_range(strlen(summary), 0, 200);
    assert_true(summary_may_replace(summary));
}

TEST(only_our_own_text_is_replaced)
{
    g_autofree char *ours = summary_create(&(struct totals){0});
    g_autofree char *extended = g_strconcat(ours, "\n", NULL);
    g_autofree char *prefixed = g_strconcat("note ", ours, NULL);

    assert_true(summary_may_replace(NULL));
    assert_true(summary_may_replace(""));
    assert_true(summary_may_replace(ours));
    assert_false(summary_may_replace(extended));
    assert_false(summary_may_replace(prefixed));
    assert_false(summary_may_replace("{\"mpiacct\":1,\"theirs\":2}"));
    assert_false(summary_may_replace("stage-out failed \xff"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_known_is_null),
        cmocka_unit_test(the_greatest_values_fit_200_columns),
        cmocka_unit_test(only_our_own_text_is_replaced),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
