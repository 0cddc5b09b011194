/* From an address to a connection. An address is
 *
 *     mariadb://USER@HOST[:PORT]/DATABASE[?OPTION=PATH[&OPTION=PATH]...]
 *
 * with the options socket, passfile and ca. */
#ifndef MPIACCT_STORE_MARIADB_LOGIN_H
#define MPIACCT_STORE_MARIADB_LOGIN_H

#include <mysql.h>

#include "common/error.h"

/* Returns a connection that takes several statements at once, or NULL. The error repeats nothing
 * of the address, since a wrong one may hold a password. */
MYSQL *mariadb_login(const char *address, struct error *error);

#endif
