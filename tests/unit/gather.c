/* From ledgers to a node's record, with real processes on a real socket. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accounting/node/compose.h"
#include "accounting/node/gather.h"
#include "pmpi/courier.h"
#include "tests/unit/ledgers.h"

static struct ledger ledger;
static struct roster *roster;
static struct gather *gather;
static Record__Node *record;
static struct error error;

static int set_up(void **state)
{
    char path[64];

    (void)state;
    snprintf(path, sizeof path, "/tmp/mpiacct-test-%d", (int)getpid());
    roster = roster_create(1, false);
    gather = gather_create(roster, &error);
    return setenv(RUN_SOCKET_VARIABLE, path, 1) || !gather_listen(gather, path, getuid(), &error);
}

static int tear_down(void **state)
{
    (void)state;
    record_destroy(record);
    record = NULL;
    gather_destroy(gather);
    roster_destroy(roster);
    return 0;
}

static void make_rank(uint32_t rank, uint32_t size, uint64_t sent)
{
    ledger_begin(&ledger, rank, size);
    ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 1, .sent = sent));
}

static void hand_over(int seals)
{
    const int fd = memfd_create("ledger", MFD_ALLOW_SEALING);

    if (write(fd, &ledger, ledger_size(&ledger.header)) > 0 && ftruncate(fd, sizeof ledger) == 0 &&
        fcntl(fd, F_ADD_SEALS, seals) == 0)
        courier_send(&(struct notice){0}, fd);
    close(fd);
}

/* A process hands the ledger over, and ends. */
static void run_rank(int seals)
{
    const pid_t pid = fork();

    if (pid == 0) {
        hand_over(seals);
        _exit(0);
    }
    waitpid(pid, NULL, 0);
    gather_serve(gather);
}

#define SEALED (F_SEAL_SHRINK | F_SEAL_GROW)

static void end_task(bool published)
{
    Record__Node step = RECORD__NODE__INIT;
    ProtobufCBinaryData packed;

    step.node = step.command = "x";
    roster->tasks->pid = 1;
    gather_task_ended(gather, 0, &(struct metrics){0}, published ? &ledger : NULL,
                      ledger_size(&ledger.header));
    gather_sweep(gather);
    assert_true(compose_record(&step, roster, &packed, &error));
    assert_true(record_unpack(packed.data, packed.len, &record, &error));
    free(packed.data);
}

static uint64_t total(enum metric metric)
{
    return record_get_metrics(record->totals).value[metric];
}

TEST(a_rank_that_comes_by_both_routes_counts_once)
{
    make_rank(0, 1, 100);
    ledger.header.published = true;
    run_rank(SEALED);
    end_task(true);
    assert_int_equal(record->n_ranks, 1);
    assert_int_equal(record->ranks[0]->source, RECORD__SOURCE__PMIX);
    assert_int_equal(total(METRIC_SENT), 100);
}

TEST(the_ledger_serves_where_pmix_gives_nothing)
{
    make_rank(0, 1, 100);
    ledger.header.published = true;
    run_rank(SEALED);
    end_task(false);
    assert_int_equal(record->ranks[0]->source, RECORD__SOURCE__LEDGER);
    assert_int_equal(total(METRIC_SENT), 100);
}

TEST(calls_after_the_copy_was_published_are_not_lost)
{
    make_rank(0, 1, 100);
    ledger.header.published = true;
    ledger_add_cell(&ledger, "MPI_Bsend", CELL(.calls = 1, .sent = 11));
    run_rank(SEALED);
    ledger.header.used--;
    end_task(true);
    assert_int_equal(record->ranks[0]->source, RECORD__SOURCE__LEDGER);
    assert_int_equal(total(METRIC_SENT), 111);
}

TEST(runs_in_turn_under_one_name_are_told_apart)
{
    for (uint32_t i = 0; i < 6; i++) {
        make_rank(i % 2, 4, 10);
        run_rank(SEALED);
    }
    end_task(false);
    assert_int_equal(record->n_runs, 3);
    assert_int_equal(record->n_ranks, 6);
    assert_int_equal(record->n_calls, 1);
    assert_int_equal(record->calls[0]->sent, 60);
}

TEST(a_ledger_that_could_change_size_is_refused)
{
    make_rank(0, 1, 100);
    run_rank(F_SEAL_GROW);
    end_task(false);
    assert_int_equal(record->refused, 1);
    assert_int_equal(record->n_runs, 0);
    assert_non_null(record->ranks[0]->note);
}

TEST(a_snapshot_has_the_running_ranks_and_changes_nothing)
{
    make_rank(0, 2, 100);
    run_rank(SEALED);
    make_rank(1, 2, 11);
    ledger.header.state = LEDGER_RUNNING;
    hand_over(SEALED);
    gather_serve(gather);

    struct roster *const snapshot = gather_snapshot(gather);
    assert_int_equal(snapshot->rank_count, 2);
    assert_int_equal(snapshot->ranks[1].source, RECORD__SOURCE__SNAPSHOT);
    assert_int_equal(snapshot->calls.rows->call.sent, 111);
    roster_destroy(snapshot);
    end_task(false);
    assert_int_equal(total(METRIC_SENT), 111);
    assert_int_equal(record->timeline->sent[record->timeline->n_sent - 1], 111);
}

TEST(a_week_s_timeline_is_short_and_even_and_ends_with_the_last_minute)
{
    static struct timeline timeline;
    static struct timeline_message out;
    const uint64_t minute = 60 * US_PER_S;
    const uint64_t minutes = UINT64_C(7) * 24 * 60;
    struct metrics totals = {0};
    uint64_t sent = 0;

    for (uint64_t i = 1; i <= minutes; i++) {
        metrics_add(&totals, METRIC_SENT, 5);
        timeline_add(&timeline, i * minute, &totals);
    }
    timeline_to_message(&timeline, &out);
    assert_in_range(out.message.n_sent, 100, 256);
    for (size_t i = 0; i < out.message.n_sent; i++) {
        assert_in_range(out.message.time_us[i], minute, minutes * minute / 50);
        sent += out.message.sent[i];
    }
    assert_int_equal(sent, 5 * minutes);
    assert_int_equal(out.message.time_us[out.message.n_sent - 1], minute);
}

TEST(a_roster_keeps_only_so_many_ranks_and_rows)
{
    enum { ROWS = 16, RANKS = ROSTER_MAX_RANKS + 5 };
    struct roster *const full = roster_create(1, true);
    struct reading reading;

    ledger_begin(&ledger, 0, 1);
    for (uint32_t i = 0; i < ROWS; i++) {
        ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 1, .size_class = (uint8_t)i));
        ledger.entries[ledger.header.used++] =
            (struct ledger_entry){.peers = {{1, 1, i}}, .kind = ENTRY_PEERS};
    }
    assert_true(reading_parse(&reading, &ledger, ledger_size(&ledger.header), 0, &error));
    for (int i = 0; i < RANKS; i++)
        roster_add(full, &reading, full->tasks, 0, RECORD__SOURCE__LEDGER);
    assert_int_equal(full->rank_count, ROSTER_MAX_RANKS);
    assert_int_equal(full->refused, 5);
    assert_int_equal(full->detail_rows, 1 << 18);
    assert_int_equal(full->peer_rows, 1 << 20);
    reading_clear(&reading);
    roster_destroy(full);
}

int main(void)
{
#define GATHER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        GATHER_TEST(a_rank_that_comes_by_both_routes_counts_once),
        GATHER_TEST(the_ledger_serves_where_pmix_gives_nothing),
        GATHER_TEST(calls_after_the_copy_was_published_are_not_lost),
        GATHER_TEST(runs_in_turn_under_one_name_are_told_apart),
        GATHER_TEST(a_snapshot_has_the_running_ranks_and_changes_nothing),
        cmocka_unit_test(a_week_s_timeline_is_short_and_even_and_ends_with_the_last_minute),
        GATHER_TEST(a_ledger_that_could_change_size_is_refused),
        cmocka_unit_test(a_roster_keeps_only_so_many_ranks_and_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
