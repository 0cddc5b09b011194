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

/* A process hands the ledger over, and ends. */
static void run_rank(int seals)
{
    const pid_t pid = fork();

    if (pid == 0) {
        const int fd = memfd_create("ledger", MFD_ALLOW_SEALING);
        if (write(fd, &ledger, ledger_size(&ledger.header)) > 0 &&
            ftruncate(fd, sizeof ledger) == 0 && fcntl(fd, F_ADD_SEALS, seals) == 0)
            courier_send(&(struct notice){0}, fd);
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

int main(void)
{
#define GATHER_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        GATHER_TEST(a_rank_that_comes_by_both_routes_counts_once),
        GATHER_TEST(the_ledger_serves_where_pmix_gives_nothing),
        GATHER_TEST(calls_after_the_copy_was_published_are_not_lost),
        GATHER_TEST(runs_in_turn_under_one_name_are_told_apart),
        GATHER_TEST(a_ledger_that_could_change_size_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
