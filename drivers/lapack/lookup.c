#include "lookup.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static const struct link_map *library_at(const void *address)
{
    Dl_info info;
    void *library = NULL;
    return dladdr1(address, &info, &library, RTLD_DL_LINKMAP) ? library : NULL;
}

static void *if_suitable(Wanted wanted, void *address)
{
    static const char anchor = 0;
    const bool is_foreign = address && library_at(address) != library_at(&anchor);
    return is_foreign && (!wanted.suits || wanted.suits(address, wanted.data)) ? address : NULL;
}

/* In a library and those that it needs. The program itself has no path. */
static void *lookup_in(Wanted wanted, const char *path, int mode)
{
    void *library = path && *path ? dlopen(path, RTLD_LAZY | mode) : NULL;
    void *address = library ? if_suitable(wanted, dlsym(library, wanted.name)) : NULL;
    if (library && !address)
        dlclose(library);
    return address;
}

/* Interpreters load their modules privately, where RTLD_NEXT does not look. */
void *lookup_in_scope(Wanted wanted, const void *caller)
{
    void *address = if_suitable(wanted, dlsym(RTLD_NEXT, wanted.name));
    const struct link_map *library = address ? NULL : library_at(caller);
    return library ? lookup_in(wanted, library->l_name, RTLD_NOLOAD) : address;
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

/* No library may be opened during the walk, so each one takes a walk of its own. The last resort is
   for a linker that has dropped LAPACK, since the program takes only what this library has. */
void *lookup_anywhere(Wanted wanted)
{
    void *address = NULL;
    for (Place place = {0}; !address && dl_iterate_phdr(copy_path, &place);
         place = (Place){.wanted = place.wanted + 1}) {
        address = lookup_in(wanted, place.path, RTLD_NOLOAD);
        free(place.path);
    }
    return address ? address : lookup_in(wanted, "liblapack.so.3", RTLD_LOCAL);
}

bool is_linked_with_us(const void *caller)
{
    const struct link_map *library = library_at(caller);
    if (!library)
        return false;
    const ElfW(Dyn) *strings = library->l_ld;
    while (strings->d_tag != DT_STRTAB)
        strings++;
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF holds addresses as integers */
        const char *name = (const char *)strings->d_un.d_ptr + entry->d_un.d_val;
        if (entry->d_tag == DT_NEEDED && strcmp(name, DROP_IN_SONAME) == 0)
            return true;
    }
    return false;
}
