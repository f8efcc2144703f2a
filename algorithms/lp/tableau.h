/* The revised simplex method's state on the device: the scaled problem, the basis, and the vectors
   of flag/backend/simplex.h. After the call has failed, these functions do no harm. */
#ifndef FLAG_ALGORITHMS_TABLEAU_H
#define FLAG_ALGORITHMS_TABLEAU_H

#include "backend/simplex.h"
#include "lp.h"

typedef struct flag_tableau {
    flag_call *call;
    flag_simplex_op op; /* the addresses in the objects below, and the tolerances */
    FLAG_Block_LU *lu;
    FLAG_Obj A, by_variable, by_row, indices, decision;
    bool priced; /* whether the products are those of the present costs and basis */
} flag_tableau;

/* Starts from the basis of slacks, with each other variable as near to 0 as it can be. Close the
   tableau even if the call fails. */
void flag_tableau_open(flag_tableau *t, flag_call *call, const flag_lp *lp);
void flag_tableau_close(flag_tableau *t);

/* Queues one of the fused steps. */
void flag_tableau_step(flag_tableau *t, flag_simplex_step step);

/* Prices, and takes the ratio test. If the call fails, no variable enters. */
flag_simplex_decision flag_tableau_decide(flag_tableau *t);

/* Carries out the last decision, unless the basis would become singular. */
bool flag_tableau_move(flag_tableau *t, const flag_simplex_decision *decision);

/* Factors the basis afresh, solves for values and prices again, and lifts all bars. A basis that
   turns out singular gives way to the slacks, at the same point. */
void flag_tableau_refresh(flag_tableau *t);

/* x and y := the point, and the prices of the last decision, unscaled. */
void flag_tableau_read(const flag_tableau *t, const flag_lp *lp);

/* ray := the edge of that decision, solved for afresh and unscaled. */
void flag_tableau_read_ray(flag_tableau *t, const flag_simplex_decision *decision,
                           const flag_lp *lp);

#endif
