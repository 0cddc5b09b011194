/* --ranks: a row for each rank, and for each task in which there was none. */
#include "accounting/cli/group.h"
#include "accounting/store/blob.h"

/* Runs are listed in the order in which the steps first show them. */
struct run_place {
    uint64_t id;
    uint32_t order;
};

struct place {
    uint32_t run_order;
    uint32_t rank;
    uint32_t member;
    uint32_t index; /* in the member's record */
};

struct sorter {
    const struct group *group;
    GPtrArray *records; /* by member */
    GHashTable *runs;   /* struct run_place */
    GArray *places;
    uint32_t last_order;
};

static void destroy_record(void *record)
{
    record_destroy(record);
}

/* The first run to begin in a step shares the order of the step's plain tasks, which are most
 * likely its ranks that were not counted. */
static uint32_t order_of_run(struct sorter *sorter, uint64_t id, uint32_t step_order,
                             bool *step_has_run)
{
    struct run_place *run = g_hash_table_lookup(sorter->runs, &id);

    if (!run) {
        run = g_new(struct run_place, 1);
        *run = (struct run_place){id, *step_has_run ? ++sorter->last_order : step_order};
        *step_has_run = true;
        g_hash_table_add(sorter->runs, run);
    }
    return run->order;
}

static bool is_script(const Query__Step *step, const Record__Rank *rank)
{
    return step->step_id == STEP_BATCH && !step->named && !rank->has_run;
}

static void find_places(struct sorter *sorter, bool with_script)
{
    const Query__Step *step = NULL;
    uint32_t step_order = 0;
    bool step_has_run = false;

    for (uint32_t member = 0; member < sorter->records->len; member++) {
        const Record__Node *const record = sorter->records->pdata[member];
        if (member == 0 || step != member_at(sorter->group, member)->step) {
            step = member_at(sorter->group, member)->step;
            step_order = ++sorter->last_order;
            step_has_run = false;
        }
        for (uint32_t i = 0; i < record->n_ranks; i++) {
            const Record__Rank *const rank = record->ranks[i];
            struct place place = {step_order, rank->rank, member, i};
            if (rank->has_run)
                place.run_order =
                    order_of_run(sorter, record->runs[rank->run]->id, step_order, &step_has_run);
            if (with_script || !is_script(step, rank))
                g_array_append_val(sorter->places, place);
        }
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct place *const a = left;
    const struct place *const b = right;

    if (a->run_order != b->run_order)
        return a->run_order < b->run_order ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

bool group_each_rank(const struct group *group, rank_visitor *visit, void *context,
                     struct error *error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(destroy_record);
    g_autoptr(GHashTable) runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct place));
    struct sorter sorter = {group, records, runs, places, 0};

    for (unsigned i = 0; i < group->members->len; i++) {
        const ProtobufCBinaryData *const blob = &member_at(group, i)->blob;
        Record__Node *record;
        if (!blob_unpack(blob->data, blob->len, &record, error))
            return false;
        g_ptr_array_add(records, record);
    }
    find_places(&sorter, false);
    if (places->len == 0)
        find_places(&sorter, true);
    g_array_sort(places, compare_places);

    for (unsigned i = 0; i < places->len; i++) {
        const struct place *const place = &g_array_index(places, struct place, i);
        const Record__Node *const record = records->pdata[place->member];
        struct row row = {group->job, member_at(group, place->member)->step, record->node,
                          .rank = record->ranks[place->index]};
        totals_of_rank(&row.totals, record, row.rank);
        visit(&row, context);
    }
    return true;
}

static void write_rank(struct row *row, void *output)
{
    output_row(output, row);
}

bool view_ranks(const struct group *group, struct output *output, struct error *error)
{
    return group_each_rank(group, write_rank, output, error);
}
