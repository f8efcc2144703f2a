/* The singular values, with the thin factors and without. The flops are the customary counts,
   whatever the method spends. */

#include "catalog.h"
#include "measure/spectral.h"

/* clang-format off */
#define MATRIX          {"A", "m", "n", .access = FLAG_IN_WORK}
#define SINGULAR_VALUES {"s", "min(m, n)", "1", FLAG_OUT, .elements = FLAG_REALS}
/* clang-format on */

/* ---- Without vectors ---- */

static double flops_values(const FLAG_Obj *in)
{
    return 2 * qr_operation.flops(in);
}

static FLAG_Error svd_values(FLAG_Obj A, FLAG_Obj s)
{
    return FLAG_Svd(FLAG_SVD_VECTORS_NONE, FLAG_SVD_VECTORS_NONE, A, s, A, A);
}

static double residual_values(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_singular_values(in[0], out[1]);
}

const Operation svd_values_operation = {
    .name = "svd-values",
    .summary = "singular values",
    .operands = {MATRIX, SINGULAR_VALUES},
    .flops = flops_values,
    .residual = residual_values,
    .variants = {DEFAULT(svd_values)},
    .builtin = &(const Builtin){SPECTRAL, .batch_residual = residual_values},
};

/* ---- With them ---- */

/* Beside the reduction, the vectors of the bidiagonal matrix and their way back. */
static double flops(const FLAG_Obj *in)
{
    const double k = fmin(rows_of(in), columns_of(in)), longer = fmax(rows_of(in), columns_of(in));
    return flops_values(in) + k * k * (4 * longer + 8 * k / 3);
}

static FLAG_Error svd(FLAG_Obj A, FLAG_Obj s, FLAG_Obj U, FLAG_Obj V)
{
    return FLAG_Svd(FLAG_SVD_VECTORS_MIN_COPY, FLAG_SVD_VECTORS_MIN_COPY, A, s, U, V);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_singular_vectors(in[0], out[1], out[2], out[3]);
}

const Operation svd_operation = {
    .name = "svd",
    .summary = "singular value decomposition, with thin factors",
    .operands = {MATRIX,
                 SINGULAR_VALUES,
                 {"U", "m", "min(m, n)", .access = FLAG_OUT},
                 {"V", "n", "min(m, n)", .access = FLAG_OUT}},
    .flops = flops,
    .residual = residual,
    .variants = {DEFAULT(svd)},
    .not_unique = true,
    .builtin = &(const Builtin){SPECTRAL, .batch_residual = residual},
};
