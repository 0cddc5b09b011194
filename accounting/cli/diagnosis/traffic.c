#include "accounting/cli/diagnosis/traffic.h"

#include <glib.h>

#include "accounting/cli/diagnosis/phrase.h"
#include "common/clock.h"

static const enum metric flow_metrics[FLOW_COUNT] = {
    [FLOW_SENT] = METRIC_SENT,         [FLOW_RECEIVED] = METRIC_RECEIVED,
    [FLOW_MESSAGES] = METRIC_MESSAGES, [FLOW_MPI_TIME] = METRIC_MPI_TIME,
    [FLOW_RANK_TIME] = METRIC_WINDOW,
};

/* The time from one moment of a node to the next. */
struct span {
    uint64_t start; /* since the traffic's */
    uint64_t length;
    double flow[FLOW_COUNT];
};

void traffic_init(struct traffic *traffic, const struct totals *totals)
{
    const uint64_t start = totals->tally[TALLY_FIRST_US];
    const uint64_t length = elapsed(start, totals->tally[TALLY_LAST_US]);

    *traffic = (struct traffic){start, .slice_time = ratio(MAX(length, 1), TRAFFIC_SLICES)};
}

static void spread(struct traffic *traffic, const struct span *span)
{
    const double width = MIN((double)MAX(span->length, 1) / traffic->slice_time, TRAFFIC_SLICES);
    /* A snapshot that came while we were reading can end after the totals do. */
    const double start = MIN((double)span->start / traffic->slice_time, TRAFFIC_SLICES - width);
    const double end = start + width;

    for (int i = (int)start; i < TRAFFIC_SLICES && i < end; i++) {
        const double share = (MIN(end, i + 1) - MAX(start, i)) / width;
        for (enum flow flow = 0; flow < FLOW_COUNT; flow++)
            traffic->slices[flow][i] += share * span->flow[flow];
    }
}

#define AT(list) (index < timeline->n_##list ? (double)timeline->list[index] : 0)

static struct span span_at(const Record__Timeline *timeline, size_t index, uint64_t start)
{
    return (struct span){start,
                         timeline->time_us[index],
                         {[FLOW_SENT] = AT(sent),
                          [FLOW_RECEIVED] = AT(received),
                          [FLOW_MESSAGES] = AT(messages),
                          [FLOW_MPI_TIME] = AT(mpi_time_us),
                          [FLOW_RANK_TIME] = AT(rank_time_us)}};
}

void traffic_sums(const struct metrics *metrics, double sums[FLOW_COUNT])
{
    for (enum flow flow = 0; flow < FLOW_COUNT; flow++)
        sums[flow] = (double)metrics->value[flow_metrics[flow]];
}

double traffic_mpi_share(double mpi_time, double rank_time)
{
    return rank_time > 0 ? MIN(mpi_time / rank_time, 1) : 0;
}

static struct span whole_span(const Record__Node *record, uint64_t start)
{
    const struct metrics totals = record_get_metrics(record->totals);
    struct span span = {start, .length = elapsed(record->start_us, record->end_us)};

    traffic_sums(&totals, span.flow);
    return span;
}

void traffic_add(struct traffic *traffic, const Record__Node *record)
{
    const size_t moments = record->timeline ? record->timeline->n_time_us : 0;
    struct span span = {.start = elapsed(traffic->start, record->start_us)};

    for (size_t i = 0; i < MAX(moments, 1); i++) {
        const uint64_t start = metric_sum(span.start, span.length);
        span = moments > 0 ? span_at(record->timeline, i, start) : whole_span(record, start);
        spread(traffic, &span);
    }
    if (record->n_runs > 0)
        traffic->most_moments = MAX(traffic->most_moments, MAX(moments, 1));
    for (enum flow flow = 0; record->snapshot && flow < FLOW_COUNT; flow++)
        traffic->rates[flow] += span.flow[flow] * ratio(US_PER_S, span.length);
}
