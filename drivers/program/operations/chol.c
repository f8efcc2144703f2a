/* The Cholesky factorization. */
#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    return m * (n + 1) * (2 * n + 1) / 6;
}

static void randomize(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[0]);
}

static FLAG_Error chol(FLAG_Obj A)
{
    return FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_with_room(residual_of_cholesky, in[0], out[0]);
}

const Operation chol_operation = {
    .name = "chol",
    .summary = "Cholesky factorization of a Hermitian positive definite matrix",
    .operands = {{"A", "n", "n", FLAG_IN_OUT, .structure = FLAG_HERMITIAN, .becomes = FLAG_LOWER}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(chol), CHOL_VARIANTS(BLK, UNB)},
    .goal = "Overwrites the lower triangle of A with L, where A = L L^H.",
    .blocked_hint = "FLAG_Chol_diag(A11) factors the diagonal block.",
    .unblocked_hint = "FLAG_Sqrt(alpha11) factors the diagonal element.",
    .builtin = &(const Builtin){.bare = true,
                                .batch_residual = batch_residual_of_cholesky,
                                .zero_pivot = FLAG_ERROR_NOT_POSITIVE_DEFINITE},
};
