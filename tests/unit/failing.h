/* Makes the project's own allocations and file operations fail on purpose. Link with failing_flags.
 */
#ifndef MPIACCT_TESTS_FAILING_H
#define MPIACCT_TESTS_FAILING_H

#include <stdbool.h>

/* Runs attempt again and again: with its first such call failing, then its second, and so on, and
 * the same with all calls failing from that one on. It must leave no descriptor open. Returns how
 * many calls a run makes when none fails. */
unsigned failing_each_call(void (*attempt)(void));

/* Ends the failures of this run, so that attempt can check the result. Returns whether any came. */
bool failing_stop(void);

#endif
