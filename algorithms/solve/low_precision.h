/* A system in double precision with low-precision factors: those of diag(r) A diag(c) in single
   precision, where the scales r and c bring the largest element of each column to about 1. */
#ifndef FLAG_ALGORITHMS_LOW_PRECISION_H
#define FLAG_ALGORITHMS_LOW_PRECISION_H

#include "common/columns.h"
#include "common/slice.h"
#include "core/operand.h"
#include "factor/system.h"

/* The columns of `scales`: r, c and their reciprocals. They are real, but of A's type. */
typedef enum flag_scale { ROW_SCALES, COLUMN_SCALES, ROW_SIZES, COLUMN_SIZES, SCALES } flag_scale;

typedef struct flag_low_precision {
    flag_system M;
    FLAG_Obj scales;      /* with two more columns of workspace */
    double norm;          /* of A, in the infinity norm */
    double scaled_norm;   /* the same of diag(r) A diag(c), or as little as half of it */
    double spread;        /* the largest r(i) c(j) over the least */
    flag_extremes pivots; /* of the magnitudes on the diagonal of the factors */

    /* Inverse iteration, which shows a small singular value: a random column, and the result of
       each step so far. A solve takes the next step along if it can, which costs next to nothing.
     */
    FLAG_Obj probes;
    int probe_steps;
} flag_low_precision;

/* sums := |A| weights, for columns of doubles. Weights without data stand for ones. */
void flag_sum_rows(flag_call *call, FLAG_Obj A, flag_view weights, flag_view sums);

/* Whether they solve a system of order n with so many right-hand sides sooner than FLAG_Solve. */
bool flag_low_precision_pays(const flag_call *call, FLAG_Dim n, FLAG_Dim sides);

/* Chooses between Cholesky and LU as FLAG_Solve does. Returns whether there are factors; a
   numerical failure does not fail the call. flag_low_precision_free follows in either case. */
bool flag_low_precision_factor(flag_call *call, FLAG_Method method, FLAG_Obj A,
                               flag_low_precision *low);
void flag_low_precision_free(flag_low_precision *low);

/* Whether the factors lie within their rounding of those of a singular matrix. A may then be one
   too, and need not be positive definite although Cholesky has succeeded. */
bool flag_low_precision_may_be_singular(flag_call *call, flag_low_precision *low);

/* Z := about inv(diag(r) A) R, for an R in the range of single precision. W is workspace in that
   precision, with one more column than R. */
void flag_low_precision_solve(flag_call *call, flag_low_precision *low, FLAG_Obj R, FLAG_Obj W,
                              FLAG_Obj Z);

static inline FLAG_Obj flag_low_precision_scale(const flag_low_precision *low, flag_scale scale)
{
    return flag_column_of(low->scales, scale);
}

/* The same as a column of doubles. */
static inline flag_view flag_low_precision_weights(flag_call *call, const flag_low_precision *low,
                                                   flag_scale scale)
{
    return flag_real_parts(flag_resolve(call, "workspace", flag_low_precision_scale(low, scale)));
}

static inline void flag_low_precision_scale_rows(const flag_low_precision *low, flag_scale scale,
                                                 FLAG_Obj X)
{
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, flag_low_precision_scale(low, scale), X);
}

#endif
