/* The other LAPACK of the process: the one that a call would have reached without this library. */
#ifndef LAPACK_NEXT_H
#define LAPACK_NEXT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Next {
    void *function; /* or NULL */
    bool has_64_bit_integers;
} Next;

typedef struct Symbol {
    const char *name;

    /* Calls a routine of that name on an empty problem, with integers that suit either width. */
    void (*probe)(void *function, int *info);

    const struct Binding *_Atomic bindings; /* one for each place that has called it */
} Symbol;

/* The routine for a call that returns to `caller`, but none that forwards to this library. */
Next next_routine(Symbol *symbol, const void *caller);

/* Whether this call of the symbol is its own probe, which a library has forwarded. */
bool next_is_echo(const Symbol *symbol);

/* Whether the call in hand stems from any probe. */
bool next_is_probing(void);

/* The calls of the next LAPACK in which a thread is. */
typedef struct Nesting {
    int depth;
    uintptr_t frame; /* of the innermost */
} Nesting;

/* These go around such a call. */
Nesting next_enter(void);
void next_leave(Nesting outer);

/* Reports a bad argument, counted from 1, through the program's or that LAPACK's xerbla. */
void next_xerbla(Next next, const char *routine, int argument);

#endif
