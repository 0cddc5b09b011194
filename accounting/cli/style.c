#include "accounting/cli/style.h"

#include <glib.h>
#include <string.h>

static bool set_unit(const struct flag_use *use, struct error *error)
{
    static const char units[] = "KMGTP";
    const char *const unit = *use->text ? strchr(units, g_ascii_toupper(*use->text)) : NULL;

    if (!unit)
        return fail(error, "--units takes K, M, G, T or P, not \"%.60s\"", use->text);
    *(int *)use->member = (int)(unit - units) + 1;
    return true;
}

#define AT(member) offsetof(struct style, member)

// clang-format off
const struct flag style_flags[] = {
    {'n', "noheader", NULL, flag_set_true, AT(no_header), 0, "no header"},
    {'p', "parsable", NULL, flag_set_value, AT(layout), LAYOUT_PARSABLE, "a | after each field"},
    {'P', "parsable2", NULL, flag_set_value, AT(layout), LAYOUT_PARSABLE2, "a | between fields"},
    {0, "delimiter", "TEXT", flag_set_text, AT(delimiter), 0, "for -p and -P, in place of |"},
    {0, "csv", NULL, flag_set_value, AT(layout), LAYOUT_CSV, "comma-separated values"},
    {0, "json", NULL, flag_set_value, AT(layout), LAYOUT_JSON,
     "JSON, with all the view's fields unless -o is given"},
    {0, "units", "K|M|G|T|P", set_unit, AT(unit), 0, "bytes in this unit"},
    {0, "noconvert", NULL, flag_set_true, AT(no_convert), 0, "bytes as whole numbers"},
    {0},
};
// clang-format on
