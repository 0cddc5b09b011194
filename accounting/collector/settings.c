#include "accounting/collector/settings.h"

#include <stdlib.h>
#include <string.h>

#include "accounting/collector/log.h"

bool settings_load(struct config *config, struct error *error)
{
    if (!config_load(config, NULL, error))
        return false;
    config_add_slurm(config);
    if (!config->cluster_name)
        config->cluster_name = g_strdup("");
    return true;
}

static void note_restart(bool changed, const char *key)
{
    if (changed)
        log_line(LOG_WARNING, "a change of %s needs a restart", key);
}

static void keep_text(char **text, const char *old, const char *key)
{
    note_restart(strcmp(*text, old) != 0, key);
    free(*text);
    *text = g_strdup(old);
}

static void keep_fixed(struct config *config, const struct config *old)
{
    note_restart(config->collector_port != old->collector_port, "CollectorPort");
    config->collector_port = old->collector_port;
    note_restart(config->uses_slurmdbd != old->uses_slurmdbd, "AccountingStorageType");
    config->uses_slurmdbd = old->uses_slurmdbd;
    keep_text(&config->collector_user, old->collector_user, "CollectorUser");
    keep_text(&config->storage, old->storage, "Storage or StoragePassFile");
    keep_text(&config->cluster_name, old->cluster_name, "ClusterName");
}

struct config *settings_reload(const struct config *old)
{
    struct config *const config = g_new(struct config, 1);
    struct error error;

    if (!settings_load(config, &error)) {
        log_line(LOG_ERR, "keeping the old settings: %s", error.text);
        settings_destroy(config);
        return NULL;
    }
    keep_fixed(config, old);
    log_line(LOG_INFO, "reloaded the settings");
    return config;
}

void settings_destroy(void *config)
{
    config_clear(config);
    g_free(config);
}
