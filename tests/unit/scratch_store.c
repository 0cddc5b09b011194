#include "tests/unit/scratch_store.h"

#include <mysql.h>
#include <unistd.h>

#include "accounting/model/jobid.h"

struct scratch scratch;

static char *shown;

bool scratch_is_mariadb(void)
{
    return getenv("MPIACCT_TEST_MARIADB");
}

void scratch_tell_server(const char *statement)
{
    MYSQL *const server = mysql_init(NULL);

    if (mysql_real_connect(server, NULL, "root", "", NULL, 0, getenv("MPIACCT_TEST_MARIADB"), 0))
        mysql_query(server, statement);
    assert_string_equal(mysql_error(server), "");
    mysql_close(server);
}

char *scratch_location(const char *name)
{
    if (!scratch_is_mariadb())
        return g_strdup_printf("%s/%s.db", scratch.directory, name);
    g_autofree char *create = g_strconcat("CREATE OR REPLACE DATABASE ", name, NULL);
    scratch_tell_server(create);
    return g_strdup_printf("mariadb://root@localhost/%s?socket=%s", name,
                           getenv("MPIACCT_TEST_MARIADB"));
}

int scratch_set_up(void **state)
{
    struct error error = {""};

    (void)state;
    scratch.directory = g_dir_make_tmp("mpiacct-XXXXXX", NULL);
    scratch.path = scratch_location("store");
    scratch.store = store_create(scratch.path, STORE_SERVE, &error);
    assert_string_equal(error.text, "");
    return 0;
}

int scratch_tear_down(void **state)
{
    (void)state;
    store_destroy(scratch.store);
    g_autoptr(GDir) files = g_dir_open(scratch.directory, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(scratch.directory, name, NULL);
        unlink(path);
    }
    const int status = rmdir(scratch.directory);
    g_free(scratch.path);
    g_free(scratch.directory);
    return status;
}

void scratch_add_packed(GBytes *packed)
{
    struct error error = {""};

    store_begin(scratch.store);
    store_add(scratch.store, CLUSTER, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
              &error);
    store_commit(scratch.store, &error);
    assert_string_equal(error.text, "");
}

void scratch_add(const struct made_up *record)
{
    g_autoptr(GBytes) packed = made_up_pack(record);

    scratch_add_packed(packed);
}

const char *scratch_show(const struct asked *asked)
{
    static const struct style plain = {LAYOUT_PARSABLE2, .no_header = true, .no_convert = true};
    struct error error = {""};
    struct show show;
    size_t size;

    free(shown);
    FILE *const file = open_memstream(&shown, &size);
    show_init(&show);
    show.db = scratch.path;
    show.view = asked->view;
    show.allocations = !asked->steps;
    show.duplicates = asked->duplicates;
    show.sort = asked->sort;
    show.style = asked->style ? *asked->style : plain;
    const bool ok = jobid_parse_list(asked->jobs, show.selectors, &error) &&
                    (!asked->format || fields_parse(asked->format, show.columns, &error)) &&
                    (!asked->filter[0] ||
                     selection_add(&show.selection, asked->filter[0], asked->filter[1], &error)) &&
                    show_run(&show, file, &error);
    show_clear(&show);
    fclose(file);
    assert_string_equal(ok ? "" : error.text, "");
    return shown;
}
