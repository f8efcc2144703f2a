/* The LU factorization, with partial pivoting and without. */
#include <math.h>

#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

/* As in LAPACK Working Note 41, where it is given for m >= n. */
static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    const double k = fmin(m, n);
    return fmax(m, n) * k * k - k * k * k / 3 - k * k / 2 + 5 * k / 6;
}

/* ---- With partial pivoting ---- */

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_lu(in[0], out[0], &out[1]);
}

const Operation lu_operation = {
    .name = "lu",
    .summary = "LU factorization with partial pivoting",
    .operands = {{"A", "m", "n", .access = FLAG_IN_OUT}, PIVOTS},
    .flops = flops,
    .residual = residual,
    .variants = {DEFAULT(FLAG_LU_piv), LU_VARIANTS(BLK, UNB)},
    .goal = "Overwrites A with L and U, and p with the pivots, where P A = L U.",
    .blocked_hint = "FLAG_LU_piv_panel(AB1, p1) factors the panel, and\n"
                    "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, AB2) exchanges the rows\n"
                    "to its right. Those to its left, in AB0, need the same.",
    .unblocked_hint =
        "FLAG_Amax(aB1, pi1) finds the pivot,\n"
        "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, AB) exchanges the rows,\n"
        "and FLAG_Divide_by_pivot(alpha11, a21) makes the multipliers.",
    .builtin = &(const Builtin){.bare = true,
                                .needs_columns = true,
                                .batch_residual = batch_residual_of_lu,
                                .zero_pivot = FLAG_ERROR_SINGULAR},
};

/* ---- Without ---- */

/* The leading blocks of a random matrix have 2-norms of up to about 1.6 sqrt(n). This shift keeps
   them all well conditioned, and still lets a wrong update show. */
static void randomize_shifted(const FLAG_Obj *in)
{
    const FLAG_Obj A = in[0];
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    matrix_randomize(A);
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(2 * sqrt((double)k) + 2),
                            FLAG_Obj_view(A, 0, 0, k, k)));
}

static double residual_nopiv(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_lu(in[0], out[0], NULL);
}

const Operation lu_nopiv_operation = {
    .name = "lu-nopiv",
    .summary = "LU factorization without pivoting",
    .operands = {{"A", "m", "n", .access = FLAG_IN_OUT}},
    .flops = flops,
    .randomize = randomize_shifted,
    .residual = residual_nopiv,
    .variants = {DEFAULT(FLAG_LU_nopiv), LU_NOPIV_VARIANTS(BLK, UNB)},
    .goal = "Overwrites A with L and U, where A = L U and L has a unit diagonal.",
    .blocked_hint = "FLAG_LU_nopiv_diag(A11) factors the diagonal block.",
    .unblocked_hint = "FLAG_Divide_by_pivot(alpha11, a21) makes the multipliers.",
    .builtin = &(const Builtin){.bare = true,
                                .needs_columns = true,
                                .batch_residual = batch_residual_of_lu_nopiv,
                                .zero_pivot = FLAG_ERROR_SINGULAR},
};
