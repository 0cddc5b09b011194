#include "accounting/cli/report/question.h"

#include <stdlib.h>
#include <string.h>

#include "accounting/cli/source.h"
#include "accounting/cli/times.h"
#include "accounting/report/calendar.h"
#include "common/clock.h"
#include "common/text.h"

enum { MOST_KEYS = 2 };

static const struct time_unit time_units[] = {
    {"Hours", "Hours", S_PER_HOUR, false},  {"Minutes", "Minutes", S_PER_MINUTE, false},
    {"Seconds", "Seconds", 1, false},       {"Percent", "Pct", 0, true},
    {"HourPer", "Hours", S_PER_HOUR, true}, {"MinPer", "Minutes", S_PER_MINUTE, true},
    {"SecPer", "Seconds", 1, true},
};

/* As in sreport, a word may be cut short, and the first that fits holds. */
static bool abbreviates(const char *typed, size_t length, const char *word)
{
    return length > 0 && g_ascii_strncasecmp(typed, word, length) == 0;
}

static bool set_unit(const struct flag_use *use, struct error *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(time_units); i++)
        if (abbreviates(use->text, strlen(use->text), time_units[i].word)) {
            *(const struct time_unit **)use->member = &time_units[i];
            return true;
        }
    return fail(error,
                "-t takes Hours, Minutes, Seconds, Percent, HourPer, MinPer or SecPer, not "
                "\"%.60s\"",
                use->text);
}

static bool set_prometheus(const struct flag_use *use, struct error *error)
{
    *(const char **)use->member = "-";
    return !use->text || flag_set_text(use, error);
}

#define AT(member) offsetof(struct question, member)

// clang-format off
const struct flag question_flags[] = {
    {'M', "cluster", "LIST", selection_add_clusters, AT(selection), 0,
     "these clusters, not this one"},
    {0, "clusters", "LIST", selection_add_clusters, AT(selection), 0, NULL},
    {'a', "all_clusters", NULL, selection_add_clusters, AT(selection), 0, "all clusters"},
    {'t', NULL, "UNIT", set_unit, AT(unit), 0,
     "for the fields in hours: Hours, Minutes, Seconds, Percent, HourPer, MinPer or SecPer"},
    {0, "html", "FILE", flag_set_text, AT(html), 0,
     "write all reports to one self-contained web page; - is standard output"},
    {0, "prometheus", "[FILE]", set_prometheus, AT(prometheus), 0,
     "write the last 24 hours and the collector's health for node_exporter"},
    {0},
};
// clang-format on

void question_init(struct question *question)
{
    *question = (struct question){.db = source_default_path(), .unit = time_units};
    selection_init(&question->selection);
}

void question_clear(struct question *question)
{
    selection_clear(&question->selection);
}

/* The other keys come with a report of their own. Free the text with g_free. */
static char *list_keys(void)
{
    GString *const list = g_string_new("");

    for (enum key key = 0; key < KEY_COUNT; key++)
        if (key_info[key].origin != FROM_JOB && key_info[key].origin != FROM_CALL)
            g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", key_info[key].word);
    return g_string_free(list, false);
}

bool question_add_keys(struct key_list *keys, const char *list, struct error *error)
{
    char word[32];

    while (text_next_item(&list, word, sizeof word)) {
        /* The plural is as good. */
        if (key_find(word) == KEY_COUNT && g_ascii_tolower(word[strlen(word) - 1]) == 's')
            word[strlen(word) - 1] = '\0';
        if (key_find(word) == KEY_COUNT) {
            g_autofree char *known = list_keys();
            return fail(error, "by= takes %s, or for waste job; not \"%s\"", known, word);
        }
        key_list_add(keys, key_find(word));
    }
    return true;
}

/* One word NAME=VALUE. */
struct word {
    const char *name;
    const char *value;
    bool (*take)(struct question *question, const struct word *word, const char *text,
                 struct error *error);
    size_t offset;
    const char *list; /* of the filter */
    const char *help;
};

static bool take_time(struct question *question, const struct word *word, const char *text,
                      struct error *error)
{
    Query__Filter *const filter = &question->selection.filter;
    int64_t *const time_given = G_STRUCT_MEMBER_P(question, word->offset);

    *(time_given == &filter->since ? &filter->has_since : &filter->has_until) = true;
    return times_parse_slurm(text, time(NULL), time_given, error);
}

static bool take_keys(struct question *question, G_GNUC_UNUSED const struct word *word,
                      const char *text, struct error *error)
{
    return question_add_keys(&question->by, text, error) &&
           ((question->by.count > 0 && question->by.count <= MOST_KEYS) ||
            fail(error, "by= takes one or two keys"));
}

static bool take_list(struct question *question, const struct word *word, const char *text,
                      struct error *error)
{
    return selection_add(&question->selection, word->list, text, error);
}

static bool take_clusters(struct question *question, G_GNUC_UNUSED const struct word *word,
                          const char *text, struct error *error)
{
    return selection_add_clusters(&(struct flag_use){NULL, &question->selection, text}, error);
}

static bool take_count(struct question *question, G_GNUC_UNUSED const struct word *word,
                       const char *text, struct error *error)
{
    return (text_to_number(text, MOST_GROUPS, &question->top_count) && question->top_count > 0) ||
           fail(error, "topcount= takes a number from 1 to %d, not \"%.60s\"", MOST_GROUPS, text);
}

static bool take_text(struct question *question, const struct word *word, const char *text,
                      G_GNUC_UNUSED struct error *error)
{
    G_STRUCT_MEMBER(const char *, question, word->offset) = text;
    return true;
}

// clang-format off
static const struct word all_words[] = {
    {"start", "TIME", take_time, AT(selection.filter.since), NULL,
     "the period's start (default: yesterday's): 2027-01-31T14:30, 01/31, today, now-2days"},
    {"end", "TIME", take_time, AT(selection.filter.until), NULL,
     "its end (default: last midnight, or now if the start is today)"},
    {"by", "KEY[,KEY]", take_keys, 0, NULL, "a row for each of these: "},
    {"users", "LIST", take_list, 0, "uids", "only jobs of these users"},
    {"accounts", "LIST", take_list, 0, "accounts", "only jobs of these accounts"},
    {"partitions", "LIST", take_list, 0, "partitions", "only jobs in these partitions"},
    {"qos", "LIST", take_list, 0, "qos", "only jobs with these qualities of service"},
    {"programs", "LIST", take_list, 0, "programs",
     "only jobs whose Program is one of these; * and ? work as in the shell"},
    {"clusters", "LIST", take_clusters, 0, NULL, "as -M"},
    {"topcount", "N", take_count, 0, NULL, "only the N greatest rows"},
    {"sort", "FIELD", take_text, AT(sort), NULL, "what makes a row great, in place of its hours"},
    {"format", "LIST", take_text, AT(format), NULL, "these fields, each as NAME or NAME%WIDTH"},
};
// clang-format on

void question_describe_words(const struct manual *manual)
{
    g_autofree char *keys = list_keys();

    for (size_t i = 0; i < G_N_ELEMENTS(all_words); i++) {
        g_autofree char *help =
            g_strconcat(all_words[i].help, all_words[i].take == take_keys ? keys : "", NULL);
        g_autofree char *term = g_strconcat(all_words[i].name, "=", all_words[i].value, NULL);
        manual_item(manual, term, help);
    }
}

static bool take_word(struct question *question, const char *text, struct error *error)
{
    const size_t length = strcspn(text, "=");

    if (!text[length] && !question->report) {
        question->report = text;
        return true;
    }
    for (size_t i = 0; text[length] && i < G_N_ELEMENTS(all_words); i++) {
        const struct word *const word = &all_words[i];
        if (abbreviates(text, length, word->name))
            return text[length + 1] ? word->take(question, word, text + length + 1, error)
                                    : fail(error, "%s= needs a value", word->name);
    }
    return fail(error, "unexpected \"%.60s\"; see mpiacct-report --help", text);
}

/* sreport's default is the whole of yesterday. */
static bool choose_period(struct question *question, time_t now, struct error *error)
{
    Query__Filter *const filter = &question->selection.filter;
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    const int64_t midnight = calendar_span(zone, TERM_DAY, now).start;

    if (!filter->has_until)
        filter->until = question->prometheus || filter->since >= midnight ? now : midnight;
    if (!filter->has_since)
        filter->since =
            question->prometheus
                ? filter->until - S_PER_DAY
                : calendar_span(zone, TERM_DAY, CLAMP(filter->until, 1, midnight) - 1).start;
    /* The end is left out of the period, unless that would leave out the present. */
    filter->until += filter->until == now;
    filter->has_since = filter->has_until = true;
    return filter->since < filter->until ||
           fail(error, "the period ends before it starts: give an earlier start= or a later end=");
}

bool question_take_words(struct question *question, char *const *words, time_t now,
                         struct error *error)
{
    for (; *words; words++)
        if (!take_word(question, *words, error))
            return false;
    return choose_period(question, now, error);
}
