#include "accounting/cli/diagnosis/profile.h"

#include <string.h>

#include "accounting/cli/fields.h"
#include "accounting/cli/functions.h"
#include "common/clock.h"

struct profile *profile_create(const Query__Job *job, const Query__Step *step)
{
    struct profile *const profile = g_new(struct profile, 1);

    *profile = (struct profile){
        .row = {.job = job, .step = step},
        .ranks = g_array_new(false, false, sizeof(struct profile_rank)),
        .calls = g_ptr_array_new(),
        .matrices = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .exam = exam_create(NULL, NULL),
        .functions = functions_create(),
        .nodes = g_hash_table_new(NULL, NULL),
        .texts = g_string_chunk_new(1024),
    };
    jobid_of(job, step, false, profile->id);
    totals_from_message(&profile->row.totals, step ? step->totals : job->totals);
    traffic_init(&profile->traffic, &profile->row.totals);
    return profile;
}

void profile_destroy(struct profile *profile)
{
    g_array_unref(profile->ranks);
    g_ptr_array_unref(profile->calls);
    g_hash_table_unref(profile->matrices);
    exam_destroy(profile->exam);
    g_hash_table_unref(profile->functions);
    g_hash_table_unref(profile->nodes);
    g_string_chunk_free(profile->texts);
    g_free(profile);
}

static char *keep_value(const struct profile *profile, const struct value *value)
{
    g_autoptr(GString) text = g_string_new("");

    value_append(text, value, true);
    return g_string_chunk_insert_const(profile->texts, text->str);
}

static char *keep_text(const struct profile *profile, const char *text)
{
    return text && *text ? keep_value(profile, &(struct value){.kind = VALUE_TEXT, .text = text})
                         : NULL;
}

static char *keep_name(const struct profile *profile, const char *name)
{
    return keep_text(profile, name && !*name ? "?" : name);
}

const char *profile_field(const struct profile *profile, const char *name)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    struct error error;
    struct value value;

    if (!fields_parse(name, columns, &error) ||
        !field_get(g_array_index(columns, struct column, 0).field, &profile->row, &value))
        return "";
    return keep_value(profile, &value);
}

static void add_peers(struct profile *profile, const Record__Run *run, const Record__Rank *rank)
{
    struct matrix *matrix = g_hash_table_lookup(profile->matrices, &run->id);

    if (!matrix) {
        matrix = matrix_create(run);
        g_hash_table_insert(profile->matrices, &matrix->run, matrix);
    }
    matrix_add(matrix, rank->rank, rank->peers);
}

static void add_rank(struct profile *profile, const Record__Node *record, const Record__Rank *rank,
                     const char *node)
{
    const struct metrics metrics = record_get_metrics(rank->values);
    const uint64_t *const value = metrics.value;
    const struct profile_rank kept = {
        .run = record->runs[rank->run]->id,
        .number = rank->rank,
        .running = record_rank_is_running(rank),
        .node = node,
        .last_call = keep_text(profile, rank->last_call),
        .last_call_time = rank->last_call_us,
        .window = value[METRIC_WINDOW],
        .mpi_time = MIN(value[METRIC_MPI_TIME], value[METRIC_WINDOW]),
        .file_time = MIN(value[METRIC_MPIIO_TIME], value[METRIC_MPI_TIME]),
    };

    if (!metrics_has(&metrics, METRIC_MPI_TIME))
        return;
    g_array_append_val(profile->ranks, kept);
    profile->node_count += (unsigned)g_hash_table_add(profile->nodes, (char *)node);
    if (rank->peers && rank->peers->n_rank > 0)
        add_peers(profile, record->runs[rank->run], rank);
}

static void add_size(struct profile *profile, const Record__Call *call)
{
    struct size_class *const size = &profile->sizes[MIN(call->size_class, RECORD_SIZE_CLASSES - 1)];
    /* One call can start many messages, and a collective sends with none. */
    const uint64_t sends = call->messages > 0 || call->sent == 0 ? call->messages : call->calls;

    if (call->file_io)
        return;
    size->calls = metric_sum(size->calls, sends);
    size->bytes = metric_sum(size->bytes, call->sent);
}

void profile_add(struct profile *profile, const Record__Node *record)
{
    const char *const node = keep_name(profile, record->node);

    for (size_t i = 0; i < record->n_ranks; i++)
        if (record->ranks[i]->has_run)
            add_rank(profile, record, record->ranks[i], node);
    for (size_t i = 0; i < record->n_calls; i++)
        add_size(profile, record->calls[i]);
    functions_add(profile->functions, record->calls, record->n_calls);
    exam_add(profile->exam, record);
    traffic_add(&profile->traffic, record);
    if (!profile->no_internal)
        profile->no_internal = keep_text(profile, record->no_internal);
    profile->gpus |= record->gpus != 0;
    if (record->snapshot &&
        (!profile->oldest_snapshot || record->end_us < profile->oldest_snapshot))
        profile->oldest_snapshot = record->end_us;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct profile_rank *const a = left;
    const struct profile_rank *const b = right;

    if (a->run != b->run)
        return a->run < b->run ? -1 : 1;
    if (a->node != b->node)
        return strverscmp(a->node, b->node);
    return (a->number > b->number) - (a->number < b->number);
}

void profile_finish(struct profile *profile)
{
    g_autoptr(GList) calls = functions_by_time(profile->functions);
    struct exam_result *const examined = &profile->examined;

    *examined = exam_finish(profile->exam, &profile->row.totals);
    examined->slow_node = keep_name(profile, examined->slow_node);
    examined->crowd_node = keep_name(profile, examined->crowd_node);
    examined->crowd_list = keep_name(profile, examined->crowd_list);
    g_array_sort(profile->ranks, compare_ranks);
    for (const GList *item = calls; item; item = item->next) {
        Record__Call *const call = item->data;
        call->function = keep_name(profile, call->function);
        g_ptr_array_add(profile->calls, call);
    }
}

uint64_t profile_useful(const struct profile_rank *rank)
{
    return rank->window - rank->mpi_time;
}
