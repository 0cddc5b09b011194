#include "accounting/node/interfaces.h"

#include <string.h>

_Static_assert(METRIC_NET_PACKETS_IN - METRIC_NET_SENT == NET_PACKETS_IN &&
                   METRIC_JOB_NET_PACKETS_IN - METRIC_JOB_NET_SENT == NET_PACKETS_IN,
               "the metrics are in the counters' order");

static bool read_and_claim(struct interfaces *interfaces)
{
    struct network *const network = &interfaces->network;
    uint64_t own[NET_COUNTERS];

    memcpy(own, network->moved, sizeof own);
    if (!network_read(network, interfaces->sysfs, &interfaces->problem))
        return false;
    for (int c = 0; c < NET_COUNTERS; c++)
        own[c] = network->moved[c] - own[c];
    board_claim(&interfaces->board, network, interfaces->started ? own : NULL, interfaces->claimed);
    interfaces->started = true;
    return true;
}

void interfaces_read(struct interfaces *interfaces, struct metrics *metrics)
{
    *metrics = (struct metrics){0};
    if (*interfaces->problem.text)
        return;
    board_hold(&interfaces->board);
    const bool ok = read_and_claim(interfaces);
    board_release(&interfaces->board);
    if (!ok)
        return;

    for (int c = 0; c < NET_COUNTERS; c++) {
        metrics_set(metrics, (enum metric)(METRIC_NET_SENT + c), interfaces->network.moved[c]);
        metrics_set(metrics, (enum metric)(METRIC_JOB_NET_SENT + c), interfaces->claimed[c]);
    }
    interfaces->shared |= board_is_shared(&interfaces->board);
    if (interfaces->board.fd >= 0)
        metrics_set(metrics, METRIC_NET_SHARED, interfaces->shared);
}
