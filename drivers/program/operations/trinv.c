/* The inverse of a triangular matrix. */
#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    return m * (n * n + 2) / 3;
}

static void randomize(const FLAG_Obj *in)
{
    matrix_randomize_triangle(in[0]);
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
    .builtin = &(const Builtin){.bare = true,
                                .batch_residual = batch_residual_of_triangular_inverse,
                                .zero_pivot = FLAG_ERROR_SINGULAR},
};
