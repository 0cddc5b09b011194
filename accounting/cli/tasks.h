/* The tasks of mpiacct-admin that have files of their own. */
#ifndef MPIACCT_CLI_TASKS_H
#define MPIACCT_CLI_TASKS_H

#include "common/config.h"

bool task_backup(struct config *config, const char *path, struct error *error);
bool task_move(struct config *config, const char *path, struct error *error);

#endif
