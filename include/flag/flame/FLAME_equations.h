/* The Sylvester and Lyapunov equations and the reduction of a pencil in FLAME/C. They fail as
   FLAME_factor.h describes. Include FLAME.h. */
#ifndef FLAG_FLAME_EQUATIONS_H
#define FLAG_FLAME_EQUATIONS_H

#include "FLAME_blas.h"
#include "FLAME_control.h"
#include "FLAME_factor.h"

/* ---- Sylvester and Lyapunov. The sign may be a FLA_INT. ---- */

#define FLA_Sylv(transa, transb, sign, A, B, C, scale)                                             \
    FLAG_FLAME_CHECKED(                                                                            \
        FLAG_Sylv(transa, transb, FLAG_Scalar(flag_flame_real(sign)), A, B, C, scale), 0)
#define FLA_Lyap(trans, sign, A, C, scale)                                                         \
    FLAG_FLAME_CHECKED(FLAG_Lyap(trans, FLAG_Scalar(flag_flame_real(sign)), A, C, scale), 0)

#define FLA_Sylv_blk_external FLA_Sylv
#define FLA_Sylv_unb_external FLA_Sylv

/* A blocked variant looks at neither the scale nor the code of a block. So a block is brought to a
   scale of 1, even if it overflows, and one that failed becomes NaN. */
static inline FLA_Error flag_flame_unscaled(FLA_Error code, bool is_triangle, FLA_Obj C,
                                            FLA_Obj scale)
{
    if (code != FLA_SUCCESS && code < 0)
        return code;
    const double factor = code == FLA_SUCCESS ? flag_flame_real(scale) : NAN;
    if (factor != 1.0) {
        FLA_Obj X;
        FLA_Obj_create_copy_of(FLAG_NO_TRANSPOSE, C, &X);
        FLA_Inv_scal(FLAG_Scalar(factor), X);
        if (is_triangle)
            FLA_Copyr(FLA_UPPER_TRIANGULAR, X, C);
        else
            FLA_Copy(X, C);
        FLA_Obj_free(&X);
        FLA_Set(FLA_ONE, scale);
    }
    return code;
}

#define FLA_Sylv_internal(transa, transb, sign, A, B, C, scale, tree)                              \
    FLAG_FLAME_LEAF(tree, flag_flame_unscaled(FLA_Sylv(transa, transb, sign, A, B, C, scale),      \
                                              false, C, scale))
#define FLA_Lyap_internal(trans, sign, A, C, scale, tree)                                          \
    FLAG_FLAME_LEAF(tree, flag_flame_unscaled(FLA_Lyap(trans, sign, A, C, scale), true, C, scale))

/* ---- Pencils. FLAG has no use for the workspace Y. ---- */

typedef int FLA_Inv;
#define FLA_INVERSE FLAG_INVERSE
#define FLA_NO_INVERSE FLAG_NO_INVERSE

#define FLA_Eig_gest(inv, uplo, A, B) FLAG_FLAME_CHECKED(FLAG_Eig_gest(inv, uplo, A, B), 0)
#define FLA_Eig_gest_internal(inv, uplo, A, Y, B, tree)                                            \
    FLAG_FLAME_LEAF(tree, ((void)(Y), FLA_Eig_gest(inv, uplo, A, B)))

#define FLA_Eig_gest_blk_external FLA_Eig_gest
#define FLA_Eig_gest_unb_external FLA_Eig_gest

#endif
