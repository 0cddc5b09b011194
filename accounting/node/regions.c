#include "accounting/node/regions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/node/rows.h"
#include "common/clock.h"

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct region_row *)a)->path, ((const struct region_row *)b)->path);
}

static void fold(void *total, const void *part)
{
    record_fold_region(&((struct region_row *)total)->region,
                       &((const struct region_row *)part)->region);
}

static const struct row_type type = {sizeof(struct region_row), (size_t)2 * LEDGER_MAX_REGIONS,
                                     compare, fold};

/* A snapshot may catch a region half begun, when its numbers have wrapped. */
static uint64_t settle(uint64_t value, uint64_t now, bool open)
{
    const uint64_t sum = value + (open ? now : 0);
    return sum > METRIC_MAX ? 0 : sum;
}

static void name_row(struct region_row *row, const struct ledger_region *region, const char *parent)
{
    const size_t start = parent ? strlen(parent) + 1 : 0;

    if (snprintf(row->path, sizeof row->path, "%s%s%.*s", parent ? parent : "", parent ? "/" : "",
                 (int)sizeof region->name - 1, region->name) < 0 ||
        start >= sizeof row->path)
        return;
    for (char *slash = row->path + start; (slash = strchr(slash, '/'));)
        *slash = '_';
}

static Record__Region count_region(const struct ledger_region *from, const struct metrics *totals,
                                   uint64_t end, bool finalized)
{
    const uint64_t *const value = totals->value;
    Record__Region region = RECORD__REGION__INIT;

    region.entries = metric_sum(from->entries, 0);
    region.time_ns = settle(from->time_ns, end, from->open);
    region.mpi_time_ns = settle(from->mpi_ns, value[METRIC_MPI_TIME] * NS_PER_US, from->open);
    if (region.mpi_time_ns > region.time_ns)
        region.mpi_time_ns = region.time_ns;
    region.sent = settle(from->sent, value[METRIC_SENT], from->open);
    region.received = settle(from->received, value[METRIC_RECEIVED], from->open);
    region.messages = settle(from->messages, value[METRIC_MESSAGES], from->open);
    region.misnested = metric_sum(from->misnested, from->open && finalized);
    region.has_misnested = region.misnested > 0;
    return region;
}

bool regions_read(struct regions *regions, const struct ledger_header *header,
                  const struct ledger_entry *entries, size_t count, const struct metrics *totals,
                  uint64_t end, bool sampled)
{
    size_t wanted = 0;

    for (size_t i = 0; i < count && wanted < LEDGER_MAX_REGIONS; i++)
        wanted += entries[i].kind == ENTRY_REGION;
    if (wanted == 0)
        return true;
    const char **const paths = calloc(count, sizeof *paths); /* of the entries that are regions */
    regions->rows = paths ? calloc(wanted, sizeof *regions->rows) : NULL;

    for (size_t i = 0; regions->rows && i < count && regions->count < wanted; i++) {
        const struct ledger_region *const from = &entries[i].region;
        if (entries[i].kind != ENTRY_REGION)
            continue;
        struct region_row *const row = &regions->rows[regions->count++];
        name_row(row, from, from->parent < i ? paths[from->parent] : NULL);
        paths[i] = row->path;
        row->region = count_region(from, totals, end, header->state >= LEDGER_FINALIZING);
        row->region.has_sampled = row->region.sampled = sampled;
    }
    free(paths);
    if (!regions->rows)
        return false;
    regions->count = rows_sort(&type, regions->rows, regions->count);
    for (size_t i = 0; i < regions->count; i++)
        regions->rows[i].region.ranks = 1;
    return true;
}

bool regions_add(struct regions *total, const struct regions *part)
{
    return rows_add(&type, &total->rows, &total->count, part->rows, part->count);
}

void regions_list(const struct regions *regions, Record__Region **list)
{
    for (size_t i = 0; i < regions->count; i++) {
        regions->rows[i].region.path = regions->rows[i].path;
        list[i] = &regions->rows[i].region;
    }
}

void regions_clear(struct regions *regions)
{
    free(regions->rows);
    *regions = (struct regions){0};
}
