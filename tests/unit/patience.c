/* Neither side of a step's socket gives up too early, or keeps on for ever. */
#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "accounting/node/process.h"
#include "common/notice.h"
#include "tests/unit/ledgers.h"

static int receiver;

static void make_room(int number)
{
    struct notice notice;

    (void)number;
    recv(receiver, &notice, sizeof notice, MSG_DONTWAIT);
}

TEST(a_notice_that_a_signal_interrupts_is_sent_again)
{
    char directory[] = "/tmp/mpiacct-test-XXXXXX";
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct notice notice = {0};

    assert_non_null(mkdtemp(directory));
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", directory);
    receiver = socket(AF_UNIX, SOCK_DGRAM, 0);
    assert_int_equal(bind(receiver, (struct sockaddr *)&address, sizeof address), 0);
    for (bool full = false; !full;) {
        const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
        full = sendto(sender, &notice, sizeof notice, 0, (struct sockaddr *)&address,
                      sizeof address) < 0;
        close(sender);
    }

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = make_room}, NULL);
    ualarm(50000, 0);
    notice_send(address.sun_path, &(struct notice){.task = 7}, -1);
    while (recv(receiver, &notice, sizeof notice, MSG_DONTWAIT) > 0)
        continue;
    assert_int_equal(notice.task, 7);
    close(receiver);
    unlink(address.sun_path);
    rmdir(directory);
}

/* Reading all of them would take minutes. */
TEST(a_look_at_very_many_full_ledgers_is_given_up)
{
    enum { COUNT = 50000 };
    static struct ledger ledger;
    struct process *const all = calloc(COUNT, sizeof *all);
    struct processes processes = LIST_HEAD_INITIALIZER(processes);
    struct roster *const roster = roster_create(1, false);
    struct metrics totals = {0};
    const int fd = memfd_create("ledger", 0);

    ledger_begin(&ledger, 0, 1);
    while (ledger.header.used < LEDGER_MAX_ENTRIES)
        ledger_add_cell(&ledger, "MPI_Send", CELL(.calls = 1, .sent = 1, .function = 1));
    assert_int_equal(write(fd, &ledger, sizeof ledger), sizeof ledger);
    for (int i = 0; i < COUNT; i++) {
        all[i] = (struct process){.ledger = fd, .end = 20 * NS_PER_S};
        LIST_INSERT_HEAD(&processes, &all[i], link);
    }

    assert_false(processes_add_up(&processes, &totals));
    assert_true(totals.value[METRIC_SENT] >= LEDGER_MAX_ENTRIES);
    assert_null(processes_snapshot(&processes, roster));
    roster_destroy(roster);
    free(all);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_notice_that_a_signal_interrupts_is_sent_again),
        cmocka_unit_test(a_look_at_very_many_full_ledgers_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
