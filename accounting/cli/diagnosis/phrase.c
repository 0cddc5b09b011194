#include "accounting/cli/diagnosis/phrase.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include "common/text.h"

struct unit {
    const char *name;
    double limit; /* where the next unit takes over, or 0 for the last */
    double next;  /* the next unit in this one */
};

/* With about three digits, and no fraction of the smallest unit. */
static struct phrase in_units(double amount, const struct unit *units)
{
    const struct unit *unit = units;
    struct phrase phrase;

    for (; unit->limit > 0 && amount >= unit->limit; unit++)
        amount /= unit->next;
    const int decimals =
        unit == units || amount >= 100 || (int)(10 * amount + 0.5) % 10 == 0 ? 0 : 1;
    snprintf(phrase.text, sizeof phrase.text, "%.*f %s", decimals, amount, unit->name);
    return phrase;
}

struct phrase phrase_bytes(double bytes)
{
    static const struct unit units[] = {
        {"B", 1024, 1024},   {"KiB", 1024, 1024}, {"MiB", 1024, 1024}, {"GiB", 1024, 1024},
        {"TiB", 1024, 1024}, {"PiB", 1024, 1024}, {"EiB", 0, 0}};

    return in_units(bytes, units);
}

struct phrase phrase_time(double us)
{
    static const struct unit units[] = {
        {"us", 1000, 1000}, {"ms", 1000, 1000}, {"s", 120, 60}, {"min", 120, 60}, {"h", 0, 0}};

    return us > 0 ? in_units(us, units) : (struct phrase){"0 s"};
}

struct phrase phrase_percent(double share)
{
    const double percent = 100 * share;
    const bool at_an_end = (percent > 0 && percent < 1) || (percent > 99 && percent < 99.95);
    struct phrase phrase;

    snprintf(phrase.text, sizeof phrase.text, "%.*f%%", at_an_end ? 1 : 0, percent);
    return phrase;
}

struct phrase phrase_ratio(double value)
{
    struct phrase phrase;

    snprintf(phrase.text, sizeof phrase.text, "%.2f", value);
    return phrase;
}

struct phrase phrase_number(uint64_t number)
{
    struct phrase phrase = {""};
    char digits[24];
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    char *end = phrase.text;

    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return phrase;
}

struct phrase phrase_count(uint64_t count, const char *noun)
{
    struct phrase phrase;

    g_snprintf(phrase.text, sizeof phrase.text, "%s %s%s", phrase_number(count).text, noun,
               text_plural(count));
    return phrase;
}
