/* The inverse of a triangular matrix. */
#include <math.h>

#include "catalog.h"
#include "measure/residual.h"

static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    return m * (n * n + 2) / 3;
}

/* A random triangle has a 2-norm of up to about 1.4 sqrt(n), and an inverse that grows
   exponentially with n. This shift tames the inverse, and still lets a wrong update show. */
static void randomize(const FLAG_Obj *in)
{
    const double shift = 2 * sqrt(rows_of(in)) + 1;
    require(FLAG_Random_matrix(in[0]));
    require(FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_Scalar(shift), in[0]));
}

static FLAG_Error trinv(FLAG_Obj A)
{
    return FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, A);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_with_room(residual_of_triangular_inverse, in[0], out[0]);
}

const Operation trinv_operation = {
    .name = "trinv",
    .summary = "inverse of a triangular matrix",
    .operands = {{"A", "n", "n", FLAG_IN_OUT, .structure = FLAG_LOWER}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(trinv), TRINV_VARIANTS(BLK, UNB)},
    .goal = "Overwrites the lower triangle L of A with inv(L).",
    .blocked_hint = "FLAG_Trinv_diag(A11) inverts the diagonal block.",
    .unblocked_hint = "FLAG_Invert(FLAG_NO_CONJUGATE, alpha11) inverts the diagonal element.",
    .builtin = &(const Builtin){.bare = true, .zero_pivot = FLAG_ERROR_SINGULAR},
};
