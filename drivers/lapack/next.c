#include "next.h"

#include <ctype.h>
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void Xerbla(const char *routine, const int *argument, size_t length);

/* The reference makes a program that defines its own export it. */
extern Xerbla xerbla_ __attribute__((weak, visibility("default")));

static bool is_ours(const void *address)
{
    static const char anchor = 0;
    Dl_info own, other;
    return dladdr(&anchor, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

/* A library that has the symbol stays open. */
static void *symbol_in(const char *path, int mode, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | mode);
    void *address = library ? dlsym(library, name) : NULL;
    if (address && !is_ours(address))
        return address;
    if (library)
        dlclose(library);
    return NULL;
}

typedef struct Place {
    int wanted, seen;
    char *path;
} Place;

static int copy_path(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    Place *place = data;
    if (place->seen++ < place->wanted)
        return 0;
    place->path = strdup(library->dlpi_name);
    return 1;
}

/* Interpreters load their LAPACK privately, where RTLD_NEXT does not look. No library may be opened
   during the walk, so each one takes a walk of its own. */
static void *private_symbol(const char *name)
{
    void *address = NULL;
    for (Place place = {0}; !address && dl_iterate_phdr(copy_path, &place);
         place = (Place){.wanted = place.wanted + 1}) {
        if (place.path && *place.path)
            address = symbol_in(place.path, RTLD_NOLOAD, name);
        free(place.path);
    }
    return address;
}

/* A linker drops a LAPACK from which the program takes nothing but what this library has. */
void *next_symbol(const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    if (!address)
        address = private_symbol(name);
    return address ? address : symbol_in("liblapack.so.3", RTLD_LOCAL, name);
}

void next_xerbla(const char *routine, int argument)
{
    char name[16] = "";
    for (size_t k = 0; routine[k] && k + 1 < sizeof name; k++)
        name[k] = (char)toupper((unsigned char)routine[k]);
    Xerbla *report = xerbla_ ? xerbla_ : (Xerbla *)next_symbol("xerbla_");
    if (report)
        report(name, &argument, strlen(name));
    else
        fprintf(stderr, "flag-lapack: argument %d of %s has an illegal value\n", argument, name);
}
