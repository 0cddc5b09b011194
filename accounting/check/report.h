/* The check's output. Lines are not wrapped, so that a fix can be pasted. */
#ifndef MPIACCT_CHECK_REPORT_H
#define MPIACCT_CHECK_REPORT_H

#include <glib.h>

enum finding { PASSED, SKIPPED, WARNED, FAILED };

/* Names what the findings are about from now on. */
void report_subject(const char *name);

void report(enum finding finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Follows each warning and failure. */
void report_fix(const char *format, ...) G_GNUC_PRINTF(1, 2);

unsigned report_failures(void);

#endif
