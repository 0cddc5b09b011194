#include "tests/unit/unit.h"

#include "accounting/node/reading.h"
#include "tests/unit/ledgers.h"

static struct ledger ledger;
static struct reading reading;
static struct error error;

static bool parse(uint64_t end)
{
    reading_clear(&reading);
    return reading_parse(&reading, &ledger, ledger_size(&ledger.header), end, &error);
}

#define assert_metric(name, expected) \
    assert_int_equal(reading.metrics.value[METRIC_##name], expected)

TEST(bytes_go_to_the_metric_of_their_kind)
{
    ledger_begin(&ledger, 0, 1);
    ledger_add_thread(&ledger, 4 * NS_PER_S);
    ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 2, .sent = 100, .messages = 2));
    ledger_add_cell(
        &ledger, "MPI_Bcast",
        CELL(.calls = 1, .sent = 20, .received = 3, .function_kind = FUNCTION_COLLECTIVE));
    ledger_add_cell(
        &ledger, "MPI_File_write",
        CELL(.calls = 1, .sent = 5000, .measured_ns = NS_PER_S, .function_kind = FUNCTION_FILE));
    assert_true(parse(99 * NS_PER_S));
    assert_metric(CALLS, 4);
    assert_metric(SENT, 120);
    assert_metric(SENT_COLLECTIVE, 20);
    assert_metric(RECEIVED, 3);
    assert_metric(MESSAGES, 2);
    assert_metric(FILE_WRITTEN, 5000);
    assert_metric(MPIIO_TIME, US_PER_S);
    assert_metric(MPI_TIME, 4 * US_PER_S);
    assert_metric(WINDOW, 10 * US_PER_S);
    assert_metric(FINALIZE_TIME, 3 * US_PER_S);
    assert_false(metrics_has(&reading.metrics, METRIC_USER_CPU));
}

TEST(the_call_that_a_rank_died_in_counts_to_its_death)
{
    ledger_begin(&ledger, 0, 1);
    ledger.header.state = LEDGER_RUNNING;
    struct ledger_thread *const thread = ledger_add_thread(&ledger, NS_PER_S);
    thread->open_call = 9;
    thread->counted_until = 5 * NS_PER_S;
    ledger_add_cell(&ledger, "MPI_Recv", CELL(.function = 9));
    assert_true(parse(8 * NS_PER_S));
    assert_string_equal(reading.last_call, "MPI_Recv");
    assert_metric(MPI_TIME, 4 * US_PER_S);
    assert_metric(WINDOW, 6 * US_PER_S);
    assert_metric(CALLS, 1);
    assert_false(metrics_has(&reading.metrics, METRIC_FINALIZE_TIME));
}

TEST(threads_add_up_unless_they_overlap)
{
    ledger_begin(&ledger, 0, 1);
    ledger_add_thread(&ledger, 2 * NS_PER_S);
    struct ledger_thread *const reused = ledger_add_thread(&ledger, NS_PER_S);
    reused->earlier_ns = 5 * NS_PER_S;
    reused->earlier_busiest_ns = 3 * NS_PER_S;
    assert_true(parse(0));
    assert_metric(MPI_TIME, 8 * US_PER_S);
    ledger.header.concurrent = true;
    assert_true(parse(0));
    assert_metric(MPI_TIME, 3 * US_PER_S);
}

TEST(a_receive_that_moved_in_another_thread_is_one_call)
{
    ledger_begin(&ledger, 0, 1);
    ledger_add_cell(&ledger, "MPI_Irecv", CELL(.calls = 1, .measured_ns = 70, .size_class = 20));
    ledger_add_cell(&ledger, "MPI_Irecv", CELL(.calls = UINT64_MAX, .size_class = 20));
    ledger_add_cell(&ledger, "MPI_Irecv", CELL(.calls = 1, .received = 8, .size_class = 4));
    assert_true(parse(0));
    assert_int_equal(reading.calls.count, 1);
    assert_int_equal(reading.calls.rows->call.size_class, 4);
    assert_int_equal(reading.calls.rows->call.calls, 1);
    assert_int_equal(reading.calls.rows->call.time_ns, 70);
}

TEST(estimated_times_add_up_to_the_threads_time)
{
    ledger_begin(&ledger, 0, 1);
    ledger_add_thread(&ledger, 1000);
    ledger_add_cell(&ledger, "MPI_A", CELL(.calls = 9, .measured_ns = 100, .estimated_ns = 10));
    ledger_add_cell(&ledger, "MPI_B", CELL(.calls = 9, .measured_ns = 100, .estimated_ns = 30));
    assert_true(parse(0));
    assert_int_equal(reading.calls.rows[0].call.time_ns, 300);
    assert_int_equal(reading.calls.rows[1].call.time_ns, 700);
    assert_true(reading.calls.rows[0].call.sampled);
}

TEST(a_name_that_is_no_function_s_is_refused)
{
    ledger_begin(&ledger, 0, 1);
    ledger_add_cell(&ledger, "\033[2J", CELL(.calls = 1));
    assert_false(parse(0));
    assert_string_equal(error.text, "entry 0 of the ledger is malformed");
}

TEST(a_damaged_ledger_is_refused_or_gives_bounded_numbers)
{
    uint64_t seed = 1;
    unsigned accepted = 0;

    for (int round = 0; round < 20000; round++) {
        ledger_begin(&ledger, 0, 1);
        ledger_add_thread(&ledger, NS_PER_S)->open_call = 1;
        ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 1, .function = 1, .estimated_ns = 1));
        ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 1, .function = 1));
        const size_t size = ledger_size(&ledger.header);
        for (int i = 0; i < 12; i++)
            ((uint8_t *)&ledger)[random_below(&seed, size)] = (uint8_t)random_below(&seed, 256);
        reading_clear(&reading);
        const bool ok = reading_parse(&reading, &ledger, size - random_below(&seed, 2) * 200,
                                      random_below(&seed, UINT64_MAX), &error);
        ledger.header.used = 3;
        accepted += ok;
        for (enum metric metric = 0; ok && metric < METRIC_COUNT; metric++)
            assert_true(reading.metrics.value[metric] <= METRIC_MAX);
        assert_true(!ok ||
                    reading.metrics.value[METRIC_MPI_TIME] <= reading.metrics.value[METRIC_WINDOW]);
    }
    assert_in_range(accepted, 1000, 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_go_to_the_metric_of_their_kind),
        cmocka_unit_test(the_call_that_a_rank_died_in_counts_to_its_death),
        cmocka_unit_test(threads_add_up_unless_they_overlap),
        cmocka_unit_test(a_receive_that_moved_in_another_thread_is_one_call),
        cmocka_unit_test(estimated_times_add_up_to_the_threads_time),
        cmocka_unit_test(a_name_that_is_no_function_s_is_refused),
        cmocka_unit_test(a_damaged_ledger_is_refused_or_gives_bounded_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
