#include "config.h"

#include "accounting/cli/flags.h"

#include <getopt.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/cli/finish.h"
#include "accounting/cli/manual.h"

/* getopt_long gives this plus its place for a flag that was given by name. */
enum { FIRST_NAME_CODE = 256 };

struct entry {
    struct flag flag;
    const char *title;
    void *member;
};

struct parser {
    const struct program *program;
    GArray *entries;
    GArray *options; /* the same for getopt_long */
    GString *letters;
};

bool flag_set_true(const struct flag_use *use, G_GNUC_UNUSED struct error *error)
{
    *(bool *)use->member = true;
    return true;
}

bool flag_set_text(const struct flag_use *use, struct error *error)
{
    const struct flag *const flag = use->flag;

    *(const char **)use->member = use->text;
    if (!use->text || *use->text)
        return true;
    return flag->name ? fail(error, "--%s needs a value", flag->name)
                      : fail(error, "-%c needs a value", flag->letter);
}

bool flag_set_value(const struct flag_use *use, G_GNUC_UNUSED struct error *error)
{
    *(int *)use->member = use->flag->value;
    return true;
}

static const struct entry *entry_at(const struct parser *parser, unsigned index)
{
    return &g_array_index(parser->entries, struct entry, index);
}

static int argument_kind(const struct flag *flag)
{
    if (!flag->argument)
        return no_argument;
    return *flag->argument == '[' ? optional_argument : required_argument;
}

static char *spell(const struct flag *flag, bool single_dash)
{
    GString *const text = g_string_new("");

    if (flag->letter)
        g_string_append_printf(text, "-%c%s", flag->letter, flag->name ? ", " : "");
    if (flag->name)
        g_string_append_printf(text, "%s%s", single_dash ? "-" : "--", flag->name);
    if (!flag->argument || !*flag->argument)
        return g_string_free(text, false);
    if (!flag->name || single_dash)
        g_string_append_printf(text, " %s", flag->argument);
    else if (argument_kind(flag) == optional_argument)
        g_string_append_printf(text, "[=%s", flag->argument + 1);
    else
        g_string_append_printf(text, "=%s", flag->argument);
    return g_string_free(text, false);
}

static void describe_flags(const struct parser *parser, struct manual *manual)
{
    const char *title = NULL;

    for (unsigned i = 0; i < parser->entries->len; i++) {
        const struct entry *const entry = entry_at(parser, i);
        if (!entry->flag.help)
            continue;
        if (g_strcmp0(entry->title, title) != 0)
            manual_section(manual, title = entry->title);
        g_autofree char *term = spell(&entry->flag, parser->program->single_dash);
        manual_item(manual, term, entry->flag.help);
    }
}

static void describe(const struct parser *parser, bool roff)
{
    const struct program *const program = parser->program;
    struct manual manual = {stdout, roff};

    manual_begin(&manual, program->name, program->summary, program->usage);
    manual_text(&manual, program->description);
    describe_flags(parser, &manual);
    if (program->describe_more)
        program->describe_more(&manual);
    manual_section(&manual, "Examples");
    manual_code(&manual, program->examples);
}

static void list_names(const struct parser *parser)
{
    for (unsigned i = 0; i < parser->entries->len; i++) {
        const struct flag *const flag = &entry_at(parser, i)->flag;
        if (flag->help && flag->name)
            printf("%s%s\n", parser->program->single_dash ? "-" : "--", flag->name);
        else if (flag->help)
            printf("-%c\n", flag->letter);
    }
}

static bool print_help(const struct flag_use *use, struct error *error)
{
    const struct parser *const parser = use->member;

    if (g_strcmp0(use->text, "flags") == 0)
        list_names(parser);
    else
        describe(parser, g_strcmp0(use->text, "man") == 0);
    exit(finish_command(parser->program->name, true, error));
}

static bool print_version(const struct flag_use *use, struct error *error)
{
    const struct parser *const parser = use->member;

    puts(PACKAGE_STRING);
    exit(finish_command(parser->program->name, true, error));
}

/* A letter belongs to the first flag that has it. */
static void add_flag(struct parser *parser, struct entry entry, int kind)
{
    struct flag *const flag = &entry.flag;
    const struct option option = {flag->name, kind, NULL,
                                  FIRST_NAME_CODE + (int)parser->entries->len};

    if (strchr(parser->letters->str, flag->letter))
        flag->letter = 0;
    if (flag->letter)
        g_string_append_printf(parser->letters, "%c%.*s", flag->letter, argument_kind(flag), "::");
    if (flag->name)
        g_array_append_val(parser->options, option);
    g_array_append_val(parser->entries, entry);
}

static void add_flags(struct parser *parser, void *settings)
{
    static const struct flag help = {'h', "help", .apply = print_help, .help = "show the options"};
    static const struct flag version = {'V', "version", .apply = print_version,
                                        .help = "show the version"};
    const char *title = "Options";

    for (const struct flag_group *group = parser->program->groups; group && group->flags; group++) {
        title = group->title;
        for (const struct flag *flag = group->flags; flag->apply; flag++)
            add_flag(parser,
                     (struct entry){*flag, title, (char *)settings + group->offset + flag->offset},
                     argument_kind(flag));
    }
    add_flag(parser, (struct entry){help, title, parser}, optional_argument);
    add_flag(parser, (struct entry){version, title, parser}, no_argument);
}

static const struct entry *find(const struct parser *parser, int code)
{
    if (code >= FIRST_NAME_CODE)
        return entry_at(parser, (unsigned)(code - FIRST_NAME_CODE));
    for (unsigned i = 0; code > 0 && i < parser->entries->len; i++)
        if (entry_at(parser, i)->flag.letter == code)
            return entry_at(parser, i);
    return NULL;
}

static bool refuse(const struct parser *parser, int code, const char *word, struct error *error)
{
    const char *const name = parser->program->name;

    if (code == ':')
        return fail(error, "%.60s needs a value; see %s --help", word, name);
    if (optopt > 0 && !find(parser, optopt))
        return fail(error, "there is no option -%c; see %s --help", optopt, name);
    return fail(error, "cannot use the option %.60s; see %s --help", word, name);
}

static bool apply_flags(const struct parser *parser, char **argv, struct error *error)
{
    const bool single_dash = parser->program->single_dash;
    const int argc = (int)g_strv_length(argv);

    optind = 0;
    for (int code;
         (code = (single_dash ? getopt_long_only : getopt_long)(
              argc, argv, parser->letters->str, (void *)parser->options->data, NULL)) != -1;) {
        const struct entry *const entry = find(parser, code);
        if (!entry)
            return refuse(parser, code, argv[optind - 1], error);
        struct flag_use use = {&entry->flag, entry->member, optarg};
        /* Grid Engine's way: an argument that may be left out is a word of its own. */
        if (single_dash && !use.text && use.flag->argument && argv[optind] && *argv[optind] != '-')
            use.text = argv[optind++];
        if (!use.flag->apply(&use, error))
            return false;
    }
    return true;
}

bool flags_parse(const struct program *program, char **argv, void *settings, char ***operands,
                 struct error *error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    g_autoptr(GArray) options = g_array_new(true, true, sizeof(struct option));
    g_autoptr(GString) letters = g_string_new(program->runs_a_command ? "+:" : ":");
    struct parser parser = {program, entries, options, letters};

    add_flags(&parser, settings);
    if (!apply_flags(&parser, argv, error))
        return false;
    if (operands)
        *operands = argv + optind;
    return operands || !argv[optind] ||
           fail(error, "unexpected \"%.60s\"; see %s --help", argv[optind], program->name);
}
