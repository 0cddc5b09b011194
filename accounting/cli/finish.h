/* How every command ends. */
#ifndef MPIACCT_CLI_FINISH_H
#define MPIACCT_CLI_FINISH_H

#include <stdio.h>

#include "common/error.h"

/* Fails if anything could not be written. */
bool finish_output(FILE *file, struct error *error);

/* Returns the status for main. Unless ok, and standard output is whole, it prints the error after
 * that name. */
int finish_command(const char *name, bool ok, struct error *error);

#endif
