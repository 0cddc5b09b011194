#include "common/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Not strtoull, which new headers turn into a symbol that a container's older libc lacks. */
bool text_to_number(const char *text, uint64_t max, uint64_t *number)
{
    uint64_t value = 0;

    do {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *text - '0', &value) || value > max)
            return false;
    } while (*++text);
    *number = value;
    return true;
}

bool text_next_item(const char **list, char *item, size_t size)
{
    if (!*list)
        return false;
    const char *start = *list + strspn(*list, ", \t\r\n");
    const size_t length = strcspn(start, ",");
    *list = start + length;
    snprintf(item, size, "%.*s", (int)(length < size ? length : size), start);
    text_trim(item);
    return length > 0;
}

bool text_list_has(const char *list, const char *wanted)
{
    char item[NAME_MAX + 1];

    while (text_next_item(&list, item, sizeof item))
        if (strcmp(item, wanted) == 0)
            return true;
    return false;
}
