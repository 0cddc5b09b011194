#include "accounting/report/sum.h"

#include <glib.h>

_Static_assert(AMOUNT_COUNT < 64, "each has a bit in known");

/* More than any site adds up to, and little enough that a share of it can be worked out. */
#define MOST_HIGH UINT64_C(0x3fffffff)

#define EACH_KNOWN(i, known)                                                                     \
    for (uint64_t rest = (known), i; rest != 0 && ((i) = (uint64_t)__builtin_ctzll(rest), true); \
         rest &= rest - 1)

static const struct {
    const char *column;
    enum tally tally;
} own[] = {
#define X(id, column, tally) {column, tally},
    AMOUNTS(X)
#undef X
};

_Static_assert(G_N_ELEMENTS(own) <= AMOUNT_FIRST_METRIC, "the metrics follow");

/* The wire's bytes add up as their twins. */
static const bool adds_up[METRIC_COUNT] = {
#define BY_FOLD(id, key, field, unit, fold, help) FOLD_##fold == FOLD_SUM,
#define NEVER(...) false,
    METRICS_BY_KIND(BY_FOLD, NEVER, NEVER, BY_FOLD)};

const char *amount_column(enum amount amount)
{
    if (amount < AMOUNT_FIRST_METRIC)
        return amount < G_N_ELEMENTS(own) ? own[amount].column : NULL;
    return adds_up[amount - AMOUNT_FIRST_METRIC] ? metric_info[amount - AMOUNT_FIRST_METRIC].key
                                                 : NULL;
}

void sum_add_amount(struct sum *sum, enum amount amount, wide value)
{
    sum->known |= UINT64_C(1) << amount;
    sum->amount[amount] += value;
}

void sum_add_metrics(struct sum *sum, const struct metrics *metrics)
{
    for (enum metric i = 0; i < METRIC_COUNT; i++)
        if (adds_up[i] && metrics_has(metrics, i))
            sum_add_amount(sum, AMOUNT_OF(i), metrics->value[i]);
}

void sum_add_totals(struct sum *sum, const struct totals *totals)
{
    sum_add_metrics(sum, &totals->metrics);
    for (enum amount i = 0; i < G_N_ELEMENTS(own); i++)
        if (own[i].tally != TALLY_COUNT && metrics_has(&totals->metrics, METRIC_MPI_TIME))
            sum_add_amount(sum, i, totals->tally[own[i].tally]);
}

void sum_add(struct sum *sum, const struct sum *part, int sign)
{
    sum->known |= part->known;
    EACH_KNOWN (i, part->known)
        sum->amount[i] += sign > 0 ? part->amount[i] : -part->amount[i];
}

static wide share_until(wide value, struct span life, int64_t time)
{
    if (time <= life.start)
        return 0;
    return time >= life.end ? value : value * (time - life.start) / (life.end - life.start);
}

wide span_share(wide value, struct span life, struct span window)
{
    return share_until(value, life, window.end) - share_until(value, life, window.start);
}

void sum_share(struct sum *share, const struct sum *whole, struct span life, struct span window)
{
    *share = (struct sum){.known = whole->known};
    EACH_KNOWN (i, whole->known)
        share->amount[i] = span_share(whole->amount[i], life, window);
    share->amount[AMOUNT_JOBS] = 0;
    if (sum_has(whole, AMOUNT_JOBS))
        sum_add_amount(share, life.start < window.start ? AMOUNT_CARRIED : AMOUNT_JOBS,
                       whole->amount[AMOUNT_JOBS]);
}

bool sum_is_zero(const struct sum *sum)
{
    EACH_KNOWN (i, sum->known)
        if (sum->amount[i] != 0)
            return false;
    return true;
}

Book__Sum *sum_to_message(const struct sum *sum, struct sum_message *room)
{
    Book__Sum *const message = &room->message;

    book__sum__init(message);
    message->known = sum->known;
    message->low = room->low;
    message->high = room->high;
    EACH_KNOWN (i, sum->known) {
        const wide amount = MAX(sum->amount[i], 0);
        room->high[message->n_low] = (uint64_t)(amount >> 64);
        room->low[message->n_low++] = (uint64_t)amount;
        message->n_high = amount >> 64 ? message->n_low : message->n_high;
    }
    return message;
}

void sum_from_message(struct sum *sum, const Book__Sum *message)
{
    size_t next = 0;

    *sum = (struct sum){0};
    EACH_KNOWN (i, message->known & ((UINT64_C(1) << AMOUNT_COUNT) - 1)) {
        const wide high = next < message->n_high ? message->high[next] & MOST_HIGH : 0;
        if (next < message->n_low)
            sum_add_amount(sum, (enum amount)i, high << 64 | message->low[next++]);
    }
}
