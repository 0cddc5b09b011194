#include "common/record.h"

static bool check(const Record__Node *record, struct error *error)
{
    if (record->format != RECORD_FORMAT)
        return fail(error, "the record has format %u, and this version reads format %u",
                    record->format, RECORD_FORMAT);
    for (size_t i = 0; i < record->n_ranks; i++) {
        const Record__Rank *const rank = record->ranks[i];
        if (rank->program >= record->n_programs || (rank->has_run && rank->run >= record->n_runs))
            return fail(error, "the record's rank %u has no program or run", rank->rank);
        if (rank->peers && (rank->peers->n_sent != rank->peers->n_rank ||
                            rank->peers->n_messages != rank->peers->n_rank))
            return fail(error, "the record's rank %u has uneven lists of peers", rank->rank);
    }
    return true;
}

bool record_unpack(const uint8_t *data, size_t size, Record__Node **record, struct error *error)
{
    *record = NULL;
    if (size > RECORD_MAX_SIZE)
        return fail(error, "the record is larger than %u MiB", RECORD_MAX_SIZE >> 20);
    Record__Node *const unpacked = record__node__unpack(NULL, size, data);
    if (!unpacked)
        return fail(error, "the record is cut short or corrupt");
    if (!check(unpacked, error)) {
        record_destroy(unpacked);
        return false;
    }
    *record = unpacked;
    return true;
}

void record_destroy(Record__Node *record)
{
    record__node__free_unpacked(record, NULL);
}

struct metrics record_get_metrics(const Record__Values *values)
{
    struct metrics metrics = {0};

    for (enum metric metric = 0; metric < METRIC_COUNT && metric < values->n_value; metric++)
        if (values->known >> metric & 1)
            metrics_set(&metrics, metric, values->value[metric]);
    return metrics;
}

void record_set_metrics(Record__Values *values, struct metrics *metrics)
{
    record__values__init(values);
    values->known = metrics->known;
    values->value = metrics->value;
    values->n_value = METRIC_COUNT;
    while (values->n_value > 0 && metrics->value[values->n_value - 1] == 0 &&
           !metrics_has(metrics, (enum metric)(values->n_value - 1)))
        values->n_value--;
}

void record_fold_call(Record__Call *total, const Record__Call *part)
{
    total->calls = metric_sum(total->calls, part->calls);
    total->sent = metric_sum(total->sent, part->sent);
    total->received = metric_sum(total->received, part->received);
    total->messages = metric_sum(total->messages, part->messages);
    total->time_ns = metric_sum(total->time_ns, part->time_ns);
    if (part->has_least_ns && (!total->has_least_ns || part->least_ns < total->least_ns))
        total->least_ns = part->least_ns;
    if (part->greatest_ns > total->greatest_ns)
        total->greatest_ns = part->greatest_ns;
    total->has_least_ns = total->has_greatest_ns = total->has_least_ns || part->has_least_ns;
    total->internal_sent = metric_sum(total->internal_sent, part->internal_sent);
    total->internal_messages = metric_sum(total->internal_messages, part->internal_messages);
    total->has_internal_sent = total->has_internal_messages =
        total->has_internal_sent || part->has_internal_sent;
    total->has_sampled = total->sampled = total->sampled || part->sampled;
    total->has_file_io = total->file_io = total->file_io || part->file_io;
}

void record_fold_region(Record__Region *total, const Record__Region *part)
{
    total->entries = metric_sum(total->entries, part->entries);
    total->time_ns = metric_sum(total->time_ns, part->time_ns);
    total->mpi_time_ns = metric_sum(total->mpi_time_ns, part->mpi_time_ns);
    total->sent = metric_sum(total->sent, part->sent);
    total->received = metric_sum(total->received, part->received);
    total->messages = metric_sum(total->messages, part->messages);
    total->ranks += part->ranks;
    total->misnested = metric_sum(total->misnested, part->misnested);
    total->has_misnested = total->misnested > 0;
    total->has_sampled = total->sampled = total->sampled || part->sampled;
}
