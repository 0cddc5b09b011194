#include "accounting/cli/finish.h"

#include <stdlib.h>

bool finish_output(FILE *file, struct error *error)
{
    return (fflush(file) == 0 && !ferror(file)) || fail(error, "cannot write the output: %m");
}

int finish_command(const char *name, bool ok, struct error *error)
{
    if (ok && finish_output(stdout, error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", name, error->text);
    return EXIT_FAILURE;
}
