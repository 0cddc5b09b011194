#include "pmpi/backend/window.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/notice.h"
#include "common/words.h"
#include "pmpi/backend/book.h"
#include "pmpi/backend/call.h"
#include "pmpi/backend/handles.h"
#include "pmpi/backend/identity.h"
#include "pmpi/backend/internal.h"
#include "pmpi/backend/overhead.h"
#include "pmpi/backend/sessions.h"

bool window_concurrent;

static struct {
    pthread_mutex_t lock;
    bool prepared; /* we have tried to make the ledger */
    bool open;
    unsigned users;   /* MPI_Init and sessions that are not finalised */
    unsigned opening; /* those that are on their way */
    bool has_world;
    struct words words;
    const struct tick_words *tick_words;
} window = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void prepare(void)
{
    struct error ignored; /* the words were checked at submission */

    window.prepared = true;
    words_parse(getenv(WORDS_VARIABLE), &window.words, &ignored);
    /* Now, while the process has few mappings to search. */
    if (!window.words.detail && !window.words.internal)
        window.tick_words = tick_find();
    clocks_begin();
    if (book_open() && window.words.internal)
        internal_prepare();
}

static void before_init(void)
{
    const int saved_errno = errno;

    pthread_mutex_lock(&window.lock);
    window.opening++;
    if (!window.prepared)
        prepare();
    pthread_mutex_unlock(&window.lock);
    errno = saved_errno;
}

static void open_window(int rank, int size)
{
    identity_write(&book->header, rank, size);
    clocks_calibrate();
    if (!threads_start(window.tick_words, overhead_measure())) {
        book_note("no thread-specific key was left, so nothing was counted");
        return;
    }
    book->header.window_start = monotonic_ns();
    __atomic_store_n(&window.open, true, __ATOMIC_RELEASE);
}

/* size is 0 if the initialisation failed. */
static void after_init(int rank, int size, bool concurrent)
{
    const int saved_errno = errno;

    pthread_mutex_lock(&window.lock);
    window.opening--;
    if (book && size > 0) {
        window.users++;
        if (concurrent)
            book->header.concurrent = window_concurrent = true;
        if (!window.open)
            open_window(rank, size);
        book->header.state = LEDGER_RUNNING;
    }
    pthread_mutex_unlock(&window.lock);
    errno = saved_errno;
}

static int copy_nothing(MPI_Comm comm, int key, void *extra, void *in, void *out, int *copied)
{
    (void)comm, (void)key, (void)extra, (void)in, (void)out;
    *copied = 0;
    return MPI_SUCCESS;
}

static int publish(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    internal_stop();
    if (book->header.state == LEDGER_FINALIZING)
        book_publish();
    return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting MPI_COMM_SELF's attributes, the oldest last. So this one's
 * callback runs when the program's callbacks have made their calls, and PMIx is still up. */
static void publish_at_finalize(void)
{
    int key;

    if (real.MPI_Comm_create_keyval(copy_nothing, publish, &key, NULL) == MPI_SUCCESS)
        real.MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static int after_world_init(int result)
{
    int rank = 0;
    int size = 0;
    int level = MPI_THREAD_SINGLE;

    if (result == MPI_SUCCESS && book) {
        real.MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        real.MPI_Comm_size(MPI_COMM_WORLD, &size);
        real.MPI_Query_thread(&level);
        publish_at_finalize();
        window.has_world = true;
        if (window.words.internal)
            internal_start(level);
    }
    after_init(rank, size, level == MPI_THREAD_MULTIPLE);
    return result;
}

static bool in_init(void)
{
    pthread_mutex_lock(&window.lock);
    const bool opening = window.opening > 0;
    pthread_mutex_unlock(&window.lock);
    return opening;
}

bool window_is_open(void)
{
    static bool joined_late;
    int initialized = 0;
    int finalized = 0;

    if (__atomic_load_n(&window.open, __ATOMIC_ACQUIRE))
        return true;
    real.MPI_Initialized(&initialized);
    real.MPI_Finalized(&finalized);
    if (!initialized || finalized || in_init() ||
        __atomic_test_and_set(&joined_late, __ATOMIC_RELAXED))
        return false;
    before_init();
    after_world_init(MPI_SUCCESS);
    if (book)
        book_remark("MPI_Init went past us: calls and time count from the first call that did not");
    return __atomic_load_n(&window.open, __ATOMIC_ACQUIRE);
}

/* One of these may be built on the other, so only the outer call opens the window. */
int wrap_MPI_Init(int *argc, char ***argv)
{
    if (in_init())
        return real.MPI_Init(argc, argv);
    before_init();
    return after_world_init(real.MPI_Init(argc, argv));
}

int wrap_MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (in_init())
        return real.MPI_Init_thread(argc, argv, required, provided);
    before_init();
    return after_world_init(real.MPI_Init_thread(argc, argv, required, provided));
}

/* Returns whether this finalisation is the last, and so ends the window. */
static bool before_finalize(struct call call)
{
    pthread_mutex_lock(&window.lock);
    const bool last = !call_is_nested(call) && window.users > 0 && --window.users == 0;
    if (last) {
        book->header.window_end = monotonic_ns();
        book->header.state = LEDGER_FINALIZING;
    }
    pthread_mutex_unlock(&window.lock);
    return last;
}

/* The library has freed the handles that the program left, and a later session may get them. */
static void forget_handles(void)
{
    pthread_mutex_lock(&window.lock);
    if (window.users == 0 && window.opening == 0)
        handles_forget_all();
    pthread_mutex_unlock(&window.lock);
}

static int after_finalize(struct call call, bool last, int result)
{
    if (!last) {
        call_leave_sized(call, 0);
        return result;
    }
    book->header.finalize_end = monotonic_ns();
    book->header.state = LEDGER_FINISHED;
    book_take_usage();
    forget_handles();
    /* Its time is kept apart. Another session may follow, and start the thread's timing anew. */
    call.thread->timing.sheet->open_call = FN_NONE;
    call.thread->timing.gap_is_measured = true;
    call.thread->timing.sampler = NULL;
    call.thread->gate = GATE_SHUT;
    return result;
}

int wrap_MPI_Finalize(void)
{
    ENTER(Finalize, real.MPI_Finalize());
    const bool last = before_finalize(call);
    const int result = real.MPI_Finalize();
    window.has_world = false;
    return after_finalize(call, last, result);
}

/* From 4.2 on, MPICH's returns, and the rank runs until the launcher kills it. The call is left
 * open, so that it is the last unless the program makes another. */
int wrap_MPI_Abort(MPI_Comm comm, int code)
{
    ENTER(Abort, real.MPI_Abort(comm, code));
    const int result = real.MPI_Abort(comm, code);
    book_remark("it called MPI_Abort, and ran on");
    return result;
}

#if HAVE_MPI_Session_init

int wrap_MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    MPI_Group world;
    int rank = 0;
    int size = 0;

    before_init();
    const int result = real.MPI_Session_init(info, handler, session);
    if (result == MPI_SUCCESS &&
        real.MPI_Group_from_session_pset(*session, "mpi://WORLD", &world) == MPI_SUCCESS) {
        real.MPI_Group_rank(world, &rank);
        real.MPI_Group_size(world, &size);
        real.MPI_Group_free(&world);
        sessions_add(*session);
    }
    after_init(rank, size, true);
    return result;
}

int wrap_MPI_Session_finalize(MPI_Session *session)
{
    ENTER(Session_finalize, real.MPI_Session_finalize(session));
    const bool last = before_finalize(call);
    if (session)
        sessions_remove(*session);
    if (last)
        book_publish();
    return after_finalize(call, last, real.MPI_Session_finalize(session));
}

#endif

bool window_world_group(MPI_Group *group)
{
    return window.has_world ? real.MPI_Comm_group(MPI_COMM_WORLD, group) == MPI_SUCCESS
                            : sessions_world_group(group);
}
