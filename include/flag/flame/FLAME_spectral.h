/* The two-sided reductions of FLAME/C, its eigenvalues and its SVD. Include FLAME.h. */
#ifndef FLAG_FLAME_SPECTRAL_H
#define FLAG_FLAME_SPECTRAL_H

#include "FLAME_ut.h"

/* d, e := the diagonal of A and the one at `offset`. A 1 x 1 matrix needs no e. */
static inline FLA_Error flag_flame_diagonals(FLA_Obj A, FLAG_Dim offset, FLA_Obj d, FLA_Obj e)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    FLAG_Error error = FLAG_Copy(FLAG_Obj_diagonal(A, 0), d);
    if (error == FLAG_SUCCESS && k > 1)
        error = FLAG_Copy(FLAG_Obj_diagonal(FLAG_Obj_view(A, 0, 0, k, k), offset), e);
    return flag_flame_code(error);
}

/* ---- To tridiagonal form ---- */

#define FLA_Tridiag_UT(uplo, A, T) flag_flame_code(FLAG_Tridiag_UT(uplo, A, T))
#define FLA_Tridiag_UT_internal(uplo, A, T, tree) FLAG_FLAME_LEAF(tree, FLA_Tridiag_UT(uplo, A, T))
#define FLA_Tridiag_UT_create_T FLA_QR_UT_create_T
#define FLA_Tridiag_UT_recover_tau FLA_QR_UT_recover_tau
#define FLA_Tridiag_UT_form_Q(uplo, A, T, Q) flag_flame_code(FLAG_Tridiag_UT_form_Q(uplo, A, T, Q))
#define FLA_Tridiag_UT_extract_diagonals(uplo, A, d, e)                                            \
    flag_flame_diagonals(A, (uplo) == FLA_LOWER_TRIANGULAR ? -1 : 1, d, e)
#define FLA_Tridiag_UT_extract_real_diagonals(uplo, A, d, e)                                       \
    flag_flame_code(FLAG_Tridiag_extract(uplo, A, d, e))

/* ---- To bidiagonal form ---- */

/* Either pointer may be NULL. */
static inline FLA_Error FLA_Bidiag_UT_create_T(FLA_Obj A, FLA_Obj *TU, FLA_Obj *TV)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    const FLA_Error code = TU != NULL ? flag_flame_create_blocks(A, k, TU) : FLA_SUCCESS;
    return TV != NULL && code == FLA_SUCCESS ? flag_flame_create_blocks(A, k, TV) : code;
}

static inline FLA_Error FLA_Bidiag_UT_recover_tau(FLA_Obj TU, FLA_Obj TV, FLA_Obj tu, FLA_Obj tv)
{
    const FLAG_Error error = FLAG_UT_recover_tau(TU, tu);
    return flag_flame_code(error == FLAG_SUCCESS ? FLAG_UT_recover_tau(TV, tv) : error);
}

static inline FLA_Error FLA_Bidiag_UT_extract_diagonals(FLA_Obj A, FLA_Obj d, FLA_Obj e)
{
    return flag_flame_diagonals(A, FLAG_Obj_length(A) < FLAG_Obj_width(A) ? -1 : 1, d, e);
}

#define FLA_Bidiag_UT(A, TU, TV) flag_flame_code(FLAG_Bidiag_UT(A, TU, TV))
#define FLA_Bidiag_UT_internal(A, TU, TV, tree) FLAG_FLAME_LEAF(tree, FLA_Bidiag_UT(A, TU, TV))
#define FLA_Bidiag_UT_form_U(A, TU, U) flag_flame_code(FLAG_Bidiag_UT_form_U(A, TU, U))
#define FLA_Bidiag_UT_form_V(A, TV, V) flag_flame_code(FLAG_Bidiag_UT_form_V(A, TV, V))
#define FLA_Bidiag_UT_extract_real_diagonals(A, d, e) flag_flame_code(FLAG_Bidiag_extract(A, d, e))

/* ---- To Hessenberg form ---- */

#define FLA_Hess_UT(A, T) flag_flame_code(FLAG_Hess_UT(A, T))
#define FLA_Hess_UT_internal(A, T, tree) FLAG_FLAME_LEAF(tree, FLA_Hess_UT(A, T))
#define FLA_Hess_UT_create_T FLA_QR_UT_create_T
#define FLA_Hess_UT_recover_tau FLA_QR_UT_recover_tau

/* ---- Eigenvalues and singular values. They wait, as the calls of FLAME_factor.h do. ---- */

typedef int FLA_Evd_type;
typedef int FLA_Svd_type;

#define FLA_EVD_WITHOUT_VECTORS FLAG_EVD_WITHOUT_VECTORS
#define FLA_EVD_WITH_VECTORS FLAG_EVD_WITH_VECTORS

#define FLA_SVD_VECTORS_ALL FLAG_SVD_VECTORS_ALL
#define FLA_SVD_VECTORS_MIN_COPY FLAG_SVD_VECTORS_MIN_COPY
#define FLA_SVD_VECTORS_MIN_OVERWRITE FLAG_SVD_VECTORS_MIN_OVERWRITE
#define FLA_SVD_VECTORS_NONE FLAG_SVD_VECTORS_NONE

#define FLA_Hevd(jobz, uplo, A, l) FLAG_FLAME_CHECKED(FLAG_Hevd(jobz, uplo, A, l), 0)

/* libflame takes the fewest vectors of A in a wider matrix too. */
static inline FLA_Obj flag_flame_vectors(FLA_Svd_type job, FLA_Obj A, FLA_Obj U)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    return job == FLA_SVD_VECTORS_MIN_COPY && FLAG_Obj_width(U) > k
               ? FLAG_Obj_view(U, 0, 0, FLAG_Obj_length(U), k)
               : U;
}

static inline FLA_Error FLA_Svd(FLA_Svd_type jobu, FLA_Svd_type jobv, FLA_Obj A, FLA_Obj s,
                                FLA_Obj U, FLA_Obj V)
{
    return FLAG_FLAME_CHECKED(FLAG_Svd((FLAG_Svd_type)jobu, (FLAG_Svd_type)jobv, A, s,
                                       flag_flame_vectors(jobu, A, U),
                                       flag_flame_vectors(jobv, A, V)),
                              0);
}

#endif
