/* The UT Householder transform of FLAME/C, and its plane rotations. Include FLAME.h. */
#ifndef FLAG_FLAME_UT_H
#define FLAG_FLAME_UT_H

#include "FLAME_control.h"
#include "FLAME_factor.h"

typedef int FLA_Direct;
typedef int FLA_Store;

#define FLA_FORWARD FLAG_FORWARD
#define FLA_BACKWARD FLAG_BACKWARD
#define FLA_COLUMNWISE FLAG_COLUMNWISE
#define FLA_ROWWISE FLAG_ROWWISE

#define FLA_Apply_G(side, direct, G, A) flag_flame_code(FLAG_Apply_G(side, direct, G, A))
#define FLA_Apply_G_internal FLA_Apply_G

/* ---- One reflector ---- */

#define FLA_Househ2_UT(side, chi, x2, tau) flag_flame_code(FLAG_Househ2_UT(side, chi, x2, tau))

/* Its scalars alone, with chi and x2 left as they are. */
static inline FLA_Error FLA_Househ2s_UT(FLA_Side side, FLA_Obj chi, FLA_Obj x2, FLA_Obj alpha,
                                        FLA_Obj chi_minus_alpha, FLA_Obj tau)
{
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLA_Obj u2 = FLAG_Workspace_like(&work, x2, FLAG_Obj_length(x2), FLAG_Obj_width(x2));
    FLAG_Copy(x2, u2);
    FLAG_Copy(chi, chi_minus_alpha);
    FLAG_Copy(chi, alpha);
    FLAG_Error error = FLAG_Househ2_UT((FLAG_Side)side, alpha, u2, tau);
    FLAG_Workspace_end(&work);
    if (error == FLAG_SUCCESS)
        error = FLAG_Axpy(FLAG_MINUS_ONE, alpha, chi_minus_alpha);
    return flag_flame_code(error);
}

#define FLA_Apply_H2_UT(side, tau, u2, a1, A2)                                                     \
    flag_flame_code(FLAG_Apply_H2_UT(side, tau, u2, a1, A2))
#define FLA_Apply_H2_UT_internal FLA_Apply_H2_UT

/* ---- Blocks of reflectors ---- */

static inline FLA_Error flag_flame_create_blocks(FLA_Obj A, FLAG_Dim columns, FLA_Obj *T)
{
    const FLAG_Dim rows = min(FLAG_Obj_min_dim(A), (FLAG_Dim)FLAG_FLAME_BLOCK);
    return flag_flame_code(FLAG_Obj_create(FLAG_Obj_datatype(A), rows, columns, T));
}

#define FLA_Accum_T_UT(direct, storev, A, t, T)                                                    \
    flag_flame_code(FLAG_Accum_T_UT(direct, storev, A, t, T))
#define FLA_Accum_T_UT_internal FLA_Accum_T_UT
#define FLA_Accum_T_UT_fc_opt_var1(A, t, T) FLA_Accum_T_UT(FLA_FORWARD, FLA_COLUMNWISE, A, t, T)
#define FLA_Accum_T_UT_fr_opt_var1(A, t, T) FLA_Accum_T_UT(FLA_FORWARD, FLA_ROWWISE, A, t, T)

/* W is for the program's own variants: this call has no use for it. To libflame, a transpose of Q
   is its conjugate transpose. */
static inline FLA_Error FLA_Apply_Q_UT(FLA_Side side, FLA_Trans trans, FLA_Direct direct,
                                       FLA_Store storev, FLA_Obj A, FLA_Obj T, FLA_Obj W, FLA_Obj B)
{
    (void)W;
    const FLAG_Trans op = trans == FLA_TRANSPOSE ? FLAG_CONJ_TRANSPOSE : (FLAG_Trans)trans;
    return flag_flame_code(
        FLAG_Apply_Q_UT((FLAG_Side)side, op, (FLAG_Direct)direct, (FLAG_Store)storev, A, T, B));
}

#define FLA_Apply_Q_UT_internal(side, trans, direct, storev, A, T, W, B, tree)                     \
    FLAG_FLAME_LEAF(tree, FLA_Apply_Q_UT(side, trans, direct, storev, A, T, W, B))

static inline FLA_Error FLA_Apply_Q_UT_create_workspace_side(FLA_Side side, FLA_Obj T, FLA_Obj B,
                                                             FLA_Obj *W)
{
    const FLAG_Dim columns = side == FLA_LEFT    ? FLAG_Obj_width(B)
                             : side == FLA_RIGHT ? FLAG_Obj_length(B)
                                                 : FLAG_Obj_max_dim(B);
    return flag_flame_code(FLAG_Obj_create(FLAG_Obj_datatype(T), FLAG_Obj_length(T), columns, W));
}

#define FLA_Apply_Q_UT_create_workspace(T, B, W) FLA_Apply_Q_UT_create_workspace_side(0, T, B, W)

/* ---- QR and LQ ---- */

static inline FLA_Error FLA_QR_UT_create_T(FLA_Obj A, FLA_Obj *T)
{
    return flag_flame_create_blocks(A, FLAG_Obj_width(A), T);
}

static inline FLA_Error FLA_LQ_UT_create_T(FLA_Obj A, FLA_Obj *T)
{
    return flag_flame_create_blocks(A, FLAG_Obj_length(A), T);
}

#define FLA_QR_UT(A, T) flag_flame_code(FLAG_QR_UT(A, T))
#define FLA_QR_UT_internal(A, T, tree) FLAG_FLAME_LEAF(tree, FLA_QR_UT(A, T))
#define FLA_QR_UT_recover_tau(T, t) flag_flame_code(FLAG_UT_recover_tau(T, t))
#define FLA_QR_UT_form_Q(A, T, Q) flag_flame_code(FLAG_QR_UT_form_Q(A, T, Q))
#define FLA_QR_UT_solve(A, T, B, X) FLAG_FLAME_CHECKED(FLAG_QR_UT_solve(A, T, B, X), 0)

#define FLA_LQ_UT(A, T) flag_flame_code(FLAG_LQ_UT(A, T))
#define FLA_LQ_UT_internal(A, T, tree) FLAG_FLAME_LEAF(tree, FLA_LQ_UT(A, T))
#define FLA_LQ_UT_recover_tau FLA_QR_UT_recover_tau
#define FLA_LQ_UT_form_Q(A, T, Q) flag_flame_code(FLAG_LQ_UT_form_Q(A, T, Q))
#define FLA_LQ_UT_solve(A, T, B, X) FLAG_FLAME_CHECKED(FLAG_LQ_UT_solve(A, T, B, X), 0)

#endif
