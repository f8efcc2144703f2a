#include "cublas_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define QUOTED(text) #text
#define LIBRARY_OF_VERSION(major) "libcublas.so." QUOTED(major)

flag_cublas_functions flag_cublas;
static char failure[256];

static void *find(void *library, const char *name)
{
    void *function = library != NULL ? dlsym(library, name) : NULL;
    if (function == NULL && *failure == '\0')
        snprintf(failure, sizeof failure, "cannot load cuBLAS: %s", dlerror());
    return function;
}

static void load(void)
{
    void *library = dlopen(LIBRARY_OF_VERSION(CUBLAS_VER_MAJOR), RTLD_LAZY);
#define FIND(name) *(void **)&flag_cublas.name = find(library, #name);
    CUBLAS_FUNCTIONS(FIND)
}

const char *flag_cublas_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return *failure != '\0' ? failure : NULL;
}
