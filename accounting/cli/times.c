#include "accounting/cli/times.h"

#include <stdlib.h>
#include <string.h>

#include "common/clock.h"

enum { TM_YEAR_ZERO = 1900 };

/* A time while it is being read. It begins as today's midnight. */
struct reading {
    time_t now;
    struct tm today;
    struct tm tm;
};

/* parts are the groups of a regular expression. */
typedef bool piece_reader(struct reading *reading, const GMatchInfo *parts, int value);

static int64_t number_or(const GMatchInfo *parts, int index, int64_t otherwise)
{
    g_autofree char *digits = g_match_info_fetch(parts, index);

    return digits && *digits ? g_ascii_strtoll(digits, NULL, 10) : otherwise;
}

static int part(const GMatchInfo *parts, int index, int otherwise)
{
    return (int)number_or(parts, index, otherwise);
}

static char first_letter(const GMatchInfo *parts, int index)
{
    g_autofree char *word = g_match_info_fetch(parts, index);

    return g_ascii_tolower(*(word ? word : ""));
}

static bool set_clock(struct tm *tm, int hour, int minute, int second)
{
    tm->tm_hour = hour;
    tm->tm_min = minute;
    tm->tm_sec = second;
    tm->tm_isdst = -1;
    return hour < 24 && minute < 60 && second < 60;
}

static bool set_date(struct tm *tm, int year, int month, int day)
{
    tm->tm_year = year - TM_YEAR_ZERO;
    tm->tm_mon = month - 1;
    tm->tm_mday = day;
    tm->tm_isdst = -1;
    return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

static bool read_day(struct reading *reading, G_GNUC_UNUSED const GMatchInfo *parts, int days_on)
{
    const struct tm *const today = &reading->today;

    set_date(&reading->tm, today->tm_year + TM_YEAR_ZERO, today->tm_mon + 1,
             today->tm_mday + days_on);
    return true;
}

static bool read_hour(struct reading *reading, G_GNUC_UNUSED const GMatchInfo *parts, int hour)
{
    return set_clock(&reading->tm, hour, 0, 0);
}

static bool read_now(struct reading *reading, const GMatchInfo *parts, int unit)
{
    const int64_t distance = number_or(parts, 2, 0) * unit;
    const time_t time = reading->now + (first_letter(parts, 1) == '-' ? -distance : distance);

    return localtime_r(&time, &reading->tm);
}

static bool read_epoch(struct reading *reading, const GMatchInfo *parts, G_GNUC_UNUSED int value)
{
    const time_t time = number_or(parts, 1, 0);

    return localtime_r(&time, &reading->tm);
}

static bool read_clock(struct reading *reading, const GMatchInfo *parts, G_GNUC_UNUSED int value)
{
    const char half = first_letter(parts, 4);
    const int hour = part(parts, 1, 0);

    return (!half || hour <= 12) &&
           set_clock(&reading->tm, half ? hour % 12 + (half == 'p' ? 12 : 0) : hour,
                     part(parts, 2, 0), part(parts, 3, 0));
}

static bool read_iso_date(struct reading *reading, const GMatchInfo *parts, G_GNUC_UNUSED int value)
{
    return set_date(&reading->tm, part(parts, 1, 0), part(parts, 2, 0), part(parts, 3, 0));
}

/* Without a year, a month that is still to come is last year's. */
static bool read_us_date(struct reading *reading, const GMatchInfo *parts, int century)
{
    const int month = part(parts, 1, 0);
    const int recent = reading->today.tm_year + TM_YEAR_ZERO - (month > reading->today.tm_mon + 1);

    return set_date(&reading->tm, century + part(parts, 3, recent - century), month,
                    part(parts, 2, 0));
}

static bool read_stamp(struct reading *reading, const GMatchInfo *parts, G_GNUC_UNUSED int value)
{
    enum { FIRST_OF_1900S = 70 };
    const int short_year = part(parts, 2, -1);
    const int century = part(parts, 1, short_year >= FIRST_OF_1900S ? 19 : 20);
    const int year =
        short_year < 0 ? reading->today.tm_year + TM_YEAR_ZERO : century * 100 + short_year;

    return set_date(&reading->tm, year, part(parts, 3, 0), part(parts, 4, 0)) &&
           set_clock(&reading->tm, part(parts, 5, 0), part(parts, 6, 0), part(parts, 7, 0));
}

struct piece {
    const char *pattern;
    piece_reader *read; /* NULL for a separator */
    int value;
};

#define FROM_NOW(unit) "now *([-+]) *(\\d{1,10}) *" unit "$"

/* A time is any row of these, and later ones overrule earlier ones. */
static const struct piece slurm_pieces[] = {
    {"uts(\\d{1,12})$", read_epoch, 0},
    {"today", read_day, 0},
    {"tomorrow", read_day, 1},
    {"midnight", read_hour, 0},
    {"elevenses", read_hour, 11},
    {"noon", read_hour, 12},
    {"fika", read_hour, 15},
    {"teatime", read_hour, 16},
    {"now *$", read_now, 0},
    {FROM_NOW("(seconds?)?"), read_now, 1},
    {FROM_NOW("minutes?"), read_now, S_PER_MINUTE},
    {FROM_NOW("hours?"), read_now, S_PER_HOUR},
    {FROM_NOW("days?"), read_now, S_PER_DAY},
    {FROM_NOW("weeks?"), read_now, 7 * S_PER_DAY},
    {"(\\d\\d?):(\\d\\d)(?::(\\d\\d))? *([ap]m)?", read_clock, 0},
    {"(\\d{4})-(\\d\\d)-(\\d\\d?)", read_iso_date, 0},
    {"(\\d\\d?+)[./]?(\\d\\d?+)[./]?(\\d\\d)?(?!\\d)", read_us_date, 2000},
    {"[-T \\t]+?(?=[^- \\t])", NULL, 0},
    {0},
};

static const struct piece qacct_pieces[] = {
    {"(?:(\\d\\d)?(\\d\\d))?(\\d\\d)(\\d\\d)(\\d\\d)(\\d\\d)(?:\\.(\\d\\d))?$", read_stamp, 0},
    {0},
};

static bool read_piece(const struct piece *piece, const char **text, struct reading *reading)
{
    for (; piece->pattern; piece++) {
        g_autoptr(GRegex) regex =
            g_regex_new(piece->pattern, G_REGEX_CASELESS | G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) parts = NULL;
        int end;
        if (!g_regex_match(regex, *text, 0, &parts))
            continue;
        g_match_info_fetch_pos(parts, 0, NULL, &end);
        *text += end;
        return !piece->read || piece->read(reading, parts, piece->value);
    }
    return false;
}

static bool parse(const struct piece *pieces, const char *text, time_t now, int64_t *time)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    struct reading reading = {.now = now};

    localtime_r(&now, &reading.today);
    reading.tm = reading.today;
    set_clock(&reading.tm, 0, 0, 0);
    text = trimmed;
    do {
        if (!read_piece(pieces, &text, &reading))
            return false;
    } while (*text);
    const time_t made = mktime(&reading.tm);
    *time = MAX(made, 0);
    return true;
}

bool times_parse_slurm(const char *text, time_t now, int64_t *time, struct error *error)
{
    return parse(slurm_pieces, text, now, time) ||
           fail(error,
                "\"%.60s\" is not a time: write 2027-01-31, 2027-01-31T14:30, 01/31, 14:30, "
                "noon or now-2days",
                text);
}

bool times_parse_qacct(const char *text, time_t now, int64_t *time, struct error *error)
{
    return parse(qacct_pieces, text, now, time) ||
           fail(error, "\"%.60s\" is not a time: write [[CC]YY]MMDDhhmm[.SS]", text);
}

static const char *relative_format(const struct tm *local, time_t now)
{
    static const char *const near[] = {"Ystday %H:%M", "%H:%M:%S", "Tomorr %H:%M"};
    struct tm today;

    localtime_r(&now, &today);
    const int days = local->tm_yday - today.tm_yday;
    if (local->tm_year != today.tm_year)
        return "%-d %b %Y";
    if (abs(days) <= 1)
        return near[days + 1];
    return days < 0 || days >= 7 ? "%-d %b %H:%M" : "%a %H:%M";
}

void times_append(GString *line, time_t time, const char *format, time_t now)
{
    struct tm local;
    char text[256];

    if (!localtime_r(&time, &local))
        return;
    if (g_strcmp0(format, "relative") == 0)
        format = relative_format(&local, now);
    else if (!format || !strchr(format, '%'))
        format = "%FT%T";
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* strftime takes no further arguments */
    g_string_append_len(line, text, (gssize)strftime(text, sizeof text, format, &local));
#pragma GCC diagnostic pop
}
