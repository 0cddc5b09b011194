/* Decides where each of the shim's symbols leads. Nothing here runs until the process calls MPI.
 *
 * Both MPI_X and PMPI_X lead to the wrapper, since Fortran bindings call the second. Where another
 * tool defines MPI_X, that name leads to the tool, and we count its call of PMPI_X.
 *
 * An MPI that came by dlopen may not be the process's only one, and a call does not always tell who
 * made it. There the shim steps aside: see handover.h. */
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pmpi/courier.h"
#include "pmpi/shim/api.h"
#include "pmpi/shim/choose.h"
#include "pmpi/shim/handover.h"
#include "pmpi/shim/loading.h"
#include "pmpi/shim/patch.h"
#include "pmpi/shim/scope.h"
#include "pmpi/shim/weak.h"

/* Slot 2i is for names[i] without its P, and slot 2i + 1 for the whole name. */
static const char names[][LEDGER_NAME_SIZE] = {
#define EXPORT(name, hidden) "P" #name,
#include "pmpi/exports.inc"
#undef EXPORT
};
#define NAME_COUNT (sizeof names / sizeof *names)

/* Every real MPI has this function, and neither the shim nor a serial stand-in for MPI does. */
#define LANDMARK "PMPI_Comm_rank"

void *shim_slots[2 * NAME_COUNT];
void *shim_resolve(unsigned slot, uintptr_t return_address);

static void *counted_library; /* its landmark */
static void *targets[2 * NAME_COUNT];
static bool has_tool;
static bool stepped_aside;

/* The slots stay empty for a module's MPI. A call that still reaches us is checked
 * against this: does the caller use the library that we count? */
static struct object_memo callers;

static int missing_function(void)
{
    return -1; /* no ABI's MPI_SUCCESS */
}

static bool same_object(const void *a, const void *b)
{
    struct object object;
    return a == b || (object_at((uintptr_t)a, &object) && object_has(&object, (uintptr_t)b));
}

/* The wrapper calls what `below` has. What the caller has besides is a tool, which comes first. */
static void bind_wrapper(const struct wrapper *wrapper, size_t i, const struct library *below,
                         const struct library *of_caller)
{
    *wrapper->real = below->find(below, names[i]);
    for (size_t whole = 0; whole < 2 && *wrapper->real; whole++) {
        void *const found = of_caller->find(of_caller, names[i] + !whole);
        const bool tool = found && !same_object(found, *wrapper->real);
        targets[2 * i + whole] = tool ? found : wrapper->function;
        has_tool |= tool;
    }
}

static void bind_backend(const struct backend *backend, const struct library *below,
                         const struct library *of_caller)
{
    size_t i = 0;

    backend->attach(below);
    __atomic_store_n(&shim_api, backend->api, __ATOMIC_RELEASE);
    for (size_t w = 0; w < backend->wrapper_count; w++)
        for (size_t tried = 0; tried < NAME_COUNT; tried++, i = (i + 1) % NAME_COUNT)
            if (strcmp(names[i] + 1, backend->wrappers[w].name) == 0) {
                bind_wrapper(&backend->wrappers[w], i, below, of_caller);
                break;
            }
}

static bool is_excluded(void)
{
    const char *const list = getenv(EXCLUDE_VARIABLE);
    char item[NAME_MAX + 3];

    snprintf(item, sizeof item, ",%s,", program_invocation_short_name);
    return list && strstr(list, item);
}

/* Returns the back end, if there is to be one. */
static const struct backend *count_library(const struct library *library,
                                           const struct object *object)
{
    struct library own;

    if (!courier_wanted())
        return NULL;
    if (is_excluded()) {
        courier_note("%s is in ExcludePrograms", program_invocation_short_name);
        return NULL;
    }
    /* A module's tool is not for other modules, and may be unloaded. */
    const bool apart = !came_with_program(object->start) && scope_within(object, LANDMARK, &own);
    const struct backend *const backend = choose_backend(apart ? &own : library);
    if (backend)
        bind_backend(backend, apart ? &own : library, library);
    else
        courier_note("no back end for %s", *object->path ? object->path : "a built-in MPI");
    if (apart)
        scope_release(&own);
    return backend;
}

static bool is_missing(const char *name, const void *context)
{
    const struct library *const library = context;
    return !library->find(library, name);
}

static void adopt(const struct library *library, void *landmark)
{
    struct object object;

    if (!dlopen || !object_at((uintptr_t)landmark, &object))
        return;
    const struct backend *const backend = count_library(library, &object);
    const struct library global = scope_after_shim();
    if (backend)
        loaded_as((uintptr_t)backend, object.start);
    weak_clear_references();
    stepped_aside = handover(&object, backend, has_tool);
    /* The loader does not know who uses it through us, so we keep it loaded. */
    if (!stepped_aside || global.find(&global, LANDMARK) == landmark)
        dlopen(object.path, RTLD_LAZY | RTLD_NOLOAD);
    if (stepped_aside) {
        memset(targets, 0, sizeof targets);
        return;
    }
    patch_withdraw(is_missing, library);
    for (size_t slot = 0; slot < 2 * NAME_COUNT && library->scope == RTLD_NEXT; slot++)
        if (targets[slot])
            __atomic_store_n(&shim_slots[slot], targets[slot], __ATOMIC_RELEASE);
}

/* The first real MPI that the process calls is the one that we count. */
static bool is_counted(const struct library *library)
{
    static bool locked;
    void *const landmark = library->find(library, LANDMARK);

    if (!landmark)
        return false;
    while (__atomic_test_and_set(&locked, __ATOMIC_ACQUIRE))
        sched_yield();
    if (!counted_library) {
        __atomic_store_n(&counted_library, landmark, __ATOMIC_RELAXED);
        adopt(library, landmark);
    }
    const bool counted = counted_library == landmark;
    __atomic_clear(&locked, __ATOMIC_RELEASE);
    return counted;
}

static void remember(unsigned slot, void *target, const struct object *caller)
{
    bool counted;

    __atomic_store_n(&targets[slot], target, __ATOMIC_RELEASE);
    if (!memo_recall(&callers, caller->start, &counted))
        memo_keep(&callers, caller, true);
}

static bool is_stand_in(const struct library *library)
{
    return !library->find(library, LANDMARK);
}

/* For a caller that is not the code that was linked to MPI: that made a tail call, or is libffi.
 * A real MPI is called first to initialise it. */
static bool guess_library(const char *name, struct library *library)
{
    const bool too_early = !__atomic_load_n(&counted_library, __ATOMIC_RELAXED) &&
                           !strstr(name, "MPI_Init") && !strstr(name, "MPI_Session_init");
    return (too_early && scope_guess(name, is_stand_in, library)) ||
           scope_guess(name, NULL, library);
}

static void *look_up(unsigned slot, uintptr_t return_address)
{
    const char *const name = names[slot / 2] + (slot % 2 == 0);
    struct library library;
    struct object caller;
    const bool have_caller = object_at(return_address, &caller);
    const bool sure = scope_of(have_caller ? &caller : NULL, name, &library);

    if (!sure && !guess_library(name, &library))
        return missing_function;
    const bool counted = is_counted(&library);
    void *const target = counted && targets[slot] ? targets[slot] : library.find(&library, name);
    if (library.scope == RTLD_NEXT)
        __atomic_store_n(&shim_slots[slot], target, __ATOMIC_RELEASE);
    else if (counted && have_caller)
        remember(slot, target, &caller);
    else if (sure && !counted)
        handover_object(&caller);
    if (!counted || stepped_aside) /* else the targets need it */
        scope_release(&library);
    return target;
}

void *shim_resolve(unsigned slot, uintptr_t return_address)
{
    bool counted;

    if (memo_recall(&callers, return_address, &counted) && targets[slot])
        return targets[slot];

    const int saved_errno = errno;
    void *const target = look_up(slot, return_address);
    scope_forget_errors();
    errno = saved_errno;
    return target;
}

/* Some programs have never come here. The libraries that we know may be asked at any time. */
__attribute__((destructor)) static void note_direct_use(void)
{
    int (*const ask)(int *) = counted_library ? NULL : scope_next("PMPI_Initialized");
    int initialized = 0;

    if (ask && (scope_next("MPIR_Dup_fn") || scope_next("ompi_mpi_comm_world")))
        ask(&initialized);
    if (initialized)
        courier_note("%.48s reaches MPI past any preloaded library, by dlsym or RTLD_DEEPBIND",
                     program_invocation_short_name);
}
