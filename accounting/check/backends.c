/* The shim, its back ends, and the MPI libraries on PATH. */
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/check/probe.h"
#include "accounting/check/report.h"
#include "accounting/check/subjects.h"
#include "common/notice.h"
#include "pmpi/backend.h"

#define BACKEND_PREFIX PKGLIBDIR "/mpi-"
#define BACKEND_SUFFIX ".so"

static void check_shim(void)
{
    struct error complaint;

    if (!probe_public(SHIM_PATH))
        return;
    g_free(PROBE_RUN(&complaint, "env", ("LD_PRELOAD=" SHIM_PRELOAD), "true"));
    if (*complaint.text) {
        report(FAILED, "a measured job would print: %s", complaint.text);
        report_fix("install mpiacct on this host again, with the links in " PKGLIBDIR);
    }
}

static bool is_usable(const char *path)
{
    if (!probe_public(path))
        return false;
    void *const backend = dlopen(path, RTLD_NOW);
    if (backend && dlsym(backend, G_STRINGIFY(BACKEND_SYMBOL)))
        return true;
    report(FAILED, "%s is damaged, or left from another version: %s", path, dlerror());
    report_fix("remove it, and if its MPI is in use: make install-mpi MPICC=PATH");
    return false;
}

static void check_installed(void)
{
    g_autoptr(GString) names = g_string_new(NULL);
    glob_t files = {0};

    if (glob(BACKEND_PREFIX "*" BACKEND_SUFFIX, 0, NULL, &files) != 0) {
        report(FAILED, "found none in " PKGLIBDIR);
        report_fix("install mpiacct on this host again, and let all users list that directory");
    }
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *const name = files.gl_pathv[i] + strlen(BACKEND_PREFIX);
        if (is_usable(files.gl_pathv[i]))
            g_string_append_printf(names, "%s%.*s", names->len > 0 ? ", " : "",
                                   (int)(strlen(name) - strlen(BACKEND_SUFFIX)), name);
    }
    if (names->len > 0)
        report(PASSED, "%s", names->str);
    globfree(&files);
}

static void check_wrapper(const char *mpicc, GHashTable *seen)
{
    struct error error;
    g_autofree char *name = PROBE_RUN(&error, (PKGLIBEXECDIR "/describe-mpi"), mpicc);

    if (!name) {
        report(WARNED, "cannot tell that %s is counted: %s", mpicc, error.text);
        report_fix("test where it can compile; programs of an unknown MPI run, but uncounted");
        return;
    }
    name[strcspn(name, " ")] = '\0';
    g_autofree char *backend = g_strconcat(BACKEND_PREFIX, name, BACKEND_SUFFIX, NULL);
    if (g_hash_table_add(seen, g_strdup(name)) && !g_file_test(backend, G_FILE_TEST_EXISTS)) {
        report(FAILED, "%s is on PATH, and its back end %s is missing", mpicc, name);
        report_fix("in mpiacct's build directory: make install-mpi MPICC=%s", mpicc);
    }
}

static void check_path(void)
{
    const char *const path = g_getenv("PATH");
    g_auto(GStrv) directories = g_strsplit(path ? path : "", ":", 0);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) searched = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autofree char *compiler = g_find_program_in_path("cc");

    if (!compiler) {
        report(SKIPPED, "it takes cc to tell which MPI libraries are on PATH");
        return;
    }
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *pattern = g_build_filename(*directory, "mpicc{,.*,_abi}", NULL);
        char *const real = g_path_is_absolute(*directory) ? realpath(*directory, NULL) : NULL;
        glob_t wrappers = {0};
        if (real && g_hash_table_add(searched, real)) /* /bin may be a link to /usr/bin */
            glob(pattern, GLOB_BRACE, NULL, &wrappers);
        for (size_t i = 0; i < wrappers.gl_pathc; i++)
            check_wrapper(wrappers.gl_pathv[i], seen);
        globfree(&wrappers);
    }
}

void check_backends(struct host *host)
{
    (void)host;
    check_shim();
    check_installed();
    check_path();
}
