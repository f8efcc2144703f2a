/* The calls of FLAME/C that can fail numerically. Each waits for the device and hands the failure
   over in its return code, so FLAG_Status does not keep it and the next call starts afresh. While
   any other error is kept they return FLAG_FLAME_ERROR. Include FLAME.h. */
#ifndef FLAG_FLAME_FACTOR_H
#define FLAG_FLAME_FACTOR_H

#include "FLAME_types.h"

static inline void flag_flame_forget_failure(void)
{
    if (FLAG_Status_index() > 0)
        FLAG_Status_clear();
}

/* The code of the work so far. A failure's column is counted from `first_column`. */
static inline FLA_Error flag_flame_outcome(FLAG_Dim first_column)
{
    const FLAG_Error error = FLAG_Sync();
    const FLAG_Dim column = FLAG_Status_index();
    flag_flame_forget_failure();
    const FLA_Error code = flag_flame_code(error);
    return column > 0 ? (FLA_Error)(column - 1 - first_column) : code;
}

#define FLAG_FLAME_CHECKED(call, first_column)                                                     \
    (flag_flame_forget_failure(), (void)(call), flag_flame_outcome(first_column))

/* ---- Scalars. They fail with FLA_FAILURE, not with a column. ---- */

static inline FLA_Error FLA_Sqrt(FLA_Obj alpha)
{
    const FLA_Error code = FLAG_FLAME_CHECKED(FLAG_Sqrt(alpha), 0);
    return code >= 0 ? FLA_FAILURE : code;
}

static inline FLA_Error FLA_Invert(FLA_Conj conj, FLA_Obj alpha)
{
    const FLA_Error code = FLAG_FLAME_CHECKED(FLAG_Invert((FLAG_Conj)conj, alpha), 0);
    return code >= 0 ? FLA_FAILURE : code;
}

/* ---- Whole matrices ---- */

#define FLA_Chol(uplo, A) FLAG_FLAME_CHECKED(FLAG_Chol(uplo, A), 0)
#define FLA_Chol_solve(uplo, A, B, X) FLAG_FLAME_CHECKED(FLAG_Chol_solve(uplo, A, B, X), 0)
#define FLA_Trinv(uplo, diag, A) FLAG_FLAME_CHECKED(FLAG_Trinv(uplo, diag, A), 0)
#define FLA_Ttmm(uplo, A) FLAG_FLAME_CHECKED(FLAG_Ttmm(uplo, A), 0)
#define FLA_SPDinv(uplo, A) FLAG_FLAME_CHECKED(FLAG_SPDinv(uplo, A), 0)

#define FLA_Chol_blk_external FLA_Chol
#define FLA_Trinv_blk_external FLA_Trinv
#define FLA_Ttmm_blk_external FLA_Ttmm
#define FLA_SPDinv_blk_external FLA_SPDinv

/* ---- Diagonal blocks, in one piece and by the context's strategy. What the FLAG_*_diag calls do
   not take, a unit diagonal or a bad constant, goes to the call for whole matrices. ---- */

static inline bool flag_flame_is_uplo(FLA_Uplo uplo)
{
    return uplo == FLA_LOWER_TRIANGULAR || uplo == FLA_UPPER_TRIANGULAR;
}

static inline FLA_Error flag_flame_block(FLAG_Error (*on_lower)(FLAG_Obj), FLA_Uplo uplo, FLA_Obj A)
{
    const FLA_Obj lower = uplo == FLA_LOWER_TRIANGULAR ? A : FLAG_Obj_transposed(A);
    return FLAG_FLAME_CHECKED(on_lower(lower), FLAG_Obj_col_offset(lower));
}

static inline FLA_Error FLA_Chol_unb_external(FLA_Uplo uplo, FLA_Obj A)
{
    return flag_flame_is_uplo(uplo) ? flag_flame_block(FLAG_Chol_diag, uplo, A)
                                    : FLA_Chol((FLAG_Uplo)uplo, A);
}

static inline FLA_Error FLA_Trinv_unb_external(FLA_Uplo uplo, FLA_Diag diag, FLA_Obj A)
{
    return flag_flame_is_uplo(uplo) && diag == FLA_NONUNIT_DIAG
               ? flag_flame_block(FLAG_Trinv_diag, uplo, A)
               : FLA_Trinv((FLAG_Uplo)uplo, (FLAG_Diag)diag, A);
}

static inline FLA_Error FLA_Ttmm_unb_external(FLA_Uplo uplo, FLA_Obj A)
{
    return flag_flame_is_uplo(uplo) ? flag_flame_block(FLAG_Ttmm_diag, uplo, A)
                                    : FLA_Ttmm((FLAG_Uplo)uplo, A);
}

/* ---- The same with the options in the name: lower or upper, and nonunit or unit. ---- */

#define FLA_Chol_l_unb_ext(A) FLA_Chol_unb_external(FLA_LOWER_TRIANGULAR, A)
#define FLA_Chol_u_unb_ext(A) FLA_Chol_unb_external(FLA_UPPER_TRIANGULAR, A)
#define FLA_Ttmm_l_unb_ext(A) FLA_Ttmm_unb_external(FLA_LOWER_TRIANGULAR, A)
#define FLA_Ttmm_u_unb_ext(A) FLA_Ttmm_unb_external(FLA_UPPER_TRIANGULAR, A)
#define FLA_Trinv_ln_unb_ext(A) FLA_Trinv_unb_external(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A)
#define FLA_Trinv_lu_unb_ext(A) FLA_Trinv_unb_external(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG, A)
#define FLA_Trinv_un_unb_ext(A) FLA_Trinv_unb_external(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG, A)
#define FLA_Trinv_uu_unb_ext(A) FLA_Trinv_unb_external(FLA_UPPER_TRIANGULAR, FLA_UNIT_DIAG, A)

#define FLA_Chol_l_blk_ext(A) FLA_Chol_blk_external(FLA_LOWER_TRIANGULAR, A)
#define FLA_Chol_u_blk_ext(A) FLA_Chol_blk_external(FLA_UPPER_TRIANGULAR, A)
#define FLA_Ttmm_l_blk_ext(A) FLA_Ttmm_blk_external(FLA_LOWER_TRIANGULAR, A)
#define FLA_Ttmm_u_blk_ext(A) FLA_Ttmm_blk_external(FLA_UPPER_TRIANGULAR, A)
#define FLA_Trinv_ln_blk_ext(A) FLA_Trinv_blk_external(FLA_LOWER_TRIANGULAR, FLA_NONUNIT_DIAG, A)
#define FLA_Trinv_lu_blk_ext(A) FLA_Trinv_blk_external(FLA_LOWER_TRIANGULAR, FLA_UNIT_DIAG, A)
#define FLA_Trinv_un_blk_ext(A) FLA_Trinv_blk_external(FLA_UPPER_TRIANGULAR, FLA_NONUNIT_DIAG, A)
#define FLA_Trinv_uu_blk_ext(A) FLA_Trinv_blk_external(FLA_UPPER_TRIANGULAR, FLA_UNIT_DIAG, A)

#endif
