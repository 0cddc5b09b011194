#include "accounting/report/plan.h"

static bool fits(struct span span, int64_t start, int64_t limit)
{
    return span.start == start && span.end <= limit;
}

enum term plan_term(const struct key_list *keys)
{
    return key_list_has(keys, KEY_DAY)     ? TERM_DAY
           : key_list_has(keys, KEY_MONTH) ? TERM_MONTH
                                           : TERM_NONE;
}

GArray *plan_create(GTimeZone *zone, struct span period, enum term rows)
{
    GArray *const plan = g_array_new(false, false, sizeof(struct piece));
    const bool by_day = rows == TERM_DAY;

    for (int64_t time = period.start; time < period.end;) {
        const struct span day = calendar_span(zone, TERM_DAY, time);
        const struct span month = calendar_span(zone, TERM_MONTH, time);
        struct piece piece = {
            {time, MIN(day.end, period.end)},
            fits(day, time, period.end) ? TERM_DAY : TERM_NONE,
            .opens = plan->len == 0 || by_day || (month.start == time && rows == TERM_MONTH),
        };
        if (!by_day && fits(month, time, period.end)) {
            piece.span = month;
            piece.term = TERM_MONTH;
        }
        calendar_name(zone, TERM_DAY, time, piece.day);
        calendar_name(zone, TERM_MONTH, time, piece.month);
        g_array_append_val(plan, piece);
        time = piece.span.end;
    }
    return plan;
}

unsigned plan_find(const GArray *plan, int64_t time)
{
    unsigned first = 0;

    for (unsigned end = plan->len; first < end;) {
        const unsigned middle = first + (end - first) / 2;
        if (g_array_index(plan, struct piece, middle).span.end > time)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}
