/* The settings from the environment, and the contexts that calls borrow. */
#ifndef LAPACK_POOL_H
#define LAPACK_POOL_H

#include <flag.h>

typedef struct Settings {
    double least_order;
    bool order_is_set, verbose;
    FLAG_Backend backend;
} Settings;

/* They are read once. */
const Settings *settings(void);

typedef struct Loan {
    struct Loan *next;
    FLAG_Context *context, *outer;
    FLAG_Obj anchor;
} Loan;

/* Makes a context of the pool current. Gives NULL if there can be none, and then the cause in
   `cause`. */
Loan *pool_borrow(char *cause, size_t size);

/* Makes the caller's own context current again, if it had one. */
void pool_return(Loan *loan);

#endif
