#include "accounting/store/reel.h"

#include <string.h>

#include "accounting/store/records.h"

enum { RECORDS_AT_ONCE = 128 };

#define LIST "SELECT job, id, step, node FROM records WHERE job"

struct place {
    GBytes *blob; /* NULL if there was no room to read it ahead */
    int64_t step;
    char node[];
};

/* Places whose blobs are yet to be read. */
struct listing {
    GPtrArray *places;
    GArray *rows;
};

static struct listing listing_begin(void)
{
    return (struct listing){g_ptr_array_new(), g_array_new(false, false, sizeof(int64_t))};
}

static void listing_add(struct listing *listing, struct statement *select, struct reel *reels)
{
    while (sql_row(select)) {
        const int64_t job = sql_int(select);
        const int64_t row = sql_int(select);
        const int64_t step = sql_int(select);
        const char *const node = sql_text(select);
        const size_t size = strlen(node) + 1;
        struct place *const place = g_malloc0(sizeof *place + size);
        struct reel *reel = reels;
        while (reel->job != job)
            reel++;
        place->step = step;
        memcpy(place->node, node, size);
        g_queue_push_tail(&reel->ahead, place);
        g_ptr_array_add(listing->places, place);
        g_array_append_val(listing->rows, row);
    }
}

static void listing_finish(struct listing *listing, struct store *store)
{
    g_autofree GBytes **blobs = g_new0(GBytes *, listing->rows->len + 1);

    records_load_blobs(store, (const void *)listing->rows->data, listing->rows->len, blobs);
    for (unsigned i = 0; i < listing->places->len; i++)
        ((struct place *)listing->places->pdata[i])->blob = blobs[i];
    g_ptr_array_unref(listing->places);
    g_array_unref(listing->rows);
}

void reels_read_ahead(struct store *store, struct reel *reels, size_t count)
{
    int64_t jobs[SQL_BUNCH];
    size_t small = 0;

    for (size_t i = 0; i < count; i++) {
        reels[i].ended = reels[i].records <= RECORDS_AT_ONCE;
        if (reels[i].ended && reels[i].records > 0)
            jobs[small++] = reels[i].job;
    }
    if (small == 0)
        return;
    struct listing listing = listing_begin();
    listing_add(&listing,
                sql_start_bunch(store, LIST SQL_IN_BUNCH " ORDER BY job, step, node", jobs, small),
                reels);
    listing_finish(&listing, store);
}

/* No one condition for "after this step and node" lets both databases use the index. */
static void read_on(struct store *store, struct reel *reel)
{
    struct listing listing = listing_begin();

    if (reel->next_node) {
        struct statement *const rest =
            SQL(store, LIST " = ? AND step = ? AND node >= ? ORDER BY node LIMIT ?", reel->job,
                reel->next_step);
        listing_add(&listing, sql_bind_int(sql_bind_text(rest, reel->next_node), RECORDS_AT_ONCE),
                    reel);
        reel->next_step++;
    }
    if (reel->ahead.length < RECORDS_AT_ONCE)
        listing_add(&listing,
                    SQL(store, LIST " = ? AND step >= ? ORDER BY step, node LIMIT ?", reel->job,
                        reel->next_step, RECORDS_AT_ONCE - reel->ahead.length),
                    reel);
    listing_finish(&listing, store);
    g_clear_pointer(&reel->next_node, g_free);
    reel->ended = reel->ahead.length < RECORDS_AT_ONCE;
    if (reel->ended)
        return;
    const struct place *const last = g_queue_peek_tail(&reel->ahead);
    reel->next_step = last->step;
    reel->next_node = g_strconcat(last->node, "\1", NULL);
}

static void place_destroy(void *place)
{
    g_bytes_unref(((struct place *)place)->blob);
    g_free(place);
}

/* Returns NULL if there is none. */
static const struct place *first_from(struct store *store, struct reel *reel, int64_t step)
{
    const struct place *place;

    while ((place = g_queue_peek_head(&reel->ahead)) && place->step < step)
        place_destroy(g_queue_pop_head(&reel->ahead));
    if (place || reel->ended)
        return place;
    if (!reel->next_node || reel->next_step < step) {
        reel->next_step = step;
        g_clear_pointer(&reel->next_node, g_free);
    }
    read_on(store, reel);
    return g_queue_peek_head(&reel->ahead);
}

/* By its node, since the record may have been replaced, and so have another row. */
static GBytes *load_late(struct store *store, int64_t job, const struct place *place)
{
    return records_load_blob(store, records_find(store, job, place->step, place->node));
}

GBytes *reel_next(struct store *store, struct reel *reel, int64_t step)
{
    const struct place *place;
    GBytes *blob = NULL;

    while (!blob && (place = first_from(store, reel, step)) &&
           (step == REEL_ANY_STEP || place->step == step)) {
        blob = place->blob ? g_bytes_ref(place->blob) : load_late(store, reel->job, place);
        place_destroy(g_queue_pop_head(&reel->ahead));
    }
    return blob;
}

void reel_clear(struct reel *reel)
{
    g_queue_clear_full(&reel->ahead, place_destroy);
    g_clear_pointer(&reel->next_node, g_free);
}
