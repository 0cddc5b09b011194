/* The nodes' timelines, added up over equal slices of a job's time. */
#ifndef MPIACCT_DIAGNOSIS_TRAFFIC_H
#define MPIACCT_DIAGNOSIS_TRAFFIC_H

#include "accounting/model/totals.h"

enum { TRAFFIC_SLICES = 120 };

enum flow { FLOW_SENT, FLOW_RECEIVED, FLOW_MESSAGES, FLOW_MPI_TIME, FLOW_RANK_TIME, FLOW_COUNT };

/* Times are microseconds. */
struct traffic {
    uint64_t start; /* since 1970 */
    double slice_time;
    double slices[FLOW_COUNT][TRAFFIC_SLICES];
    double rates[FLOW_COUNT]; /* a second, between the last two moments of the running nodes */
    size_t most_moments;      /* of any one node: with 1, the slices only show a mean */
};

void traffic_init(struct traffic *traffic, const struct totals *totals);

/* What flowed between two moments is spread evenly. A record with no timeline has one moment. */
void traffic_add(struct traffic *traffic, const Record__Node *record);

/* The flows of a whole job or record. */
void traffic_sums(const struct metrics *metrics, double sums[FLOW_COUNT]);

double traffic_mpi_share(double mpi_time, double rank_time);

#endif
