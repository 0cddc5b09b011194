#include "tests/unit/made_up.h"

#include "common/clock.h"

#define OR(value, usual) ((value) ? (value) : (usual))

enum { CALL_COUNT = 2, NOISE = 1 << 24 };

struct rank {
    Record__Rank message;
    Record__Values values;
    struct metrics metrics;
};

struct calls {
    Record__Call call[CALL_COUNT];
    Record__Call *list[CALL_COUNT];
};

static void make_calls(struct calls *calls, const struct made_up *wanted, uint64_t ranks)
{
    for (size_t i = 0; i < CALL_COUNT; i++) {
        record__call__init(&calls->call[i]);
        calls->list[i] = &calls->call[i];
    }
    calls->call[0].function = "MPI_Send";
    calls->call[0].calls = calls->call[0].messages = 2 * ranks;
    calls->call[0].sent = wanted->sent * ranks;
    calls->call[1].function = "MPI_Recv";
    calls->call[1].calls = ranks;
    calls->call[1].received = wanted->sent * ranks;
    calls->call[1].time_ns = wanted->mpi_time * NS_PER_S * ranks;
}

static void make_rank(struct rank *rank, const struct made_up *wanted, uint32_t index, GRand *noise)
{
    struct metrics *const metrics = &rank->metrics;

    record__rank__init(&rank->message);
    rank->message.rank = wanted->first_rank + index * OR(wanted->stride, 1);
    rank->message.values = &rank->values;
    metrics_set(metrics, METRIC_USER_CPU, US_PER_S);
    metrics_set(metrics, METRIC_SYSTEM_CPU, US_PER_S);
    metrics_set(metrics, METRIC_MAX_RSS, wanted->memory);
    if (index < wanted->ranks) {
        rank->message.has_run = rank->message.has_source = true;
        rank->message.source = wanted->snapshot ? RECORD__SOURCE__SNAPSHOT : RECORD__SOURCE__PMIX;
        rank->message.has_sampled = rank->message.sampled = wanted->sampled;
        metrics_set(metrics, METRIC_CALLS, 3);
        metrics_set(metrics, METRIC_SENT, wanted->sent);
        metrics_set(metrics, METRIC_RECEIVED, wanted->sent);
        metrics_set(metrics, METRIC_WINDOW, wanted->window * US_PER_S);
        metrics_set(metrics, METRIC_MPI_TIME, wanted->mpi_time * US_PER_S);
    }
    /* Those that a rank has under default settings. */
    for (enum metric metric = 0; noise && metric < METRIC_SENT_INTERNAL; metric++)
        metrics_add(metrics, metric, (uint64_t)g_rand_int_range(noise, 0, NOISE));
    record_set_metrics(&rank->values, metrics);
}

static void describe_step(Record__Node *node, const struct made_up *wanted)
{
    node->format = OR(wanted->format, RECORD_FORMAT);
    node->id = wanted->id;
    node->sequence = wanted->sequence;
    node->job_id = wanted->job;
    node->restart_count = wanted->restart;
    node->step_id = wanted->step;
    node->uid = wanted->uid;
    node->node = (char *)OR(wanted->node, "n1");
    node->node_count = OR(wanted->nodes, 1);
    node->task_count = node->cpus = wanted->ranks + wanted->plain_tasks;
    node->start_us = wanted->start * US_PER_S;
    node->end_us = node->start_us + US_PER_S;
    node->command = (char *)OR(wanted->program, "solver");
    node->has_snapshot = node->snapshot = wanted->snapshot;
    node->has_refused = true;
    node->refused = wanted->refused;
    node->n_programs = 1;
    node->programs = &node->command;
}

GBytes *made_up_pack(const struct made_up *wanted)
{
    const uint32_t count = wanted->ranks + wanted->plain_tasks;
    g_autofree struct rank *ranks = g_new0(struct rank, count);
    g_autofree Record__Rank **rank_list = g_new(Record__Rank *, count);
    g_autoptr(GRand) noise = wanted->noise ? g_rand_new_with_seed((uint32_t)wanted->noise) : NULL;
    Record__Node node = RECORD__NODE__INIT;
    Record__Run run = RECORD__RUN__INIT;
    Record__Run *run_list = &run;
    Record__Values values;
    struct metrics totals = {0};
    struct calls of_rank;
    struct calls of_node;

    make_calls(&of_rank, wanted, 1);
    make_calls(&of_node, wanted, wanted->ranks);
    for (uint32_t i = 0; i < count; i++) {
        make_rank(&ranks[i], wanted, i, noise);
        metrics_fold(&totals, &ranks[i].metrics);
        rank_list[i] = &ranks[i].message;
        rank_list[i]->calls = of_rank.list;
        rank_list[i]->n_calls = wanted->detail && i < wanted->ranks ? CALL_COUNT : 0;
    }
    run.id = wanted->run;
    run.size = OR(wanted->run_size, wanted->ranks);
    run.library = "Made-up MPI";
    record_set_metrics(&values, &totals);
    describe_step(&node, wanted);
    node.totals = &values;
    node.ranks = rank_list;
    node.n_ranks = count;
    node.runs = &run_list;
    node.n_runs = wanted->ranks > 0;
    node.calls = of_node.list;
    node.n_calls = wanted->ranks > 0 ? CALL_COUNT : 0;
    if (wanted->edit)
        wanted->edit(&node);

    uint8_t *const packed = g_malloc(record__node__get_packed_size(&node));
    return g_bytes_new_take(packed, record__node__pack(&node, packed));
}
