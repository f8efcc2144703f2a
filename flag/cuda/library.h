/* The libraries of CUDA that are loaded on demand. */
#ifndef FLAG_CUDA_LIBRARY_H
#define FLAG_CUDA_LIBRARY_H

#include <dlfcn.h>
#include <stdio.h>

#define QUOTED(text) #text
#define LIBRARY_OF_VERSION(name, major) "lib" name ".so." QUOTED(major)

typedef struct flag_library {
    const char *name;
    void *handle;      /* from dlopen */
    char failure[256]; /* the first */
} flag_library;

static inline void *flag_library_find(flag_library *library, const char *name)
{
    void *function = library->handle != NULL ? dlsym(library->handle, name) : NULL;
    if (function == NULL && *library->failure == '\0')
        snprintf(library->failure, sizeof library->failure, "cannot load %s: %s", library->name,
                 dlerror());
    return function;
}

#endif
