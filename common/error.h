/* The cause of a failure, carried up to the one place that prints it. */
#ifndef MPIACCT_COMMON_ERROR_H
#define MPIACCT_COMMON_ERROR_H

#include <stdbool.h>

/* One line of UTF-8, with no control characters: it is safe for a log or a terminal. */
struct error {
    char text[512];
};

/* Sets the text and keeps errno. "%m" works, and error->text may be an argument. */
void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return fail(error, ...)` in a function that returns bool. */
#define fail(...) (error_set(__VA_ARGS__), false)

#endif
