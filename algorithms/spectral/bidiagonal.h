/* The SVD by way of a real bidiagonal matrix. */
#ifndef FLAG_ALGORITHMS_SPECTRAL_BIDIAGONAL_H
#define FLAG_ALGORITHMS_SPECTRAL_BIDIAGONAL_H

#include "job.h"

/* The largest singular values of A, as many as s has elements, and their vectors. */
typedef struct flag_svd_problem {
    FLAG_Obj A, s;
    const FLAG_Obj *U, *V; /* NULL, or with a column for each value; or square if s has all */
} flag_svd_problem;

static inline bool flag_wants_vectors(const flag_svd_problem *problem)
{
    return problem->U != NULL || problem->V != NULL;
}

/* For an A of moderate norm with m >= n >= 1, which suits the stages and is overwritten. s is
   from flag_place_for_values. U and V lie apart from A. */
void flag_svd_in_stages(flag_job *job, const flag_svd_problem *problem);

/* For such an A, of full rank: s := its values, and C := pinv(op(A)) C, by the band that the first
   stage leaves. op is nothing or the adjoint. C has m rows, with zeros below a shorter right side.
 */
void flag_solve_in_stages(flag_job *job, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj s, FLAG_Obj C);

#endif
