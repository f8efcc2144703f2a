/* The inverse of a Hermitian positive definite matrix, which is chol, trinv and ttmm in turn. */
#include "catalog.h"
#include "measure/batch.h"
#include "measure/matrix.h"
#include "measure/residual.h"

static double flops(const FLAG_Obj *in)
{
    return chol_operation.flops(in) + trinv_operation.flops(in) + ttmm_operation.flops(in);
}

static void randomize(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[0]);
}

static FLAG_Error spdinv(FLAG_Obj A)
{
    return FLAG_SPDinv(FLAG_LOWER_TRIANGULAR, A);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_with_room(residual_of_hermitian_inverse, in[0], out[0]);
}

const Operation spdinv_operation = {
    .name = "spdinv",
    .summary = "inverse of a Hermitian positive definite matrix",
    .operands = {{"A", "n", "n", FLAG_IN_OUT, .structure = FLAG_HERMITIAN}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(spdinv)},
    .builtin =
        &(const Builtin){.bare = true, .batch_residual = batch_residual_of_hermitian_inverse},
};
