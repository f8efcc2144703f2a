/* The solution of a tridiagonal system whose diagonals are vectors, as cuSPARSE holds them. */
#include "catalog.h"
#include "measure/band_residual.h"
#include "measure/matrix.h"

static double flops(const FLAG_Obj *in)
{
    return 8 * rows_of(in);
}

/* The diagonal dominates, because the peer for batches does not pivot. That also wants zeros in the
   two elements that lie outside the matrix. */
static void randomize(const FLAG_Obj *in)
{
    const FLAG_Obj dl = in[0], d = in[1], du = in[2], b = in[3];
    const FLAG_Dim n = FLAG_Obj_length(d), corner = n > 0;
    matrix_randomize(dl);
    matrix_randomize(du);
    matrix_randomize(b);
    require(FLAG_Set(FLAG_Scalar(5), d));
    require(FLAG_Axpy(FLAG_ONE, b, d));
    matrix_randomize(b);
    require(FLAG_Set(FLAG_ZERO, matrix_rows(dl, 0, corner)));
    require(FLAG_Set(FLAG_ZERO, matrix_rows(du, n - corner, corner)));
}

static void refuse_file(const FLAG_Obj *in)
{
    (void)in;
    refuse("tridiagonal has three diagonals for its input; band-solve takes a matrix from a file");
}

static FLAG_Error solve(FLAG_Obj dl, FLAG_Obj d, FLAG_Obj du, FLAG_Obj b)
{
    return FLAG_Tridiagonal_solve(dl, d, du, b, b);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const FLAG_Dim n = FLAG_Obj_length(in[0]);
    const Shape shape = {n, n, .kl = 1, .ku = 1, .members = matrix_shape(in[0]).members};
    FLAG_Obj A = matrix_create_shaped(FLAG_Obj_datatype(in[0]), shape, true);
    require(FLAG_Copy(in[1], FLAG_Obj_diagonal(A, 0)));
    if (n > 1) {
        require(FLAG_Copy(matrix_rows(in[0], 1, n - 1), FLAG_Obj_diagonal(A, -1)));
        require(FLAG_Copy(matrix_rows(in[2], 0, n - 1), FLAG_Obj_diagonal(A, 1)));
    }
    const double scaled = residual_of_band_solution(A, out[3], in[3]);
    require(FLAG_Obj_free(&A));
    return scaled;
}

const Operation tridiagonal_operation = {
    .name = "tridiagonal",
    .summary = "solution of a tridiagonal system for one right-hand side",
    .operands = {{"dl", "n", "1", .access = FLAG_IN},
                 {"d", "n", "1", .access = FLAG_IN},
                 {"du", "n", "1", .access = FLAG_IN},
                 {"b", "n", "1", .access = FLAG_IN_OUT}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(solve)},
    .builtin = &(const Builtin){.bare = true,
                                .no_leaves = true,
                                .takes_interleaved = true,
                                .proportions = LONG_VECTORS,
                                .complete = refuse_file,
                                .batch_residual = residual},
};
