/* Conjugate gradients without a preconditioner, from the guess x = b. */
#include <math.h>

#include "catalog.h"
#include "measure/matrix.h"

/* Of one step. */
static double flops(double m, double n)
{
    return 2 * m * n + 10 * n;
}

/* The eigenvalues of a random Hermitian matrix fill an interval around 0, and stray beyond it by a
   share of n^(-2/3). A shift just past that leaves a condition near 100 at large orders. */
static void randomize(FLAG_Obj A)
{
    const double n = (double)FLAG_Obj_length(A),
                 variance = (FLAG_Obj_is_complex(A) ? 2.0 : 1.0) / 3;
    const double shift = 2 * sqrt(variance * n) * (1.01 + 4 * pow(n, -2.0 / 3));
    matrix_randomize(A);
    require(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(shift), A));
}

static void right_side(FLAG_Obj A, FLAG_Obj b)
{
    (void)A;
    matrix_randomize(b);
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    (void)variant;
    FLAG_Dim steps = 0;
    const FLAG_Error error =
        FLAG_CG(problem->uplo, FLAG_NO_PRECONDITIONER, problem->A, problem->b, problem->x,
                problem_tolerance(problem), FLAG_CG_DEFAULT_LIMIT, &steps, NULL);
    return error == FLAG_SUCCESS ? problem_set_steps(problem, steps) : error;
}

/* |b - A x| / (|b| tolerance), by the general product. */
static double residual(const Problem *problem)
{
    const FLAG_Obj r = matrix_columns(problem->scratch, 0, 1);
    require(FLAG_Copy(problem->b, r));
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, problem->input, problem->x, FLAG_ONE, r);
    return matrix_frobenius(r) / matrix_frobenius(problem->b) / problem_tolerance(problem);
}

const Operation cg_operation = {
    .name = "cg",
    .summary = "A x = b by conjugate gradients",
    .square = true,
    .iterates = true,
    .flops = flops,
    .randomize = randomize,
    .right_side = right_side,
    .accepts = operation_accepts_all,
    .run = run,
    .residual = residual,
};
