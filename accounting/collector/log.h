/* The collector's log: standard error, until log_to_syslog. Any thread may write to it. */
#ifndef MPIACCT_COLLECTOR_LOG_H
#define MPIACCT_COLLECTOR_LOG_H

#include <glib.h>
#include <syslog.h>

void log_to_syslog(void);

void log_line(int priority, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes "subject: cause", unless the same cause was logged in the last few minutes. */
void log_problem(const char *subject, const char *cause);

/* The same for what any client can bring about, which must not crowd out the rest. */
void log_refusal(const char *subject, const char *cause);

#endif
