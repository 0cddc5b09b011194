/* mpiacct-slurm: the collector's child that talks to slurmdbd. See channel.h. */
#include <poll.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "accounting/slurm/dbd.h"
#include "accounting/slurm/rounds.h"
#include "common/clock.h"
#include "common/text.h"

enum {
    REST_MS = 200, /* between rounds, so that a stream of records makes batches */
    RETRY_MS = 3000,
    WATCH_MS = 15000,
    /* libslurm waits a quarter of an hour for a slurmdbd that hangs. */
    WATCHDOG_SECONDS = 180,
};

/* Times of monotonic_ms(). */
struct schedule {
    int64_t look; /* in the store for due jobs */
    int64_t rest_until;
    int64_t watch;
};

static int64_t monotonic_ms(void)
{
    return (int64_t)(monotonic_ns() / NS_PER_MS);
}

static void warn(const struct error *problem)
{
    fprintf(stderr, "%s\n", problem->text);
}

static void answer_rights(const char *cluster)
{
    static struct rights rights;
    struct error error;

    rights = (struct rights){0};
    if (recv(CHANNEL_RIGHTS_FD, &rights.uid, sizeof rights.uid, 0) != sizeof rights.uid)
        exit(EXIT_SUCCESS); /* the collector is gone */
    struct dbd *const dbd = dbd_create(cluster, &error);
    if (!dbd || !dbd_get_privacy(dbd, &rights, &error) || !dbd_get_rights(dbd, &rights, &error))
        warn(&error);
    send(CHANNEL_RIGHTS_FD, &rights,
         offsetof(struct rights, accounts) + strlen(rights.accounts) + 1,
         MSG_DONTWAIT | MSG_NOSIGNAL);
    dbd_destroy(dbd);
}

static bool work(const struct follower *follower, struct schedule *schedule, struct error *error)
{
    const int64_t start = monotonic_ms();
    int64_t due;

    if (start >= schedule->watch) {
        if (!round_watch(follower, error))
            return false;
        schedule->watch = start + WATCH_MS;
    }
    if (!round_ask(follower, error) ||
        !store_next_due(follower->store, follower->cluster, &due, error))
        return false;
    const int64_t wait = due == ASK_NEVER ? WATCH_MS : MIN(due - ask_clock(), WATCH_MS);
    schedule->look = MIN(monotonic_ms() + wait, schedule->watch);
    schedule->rest_until = monotonic_ms() + REST_MS;
    return true;
}

/* Waits for the next work, and answers the collector meanwhile. */
static void wait_for_work(const char *cluster, struct schedule *schedule)
{
    for (;;) {
        const int64_t now = monotonic_ms();
        const int64_t wait = MAX(schedule->look, schedule->rest_until) - now;
        struct pollfd channels[] = {
            {.fd = CHANNEL_RIGHTS_FD, .events = POLLIN},
            {.fd = schedule->look > now ? CHANNEL_WAKE_FD : -1, .events = POLLIN},
        };
        eventfd_t wakes;

        alarm(WATCHDOG_SECONDS);
        poll(channels, G_N_ELEMENTS(channels), (int)MAX(wait, 0));
        if (channels[0].revents)
            answer_rights(cluster);
        if (channels[1].revents && eventfd_read(CHANNEL_WAKE_FD, &wakes) == 0)
            schedule->look = now;
        if (wait <= 0)
            return;
    }
}

int main(int argc, char **argv)
{
    struct schedule schedule = {0};
    struct error error;
    uint64_t field;

    if (argc != 4 || !text_to_number(argv[3], SUMMARY_NONE, &field)) {
        fputs("mpiacct-slurm is a part of mpiacctd; run that instead\n", stderr);
        return EXIT_FAILURE;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(WATCHDOG_SECONDS);
    const struct follower follower = {store_create(argv[1], STORE_FOLLOW, &error), argv[2],
                                      (enum summary_field)field, warn};
    if (!follower.store) {
        warn(&error);
        return EXIT_FAILURE;
    }
    slurm_init(NULL);
    for (;;) {
        wait_for_work(follower.cluster, &schedule);
        if (!work(&follower, &schedule, &error)) {
            warn(&error);
            schedule.rest_until = monotonic_ms() + RETRY_MS;
        }
    }
}
