/* mpiacctd: the collector. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "accounting/cli/flags.h"
#include "accounting/collector/log.h"
#include "accounting/collector/server.h"
#include "accounting/collector/settings.h"
#include "accounting/store/store.h"
#include "common/user.h"

static const struct flag flags[] = {
    {'D', NULL, NULL, flag_set_true, 0, 0,
     "stay in the foreground and log to standard error, not to syslog"},
    {0},
};

static const struct program program = {
    .name = "mpiacctd",
    .summary = "the collector of mpiacct",
    .usage = "[-D]",
    .description = "Store the records that nodes send, answer mpiacct, and tell slurmdbd each "
                   "job's summary. The settings are in $MPIACCT_CONF, or else in mpiacct.conf "
                   "beside slurm.conf. SIGHUP reads them again.",
    .groups = (const struct flag_group[]){{"Options", flags, 0}, {0}},
    .examples = "MPIACCT_CONF=/etc/slurm/mpiacct.conf mpiacctd -D",
};

/* Where CollectorUser exists, nobody else can open the clients' credentials. */
static bool leave_root(const struct config *config, struct error *error)
{
    uid_t uid;

    if (config_find_user(config->collector_user, &uid) && uid != geteuid()) {
        if (geteuid() != 0)
            return fail(
                error,
                "CollectorUser is %s: start as that user or root, or set it to %s on all hosts",
                config->collector_user, g_get_user_name());
        if (!user_become(uid))
            return fail(error, "cannot become CollectorUser %s: %m", config->collector_user);
    }
    if (geteuid() == 0)
        log_line(LOG_WARNING, "running as root, which is not needed: see CollectorUser");
    else if (!config_is_collector(config, geteuid()))
        log_line(LOG_WARNING, "nodes will not trust this collector unless CollectorUser=%s",
                 g_get_user_name());
    return true;
}

/* While a failure can still be seen. An open store must not cross a fork. */
static bool check_store(const struct config *config, struct error *error)
{
    struct store *const store = store_create(config->storage, STORE_SERVE, error);
    const bool ok = store != NULL;

    store_destroy(store);
    return ok;
}

static void make_absolute(const char *variable)
{
    const char *const path = getenv(variable);

    if (path && *path) {
        g_autofree char *absolute = g_canonicalize_filename(path, NULL);
        setenv(variable, absolute, true);
    }
}

static bool detach(struct error *error)
{
    make_absolute("SLURM_CONF");
    make_absolute("MPIACCT_CONF");
    if (daemon(false, false) != 0)
        return fail(error, "cannot go to the background: %m");
    log_to_syslog();
    return true;
}

static bool serve(const struct config *config, bool foreground, struct error *error)
{
    const int fd = server_listen(config->collector_port, error);

    if (fd < 0 || !leave_root(config, error) || !check_store(config, error) ||
        (!foreground && !detach(error)))
        return false;
    if (!server_run(fd, config, error))
        return false;
    log_line(LOG_INFO, "stopped");
    return true;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    bool foreground = false;
    struct config config = {0};
    struct error error;

    signal(SIGPIPE, SIG_IGN);
    signal(SIGHUP, SIG_IGN); /* until the server runs */
    const bool ok = flags_parse(&program, argv, &foreground, NULL, &error) &&
                    settings_load(&config, &error) && serve(&config, foreground, &error);

    if (!ok)
        log_line(LOG_ERR, "%s", error.text);
    config_clear(&config);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
