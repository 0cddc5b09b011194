#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* The bytes of the UTF-8 character at text, or 0 for a control character or anything else. */
static size_t printable_size(const unsigned char *text)
{
    if (*text < 0x7f)
        return *text >= ' ';
    if (*text < 0xc2 || *text > 0xf4 || (*text == 0xc2 && text[1] < 0xa0) ||
        (*text == 0xe0 && text[1] < 0xa0) || (*text == 0xf0 && text[1] < 0x90) ||
        (*text == 0xed && text[1] >= 0xa0) || (*text == 0xf4 && text[1] >= 0x90))
        return 0;
    const size_t size = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < size; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

void error_set(struct error *error, const char *format, ...)
{
    const int saved_errno = errno;
    struct error fresh;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    for (char *c = fresh.text; *c;) {
        const size_t size = printable_size((const unsigned char *)c);
        if (size == 0)
            *c++ = '?';
        c += size;
    }
    *error = fresh;
    errno = saved_errno;
}
