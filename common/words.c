#include "common/words.h"

#include <stddef.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

enum { MAX_NUMBER = 1000000 };

/* A word whose name has an equals sign sets a uint32_t, and any other a bool. */
static const struct word {
    const char *name;
    size_t offset;
} table[] = {
    {"detail", offsetof(struct words, detail)},
    {"internal", offsetof(struct words, internal)},
    {"interval=SECONDS", offsetof(struct words, interval)},
    {"quiet", offsetof(struct words, quiet)},
    {"off", offsetof(struct words, off)},
    {0},
};

static bool set_number(uint32_t *field, const struct word *word, char *value, struct error *error)
{
    uint64_t number;

    if (!value || !text_to_number(text_trim(value), MAX_NUMBER, &number) || number == 0)
        return fail(error, "--mpi-volume=%s takes a whole number from 1 to %d", word->name,
                    MAX_NUMBER);
    *field = (uint32_t)number;
    return true;
}

static bool set(struct words *words, char *text, struct error *error)
{
    const char *const name = text_trim(strsep(&text, "="));

    for (const struct word *word = table; word->name; word++) {
        const size_t length = strcspn(word->name, "=");
        void *const field = (char *)words + word->offset;
        if (strlen(name) != length || strncasecmp(word->name, name, length) != 0)
            continue;
        if (word->name[length])
            return set_number(field, word, text, error);
        *(bool *)field = true;
        return !text || fail(error, "--mpi-volume=%s takes no value", word->name);
    }

    error_set(error, "--mpi-volume has no word \"%s\": the words are %s", name, table[0].name);
    for (const struct word *word = table + 1; word->name; word++)
        error_set(error, "%s, %s", error->text, word->name);
    return false;
}

bool words_parse(const char *list, struct words *words, struct error *error)
{
    char name[64];

    *words = (struct words){0};
    while (text_next_item(&list, name, sizeof name))
        if (!set(words, name, error))
            return false;
    return true;
}
