/* The inverse of a general matrix, by way of LU. */
#include "catalog.h"
#include "measure/products.h"

static double flops(const FLAG_Obj *in)
{
    return 2 * rows_of(in) * rows_of(in) * columns_of(in);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_inverse(in[0], out[0]);
}

const Operation inverse_operation = {
    .name = "inverse",
    .summary = "inverse of a general matrix",
    .operands = {{"A", "n", "n", .access = FLAG_IN_OUT},
                 {"p", "n", "1", FLAG_WORK, .elements = FLAG_INTEGERS}},
    .flops = flops,
    .residual = residual,
    .variants = {DEFAULT(FLAG_Inverse)},
    .builtin = &(const Builtin){.bare = true, .batch_residual = residual},
};
