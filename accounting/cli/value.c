#include "accounting/cli/value.h"

#include <inttypes.h>
#include <json.h>
#include <stdlib.h>
#include <time.h>

#include "accounting/cli/times.h"
#include "common/clock.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, KILO = 1024 };

/* Characters that a terminal obeys, or that reorder or break the line. */
static bool is_harmful(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);

    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void append_text(GString *line, const char *text)
{
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(line, *text++);
            continue;
        }
        const gunichar character = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(character) && !is_harmful(character)) {
            g_string_append_unichar(line, character);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(line, "\\x%02x", (unsigned char)*text++);
        }
    }
}

/* A listing writes millions of numbers, and printf would take most of its time. */
static void append_number(GString *line, const char *prefix, uint64_t number, int least_digits)
{
    char digits[24];
    char *const end = digits + sizeof digits;
    char *start = end;

    for (; number > 0 || end - start < least_digits; number /= 10)
        *--start = (char)('0' + number % 10);
    g_string_append(line, prefix);
    g_string_append_len(line, start, end - start);
}

static void append_real(GString *line, double real, int decimals)
{
    uint64_t scale = 1;

    for (int i = 0; i < decimals; i++)
        scale *= 10;
    const uint64_t scaled = (uint64_t)(real * (double)scale + 0.5);
    append_number(line, "", scaled / scale, 1);
    append_number(line, ".", scaled % scale, decimals);
}

static void append_bytes(GString *line, uint64_t bytes, size_t wanted)
{
    static const char *const units[] = {"", "K", "M", "G", "T", "P", "E"};
    uint64_t unit = 1;
    size_t power = 0;

    for (; wanted > 0 ? power < wanted && bytes > 0 : bytes / unit >= KILO; power++)
        unit *= KILO;
    if (bytes % unit == 0)
        append_number(line, "", bytes / unit, 1);
    else
        append_real(line, (double)bytes / (double)unit, 2);
    g_string_append(line, units[power]);
}

static void append_elapsed(GString *line, uint64_t seconds)
{
    if (seconds >= DAY)
        append_number(line, "", seconds / DAY, 1);
    append_number(line, seconds >= DAY ? "-" : "", seconds % DAY / HOUR, 2);
    append_number(line, ":", seconds % HOUR / MINUTE, 2);
    append_number(line, ":", seconds % MINUTE, 2);
}

static void append_duration(GString *line, uint64_t us)
{
    const uint64_t seconds = us / US_PER_S;

    if (seconds >= HOUR || us % US_PER_S == 0) {
        append_elapsed(line, seconds);
        return;
    }
    append_number(line, "", seconds / MINUTE, 2);
    append_number(line, ":", seconds % MINUTE, 2);
    append_number(line, ".", us % US_PER_S / 1000, 3);
}

static void append_seconds(GString *line, uint64_t us)
{
    append_number(line, "", us / US_PER_S, 1);
    append_number(line, ".", us % US_PER_S, 6);
}

/* Three digits and a unit, or without convert seconds. */
static void append_span(GString *line, uint64_t ns, bool convert)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double span = (double)ns;
    size_t power = 0;

    if (!convert) {
        append_number(line, "", ns / NS_PER_S, 1);
        append_number(line, ".", ns % NS_PER_S, 9);
        return;
    }
    for (; span >= 999.5 && power + 1 < G_N_ELEMENTS(units); power++)
        span /= 1000;
    if (power == 0 || span >= 99.95)
        append_number(line, "", (uint64_t)(span + 0.5), 1);
    else
        append_real(line, span, span >= 9.995 ? 1 : 2);
    g_string_append(line, ns > 0 ? units[power] : "");
}

void value_append(GString *line, const struct value *value, bool convert)
{
    switch (value->kind) {
    case VALUE_TEXT:
        append_text(line, value->text);
        break;
    case VALUE_COUNT:
    case VALUE_BYTES:
        if (value->kind == VALUE_BYTES && convert)
            append_bytes(line, value->number, (size_t)value->unit);
        else
            append_number(line, "", value->number, 1);
        break;
    case VALUE_HUGE:
        g_string_append(line, value->buffer);
        break;
    case VALUE_FLAG:
        g_string_append(line, value->number ? "yes" : "no");
        break;
    case VALUE_DATE:
        times_append(line, (time_t)value->number, getenv("SLURM_TIME_FORMAT"), time(NULL));
        break;
    case VALUE_ELAPSED:
        append_elapsed(line, value->number);
        break;
    case VALUE_DURATION:
        append_duration(line, value->number);
        break;
    case VALUE_SECONDS:
        append_seconds(line, value->number);
        break;
    case VALUE_SPAN:
        append_span(line, value->number, convert);
        break;
    case VALUE_PERCENT:
    case VALUE_RATIO:
        append_real(line, value->real, value->kind == VALUE_RATIO ? 3 : 1);
        break;
    }
}

char *value_printable(const char *text)
{
    GString *const printable = g_string_new("");

    append_text(printable, text);
    return g_string_free(printable, false);
}

/* json-c leaves some harmful characters as they are. */
static void append_escaped(GString *line, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object *const string = json_object_new_string(valid);

    for (const char *c = json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE); *c;
         c = g_utf8_next_char(c)) {
        const gunichar character = g_utf8_get_char(c);
        g_autofree gunichar2 *halves = g_ucs4_to_utf16(&character, 1, NULL, NULL, NULL);
        if (!is_harmful(character))
            g_string_append_unichar(line, character);
        for (const gunichar2 *half = halves; is_harmful(character) && *half; half++)
            g_string_append_printf(line, "\\u%04x", *half);
    }
    json_object_put(string);
}

static void append_json_text(GString *line, const char *text)
{
    const char *end = text;

    while (g_ascii_isprint(*end) && *end != '"' && *end != '\\')
        end++;
    if (*end)
        append_escaped(line, text);
    else
        g_string_append_c(g_string_append(g_string_append_c(line, '"'), text), '"');
}

/* An object of json-c's for each value would take most of a listing's time. */
void value_append_json(GString *line, const struct value *value)
{
    switch (value->kind) {
    case VALUE_TEXT:
        append_json_text(line, value->text);
        break;
    case VALUE_FLAG:
        g_string_append(line, value->number ? "true" : "false");
        break;
    case VALUE_DURATION:
        append_seconds(line, value->number);
        break;
    case VALUE_DATE:
    case VALUE_ELAPSED:
        append_number(line, "", value->number, 1);
        break;
    default:
        value_append(line, value, false);
    }
}
