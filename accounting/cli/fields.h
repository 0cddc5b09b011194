/* The fields that -o can name. */
#ifndef MPIACCT_CLI_FIELDS_H
#define MPIACCT_CLI_FIELDS_H

#include "accounting/cli/manual.h"
#include "accounting/cli/row.h"
#include "accounting/cli/value.h"

struct field {
    const char *name;
    const char *key; /* in JSON */
    int width;       /* negative for a column that is aligned left */
    enum value_kind kind;
    unsigned views; /* a bit for each view whose JSON has the field by default */
    /* Sets the value's number, real or text, or returns false if that is not known. */
    bool (*get)(const struct row *row, size_t argument, struct value *value);
    size_t argument;
    const char *help;
};

struct column {
    const struct field *field;
    int width;
};

struct field_table {
    const struct field *fields;
    size_t count;
    const char *command; /* whose -e lists them */
};

/* Those of mpiacct's views. */
extern const struct field_table job_fields;

/* As in sacct, a name may be in any letter case, and cut short. Returns NULL if there is none. */
const struct field *fields_find(const struct field_table *table, const char *name,
                                struct error *error);

/* Appends a column for each NAME or NAME%WIDTH of a comma-separated list. ALL is every field. */
bool fields_parse_in(const struct field_table *table, const char *list, GArray *columns,
                     struct error *error);

static inline bool fields_parse(const char *list, GArray *columns, struct error *error)
{
    return fields_parse_in(&job_fields, list, columns, error);
}

/* Appends a column for each field that means something in the view. */
void fields_of_view(enum view view, GArray *columns);

/* Lists the fields on standard output, for -e. */
_Noreturn void fields_print_and_exit(const struct field_table *table, struct error *error);

/* The same in a man page. */
void fields_describe(const struct field_table *table, const struct manual *manual);

bool fields_include(const GArray *columns, const char *name);

/* Returns false if the row has no value for the field. */
bool field_get(const struct field *field, const struct row *row, struct value *value);

/* What stands in for a value that the row lacks: nothing, or sacct's word for it. */
const char *field_blank(const struct field *field, const struct row *row);

/* Whether that value rests on a sample of the calls. */
bool field_is_sampled(const struct field *field, const struct row *row);

#endif
