/* The inverse of a Hermitian positive definite matrix, which is chol, trinv and ttmm in turn. */
#include "matrix.h"
#include "operation.h"
#include "residual.h"

static double flops(double m, double n)
{
    return chol_operation.flops(m, n) + trinv_operation.flops(m, n) + ttmm_operation.flops(m, n);
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    (void)variant;
    return FLAG_SPDinv(problem->uplo, problem->A);
}

static double residual(const Problem *problem)
{
    const Problem lower = problem_as_lower(problem);
    return residual_of_hermitian_inverse(lower.input, lower.A, lower.scratch);
}

const Operation spdinv_operation = {
    .name = "spdinv",
    .summary = "inverse of a Hermitian positive definite matrix",
    .square = true,
    .triangular = true,
    .flops = flops,
    .randomize = matrix_randomize_definite,
    .accepts = matrix_is_hermitian,
    .run = run,
    .residual = residual,
};
