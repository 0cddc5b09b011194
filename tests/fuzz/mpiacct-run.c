#include "tests/fuzz/fuzz.h"

#define main mpiacct_run_main
int main(int argc, char **argv);
#include "accounting/cli/mpiacct-run.c" // NOLINT(bugprone-suspicious-include)

void fuzz_run(char **argv)
{
    struct run run = {0};
    struct error error;

    if (fuzz_outcome(parse(argv, &run, &error), &error))
        g_assert_true(*run.db && *run.command);
}
