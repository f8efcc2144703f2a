#include "product.h"

#include "core/constant.h"
#include "core/operand.h"
#include "schedule/submit.h"

static const char *const MUST_CONFORM = "the operands must conform";

/* Submits a product, or what is left of it when it adds nothing: the scaling of c by beta. */
static FLAG_Error submit_product(flag_call *call, flag_op op, flag_region written)
{
    if (!flag_is_empty(op.a) && !flag_scalar_is(op.alpha, 0.0))
        return flag_submit(call, op);
    if (flag_scalar_is(op.beta, 1.0))
        return call->error;
    if (op.hermitian && written != REGION_ALL)
        flag_submit_update(call, OP_REAL_PART, op.beta, flag_diagonal(op.c), REGION_ALL);
    return flag_submit_update(call, OP_SCALE, op.beta, op.c, written);
}

FLAG_Error flag_general_product(flag_call *call, FLAG_Obj alpha, flag_view a, flag_view b,
                                FLAG_Obj beta, flag_view c)
{
    flag_check_shapes(call, a.m == c.m && a.n == b.m && b.n == c.n, MUST_CONFORM);
    flag_op op = {.kind = OP_GEMM, .a = a, .b = b, .c = c};
    op.alpha = flag_coefficient(call, "alpha", alpha);
    op.beta = flag_coefficient(call, "beta", beta);
    return submit_product(call, op, REGION_ALL);
}

FLAG_Error flag_triangle_of_product(flag_call *call, FLAG_Uplo uplo, FLAG_Obj alpha, flag_view a,
                                    flag_view b, FLAG_Obj beta, flag_view c)
{
    flag_check_shapes(call, c.m == c.n, "the result must be square");
    flag_check_shapes(call, a.m == c.m && a.n == b.m && b.n == c.n, MUST_CONFORM);
    flag_op op = {.kind = OP_GEMMT, .a = a, .b = b, .c = c};
    if (flag_triangle(call, uplo) == REGION_UPPER) { /* c^T = b^T a^T */
        op.a = flag_transposed(b);
        op.b = flag_transposed(a);
        op.c = flag_transposed(c);
    }
    op.alpha = flag_coefficient(call, "alpha", alpha);
    op.beta = flag_coefficient(call, "beta", beta);
    return submit_product(call, op, REGION_LOWER);
}

FLAG_Error flag_symmetric_product(flag_call *call, flag_symmetry symmetry, FLAG_Side side,
                                  FLAG_Uplo uplo, FLAG_Obj alpha, flag_view a, flag_view b,
                                  FLAG_Obj beta, flag_view c)
{
    const bool hermitian = symmetry == HERMITIAN && flag_type_is_complex(c.type);
    if (flag_triangle(call, uplo) == REGION_UPPER)
        a = flag_conj_if(hermitian, flag_transposed(a));
    if (flag_is_right(call, side)) { /* c^T = a^T b^T */
        a = flag_conj_if(hermitian, a);
        b = flag_transposed(b);
        c = flag_transposed(c);
    }
    flag_check_square(call, a);
    flag_check_shapes(call, a.m == c.m && b.m == c.m && b.n == c.n, MUST_CONFORM);

    flag_op op = {.kind = OP_SYMM, .a = a, .b = b, .c = c, .hermitian = hermitian};
    op.alpha = flag_coefficient(call, "alpha", alpha);
    op.beta = flag_coefficient(call, "beta", beta);
    return submit_product(call, op, REGION_ALL);
}

FLAG_Error flag_rank_update(flag_call *call, flag_symmetry symmetry, FLAG_Uplo uplo, FLAG_Obj alpha,
                            flag_view a, const flag_view *b, FLAG_Obj beta, flag_view c)
{
    const bool hermitian = symmetry == HERMITIAN && flag_type_is_complex(c.type);
    flag_check_shapes(call, c.m == c.n, "the result must be square");
    flag_check_shapes(call, a.m == c.m && (b == NULL || (b->m == a.m && b->n == a.n)),
                      MUST_CONFORM);

    flag_op op = {.kind = b != NULL ? OP_SYR2K : OP_SYRK, .a = a, .c = c, .hermitian = hermitian};
    if (b != NULL)
        op.b = *b;
    if (flag_triangle(call, uplo) == REGION_UPPER) { /* (a b')^T = conj(b) conj(a)' */
        op.c = flag_transposed(c);
        op.a = flag_conj_if(hermitian, b != NULL ? *b : a);
        if (b != NULL)
            op.b = flag_conj_if(hermitian, a);
    }
    op.alpha = hermitian && b == NULL ? flag_real_coefficient(call, "alpha", alpha)
                                      : flag_coefficient(call, "alpha", alpha);
    op.beta = hermitian ? flag_real_coefficient(call, "beta", beta)
                        : flag_coefficient(call, "beta", beta);
    return submit_product(call, op, REGION_LOWER);
}

flag_op flag_triangular_form(flag_call *call, flag_op_kind kind, FLAG_Side side, FLAG_Uplo uplo,
                             FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha, flag_view a,
                             flag_view c)
{
    const bool right = flag_is_right(call, side);
    flag_op op = {.kind = kind, .region = flag_triangle(call, uplo), .beta = flag_value(0.0)};
    op.a = FLAG_APPLY_TRANS(call, trans, right ? flag_transposed(a) : a);
    op.c = right ? flag_transposed(c) : c;
    if (right != flag_transposes(trans))
        op.region = flag_region_transposed(op.region);
    FLAG_CHECK_CONSTANT(call, diag, FLAG_NONUNIT_DIAG, FLAG_UNIT_DIAG);
    op.unit_diagonal = diag == FLAG_UNIT_DIAG;

    flag_check_square(call, a);
    flag_check_shapes(call, op.a.m == op.c.m, MUST_CONFORM);
    op.alpha = flag_coefficient(call, "alpha", alpha);
    return op;
}

FLAG_Error flag_triangular_product(flag_call *call, flag_op_kind kind, FLAG_Side side,
                                   FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha,
                                   flag_view a, flag_view c)
{
    const flag_op op = flag_triangular_form(call, kind, side, uplo, trans, diag, alpha, a, c);
    return submit_product(call, op, REGION_ALL);
}
