#include "pmpi/backend/abi.h"

#include <dlfcn.h>
#include <string.h>

#include "pmpi/backend/api.h"

struct real real;

static const struct wrapper wrappers[] = {
#define X(name) {#name, (void *)wrap_##name, (void **)&real.name},
    WRAPPED(X)
#undef X
};
#define WRAPPER_COUNT (sizeof wrappers / sizeof *wrappers)

static bool has(const struct library *library, const char *name)
{
    return library->find(library, name) != NULL;
}

#if defined(OPEN_MPI)

struct predefined predefined;

static bool has_our_abi(const struct library *library)
{
    return has(library, "ompi_mpi_comm_world") && has(library, "ompi_request_empty");
}

/* An executable that names such a variable holds the copy that counts, so it is asked first. */
static void *find_variable(const struct library *library, const char *name)
{
    void *const global = dlsym(RTLD_DEFAULT, name);
    return global ? global : library->find(library, name);
}

static void learn(const struct library *library)
{
#define X(name) predefined.name = find_variable(library, #name);
    PREDEFINED(X)
#undef X
}

#else

/* MPICH 5 has this function under both of its ABIs, and answers -1 under the older. */
static int standard_abi_version(const struct library *library)
{
    int (*const get_version)(int *, int *) = library->find(library, "PMPI_Abi_get_version");
    int major = -1;
    int minor = -1;

    if (get_version)
        get_version(&major, &minor);
    return major;
}

static bool has_our_abi(const struct library *library)
{
#ifdef MPI_ABI_VERSION
    return standard_abi_version(library) == MPI_ABI_VERSION;
#else
    /* mpi.h names this function, so every library with MPICH's ABI exports it. */
    return has(library, "MPIR_Dup_fn") && standard_abi_version(library) < 0;
#endif
}

#ifdef MPI_ABI_VERSION
bool library_is_mpich;
#endif

static void learn(const struct library *library)
{
    (void)library;
#ifdef MPI_ABI_VERSION
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;

    real.MPI_Get_library_version(version, &length);
    library_is_mpich = strstr(version, "MPICH") != NULL;
#endif
}

#endif

/* The more of the library's functions we wrap the better, and then the fewer that it lacks. */
static unsigned fit(const struct library *library)
{
    unsigned count = 0;

    if (!has_our_abi(library) || !has(library, "PMPI_Type_size_x"))
        return 0;
    for (size_t i = 0; i < WRAPPER_COUNT; i++)
        count += has(library, wrappers[i].name);
    return count << 16 | (UINT16_MAX - ((unsigned)WRAPPER_COUNT - count));
}

static void attach(const struct library *library)
{
#define X(name) real.name = library->find(library, "P" #name);
    QUERIES(X)
#undef X
    learn(library);
}

__attribute__((visibility("default")))
const struct backend BACKEND_SYMBOL = {fit, attach, wrappers, WRAPPER_COUNT, &api};
