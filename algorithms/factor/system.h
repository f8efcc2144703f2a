/* A square system with the means to solve it, for the algorithms that solve it again and again. */
#ifndef FLAG_ALGORITHMS_SYSTEM_H
#define FLAG_ALGORITHMS_SYSTEM_H

#include "core/call.h"

typedef enum flag_means {
    BY_CHOL,
    BY_LU,
    BY_UNPIVOTED_LU,
    BY_BAND_CHOL,
    BY_BAND_LU,
    BY_PARTITIONS
} flag_means;

/* A matrix A with its factors F. Cholesky's use `uplo`, and LU's use p and stand for op(A). A band
   for the partitioned solver has none. */
typedef struct flag_system {
    flag_means means;
    FLAG_Uplo uplo;
    FLAG_Trans trans;
    FLAG_Obj A, F, p;
} flag_system;

static inline FLAG_Trans flag_adjoint_of(FLAG_Trans trans)
{
    if (flag_transposes(trans))
        return trans == FLAG_TRANSPOSE ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE;
    return trans == FLAG_NO_TRANSPOSE ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE;
}

/* X := inv(M) B, or inv(M^H) B. With factors it makes no check, so X may not be finite. */
void flag_system_solve(flag_call *call, const flag_system *M, bool adjoint, FLAG_Obj B, FLAG_Obj X);

/* X := inv(M) B from factors, with the checks of finite.h. */
void flag_system_solve_checked(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X);

/* R := R - M X. This reads the whole of a band, and one triangle of a dense Hermitian matrix. */
FLAG_Error flag_system_subtract(const flag_system *M, FLAG_Obj X, FLAG_Obj R);

/* The estimate of FLAG_LU_rcond, within the caller's scope. It is 0 after a zero pivot and NaN if
   the factors or the norm are not finite, and neither fails the call. */
void flag_system_rcond(flag_call *call, const flag_system *M, double norm, double *rcond);

#endif
