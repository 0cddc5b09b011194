#include "accounting/check/report.h"

#include <stdio.h>

#include "common/error.h"

static const char *subject;
static unsigned failures;

void report_subject(const char *name)
{
    subject = name;
}

static void G_GNUC_PRINTF(3, 0)
    print_line(const char *verdict, const char *label, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    struct error printable;

    error_set(&printable, "%s", text);
    printf("%-5s %-10s %s\n", verdict, label, printable.text);
    fflush(stdout);
}

void report(enum finding finding, const char *format, ...)
{
    static const char *const verdicts[] = {"ok", "skip", "warn", "FAIL"};
    va_list arguments;

    failures += finding == FAILED;
    va_start(arguments, format);
    print_line(verdicts[finding], subject, format, arguments);
    va_end(arguments);
}

void report_fix(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line("", "fix:", format, arguments);
    va_end(arguments);
}

unsigned report_failures(void)
{
    return failures;
}
