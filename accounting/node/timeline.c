#include "accounting/node/timeline.h"

#include <string.h>

#include "common/clock.h"

/* A moment this soon after the last replaces it: a rate over less would be noise. */
#define LEAST_STEP_US (US_PER_S / 2)

static const enum metric series[TIMELINE_SERIES - 1] = {
    METRIC_SENT, METRIC_RECEIVED, METRIC_MESSAGES, METRIC_MPI_TIME, METRIC_WINDOW};

static void move(struct timeline *timeline, size_t to, size_t from)
{
    memmove(timeline->moments[to], timeline->moments[from], sizeof *timeline->moments);
}

static void make_room(struct timeline *timeline, uint64_t time_us)
{
    const size_t count = timeline->count;

    if (count >= 1 && elapsed(timeline->moments[count - 1][0], time_us) < LEAST_STEP_US) {
        timeline->count--;
    } else if (count >= 3 && elapsed(timeline->moments[count - 3][0],
                                     timeline->moments[count - 2][0]) < timeline->spacing) {
        move(timeline, count - 2, count - 1);
        timeline->count--;
    } else if (count == TIMELINE_MOMENTS) {
        timeline->count /= 2;
        for (size_t i = 0; i < timeline->count; i++)
            move(timeline, i, 2 * i + 1);
        timeline->spacing = time_us / timeline->count;
    }
}

void timeline_add(struct timeline *timeline, uint64_t time_us, const struct metrics *totals)
{
    make_room(timeline, time_us);
    uint64_t *const moment = timeline->moments[timeline->count++];
    moment[0] = time_us;
    for (size_t i = 1; i < TIMELINE_SERIES; i++)
        moment[i] = totals->value[series[i - 1]];
}

void timeline_to_message(const struct timeline *timeline, struct timeline_message *out)
{
    Record__Timeline *const message = &out->message;

    /* An estimate of time can go back a little. Such a step counts as none. */
    for (size_t i = 0; i < TIMELINE_SERIES; i++) {
        uint64_t reached = 0;
        for (size_t m = 0; m < timeline->count; m++)
            reached += out->differences[i][m] = elapsed(reached, timeline->moments[m][i]);
    }
    record__timeline__init(message);
    message->n_time_us = message->n_sent = message->n_received = message->n_messages =
        message->n_mpi_time_us = message->n_rank_time_us = timeline->count;
    message->time_us = out->differences[0];
    message->sent = out->differences[1];
    message->received = out->differences[2];
    message->messages = out->differences[3];
    message->mpi_time_us = out->differences[4];
    message->rank_time_us = out->differences[5];
}
