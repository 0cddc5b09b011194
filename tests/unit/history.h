/* A seeded history of made-up jobs, whose records and details reach the scratch store late,
 * repeatedly and out of order. */
#ifndef MPIACCT_TESTS_HISTORY_H
#define MPIACCT_TESTS_HISTORY_H

#include <glib.h>

#include "accounting/report/sum.h"

struct history;

/* All its jobs run within period. */
struct history *history_create(uint64_t seed, unsigned jobs, struct span period);
void history_destroy(struct history *history);

/* Lets this share of what is still to come arrive. Jobs are booked now and then on the way. */
void history_play(struct history *history, double share);

/* Sends every record once more. */
void history_repeat(const struct history *history);

#endif
