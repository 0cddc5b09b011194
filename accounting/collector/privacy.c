#include "accounting/collector/privacy.h"

#include <glib.h>
#include <string.h>

#include "common/clock.h"
#include "common/text.h"

enum {
    FRESH_SECONDS = 5,    /* an answer of slurmdbd, or its silence, is not asked for again */
    PUBLIC_SECONDS = 30,  /* nor is its word that jobs are not private, which holds for everyone */
    USABLE_SECONDS = 600, /* an answer holds while slurmdbd gives no other */
};

struct privacy {
    const struct helper *helper;
    GMutex lock;
    GHashTable *answers; /* by uid */
    uint64_t silent_until;
    uint64_t public_until;
};

struct answer {
    uint64_t time;
    bool private_jobs;
    bool private_usage;
    bool is_operator;
    char accounts[];
};

struct privacy *privacy_create(const struct helper *helper)
{
    struct privacy *const privacy = g_new0(struct privacy, 1);

    privacy->helper = helper;
    privacy->answers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_mutex_init(&privacy->lock);
    return privacy;
}

void privacy_destroy(struct privacy *privacy)
{
    if (!privacy)
        return;
    g_hash_table_destroy(privacy->answers);
    g_mutex_clear(&privacy->lock);
    g_free(privacy);
}

static const struct answer *recall(const struct privacy *privacy, uid_t uid, uint64_t seconds)
{
    const struct answer *const answer =
        g_hash_table_lookup(privacy->answers, GUINT_TO_POINTER(uid));

    return answer && elapsed(answer->time, monotonic_ns()) < seconds * NS_PER_S ? answer : NULL;
}

static void ask(struct privacy *privacy, uid_t uid)
{
    g_autofree struct rights *rights = g_new0(struct rights, 1);

    rights->uid = uid;
    if (!helper_get_rights(privacy->helper, rights)) {
        privacy->silent_until = monotonic_ns() + FRESH_SECONDS * NS_PER_S;
        return;
    }
    privacy->public_until = rights->private_jobs || rights->private_usage
                                ? 0
                                : monotonic_ns() + PUBLIC_SECONDS * NS_PER_S;
    const size_t size = strlen(rights->accounts) + 1;
    struct answer *const answer = g_malloc(sizeof *answer + size);
    *answer = (struct answer){monotonic_ns(), rights->private_jobs, rights->private_usage,
                              rights->is_operator};
    memcpy(answer->accounts, rights->accounts, size);
    g_hash_table_insert(privacy->answers, GUINT_TO_POINTER(uid), answer);
}

static void consult_slurmdbd(struct viewer *viewer, bool hidden)
{
    struct privacy *const privacy = viewer->privacy;

    if (!recall(privacy, viewer->uid, FRESH_SECONDS) && monotonic_ns() >= privacy->silent_until)
        ask(privacy, viewer->uid);
    const struct answer *const answer = recall(privacy, viewer->uid, USABLE_SECONDS);
    if (answer) {
        viewer->sees_all = answer->is_operator || (!hidden && !answer->private_jobs &&
                                                   !(viewer->for_report && answer->private_usage));
        viewer->accounts = g_strdup(answer->accounts);
    }
}

/* Reads a PrivateData value as Slurm does. One that is not known hides jobs. */
static bool hides_jobs(const char *private_data, bool for_report)
{
    return !private_data || strcasestr(private_data, "job") || strcasestr(private_data, "all") ||
           (for_report && strcasestr(private_data, "usage"));
}

static void look_up(struct viewer *viewer)
{
    struct privacy *const privacy = viewer->privacy;
    const struct config *const config = viewer->config;
    const bool overridden = config->private_data != NULL;
    const bool hidden = hides_jobs(overridden ? config->private_data : config->slurm_private_data,
                                   viewer->for_report);

    viewer->sees_all =
        config_is_slurm_admin(config, viewer->uid) || (!hidden && (overridden || !privacy->helper));
    if (viewer->sees_all || !privacy->helper)
        return;

    g_mutex_lock(&privacy->lock);
    if (!hidden && monotonic_ns() < privacy->public_until)
        viewer->sees_all = true;
    else
        consult_slurmdbd(viewer, hidden);
    g_mutex_unlock(&privacy->lock);
}

bool viewer_may_see(struct viewer *viewer, uint32_t owner, const char *account)
{
    if (owner == viewer->uid)
        return true;
    if (!viewer->looked_up)
        look_up(viewer);
    viewer->looked_up = true;
    return viewer->sees_all || (account && text_list_has(viewer->accounts, account));
}

void viewer_clear(struct viewer *viewer)
{
    g_free(viewer->accounts);
}
