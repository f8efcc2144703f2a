/* The inverse of a triangular matrix. */
#include <math.h>

#include "catalog.h"
#include "measure/residual.h"

static double flops(double m, double n)
{
    return m * (n * n + 2) / 3;
}

/* A random triangle has a 2-norm of up to about 1.4 sqrt(n), and an inverse that grows
   exponentially with n. This shift tames the inverse, and still lets a wrong update show. */
static void randomize(FLAG_Obj A)
{
    const double shift = 2 * sqrt((double)FLAG_Obj_length(A)) + 1;
    require(FLAG_Random_matrix(A));
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(shift), A));
}

static FLAG_Error invert(FLAG_Uplo uplo, FLAG_Obj A)
{
    return FLAG_Trinv(uplo, FLAG_NONUNIT_DIAG, A);
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    return variant_run_on_triangle(variant, problem, invert);
}

static double residual(const Problem *problem)
{
    return problem_triangle_residual(problem, residual_of_triangular_inverse);
}

const Operation trinv_operation = {
    .name = "trinv",
    .summary = "inverse of a triangular matrix",
    .square = true,
    .triangular = true,
    .variants = VARIANTS(TRINV_VARIANTS(BLK, UNB)),
    .flops = flops,
    .randomize = randomize,
    .accepts = operation_accepts_all,
    .run = run,
    .residual = residual,
    .operands = {"A"},
    .goal = "Overwrites the lower triangle L of A with inv(L).",
    .blocked_hint = "FLAG_Trinv_diag(A11) inverts the diagonal block.",
    .unblocked_hint = "FLAG_Invert(FLAG_NO_CONJUGATE, alpha11) inverts the diagonal element.",
    .zero_pivot = FLAG_ERROR_SINGULAR,
};
