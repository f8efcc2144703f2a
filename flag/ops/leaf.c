/* The leaves of factorizations: on the device or on the CPU, as the strategy says. */
#include "leaf.h"

#include "conditional.h"
#include "core/constant.h"
#include "core/context.h"
#include "core/operand.h"
#include "object/band.h"
#include "object/batch.h"
#include "schedule/move.h"
#include "schedule/submit.h"

static FLAG_Error expect(const flag_call *call, bool of_equation)
{
    if (flag_ok(call)) {
        FLAG_Context *context = call->context;
        const char *name = context->scope != NULL ? context->scope : call->name;
        context->last_leaf = context->unchecked && context->last_leaf != name ? NULL : name;
        context->unchecked = true;
        context->has_other_leaves |= !of_equation;
    }
    return call->error;
}

FLAG_Error flag_expect_failure(const flag_call *call)
{
    return expect(call, false);
}

FLAG_Error flag_expect_singular_equation(const flag_call *call)
{
    return expect(call, true);
}

FLAG_Error flag_submit_leaf(flag_call *call, FLAG_Obj A, flag_op op)
{
    if (!flag_ok(call) || flag_is_empty(op.c))
        return call->error;
    op.first_column = FLAG_Obj_col_offset(A);
    op.failures = flag_failures_of(A);
    if (call->context->strategy == FLAG_STRATEGY_DEVICE || flag_is_batch(op.c))
        flag_submit(call, op);
    else
        flag_run_on_cpu(call, op);
    return op.kind == OP_TTMM || op.kind == OP_QR ? call->error : flag_expect_failure(call);
}

void flag_factor_batch(flag_call *call, FLAG_Obj A, flag_op op)
{
    op.c = flag_resolve(call, "A", A);
    op.restarts = true;
    if (flag_is_empty(op.c))
        flag_clear_failures(call, A);
    else
        flag_submit_leaf(call, flag_reset_origin(A), op);
}

static flag_view one_element(flag_call *call, FLAG_Obj alpha)
{
    const flag_view a = flag_matrix(call, "alpha", alpha);
    flag_check_shapes(call, a.m == 1 && a.n == 1, "alpha must be 1 x 1");
    return a;
}

static FLAG_Error on_triangle(const char *name, flag_op_kind kind, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_check_square(&call, a);
    return flag_submit_leaf(&call, A, (flag_op){.kind = kind, .c = a});
}

FLAG_Error FLAG_Sqrt(FLAG_Obj alpha)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_leaf(&call, alpha,
                            (flag_op){.kind = OP_SQRT, .c = one_element(&call, alpha)});
}

FLAG_Error FLAG_Invert(FLAG_Conj conj, FLAG_Obj alpha)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = one_element(&call, alpha);
    const flag_view taken = FLAG_APPLY_CONJ(&call, conj, a);
    if (taken.conj)
        flag_submit(&call, (flag_op){.kind = OP_COPY, .a = taken, .c = a});
    return flag_submit_leaf(&call, alpha, (flag_op){.kind = OP_TRINV, .c = a});
}

/* The square of a scalar needs no CPU, whatever the strategy. */
FLAG_Error FLAG_Absolute_square(FLAG_Obj alpha)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit(&call, (flag_op){.kind = OP_TTMM, .c = one_element(&call, alpha)});
}

FLAG_Error FLAG_Chol_leaf(FLAG_Obj A)
{
    return on_triangle(__func__, OP_CHOL, A);
}

FLAG_Error FLAG_Trinv_leaf(FLAG_Obj A)
{
    return on_triangle(__func__, OP_TRINV, A);
}

FLAG_Error FLAG_Ttmm_leaf(FLAG_Obj A)
{
    return on_triangle(__func__, OP_TTMM, A);
}

FLAG_Error FLAG_LU_piv_leaf(FLAG_Obj A, FLAG_Obj p)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_LU, .c = flag_matrix(&call, "A", A), .pivoting = true};
    op.a = flag_pivots_of(&call, p, op.c);
    return flag_submit_leaf(&call, A, op);
}

FLAG_Error FLAG_LU_nopiv_leaf(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_submit_leaf(&call, A, (flag_op){.kind = OP_LU, .c = flag_matrix(&call, "A", A)});
}

FLAG_Error FLAG_QR_leaf(FLAG_Obj A, FLAG_Obj t)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_QR, .c = flag_matrix(&call, "A", A)};
    op.a = flag_taus(&call, t, op.c);
    return flag_submit_leaf(&call, A, op);
}

bool FLAG_QR_piv_fused(FLAG_Obj A, FLAG_Obj t, FLAG_Obj p)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_QR_PIV, .c = flag_matrix(&call, "A", A)};
    op.a = flag_some_taus(&call, t, op.c);
    op.b = flag_pivots(&call, p);
    if (!flag_check_shapes(&call, op.b.m == op.a.m, "p must be as long as t") || op.a.m == 0)
        return true;
    const flag_device *device = &call.context->device;
    const bool fuses = (call.context->strategy == FLAG_STRATEGY_DEVICE || flag_is_batch(op.c)) &&
                       device->backend->fuses_pivoting(device, &op);
    if (fuses)
        flag_submit(&call, op);
    return fuses;
}

FLAG_Error FLAG_Choose_rows(FLAG_Obj Y, FLAG_Obj p)
{
    flag_call call = flag_call_begin_batched(__func__);
    flag_op op = {.kind = OP_LU, .c = flag_matrix(&call, "Y", Y), .pivoting = true, .quiet = true};
    op.a = flag_pivots_of(&call, p, op.c);
    if (flag_ok(&call) && !flag_is_empty(op.c))
        flag_submit_step(&call, op);
    return call.error;
}

/* A refusal is the error of the variant that asked. */
static FLAG_Obj unless_refused(const flag_call *call, FLAG_Obj A)
{
    if (flag_ok(call))
        return A;
    flag_note_variant();
    return (FLAG_Obj){{0}};
}

FLAG_Obj FLAG_Matching_pivots(FLAG_Obj A, FLAG_Obj p)
{
    flag_call call = flag_call_begin_query(__func__);
    flag_pivots_of(&call, p, flag_band_matrix(&call, "A", A).whole);
    return unless_refused(&call, A);
}

FLAG_Obj FLAG_Matching_taus(FLAG_Obj A, FLAG_Obj t)
{
    flag_call call = flag_call_begin_query(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    flag_taus(&call, t, flag_band_reach(a.whole, a.kl, a.kl + a.ku));
    return unless_refused(&call, A);
}

static FLAG_Error check_pivots(flag_call *call, FLAG_Obj A, flag_view a)
{
    flag_submit(call, (flag_op){.kind = OP_CHECK,
                                .c = flag_diagonal(a),
                                .first_column = FLAG_Obj_col_offset(A),
                                .failures = flag_failures_of(A)});
    return flag_expect_failure(call);
}

FLAG_Error FLAG_Check_pivots(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    return check_pivots(&call, A, flag_band_matrix(&call, "A", A).whole);
}

FLAG_Error FLAG_Divide_by_pivot(FLAG_Obj alpha, FLAG_Obj x)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = one_element(&call, alpha);
    const flag_op divide = {.kind = OP_DIVIDE,
                            .alpha = {.stored = a},
                            .c = flag_matrix(&call, "x", x),
                            .pivoting = true};
    flag_check_members(&call, divide.c);
    check_pivots(&call, alpha, a);
    return flag_submit(&call, divide);
}
