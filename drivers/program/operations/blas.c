/* The level-3 BLAS, in the forms with which FLAME courses begin. The defaults wait for their
   results, as variants do. */
#include "catalog.h"
#include "measure/matrix.h"
#include "measure/products.h"

#define LEFT_LOWER FLAG_LEFT, FLAG_LOWER_TRIANGULAR

/* Their residuals take batches as they are. */
/* clang-format off */
#define LEVEL3(of) \
    .residual = (of), .builtin = &(const Builtin){.no_leaves = true, .batch_residual = (of)}
/* clang-format on */

/* ---- C := A B + C ---- */

static FLAG_Error gemm(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, FLAG_ONE, C);
    return FLAG_Status();
}

static FLAG_Error symm(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Symm(LEFT_LOWER, FLAG_ONE, A, B, FLAG_ONE, C);
    return FLAG_Status();
}

static double gemm_flops(const FLAG_Obj *in)
{
    return 2 * rows_of(in) * columns_of(in) * columns_of(in + 1);
}

static double gemm_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_products(&(Product){in[0], in[1]}, 1, &in[2], out[2]);
}

const Operation gemm_operation = {
    .name = "gemm",
    .summary = "product of matrices, C := A B + C",
    .operands = {{"A", "m", "k", .access = FLAG_IN},
                 {"B", "k", "n", .access = FLAG_IN},
                 {"C", "m", "n", .access = FLAG_IN_OUT}},
    .flops = gemm_flops,
    LEVEL3(gemm_residual),
    .variants = {DEFAULT(gemm), GEMM_VARIANTS(BLK, UNB)},
    .goal = "C := A B + C.",
};

const Operation symm_operation = {
    .name = "symm",
    .summary = "product with a symmetric matrix, C := A B + C",
    .operands = {{"A", "m", "m", FLAG_IN, .structure = FLAG_SYMMETRIC},
                 {"B", "m", "n", .access = FLAG_IN},
                 {"C", "m", "n", .access = FLAG_IN_OUT}},
    .flops = gemm_flops,
    LEVEL3(gemm_residual),
    .variants = {DEFAULT(symm), SYMM_VARIANTS(BLK, UNB)},
    .goal = "C := A B + C, for a symmetric A in the lower triangle.",
    .blocked_hint = "FLAG_Symm multiplies by the diagonal block A11.",
    .unblocked_hint = "FLAG_Axpy multiplies by the diagonal element alpha11.",
};

/* ---- Symmetric updates ---- */

static FLAG_Error syrk(FLAG_Obj A, FLAG_Obj C)
{
    FLAG_Syrk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_ONE, A, FLAG_ONE, C);
    return FLAG_Status();
}

static FLAG_Error syr2k(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Syr2k(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, FLAG_ONE, C);
    return FLAG_Status();
}

static double syrk_flops(const FLAG_Obj *in)
{
    return rows_of(in) * (rows_of(in) + 1) * columns_of(in);
}

static double syr2k_flops(const FLAG_Obj *in)
{
    return 2 * syrk_flops(in);
}

static double syrk_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_products(&(Product){in[0], FLAG_Obj_transposed(in[0])}, 1, &in[1], out[1]);
}

static double syr2k_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const Product products[] = {{in[0], FLAG_Obj_transposed(in[1])},
                                {in[1], FLAG_Obj_transposed(in[0])}};
    return residual_of_products(products, LENGTH(products), &in[2], out[2]);
}

const Operation syrk_operation = {
    .name = "syrk",
    .summary = "symmetric update of rank k, C := A A^T + C",
    .operands = {{"A", "n", "k", .access = FLAG_IN},
                 {"C", "n", "n", FLAG_IN_OUT, .structure = FLAG_SYMMETRIC}},
    .flops = syrk_flops,
    LEVEL3(syrk_residual),
    .variants = {DEFAULT(syrk), SYRK_VARIANTS(BLK, UNB)},
    .goal = "C := A A^T + C, in the lower triangle.",
    .blocked_hint = "FLAG_Syrk updates the diagonal block C11.",
    .unblocked_hint = "FLAG_Dots updates the diagonal element gamma11.",
};

const Operation syr2k_operation = {
    .name = "syr2k",
    .summary = "symmetric update of rank 2 k, C := A B^T + B A^T + C",
    .operands = {{"A", "n", "k", .access = FLAG_IN},
                 {"B", "n", "k", .access = FLAG_IN},
                 {"C", "n", "n", FLAG_IN_OUT, .structure = FLAG_SYMMETRIC}},
    .flops = syr2k_flops,
    LEVEL3(syr2k_residual),
    .variants = {DEFAULT(syr2k), SYR2K_VARIANTS(BLK, UNB)},
    .goal = "C := A B^T + B A^T + C, in the lower triangle.",
    .blocked_hint = "FLAG_Syr2k updates the diagonal block C11.",
    .unblocked_hint = "FLAG_Dots updates the diagonal element gamma11.",
};

/* ---- Triangular matrices ---- */

static FLAG_Error trmm(FLAG_Obj L, FLAG_Obj B)
{
    FLAG_Trmm(LEFT_LOWER, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, L, B);
    return FLAG_Status();
}

static FLAG_Error trsm(FLAG_Obj L, FLAG_Obj B)
{
    FLAG_Trsm(LEFT_LOWER, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, L, B);
    return FLAG_Status();
}

static double triangle_flops(const FLAG_Obj *in)
{
    return gemm_flops(in) / 2;
}

static void randomize_invertible(const FLAG_Obj *in)
{
    matrix_randomize_triangle(in[0]);
}

static double trmm_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_products(&(Product){in[0], in[1]}, 1, NULL, out[1]);
}

static double trsm_residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_products(&(Product){in[0], out[1]}, 1, NULL, in[1]);
}

/* clang-format off */
#define TRIANGLE_AND_MATRIX \
    {"L", "m", "m", FLAG_IN, .structure = FLAG_LOWER}, {"B", "m", "n", .access = FLAG_IN_OUT}
/* clang-format on */

const Operation trmm_operation = {
    .name = "trmm",
    .summary = "product with a triangular matrix, B := L B",
    .operands = {TRIANGLE_AND_MATRIX},
    .flops = triangle_flops,
    LEVEL3(trmm_residual),
    .variants = {DEFAULT(trmm), TRMM_VARIANTS(BLK, UNB)},
    .goal = "B := L B, for a lower triangular L.",
    .blocked_hint = "FLAG_Trmm multiplies by the diagonal block L11.",
    .unblocked_hint = "FLAG_Scal multiplies by the diagonal element lambda11.",
};

const Operation trsm_operation = {
    .name = "trsm",
    .summary = "triangular solve, B := inv(L) B",
    .operands = {TRIANGLE_AND_MATRIX},
    .randomize = randomize_invertible,
    .flops = triangle_flops,
    LEVEL3(trsm_residual),
    .variants = {DEFAULT(trsm), TRSM_VARIANTS(BLK, UNB)},
    .goal = "B := inv(L) B, for a lower triangular L.",
    .blocked_hint = "FLAG_Trsm solves with the diagonal block L11.",
    .unblocked_hint = "FLAG_Inv_scal divides by the diagonal element lambda11.",
};

/* ---- The benchmark's measure of what objects and partitioning cost ---- */

/* Each operation is one cuBLAS call, and the peer makes the same calls with raw pointers. */
static FLAG_Error trsm_by_cublas(FLAG_Obj L, FLAG_Obj B, FLAG_Dim nb)
{
    const FLAG_Kernels kernels = FLAG_Get_kernels();
    FLAG_Set_kernels(FLAG_KERNELS_CUBLAS);
    const FLAG_Error error = FLAG_Trsm_blk_var2(L, B, nb);
    FLAG_Set_kernels(kernels);
    return error;
}

const Operation trsm_loop_operation = {
    .name = "trsm-loop",
    .operands = {TRIANGLE_AND_MATRIX},
    .randomize = randomize_invertible,
    .flops = triangle_flops,
    .residual = trsm_residual,
    .variants = {FLAG_VARIANT(trsm_by_cublas)},
};
