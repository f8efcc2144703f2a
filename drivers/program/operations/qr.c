/* The QR factorization, without column pivoting and with it, and least squares. */
#include <math.h>

#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

/* The leading terms of LAPACK Working Note 41. */
static double flops(double m, double n)
{
    const double k = fmin(m, n);
    return 2 * k * k * (fmax(m, n) - k / 3);
}

/* ---- Without pivoting ---- */

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    if (variant->kind == VARIANT_default)
        return FLAG_QR(problem->A, problem->t);
    return variant->kind == VARIANT_blk
               ? variant->function.blk_A_t(problem->A, problem->t, problem->nb)
               : variant->function.unb_A_t(problem->A, problem->t);
}

static double residual(const Problem *problem)
{
    return residual_of_qr(problem->input, problem->A, problem->t, NULL);
}

const Operation qr_operation = {
    .name = "qr",
    .summary = "Householder QR factorization",
    .reflectors = true,
    .variants = VARIANTS(QR_VARIANTS(BLK, UNB) TALL_QR_VARIANTS(TALL_BLK, TALL_UNB)),
    .method = FLAG_METHOD_QR,
    .flops = flops,
    .randomize = matrix_randomize,
    .accepts = operation_accepts_all,
    .run = run,
    .residual = residual,
    .batch_residual = batch_residual_of_qr,
    .operands = {"A", "t"},
    .goal = "Overwrites A with R and the reflectors, and t with their scalars, where A = Q R.",
    .blocked_hint = "FLAG_QR_panel(AB1, t1) factors the panel, and\n"
                    "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AB1, t1, AB2) applies its\n"
                    "reflectors to the columns to its right.",
    .unblocked_hint = "FLAG_Househ(aB1, tau1) makes the reflector, and\n"
                      "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, aB1, tau1, AB2) applies it\n"
                      "to the columns to its right.",
};

/* ---- With it ---- */

/* With a tolerance of 0 it stops early only if nothing is left to factor. */
static FLAG_Error run_piv(const Variant *variant, const Problem *problem)
{
    (void)variant;
    return FLAG_QR_piv(problem->A, problem->t, problem->p, 0, NULL);
}

static double residual_piv(const Problem *problem)
{
    return residual_of_qr(problem->input, problem->A, problem->t, &problem->p);
}

const Operation qr_piv_operation = {
    .name = "qr-piv",
    .summary = "QR factorization with column pivoting",
    .pivots = true,
    .reflectors = true,
    .flops = flops,
    .randomize = matrix_randomize,
    .accepts = operation_accepts_all,
    .run = run_piv,
    .residual = residual_piv,
};

/* ---- Least squares ---- */

/* The observations of a regression on n columns: b := A beta + N(0, 1) / (n + 1). */
static void observe(FLAG_Obj A, FLAG_Obj b)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    FLAG_Obj beta = matrix_create_beside(A, FLAG_Obj_datatype(A), n, 1);
    matrix_randomize_positive(beta);
    matrix_randomize_normal(b);
    require(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, beta,
                      FLAG_Scalar(1 / ((double)n + 1)), b));
    require(FLAG_Obj_free(&beta));
}

static FLAG_Obj solution(const Problem *problem)
{
    return FLAG_Obj_view(problem->x, 0, 0, FLAG_Obj_width(problem->A), 1);
}

static FLAG_Error run_lstsq(const Variant *variant, const Problem *problem)
{
    (void)variant;
    return (FLAG_Obj_is_batch(problem->A) ? FLAG_Batch_lstsq : FLAG_Lstsq)(
        problem->A, problem->b, solution(problem), FLAG_RANK_TOLERANCE, NULL, NULL);
}

static double residual_lstsq(const Problem *problem)
{
    FLAG_Obj r;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, problem->b, &r));
    const double scaled = residual_of_least_squares(problem->input, solution(problem), r);
    require(FLAG_Obj_free(&r));
    return scaled;
}

const Operation lstsq_operation = {
    .name = "lstsq",
    .summary = "least-squares solution for one right-hand side",
    .flops = flops,
    .randomize = matrix_randomize_positive,
    .right_side = observe,
    .accepts = operation_accepts_all,
    .run = run_lstsq,
    .residual = residual_lstsq,
    .batch_residual = batch_residual_of_least_squares,
};
