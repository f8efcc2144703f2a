/* The Cholesky factorization. */
#include <math.h>

#include "matrix.h"
#include "operation.h"
#include "residual.h"

static double flops(double m, double n)
{
    return m * (n + 1) * (2 * n + 1) / 6;
}

/* The eigenvalues of a random Hermitian matrix lie within about 1.7 sqrt(n) of zero, so this shift
   makes it safely definite. A dominant diagonal would too, but its large norm hides a wrong update
   from the residual in single precision. */
static void randomize(FLAG_Obj A)
{
    FLAG_Random_matrix(A);
    FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(3 * sqrt((double)FLAG_Obj_length(A))), A);
    require(FLAG_Status());
}

/* The view of A in which the problem's triangle is the lower one. */
static FLAG_Obj as_lower(const Problem *problem, FLAG_Obj A)
{
    return problem->uplo == FLAG_LOWER_TRIANGULAR ? A : FLAG_Obj_transposed(A);
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    switch (variant->kind) {
    case VARIANT_blk:
        return variant->function.chol_blk(as_lower(problem, problem->A), problem->nb);
    case VARIANT_unb:
        return variant->function.chol_unb(as_lower(problem, problem->A));
    default:
        return FLAG_Chol(problem->uplo, problem->A);
    }
}

static double residual(const Problem *problem)
{
    return residual_of_cholesky(as_lower(problem, problem->input), as_lower(problem, problem->A),
                                as_lower(problem, problem->scratch));
}

const Operation chol_operation = {
    .name = "chol",
    .summary = "Cholesky factorization of a Hermitian positive definite matrix",
    .square = true,
    .flops = flops,
    .randomize = randomize,
    .accepts = matrix_is_hermitian,
    .run = run,
    .residual = residual,
};
