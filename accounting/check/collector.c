/* The way to the collector, and munge, which seals it. */
#include <munge.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"
#include "accounting/model/query.pb-c.h"
#include "accounting/wire/link.h"
#include "common/clock.h"
#include "common/text.h"

enum { PATIENCE_S = 5 };

void check_munge(struct host *host)
{
    struct munge_ctx *const munge = munge_ctx_create();
    char *credential = NULL;

    if (host->config.munge_socket)
        munge_ctx_set(munge, MUNGE_OPT_SOCKET, host->config.munge_socket);
    host->munge_works = munge_encode(&credential, munge, NULL, 0) == EMUNGE_SUCCESS &&
                        munge_decode(credential, munge, NULL, NULL, NULL, NULL) == EMUNGE_SUCCESS;
    if (host->munge_works) {
        report(PASSED, "makes and reads credentials");
    } else {
        report(FAILED, "%s", munge_ctx_strerror(munge));
        report_fix("systemctl start munge, or name its socket with MungeSocket in %s",
                   host->config.path);
    }
    free(credential);
    munge_ctx_destroy(munge);
}

/* Only a host's own addresses can be bound. */
static bool is_this_host(const char *name)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *addresses;
    bool bound = false;

    if (getaddrinfo(name, NULL, &hints, &addresses) != 0)
        return false;
    for (const struct addrinfo *address = addresses; address && !bound;
         address = address->ai_next) {
        const int fd = socket(address->ai_family, SOCK_STREAM, 0);
        bound = bind(fd, address->ai_addr, address->ai_addrlen) == 0;
        close(fd);
    }
    freeaddrinfo(addresses);
    return bound;
}

/* No job has the id 0, so this costs the store one look-up. */
static bool ask_for_nothing(struct link *link, uint64_t deadline, struct error *error)
{
    Query__Selector no_job = QUERY__SELECTOR__INIT;
    Query__Request request = QUERY__REQUEST__INIT;
    struct link_reply reply = {0};
    uint8_t packed[32];

    request.depth = QUERY__DEPTH__JOBS;
    request.n_selectors = 1;
    request.selectors = (Query__Selector *[]){&no_job};
    const size_t size = query__request__pack(&request, packed);
    bool ok = link_ask(link, FRAME_QUERY, packed, size, &reply, deadline, error);
    while (ok && reply.type != FRAME_END)
        ok = link_receive(link, &reply, deadline, error);
    return ok;
}

struct attempt {
    char name[NI_MAXHOST];
    bool answered;
    bool absent;
    struct error error;
};

static void try_host(struct config config, struct attempt *attempt)
{
    const uint64_t deadline = monotonic_ns() + PATIENCE_S * NS_PER_S;

    config.collector_hosts = attempt->name;
    struct link *const link = link_create(&config, &attempt->error);
    attempt->answered = link && ask_for_nothing(link, deadline, &attempt->error);
    attempt->absent = g_regex_match_simple("^cannot (reach|find) the collector",
                                           attempt->error.text, G_REGEX_RAW, 0);
    link_destroy(link);
}

static void advise(const struct config *config, const struct attempt *attempt)
{
    if (attempt->absent)
        report_fix("on %s: systemctl enable --now mpiacctd, read journalctl -u mpiacctd, and open "
                   "TCP port %u; or correct CollectorHost in %s",
                   attempt->name, config->collector_port, config->path);
    else if (strstr(attempt->error.text, "CollectorUser"))
        report_fix("give the user %s the uid that mpiacctd has on %s, or set CollectorUser in %s "
                   "to that number",
                   config->collector_user, attempt->name, config->path);
    else if (strcasestr(attempt->error.text, "munge"))
        report_fix("give this host and %s the same munge key and the same time", attempt->name);
    else
        report_fix("on %s: mpiacct-admin check; journalctl -u mpiacctd", attempt->name);
}

/* By default the list has the backup controllers too, which need not run a collector. */
void check_collector(struct host *host)
{
    const struct config *const config = &host->config;
    g_autoptr(GArray) attempts = g_array_new(false, false, sizeof(struct attempt));
    const char *names = config->collector_hosts;
    bool any = false;

    for (struct attempt next = {0}; text_next_item(&names, next.name, sizeof next.name);) {
        if (host->munge_works)
            try_host(*config, &next);
        any |= next.answered;
        g_array_append_val(attempts, next);
    }
    for (guint i = 0; i < attempts->len; i++) {
        const struct attempt *const attempt = &g_array_index(attempts, struct attempt, i);
        const bool spare = any && attempt->absent;
        host->is_collector |= !spare && is_this_host(attempt->name);
        if (!host->munge_works) {
            report(SKIPPED, "asking %s needs munge", attempt->name);
        } else if (attempt->answered) {
            report(PASSED, "%s:%u answers", attempt->name, config->collector_port);
        } else {
            report(spare ? WARNED : FAILED, "%s", attempt->error.text);
            advise(config, attempt);
        }
    }
    if (attempts->len == 0) {
        report(FAILED, "CollectorHost names no host");
        report_fix("name one in %s, or remove the key", config->path);
    }
}
