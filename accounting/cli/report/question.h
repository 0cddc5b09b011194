/* What mpiacct-report is asked, in sreport's words and options. */
#ifndef MPIACCT_REPORT_QUESTION_H
#define MPIACCT_REPORT_QUESTION_H

#include "accounting/cli/manual.h"
#include "accounting/cli/selection.h"
#include "accounting/cli/style.h"
#include "accounting/report/groups.h"

/* For -t. */
struct time_unit {
    const char *word;
    const char *title; /* in place of "Hours" in a field's name */
    uint32_t seconds;  /* or 0 for no amount */
    bool with_percent; /* of the report's total */
};

struct question {
    const char *db; /* a store's file, or NULL for the collector */
    struct selection selection;
    struct style style;
    const struct time_unit *unit;
    const char *report; /* as typed; this and the next four may be NULL */
    const char *format;
    const char *sort;
    const char *html;
    const char *prometheus; /* "-" is standard output */
    struct key_list by;
    uint64_t top_count; /* 0 for the report's own */
};

/* Their settings are a struct question. */
extern const struct flag question_flags[];

void question_init(struct question *question);
void question_clear(struct question *question);

/* Takes the report's name and the words NAME=VALUE, and fills in the default period. */
bool question_take_words(struct question *question, char *const *words, time_t now,
                         struct error *error);

/* Adds the keys of a comma-separated list. */
bool question_add_keys(struct key_list *keys, const char *list, struct error *error);

void question_describe_words(const struct manual *manual);

#endif
