/* Conjugate gradients without a preconditioner, from the guess x = b. */
#include <math.h>

#include "catalog.h"
#include "measure/matrix.h"

/* Of one step. */
static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    return 2 * m * n + 10 * n;
}

/* The eigenvalues of a random Hermitian matrix fill an interval around 0, and stray beyond it by a
   share of n^(-2/3). A shift just past that leaves a condition near 100 at large orders. */
static void randomize(const FLAG_Obj *in)
{
    const FLAG_Obj A = in[0];
    const double n = (double)FLAG_Obj_length(A),
                 variance = (FLAG_Obj_is_complex(A) ? 2.0 : 1.0) / 3;
    const double shift = 2 * sqrt(variance * n) * (1.01 + 4 * pow(n, -2.0 / 3));
    matrix_randomize(A);
    require(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(shift), A));
    matrix_randomize(in[1]);
}

static FLAG_Error cg(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj steps)
{
    FLAG_Dim count = 0;
    const FLAG_Error error = FLAG_CG(FLAG_LOWER_TRIANGULAR, FLAG_NO_PRECONDITIONER, A, b, x,
                                     iteration_tolerance(A), FLAG_CG_DEFAULT_LIMIT, &count, NULL);
    return error ? error : FLAG_Set(FLAG_Scalar((double)count), steps);
}

/* |b - A x| / (|b| tolerance), by the general product. */
static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj r = matrix_copy(in[1]);
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, in[0], out[2], FLAG_ONE, r);
    const double relative = matrix_frobenius(r) / matrix_frobenius(in[1]);
    require(FLAG_Obj_free(&r));
    return relative / iteration_tolerance(in[0]);
}

const Operation cg_operation = {
    .name = "cg",
    .summary = "A x = b by conjugate gradients",
    .operands = {SYSTEM("n", "n"), {"steps", "1", "1", FLAG_OUT, .elements = FLAG_INTEGERS}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(cg)},
    .builtin = &(const Builtin){.bare = true, .iterates = true, .solves = true},
};
