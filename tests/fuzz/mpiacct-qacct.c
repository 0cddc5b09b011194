#include "tests/fuzz/fuzz.h"

#define main mpiacct_qacct_main
int main(int argc, char **argv);
#include "accounting/cli/mpiacct-qacct.c" // NOLINT(bugprone-suspicious-include)

void fuzz_qacct(char **argv)
{
    struct command command = {0};
    struct error error;

    show_init(&command.show);
    if (fuzz_outcome(parse(argv, &command, &error), &error)) {
        command.show.db = fuzz_filled_store();
        fuzz_outcome(answer(&command, &error), &error);
    }
    show_clear(&command.show);
}
