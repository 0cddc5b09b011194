/* Runs a command with the shim preloaded, and gathers its ranks. */
#ifndef MPIACCT_CLI_SUPERVISE_H
#define MPIACCT_CLI_SUPERVISE_H

#include "accounting/node/roster.h"

/* Returns when the command has ended, with its status as waitpid gives it. Signals that are sent
 * to us meanwhile go to the command. A failure means that it did not start: errno is then its
 * own error, or 0 if the fault was ours. */
bool supervise(char **command, const char *words, struct roster *roster, int *status,
               struct error *error);

#endif
