/* Not an MPI program. Task t touches 200 - 50t MiB, burns 0.2 s of CPU time, and ends 0.3t s after
 * that, so that no task's peak is the greatest so far. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    const char *const id = getenv("SLURM_PROCID");
    const size_t task = id ? strtoul(id, NULL, 10) : 0;
    const size_t size = (200 - 50 * task) << 20;
    char *const memory = malloc(size);

    for (size_t i = 0; memory && i < size; i += 4096)
        ((volatile char *)memory)[i] = 1;
    while (clock() < CLOCKS_PER_SEC / 5)
        continue;
    usleep((useconds_t)task * 300000);
    free(memory);
    return 0;
}
