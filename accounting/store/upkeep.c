#include "accounting/store/upkeep.h"

#include "accounting/store/sql.h"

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
    return hours > 0 ? upkeep->now - (int64_t)hours * 3600 : 0;
}

bool upkeep_run(struct store *store, const struct config *config, struct upkeep *upkeep,
                struct error *error)
{
    struct purge *const purge = &upkeep->purge;
    uint64_t before;

    do {
        before = upkeep->booked;
        if (!store_book(store, upkeep->cluster, upkeep->now - SETTLE_SECONDS, upkeep->batch,
                        &upkeep->booked, error))
            return false;
    } while (upkeep->booked > before && go_on(upkeep));

    purge->records_before = limit_of(upkeep, config->purge_ranks_after);
    purge->jobs_before = limit_of(upkeep, config->purge_jobs_after);
    purge->more = purge->records_before > 0 || purge->jobs_before > 0;
    while (purge->more && go_on(upkeep))
        if (!store_purge(store, upkeep->cluster, purge, error))
            return false;
    return true;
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
