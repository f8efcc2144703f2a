#include "lapack.h"

#include <dlfcn.h>

#include "support/harness.h"
#include "support/scratch.h"

/* The library stays loaded, as its threads may outlive a call. */
void *lapack_routine(FLAG_Datatype type, const char *stem)
{
    static void *library;
    if (library == NULL)
        library = dlopen("liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    if (library == NULL)
        skip();
    const char *name = scratch_text("%c%s_", "sdcz"[type - FLAG_FLOAT], stem);
    void *address = dlsym(library, name);
    if (address == NULL)
        fail_case("LAPACK has no %s", name);
    return address;
}
