#include "accounting/report/calendar.h"

#include "common/clock.h"

enum { JULIAN_1970 = 719163 };

static uint32_t julian_of(GTimeZone *zone, int64_t time)
{
    const int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time);
    const int64_t local = time + g_time_zone_get_offset(zone, interval);

    return (uint32_t)((local + (int64_t)JULIAN_1970 * S_PER_DAY) / S_PER_DAY);
}

/* By bisection, since a change of the clocks can skip midnight or repeat it. */
static int64_t first_second(GTimeZone *zone, uint32_t julian)
{
    int64_t before = ((int64_t)julian - JULIAN_1970 - 1) * S_PER_DAY;
    int64_t within = before + (int64_t)2 * S_PER_DAY;

    while (within - before > 1) {
        const int64_t middle = before + (within - before) / 2;
        *(julian_of(zone, middle) < julian ? &before : &within) = middle;
    }
    return within;
}

static GDate date_of(GTimeZone *zone, int64_t time)
{
    GDate date;

    g_date_clear(&date, 1);
    g_date_set_julian(&date, julian_of(zone, time));
    return date;
}

struct span calendar_span(GTimeZone *zone, enum term term, int64_t time)
{
    GDate date = date_of(zone, time);

    if (term == TERM_MONTH)
        g_date_set_day(&date, 1);
    const int64_t start = first_second(zone, g_date_get_julian(&date));
    (term == TERM_MONTH ? g_date_add_months : g_date_add_days)(&date, 1);
    const int64_t end = first_second(zone, g_date_get_julian(&date));
    /* In a few zones the clocks have gone back from one day into the one before. */
    return (struct span){MIN(start, time), MAX(end, time + 1)};
}

void calendar_name(GTimeZone *zone, enum term term, int64_t time, char name[DATE_SIZE])
{
    const GDate date = date_of(zone, time);

    g_date_strftime(name, DATE_SIZE, term == TERM_MONTH ? "%Y-%m" : "%Y-%m-%d", &date);
}
