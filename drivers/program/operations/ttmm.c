/* The product of a triangular matrix with its conjugate transpose. */
#include "catalog.h"
#include "measure/matrix.h"
#include "measure/residual.h"

static double flops(double m, double n)
{
    return m * (n + 1) * (2 * n + 1) / 6;
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    return variant_run_on_triangle(variant, problem, FLAG_Ttmm);
}

static double residual(const Problem *problem)
{
    return problem_triangle_residual(problem, residual_of_triangular_product);
}

const Operation ttmm_operation = {
    .name = "ttmm",
    .summary = "product of a triangular matrix with its conjugate transpose",
    .square = true,
    .triangular = true,
    .variants = VARIANTS(TTMM_VARIANTS(BLK, UNB)),
    .flops = flops,
    .randomize = matrix_randomize,
    .accepts = operation_accepts_all,
    .run = run,
    .residual = residual,
    .operands = {"A"},
    .goal = "Overwrites the lower triangle L of A with that of L^H L.",
    .blocked_hint = "FLAG_Ttmm_diag(A11) does that to the diagonal block.",
    .unblocked_hint = "FLAG_Absolute_square(alpha11) does that to the diagonal element.",
};
