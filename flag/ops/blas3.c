/* Level 3 of the BLAS. */
#include "core/constant.h"
#include "core/operand.h"
#include "product.h"
#include "sparse.h"

FLAG_Error FLAG_Gemm(FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B,
                     FLAG_Obj beta, FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(__func__);
    if (FLAG_Obj_is_sparse(A)) {
        const flag_sparse_view a = flag_sparse_matrix(&call, "A", A);
        const flag_view b = FLAG_APPLY_TRANS(&call, transb, flag_matrix(&call, "B", B));
        return flag_sparse_product(&call, transa, alpha, a, b, beta, flag_matrix(&call, "C", C));
    }
    const flag_view a = FLAG_APPLY_TRANS(&call, transa, flag_matrix(&call, "A", A));
    const flag_view b = FLAG_APPLY_TRANS(&call, transb, flag_matrix(&call, "B", B));
    return flag_general_product(&call, alpha, a, b, beta, flag_matrix(&call, "C", C));
}

FLAG_Error FLAG_Gemmt(FLAG_Uplo uplo, FLAG_Trans transa, FLAG_Trans transb, FLAG_Obj alpha,
                      FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = FLAG_APPLY_TRANS(&call, transa, flag_matrix(&call, "A", A));
    const flag_view b = FLAG_APPLY_TRANS(&call, transb, flag_matrix(&call, "B", B));
    return flag_triangle_of_product(&call, uplo, alpha, a, b, beta, flag_matrix(&call, "C", C));
}

static FLAG_Error symm(const char *name, flag_symmetry symmetry, FLAG_Side side, FLAG_Uplo uplo,
                       FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view b = flag_matrix(&call, "B", B);
    return flag_symmetric_product(&call, symmetry, side, uplo, alpha, a, b, beta,
                                  flag_matrix(&call, "C", C));
}

FLAG_Error FLAG_Symm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B,
                     FLAG_Obj beta, FLAG_Obj C)
{
    return symm(__func__, SYMMETRIC, side, uplo, alpha, A, B, beta, C);
}

FLAG_Error FLAG_Hemm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B,
                     FLAG_Obj beta, FLAG_Obj C)
{
    return symm(__func__, HERMITIAN, side, uplo, alpha, A, B, beta, C);
}

static FLAG_Error syrk(const char *name, flag_symmetry symmetry, FLAG_Uplo uplo, FLAG_Trans trans,
                       FLAG_Obj alpha, FLAG_Obj A, const FLAG_Obj *B, FLAG_Obj beta, FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = FLAG_APPLY_TRANS(&call, trans, flag_matrix(&call, "A", A));
    const flag_view b = B != NULL ? flag_op_of(trans, flag_matrix(&call, "B", *B)) : a;
    return flag_rank_update(&call, symmetry, uplo, alpha, a, B != NULL ? &b : NULL, beta,
                            flag_matrix(&call, "C", C));
}

FLAG_Error FLAG_Syrk(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj beta,
                     FLAG_Obj C)
{
    return syrk(__func__, SYMMETRIC, uplo, trans, alpha, A, NULL, beta, C);
}

FLAG_Error FLAG_Herk(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj beta,
                     FLAG_Obj C)
{
    return syrk(__func__, HERMITIAN, uplo, trans, alpha, A, NULL, beta, C);
}

FLAG_Error FLAG_Syr2k(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B,
                      FLAG_Obj beta, FLAG_Obj C)
{
    return syrk(__func__, SYMMETRIC, uplo, trans, alpha, A, &B, beta, C);
}

FLAG_Error FLAG_Her2k(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B,
                      FLAG_Obj beta, FLAG_Obj C)
{
    return syrk(__func__, HERMITIAN, uplo, trans, alpha, A, &B, beta, C);
}

static FLAG_Error triangular(const char *name, flag_op_kind kind, FLAG_Side side, FLAG_Uplo uplo,
                             FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha, FLAG_Obj A,
                             FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    return flag_triangular_product(&call, kind, side, uplo, trans, diag, alpha, a,
                                   flag_matrix(&call, "B", B));
}

FLAG_Error FLAG_Trmm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                     FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B)
{
    return triangular(__func__, OP_TRMM, side, uplo, trans, diag, alpha, A, B);
}

FLAG_Error FLAG_Trsm(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                     FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B)
{
    return triangular(__func__, OP_TRSM, side, uplo, trans, diag, alpha, A, B);
}
