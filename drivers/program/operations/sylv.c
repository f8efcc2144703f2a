/* The triangular Sylvester and Lyapunov equations. The variants do not scale, so the result of a
   default that had to scale fails the check. */

#include "callers.h"
#include "measure/matrix.h"
#include "measure/products.h"

/* clang-format off */
#define TRIANGLE(name, n, use) {name, n, n, use, .structure = FLAG_UPPER}

#define CHECKED_BY(of) \
    .residual = (of), \
    .builtin = &(const Builtin){.no_leaves = true, .peer = PEER_NONE, .batch_residual = (of)}

#define OBJECTS_op_A_B_C   FLAG_Obj A, FLAG_Obj B, FLAG_Obj C
#define ARGUMENTS_op_A_B_C FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, C
/* clang-format on */

static FLAG_Obj scale_for(FLAG_Workspace *work, FLAG_Obj C)
{
    return FLAG_Workspace_like(work, C, 1, 1);
}

/* ---- A X + X B = C ---- */

static FLAG_Error sylv(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Error error =
        FLAG_Sylv(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, C, scale_for(&work, C));
    FLAG_Workspace_end(&work);
    return error;
}

static double sylv_flops(const FLAG_Obj *in)
{
    const double m = rows_of(in + 2), n = columns_of(in + 2);
    return m * n * (m + n);
}

static void randomize_both(const FLAG_Obj *in)
{
    matrix_randomize_triangle(in[0]);
    matrix_randomize_triangle(in[1]);
}

static double sylv_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const Product products[] = {{in[0], out[2]}, {out[2], in[1]}};
    return residual_of_products(products, LENGTH(products), NULL, in[2]);
}

SYLV_VARIANTS(CALLER_OF_BLK, CALLER_OF_UNB)

const Operation sylv_operation = {
    .name = "sylv",
    .summary = "Sylvester equation A X + X B = C, for upper triangular A and B",
    .operands = {TRIANGLE("A", "m", FLAG_IN),
                 TRIANGLE("B", "n", FLAG_IN),
                 {"C", "m", "n", .access = FLAG_IN_OUT}},
    .flops = sylv_flops,
    .randomize = randomize_both,
    .variants = {DEFAULT(sylv), SYLV_VARIANTS(CALLED_BLK, CALLED_UNB)},
    .goal = "C := X, where A X + X B = C, and A and B are upper triangular.",
    .blocked_hint = "FLAG_Sylv_leaf solves for the rows C1, with A11 and all of B. The last rows\n"
                    "come first, so the loop must run backward.",
    .unblocked_hint = "FLAG_Sylv_leaf solves for the row c1t, with alpha11 and all of B. The last\n"
                      "row comes first, so the loop must run backward.",
    CHECKED_BY(sylv_residual),
};

/* ---- A X + X A^H = C ---- */

static FLAG_Error lyap(FLAG_Obj A, FLAG_Obj C)
{
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Error error = FLAG_Lyap(FLAG_NO_TRANSPOSE, FLAG_ONE, A, C, scale_for(&work, C));
    FLAG_Workspace_end(&work);
    return error;
}

static void randomize_lyap(const FLAG_Obj *in)
{
    matrix_randomize_triangle(in[0]);
    matrix_randomize_hermitian(in[1]);
}

/* The diagonal stays as it is, so that its imaginary parts count. */
static void mirror_upper(FLAG_Obj X)
{
    FLAG_Obj diagonal = matrix_copy(FLAG_Obj_diagonal(X, 0));
    FLAG_Hermitianize(FLAG_UPPER_TRIANGULAR, X);
    FLAG_Copy(diagonal, FLAG_Obj_diagonal(X, 0));
    require(FLAG_Obj_free(&diagonal));
}

static double lyap_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const FLAG_Obj X = out[1], conjugate = out[0];
    mirror_upper(X);
    require(FLAG_Hermitianize(FLAG_UPPER_TRIANGULAR, in[1]));
    require(FLAG_Copyt(FLAG_CONJ_NO_TRANSPOSE, in[0], conjugate));
    const Product products[] = {{in[0], X}, {X, FLAG_Obj_transposed(conjugate)}};
    return residual_of_products(products, LENGTH(products), NULL, in[1]);
}

const Operation lyap_operation = {
    .name = "lyap",
    .summary = "Lyapunov equation A X + X A^H = C, for an upper triangular A",
    .operands = {TRIANGLE("A", "n", FLAG_IN), TRIANGLE("C", "n", FLAG_IN_OUT)},
    .flops = cube_of,
    .randomize = randomize_lyap,
    .variants = {DEFAULT(lyap), LYAP_VARIANTS(BLK, UNB)},
    .goal = "C := X, where A X + X A^H = C. A is upper triangular, and the Hermitian C and X lie\n"
            "in the upper triangle.",
    .blocked_hint = "FLAG_Lyap_leaf solves for C11, and FLAG_Sylv_leaf for a block beside it. The\n"
                    "bottom right comes first, so the loop must run backward.",
    .unblocked_hint = "FLAG_Lyap_leaf solves for gamma11, and FLAG_Sylv_leaf for a vector beside\n"
                      "it. The bottom right comes first, so the loop must run backward.",
    CHECKED_BY(lyap_residual),
};
