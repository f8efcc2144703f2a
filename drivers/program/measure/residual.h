/* Scaled residuals, as in LAPACK's tests. They are computed where the matrices live, and on a GPU
   by cuBLAS, so that FLAG's kernels never vouch for themselves. */
#ifndef DRIVERS_RESIDUAL_H
#define DRIVERS_RESIDUAL_H

#include "core/program.h"

/* Whether a residual is below LAPACK's threshold of 30. NaN is not. */
bool residual_passes(double residual);

/* The larger of two residuals, or NaN if either is. */
double residual_worse(double a, double b);

/* eps: half the distance from 1 to the next number of A's type. */
double residual_roundoff(FLAG_Obj A);

/* 30 n eps: the relative error that a residual passes at that order. */
double residual_allowance(FLAG_Obj A, FLAG_Dim n);

/* Whether a zero pivot in a random A need be no fault: single precision has so few numbers that one
   member in some millions is singular. */
static inline bool is_singular_by_chance(FLAG_Obj A)
{
    return FLAG_Obj_is_batch(A) && FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT;
}

/* Makes the products that follow cuBLAS's, and returns the setting to restore. */
FLAG_Kernels residual_use_cublas(void);

/* A := op(P) A, unless p is NULL. Returns whether the pivots were in range. */
bool residual_exchange_rows(FLAG_Trans trans, const FLAG_Obj *p, FLAG_Obj A);

/* |A - L L^H| / (n |A| eps) in the 1-norm, for the lower triangle of L. Zeros the other triangle,
   and overwrites R, which is shaped like A. */
double residual_of_cholesky(FLAG_Obj A, FLAG_Obj L, FLAG_Obj R);

/* |P A - L U| / (n |A| eps), for n columns, the factors in F, and the pivots *p unless p is NULL.
   NaN if a pivot is out of range. Overwrites F. */
double residual_of_lu(FLAG_Obj A, FLAG_Obj F, const FLAG_Obj *p);

/* W := Q W or Q^H W for the factors of a QR, without FLAG_QR_apply_Q. Overwrites R. */
void residual_reflect(bool adjoint, FLAG_Obj F, FLAG_Obj t, FLAG_Obj W);

/* The larger of |(A P^T - Q R) X| / (s |A P^T X| eps) and |Y - Q^H Q Y| / (s |Y| eps) in the
 * Frobenius norm, for the factors in F and t, the pivots *p unless p is NULL, and a few random
 * columns X and Y. The order s is max(m, n), up to 1 / sqrt(eps). Overwrites F. */
double residual_of_qr(FLAG_Obj A, FLAG_Obj F, FLAG_Obj t, const FLAG_Obj *p);

/* The largest |A^H (b - A x)| / (s |A| (|A| |x| + |b|) eps) among the columns of B and X, with that
 * norm and order. B := B - A X. */
double residual_of_least_squares(FLAG_Obj A, FLAG_Obj X, FLAG_Obj B);

/* The largest |b - A x| / (n |A| |x| eps) among the columns of B and X. B := B - A X. */
double residual_of_solution(FLAG_Obj A, FLAG_Obj X, FLAG_Obj B);

/* |I - L X| / (n |L| |X| eps), for the lower triangles of L and X. Overwrites X and R. */
double residual_of_triangular_inverse(FLAG_Obj L, FLAG_Obj X, FLAG_Obj R);

/* |I - A X| / (n |A| |X| eps), for the Hermitian X in a lower triangle. Overwrites X and R. */
double residual_of_hermitian_inverse(FLAG_Obj A, FLAG_Obj X, FLAG_Obj R);

/* |C - L^H L| / (n |C| eps), for the lower triangles of L and C. Overwrites C and R. */
double residual_of_triangular_product(FLAG_Obj L, FLAG_Obj C, FLAG_Obj R);

/* Calls one of those with a new R that is shaped like A. */
double residual_with_room(double (*of)(FLAG_Obj A, FLAG_Obj X, FLAG_Obj R), FLAG_Obj A, FLAG_Obj X);

#endif
