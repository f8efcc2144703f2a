/* The other LAPACK of the process: the one that a call would have reached without this library. */
#ifndef LAPACK_NEXT_H
#define LAPACK_NEXT_H

#include "symbol.h"

typedef struct Next {
    void *function; /* or NULL */
    bool has_64_bit_integers;
    const void *caller;
} Next;

/* The routine for a call that returns to `caller`, but none that forwards to this library. */
Next next_routine(Symbol *symbol, const void *caller);

/* Whether this call of the symbol is its own probe, which a library has forwarded. */
bool next_is_echo(const Symbol *symbol);

/* Whether the call in hand stems from any probe. */
bool next_is_probing(void);

void next_call(Next next, const Symbol *symbol, const Arguments *arguments);

/* Reports a bad argument, counted from 1, through the program's or that LAPACK's xerbla. */
void next_xerbla(Next next, const Symbol *symbol, int argument);

#endif
