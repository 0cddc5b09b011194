#include "tests/fuzz/fuzz.h"

#define main mpiacct_stat_main
int main(int argc, char **argv);
#include "accounting/cli/mpiacct-stat.c" // NOLINT(bugprone-suspicious-include)

void fuzz_stat(char **argv)
{
    struct command command = {0};
    struct error error;

    show_init(&command.show);
    if (fuzz_outcome(parse(argv, &command, &error), &error)) {
        command.show.db = fuzz_filled_store();
        command.watch = 0;
        fuzz_outcome(watch(&command, &error), &error);
    }
    show_clear(&command.show);
}
