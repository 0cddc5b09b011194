#include "accounting/report/entry.h"

#include <inttypes.h>
#include <string.h>

#include "accounting/model/hostlist.h"
#include "accounting/model/jobid.h"
#include "accounting/model/packing.h"
#include "accounting/report/calendar.h"
#include "accounting/report/exam.h"
#include "accounting/report/functions.h"
#include "common/clock.h"

/* No job is that long, but one with a node whose clock was never set can seem so. */
enum { LONGEST_LIFE = 2 * 366 * S_PER_DAY };

static void set_key(struct entry *entry, enum key key, const char *text)
{
    g_free((char *)entry->labels.key[key]);
    entry->labels.key[key] = g_strdup(text ? text : "");
}

static const char *coverage_of(const struct totals *totals)
{
    const uint64_t *const tally = totals->tally;

    if (tally[TALLY_RANKS] == 0)
        return tally[TALLY_NOTED] > 0 || tally[TALLY_REFUSED] > 0 ? COVERAGE_UNCOUNTED
                                                                  : COVERAGE_NO_MPI;
    return totals_partial(totals) ? COVERAGE_PARTIAL : COVERAGE_WHOLE;
}

/* A job's size is its CPUs, in classes from one power of two to below the next. */
static void label_size(struct entry *entry, int64_t cpus)
{
    const uint64_t least = cpus > 0 ? UINT64_C(1) << (g_bit_storage((uint32_t)cpus) - 1) : 0;
    g_autofree char *range = g_strdup_printf("%" PRIu64 "-%" PRIu64, least, 2 * least - 1);

    set_key(entry, KEY_JOB_SIZE, cpus > 1 ? range : cpus == 1 ? "1" : NULL);
}

static void label(struct entry *entry, const Query__Job *job, const struct totals *totals,
                  const char *user)
{
    const Query__Details *const details = job->details;
    char text[JOB_ID_SIZE];

    entry->labels.uid = job->uid;
    set_key(entry, KEY_CLUSTER, job->cluster);
    set_key(entry, KEY_USER, user);
    set_key(entry, KEY_ACCOUNT, details->account);
    set_key(entry, KEY_COVERAGE, coverage_of(totals));
    set_key(entry, KEY_PARTITION, details->partition_name);
    set_key(entry, KEY_QOS, details->qos);
    set_key(entry, KEY_PROGRAM, totals->program);
    set_key(entry, KEY_LIBRARY, totals->library);
    label_size(entry, details->alloc_cpus);
    set_key(entry, KEY_CAUSE, NULL);
    jobid_of(job, NULL, false, text);
    set_key(entry, KEY_JOB, text);
    set_key(entry, KEY_JOB_NAME, details->name);
    g_snprintf(text, sizeof text, "%" PRId64, entry->life.start);
    set_key(entry, KEY_JOB_START, text);
}

/* Until Slurm has told the job's times, they are those of its records. */
static struct span life_of(const Query__Details *details, const struct totals *totals, int64_t now)
{
    struct span life = {(int64_t)(totals->tally[TALLY_FIRST_US] / US_PER_S),
                        (int64_t)(totals->tally[TALLY_LAST_US] / US_PER_S)};

    if (details->has_start_time)
        life = (struct span){details->start_time, details->has_end_time ? details->end_time : now};
    life.end = CLAMP(life.end, 0, CALENDAR_END - 1);
    life.start = CLAMP(life.start, MAX(life.end - LONGEST_LIFE, 0), life.end);
    return life;
}

/* Each part of a heterogeneous job has the weight of the whole run. Here it gets its own share. */
static void share_runs(struct sum *sum)
{
    const wide own = sum->amount[AMOUNT_OF(METRIC_WINDOW)];
    const wide whole = sum->amount[AMOUNT_RUN_WEIGHT];

    for (enum amount i = AMOUNT_RUN_WEIGHT; own < whole && i <= AMOUNT_PARALLEL_EFF; i++)
        sum->amount[i] = sum->amount[i] * own / whole;
}

struct entry *entry_create(const Query__Job *job, const struct totals *totals, const char *user,
                           int64_t now)
{
    const Query__Details *const details = job->details;
    struct entry *const entry = g_new0(struct entry, 1);
    const struct span life = life_of(details, totals, now);

    entry->life = (struct span){life.start, MAX(life.end, life.start + 1)};
    label(entry, job, totals, user);
    sum_add_amount(&entry->sum, AMOUNT_JOBS, 1);
    if (details->has_alloc_cpus && details->has_start_time)
        sum_add_amount(&entry->sum, AMOUNT_CORE_SECONDS,
                       (wide)(uint32_t)details->alloc_cpus *
                           MAX(life.end - life.start - details->suspended, 0));
    sum_add_totals(&entry->sum, totals);
    share_runs(&entry->sum);
    return entry;
}

void entry_destroy(struct entry *entry)
{
    if (!entry)
        return;
    for (enum key key = 0; key < KEYS_OF_ENTRY; key++)
        g_free((char *)entry->labels.key[key]);
    for (enum part_kind kind = 0; kind < PARTS_NONE; kind++)
        g_bytes_unref(entry->parts[kind]);
    g_free(entry);
}

static void count_runs(struct sum *sum, uint64_t runs, uint64_t waited)
{
    sum_add_amount(sum, AMOUNT_RUNS, runs);
    sum_add_amount(sum, AMOUNT_LATE_RUNS, waited > 0);
    sum_add_amount(sum, AMOUNT_WAITED, waited);
}

/* While the records are read, a node's AMOUNT_CORE_SECONDS holds the most CPUs of a step there. */
static void add_to_node(GHashTable *nodes, const Record__Node *record)
{
    struct sum *const sum = parts_find(nodes, record->node, 0, 0);
    struct totals totals;

    totals_of_record(&totals, record);
    sum_add_totals(sum, &totals);
    count_runs(sum, 0, 0);
    sum->amount[AMOUNT_CORE_SECONDS] = MAX(sum->amount[AMOUNT_CORE_SECONDS], record->cpus);
}

/* Times stay in nanoseconds until all are there: folded has a Record__Call for each part's sum. */
static void add_to_calls(GHashTable *calls, GHashTable *folded, const Record__Node *record)
{
    for (size_t i = 0; i < record->n_calls; i++) {
        const Record__Call *const call = record->calls[i];
        struct sum *const sum =
            parts_find(calls, function_or_other(call->function), call->size_class, 0);
        if (!g_hash_table_contains(folded, sum))
            g_hash_table_insert(folded, sum, g_new0(Record__Call, 1));
        record_fold_call(g_hash_table_lookup(folded, sum), call);
    }
}

static void note_run(const char *node, uint64_t waited, void *nodes)
{
    count_runs(parts_find(nodes, node, 0, 0), 1, waited);
}

static bool note_node(const char *node, void *nodes)
{
    parts_find(nodes, node, 0, 0);
    return true;
}

static int compare_cpus(const void *left, const void *right)
{
    const struct part *const a = left;
    const struct part *const b = right;
    const wide more = b->sum.amount[AMOUNT_CORE_SECONDS] - a->sum.amount[AMOUNT_CORE_SECONDS];

    return more != 0 ? (more > 0) - (more < 0) : strcmp(a->name, b->name);
}

/* slurmdbd has only the job's CPUs over all nodes. Each node gets those that a step had there, and
 * the rest level up the nodes with the fewest. */
static void deal_core_seconds(GHashTable *nodes, const struct sum *job, int64_t cpus)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(nodes), compare_cpus);
    int64_t nodes_left = g_hash_table_size(nodes);
    int64_t dealt = 0;

    for (const GList *item = sorted; item; item = item->next) {
        struct sum *const sum = &((struct part *)item->data)->sum;
        const int64_t left = cpus - dealt;
        const int64_t even = left / nodes_left--;
        const int64_t own = (int64_t)CLAMP(sum->amount[AMOUNT_CORE_SECONDS], even, left);
        sum->amount[AMOUNT_CORE_SECONDS] = 0;
        sum_add_amount(sum, AMOUNT_JOBS, 1);
        if (sum_has(job, AMOUNT_CORE_SECONDS))
            sum_add_amount(sum, AMOUNT_CORE_SECONDS,
                           span_share(job->amount[AMOUNT_CORE_SECONDS], (struct span){0, cpus},
                                      (struct span){dealt, dealt + own}));
        dealt += own;
    }
}

/* Each function counts the job once, in whichever size class. */
static void finish_calls(GHashTable *calls, GHashTable *folded)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GList) parts = g_hash_table_get_keys(calls);

    for (const GList *item = parts; item; item = item->next) {
        struct part *const part = item->data;
        const struct metrics metrics = metrics_of_call(g_hash_table_lookup(folded, &part->sum));
        sum_add_metrics(&part->sum, &metrics);
        if (g_hash_table_add(counted, (char *)part->name))
            sum_add_amount(&part->sum, AMOUNT_JOBS, 1);
    }
}

static void conclude(struct entry *entry, struct exam *exam, const struct totals *totals)
{
    const struct exam_result result = exam_finish(exam, totals);

    set_key(entry, KEY_CAUSE, verdicts[cause_of(&result.symptoms)].name);
    exam_destroy(exam);
}

void entry_add_cause(struct entry *entry, const struct totals *totals, record_source *next,
                     void *context)
{
    struct exam *const exam = exam_create(NULL, NULL);

    for (const Record__Node *record; (record = next(context));)
        exam_add(exam, record);
    conclude(entry, exam, totals);
}

void entry_add_parts(struct entry *entry, const struct totals *totals,
                     const struct allocation *allocation, record_source *next, void *context)
{
    g_autoptr(GHashTable) nodes = parts_create();
    g_autoptr(GHashTable) calls = parts_create();
    g_autoptr(GHashTable) folded = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct exam *const exam = exam_create(note_run, nodes);

    for (const Record__Node *record; (record = next(context));) {
        add_to_node(nodes, record);
        add_to_calls(calls, folded, record);
        exam_add(exam, record);
    }
    conclude(entry, exam, totals);
    if (allocation->node_list)
        hostlist_each(allocation->node_list, note_node, nodes);
    deal_core_seconds(nodes, &entry->sum, allocation->cpus);
    finish_calls(calls, folded);
    entry->parts[PARTS_NODES] = parts_pack(nodes);
    entry->parts[PARTS_CALLS] = parts_pack(calls);
}

GBytes *entry_pack(const struct entry *entry)
{
    GByteArray *const packed = g_byte_array_new();
    Book__Entry message = BOOK__ENTRY__INIT;
    struct sum_message room;

    message.uid = entry->labels.uid;
    message.start = entry->life.start;
    message.end = entry->life.end;
    message.keys = (char **)entry->labels.key;
    message.n_keys = KEYS_OF_ENTRY;
    message.sum = sum_to_message(&entry->sum, &room);
    packing_append(packed, &message.base);
    return g_byte_array_free_to_bytes(packed);
}

struct entry *entry_unpack(const void *packed, size_t size)
{
    Book__Entry *const message = book__entry__unpack(NULL, size, packed);
    struct entry *entry = NULL;

    if (message && 0 <= message->start && message->start < message->end &&
        message->end <= CALENDAR_END) {
        entry = g_new0(struct entry, 1);
        entry->labels.uid = message->uid;
        entry->life = (struct span){message->start, message->end};
        for (enum key key = 0; key < KEYS_OF_ENTRY; key++)
            set_key(entry, key, key < message->n_keys ? message->keys[key] : NULL);
        sum_from_message(&entry->sum, message->sum);
    }
    book__entry__free_unpacked(message, NULL);
    return entry;
}
