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

static bool is_news(const char *cause)
{
    static GMutex lock;
    static GHashTable *causes;
    static uint64_t forget_at;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (!causes)
        causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (monotonic_ns() >= forget_at) {
        g_hash_table_remove_all(causes);
        forget_at = monotonic_ns() + QUIET_SECONDS * NS_PER_S;
    }
    return g_hash_table_size(causes) < MOST_CAUSES && g_hash_table_add(causes, g_strdup(cause));
}

void log_problem(const char *subject, const char *cause)
{
    if (is_news(cause))
        log_line(LOG_WARNING, "%s: %s", subject, cause);
}
