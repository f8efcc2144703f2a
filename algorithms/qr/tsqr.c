/* TSQR. Each block of rows has its own QR, Ai = Qi Si. The stack of the triangles Si is a shorter
   matrix with the same R, and block i of its Q, multiplied by Qi, is block i of A's.
   Blocks that are short for A's width take it in panels, whose reflectors update the rest. */
#include <inttypes.h>
#include <math.h>

#include "common/chunk.h"
#include "common/slice.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "ops/members.h"
#include "tall.h"

/* A stack is at least this many times shorter than the matrix that it comes from. */
enum { LEAST_ROWS_PER_COLUMN = 4, NARROWEST_PANEL = 8 };

/* A := its Q, and R := its R, from blocks of mb rows. */
static void orthonormalize(flag_call *call, FLAG_Obj A, FLAG_Obj R, FLAG_Dim mb)
{
    const FLAG_Dim n = FLAG_Obj_width(A), blocks = flag_max(FLAG_Obj_length(A) / mb, 1);
    FLAG_Obj S = flag_member_workspace(call, call->type, blocks * n, n);
    FLAG_Obj t = flag_member_workspace(call, call->type, blocks * n, 1);
    if (flag_ok(call)) {
        FLAG_TSQR_factor_blocks(A, t, S, mb, flag_panel_width(call, A));
        if (blocks > 1) {
            orthonormalize(call, S, R, mb);
        } else {
            FLAG_Copy(S, R);
            FLAG_Set_to_identity(S);
        }
        FLAG_TSQR_apply_blocks(A, t, S, mb);
    }
    flag_workspace_free(&t);
    flag_workspace_free(&S);
}

/* Element j of `is_finite` := whether the columns of A up to j are. */
static void find_finite_columns(flag_call *call, FLAG_Obj A, FLAG_Obj is_finite)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    FLAG_Obj norms = flag_member_workspace(call, flag_type_real(FLAG_Obj_datatype(A)), n, n);
    const flag_view d = flag_resolve(call, "workspace", norms);
    FLAG_Column_norms(A, FLAG_Obj_diagonal(norms, 0));
    for (FLAG_Dim j = 0; j < n && flag_ok(call); j++)
        flag_submit_guard(call, OP_DIAGONAL_IN_RANGE, 0.0, flag_block(d, 0, 0, j + 1, j + 1),
                          flag_rows_at(is_finite, j, 1));
    flag_workspace_free(&norms);
}

static void fill_other_columns(flag_call *call, double value, FLAG_Obj A, FLAG_Obj is_finite)
{
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(A) && flag_ok(call); j++)
        flag_submit_unless(call, flag_rows_at(is_finite, j, 1),
                           (flag_op){.kind = OP_FILL,
                                     .alpha = flag_value(value),
                                     .c = flag_resolve(call, "A", flag_column_of(A, j))});
}

/* Every reflector takes part in every column of Q. So the columns from the first NaN or infinity
   on are zero meanwhile, or they would spoil those before them. */
static void factor_panel(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Dim mb)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim n = FLAG_Obj_width(A);
    FLAG_Obj R = flag_member_workspace(call, type, n, n),
             identity = flag_member_workspace(call, type, n, n);
    FLAG_Obj is_finite = flag_member_workspace(call, FLAG_INT, n, 1);
    find_finite_columns(call, A, is_finite);
    fill_other_columns(call, 0.0, A, is_finite);
    orthonormalize(call, A, R, mb);
    if (flag_ok(call)) {
        FLAG_Set_to_identity(identity);
        FLAG_QR_reconstruct(A, t, identity);
        flag_multiply_factors(call, A, R, NULL);
    }
    fill_other_columns(call, NAN, A, is_finite);
    flag_workspace_free(&is_finite);
    flag_workspace_free(&identity);
    flag_workspace_free(&R);
}

/* Recursion on the columns, down to panels that suit blocks of mb rows. */
static void tsqr(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Dim mb)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const FLAG_Dim widest = mb / LEAST_ROWS_PER_COLUMN;
    if (m / 2 < mb) {
        flag_blocked_qr(call, A, t);
    } else if (n <= widest) {
        factor_panel(call, A, t, mb);
    } else {
        const FLAG_Dim k = (n + widest - 1) / widest / 2 * widest;
        const FLAG_Obj AL = flag_first_columns(A, k), tT = flag_rows_at(t, 0, k);
        const FLAG_Obj AR = flag_columns_at(A, k, n - k);
        tsqr(call, AL, tT, mb);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, AL, tT, AR);
        tsqr(call, flag_rows_at(AR, k, m - k), flag_rows_at(t, k, n - k), mb);
    }
}

/* A step takes many blocks of one member, or one block of many members, whichever are more. */
static void factor_members(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Dim mb)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    if (FLAG_Obj_is_batch(A) && call->members < m / mb) {
        flag_call alone = flag_call_alone(call);
        for (FLAG_Dim k = 0; k < call->members && flag_ok(&alone); k++)
            tsqr(&alone, FLAG_Obj_member(A, k), FLAG_Obj_member(t, k), mb);
        call->error = alone.error;
        return;
    }
    for (flag_chunk c = flag_first_chunk(call, A, (m / 2 + 4 * (flag_min(mb, m) + n)) * n);
         flag_has_chunk(&c); flag_next_chunk(&c))
        tsqr(&c.call, flag_chunk_of(&c, A), flag_chunk_of(&c, t), mb);
}

FLAG_Error FLAG_QR_tsqr(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_check_factors(&call, A, t);
    if (nb < 1)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "the block size nb is %" PRId64 "; the least is 1", nb);
    if (flag_ok(&call) && flag_is_tall(a.m, a.n))
        factor_members(&call, A, t,
                       flag_max(nb, LEAST_ROWS_PER_COLUMN * flag_min(a.n, NARROWEST_PANEL)));
    else if (flag_ok(&call))
        flag_blocked_qr(&call, A, t);
    return flag_scope_close(&scope);
}
