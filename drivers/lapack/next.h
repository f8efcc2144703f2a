/* The other LAPACK of the process. */
#ifndef LAPACK_NEXT_H
#define LAPACK_NEXT_H

/* The address of a symbol outside this library, or NULL. */
void *next_symbol(const char *name);

/* Reports a bad argument, counted from 1, through the program's or that LAPACK's xerbla. */
void next_xerbla(const char *routine, int argument);

#endif
