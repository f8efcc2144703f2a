/* Level 2 of the BLAS. */

#include "core/constant.h"
#include "core/operand.h"
#include "product.h"
#include "sparse.h"

static FLAG_Error gemv(const char *name, FLAG_Trans trans, FLAG_Conj conjx, FLAG_Obj alpha,
                       FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y)
{
    flag_call call = flag_call_begin_batched(name);
    if (FLAG_Obj_is_sparse(A)) {
        const flag_sparse_view a = flag_sparse_matrix(&call, "A", A);
        const flag_view b = FLAG_APPLY_CONJ(&call, conjx, flag_vector(&call, "x", x));
        return flag_sparse_product(&call, trans, alpha, a, b, beta, flag_vector(&call, "y", y));
    }
    const flag_view a = FLAG_APPLY_TRANS(&call, trans, flag_matrix(&call, "A", A));
    const flag_view b = FLAG_APPLY_CONJ(&call, conjx, flag_vector(&call, "x", x));
    return flag_general_product(&call, alpha, a, b, beta, flag_vector(&call, "y", y));
}

FLAG_Error FLAG_Gemv(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta,
                     FLAG_Obj y)
{
    return gemv(__func__, trans, FLAG_NO_CONJUGATE, alpha, A, x, beta, y);
}

FLAG_Error FLAG_Gemvc(FLAG_Trans trans, FLAG_Conj conjx, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x,
                      FLAG_Obj beta, FLAG_Obj y)
{
    return gemv(__func__, trans, conjx, alpha, A, x, beta, y);
}

static FLAG_Error ger(const char *name, FLAG_Conj conjx, FLAG_Conj conjy, FLAG_Obj alpha,
                      FLAG_Obj x, FLAG_Obj y, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = FLAG_APPLY_CONJ(&call, conjx, flag_vector(&call, "x", x));
    const flag_view b = FLAG_APPLY_CONJ(&call, conjy, flag_vector(&call, "y", y));
    return flag_general_product(&call, alpha, a, flag_transposed(b), FLAG_ONE,
                                flag_matrix(&call, "A", A));
}

FLAG_Error FLAG_Ger(FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj A)
{
    return ger(__func__, FLAG_NO_CONJUGATE, FLAG_NO_CONJUGATE, alpha, x, y, A);
}

FLAG_Error FLAG_Gerc(FLAG_Conj conjx, FLAG_Conj conjy, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y,
                     FLAG_Obj A)
{
    return ger(__func__, conjx, conjy, alpha, x, y, A);
}

static FLAG_Error symv(const char *name, flag_symmetry symmetry, FLAG_Uplo uplo, FLAG_Conj conj,
                       FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = FLAG_APPLY_CONJ(&call, conj, flag_matrix(&call, "A", A));
    const flag_view b = flag_vector(&call, "x", x);
    return flag_symmetric_product(&call, symmetry, FLAG_LEFT, uplo, alpha, a, b, beta,
                                  flag_vector(&call, "y", y));
}

FLAG_Error FLAG_Symv(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta,
                     FLAG_Obj y)
{
    return symv(__func__, SYMMETRIC, uplo, FLAG_NO_CONJUGATE, alpha, A, x, beta, y);
}

FLAG_Error FLAG_Hemv(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta,
                     FLAG_Obj y)
{
    return symv(__func__, HERMITIAN, uplo, FLAG_NO_CONJUGATE, alpha, A, x, beta, y);
}

FLAG_Error FLAG_Hemvc(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x,
                      FLAG_Obj beta, FLAG_Obj y)
{
    return symv(__func__, HERMITIAN, uplo, conj, alpha, A, x, beta, y);
}

static FLAG_Error syr(const char *name, flag_symmetry symmetry, FLAG_Uplo uplo, FLAG_Conj conj,
                      FLAG_Obj alpha, FLAG_Obj x, const FLAG_Obj *y, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = FLAG_APPLY_CONJ(&call, conj, flag_vector(&call, "x", x));
    const flag_view b = y != NULL ? FLAG_APPLY_CONJ(&call, conj, flag_vector(&call, "y", *y)) : a;
    return flag_rank_update(&call, symmetry, uplo, alpha, a, y != NULL ? &b : NULL, FLAG_ONE,
                            flag_matrix(&call, "A", A));
}

FLAG_Error FLAG_Syr(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj A)
{
    return syr(__func__, SYMMETRIC, uplo, FLAG_NO_CONJUGATE, alpha, x, NULL, A);
}

FLAG_Error FLAG_Her(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, FLAG_NO_CONJUGATE, alpha, x, NULL, A);
}

FLAG_Error FLAG_Herc(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, conj, alpha, x, NULL, A);
}

FLAG_Error FLAG_Syr2(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj A)
{
    return syr(__func__, SYMMETRIC, uplo, FLAG_NO_CONJUGATE, alpha, x, &y, A);
}

FLAG_Error FLAG_Her2(FLAG_Uplo uplo, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, FLAG_NO_CONJUGATE, alpha, x, &y, A);
}

FLAG_Error FLAG_Her2c(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y,
                      FLAG_Obj A)
{
    return syr(__func__, HERMITIAN, uplo, conj, alpha, x, &y, A);
}

static FLAG_Error triangular(const char *name, flag_op_kind kind, FLAG_Uplo uplo, FLAG_Trans trans,
                             FLAG_Diag diag, FLAG_Obj A, FLAG_Obj x)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    return flag_triangular_product(&call, kind, FLAG_LEFT, uplo, trans, diag, FLAG_ONE, a,
                                   flag_vector(&call, "x", x));
}

FLAG_Error FLAG_Trmv(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A, FLAG_Obj x)
{
    return triangular(__func__, OP_TRMM, uplo, trans, diag, A, x);
}

FLAG_Error FLAG_Trsv(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A, FLAG_Obj x)
{
    return triangular(__func__, OP_TRSM, uplo, trans, diag, A, x);
}
