#include "update.h"

#include "measure/matrix.h"
#include "measure/residual.h"
#include "operations/catalog.h"

static double flops(const FLAG_Obj *in)
{
    return 2 * rows_of(in) * columns_of(in) * columns_of(&in[1]);
}

static void randomize(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[0]);
    require(FLAG_Chol(FLAG_LOWER_TRIANGULAR, in[0]));
    require(FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, in[0]));
    matrix_randomize(in[1]);
}

static FLAG_Error update(FLAG_Obj L, FLAG_Obj X)
{
    return FLAG_Chol_update(FLAG_LOWER_TRIANGULAR, L, X);
}

/* Of the result as the factor of L L^T + X X^T. */
static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj M = matrix_copy(in[0]);
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_ONE, in[0], FLAG_Obj_transposed(in[0]), FLAG_ZERO, M);
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_ONE, in[1], FLAG_Obj_transposed(in[1]), FLAG_ONE, M);
    const double scaled = residual_with_room(residual_of_cholesky, M, out[0]);
    require(FLAG_Obj_free(&M));
    return scaled;
}

const Operation chol_update_operation = {
    .name = "chol-update",
    .operands = {{"L", "n", "n", .access = FLAG_IN_OUT}, {"X", "n", "k", .access = FLAG_IN}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(update)},
    .builtin = &(const Builtin){.bare = true, .peer = PEER_NONE},
};
