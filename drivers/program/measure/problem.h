/* The operands of one timed computation, as FLAG and its peers both see them. */
#ifndef DRIVERS_PROBLEM_H
#define DRIVERS_PROBLEM_H

#include <flag.h>

/* Where a band is factored. */
typedef enum Storage { STORAGE_BAND, STORAGE_FULL } Storage;

typedef struct Shape {
    FLAG_Dim m, n;
    FLAG_Dim kl, ku;  /* for an operation on bands */
    FLAG_Dim members; /* of a batch, or 0 */
} Shape;

/* For a batch, all of its objects are batches. */
typedef struct Problem {
    FLAG_Obj input;   /* never changed by a run; a band is in band storage */
    FLAG_Obj A;       /* starts each run as a copy of the input, and ends as the result */
    FLAG_Obj store;   /* the object that holds A: a dense one for a band in full storage */
    FLAG_Obj p;       /* min(m, n) pivots, for an operation that has them */
    FLAG_Obj t;       /* min(m, n) scalars of reflectors, likewise */
    FLAG_Obj b;       /* a right-hand side of m rows, likewise; never changed by a run */
    FLAG_Obj x;       /* max(m, n) rows: starts each run with b, and ends with the solution */
    FLAG_Obj scratch; /* for the residual; empty for a band */
    FLAG_Uplo uplo;
    FLAG_Dim nb;
} Problem;

/* The |b - A x| / |b| at which an iteration ends. */
static inline double problem_tolerance(const Problem *problem)
{
    return FLAG_Obj_datatype_proj_to_real(problem->A) == FLAG_FLOAT ? 1e-5 : 1e-8;
}

/* How it says that it took so many steps. */
static inline FLAG_Error problem_set_steps(const Problem *problem, FLAG_Dim steps)
{
    return FLAG_Set(FLAG_Scalar((double)steps), FLAG_Obj_view(problem->p, 0, 0, 1, 1));
}

#endif
