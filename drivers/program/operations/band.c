/* The factorizations of bands, and the solution of a band system. */
#include "measure/band.h"

#include "catalog.h"
#include "measure/band_residual.h"
#include "measure/matrix.h"

/* ---- LU with partial pivoting ---- */

static double flops_lu(double below, double right)
{
    return below * (2 * right + 1);
}

static FLAG_Error run_lu(const Variant *variant, const Problem *problem)
{
    return variant->kind == VARIANT_default ? FLAG_Band_LU(problem->A, problem->p)
                                            : lu_operation.run(variant, problem);
}

static double residual_lu(const Problem *problem)
{
    return residual_of_band_lu(problem->input, problem->A, problem->p);
}

const Operation band_lu_operation = {
    .name = "band-lu",
    .summary = "LU factorization of a band, with partial pivoting",
    .banded = true,
    .pivots = true,
    .dense = &lu_operation,
    .variants = VARIANTS(BAND_LU_VARIANTS(BLK, UNB)),
    .step_flops = flops_lu,
    .randomize = band_randomize_regular,
    .accepts = operation_accepts_all,
    .run = run_lu,
    .residual = residual_lu,
    .operands = {"A", "p"},
    .goal = "Overwrites the band A with L and U, and p with the pivots, as LAPACK's gbtrf does.",
    .blocked_hint = "FLAG_LU_piv_panel(WB1, p1) factors the panel, and\n"
                    "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p1, WB2) exchanges the rows\n"
                    "to its right. Those to its left stay as they are.",
    .unblocked_hint =
        "FLAG_Amax(wB1, pi1) finds the pivot,\n"
        "FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, pi1, W) exchanges the rows,\n"
        "and FLAG_Divide_by_pivot(omega11, w21) makes the multipliers.",
    .zero_pivot = FLAG_ERROR_SINGULAR,
};

/* ---- Cholesky ---- */

static double flops_chol(double below, double right)
{
    (void)right;
    return (below + 1) * (below + 1);
}

static FLAG_Error run_chol(const Variant *variant, const Problem *problem)
{
    return variant_run_on_triangle(variant, problem, FLAG_Band_Chol);
}

static double residual_chol(const Problem *problem)
{
    return residual_of_band_cholesky(problem->uplo, problem->input, problem->A);
}

const Operation band_chol_operation = {
    .name = "band-chol",
    .summary = "Cholesky factorization of a Hermitian positive definite band",
    .banded = true,
    .square = true,
    .triangular = true,
    .dense = &chol_operation,
    .variants = VARIANTS(BAND_CHOL_VARIANTS(BLK, UNB)),
    .step_flops = flops_chol,
    .randomize = band_randomize_definite,
    .accepts = matrix_is_hermitian,
    .run = run_chol,
    .residual = residual_chol,
    .operands = {"A"},
    .goal = "Overwrites the lower half of the band A with L, where A = L L^H.",
    .blocked_hint = "FLAG_Chol_diag(W11) factors the diagonal block.",
    .unblocked_hint = "FLAG_Sqrt(omega11) factors the diagonal element.",
    .zero_pivot = FLAG_ERROR_NOT_POSITIVE_DEFINITE,
};

/* ---- QR ---- */

static double flops_qr(double below, double right)
{
    return (below + 1) * (4 * right + 3);
}

static FLAG_Error run_qr(const Variant *variant, const Problem *problem)
{
    return variant->kind == VARIANT_default ? FLAG_Band_QR(problem->A, problem->t)
                                            : qr_operation.run(variant, problem);
}

static double residual_qr(const Problem *problem)
{
    return residual_of_band_qr(problem->input, problem->A, problem->t);
}

const Operation band_qr_operation = {
    .name = "band-qr",
    .summary = "Householder QR factorization of a band",
    .banded = true,
    .reflectors = true,
    .variants = VARIANTS(BAND_QR_VARIANTS(BLK, UNB)),
    .step_flops = flops_qr,
    .randomize = band_randomize,
    .accepts = operation_accepts_all,
    .run = run_qr,
    .residual = residual_qr,
    .operands = {"A", "t"},
    .goal = "Overwrites the band A with R and the reflectors, and t with their scalars.",
    .blocked_hint = "FLAG_QR_panel(WB1, t1) factors the panel, and\n"
                    "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, WB1, t1, WB2) applies its\n"
                    "reflectors to the columns to its right.",
    .unblocked_hint = "FLAG_Househ(wB1, tau1) makes the reflector, and\n"
                      "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, wB1, tau1, WB2) applies it\n"
                      "to the columns to its right.",
};

/* ---- Solving. Whatever the method, it is credited with the work of LU. ---- */

static double flops_solve(double below, double right)
{
    return flops_lu(below, right) + 2 * (below + right) + 1;
}

/* The solution is random. That of a random b would be huge in a few places, and hide the others
   from the check. */
static void multiply_random(FLAG_Obj A, FLAG_Obj b)
{
    FLAG_Obj x = matrix_create(FLAG_Obj_datatype(A), FLAG_Obj_width(A), 1);
    matrix_randomize(x);
    require(FLAG_Gbmm(FLAG_NO_TRANSPOSE, FLAG_ONE, A, x, FLAG_ZERO, b));
    require(FLAG_Obj_free(&x));
}

static FLAG_Error run_solve(const Variant *variant, const Problem *problem)
{
    (void)variant;
    return FLAG_Band_solve(FLAG_NO_TRANSPOSE, problem->A, problem->b, problem->x);
}

static double residual_solve(const Problem *problem)
{
    return residual_of_band_solution(problem->input, problem->x, problem->b);
}

const Operation band_solve_operation = {
    .name = "band-solve",
    .summary = "solution of a band system for one right-hand side",
    .banded = true,
    .square = true,
    .step_flops = flops_solve,
    .randomize = band_randomize_regular,
    .right_side = multiply_random,
    .accepts = operation_accepts_all,
    .run = run_solve,
    .residual = residual_solve,
};
