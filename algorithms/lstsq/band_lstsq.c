/* Least squares with a band of full rank, by the QR of the band or of its adjoint. */
#include <math.h>

#include "common/norm.h"
#include "common/readback.h"
#include "factor/system.h"
#include "lstsq.h"
#include "object/workspace.h"
#include "qr/rank.h"

/* Only pivoting can tell the rank, and it fills the band. Up to this many elements it may. */
static const double MOST_DENSE_ELEMENTS = 1 << 26;

/* Beyond that, the least rcond that counts as full rank, in epsilons. */
static const double LEAST_RCOND = 10.0;

typedef struct factors {
    FLAG_Obj F, t, R;
} factors;

/* Gives the rcond of R. */
static double factor(flag_call *call, flag_band tall, factors *f)
{
    const FLAG_Dim n = tall.whole.n;
    f->F = flag_band_workspace(call, call->type, tall.whole.m, n, tall.kl, tall.ku);
    f->t = flag_workspace(call, call->type, n, 1);
    if (flag_band_copy(call, tall, flag_band_matrix(call, "workspace", f->F)) != FLAG_SUCCESS)
        return NAN;
    FLAG_Band_QR(f->F, f->t);
    f->R = FLAG_Obj_as_band(FLAG_Obj_view(f->F, 0, 0, n, n), 0, tall.kl + tall.ku);

    /* A band without a lower half is its own LU. */
    flag_system triangle = {.means = BY_BAND_LU, .trans = FLAG_NO_TRANSPOSE, .F = f->R};
    triangle.p = flag_workspace(call, FLAG_INT, n, 1);
    if (flag_ok(call))
        FLAG_Set(FLAG_ZERO, triangle.p);
    double rcond = NAN;
    flag_system_rcond(call, &triangle, flag_general_norm(call, FLAG_NO_TRANSPOSE, f->R), &rcond);
    flag_workspace_free(&triangle.p);
    return rcond;
}

/* With A^H = Q R, the solution of least norm is Q [inv(R^H) B; 0]. */
static void solve_wide(flag_call *call, const factors *f, FLAG_Obj B, FLAG_Obj X)
{
    FLAG_Obj W = flag_workspace(call, call->type, FLAG_Obj_length(X), FLAG_Obj_width(X));
    if (flag_ok(call)) {
        const FLAG_Obj top = FLAG_Obj_view(W, 0, 0, FLAG_Obj_length(B), FLAG_Obj_width(B));
        FLAG_Set(FLAG_ZERO, W);
        FLAG_Copy(B, top);
        FLAG_Tbsm(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_NONUNIT_DIAG, f->R, top);
        FLAG_Band_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, f->F, f->t, W);
    }
    if (flag_catch_up(call))
        FLAG_Copy(W, X);
    flag_workspace_free(&W);
}

static bool can_be_dense(flag_view a)
{
    return (double)a.m * (double)a.n <= MOST_DENSE_ELEMENTS;
}

/* Returns whether the rank is clearly full. Otherwise X is unchanged. */
static bool solve_if_full(flag_call *call, flag_band a, FLAG_Obj B, FLAG_Obj X, double *rcond)
{
    const double least = can_be_dense(a.whole) ? flag_tolerance(call, FLAG_RANK_TOLERANCE, a.whole)
                                               : LEAST_RCOND * flag_epsilon(call->type);
    const bool is_wide = a.whole.m < a.whole.n;
    factors f = {0};
    *rcond = factor(call, is_wide ? flag_band_op_of(FLAG_CONJ_TRANSPOSE, a) : a, &f);
    const bool is_full = flag_ok(call) && *rcond >= least;
    if (is_full && is_wide)
        solve_wide(call, &f, B, X);
    else if (is_full)
        FLAG_Band_QR_solve(f.F, f.t, B, X);
    flag_workspace_free(&f.t);
    flag_workspace_free(&f.F);
    return is_full;
}

FLAG_Dim flag_band_least_squares(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double *rcond,
                                 bool *stayed_band)
{
    const flag_band a = flag_band_matrix(call, "A", A);
    *stayed_band = true;
    if (!isfinite(flag_largest_in_band(call, a)))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "A holds a NaN or an infinity");
    if (!flag_ok(call) || solve_if_full(call, a, B, X, rcond))
        return flag_min(a.whole.m, a.whole.n);
    if (!can_be_dense(a.whole))
        flag_call_fail(call, FLAG_ERROR_SINGULAR,
                       "the band has lost rank (rcond is %.2g), and is too large to be made dense",
                       *rcond);

    FLAG_Dim rank = 0;
    FLAG_Obj D = flag_workspace(call, call->type, a.whole.m, a.whole.n);
    if (flag_ok(call)) {
        *stayed_band = false;
        FLAG_Band_copy(A, D);
        rank = flag_least_squares(call, D, B, X, FLAG_RANK_TOLERANCE, NULL, rcond);
    }
    flag_workspace_free(&D);
    return rank;
}
