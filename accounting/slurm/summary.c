#include "accounting/slurm/summary.h"

#include <glib.h>
#include <inttypes.h>

#include "common/clock.h"

/* Raise the version if the keys change, and keep the old ones known to summary_may_replace. */
#define OPENING "{\"mpiacct\":1"

enum key { RANKS, CPU_TIME, MPI_TIME, MPI_PERCENT, SENT, RECEIVED, BALANCE, KEY_COUNT };

static const char *const keys[KEY_COUNT] = {
    [RANKS] = "ranks", [CPU_TIME] = "cpu_s",    [MPI_TIME] = "mpi_s",  [MPI_PERCENT] = "mpi_pct",
    [SENT] = "sent",   [RECEIVED] = "received", [BALANCE] = "balance",
};

/* Each of these returns NULL for a value that is not known. */
static char *whole(bool known, uint64_t value)
{
    return known ? g_strdup_printf("%" PRIu64, value) : NULL;
}

static char *decimal(bool known, double value, int decimals)
{
    return known ? g_strdup_printf("%.*f", decimals, value) : NULL;
}

static char *metric(const struct totals *totals, enum metric which)
{
    return whole(metrics_has(&totals->metrics, which), totals->metrics.value[which]);
}

static char *seconds(bool known, uint64_t us)
{
    return decimal(known, (double)us / (double)US_PER_S, 3);
}

char *summary_create(const struct totals *totals)
{
    const struct metrics *const metrics = &totals->metrics;
    uint64_t cpu_time;
    double percent;
    double balance;
    const bool has_cpu_time = totals_cpu_time(totals, &cpu_time);
    const bool has_percent = totals_mpi_percent(totals, &percent);
    const bool has_balance = totals_efficiency(totals, TALLY_LOAD_BALANCE, &balance);
    char *const values[KEY_COUNT] = {
        [RANKS] = whole(totals->tally[TALLY_RANKS] > 0, totals->tally[TALLY_RANKS]),
        [CPU_TIME] = seconds(has_cpu_time, cpu_time),
        [MPI_TIME] =
            seconds(metrics_has(metrics, METRIC_MPI_TIME), metrics->value[METRIC_MPI_TIME]),
        [MPI_PERCENT] = decimal(has_percent, percent, 1),
        [SENT] = metric(totals, METRIC_SENT),
        [RECEIVED] = metric(totals, METRIC_RECEIVED),
        [BALANCE] = decimal(has_balance, balance, 3),
    };
    GString *const text = g_string_new(OPENING);

    for (enum key key = 0; key < KEY_COUNT; key++) {
        g_string_append_printf(text, ",\"%s\":%s", keys[key], values[key] ? values[key] : "null");
        g_free(values[key]);
    }
    g_string_append_printf(text, ",\"partial\":%s}", totals_partial(totals) ? "true" : "false");
    return g_string_free(text, false);
}

bool summary_may_replace(const char *text)
{
    g_autoptr(GString) pattern = g_string_new("\\A\\Q" OPENING "\\E");

    if (!text || !*text)
        return true;
    for (enum key key = 0; key < KEY_COUNT; key++)
        g_string_append_printf(pattern, ",\"%s\":(null|[0-9.]+)", keys[key]);
    g_string_append(pattern, ",\"partial\":(true|false)\\}\\z");
    return g_regex_match_simple(pattern->str, text, G_REGEX_RAW, 0);
}
