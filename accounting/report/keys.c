#include "accounting/report/keys.h"

#include <glib.h>

const struct key_info key_info[KEY_COUNT] = {
#define X(id, word, column, origin) {word, column, FROM_##origin},
    KEYS(X)
#undef X
};

enum key key_find(const char *word)
{
    enum key key = 0;

    while (key < KEY_COUNT && g_ascii_strcasecmp(key_info[key].word, word) != 0)
        key++;
    return key;
}
