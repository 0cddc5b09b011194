#include "accounting/node/compose.h"

#include <stdlib.h>
#include <string.h>

#include "accounting/node/usage.h"
#include "common/clock.h"
#include "common/hash.h"

struct row {
    Record__Rank message;
    Record__Values values;
    struct metrics metrics;
    Record__Peers peers;
};

/* A rank's place in the record. */
struct place {
    const struct rank *rank;
    uint64_t run;
};

/* The record and all that it points to. */
struct draft {
    Record__Node record;
    struct roster *roster;
    struct place *places;
    struct row *rows;
    Record__Run *runs;
    Record__Call **detail;
    size_t detail_count;
    Record__Region **regions;
    size_t region_count;
    uint32_t *peer_ranks;
    uint64_t *peer_counts; /* bytes and messages */
    size_t peer_count;
    bool lacks_places;         /* some rank's bytes are not known by where they went */
    uint32_t *program_of_text; /* its index in the record, plus 1 */
    struct metrics totals;
    struct timeline_message timeline;
    void *blocks[16];
    size_t block_count;
    bool out_of_memory;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_places(const void *a, const void *b)
{
    const struct place *const x = a;
    const struct place *const y = b;

    if (x->run != y->run)
        return COMPARE(x->run, y->run);
    if (x->rank->rank != y->rank->rank)
        return COMPARE(x->rank->rank, y->rank->rank);
    return COMPARE(x->rank->start, y->rank->start);
}

/* Ranks that share a run's name and their number belong to runs that followed each other, and
 * every node sees those in the same order. */
static void place_ranks(struct draft *draft)
{
    const size_t count = draft->roster->rank_count;
    struct place *const places = draft->places;
    uint64_t turn = 0;

    for (size_t i = 0; i < count; i++)
        places[i] = (struct place){&draft->roster->ranks[i], draft->roster->ranks[i].run};
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 0; i < count; i++) {
        const struct rank *const rank = places[i].rank;
        const struct rank *const before = i > 0 ? places[i - 1].rank : NULL;
        turn = before && before->run == rank->run && before->rank == rank->rank ? turn + 1 : 0;
        places[i].run = hash_bytes(rank->run, &turn, sizeof turn);
    }
    qsort(places, count, sizeof *places, compare_places);
}

static struct row *add_row(struct draft *draft, uint32_t number, uint32_t program_text)
{
    Record__Node *const record = &draft->record;
    struct row *const row = &draft->rows[record->n_ranks];
    uint32_t *const program = &draft->program_of_text[program_text];

    if (!*program) {
        record->programs[record->n_programs++] =
            program_text ? draft->roster->texts[program_text] : record->command;
        *program = (uint32_t)record->n_programs;
    }
    record__rank__init(&row->message);
    row->message.rank = number;
    row->message.program = *program - 1;
    row->message.values = &row->values;
    record->ranks[record->n_ranks++] = &row->message;
    return row;
}

/* The kernel's figures for the task are better than the rank's own where the rank is the task, and
 * better than none where it is all that a task has run. */
static void take_usage(const struct draft *draft, const struct rank *rank, struct metrics *metrics)
{
    const struct task *const task = &draft->roster->tasks[rank->task];
    const bool alone = task->ranks == 1 && draft->record.step_id < STEP_INTERACTIVE;

    if (rank->pid == task->pid || (alone && !metrics_has(metrics, METRIC_USER_CPU)))
        usage_raise(metrics, &task->usage, &rank->earlier);
    if ((rank->pid == task->pid || alone) && !metrics_has(metrics, METRIC_MAX_RSS) &&
        metrics_has(&task->usage, METRIC_MAX_RSS))
        metrics_set(metrics, METRIC_MAX_RSS, task->usage.value[METRIC_MAX_RSS]);
}

static char *text_or_null(const struct draft *draft, uint32_t text)
{
    return text ? draft->roster->texts[text] : NULL;
}

static int compare_to_place(const void *rank, const void *place)
{
    return COMPARE(*(const uint32_t *)rank, ((const struct place *)place)->rank->rank);
}

/* neighbors are the ranks of its run that are on this node. */
static void split_by_node(const struct rank *rank, const struct place *neighbors, size_t count,
                          struct metrics *metrics)
{
    metrics_set(metrics, METRIC_SENT_ON_NODE, 0);
    metrics_set(metrics, METRIC_SENT_OFF_NODE, 0);
    for (size_t i = 0; i < rank->peers.count; i++) {
        const struct ledger_peer *const peer = &rank->peers.rows[i];
        const bool here =
            bsearch(&peer->rank, neighbors, count, sizeof *neighbors, compare_to_place) != NULL;
        metrics_add(metrics, here ? METRIC_SENT_ON_NODE : METRIC_SENT_OFF_NODE, peer->sent);
    }
}

static void add_peers(struct draft *draft, struct row *row, const struct peers *peers)
{
    Record__Peers *const message = row->message.peers = &row->peers;

    record__peers__init(message);
    message->n_rank = message->n_sent = message->n_messages = peers->count;
    message->rank = draft->peer_ranks + draft->peer_count;
    message->sent = draft->peer_counts + 2 * draft->peer_count;
    message->messages = message->sent + peers->count;
    for (size_t i = 0; i < peers->count; i++) {
        message->rank[i] = peers->rows[i].rank;
        message->sent[i] = peers->rows[i].sent;
        message->messages[i] = peers->rows[i].messages;
    }
    draft->peer_count += peers->count;
}

static void add_detail(struct draft *draft, struct row *row, const struct rank *rank)
{
    Record__Rank *const message = &row->message;

    message->calls = draft->detail + draft->detail_count;
    draft->detail_count += message->n_calls = rank->calls.count;
    calls_list(&rank->calls, message->calls);
    message->regions = draft->regions + draft->region_count;
    draft->region_count += message->n_regions = rank->regions.count;
    regions_list(&rank->regions, message->regions);
    if (rank->peers.known)
        add_peers(draft, row, &rank->peers);
}

static void add_rank(struct draft *draft, const struct rank *rank, const struct place *neighbors,
                     size_t count)
{
    struct row *const row = add_row(draft, rank->rank, rank->program);
    Record__Rank *const message = &row->message;

    row->metrics = rank->metrics;
    take_usage(draft, rank, &row->metrics);
    if (rank->peers.known)
        split_by_node(rank, neighbors, count, &row->metrics);
    draft->lacks_places |= !rank->peers.known;
    record_set_metrics(&row->values, &row->metrics);
    metrics_fold(&draft->totals, &row->metrics);
    message->has_run = message->has_source = true;
    message->run = (uint32_t)draft->record.n_runs - 1;
    message->source = rank->source;
    message->has_sampled = message->sampled = rank->sampled;
    message->has_unfinished = message->unfinished = rank->unfinished;
    message->last_call = text_or_null(draft, rank->last_call);
    message->has_last_call_us = rank->last_call != 0;
    message->last_call_us = rank->last_call_ns / NS_PER_US;
    message->cpus = text_or_null(draft, rank->cpus);
    message->note = text_or_null(draft, rank->note);
    if (draft->roster->detail)
        add_detail(draft, row, rank);
}

static void add_run(struct draft *draft, const struct place *places, size_t count)
{
    Record__Node *const record = &draft->record;
    Record__Run *const run = &draft->runs[record->n_runs];

    record__run__init(run);
    run->id = places->run;
    run->size = places->rank->size;
    run->library = draft->roster->texts[places->rank->library];
    /* A run that lies wholly here must not be mistaken for its twin on another node. */
    if (count == run->size)
        run->id = hash_bytes(run->id, &record->id, sizeof record->id);
    record->runs[record->n_runs++] = run;
    for (size_t i = 0; i < count; i++)
        add_rank(draft, places[i].rank, places, count);
}

static void add_runs(struct draft *draft)
{
    const size_t count = draft->roster->rank_count;

    place_ranks(draft);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && draft->places[next].run == draft->places[first].run)
            next++;
        add_run(draft, &draft->places[first], next - first);
    }
}

/* The tasks' CPU time includes their ranks', unless those outlived them. */
static void add_tasks(struct draft *draft)
{
    struct metrics usage = {0};

    for (uint32_t i = 0; i < draft->roster->task_count; i++) {
        struct task *const task = &draft->roster->tasks[i];
        metrics_fold(&usage, &task->usage);
        if (task->pid == 0 || (task->ranks > 0 && !*task->note))
            continue;
        /* Where it ran counted ranks as well, the row is only there for its note. */
        struct row *const row = add_row(draft, task->number, 0);
        row->metrics = task->ranks > 0 ? (struct metrics){0} : task->usage;
        row->message.note = *task->note ? task->note : NULL;
        record_set_metrics(&row->values, &row->metrics);
    }
    for (size_t i = 0; i < USAGE_COUNT; i++) {
        const enum metric metric = usage_metrics[i];
        if (metrics_has(&usage, metric) && usage.value[metric] >= draft->totals.value[metric])
            metrics_set(&draft->totals, metric, usage.value[metric]);
    }
}

static void forget(struct metrics *metrics, enum metric metric)
{
    metrics->known &= ~(UINT64_C(1) << metric);
    metrics->value[metric] = 0;
}

/* A sum that lacks some rank's part would pass for the whole. */
static void complete_totals(struct draft *draft)
{
    const struct roster *const roster = draft->roster;

    if (draft->lacks_places) {
        forget(&draft->totals, METRIC_SENT_ON_NODE);
        forget(&draft->totals, METRIC_SENT_OFF_NODE);
    }
    if (roster->no_internal) {
        forget(&draft->totals, METRIC_SENT_INTERNAL);
        forget(&draft->totals, METRIC_MESSAGES_INTERNAL);
    }
    metrics_fold(&draft->totals, &roster->network);
    draft->record.no_internal = text_or_null(draft, roster->no_internal);
    draft->record.no_network = text_or_null(draft, roster->no_network);
}

static void add_timeline(struct draft *draft)
{
    Record__Node *const record = &draft->record;
    struct timeline timeline = draft->roster->timeline;

    if (record->n_runs == 0)
        return;
    timeline_add(&timeline, elapsed(record->start_us, record->end_us), &draft->totals);
    timeline_to_message(&timeline, &draft->timeline);
    record->timeline = &draft->timeline.message;
}

/* Zeroed memory that lasts until release. A failure shows in draft->out_of_memory. */
static void *take(struct draft *draft, size_t count, size_t size)
{
    void *const block = draft->blocks[draft->block_count++] = calloc(count + 1, size);

    draft->out_of_memory |= !block;
    return block;
}

static bool allocate(struct draft *draft)
{
    const struct roster *const roster = draft->roster;
    Record__Node *const record = &draft->record;
    const size_t rows = roster->rank_count + roster->task_count;
    const size_t peers = roster->detail ? roster->peer_rows : 0;

    draft->places = take(draft, rows, sizeof *draft->places);
    draft->rows = take(draft, rows, sizeof *draft->rows);
    draft->runs = take(draft, rows, sizeof *draft->runs);
    draft->program_of_text = take(draft, roster->text_count, sizeof *draft->program_of_text);
    draft->detail = take(draft, roster->detail_rows, sizeof(void *));
    draft->regions = take(draft, roster->detail_rows, sizeof(void *));
    draft->peer_ranks = take(draft, peers, sizeof *draft->peer_ranks);
    draft->peer_counts = take(draft, 2 * peers, sizeof *draft->peer_counts);
    record->programs = take(draft, roster->text_count, sizeof(void *));
    record->ranks = take(draft, rows, sizeof(void *));
    record->runs = take(draft, rows, sizeof(void *));
    record->calls = take(draft, roster->calls.count, sizeof(void *));
    record->regions = take(draft, roster->regions.count, sizeof(void *));
    return !draft->out_of_memory;
}

static void release(struct draft *draft)
{
    while (draft->block_count > 0)
        free(draft->blocks[--draft->block_count]);
}

static bool pack(struct draft *draft, ProtobufCBinaryData *packed, struct error *error)
{
    Record__Node *const record = &draft->record;
    Record__Values totals;

    add_runs(draft);
    add_tasks(draft);
    complete_totals(draft);
    add_timeline(draft);
    record_set_metrics(&totals, &draft->totals);
    record->format = RECORD_FORMAT;
    record->task_count = draft->roster->task_count;
    record->totals = &totals;
    record->n_calls = draft->roster->calls.count;
    calls_list(&draft->roster->calls, record->calls);
    record->n_regions = draft->roster->regions.count;
    regions_list(&draft->roster->regions, record->regions);
    record->refused = draft->roster->refused;
    record->has_refused = record->refused > 0;

    packed->len = record__node__get_packed_size(record);
    packed->data = packed->len <= RECORD_MAX_SIZE ? malloc(packed->len) : NULL;
    if (packed->data)
        record__node__pack(record, packed->data);
    record->totals = NULL;
    return packed->data || fail(error, "no room for a record of %zu bytes", packed->len);
}

bool compose_record(const Record__Node *step, struct roster *roster, ProtobufCBinaryData *packed,
                    struct error *error)
{
    struct draft draft = {.record = *step, .roster = roster};
    const bool ok = allocate(&draft) ? pack(&draft, packed, error) : fail(error, "out of memory");

    release(&draft);
    return ok;
}
