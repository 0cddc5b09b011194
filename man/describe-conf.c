/* Prints the body of the man page of mpiacct.conf. */
#include <glib.h>
#include <stdlib.h>

#include "accounting/cli/manual.h"
#include "common/config.h"

static void describe_key(const struct manual *manual, const struct config_key *key)
{
    g_autoptr(GString) text = g_string_new(key->help);

    if (key->choices)
        g_string_append_printf(text, " One of %s.", key->choices);
    if (key->preset)
        g_string_append_printf(text, " The default is %s.", key->preset);
    manual_item(manual, key->name, text->str);
}

int main(void)
{
    const struct manual manual = {stdout, .roff = true};
    struct config_key key;

    manual_begin(&manual, "mpiacct.conf", "the settings of mpiacct", NULL);
    manual_text(&manual,
                "The file is written like slurm.conf: Key=Value, with keys in any letter "
                "case, lists separated by commas, # before a comment, and Include FILE. "
                "It may be missing. Users must be able to read it, so it holds no secret.");
    manual_text(&manual, "It is the file that conf= names in plugstack.conf, or $MPIACCT_CONF, or "
                         "else mpiacct.conf beside slurm.conf. The plugin reads it at each step, "
                         "and mpiacctd when it starts and on SIGHUP.");
    manual_section(&manual, "Keys");
    for (size_t i = 0; config_describe_key(i, &key); i++)
        describe_key(&manual, &key);
    manual_section(&manual, "Examples");
    manual_code(&manual, "Measure=all\nPartitions=compute,gpu\nCollectorHost=head1");
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
