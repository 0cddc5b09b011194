#include "accounting/store/mariadb_login.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { PASSWORD_SIZE = 1024 };

static const unsigned CONNECT_SECONDS = 5;
static const unsigned ANSWER_SECONDS = 120;

/* Whatever the server's own settings are. A collector that is frozen or cut off in the middle of a
 * transaction holds up the others only until the server ends it. */
static const char SESSION[] =
    "SET NAMES binary, autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,"
    "PIPES_AS_CONCAT,ANSI_QUOTES,SIMULTANEOUS_ASSIGNMENT', completion_type = 'NO_CHAIN',"
    " innodb_lock_wait_timeout = 30, idle_write_transaction_timeout = 10, wsrep_sync_wait = 1,"
    " sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_safe_updates = 0,"
    " max_statement_time = 0";

struct login {
    GUri *uri;
    GHashTable *options;
    char password[PASSWORD_SIZE];
};

static const char *option(const struct login *login, const char *name)
{
    return g_hash_table_lookup(login->options, name);
}

static bool parse(const char *address, struct login *login, struct error *error)
{
    GUri *const uri =
        g_uri_parse(address, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    const char *const query = uri ? g_uri_get_query(uri) : NULL;

    login->uri = uri;
    login->options = g_uri_parse_params(query ? query : "", -1, "&", G_URI_PARAMS_NONE, NULL);
    if (!uri || !login->options || !g_uri_get_user(uri) || !*g_uri_get_host(uri) ||
        strlen(g_uri_get_path(uri)) < 2)
        return fail(error, "write its address as mariadb://USER@HOST:PORT/DATABASE");
    if (g_uri_get_password(uri))
        return fail(error, "its address must hold no password; use StoragePassFile");
    const int known =
        !!option(login, "socket") + !!option(login, "passfile") + !!option(login, "ca");
    return (int)g_hash_table_size(login->options) == known ||
           fail(error, "the options of its address are socket, passfile and ca");
}

static bool read_password(struct login *login, struct error *error)
{
    const char *const path = option(login, "passfile");
    struct stat status;

    if (!path)
        return true;
    FILE *const file = fopen(path, "re");
    if (!file)
        return fail(error, "cannot read StoragePassFile %s: %m", path);
    const bool private =
        fstat(fileno(file), &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
    const bool has_line = fgets(login->password, sizeof login->password, file);
    fclose(file);
    login->password[strcspn(login->password, "\r\n")] = '\0';
    if (!private)
        return fail(error, "other users have access to StoragePassFile: run `chmod 600 %s`", path);
    return has_line || fail(error, "StoragePassFile %s holds no password", path);
}

static bool connect_to(MYSQL *mysql, const struct login *login, struct error *error)
{
    const char *const socket = option(login, "socket");
    const int port = g_uri_get_port(login->uri);
    /* Without either, the library takes localhost to mean the server's usual socket. */
    const unsigned protocol = socket     ? MYSQL_PROTOCOL_SOCKET
                              : port > 0 ? MYSQL_PROTOCOL_TCP
                                         : MYSQL_PROTOCOL_DEFAULT;

    mysql_options(mysql, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &CONNECT_SECONDS);
    mysql_options(mysql, MYSQL_OPT_READ_TIMEOUT, &ANSWER_SECONDS);
    mysql_options(mysql, MYSQL_OPT_WRITE_TIMEOUT, &ANSWER_SECONDS);
    mysql_options(mysql, MYSQL_OPT_LOCAL_INFILE, &(unsigned){false});
    mysql_options(mysql, MYSQL_SET_CHARSET_NAME, "binary");
    mysql_options(mysql, MYSQL_INIT_COMMAND, SESSION);
    mysql_options(mysql, MYSQL_INIT_COMMAND,
                  "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    if (option(login, "ca")) {
        mysql_options(mysql, MYSQL_OPT_SSL_CA, option(login, "ca"));
        mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){true});
    }
    return mysql_real_connect(mysql, socket ? "localhost" : g_uri_get_host(login->uri),
                              g_uri_get_user(login->uri), login->password,
                              g_uri_get_path(login->uri) + 1, (unsigned)MAX(port, 0), socket,
                              CLIENT_MULTI_STATEMENTS) ||
           fail(error, "%s", mysql_error(mysql));
}

MYSQL *mariadb_login(const char *address, struct error *error)
{
    struct login login = {0};
    MYSQL *mysql = mysql_init(NULL);

    if (!mysql)
        error_set(error, "out of memory");
    else if (!parse(address, &login, error) || !read_password(&login, error) ||
             !connect_to(mysql, &login, error))
        g_clear_pointer(&mysql, mysql_close);
    g_clear_pointer(&login.uri, g_uri_unref);
    g_clear_pointer(&login.options, g_hash_table_unref);
    return mysql;
}
