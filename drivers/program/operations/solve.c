/* What follows a factorization: solving, and forming Q. The first operands hold the factors, and
   the last one keeps the matrix for the check. A matrix from a file is factored first. */

#include "catalog.h"
#include "measure/matrix.h"
#include "measure/products.h"
#include "measure/residual.h"

/* clang-format off */
#define RIGHT_SIDES {"B", "n", "k", .access = FLAG_IN_OUT}
#define MATRIX(m)   {"M", m, "n", .access = FLAG_WORK}
/* clang-format on */

/* ---- By LU ---- */

static double flops_lu(const FLAG_Obj *in)
{
    return 2 * rows_of(in) * columns_of(in) * columns_of(in + 2);
}

static FLAG_Error factor_lu(const FLAG_Obj *in)
{
    matrix_randomize(in[2]);
    require(FLAG_Copy(in[0], in[3]));
    return FLAG_LU_piv(in[0], in[1]);
}

static void complete_lu(const FLAG_Obj *in)
{
    require(factor_lu(in));
}

static void randomize_lu(const FLAG_Obj *in)
{
    matrix_randomize(in[0]);
    if (factor_lu(in) == FLAG_ERROR_SINGULAR && is_singular_by_chance(in[0])) {
        FLAG_Status_clear();
        matrix_randomize(in[0]);
        complete_lu(in);
    }
    require(FLAG_Status());
}

static FLAG_Error solve_lu(FLAG_Obj A, FLAG_Obj p, FLAG_Obj B, FLAG_Obj M)
{
    (void)M;
    return FLAG_LU_piv_solve(A, p, B, B);
}

static double residual_lu(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_products(&(Product){in[3], out[2]}, 1, NULL, in[2]);
}

const Operation solve_lu_operation = {
    .name = "solve-lu",
    .summary = "solution for k right-hand sides, from the factors of LU",
    .operands = {{"A", "n", "n", .access = FLAG_IN},
                 {"p", "n", "1", FLAG_IN, .elements = FLAG_INTEGERS},
                 RIGHT_SIDES,
                 MATRIX("n")},
    .flops = flops_lu,
    .randomize = randomize_lu,
    .residual = residual_lu,
    .variants = {DEFAULT(solve_lu)},
    .builtin = &(const Builtin){.bare = true,
                                .no_leaves = true,
                                .needs_columns = true,
                                .proportions = FEW_RIGHT_SIDES,
                                .complete = complete_lu,
                                .batch_residual = residual_lu},
};

/* ---- By Cholesky ---- */

static double flops_chol(const FLAG_Obj *in)
{
    return 2 * rows_of(in) * columns_of(in) * columns_of(in + 1);
}

static void complete_chol(const FLAG_Obj *in)
{
    matrix_randomize(in[1]);
    require(FLAG_Copy(in[0], in[2]));
    require(FLAG_Chol(FLAG_LOWER_TRIANGULAR, in[0]));
}

static void randomize_chol(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[0]);
    complete_chol(in);
}

static FLAG_Error solve_chol(FLAG_Obj A, FLAG_Obj B, FLAG_Obj M)
{
    (void)M;
    return FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, A, B, B);
}

static double residual_chol(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_products(&(Product){in[2], out[1]}, 1, NULL, in[1]);
}

const Operation solve_chol_operation = {
    .name = "solve-chol",
    .summary = "solution for k right-hand sides, from a lower Cholesky factor",
    .operands = {{"A", "n", "n", .access = FLAG_IN}, RIGHT_SIDES, MATRIX("n")},
    .flops = flops_chol,
    .randomize = randomize_chol,
    .residual = residual_chol,
    .variants = {DEFAULT(solve_chol)},
    .builtin = &(const Builtin){.bare = true,
                                .no_leaves = true,
                                .proportions = FEW_RIGHT_SIDES,
                                .complete = complete_chol,
                                .batch_residual = residual_chol},
};

/* ---- By LDL ---- */

static double flops_ldl(const FLAG_Obj *in)
{
    return 2 * rows_of(in) * columns_of(in) * columns_of(in + 3);
}

static void complete_ldl(const FLAG_Obj *in)
{
    matrix_randomize(in[3]);
    require(FLAG_Copy(in[0], in[4]));
    require(FLAG_LDL(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, in[0], in[1], in[2]));
}

static void randomize_ldl(const FLAG_Obj *in)
{
    matrix_randomize_hermitian(in[0]);
    complete_ldl(in);
}

static FLAG_Error solve_ldl(FLAG_Obj A, FLAG_Obj e, FLAG_Obj p, FLAG_Obj B, FLAG_Obj M)
{
    (void)M;
    return FLAG_LDL_solve(FLAG_LOWER_TRIANGULAR, FLAG_CONJUGATE, A, e, p, B, B);
}

static double residual_ldl(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_products(&(Product){in[4], out[3]}, 1, NULL, in[3]);
}

const Operation solve_ldl_operation = {
    .name = "solve-ldl",
    .summary = "solution for k right-hand sides, from the factors of ldl",
    .operands = {{"A", "n", "n", .access = FLAG_IN},
                 {"e", "n", "1", .access = FLAG_IN},
                 {"p", "n", "1", FLAG_IN, .elements = FLAG_INTEGERS},
                 RIGHT_SIDES,
                 MATRIX("n")},
    .flops = flops_ldl,
    .randomize = randomize_ldl,
    .residual = residual_ldl,
    .variants = {DEFAULT(solve_ldl)},
    .builtin = &(const Builtin){.bare = true,
                                .no_leaves = true,
                                .peer = PEER_NONE,
                                .proportions = FEW_RIGHT_SIDES,
                                .complete = complete_ldl,
                                .batch_residual = residual_ldl},
};

/* ---- Forming Q ---- */

static double flops_q(const FLAG_Obj *in)
{
    return qr_operation.flops(in);
}

static void complete_q(const FLAG_Obj *in)
{
    require(FLAG_Copy(in[0], in[2]));
    require(FLAG_QR(in[0], in[1]));
}

static void randomize_q(const FLAG_Obj *in)
{
    matrix_randomize(in[0]);
    complete_q(in);
}

static FLAG_Error form_q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj M)
{
    (void)M;
    return FLAG_QR_form_Q(A, t, A);
}

/* Q R = M and Q^H M = R both hold only if Q is unitary on the span of R. */
static double residual_q(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const FLAG_Obj Q = out[0], M = in[2];
    const FLAG_Dim n = FLAG_Obj_width(Q);
    FLAG_Obj R = matrix_triangle(in[0], FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, n, n);
    const double of_product = residual_of_products(&(Product){Q, R}, 1, NULL, M);
    require(FLAG_Conjugate(Q));
    const double of_adjoint =
        residual_of_products(&(Product){FLAG_Obj_transposed(Q), M}, 1, NULL, R);
    require(FLAG_Conjugate(Q));
    require(FLAG_Obj_free(&R));
    return residual_worse(of_product, of_adjoint);
}

const Operation form_q_operation = {
    .name = "form-q",
    .summary = "the first n columns of Q, from the factors of QR",
    .operands = {{"A", "m", "n", .access = FLAG_IN_OUT},
                 {"t", "n", "1", .access = FLAG_IN},
                 MATRIX("m")},
    .condition = "m >= n",
    .flops = flops_q,
    .randomize = randomize_q,
    .residual = residual_q,
    .variants = {DEFAULT(form_q)},
    .builtin = &(const Builtin){.bare = true,
                                .no_leaves = true,
                                .needs_columns = true,
                                .complete = complete_q,
                                .batch_residual = residual_q},
};
