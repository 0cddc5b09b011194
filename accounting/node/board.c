#include "accounting/node/board.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Locks lie on bytes that stand for things, whether or not the file reaches that far. */
#define PRESENT(job) ((off_t)(job))
#define MEASURING(job) (((off_t)1 << 32) + (job))
#define CLAIMING(job) (((off_t)2 << 32) + (job))

enum { SLOTS = 4096 };

struct heading {
    uint64_t last_job;
    uint64_t switches; /* how often a step has begun after one of another job */
};

/* The counters up to which a job's traffic is claimed. */
struct slot {
    uint64_t job;
    uint64_t raw[NET_COUNTERS];
};

static int lock(const struct board *board, int command, short type, off_t start, off_t length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return fcntl(board->fd, command, &range) == 0 ? range.l_type : F_UNLCK;
}

static bool others_hold(const struct board *board, off_t start, off_t end)
{
    return start < end && lock(board, F_OFD_GETLK, F_WRLCK, start, end - start) != F_UNLCK;
}

static struct heading read_heading(const struct board *board)
{
    struct heading heading;
    return pread(board->fd, &heading, sizeof heading, 0) == sizeof heading ? heading
                                                                           : (struct heading){0};
}

struct board board_join(const char *run_dir, uint32_t job)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/board", run_dir);
    struct board board = {open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), job, 0};
    lock(&board, F_OFD_SETLK, F_RDLCK, PRESENT(job), 1);

    /* Steps that race here are on the node together, which the locks show. */
    struct heading heading = read_heading(&board);
    board.switches = heading.switches += heading.last_job != job;
    heading.last_job = job;
    if (pwrite(board.fd, &heading, sizeof heading, 0) != sizeof heading) {
        close(board.fd);
        board.fd = -1;
    }
    return board;
}

bool board_is_shared(const struct board *board)
{
    return read_heading(board).switches != board->switches ||
           others_hold(board, PRESENT(0), PRESENT(board->job)) ||
           others_hold(board, PRESENT(board->job) + 1, MEASURING(0));
}

void board_hold(const struct board *board)
{
    lock(board, F_OFD_SETLKW, F_WRLCK, CLAIMING(board->job), 1);
}

void board_release(const struct board *board)
{
    lock(board, F_OFD_SETLK, F_UNLCK, CLAIMING(board->job), 1);
}

void board_claim(const struct board *board, const struct network *network, const uint64_t *own,
                 uint64_t claimed[NET_COUNTERS])
{
    const off_t place = (off_t)(sizeof(struct heading) + board->job % SLOTS * sizeof(struct slot));
    const bool beside_others = others_hold(board, MEASURING(board->job), MEASURING(board->job) + 1);
    struct slot slot;

    lock(board, F_OFD_SETLK, F_RDLCK, MEASURING(board->job), 1);
    const bool known =
        pread(board->fd, &slot, sizeof slot, place) == sizeof slot && slot.job == board->job;
    /* After a counter's reset we know only what we have seen ourselves. */
    for (int c = 0; (own || beside_others) && c < NET_COUNTERS; c++)
        claimed[c] += known && network->raw[c] >= slot.raw[c] ? network->raw[c] - slot.raw[c]
                      : own                                   ? own[c]
                                                              : 0;
    slot.job = board->job;
    memcpy(slot.raw, network->raw, sizeof slot.raw);
    if (pwrite(board->fd, &slot, sizeof slot, place) < 0)
        return; /* then each step claims all that it sees */
}

void board_stop_claiming(const struct board *board)
{
    lock(board, F_OFD_SETLK, F_UNLCK, MEASURING(board->job), 1);
}
