#include "common/metrics.h"

_Static_assert(METRIC_COUNT <= 64, "metrics.known has one bit for each metric");

const struct metric_info metric_info[METRIC_COUNT] = {
#define X(id, key, field, unit, fold, help) {#key, field, UNIT_##unit, FOLD_##fold, help},
    METRICS(X)
#undef X
};

uint64_t metric_sum(uint64_t a, uint64_t b)
{
    return a > METRIC_MAX || b > METRIC_MAX - a ? METRIC_MAX : a + b;
}

bool metrics_has(const struct metrics *metrics, enum metric metric)
{
    return metrics->known >> metric & 1;
}

void metrics_set(struct metrics *metrics, enum metric metric, uint64_t value)
{
    metrics->known |= UINT64_C(1) << metric;
    metrics->value[metric] = metric_sum(value, 0);
}

void metrics_add(struct metrics *metrics, enum metric metric, uint64_t value)
{
    const uint64_t old = metrics->value[metric];

    if (metric_info[metric].fold == FOLD_SUM)
        metrics_set(metrics, metric, metric_sum(old, value));
    else
        metrics_set(metrics, metric, value > old ? value : old);
}

void metrics_fold(struct metrics *total, const struct metrics *part)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metrics_has(part, metric))
            metrics_add(total, metric, part->value[metric]);
}
