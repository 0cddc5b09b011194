#include "accounting/collector/health.h"

#include <sys/resource.h>
#include <time.h>

#include "accounting/model/packing.h"
#include "accounting/store/upkeep.h"

bool health_tell(struct store *store, const struct config *config, struct writer *writer,
                 const struct store_reader *reader, struct error *error)
{
    const struct writer_health records = writer_health(writer);
    struct arrears arrears;
    struct rusage usage;

    if (!upkeep_count_arrears(store, config->cluster_name, time(NULL), &arrears, error))
        return false;
    getrusage(RUSAGE_SELF, &usage);
    const struct {
        const char *name;
        double value;
        const char *help;
    } gauges[] = {
        {"last_commit_timestamp_seconds", (double)records.last_commit,
         "When the collector last stored a record, or 0."},
        {"records_stored_total", (double)records.stored,
         "Records and snapshots that it has stored."},
        {"records_repeated_total", (double)records.repeated,
         "Those that it had, or that came after their job was purged."},
        {"records_rejected_total", (double)records.rejected, "Those that were corrupt."},
        {"records_refused_total", (double)records.refused,
         "Those that it could not store, and that their nodes keep."},
        {"disk_full", records.disk_full,
         "Whether the store's disk was too full when the last record came."},
        {"unbooked_jobs", (double)arrears.unbooked,
         "Jobs that ended ten minutes ago and are not in the daily sums."},
        {"unasked_jobs", (double)(config->uses_slurmdbd ? arrears.unasked : 0),
         "Jobs whose question to slurmdbd is ten minutes overdue."},
        {"peak_memory_bytes", 1024 * (double)usage.ru_maxrss, "Its greatest resident memory."},
    };
    g_autoptr(GByteArray) page = g_byte_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(gauges); i++) {
        g_autofree char *name = g_strconcat("mpiacct_collector_", gauges[i].name, NULL);
        Query__Gauge gauge = QUERY__GAUGE__INIT;
        Query__Item item = QUERY__ITEM__INIT;
        gauge.name = name;
        gauge.help = (char *)gauges[i].help;
        gauge.value = gauges[i].value;
        item.gauge = &gauge;
        packing_append_item(page, &item);
    }
    return reader->take_page(reader->context, page->data, page->len, error);
}
