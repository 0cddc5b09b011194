#include "tests/unit/history.h"

#include "accounting/store/book.h"
#include "accounting/store/follow.h"
#include "common/clock.h"
#include "tests/unit/scratch_store.h"

enum { MOST_STARTS = 2, HOUR = 3600, DAY = 24 * HOUR };

/* Slurm's rows for one id. */
struct job {
    struct slurm_job rows[MOST_STARTS];
    size_t count;
};

/* A record, or else Slurm's word on a job. */
struct event {
    GBytes *record;
    const struct job *job;
};

struct history {
    uint64_t seed;
    struct job *jobs;
    GArray *events;
    unsigned played;
};

#define PICK(history, list) (list)[random_below(&(history)->seed, G_N_ELEMENTS(list))]

static uint64_t edit_seed;
static uint64_t edit_seconds;

static int64_t draw(struct history *history, int64_t bound)
{
    return (int64_t)random_below(&history->seed, (uint64_t)bound);
}

static void vary(Record__Node *record)
{
    static char *const functions[] = {"MPI_Send", "MPI_Isend", "MPI_Allreduce", "MPI_Bcast"};
    static char *const libraries[] = {"Open MPI 4", "MPICH 4"};

    record->end_us = record->start_us + edit_seconds * US_PER_S;
    record->cpus *= 1 + (uint32_t)random_below(&edit_seed, 3);
    for (size_t i = 0; i < record->n_runs; i++)
        record->runs[i]->library = libraries[record->job_id % 2];
    for (size_t i = 0; i < record->n_calls; i++) {
        record->calls[i]->size_class = (uint32_t)random_below(&edit_seed, 4);
        record->calls[i]->time_ns += random_below(&edit_seed, NS_PER_MS);
    }
    if (record->n_calls > 0)
        record->calls[0]->function = functions[random_below(&edit_seed, G_N_ELEMENTS(functions))];
}

static void add_record(struct history *history, const struct made_up *record)
{
    const struct event event = {made_up_pack(record), NULL};

    g_array_append_val(history->events, event);
    if (draw(history, 4) == 0) {
        g_bytes_ref(event.record);
        g_array_append_val(history->events, event);
    }
}

static void add_step(struct history *history, const struct slurm_job *row, uint32_t step)
{
    static const char *const programs[] = {"lmp", "gmx", "wrf", "a'b\"c"};
    static const char *const nodes[] = {"n1", "n2", "n3"};
    const int64_t seconds = row->details.end_time - row->details.start_time;
    const uint32_t ranks = draw(history, 8) == 0 ? 0 : 2;
    struct made_up record = {.start = (uint64_t)row->details.start_time,
                             .job = row->raw_id,
                             .step = step,
                             .uid = row->uid,
                             .nodes = (uint32_t)row->details.alloc_nodes,
                             .run = (uint64_t)draw(history, INT64_MAX),
                             .program = PICK(history, programs),
                             .run_size = ranks * (uint32_t)row->details.alloc_nodes,
                             .ranks = ranks,
                             .plain_tasks = ranks == 0,
                             .window = (uint64_t)seconds + 100,
                             .edit = vary};

    edit_seconds = (uint64_t)seconds;
    for (uint32_t node = 0; node < MIN(record.nodes, G_N_ELEMENTS(nodes)); node++) {
        record.id = edit_seed = record.noise = (uint64_t)draw(history, INT32_MAX) + 1;
        record.node = nodes[node];
        record.first_rank = node * ranks;
        for (record.sequence = (uint32_t)draw(history, 2); record.sequence < 2; record.sequence++) {
            record.snapshot = record.sequence == 0;
            record.sent = (uint64_t)draw(history, INT64_C(1) << 40);
            record.mpi_time = (uint64_t)draw(history, seconds + 1);
            /* Now and then a record never comes. */
            if (draw(history, 16) > 0)
                add_record(history, &record);
        }
    }
}

static void make_row(struct history *history, struct slurm_job *row, struct span room)
{
    static const int longest[] = {1, 60, 6 * HOUR, 3 * DAY};
    static char *const node_lists[] = {"n1", "n[1-2]", "n[1-3]"};
    Query__Details *const details = &row->details;
    const int64_t seconds = draw(history, PICK(history, longest));

    details->has_submit_time = details->has_start_time = details->has_end_time = true;
    details->has_alloc_cpus = details->has_alloc_nodes = details->has_suspended = true;
    details->start_time = room.start + draw(history, room.end - room.start - seconds);
    /* Some start just as a day does. */
    if (draw(history, 4) == 0)
        details->start_time = MAX(details->start_time / HOUR * HOUR, room.start);
    details->submit_time = details->start_time;
    details->end_time = details->start_time + seconds;
    details->suspended = draw(history, 8) == 0 ? seconds / 3 : 0;
    details->alloc_nodes = 1 + draw(history, 3);
    details->alloc_cpus = details->alloc_nodes * (6 + draw(history, 20));
    details->node_list = node_lists[details->alloc_nodes - 1];
    for (int64_t step = draw(history, 3); step >= 0; step--)
        add_step(history, row, (uint32_t)step);
}

static void make_job(struct history *history, uint32_t id, struct job *job, struct span period)
{
    static char *const users[] = {"u0", "u1", "u2"};
    static char *const accounts[] = {"physics", "chemistry"};
    static char *const partitions[] = {"main", "debug"};
    struct slurm_job row = {id, 70000 + (uint32_t)draw(history, 3),
                            .details = QUERY__DETAILS__INIT};
    const int64_t middle = (period.start + period.end) / 2;

    row.details.user_name = users[row.uid - 70000];
    row.details.account = PICK(history, accounts);
    row.details.partition_name = PICK(history, partitions);
    row.details.qos = PICK(history, partitions);
    job->count = draw(history, 4) == 0 ? MOST_STARTS : 1;
    for (size_t i = 0; i < job->count; i++) {
        job->rows[i] = row;
        job->rows[i].details.state = i + 1 < job->count ? "REQUEUED" : "COMPLETED";
        make_row(history, &job->rows[i],
                 job->count == 1 ? period
                 : i == 0        ? (struct span){period.start, middle}
                                 : (struct span){middle + HOUR, period.end});
    }
    /* Of some jobs Slurm never tells. */
    for (int64_t times = draw(history, 8); times > 0; times /= 3)
        g_array_append_vals(history->events, &(struct event){.job = job}, 1);
}

static void clear_event(void *event)
{
    g_bytes_unref(((struct event *)event)->record);
}

struct history *history_create(uint64_t seed, unsigned jobs, struct span period)
{
    struct history *const history = g_new(struct history, 1);

    *history = (struct history){seed, g_new0(struct job, jobs),
                                .events = g_array_new(false, false, sizeof(struct event))};
    g_array_set_clear_func(history->events, clear_event);
    for (uint32_t i = 0; i < jobs; i++)
        make_job(history, i + 1, &history->jobs[i], period);
    struct event *const events = (void *)history->events->data;
    for (unsigned i = history->events->len; i > 1; i--) {
        const int64_t other = draw(history, i);
        const struct event last = events[i - 1];
        events[i - 1] = events[other];
        events[other] = last;
    }
    return history;
}

void history_destroy(struct history *history)
{
    g_array_unref(history->events);
    g_free(history->jobs);
    g_free(history);
}

static void tell(const struct job *job)
{
    g_autoptr(GArray) due = g_array_new(false, false, sizeof(struct followed_job));
    struct resolution found;
    struct error error;

    assert_true(store_list_due(scratch.store, CLUSTER, 1, INT64_MAX, G_MAXUINT, due, &error));
    store_begin(scratch.store);
    for (unsigned i = 0; i < due->len; i++) {
        struct followed_job *const followed = &g_array_index(due, struct followed_job, i);
        if (followed->raw_id == job->rows->raw_id)
            store_resolve(scratch.store, CLUSTER, followed, job->rows, job->count, &found);
    }
    assert_true(store_commit(scratch.store, &error));
}

void history_play(struct history *history, double share)
{
    const unsigned end =
        history->played + (unsigned)(share * (history->events->len - history->played));
    struct error error;
    uint64_t count = 0;

    for (; history->played < end; history->played++) {
        const struct event *const event =
            &g_array_index(history->events, struct event, history->played);
        if (event->job)
            tell(event->job);
        else
            scratch_add_packed(event->record);
        if (draw(history, 20) == 0)
            assert_true(store_book(scratch.store, CLUSTER, INT64_MAX, 12, &count, &error));
    }
}

void history_repeat(const struct history *history)
{
    for (unsigned i = 0; i < history->events->len; i++)
        if (g_array_index(history->events, struct event, i).record)
            scratch_add_packed(g_array_index(history->events, struct event, i).record);
}
