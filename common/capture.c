#include "common/capture.h"

#include <glib.h>
#include <string.h>
#include <sys/wait.h>

int capture(const char *const *command, char **output, struct error *complaint)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *errors = NULL;
    int status;

    *output = NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, output,
                      &errors, &status, &failure)) {
        error_set(complaint, "%s", failure->message);
        return -1;
    }
    char *const mark = g_strrstr(g_strchomp(errors), "error:");
    if (mark)
        mark[strcspn(mark, "\n")] = '\0';
    const char *const newline = strrchr(errors, '\n');
    error_set(complaint, "%s", newline ? newline + 1 : errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
