#include "accounting/collector/log.h"

#include <stdio.h>

#include "common/clock.h"
#include "common/error.h"

enum { QUIET_SECONDS = 300, MOST_CAUSES = 256 };

static bool use_syslog;

void log_to_syslog(void)
{
    openlog("mpiacctd", LOG_PID, LOG_DAEMON);
    use_syslog = true;
}

void log_line(int priority, const char *format, ...)
{
    struct error line;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(&line, "%s", text);
    if (use_syslog)
        syslog(priority, "%s", line.text);
    else
        fprintf(stderr, "mpiacctd: %s\n", line.text);
}

/* The causes that have been logged lately. */
struct memory {
    GMutex lock;
    GHashTable *causes;
    uint64_t forget_at;
};

static void log_news(struct memory *memory, const char *subject, const char *cause)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memory->lock);

    if (!memory->causes)
        memory->causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (monotonic_ns() >= memory->forget_at) {
        g_hash_table_remove_all(memory->causes);
        memory->forget_at = monotonic_ns() + QUIET_SECONDS * NS_PER_S;
    }
    if (g_hash_table_size(memory->causes) == MOST_CAUSES ||
        !g_hash_table_add(memory->causes, g_strdup(cause)))
        return;
    log_line(LOG_WARNING, "%s: %s", subject, cause);
    if (g_hash_table_size(memory->causes) == MOST_CAUSES)
        log_line(LOG_WARNING, "no more such lines for up to %d s", QUIET_SECONDS);
}

void log_problem(const char *subject, const char *cause)
{
    static struct memory problems;

    log_news(&problems, subject, cause);
}

void log_refusal(const char *subject, const char *cause)
{
    static struct memory refusals;

    log_news(&refusals, subject, cause);
}
