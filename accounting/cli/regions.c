/* --regions: a row for each phase that the program has marked, followed by those within it. */
#include "accounting/cli/breakdown.h"
#include "accounting/model/jobid.h"
#include "common/clock.h"

static GHashTable *create_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void add_regions(GHashTable *table, const struct lists *lists)
{
    for (size_t i = 0; i < lists->region_count; i++) {
        Record__Region *sum = g_hash_table_lookup(table, lists->regions[i]->path);
        if (!sum) {
            sum = g_new0(Record__Region, 1);
            sum->path = g_strdup(lists->regions[i]->path);
            g_hash_table_insert(table, sum->path, sum);
        }
        record_fold_region(sum, lists->regions[i]);
    }
}

/* With the separator before any other byte, nothing comes between a region and its parts. */
static int order_of(char byte)
{
    return byte == '/' ? 1 : 2 * (unsigned char)byte;
}

static int compare_paths(const void *left, const void *right)
{
    const char *a = ((const Record__Region *)left)->path;
    const char *b = ((const Record__Region *)right)->path;

    for (; *a && *a == *b; a++)
        b++;
    return order_of(*a) - order_of(*b);
}

static struct row region_row(const Record__Region *region, const struct row *whole)
{
    struct row row = *whole;
    struct metrics *const metrics = &row.totals.metrics;

    row.region = region;
    row.totals = (struct totals){
        .tally = {[TALLY_RANKS] = region->ranks, [TALLY_SAMPLED] = region->sampled != 0}};
    metrics_set(metrics, METRIC_WINDOW, region->time_ns / NS_PER_US);
    metrics_set(metrics, METRIC_MPI_TIME, region->mpi_time_ns / NS_PER_US);
    metrics_set(metrics, METRIC_SENT, region->sent);
    metrics_set(metrics, METRIC_RECEIVED, region->received);
    metrics_set(metrics, METRIC_MESSAGES, region->messages);
    return row;
}

static void report_misnesting(struct output *output, const struct row *row)
{
    g_autofree char *path = value_printable(row->region->path);
    char id[JOB_ID_SIZE];

    jobid_of(row->job, row->step, false, id);
    output_warn(output,
                "%s: region \"%s\" is misnested: ended out of turn, never begun or left open", id,
                path);
}

static void write_regions(struct output *output, GHashTable *table, const struct row *whole)
{
    g_autoptr(GList) regions = g_list_sort(g_hash_table_get_values(table), compare_paths);

    for (const GList *item = regions; item; item = item->next) {
        const struct row row = region_row(item->data, whole);
        output_row(output, &row);
        if (row.region->misnested > 0 && output_takes_remarks(output))
            report_misnesting(output, &row);
    }
}

static const struct breakdown by_region = {"regions", create_table, add_regions, write_regions};

bool view_regions(const struct group *group, struct output *output, struct error *error)
{
    return breakdown_write(&by_region, group, output, error);
}

bool view_regions_by_rank(const struct group *group, struct output *output, struct error *error)
{
    return breakdown_write_by_rank(&by_region, group, output, error);
}
