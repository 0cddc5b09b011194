#include "accounting/store/upkeep.h"

#include "accounting/store/sql.h"
#include "common/clock.h"

enum {
    SETTLE_SECONDS = 90, /* by then a job has its details and records, as a rule */
    OVERDUE_SECONDS = 600,
};

static bool go_on(const struct upkeep *upkeep)
{
    return !upkeep->pause || upkeep->pause(upkeep->context);
}

static int64_t limit_of(const struct upkeep *upkeep, uint32_t hours)
{
    return hours > 0 ? upkeep->now - (int64_t)hours * S_PER_HOUR : 0;
}

static bool book(struct store *store, const char *cluster, int64_t before, struct upkeep *upkeep,
                 struct error *error)
{
    uint64_t count;

    do {
        count = upkeep->booked;
        if (!store_book(store, cluster, before, upkeep->batch, &upkeep->booked, error))
            return false;
    } while (upkeep->booked > count && go_on(upkeep));
    return true;
}

/* Another cluster's own collector goes first, so that the books get its time zone. */
static bool book_all(struct store *store, struct upkeep *upkeep, struct error *error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    const int64_t due = upkeep->now - OVERDUE_SECONDS;
    bool ok = book(store, upkeep->cluster, upkeep->now - SETTLE_SECONDS, upkeep, error);

    if (!ok)
        return false;
    sql_begin_reading(store);
    struct statement *const select =
        sql_bind_text(SQL(store,
                          "SELECT DISTINCT cluster FROM jobs WHERE stage = " STAGE_UNBOOKED
                          " AND active_until < ? AND cluster <> ?",
                          due),
                      upkeep->cluster);
    while (sql_row(select))
        g_ptr_array_add(others, g_strdup(sql_text(select)));
    ok = sql_finish(store, error);
    for (unsigned i = 0; ok && i < others->len; i++)
        ok = book(store, others->pdata[i], due, upkeep, error);
    return ok;
}

bool upkeep_run(struct store *store, const struct config *config, struct upkeep *upkeep,
                struct error *error)
{
    struct purge *const purge = &upkeep->purge;
    /* Purging makes room, so it goes on even if booking has failed. */
    const bool booked = book_all(store, upkeep, error);

    purge->awaits_slurm = config->uses_slurmdbd;
    purge->records_before = limit_of(upkeep, config->purge_ranks_after);
    purge->jobs_before = limit_of(upkeep, config->purge_jobs_after);
    purge->more = purge->records_before > 0 || purge->jobs_before > 0;
    while (purge->more && go_on(upkeep))
        if (!store_purge(store, upkeep->cluster, purge, error))
            return false;
    return booked;
}

bool upkeep_count_arrears(struct store *store, const char *cluster, int64_t now,
                          struct arrears *arrears, struct error *error)
{
    const int64_t due = now - OVERDUE_SECONDS;

    sql_begin_reading(store);
    arrears->unbooked =
        sql_value(sql_bind_text(SQL(store,
                                    "SELECT COUNT(*) FROM jobs WHERE stage = " STAGE_UNBOOKED
                                    " AND active_until < ? AND cluster = ?",
                                    due),
                                cluster));
    arrears->unasked = sql_value(sql_bind_text(
        SQL(store, "SELECT COUNT(*) FROM jobs WHERE ask_at < ? AND cluster = ?", due * 1000),
        cluster));
    return sql_finish(store, error);
}
