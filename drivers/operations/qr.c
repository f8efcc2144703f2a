/* The QR factorization, without column pivoting and with it, and least squares. */
#include <math.h>

#include "matrix.h"
#include "operation.h"
#include "residual.h"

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
    .flops = flops,
    .randomize = matrix_randomize,
    .accepts = operation_accepts_all,
    .run = run,
    .residual = residual,
    .operands = {"A", "t"},
    .goal = "Overwrites A with R and the reflectors, and t with their scalars, where A = Q R.",
    .blocked_hint = "FLAG_QR_panel(AB1, t1) factors the panel, and\n"
                    "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AB1, t1, AB2) applies its\n"
                    "reflectors to the columns to its right.",
    .unblocked_hint = "FLAG_Househ(aB1, tau1) makes the reflector, and\n"
                      "FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, aB1, tau1, AB2) applies it\n"
                      "to the columns to its right.",
};
