/* What runs inside slurmstepd, while memory is short. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "accounting/node/compose.h"
#include "accounting/node/gather.h"
#include "accounting/wire/link.h"
#include "pmpi/courier.h"
#include "tests/unit/failing.h"
#include "tests/unit/ledgers.h"

static struct ledger published;
static int handed_over;
static char socket_path[64];

static void make_rank(struct ledger *ledger, uint32_t rank)
{
    ledger_begin(ledger, rank, 2);
    ledger_add_cell(ledger, "MPI_Send", CELL(.calls = 1, .sent = 100, .messages = 1));
    ledger->entries[ledger->header.used++] =
        (struct ledger_entry){.peers = {{100, 1, 1 - rank}}, .kind = ENTRY_PEERS};
    ledger->entries[ledger->header.used++] = (struct ledger_entry){
        .region = {.entries = 1, .parent = UINT32_MAX, .name = "solve"}, .kind = ENTRY_REGION};
}

/* Its figures are those of its ranks, and it owns up to what it lacks. */
static void check(const ProtobufCBinaryData *packed, bool failed)
{
    Record__Node *record;
    struct error error;
    uint64_t ranks = 0;
    bool noted = false;

    if (!packed->data) {
        assert_true(failed);
        return;
    }
    assert_true(record_unpack(packed->data, packed->len, &record, &error));
    for (size_t i = 0; i < record->n_ranks; i++) {
        ranks += record->ranks[i]->has_run != 0;
        noted |= record->ranks[i]->note != NULL;
    }
    const struct metrics totals = record_get_metrics(record->totals);
    assert_int_equal(ranks + record->refused, 2);
    assert_int_equal(totals.value[METRIC_SENT], 100 * ranks);
    assert_int_equal(record->calls[0]->sent, 100 * ranks);
    assert_true(noted || record->regions[0]->ranks == ranks);
    assert_true(!metrics_has(&totals, METRIC_SENT_ON_NODE) ||
                totals.value[METRIC_SENT_ON_NODE] + totals.value[METRIC_SENT_OFF_NODE] ==
                    100 * ranks);
    assert_true(failed || (ranks == 2 && !noted));
    record_destroy(record);
    free(packed->data);
}

/* One rank comes through PMIx and one by its ledger, with a snapshot before the end. */
static void run_step(void)
{
    const Record__Node step = {PROTOBUF_C_MESSAGE_INIT(&record__node__descriptor), .node = "n1",
                               .command = "solver"};
    ProtobufCBinaryData packed[2] = {0};
    struct error error;
    struct roster *const roster = roster_create(2, true);
    struct gather *const gather = roster ? gather_create(roster, &error) : NULL;

    if (gather && gather_listen(gather, socket_path, getuid(), &error)) {
        courier_send(&(struct notice){0}, handed_over);
        gather_task_ended(gather, 1, &(struct metrics){0}, &published,
                          ledger_size(&published.header));
        struct roster *const snapshot = gather_snapshot(gather);
        if (snapshot)
            compose_record(&step, snapshot, &packed[0], &error);
        roster_destroy(snapshot);
        gather_sweep(gather);
        compose_record(&step, roster, &packed[1], &error);
    }
    gather_destroy(gather);
    roster_destroy(roster);
    const bool failed = failing_stop();
    check(&packed[0], failed);
    check(&packed[1], failed);
}

TEST(a_step_gives_a_true_record_or_none)
{
    static struct ledger ledger;

    snprintf(socket_path, sizeof socket_path, "/tmp/mpiacct-test-%d", (int)getpid());
    setenv(RUN_SOCKET_VARIABLE, socket_path, 1);
    make_rank(&ledger, 0);
    make_rank(&published, 1);
    handed_over = memfd_create("ledger", MFD_ALLOW_SEALING);
    assert_int_equal(write(handed_over, &ledger, sizeof ledger), sizeof ledger);
    assert_int_equal(fcntl(handed_over, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW), 0);
    assert_true(failing_each_call(run_step) >= 50);
}

static void load_config(void)
{
    struct config config;
    struct error error;
    const bool loaded = config_load(&config, "/dev/null", &error);

    config_add_slurm(&config);
    struct link *const link = loaded ? link_create(&config, &error) : NULL;
    assert_true(failing_stop() || link);
    assert_true(!loaded || (config.spool_dir && config.run_dir && config.collector_user));
    link_destroy(link);
    config_clear(&config);
}

TEST(the_configuration_is_whole_or_fails)
{
    assert_true(failing_each_call(load_config) >= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_gives_a_true_record_or_none),
        cmocka_unit_test(the_configuration_is_whole_or_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
