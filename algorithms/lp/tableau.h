/* The revised simplex method's state on the device: the scaled problem, the basis, and the vectors
   of flag/backend/simplex.h. After the call has failed, these functions do no harm. */
#ifndef FLAG_ALGORITHMS_TABLEAU_H
#define FLAG_ALGORITHMS_TABLEAU_H

#include "backend/simplex.h"
#include "lp.h"

/* Solved for since the last move, or updated from those of the phase before it. */
typedef enum flag_tableau_prices {
    PRICES_FRESH,
    PRICES_OF_PHASE_1,
    PRICES_OF_PHASE_2
} flag_tableau_prices;

typedef struct flag_tableau {
    flag_call *call;
    const flag_lp *lp;
    flag_simplex_op op; /* the addresses in the objects below, and the tolerances */
    FLAG_Block_LU *lu;
    FLAG_Obj A, by_variable, by_row, indices, decision;
    FLAG_Dim *basis; /* the CPU's copy */
    flag_tableau_prices prices;
    bool has_bars;
} flag_tableau;

/* A basis in host memory, with its point, its bounds and the weights of its edges. */
typedef struct flag_tableau_place flag_tableau_place;

/* Starts from the place. If that is NULL, starts from a crash basis, with each other variable as
   near to 0 as it can be. Close the tableau even if the call fails. */
void flag_tableau_open(flag_tableau *t, flag_call *call, const flag_lp *lp,
                       const flag_tableau_place *place);
void flag_tableau_close(flag_tableau *t);

/* Replaces *place, which is for flag_heap_release, unless the call fails. */
void flag_tableau_save(const flag_tableau *t, flag_tableau_place **place);

/* Sets the phase, solves for the prices, and lifts all bars. */
void flag_tableau_price(flag_tableau *t);

/* The same, after solving for the values. */
void flag_tableau_correct(flag_tableau *t);

/* Picks the entering variable, and takes the ratio test. If the call fails, no variable enters. */
flag_simplex_decision flag_tableau_decide(flag_tableau *t);

/* Keeps that variable from entering until the next move. */
void flag_tableau_bar(flag_tableau *t);

/* Carries out the last decision, unless the basis would become singular. */
bool flag_tableau_move(flag_tableau *t, const flag_simplex_decision *decision);

/* About what the last move has taken with sparse matrices, and 0 with dense ones. */
double flag_tableau_sparse_flops(const flag_tableau *t);

/* Factors the basis afresh, and solves for the values and the prices. A basis that
   turns out singular takes in slacks, at the same point. */
void flag_tableau_refresh(flag_tableau *t);

/* Moves the bounds of the basic variables out; and takes the true ones back, with a refresh. */
void flag_tableau_widen(flag_tableau *t);
void flag_tableau_restore(flag_tableau *t);

/* x and y := the point, and the prices that were last solved for, unscaled. */
void flag_tableau_read(const flag_tableau *t);

/* The same, after refining those prices until even the small ones have nearly all their digits. */
void flag_tableau_read_exact_prices(const flag_tableau *t);

/* ray := the edge of that decision, solved for afresh and unscaled. */
void flag_tableau_read_ray(flag_tableau *t, const flag_simplex_decision *decision);

#endif
