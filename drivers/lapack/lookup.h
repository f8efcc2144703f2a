/* Finding a symbol outside this library. Libraries in which one is found stay open. */
#ifndef LAPACK_LOOKUP_H
#define LAPACK_LOOKUP_H

#include <stdbool.h>

typedef struct Wanted {
    const char *name;
    bool (*suits)(void *address, void *data); /* if NULL, any does */
    void *data;
} Wanted;

/* As the dynamic linker would for the code at `caller`. Gives NULL if there is none. */
void *lookup_in_scope(Wanted wanted, const void *caller);

/* In any library of the process, or else in liblapack.so.3. */
void *lookup_anywhere(Wanted wanted);

/* Whether the program or library with this code names this library as one that it needs. */
bool is_linked_with_us(const void *caller);

#endif
