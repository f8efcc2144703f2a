#include "library.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "core/list.h"

/* Tried in turn, unless FLAG_LAPACK names a library. */
static const char *const libraries[] = {"libopenblas.so.0", "liblapack.so.3"};

static struct {
    void *library;
    void (*set_threads)(int); /* OpenBLAS only */
    int threads;              /* the most that are worth trying */
} lapack;

/* Loads the library once and for good, since it may have started threads. */
bool lapack_loads(void)
{
    if (lapack.library)
        return true;

    const char *named = getenv("FLAG_LAPACK");
    for (size_t k = 0; k < LENGTH(libraries) && !lapack.library; k++)
        lapack.library = dlopen(named ? named : libraries[k], RTLD_NOW | RTLD_LOCAL);
    if (!lapack.library)
        return false;

    int (*const get_threads)(void) = dlsym(lapack.library, "openblas_get_num_threads");
    lapack.set_threads = dlsym(lapack.library, "openblas_set_num_threads");
    lapack.threads = get_threads && lapack.set_threads ? get_threads() : 1;
    return true;
}

const char *routine_find(Routine *routine, FLAG_Datatype type, const char *stem)
{
    if (!lapack_loads())
        return "no LAPACK library loads; install libopenblas0, or name one in FLAG_LAPACK";

    char symbol[sizeof routine->name + 1];
    snprintf(routine->name, sizeof routine->name, "%s%s", choice_name(type, type_names), stem);
    snprintf(symbol, sizeof symbol, "%s_", routine->name);
    routine->variety = "";
    routine->function = dlsym(lapack.library, symbol);
    return routine->function ? NULL : dlerror();
}

bool choose_threads(void *state, int form, char name[static PEER_NAME_BYTES])
{
    const Routine *routine = state;
    const int threads = lapack.threads >> form;
    if (threads < 1)
        return false;
    if (!lapack.set_threads) {
        snprintf(name, PEER_NAME_BYTES, "LAPACK %s%s", routine->name, routine->variety);
        return true;
    }
    lapack.set_threads(threads);
    snprintf(name, PEER_NAME_BYTES, "OpenBLAS %s%s, %d thread%s", routine->name, routine->variety,
             threads, threads == 1 ? "" : "s");
    return true;
}
