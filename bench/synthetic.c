#include "bench/synthetic.h"

#include <inttypes.h>
#include <math.h>

#include "accounting/node/timeline.h"
#include "common/clock.h"

enum { MOST_CALLS = 32, SITE_NODES = 2000, SNAPSHOT_SECONDS = 60, NAME_SIZE = 24, PACKET = 4096 };

enum { SLOW_NODE_EVERY = 50 };

static const char *const functions[] = {
    "MPI_Isend",     "MPI_Irecv", "MPI_Waitall",  "MPI_Allreduce", "MPI_Bcast",  "MPI_Barrier",
    "MPI_Allgather", "MPI_Send",  "MPI_Alltoall", "MPI_Recv",      "MPI_Reduce", "MPI_Sendrecv",
};

static const char *const libraries[] = {"Open MPI 4.1.4", "Open MPI 5.0.3", "MPICH 4.0.2"};

/* SplitMix64, since GRand takes longer to seed than a record takes to make. */
static uint64_t next(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);

    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

static uint64_t derive(uint64_t seed, uint64_t part)
{
    seed = next(&seed) + part;
    return next(&seed);
}

static double between(uint64_t *state, double low, double high)
{
    return low + (high - low) * ldexp((double)(next(state) >> 11), -53);
}

/* Each order of magnitude is as likely as the others. */
static double spread(uint64_t *state, double low, double high)
{
    return exp(between(state, log(low), log(high)));
}

static uint64_t near(uint64_t *state, double value, double share)
{
    return (uint64_t)(value * between(state, 1 - share, 1 + share));
}

struct synthetic_job synthetic_job(uint32_t id, uint64_t start)
{
    uint64_t state = derive(0, id);
    struct synthetic_job job = {.id = id, .start = start};

    job.uid = SYNTHETIC_FIRST_UID + (uint32_t)spread(&state, 1, SYNTHETIC_USERS + 1) - 1;
    job.program = (job.uid + (uint32_t)spread(&state, 1, 4)) % SYNTHETIC_PROGRAMS;
    job.steps = (uint32_t)spread(&state, 1, 13);
    job.nodes = (uint32_t)spread(&state, 1, 5);
    job.ranks_per_node = 4U << (uint32_t)between(&state, 0, 4);
    job.step_seconds = (uint32_t)spread(&state, 2, 1200);
    return job;
}

uint32_t synthetic_first_node(const struct synthetic_job *job)
{
    return (uint32_t)(derive(4, job->id) % SITE_NODES);
}

/* What a step's average rank does. */
struct habit {
    double window_us;
    double mpi_share;
    double calls;
    double bytes;
    double memory;
    double unevenness; /* of the ranks' counts. Their times always differ */
};

/* The ranks of a slow node hardly wait. */
static struct habit habit_of(const struct synthetic_job *job, uint64_t step_seed, bool slow)
{
    uint64_t program = derive(1, job->program);
    struct habit habit;

    habit.window_us = job->step_seconds * between(&step_seed, 0.9, 0.99) * US_PER_S;
    habit.mpi_share =
        between(&program, 0.03, 0.5) * between(&step_seed, 0.7, 1.3) / (slow ? 10 : 1);
    habit.calls = spread(&program, 100, 50000) * habit.window_us / US_PER_S;
    habit.bytes = habit.calls * spread(&program, 64, 65536);
    habit.memory = spread(&program, 1e8, 2e9);
    habit.unevenness = job->program % 3 == 0 ? 0 : 0.25;
    return habit;
}

struct rank {
    Record__Rank message;
    Record__Values values;
    struct metrics metrics;
    char cpus[NAME_SIZE];
};

static void fill_metrics(struct metrics *metrics, const struct habit *habit, bool alone,
                         uint64_t *state)
{
    const uint64_t sent = near(state, habit->bytes, habit->unevenness);
    const uint64_t collective = (uint64_t)(habit->bytes / 10);
    const uint64_t direct = sent - collective;
    const uint64_t off_node = alone ? 0 : near(state, (double)direct / 3, habit->unevenness);

    for (enum metric metric = 0; metric < METRIC_SENT_INTERNAL; metric++)
        metrics_set(metrics, metric, 0);
    metrics_set(metrics, METRIC_USER_CPU, near(state, habit->window_us * 0.95, 0.03));
    metrics_set(metrics, METRIC_SYSTEM_CPU, near(state, habit->window_us * 0.01, 0.8));
    metrics_set(metrics, METRIC_MAX_RSS, near(state, habit->memory / 4096, 0.1) * 4096);
    metrics_set(metrics, METRIC_WINDOW, near(state, habit->window_us, 2e4 / habit->window_us));
    metrics_set(metrics, METRIC_MPI_TIME, near(state, habit->window_us * habit->mpi_share, 0.4));
    metrics_set(metrics, METRIC_INIT_TIME, near(state, 4e5, 0.5));
    metrics_set(metrics, METRIC_FINALIZE_TIME, near(state, 5e4, 0.9));
    metrics_set(metrics, METRIC_CALLS, near(state, habit->calls, habit->unevenness));
    metrics_set(metrics, METRIC_MESSAGES, near(state, habit->calls / 3, habit->unevenness));
    metrics_set(metrics, METRIC_SENT, sent);
    metrics_set(metrics, METRIC_RECEIVED, near(state, habit->bytes, habit->unevenness));
    metrics_set(metrics, METRIC_SENT_COLLECTIVE, collective);
    metrics_set(metrics, METRIC_SENT_ON_NODE, direct - off_node);
    metrics_set(metrics, METRIC_SENT_OFF_NODE, off_node);
}

static void fill_rank(struct rank *rank, uint32_t number, uint32_t cpu, bool running)
{
    record__rank__init(&rank->message);
    record_set_metrics(&rank->values, &rank->metrics);
    g_snprintf(rank->cpus, sizeof rank->cpus, "%" PRIu32, cpu);
    rank->message.rank = number;
    rank->message.values = &rank->values;
    rank->message.cpus = rank->cpus;
    rank->message.has_run = rank->message.has_source = true;
    rank->message.source = running ? RECORD__SOURCE__SNAPSHOT : RECORD__SOURCE__PMIX;
}

static void add_wire(struct metrics *totals, uint64_t *state)
{
    const double bytes = (double)totals->value[METRIC_SENT_OFF_NODE] * 1.1 + 1e5;

    for (enum metric i = 0; i <= METRIC_NET_PACKETS_IN - METRIC_NET_SENT; i++) {
        const bool packets = METRIC_NET_SENT + i >= METRIC_NET_PACKETS_OUT;
        const uint64_t value = near(state, packets ? bytes / PACKET : bytes, 0.05);
        metrics_set(totals, METRIC_NET_SENT + i, value);
        metrics_set(totals, METRIC_JOB_NET_SENT + i, value);
    }
    metrics_set(totals, METRIC_NET_SHARED, 0);
}

struct calls {
    Record__Call each[MOST_CALLS];
    Record__Call *list[MOST_CALLS];
};

/* Deals out the totals over the program's functions and sizes. Returns how many. */
static size_t fill_calls(struct calls *calls, uint32_t program, const struct metrics *totals,
                         uint64_t *state)
{
    uint64_t habits = derive(2, program);
    const size_t count = (size_t)between(&habits, 6, MOST_CALLS + 1);
    struct metrics left = *totals;

    for (size_t i = 0; i < count; i++) {
        Record__Call *const call = calls->list[i] = &calls->each[i];
        const double share = i + 1 < count ? between(state, 0.1, 0.3) : 1;
        struct metrics part = {0};
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            left.value[metric] -= part.value[metric] =
                (uint64_t)((double)left.value[metric] * share);
        record__call__init(call);
        call->function = (char *)functions[i % G_N_ELEMENTS(functions)];
        call->size_class = (uint32_t)(i / G_N_ELEMENTS(functions) * 7 + next(&habits) % 7 + 3);
        call->calls = part.value[METRIC_CALLS];
        call->sent = part.value[METRIC_SENT];
        call->received = part.value[METRIC_RECEIVED];
        call->messages = part.value[METRIC_MESSAGES];
        call->time_ns = part.value[METRIC_MPI_TIME] * NS_PER_US + next(state) % NS_PER_US;
        call->has_least_ns = call->has_greatest_ns = true;
        call->least_ns = (uint64_t)spread(state, 50, 5000);
        call->greatest_ns = (uint64_t)spread(state, 1e5, 1e9);
    }
    return count;
}

enum { REGIONS = 3, PEERS = 6 };

struct regions {
    Record__Region each[REGIONS];
    Record__Region *list[REGIONS];
};

/* Returns how many. */
static size_t fill_regions(struct regions *regions, const struct metrics *totals, uint32_t ranks)
{
    static char *const paths[REGIONS] = {"solve", "solve/halo", "write"};

    for (uint64_t i = 0; i < REGIONS; i++) {
        Record__Region *const region = regions->list[i] = &regions->each[i];
        record__region__init(region);
        region->path = paths[i];
        region->ranks = ranks;
        region->entries = 100 * (uint64_t)ranks;
        region->time_ns = totals->value[METRIC_WINDOW] * NS_PER_US >> (i + 1);
        region->mpi_time_ns = totals->value[METRIC_MPI_TIME] * NS_PER_US >> (i + 1);
        region->sent = totals->value[METRIC_SENT] >> (i + 1);
        region->received = totals->value[METRIC_RECEIVED] >> (i + 1);
        region->messages = totals->value[METRIC_MESSAGES] >> (i + 1);
    }
    return REGIONS;
}

struct detail {
    struct calls calls;
    struct regions regions;
    Record__Peers peers;
    uint32_t peer[PEERS];
    uint64_t sent[PEERS];
    uint64_t messages[PEERS];
};

/* The rank sends to its neighbours in a grid. */
static void fill_detail(struct detail *detail, const struct synthetic_job *job, struct rank *rank,
                        uint64_t *state)
{
    static const int distances[PEERS] = {-256, -16, -1, 1, 16, 256};
    const uint64_t *const value = rank->metrics.value;
    Record__Rank *const message = &rank->message;
    size_t count = 0;

    for (size_t i = 0; i < PEERS; i++) {
        detail->peer[count] = message->rank + (uint32_t)distances[i];
        detail->sent[count] = near(state, (double)value[METRIC_SENT] / 8, 0.1);
        detail->messages[count] = value[METRIC_MESSAGES] / PEERS;
        count += detail->peer[count] < job->nodes * job->ranks_per_node;
    }
    record__peers__init(&detail->peers);
    detail->peers.n_rank = detail->peers.n_sent = detail->peers.n_messages = count;
    detail->peers.rank = detail->peer;
    detail->peers.sent = detail->sent;
    detail->peers.messages = detail->messages;
    message->peers = &detail->peers;
    message->n_calls = fill_calls(&detail->calls, job->program, &rank->metrics, state);
    message->calls = detail->calls.list;
    message->n_regions = fill_regions(&detail->regions, &rank->metrics, 1);
    message->regions = detail->regions.list;
}

static void fill_timeline(struct timeline *timeline, uint64_t length_us,
                          const struct metrics *totals, uint64_t *state)
{
    const uint64_t moments = length_us / US_PER_S / SNAPSHOT_SECONDS + 1;

    for (uint64_t i = 1; i < moments; i++) {
        const double share = ((double)i + between(state, -0.2, 0.2)) / (double)moments;
        struct metrics so_far;
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            so_far.value[metric] = (uint64_t)((double)totals->value[metric] * share);
        timeline_add(timeline, (uint64_t)((double)length_us * share), &so_far);
    }
    timeline_add(timeline, length_us, totals);
}

static Record__Node describe(const struct synthetic_job *job, uint32_t step, uint64_t *state)
{
    Record__Node record = RECORD__NODE__INIT;
    const uint64_t start_us = (job->start + (uint64_t)step * job->step_seconds) * US_PER_S;

    record.format = RECORD_FORMAT;
    record.id = next(state);
    record.sequence = !job->snapshot;
    record.has_snapshot = record.snapshot = job->snapshot;
    record.job_id = job->id;
    record.step_id = step;
    record.uid = job->uid;
    record.node_count = job->nodes;
    record.task_count = record.cpus = job->ranks_per_node;
    record.start_us = start_us + next(state) % 10000;
    record.end_us = start_us + job->step_seconds * US_PER_S - next(state) % 10000;
    return record;
}

GBytes *synthetic_record(const struct synthetic_job *job, uint32_t step, uint32_t node)
{
    const uint64_t step_seed = derive(derive(3, job->id), step);
    const uint32_t node_number = synthetic_first_node(job) + node;
    const struct habit habit = habit_of(job, step_seed, node_number % SLOW_NODE_EVERY == 0);
    const uint32_t count = job->ranks_per_node;
    uint64_t state = derive(step_seed, node);
    Record__Node record = describe(job, step, &state);
    g_autofree struct rank *ranks = g_new0(struct rank, count);
    g_autofree Record__Rank **rank_list = g_new(Record__Rank *, count);
    struct metrics totals = {0};

    for (uint32_t i = 0; i < count; i++) {
        fill_metrics(&ranks[i].metrics, &habit, job->nodes == 1, &state);
        fill_rank(&ranks[i], node * count + i, i, job->snapshot);
        metrics_fold(&totals, &ranks[i].metrics);
        rank_list[i] = &ranks[i].message;
    }
    add_wire(&totals, &state);
    Record__Values values;
    record_set_metrics(&values, &totals);
    record.totals = &values;
    record.ranks = rank_list;
    record.n_ranks = count;

    struct calls calls;
    record.n_calls = fill_calls(&calls, job->program, &totals, &state);
    record.calls = calls.list;

    g_autoptr(GArray) details =
        g_array_sized_new(false, false, sizeof(struct detail), job->detail ? count : 0);
    struct regions regions;
    for (uint32_t i = 0; job->detail && i < count; i++)
        fill_detail(&g_array_index(details, struct detail, i), job, &ranks[i], &state);
    record.n_regions = job->detail ? fill_regions(&regions, &totals, count) : 0;
    record.regions = regions.list;

    struct timeline timeline = {0};
    struct timeline_message moments;
    fill_timeline(&timeline, record.end_us - record.start_us, &totals, &state);
    timeline_to_message(&timeline, &moments);
    record.timeline = &moments.message;

    Record__Run run = RECORD__RUN__INIT;
    run.id = step_seed;
    run.size = job->nodes * count;
    run.library = (char *)libraries[job->program / 3 % G_N_ELEMENTS(libraries)];
    record.runs = (Record__Run *[]){&run};
    record.n_runs = record.n_programs = 1;

    char name[NAME_SIZE];
    char program[NAME_SIZE];
    g_snprintf(name, sizeof name, "n%05" PRIu32, node_number);
    g_snprintf(program, sizeof program, "solver%02" PRIu32, job->program);
    record.node = name;
    record.command = program;
    record.programs = &record.command;

    uint8_t *const packed = g_malloc(record__node__get_packed_size(&record));
    return g_bytes_new_take(packed, record__node__pack(&record, packed));
}
