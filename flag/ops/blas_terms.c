/* The forms of the BLAS that build a term in workspace, and then add it to a scaled result. */

#include "core/constant.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "product.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"

enum { WORKSPACE_BYTES = 128 << 20 };

/* c := w + beta c */
static FLAG_Error add(flag_call *call, flag_view w, flag_scalar beta, flag_view c)
{
    if (!flag_scalar_is(beta, 1.0))
        flag_submit_update(call, OP_SCALE, beta, c, REGION_ALL);
    return flag_submit(call, (flag_op){.kind = OP_AXPY, .alpha = flag_value(1.0), .a = w, .c = c});
}

/* `step` turns each column of b into that of the term. It is an update of its c, or a product with
   a triangle. The term is then scaled by `factor`. */
typedef struct term {
    flag_op step;
    flag_scalar factor;
    flag_view b;
} term;

static bool is_in(flag_view input, flag_view c)
{
    return input.data != NULL && flag_overlap(input, c);
}

/* The columns to take at once: what the workspace holds, or all if writing c changes an input. */
static FLAG_Dim panel_width(const flag_call *call, const term *t, flag_scalar beta, flag_view c)
{
    if (is_in(t->b, c) || is_in(t->step.a, c) || is_in(t->step.alpha.stored, c) ||
        is_in(t->factor.stored, c) || is_in(beta.stored, c))
        return c.n;
    const FLAG_Dim elements = WORKSPACE_BYTES / (FLAG_Dim)FLAG_Obj_datatype_size(c.type);
    return flag_min(c.n, flag_max(1, elements / c.m / flag_max(1, call->members)));
}

/* c := the term + beta c */
static FLAG_Error add_term(flag_call *call, term t, FLAG_Obj beta, flag_view c)
{
    const flag_scalar scale = flag_coefficient(call, "beta", beta);
    flag_check_shapes(call, t.b.m == c.m && t.b.n == c.n, "the operands must conform");
    if (!flag_check_members(call, c) || flag_is_empty(c))
        return call->error;
    if (flag_scalar_is(t.step.alpha, 0.0) || flag_scalar_is(t.factor, 0.0))
        return flag_submit_update(call, OP_SCALE, scale, c, REGION_ALL);

    const FLAG_Dim width = panel_width(call, &t, scale, c);
    FLAG_Obj W = flag_member_workspace(call, c.type, c.m, width);
    const flag_view room = flag_resolve(call, "W", W);
    for (FLAG_Dim j = 0; j < c.n && flag_ok(call); j += width) {
        const FLAG_Dim n = flag_min(width, c.n - j);
        const flag_view w = t.step.c = flag_block(room, 0, 0, c.m, n);
        flag_submit(call, (flag_op){.kind = OP_COPY, .a = flag_block(t.b, 0, j, c.m, n), .c = w});
        flag_submit(call, t.step);
        if (!flag_scalar_is(t.factor, 1.0))
            flag_submit_update(call, OP_SCALE, t.factor, w, REGION_ALL);
        add(call, w, scale, flag_block(c, 0, j, c.m, n));
    }
    flag_workspace_free(&W);
    return call->error;
}

FLAG_Error FLAG_Axpys(FLAG_Obj alpha0, FLAG_Obj alpha1, FLAG_Obj A, FLAG_Obj beta, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    term t = {.step.kind = OP_SCALE, .b = flag_matrix(&call, "A", A)};
    const flag_view c = flag_matrix(&call, "B", B);
    t.b = flag_along(t.b, c);
    t.step.alpha = flag_coefficient(&call, "alpha1", alpha1);
    t.factor = flag_coefficient(&call, "alpha0", alpha0);
    return add_term(&call, t, beta, c);
}

static FLAG_Error dot2(const char *name, FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y,
                       FLAG_Obj beta, FLAG_Obj rho)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = FLAG_APPLY_CONJ(&call, conj, flag_vector(&call, "x", x));
    const flag_view b = flag_vector(&call, "y", y);
    const flag_view c = flag_result(&call, "rho", rho, a.type);
    const flag_scalar factor = flag_coefficient(&call, "alpha", alpha);
    const flag_scalar scale = flag_coefficient(&call, "beta", beta);
    flag_check_shapes(&call, a.m == b.m, "the operands must conform");
    if (!flag_ok(&call) || flag_is_empty(a) || flag_scalar_is(factor, 0.0))
        return flag_submit_update(&call, OP_SCALE, scale, c, REGION_ALL);

    FLAG_Obj W = flag_member_workspace(&call, c.type, 1, 1);
    const flag_view w = flag_resolve(&call, "W", W);
    flag_op op = {.kind = OP_GEMM, .alpha = factor, .a = flag_transposed(a), .b = b, .c = w};
    flag_submit(&call, op);

    /* y^H x is x^H y with both vectors conjugated. */
    op.a = flag_conj_if(conj == FLAG_CONJUGATE, op.a);
    op.b = flag_conj_if(conj == FLAG_CONJUGATE, op.b);
    op.alpha = flag_conj_scalar(&call, FLAG_CONJUGATE, factor);
    op.beta = flag_value(1.0);
    flag_submit(&call, op);
    add(&call, w, scale, c);
    flag_workspace_free(&W);
    return call.error;
}

FLAG_Error FLAG_Dot2s(FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj beta, FLAG_Obj rho)
{
    return dot2(__func__, FLAG_NO_CONJUGATE, alpha, x, y, beta, rho);
}

FLAG_Error FLAG_Dot2cs(FLAG_Conj conj, FLAG_Obj alpha, FLAG_Obj x, FLAG_Obj y, FLAG_Obj beta,
                       FLAG_Obj rho)
{
    return dot2(__func__, conj, alpha, x, y, beta, rho);
}

/* Adds the product of a triangle with b. */
static FLAG_Error add_triangular(flag_call *call, flag_op_kind kind, FLAG_Side side, FLAG_Uplo uplo,
                                 FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha, flag_view a,
                                 flag_view b, FLAG_Obj beta, flag_view c)
{
    const flag_op step = flag_triangular_form(call, kind, side, uplo, trans, diag, alpha, a, b);
    const term t = {.step = step, .factor = flag_value(1.0), .b = step.c};
    return add_term(call, t, beta, side == FLAG_RIGHT ? flag_transposed(c) : c);
}

static FLAG_Error on_vector(const char *name, flag_op_kind kind, FLAG_Uplo uplo, FLAG_Trans trans,
                            FLAG_Diag diag, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta,
                            FLAG_Obj y)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view b = flag_vector(&call, "x", x);
    return add_triangular(&call, kind, FLAG_LEFT, uplo, trans, diag, alpha, a, b, beta,
                          flag_vector(&call, "y", y));
}

FLAG_Error FLAG_Trmvsx(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha, FLAG_Obj A,
                       FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y)
{
    return on_vector(__func__, OP_TRMM, uplo, trans, diag, alpha, A, x, beta, y);
}

FLAG_Error FLAG_Trsvsx(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha, FLAG_Obj A,
                       FLAG_Obj x, FLAG_Obj beta, FLAG_Obj y)
{
    return on_vector(__func__, OP_TRSM, uplo, trans, diag, alpha, A, x, beta, y);
}

static FLAG_Error on_matrix(const char *name, flag_op_kind kind, FLAG_Side side, FLAG_Uplo uplo,
                            FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj alpha, FLAG_Obj A,
                            FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view b = flag_matrix(&call, "B", B);
    return add_triangular(&call, kind, side, uplo, trans, diag, alpha, a, b, beta,
                          flag_matrix(&call, "C", C));
}

FLAG_Error FLAG_Trmmsx(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                       FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C)
{
    return on_matrix(__func__, OP_TRMM, side, uplo, trans, diag, alpha, A, B, beta, C);
}

FLAG_Error FLAG_Trsmsx(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                       FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta, FLAG_Obj C)
{
    return on_matrix(__func__, OP_TRSM, side, uplo, trans, diag, alpha, A, B, beta, C);
}
