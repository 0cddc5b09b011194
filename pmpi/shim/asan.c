/* AddressSanitizer ends a program in which any library comes before its own, unless told this. It
 * asks here, so that a job that sets ASAN_OPTIONS for itself is covered too. */
#include "common/notice.h"

const char *__asan_default_options(void);

__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return ASAN_OPTION;
}
