/* etc/mpiacct.conf must keep up with the table of keys. */
#include "tests/unit/unit.h"

#include <glib.h>
#include <string.h>

#include "common/config.h"

TEST(the_example_has_every_key_with_its_default)
{
    g_autofree char *text = NULL;
    struct config_key key;

    assert_true(g_file_get_contents(EXAMPLE_CONF, &text, NULL, NULL));
    for (size_t i = 0; config_describe_key(i, &key); i++) {
        /* The default of Storage is configure's. */
        const bool fixed = strcmp(key.name, "Storage") != 0;
        g_autofree char *line = g_strconcat("\n#", key.name, "=", NULL);
        g_autofree char *whole = g_strconcat(line, key.preset ? key.preset : "", "\n", NULL);
        if (!strstr(text, fixed ? whole : line)) {
            print_error("etc/mpiacct.conf lacks the line%s", whole);
            _fail(__FILE__, __LINE__);
        }
    }
}

TEST(the_example_loads)
{
    struct config config;
    struct error error;

    assert_true(config_load(&config, EXAMPLE_CONF, &error));
    config_clear(&config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_has_every_key_with_its_default),
        cmocka_unit_test(the_example_loads),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
