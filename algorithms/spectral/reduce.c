/* The reductions in one stage that users call. The blocked loop runs until the device can keep the
   rest on chip, and its kernels finish. */

#include "ops/reduce.h"
#include "backend/reduction.h"
#include "common/choice.h"
#include "common/chunk.h"
#include "common/slice.h"
#include "common/staged.h"
#include "core/constant.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "ops/spectral.h"
#include "reverse.h"
#include "schedule/submit.h"

enum { PANEL = 32 }; /* reflectors, of which a step to bidiagonal form has two */

/* What the kernels get after so many steps: of a Hessenberg form, the trailing square alone. */
static flag_op left_to_kernels(flag_op op, FLAG_Dim steps)
{
    op = flag_rest_of_reduction(op, steps);
    if (op.kind == OP_TO_HESSENBERG)
        op.c = flag_block(op.c, steps, 0, op.c.n, op.c.n);
    return op;
}

/* The steps that the loop must take first. */
static FLAG_Dim steps_in_loop(const flag_call *call, flag_op op)
{
    for (FLAG_Dim steps = 0; steps < op.a.m && flag_ok(call); steps += PANEL) {
        const flag_op rest = left_to_kernels(op, steps);
        if (flag_fuses_spectral(call, &rest))
            return steps;
    }
    return op.a.m;
}

/* Returns whether the tuning table has had the loop take all steps. */
static bool reduce_as_tuned(flag_call *call, FLAG_Obj A, FLAG_Obj t, const FLAG_Obj *tv)
{
    flag_chosen chosen;
    if (!flag_choose_loop(call, tv != NULL ? TUNABLE_BIDIAG : TUNABLE_TRIDIAG, A, &chosen))
        return false;
    call->error = tv != NULL ? FLAG_Bidiag_blk_var1(A, t, *tv, chosen.choice.nb)
                             : FLAG_Tridiag_blk_var1(A, t, chosen.choice.nb);
    flag_choice_end(call, &chosen);
    return true;
}

/* For a lower triangle, or a matrix with m >= n. A tridiagonal form has no tv. */
static void reduce(flag_call *call, FLAG_Obj A, FLAG_Obj t, const FLAG_Obj *tv)
{
    if (reduce_as_tuned(call, A, t, tv))
        return;
    const flag_op op =
        tv != NULL ? flag_bidiag_steps(call, A, t, *tv) : flag_tridiag_steps(call, A, t);
    const FLAG_Dim steps = steps_in_loop(call, op);
    for (flag_chunk c = flag_first_chunk(call, A, (op.c.m + op.c.n) * 2 * PANEL);
         steps > 0 && flag_has_chunk(&c); flag_next_chunk(&c)) {
        const FLAG_Obj Ak = flag_chunk_of(&c, A), tk = flag_rows_at(flag_chunk_of(&c, t), 0, steps);
        if (tv != NULL)
            c.call.error = FLAG_Bidiag_blk_var1(
                Ak, tk, flag_rows_at(flag_chunk_of(&c, *tv), 0, steps), PANEL / 2);
        else
            c.call.error = FLAG_Tridiag_blk_var1(Ak, tk, PANEL);
    }
    if (steps < op.a.m)
        flag_submit(call, flag_rest_of_reduction(op, steps));
}

static void reduce_to_hessenberg(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    flag_chosen chosen;
    if (flag_choose_loop(call, TUNABLE_HESS, A, &chosen)) {
        call->error = FLAG_Hess_blk_var1(A, t, chosen.choice.nb);
        flag_choice_end(call, &chosen);
        return;
    }
    const flag_op op = flag_hess_steps(call, A, t);
    const FLAG_Dim steps = steps_in_loop(call, op), rest = op.c.n - steps;
    for (flag_chunk c = flag_first_chunk(call, A, op.c.n * 5 * PANEL);
         steps > 0 && flag_has_chunk(&c); flag_next_chunk(&c))
        c.call.error = FLAG_Hess_blk_var1(flag_chunk_of(&c, A),
                                          flag_rows_at(flag_chunk_of(&c, t), 0, steps), PANEL);
    if (steps == op.a.m)
        return;
    flag_submit(call, left_to_kernels(op, steps));
    if (steps > 0 && flag_ok(call))
        call->error = FLAG_Hess_apply_Q(
            FLAG_RIGHT, FLAG_NO_TRANSPOSE, FLAG_Obj_view(A, steps, steps, rest, rest),
            flag_rows_at(t, steps, rest - 1), FLAG_Obj_view(A, 0, steps, steps, rest));
}

/* ---- The upper triangle is the lower one of the matrix with its rows and columns reversed ---- */

static void reduce_reversed_copy(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    const FLAG_Dim n = FLAG_Obj_length(A);
    FLAG_Obj W = flag_workspace_for(call, A, call->type, n, n);
    if (flag_ok(call))
        call->error = FLAG_Copyr(FLAG_UPPER_TRIANGULAR, A, W);
    flag_reverse(call, FLAG_LEFT, W);
    flag_reverse(call, FLAG_RIGHT, W);
    reduce(call, W, t, NULL);
    flag_reverse(call, FLAG_LEFT, W);
    flag_reverse(call, FLAG_RIGHT, W);
    flag_reverse(call, FLAG_LEFT, t);
    if (flag_ok(call))
        call->error = FLAG_Copyr(FLAG_UPPER_TRIANGULAR, W, A);
    flag_workspace_free(&W);
}

static void reduce_upper(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    flag_op op = flag_tridiag_steps(call, A, t);
    op.region = REGION_UPPER;
    if (flag_ok(call) && flag_fuses_spectral(call, &op)) {
        flag_submit(call, op);
        return;
    }
    for (flag_chunk c = flag_first_chunk(call, A, op.c.m * op.c.n); flag_has_chunk(&c);
         flag_next_chunk(&c))
        reduce_reversed_copy(&c.call, flag_chunk_of(&c, A), flag_chunk_of(&c, t));
}

/* ---- The calls ---- */

FLAG_Error FLAG_Tridiag(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_region region = flag_triangle(&call, uplo);
    const flag_op op = flag_tridiag_steps(&call, A, t);
    flag_check_shapes(&call, op.a.m >= op.c.m - 1, "t must be as long as the subdiagonal of A");
    flag_staged a = flag_staged_open(&call, A, region);
    flag_staged taus = flag_staged_open(&call, t, REGION_ALL);
    if (flag_ok(&call) && op.c.m <= 1)
        FLAG_Hermitianize(uplo, a.object);
    else if (flag_ok(&call) && region == REGION_LOWER)
        reduce(&call, a.object, taus.object, NULL);
    else if (flag_ok(&call))
        reduce_upper(&call, a.object, taus.object);
    flag_staged_close(&call, &a);
    flag_staged_close(&call, &taus);
    return flag_scope_close(&scope);
}

/* A wide matrix has the reflectors of its transpose, with their scalars conjugated. */
FLAG_Error FLAG_Bidiag(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj tv)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_op op = flag_bidiag_steps(&call, A, tu, tv);
    flag_check_shapes(&call, op.a.m == flag_min(op.c.m, op.c.n),
                      "tu must be as long as the diagonal of A");
    flag_staged a = flag_staged_open(&call, A, REGION_ALL);
    flag_staged left = flag_staged_open(&call, tu, REGION_ALL);
    flag_staged right = flag_staged_open(&call, tv, REGION_ALL);
    if (flag_ok(&call) && op.c.m >= op.c.n) {
        reduce(&call, a.object, left.object, &right.object);
    } else if (flag_ok(&call)) {
        reduce(&call, FLAG_Obj_transposed(a.object), right.object, &left.object);
        FLAG_Conjugate(left.object);
        FLAG_Conjugate(right.object);
    }
    flag_staged_close(&call, &a);
    flag_staged_close(&call, &left);
    flag_staged_close(&call, &right);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Hess(FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_op op = flag_hess_steps(&call, A, t);
    flag_check_square(&call, op.c);
    flag_check_shapes(&call, op.a.m >= op.c.m - 1, "t must be as long as the subdiagonal of A");
    flag_staged a = flag_staged_open(&call, A, REGION_ALL);
    flag_staged taus = flag_staged_open(&call, t, REGION_ALL);
    if (flag_ok(&call))
        reduce_to_hessenberg(&call, a.object, taus.object);
    flag_staged_close(&call, &a);
    flag_staged_close(&call, &taus);
    return flag_scope_close(&scope);
}
