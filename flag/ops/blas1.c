/* Level 1 of the BLAS. */
#include <inttypes.h>

#include "core/constant.h"
#include "core/operand.h"
#include "object/band.h"
#include "product.h"
#include "schedule/submit.h"
#include "sparse.h"

FLAG_Error FLAG_Amax(FLAG_Obj x, FLAG_Obj index)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_vector(&call, "x", x);
    const flag_view c = flag_result(&call, "index", index, FLAG_INT);
    flag_check_shapes(&call, a.m - 1 <= INT32_MAX, "the positions of x must fit in a FLAG_INT");
    if (flag_is_empty(a))
        return flag_submit_update(&call, OP_FILL, flag_value(0.0), c, REGION_ALL);
    return flag_submit(&call, (flag_op){.kind = OP_AMAX, .a = a, .c = c});
}

FLAG_Error FLAG_Asum(FLAG_Obj x, FLAG_Obj sum)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_norm(&call, OP_ASUM, flag_vector(&call, "x", x), sum);
}

FLAG_Error FLAG_Nrm2(FLAG_Obj x, FLAG_Obj norm)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_norm(&call, OP_NORM_FROB, flag_vector(&call, "x", x), norm);
}

/* An operation on a and c, element by element. A row may stand beside a column. */
static flag_op conforming(flag_call *call, flag_op_kind kind, flag_view a, flag_view c)
{
    a = flag_along(a, c);
    flag_check_shapes(call, a.m == c.m && a.n == c.n, "the operands must conform");
    return (flag_op){.kind = kind, .a = a, .c = c};
}

/* The same on op(A) and B. Only what does no arithmetic takes FLAG_INT. */
static flag_op pair(flag_call *call, flag_op_kind kind, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    const flag_view a =
        (kind == OP_COPY || kind == OP_SWAP ? flag_array : flag_matrix)(call, "A", A);
    const flag_view op_a = FLAG_APPLY_TRANS(call, trans, a);
    return conforming(call, kind, op_a, flag_array(call, "B", B));
}

static FLAG_Error axpy(const char *name, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(name);
    flag_band a = flag_band_op_of(trans, flag_band_or_dense(&call, "A", A, false));
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band b = flag_band_or_dense(&call, "B", B, false);
    flag_op op = conforming(&call, OP_AXPY, a.whole, b.whole);
    if (op.a.m != a.whole.m)
        a = flag_band_op_of(FLAG_TRANSPOSE, a);
    if (!flag_band_is_full(b) && (a.kl > b.kl || a.ku > b.ku))
        flag_call_fail(&call, FLAG_ERROR_SHAPE,
                       "the sum would not fit in B, a band with kl = %" PRId64 " and ku = %" PRId64
                       ", since the term has %" PRId64 " and %" PRId64,
                       b.kl, b.ku, a.kl, a.ku);
    op.alpha = flag_coefficient(&call, "alpha", alpha);
    return flag_submit_within(&call, op, a);
}

FLAG_Error FLAG_Axpy(FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B)
{
    return axpy(__func__, FLAG_NO_TRANSPOSE, alpha, A, B);
}

FLAG_Error FLAG_Axpyt(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B)
{
    return axpy(__func__, trans, alpha, A, B);
}

FLAG_Error FLAG_Axpyrt(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = pair(&call, OP_AXPY, trans, A, B);
    op.region = flag_triangle(&call, uplo);
    op.alpha = flag_coefficient(&call, "alpha", alpha);
    return flag_submit(&call, op);
}

FLAG_Error FLAG_Copy(FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    if (FLAG_Obj_is_sparse(A) || FLAG_Obj_is_sparse(B))
        return flag_sparse_copy(&call, A, B);
    if (FLAG_Obj_datatype(A) != FLAG_CONSTANT)
        return flag_submit(&call, pair(&call, OP_COPY, FLAG_NO_TRANSPOSE, A, B));

    const flag_view b = flag_array(&call, "B", B);
    flag_check_shapes(&call, b.m == 1 && b.n == 1, "a constant goes into one element");
    return flag_submit_update(&call, OP_FILL, flag_coefficient(&call, "A", A), b, REGION_ALL);
}

FLAG_Error FLAG_Copyt(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit(&call, pair(&call, OP_COPY, trans, A, B));
}

static FLAG_Error copy_triangle(const char *name, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj A,
                                FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(name);
    flag_op op = pair(&call, OP_COPY, trans, A, B);
    op.region = flag_triangle(&call, uplo);
    return flag_submit(&call, op);
}

FLAG_Error FLAG_Copyr(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B)
{
    return copy_triangle(__func__, uplo, FLAG_NO_TRANSPOSE, A, B);
}

FLAG_Error FLAG_Copyrt(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    return copy_triangle(__func__, uplo, trans, A, B);
}

/* An element that the two have in different places would have two new values. */
static flag_op exchange(flag_call *call, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    const flag_op op = pair(call, OP_SWAP, trans, A, B);
    const bool is_one_element =
        op.a.m == 1 && op.a.n == 1 && op.a.data == op.c.data && op.a.ms == op.c.ms;
    if (!flag_is_same(op.a, op.c) && !is_one_element)
        flag_check_apart(call, "B", op.c, "A", op.a);
    return op;
}

FLAG_Error FLAG_Swap(FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit(&call, exchange(&call, FLAG_NO_TRANSPOSE, A, B));
}

FLAG_Error FLAG_Swapt(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = exchange(&call, trans, A, B);
    const bool conjugates = op.a.conj && flag_type_is_complex(op.a.type);
    op.a.conj = false;
    if (conjugates) /* a shared element would be conjugated twice */
        flag_check_apart(&call, "B", op.c, "A", op.a);
    flag_submit(&call, op);
    if (conjugates) {
        flag_submit(&call, (flag_op){.kind = OP_COPY, .a = flag_conj_if(true, op.a), .c = op.a});
        flag_submit(&call, (flag_op){.kind = OP_COPY, .a = flag_conj_if(true, op.c), .c = op.c});
    }
    return call.error;
}

static FLAG_Error dot(const char *name, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y,
                      FLAG_Obj beta, FLAG_Obj rho)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = FLAG_APPLY_CONJ(&call, conj, flag_vector(&call, "x", x));
    const flag_view b = flag_vector(&call, "y", y);
    const flag_view c = flag_result(&call, "rho", rho, a.type);
    return flag_general_product(&call, alpha, flag_transposed(a), b, beta, c);
}

FLAG_Error FLAG_Dot(FLAG_Obj x, FLAG_Obj y, FLAG_Obj rho)
{
    return dot(__func__, FLAG_NO_CONJUGATE, FLAG_ONE, x, y, FLAG_ZERO, rho);
}

FLAG_Error FLAG_Dotc(FLAG_Conj conj, FLAG_Obj x, FLAG_Obj y, FLAG_Obj rho)
{
    return dot(__func__, conj, FLAG_ONE, x, y, FLAG_ZERO, rho);
}

FLAG_Error FLAG_Dots(FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj beta, FLAG_Obj rho)
{
    return dot(__func__, FLAG_NO_CONJUGATE, alpha, x, y, beta, rho);
}

FLAG_Error FLAG_Dotcs(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj beta,
                      FLAG_Obj rho)
{
    return dot(__func__, conj, alpha, x, y, beta, rho);
}

static FLAG_Error scale(const char *name, flag_op_kind kind, FLAG_Conj conj, FLAG_Obj alpha,
                        FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_band a = flag_band_or_dense(&call, "A", A, false);
    const flag_scalar factor =
        flag_conj_scalar(&call, conj, flag_coefficient(&call, "alpha", alpha));
    if (kind == OP_DIVIDE && FLAG_Obj_datatype(alpha) == FLAG_CONSTANT && flag_scalar_is(factor, 0))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "alpha is zero");
    return flag_submit_within(&call, (flag_op){.kind = kind, .alpha = factor, .c = a.whole}, a);
}

FLAG_Error FLAG_Scal(FLAG_Obj alpha, FLAG_Obj A)
{
    return scale(__func__, OP_SCALE, FLAG_NO_CONJUGATE, alpha, A);
}

FLAG_Error FLAG_Scalc(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj A)
{
    return scale(__func__, OP_SCALE, conj, alpha, A);
}

FLAG_Error FLAG_Inv_scal(FLAG_Obj alpha, FLAG_Obj A)
{
    return scale(__func__, OP_DIVIDE, FLAG_NO_CONJUGATE, alpha, A);
}

FLAG_Error FLAG_Inv_scalc(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj A)
{
    return scale(__func__, OP_DIVIDE, conj, alpha, A);
}

static FLAG_Error apply_diagonal(const char *name, flag_op_kind kind, FLAG_Side side,
                                 FLAG_Conj conj, FLAG_Obj x, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    const bool right = flag_is_right(&call, side);
    const flag_view d = FLAG_APPLY_CONJ(&call, conj, flag_vector(&call, "x", x));
    if (d.type == FLAG_Obj_datatype_proj_to_real(A))
        call.type = FLAG_Obj_datatype(A);
    const flag_band c = flag_band_op_of(right ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE,
                                        flag_band_or_dense(&call, "A", A, false));
    flag_check_shapes(&call, d.m == c.whole.m,
                      right ? "x needs an element for each column of A"
                            : "x needs an element for each row of A");
    return flag_submit_within(&call, (flag_op){.kind = kind, .a = d, .c = c.whole}, c);
}

FLAG_Error FLAG_Apply_diag_matrix(FLAG_Side side, FLAG_Conj conj, FLAG_Obj x, FLAG_Obj A)
{
    return apply_diagonal(__func__, OP_PRODUCT, side, conj, x, A);
}

FLAG_Error FLAG_Apply_inv_diag_matrix(FLAG_Side side, FLAG_Conj conj, FLAG_Obj x, FLAG_Obj A)
{
    return apply_diagonal(__func__, OP_QUOTIENT, side, conj, x, A);
}

FLAG_Error FLAG_Scal_elemwise(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit(&call, pair(&call, OP_PRODUCT, trans, A, B));
}

FLAG_Error FLAG_Inv_scal_elemwise(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit(&call, pair(&call, OP_QUOTIENT, trans, A, B));
}
