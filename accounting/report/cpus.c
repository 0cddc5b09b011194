#include "accounting/report/cpus.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

void cpus_add(struct cpus *cpus, const char *list)
{
    for (char *end; g_ascii_isdigit(*list); list = end + (*end == ',')) {
        const unsigned long first = strtoul(list, &end, 10);
        const unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++)
            cpus->bits[cpu / 8] |= (uint8_t)(1U << cpu % 8);
    }
}

static bool has(const struct cpus *cpus, unsigned cpu)
{
    return cpu < MOST_CPUS && cpus->bits[cpu / 8] >> cpu % 8 & 1;
}

unsigned cpus_count(const struct cpus *cpus)
{
    unsigned count = 0;

    for (size_t i = 0; i < sizeof cpus->bits; i++)
        count += (unsigned)__builtin_popcount(cpus->bits[i]);
    return count;
}

char *cpus_list(const struct cpus *cpus)
{
    GString *const list = g_string_new("");

    for (unsigned cpu = 0; cpu < MOST_CPUS; cpu++) {
        if (!has(cpus, cpu))
            continue;
        if (!has(cpus, cpu - 1))
            g_string_append_printf(list, "%s%u", list->len > 0 ? "," : "", cpu);
        else if (!has(cpus, cpu + 1))
            g_string_append_printf(list, "-%u", cpu);
    }
    return g_string_free(list, false);
}
