/* The LU factorization, with partial pivoting and without. */
#include <math.h>

#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

/* As in LAPACK Working Note 41, where it is given for m >= n. */
static double flops(double m, double n)
{
    const double k = fmin(m, n);
    return fmax(m, n) * k * k - k * k * k / 3 - k * k / 2 + 5 * k / 6;
}

/* ---- With partial pivoting ---- */

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    if (variant->kind == VARIANT_default)
        return FLAG_LU_piv(problem->A, problem->p);
    return variant->kind == VARIANT_blk
               ? variant->function.blk_A_p(problem->A, problem->p, problem->nb)
               : variant->function.unb_A_p(problem->A, problem->p);
}

static double residual(const Problem *problem)
{
    return residual_of_lu(problem->input, problem->A, &problem->p, problem->scratch);
}

const Operation lu_operation = {
    .name = "lu",
    .summary = "LU factorization with partial pivoting",
    .pivots = true,
    .variants = VARIANTS(LU_VARIANTS(BLK, UNB)),
    .method = FLAG_METHOD_LU,
    .flops = flops,
    .randomize = matrix_randomize,
    .accepts = operation_accepts_all,
    .run = run,
    .residual = residual,
    .batch_residual = batch_residual_of_lu,
    .operands = {"A", "p"},
    .goal = "Overwrites A with L and U, and p with the pivots, where P A = L U.",
    .blocked_hint = "FLAG_LU_piv_panel(AB1, p1) factors the panel, and\n"
                    "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, AB2) exchanges the rows\n"
                    "to its right. Those to its left, in AB0, need the same.",
    .unblocked_hint =
        "FLAG_Amax(aB1, pi1) finds the pivot,\n"
        "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, AB) exchanges the rows,\n"
        "and FLAG_Divide_by_pivot(alpha11, a21) makes the multipliers.",
    .zero_pivot = FLAG_ERROR_SINGULAR,
};

/* ---- Without ---- */

/* The leading blocks of a random matrix have 2-norms of up to about 1.6 sqrt(n). This shift keeps
   them all well conditioned, and still lets a wrong update show. */
static void randomize_shifted(FLAG_Obj A)
{
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    matrix_randomize(A);
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(2 * sqrt((double)k) + 2),
                            FLAG_Obj_view(A, 0, 0, k, k)));
}

static FLAG_Error run_nopiv(const Variant *variant, const Problem *problem)
{
    return variant->kind == VARIANT_default ? FLAG_LU_nopiv(problem->A)
                                            : variant_run_on(variant, problem->A, problem->nb);
}

static double residual_nopiv(const Problem *problem)
{
    return residual_of_lu(problem->input, problem->A, NULL, problem->scratch);
}

const Operation lu_nopiv_operation = {
    .name = "lu-nopiv",
    .summary = "LU factorization without pivoting",
    .variants = VARIANTS(LU_NOPIV_VARIANTS(BLK, UNB)),
    .flops = flops,
    .randomize = randomize_shifted,
    .accepts = operation_accepts_all,
    .run = run_nopiv,
    .residual = residual_nopiv,
    .batch_residual = batch_residual_of_lu_nopiv,
    .operands = {"A"},
    .goal = "Overwrites A with L and U, where A = L U and L has a unit diagonal.",
    .blocked_hint = "FLAG_LU_nopiv_diag(A11) factors the diagonal block.",
    .unblocked_hint = "FLAG_Divide_by_pivot(alpha11, a21) makes the multipliers.",
    .zero_pivot = FLAG_ERROR_SINGULAR,
};
