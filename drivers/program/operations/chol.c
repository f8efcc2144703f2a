/* The Cholesky factorization. */
#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

static double flops(double m, double n)
{
    return m * (n + 1) * (2 * n + 1) / 6;
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    return variant_run_on_triangle(variant, problem, FLAG_Chol);
}

static double residual(const Problem *problem)
{
    return problem_triangle_residual(problem, residual_of_cholesky);
}

const Operation chol_operation = {
    .name = "chol",
    .summary = "Cholesky factorization of a Hermitian positive definite matrix",
    .square = true,
    .triangular = true,
    .variants = VARIANTS(CHOL_VARIANTS(BLK, UNB)),
    .method = FLAG_METHOD_CHOL,
    .flops = flops,
    .randomize = matrix_randomize_definite,
    .accepts = matrix_is_hermitian,
    .run = run,
    .residual = residual,
    .batch_residual = batch_residual_of_cholesky,
    .operands = {"A"},
    .goal = "Overwrites the lower triangle of A with L, where A = L L^H.",
    .blocked_hint = "FLAG_Chol_diag(A11) factors the diagonal block.",
    .unblocked_hint = "FLAG_Sqrt(alpha11) factors the diagonal element.",
    .zero_pivot = FLAG_ERROR_NOT_POSITIVE_DEFINITE,
};
