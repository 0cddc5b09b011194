#include "pmpi/courier.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Not strtoul, which new headers turn into a symbol that an older libc lacks. */
static uint32_t to_number(const char *text)
{
    uint32_t number = 0;

    for (; text && *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (uint32_t)(*text - '0');
    return number;
}

uint32_t courier_number(const char *variable)
{
    return to_number(getenv(variable));
}

static const char *find_step_socket(uint32_t *step)
{
    const size_t length = strlen(STEP_SOCKET_PREFIX);
    const char *path = NULL;

    *step = 0;
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, STEP_SOCKET_PREFIX, length) == 0 && strchr(*variable, '=') &&
            to_number(*variable + length) >= *step) {
            *step = to_number(*variable + length);
            path = strchr(*variable, '=') + 1;
        }
    return path;
}

uint32_t courier_step(void)
{
    uint32_t step;

    find_step_socket(&step);
    return step;
}

uint32_t courier_task(void)
{
    return courier_number("SLURM_LOCALID");
}

bool courier_wanted(void)
{
    uint32_t step;
    return find_step_socket(&step) || getenv(RUN_SOCKET_VARIABLE);
}

void courier_send(struct notice *notice, int fd)
{
    const int saved_errno = errno;
    uint32_t step;

    notice->task = courier_task();
    notice_send(find_step_socket(&step), notice, fd);
    notice_send(getenv(RUN_SOCKET_VARIABLE), notice, fd);
    errno = saved_errno;
}

void courier_note(const char *format, ...)
{
    struct notice notice = {0};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(notice.note, sizeof notice.note, format, arguments);
    va_end(arguments);
    courier_send(&notice, -1);
}
