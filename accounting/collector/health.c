#include "accounting/collector/health.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>

#include "accounting/store/packing.h"
#include "accounting/store/upkeep.h"

static atomic_uint_least64_t counts[HEALTH_EVENT_COUNT];
static atomic_int_least64_t times[HEALTH_EVENT_COUNT]; /* of the last */

void health_note(enum health_event event)
{
    counts[event]++;
    times[event] = time(NULL);
}

bool health_tell(struct store *store, const struct config *config,
                 const struct store_reader *reader, struct error *error)
{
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
        {"start_timestamp_seconds", (double)times[HEALTH_STARTED], "When the collector started."},
        {"last_record_timestamp_seconds", (double)times[HEALTH_STORED],
         "When it last stored a record, or 0."},
        {"records_stored_total", (double)counts[HEALTH_STORED],
         "Records and snapshots that it has acknowledged."},
        {"records_rejected_total", (double)counts[HEALTH_REJECTED], "Records that were corrupt."},
        {"records_deferred_total", (double)counts[HEALTH_DEFERRED],
         "Records that it could not store, and that their nodes keep."},
        {"requests_failed_total", (double)counts[HEALTH_FAILED],
         "Requests of any kind that it answered with an error."},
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
