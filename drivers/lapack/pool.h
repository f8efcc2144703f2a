/* The settings from the environment, and the contexts that calls borrow. */
#ifndef LAPACK_POOL_H
#define LAPACK_POOL_H

#include <flag.h>
#include <flag/workspace.h>

typedef struct Settings {
    double least_order;
    bool order_is_set, verbose;
    FLAG_Backend backend;
} Settings;

/* They are read once. */
const Settings *settings(void);

/* Adds a call's share of the cost of starting CUDA, and returns whether that is now paid. There is
   nothing to pay if the settings name a backend or an order. */
bool pool_pay(double share);

typedef struct Loan {
    struct Loan *next;
    FLAG_Context *context, *outer;
    FLAG_Workspace matrices; /* the borrower's, which end on return */
    FLAG_Obj band;           /* likewise, if has_band */
    bool has_band;
} Loan;

/* Makes a context of the pool current. Gives NULL if there can be none, and then the cause in
 *cause, until the thread's next call. */
Loan *pool_borrow(const char **cause);

/* Makes the caller's own context current again, if it had one. */
void pool_return(Loan *loan);

#endif
