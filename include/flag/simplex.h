/* Linear programs, by the primal simplex method. The call decides on the CPU, so it waits even in
   asynchronous mode and cannot be captured in a graph. */
#ifndef FLAG_SIMPLEX_H
#define FLAG_SIMPLEX_H

#include "types.h"

/* Of a dense A. The factors of its bases are dense too, and grow with the square of the rows. */
#define FLAG_SIMPLEX_MOST_ROWS 32768

/* As a limit on iterations, any negative number stands for 10000 + 100 (m + n). */
#define FLAG_SIMPLEX_DEFAULT_LIMIT (-1)

/* Later releases may add outcomes. */
typedef enum FLAG_Simplex_outcome {
    FLAG_SIMPLEX_OPTIMAL = 2700,
    FLAG_SIMPLEX_INFEASIBLE,
    FLAG_SIMPLEX_UNBOUNDED,
    FLAG_SIMPLEX_LIMIT,     /* the iterations or the time ran out, or a monitor said to stop */
    FLAG_SIMPLEX_INACCURATE /* rounding errors leave the answer in doubt */
} FLAG_Simplex_outcome;

/* Minimizes c^T x subject to bounds on A x and on x. All objects are FLAG_DOUBLE. A is m x n, dense
   or sparse, and has no slack columns. c and x are vectors of n, and y is one of m. `row_bounds` is
   m x 2 and `bounds` is n x 2, with the lower bounds in the first column and the upper ones in the
   second. A bound may be infinite, equal bounds make an equation, and crossed ones are infeasible.

   Every outcome is a success of the call. x gets the last point, *objective gets c^T x, and
   *iterations the number of steps, which is at most `limit`. Those two pointers may be NULL. At an
   optimum y gets the dual values: y(i) is the objective's rate of change with the active bound of
   row i, and c - A^T y holds the reduced costs. Otherwise y is zero. All results are
   finite: x is zero if it or the objective would overflow, and that is never an optimum.

   FLAG_ERROR_ARGUMENT means a NaN, an infinity in A or c, or a dense A of more than
   FLAG_SIMPLEX_MOST_ROWS rows. x and y are unchanged after such a failure. */
FLAG_API FLAG_Error FLAG_Simplex(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds,
                                 FLAG_Obj x, FLAG_Obj y, FLAG_Dim limit,
                                 FLAG_Simplex_outcome *outcome, double *objective,
                                 FLAG_Dim *iterations);

/* ---- Long runs: their progress, and a limit on their time ---- */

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
