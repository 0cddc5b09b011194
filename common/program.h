/* Tells from a program's file that its MPI calls cannot be counted. These open the user's file, so
 * they must run as the user. They allocate nothing, and are safe between vfork and exec. */
#ifndef MPIACCT_COMMON_PROGRAM_H
#define MPIACCT_COMMON_PROGRAM_H

#include <limits.h>
#include <stdbool.h>

/* The file that execvp would run. search_path may be NULL. */
bool program_locate(const char *command, const char *search_path, char path[PATH_MAX]);

/* Why the shim will not see its calls, or NULL if we see no reason. A large program is searched
 * for an MPI of its own, which can take a millisecond, only if it is started as a rank. */
const char *program_obstacle(const char *path, bool is_rank);

/* The same for the command of a task, which may be a rank. */
const char *program_task_obstacle(const char *command, const char *search_path);

#endif
