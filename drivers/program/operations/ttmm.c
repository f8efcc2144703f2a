/* The product of a triangular matrix with its conjugate transpose. */
#include "catalog.h"
#include "measure/batch.h"
#include "measure/residual.h"

static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    return m * (n + 1) * (2 * n + 1) / 6;
}

static FLAG_Error ttmm(FLAG_Obj A)
{
    return FLAG_Ttmm(FLAG_LOWER_TRIANGULAR, A);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_with_room(residual_of_triangular_product, in[0], out[0]);
}

const Operation ttmm_operation = {
    .name = "ttmm",
    .summary = "product of a triangular matrix with its conjugate transpose",
    .operands = {{"A", "n", "n", FLAG_IN_OUT, .structure = FLAG_LOWER, .becomes = FLAG_HERMITIAN}},
    .flops = flops,
    .residual = residual,
    .variants = {DEFAULT(ttmm), TTMM_VARIANTS(BLK, UNB)},
    .goal = "Overwrites the lower triangle L of A with that of L^H L.",
    .blocked_hint = "FLAG_Ttmm_diag(A11) does that to the diagonal block.",
    .unblocked_hint = "FLAG_Absolute_square(alpha11) does that to the diagonal element.",
    .builtin =
        &(const Builtin){.bare = true, .batch_residual = batch_residual_of_triangular_product},
};
