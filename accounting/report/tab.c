#include "accounting/report/tab.h"

#include <inttypes.h>

/* Something on its way into the groups. */
struct posting {
    struct tab *tab;
    const struct piece *piece;
    struct labels labels;
    const struct span *life; /* NULL if all of it lies in the piece */
    int sign;
};

static bool add_key(struct tab *tab, const char *word, struct error *error)
{
    const enum key key = key_find(word);

    if (key == KEY_COUNT)
        return fail(error, "the collector has no key \"%.30s\"; upgrade it", word);
    const enum origin origin = key_info[key].origin;
    const enum part_kind parts = origin == FROM_NODE   ? PARTS_NODES
                                 : origin == FROM_CALL ? PARTS_CALLS
                                                       : tab->parts;
    if (tab->parts != PARTS_NONE && parts != tab->parts)
        return fail(error, "calls are not kept by node; see mpiacct --nodes and --calls");
    tab->parts = parts;
    if (origin <= FROM_JOB)
        tab->grain = MAX(tab->grain, origin);
    key_list_add(&tab->keys, key);
    return true;
}

bool tab_init(struct tab *tab, char *const *words, size_t count, unsigned tables,
              struct error *error)
{
    *tab = (struct tab){.grain = FROM_SITE, .parts = PARTS_NONE};
    for (size_t i = 0; i < count; i++)
        if (!add_key(tab, words[i], error))
            return false;
    tab->groups = groups_create(&tab->keys, tables);
    return true;
}

void tab_clear(struct tab *tab)
{
    groups_destroy(tab->groups);
}

static void post_sum(const struct posting *posting, const struct sum *sum)
{
    struct sum *const total = groups_find(posting->tab->groups, &posting->labels, sum_shape(sum));
    struct sum share;

    if (!total) {
        posting->tab->failure =
            "the reports being made have too many rows; take a shorter period or "
            "fewer users, or another key";
        return;
    }
    if (posting->life) {
        sum_share(&share, sum, *posting->life, posting->piece->span);
        sum = &share;
    }
    sum_add(total, sum, posting->sign);
    if (posting->piece->opens)
        total->amount[AMOUNT_JOBS] += total->amount[AMOUNT_CARRIED];
    total->amount[AMOUNT_CARRIED] = 0;
}

static void post_part(const struct part *part, void *context)
{
    struct posting *const posting = context;
    char size[24] = "";

    if (key_list_has(&posting->tab->keys, KEY_MESSAGE_SIZE))
        g_snprintf(size, sizeof size, "%" PRIu64, record_least_size(part->size_class));
    posting->labels.key[KEY_NODE] = posting->labels.key[KEY_FUNCTION] = part->name;
    posting->labels.key[KEY_MESSAGE_SIZE] = size;
    post_sum(posting, &part->sum);
    posting->labels.key[KEY_MESSAGE_SIZE] = NULL;
}

static void post(struct posting *posting, const struct sum *sum, GBytes *parts)
{
    posting->labels.key[KEY_DAY] = posting->piece->day;
    posting->labels.key[KEY_MONTH] = posting->piece->month;
    if (posting->tab->parts == PARTS_NONE)
        post_sum(posting, sum);
    else if (!parts_each(parts, post_part, posting))
        posting->tab->failure = "the sums of a day are corrupt";
}

void tab_add_sum(struct tab *tab, const struct piece *piece, const struct labels *labels,
                 const struct sum *sum, GBytes *parts)
{
    post(&(struct posting){tab, piece, *labels, NULL, 1}, sum, parts);
}

void tab_add_entry(struct tab *tab, const struct piece *pieces, size_t count,
                   const struct entry *entry, int sign)
{
    GBytes *const parts = tab->parts == PARTS_NONE ? NULL : entry->parts[tab->parts];

    for (size_t i = 0; i < count && pieces[i].span.start < entry->life.end;) {
        /* Pieces of the same rows add up exactly, so they go as one. */
        struct piece joined = pieces[i++];
        for (; i < count && !pieces[i].opens && pieces[i].span.start < entry->life.end; i++)
            joined.span.end = pieces[i].span.end;
        if (joined.span.end > entry->life.start)
            post(&(struct posting){tab, &joined, entry->labels, &entry->life, sign}, &entry->sum,
                 parts);
    }
}
