/* LU and its pivots in FLAME/C. libflame's native pivots are FLAG's. The factorizations and solves
   fail as FLAME_factor.h describes. Include FLAME.h. */
#ifndef FLAG_FLAME_LU_H
#define FLAG_FLAME_LU_H

#include "FLAME_factor.h"

/* ---- Whole matrices ---- */

#define FLA_LU_piv(A, p) FLAG_FLAME_CHECKED(FLAG_LU_piv(A, p), 0)
#define FLA_LU_nopiv(A) FLAG_FLAME_CHECKED(FLAG_LU_nopiv(A), 0)
#define FLA_LU_piv_solve(A, p, B, X) FLAG_FLAME_CHECKED(FLAG_LU_piv_solve(A, p, B, X), 0)
#define FLA_LU_nopiv_solve(A, B, X) FLAG_FLAME_CHECKED(FLAG_LU_nopiv_solve(A, B, X), 0)

#define FLA_LU_piv_blk_external FLA_LU_piv
#define FLA_LU_piv_blk_ext FLA_LU_piv

static inline FLA_Error FLA_LU_find_zero_on_diagonal(FLA_Obj A)
{
    return FLAG_FLAME_CHECKED(FLAG_Check_pivots(A), FLAG_Obj_col_offset(A));
}

/* ---- A panel, in one piece and by the context's strategy ---- */

static inline FLA_Error FLA_LU_piv_unb_external(FLA_Obj A, FLA_Obj p)
{
    return FLAG_FLAME_CHECKED(FLAG_LU_piv_panel(A, p), FLAG_Obj_col_offset(A));
}

#define FLA_LU_piv_unb_ext FLA_LU_piv_unb_external

/* ---- Pivots. These do not wait. ---- */

#define FLA_Shift_pivots_to(...) flag_flame_code(FLAG_Shift_pivots_to(__VA_ARGS__))
#define FLA_Apply_pivots(...) flag_flame_code(FLAG_Apply_pivots(__VA_ARGS__))
#define FLA_Apply_pivots_unb_external FLA_Apply_pivots
#define FLA_Apply_pivots_ln_unb_ext(p, A) FLA_Apply_pivots(FLA_LEFT, FLA_NO_TRANSPOSE, p, A)

#endif
