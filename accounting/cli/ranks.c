/* --ranks: a row for each rank, and for each task in which there was none. */
#include "accounting/cli/group.h"
#include "accounting/store/blob.h"

/* Runs are listed in the order in which the steps first show them. */
struct run_place {
    uint64_t id;
    uint32_t order;
    uint32_t number;
};

struct place {
    uint32_t run_order;
    uint32_t rank;
    uint32_t member;
    uint32_t index; /* in the member's record */
};

/* Past this many ranks, calls, regions and peers, a record is unpacked once to find its ranks'
 * places, and again from its first row to its last. That way a million ranks are not in memory at
 * once, unless they were dealt out cyclically. */
enum { MOST_KEPT = 20000 };

struct source {
    Record__Node *record;
    uint32_t rows_left;
    double cpus_per_rank;
};

struct walk {
    const struct group *group;
    struct source *sources; /* by member */
    GHashTable *runs;       /* struct run_place */
    GArray *places;
    size_t seen; /* towards MOST_KEPT */
    uint32_t last_order;
    uint32_t step_order;
    bool step_has_run;
};

/* The first run to begin in a step shares the order of the step's plain tasks, which are most
 * likely its ranks that were not counted. */
static const struct run_place *place_run(struct walk *walk, uint64_t id)
{
    struct run_place *run = g_hash_table_lookup(walk->runs, &id);

    if (!run) {
        run = g_new(struct run_place, 1);
        *run = (struct run_place){id, walk->step_has_run ? ++walk->last_order : walk->step_order,
                                  g_hash_table_size(walk->runs) + 1};
        walk->step_has_run = true;
        g_hash_table_add(walk->runs, run);
    }
    return run;
}

static bool is_script(const Query__Step *step, const Record__Rank *rank)
{
    return step->step_id == STEP_BATCH && !step->named && !rank->has_run;
}

static void place_ranks(struct walk *walk, uint32_t member, const Record__Node *record,
                        bool with_script)
{
    const Query__Step *const step = member_at(walk->group, member)->step;

    if (member == 0 || step != member_at(walk->group, member - 1)->step) {
        walk->step_order = ++walk->last_order;
        walk->step_has_run = false;
    }
    walk->seen += record->n_calls;
    for (uint32_t i = 0; i < record->n_ranks; i++) {
        const Record__Rank *const rank = record->ranks[i];
        struct place place = {walk->step_order, rank->rank, member, i};
        walk->seen += 1 + rank->n_calls + rank->n_regions + (rank->peers ? rank->peers->n_rank : 0);
        if (rank->has_run)
            place.run_order = place_run(walk, record->runs[rank->run]->id)->order;
        if (with_script || !is_script(step, rank)) {
            g_array_append_val(walk->places, place);
            walk->sources[member].rows_left++;
        }
    }
}

static bool open_source(struct walk *walk, uint32_t member, struct error *error)
{
    const ProtobufCBinaryData *const blob = &member_at(walk->group, member)->blob;
    struct source *const source = &walk->sources[member];

    if (source->record)
        return true;
    if (!blob_unpack(blob->data, blob->len, &source->record, error))
        return false;
    source->cpus_per_rank = totals_cpus_per_rank(source->record);
    return true;
}

static bool find_places(struct walk *walk, bool with_script, struct error *error)
{
    for (uint32_t member = 0; member < walk->group->members->len; member++) {
        struct source *const source = &walk->sources[member];
        if (!open_source(walk, member, error))
            return false;
        place_ranks(walk, member, source->record, with_script);
        if (walk->seen > MOST_KEPT)
            g_clear_pointer(&source->record, record_destroy);
    }
    return true;
}

static int compare_places(const void *left, const void *right)
{
    const struct place *const a = left;
    const struct place *const b = right;

    if (a->run_order != b->run_order)
        return a->run_order < b->run_order ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void make_row(struct walk *walk, const struct place *place, struct row *row)
{
    const struct source *const source = &walk->sources[place->member];
    const Record__Node *const record = source->record;

    *row = (struct row){walk->group->job, member_at(walk->group, place->member)->step, record->node,
                        .rank = record->ranks[place->index]};
    row->cpus = row->rank->cpus;
    totals_of_rank(&row->totals, record, row->rank);
    totals_count_core_time(&row->totals, source->cpus_per_rank);
    if (row->rank->has_run) {
        row->run = record->runs[row->rank->run];
        row->run_number = place_run(walk, row->run->id)->number;
    }
}

static bool visit_places(struct walk *walk, rank_visitor *visit, void *context, struct error *error)
{
    g_array_sort(walk->places, compare_places);
    for (unsigned i = 0; i < walk->places->len; i++) {
        const struct place *const place = &g_array_index(walk->places, struct place, i);
        struct source *const source = &walk->sources[place->member];
        struct row row;
        if (!open_source(walk, place->member, error))
            return false;
        make_row(walk, place, &row);
        visit(&row, context);
        if (--source->rows_left == 0)
            record_destroy(g_steal_pointer(&source->record));
    }
    return true;
}

bool group_each_rank(const struct group *group, rank_visitor *visit, void *context,
                     struct error *error)
{
    g_autoptr(GHashTable) runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct place));
    struct walk walk = {group, g_new0(struct source, group->members->len), runs, .places = places};
    const bool ok = find_places(&walk, false, error) &&
                    (places->len > 0 || find_places(&walk, true, error)) &&
                    visit_places(&walk, visit, context, error);

    for (unsigned i = 0; i < group->members->len; i++)
        if (walk.sources[i].record)
            record_destroy(walk.sources[i].record);
    g_free(walk.sources);
    return ok;
}

static void write_rank(struct row *row, void *output)
{
    output_row(output, row);
}

bool view_ranks(const struct group *group, struct output *output, struct error *error)
{
    return group_each_rank(group, write_rank, output, error);
}
