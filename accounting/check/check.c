#include "accounting/check/check.h"

#include "accounting/check/report.h"
#include "accounting/check/subjects.h"
#include "common/text.h"

static const struct subject {
    const char *name;
    void (*check)(struct host *host);
} subjects[] = {
    {"settings", check_settings},   {"slurm", check_slurm},        {"plugstack", check_plugstack},
    {"plugin", check_plugin},       {"back ends", check_backends}, {"munge", check_munge},
    {"collector", check_collector}, {"slurmdbd", check_slurmdbd},  {"store", check_store},
    {"spool", check_spool},
};

bool check_host(struct error *error)
{
    struct host host = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        report_subject(subjects[i].name);
        subjects[i].check(&host);
    }
    config_clear(&host.config);
    g_free(host.plugstack);
    g_free(host.slurm_version);
    g_free(host.slurmd_version);
    g_free(host.plugin);

    const unsigned failures = report_failures();
    return failures == 0 || fail(error, "%u test%s failed", failures, text_plural(failures));
}
