/* A run of the primal simplex method. */
#ifndef FLAG_ALGORITHMS_SIMPLEX_H
#define FLAG_ALGORITHMS_SIMPLEX_H

#include <flag.h>

#include "tableau.h"

/* What may end a call early. */
typedef struct flag_simplex_limits {
    FLAG_Dim iterations;
    double start, seconds; /* by flag_simplex_clock, and how many it may take */
    FLAG_Simplex_monitor *monitor;
    void *data;
} flag_simplex_limits;

/* What one call leaves to the next. It starts as zeros. */
typedef struct flag_simplex_run {
    FLAG_Dim iterations;
    double sparse_flops;
    bool has_proof; /* of a slight infeasibility, which stands if no margin leads to an optimum */
    flag_lp_scaling scaling;
    FLAG_Dim scaled_at;        /* the iteration at which that came in */
    flag_tableau_place *place; /* in its units; or NULL, if they are yet to be set */
} flag_simplex_run;

double flag_simplex_clock(void);

/* Leaves x and y in the program, as FLAG_Simplex gives them. */
FLAG_Simplex_outcome flag_simplex_solve(flag_call *call, flag_lp *lp, flag_simplex_limits limits,
                                        flag_simplex_run *run);

#endif
