/* The engines are in the folder "flag" beside the library. */
#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "engine.h"

static void find_plugin(const char *file, char path[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info library;
    const char *self = dladdr(&anchor, &library) != 0 ? library.dli_fname : "";
    const char *slash = strrchr(self, '/');
    snprintf(path, PATH_MAX, "%.*sflag/%s", slash != NULL ? (int)(slash + 1 - self) : 0, self,
             file);
}

const flag_engine *flag_load_engine(FLAG_Backend backend, flag_report *report)
{
    const bool cuda = backend == FLAG_BACKEND_CUDA;
    char path[PATH_MAX];
    find_plugin(cuda ? "mpi-cusolvermp.so" : "mpi-scalapack.so", path);

    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const flag_engine *engine = plugin != NULL ? dlsym(plugin, "FLAG_mpi_engine") : NULL;
    if (engine == NULL)
        flag_report_error(report, FLAG_ERROR_BACKEND, "the %s backend needs %s: %s",
                          cuda ? "cuda" : "host", cuda ? "cuSOLVERMp" : "ScaLAPACK", dlerror());
    else if (strcmp(engine->version, FLAG_VERSION) != 0)
        flag_report_error(report, FLAG_ERROR_BACKEND, "%s belongs to FLAG %s, not " FLAG_VERSION,
                          path, engine->version);
    else
        return engine;
    return NULL;
}
