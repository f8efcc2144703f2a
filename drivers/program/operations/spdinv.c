/* The inverse of a Hermitian positive definite matrix, which is chol, trinv and ttmm in turn. */
#include "catalog.h"
#include "measure/matrix.h"
#include "measure/residual.h"

static double flops(double m, double n)
{
    return chol_operation.flops(m, n) + trinv_operation.flops(m, n) + ttmm_operation.flops(m, n);
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    return variant_run_on_triangle(variant, problem, FLAG_SPDinv);
}

static double residual(const Problem *problem)
{
    return problem_triangle_residual(problem, residual_of_hermitian_inverse);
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
