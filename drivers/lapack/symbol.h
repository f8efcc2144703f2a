/* What an exported symbol is: a routine, in a type, under the name that a family gives it. */
#ifndef LAPACK_SYMBOL_H
#define LAPACK_SYMBOL_H

#include <flag.h>

typedef void Xerbla(const char *routine, const void *argument, size_t length);

/* The symbols of one build of LAPACK. */
typedef struct Family {
    bool has_64_bit_integers;
    const char *xerbla_name;
    Xerbla *xerbla; /* the program's own, or NULL */
} Family;

/* A call gains from the work of a square problem of this order, if none of its three sizes is below
   `thinnest`. */
typedef struct Threshold {
    int order, thinnest;
} Threshold;

/* Each argument of a routine has a letter, which also says what it is in an empty problem. An
   option has the capital that it takes there. */
enum {
    SIZE = 'n',              /* or an index: 0 */
    LEADING_DIMENSION = 'l', /* 1 */
    WORK_LENGTH = 'w',       /* a query */
    ARRAY = 'a',             /* or anything else that is not an integer to be read: zeros */
    INFO = 'i',
};

typedef struct Symbol {
    const char *name, *routine; /* such as scipy_dgesv_64_ and dgesv */
    const Family *family;
    FLAG_Datatype type;
    void (*body)(void); /* takes a Routine and the arguments, and returns whether it is done */
    const char *letters;
    Threshold threshold;
    const struct Binding *_Atomic bindings; /* one for each place that has called it */
} Symbol;

/* Fortran passes each argument by its address, and then the length of each option. A routine
   ignores any that follow. */
enum { MOST_ARGUMENTS = 32 };

typedef struct Arguments {
    const void *at[MOST_ARGUMENTS];
} Arguments;

#define EIGHT(EACH, k)                                                                             \
    EACH(k), EACH((k) + 1), EACH((k) + 2), EACH((k) + 3), EACH((k) + 4), EACH((k) + 5),            \
        EACH((k) + 6), EACH((k) + 7)
#define ADDRESS(k) const void *
#define ARGUMENT(k) arguments.at[k]

/* They all, as the parameters of a function and in a call with a variable `arguments`. */
#define ANY_TAKES EIGHT(ADDRESS, 0), EIGHT(ADDRESS, 8), EIGHT(ADDRESS, 16), EIGHT(ADDRESS, 24)
#define ANY_GIVES EIGHT(ARGUMENT, 0), EIGHT(ARGUMENT, 8), EIGHT(ARGUMENT, 16), EIGHT(ARGUMENT, 24)

/* Does a call that returns to `caller`, in FLAG or in the next LAPACK. */
void symbol_call(Symbol *symbol, const Arguments *arguments, const void *caller);

#endif
