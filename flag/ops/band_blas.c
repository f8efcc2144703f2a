/* Filling, copying, measuring and multiplying by bands. */
#include "core/constant.h"
#include "core/context.h"
#include "core/operand.h"
#include "core/random.h"
#include "object/band.h"
#include "object/workspace.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"

FLAG_Error flag_submit_on_band(flag_call *call, flag_op op, FLAG_Dim kl, FLAG_Dim ku)
{
    if (!flag_ok(call) || flag_is_empty(op.c))
        return call->error;
    op.banded = true;
    op.kl = flag_min(kl, op.c.m - 1);
    op.ku = flag_min(ku, op.c.n - 1);
    op.c = flag_band_reach(op.c, op.kl, op.ku);
    if (op.a.data != NULL)
        op.a = flag_block(op.a, 0, 0, op.c.m, flag_min(op.a.n, op.c.n));
    return flag_submit(call, op);
}

FLAG_Error flag_submit_within(flag_call *call, flag_op op, flag_band shape)
{
    return flag_band_is_full(shape) ? flag_submit(call, op)
                                    : flag_submit_on_band(call, op, shape.kl, shape.ku);
}

void flag_band_clear_below(flag_call *call, flag_band a, FLAG_Dim kl)
{
    if (kl >= a.below)
        return;
    const flag_view rest = flag_block(a.whole, kl + 1, 0, a.whole.m - kl - 1, a.whole.n);
    flag_submit_on_band(call, (flag_op){.kind = OP_FILL, .alpha = flag_value(0.0), .c = rest},
                        a.below - kl - 1, 0);
}

void flag_band_clear_above(flag_call *call, flag_band a, FLAG_Dim ku)
{
    if (ku >= a.above)
        return;
    const flag_view rest = flag_block(a.whole, 0, ku + 1, a.whole.m, a.whole.n - ku - 1);
    flag_submit_on_band(call, (flag_op){.kind = OP_FILL, .alpha = flag_value(0.0), .c = rest}, 0,
                        a.above - ku - 1);
}

FLAG_Error FLAG_Band_clear_beyond(FLAG_Uplo side, FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, side, FLAG_LOWER_TRIANGULAR, FLAG_UPPER_TRIANGULAR);
    const flag_band a = flag_band_matrix(&call, "A", A);
    if (side == FLAG_LOWER_TRIANGULAR)
        flag_band_clear_below(&call, a, a.kl);
    else
        flag_band_clear_above(&call, a, a.ku);
    return call.error;
}

FLAG_Error flag_band_copy(flag_call *call, flag_band a, flag_band b)
{
    flag_check_shapes(call, a.whole.m == b.whole.m && a.whole.n == b.whole.n,
                      "B must have the shape of A");
    const FLAG_Dim kl = flag_min(a.kl, b.kl), ku = flag_min(a.ku, b.ku);
    flag_submit_on_band(call, (flag_op){.kind = OP_COPY, .a = a.whole, .c = b.whole}, kl, ku);
    flag_band_clear_below(call, b, kl);
    flag_band_clear_above(call, b, ku);
    return call->error;
}

FLAG_Error FLAG_Band_copy(FLAG_Obj A, FLAG_Obj B)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    return flag_band_copy(&call, a, flag_band_matrix(&call, "B", B));
}

FLAG_Error FLAG_Band_random(FLAG_Obj A)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    if (!flag_ok(&call))
        return call.error;
    FLAG_Context *context = call.context;
    flag_op op = {.kind = OP_RANDOM, .c = a.whole};
    op.seed = flag_random_bits(flag_random_bits(context->seed, 0), context->random_matrices++);

    /* The numbers are those of a dense matrix of this shape, if there can be one. */
    const flag_view reach = flag_band_reach(a.whole, a.kl, a.ku);
    const bool countable = a.whole.m <= INT64_MAX / flag_max(reach.n, 1);
    op.a = flag_dense(NULL, call.type, countable ? a.whole.m : reach.m, reach.n);
    return flag_submit_on_band(&call, op, a.kl, a.ku);
}

FLAG_Error flag_band_norm(flag_call *call, flag_op_kind kind, flag_band a, FLAG_Obj result)
{
    if (flag_is_empty(a.whole))
        return flag_submit_norm(call, kind, a.whole, result);
    flag_op op = {.kind = kind, .banded = true, .kl = a.kl, .ku = a.ku};
    op.a = flag_band_reach(a.whole, a.kl, a.ku);
    op.c = flag_result(call, "norm", result, flag_type_real(a.whole.type));
    return flag_submit(call, op);
}

FLAG_Error FLAG_Band_norm1(FLAG_Obj A, FLAG_Obj norm)
{
    flag_call call = flag_call_begin_batched(__func__);
    return flag_band_norm(&call, OP_NORM1, flag_band_matrix(&call, "A", A), norm);
}

FLAG_Error flag_band_skew_norm(flag_call *call, flag_band a, FLAG_Obj result)
{
    const FLAG_Dim n = a.whole.n, k = flag_max(a.kl, a.ku);
    flag_check_square(call, a.whole);
    FLAG_Obj W = flag_member_workspace(call, a.whole.type, 2 * k + 1, n);
    if (!flag_ok(call))
        return call->error;
    const flag_band w = {flag_band_in(flag_resolve(call, "W", W), n, n, k), k, k, k, k};
    flag_band_copy(call, a, w);
    const flag_op subtract = {.kind = OP_AXPY,
                              .alpha = flag_value(-1.0),
                              .a = flag_op_of(FLAG_CONJ_TRANSPOSE, a.whole),
                              .c = w.whole};
    flag_submit_on_band(call, subtract, a.ku, a.kl);
    flag_band_norm(call, OP_NORM1, w, result);
    FLAG_Obj_free(&W);
    return call->error;
}

static flag_band band_operand(flag_call *call, FLAG_Trans trans, FLAG_Obj A)
{
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    return flag_band_op_of(trans, flag_band_matrix(call, "A", A));
}

/* c := alpha a b + beta c. The rows of c that get no term are scaled alone. */
static FLAG_Error multiply(flag_call *call, FLAG_Obj alpha, flag_band a, flag_view b, FLAG_Obj beta,
                           flag_view c)
{
    flag_check_shapes(call, a.whole.m == c.m && a.whole.n == b.m && b.n == c.n,
                      "the operands must conform");
    flag_op op = {.kind = OP_GEMM, .banded = true, .kl = a.kl, .ku = a.ku};
    op.alpha = flag_coefficient(call, "alpha", alpha);
    op.beta = flag_coefficient(call, "beta", beta);
    if (!flag_check_members(call, c))
        return call->error;

    op.a = flag_band_reach(a.whole, a.kl, a.ku);
    const FLAG_Dim rows = flag_is_empty(op.a) || flag_scalar_is(op.alpha, 0.0) ? 0 : op.a.m;
    op.b = flag_block(b, 0, 0, op.a.n, b.n);
    op.c = flag_block(c, 0, 0, rows, c.n);
    const flag_view rest = flag_block(c, rows, 0, c.m - rows, c.n);
    if (flag_overlap(op.a, rest) || (rows < c.m && flag_overlap(op.beta.stored, op.c)))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "the result overlaps A or beta");
    flag_submit(call, op);
    if (flag_scalar_is(op.beta, 1.0))
        return call->error;
    return flag_submit_update(call, OP_SCALE, op.beta, rest, REGION_ALL);
}

FLAG_Error FLAG_Gbmm(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj B, FLAG_Obj beta,
                     FLAG_Obj C)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = band_operand(&call, trans, A);
    const flag_view b = flag_matrix(&call, "B", B);
    return multiply(&call, alpha, a, b, beta, flag_matrix(&call, "C", C));
}

FLAG_Error FLAG_Gbmv(FLAG_Trans trans, FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj x, FLAG_Obj beta,
                     FLAG_Obj y)
{
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = band_operand(&call, trans, A);
    const flag_view b = flag_vector(&call, "x", x);
    return multiply(&call, alpha, a, b, beta, flag_vector(&call, "y", y));
}
