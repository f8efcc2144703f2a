/* A run of the primal simplex method. */
#ifndef FLAG_ALGORITHMS_SIMPLEX_H
#define FLAG_ALGORITHMS_SIMPLEX_H

#include <flag.h>

#include "lp.h"

typedef struct flag_simplex_run {
    FLAG_Dim limit;
    double start, seconds; /* by flag_simplex_clock, and how many it may take */
    FLAG_Simplex_monitor *monitor;
    void *data;

    FLAG_Dim iterations;
    bool is_stopped; /* by the clock or the monitor */
} flag_simplex_run;

double flag_simplex_clock(void);

/* Leaves x and y in the program, as FLAG_Simplex gives them. */
FLAG_Simplex_outcome flag_simplex_solve(flag_call *call, flag_lp *lp, flag_simplex_run *run);

#endif
