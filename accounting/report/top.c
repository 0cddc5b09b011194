#include "accounting/report/top.h"

struct top {
    size_t count;
    GSequence *contenders; /* the least first */
};

struct contender {
    wide lost;
    struct span period;
    struct entry *entry;
};

static void contender_destroy(void *contender)
{
    entry_destroy(((struct contender *)contender)->entry);
    g_free(contender);
}

static int compare_contenders(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct contender *const a = left;
    const struct contender *const b = right;

    return (a->lost > b->lost) - (a->lost < b->lost);
}

struct top *top_create(size_t count)
{
    return g_memdup2(&(struct top){count, g_sequence_new(contender_destroy)}, sizeof(struct top));
}

void top_destroy(struct top *top)
{
    if (!top)
        return;
    g_sequence_free(top->contenders);
    g_free(top);
}

static bool is_full(const struct top *top)
{
    return (size_t)g_sequence_get_length(top->contenders) == top->count;
}

wide top_bar(const struct top *top)
{
    const struct contender *const least =
        is_full(top) ? g_sequence_get(g_sequence_get_begin_iter(top->contenders)) : NULL;

    return least ? least->lost : 0;
}

static wide lost_within(const struct entry *entry, struct span period)
{
    return span_share(entry->sum.amount[AMOUNT_LOST_CORE_TIME], entry->life, period);
}

bool top_admits(const struct top *top, const struct entry *entry, struct span period)
{
    return lost_within(entry, period) > top_bar(top);
}

void top_add(struct top *top, struct entry *entry, struct span period)
{
    const struct contender contender = {lost_within(entry, period), period, entry};

    if (is_full(top))
        g_sequence_remove(g_sequence_get_begin_iter(top->contenders));
    g_sequence_insert_sorted(top->contenders, g_memdup2(&contender, sizeof contender),
                             compare_contenders, NULL);
}

static void post_contender(void *data, void *tab)
{
    const struct contender *const contender = data;

    tab_add_entry(tab, &(struct piece){contender->period, .opens = true}, 1, contender->entry, 1);
}

void top_post(const struct top *top, struct tab *tab)
{
    g_sequence_foreach(top->contenders, post_contender, tab);
}
