/* Long runs of the simplex method: their progress, and a limit on their time. */
#ifndef FLAG_LP_H
#define FLAG_LP_H

#include "simplex.h"
#include "sparse.h"

/* Later releases may add fields at the end. */
typedef struct FLAG_Simplex_progress {
    FLAG_Dim iterations;
    double seconds;   /* since the call began */
    double violation; /* the largest of a bound, in scaled units; 0 once the point is feasible */
    double objective; /* c^T x */
} FLAG_Simplex_progress;

/* Returns whether to go on. It must make no call of FLAG's. */
typedef bool FLAG_Simplex_monitor(const FLAG_Simplex_progress *progress, void *data);

/* FLAG_Simplex, which takes no step once `seconds` have passed, and calls `monitor` after every 100
   steps. `seconds` may be infinite, but not negative, and `monitor` may be NULL. */
FLAG_API FLAG_Error FLAG_Simplex_monitored(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds,
                                           FLAG_Obj bounds, FLAG_Obj x, FLAG_Obj y, FLAG_Dim limit,
                                           double seconds, FLAG_Simplex_monitor *monitor,
                                           void *data, FLAG_Simplex_outcome *outcome,
                                           double *objective, FLAG_Dim *iterations);

#endif
