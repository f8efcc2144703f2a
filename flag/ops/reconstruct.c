/* Householder reconstruction: the reflectors of a Q that was found without them, as in LAPACK's
   orhr_col.

   Householder QR takes a Q with orthonormal columns to a diagonal S of signs, so Q - S = V U, where
   V holds the reflectors and U is upper triangular with -S tau on its diagonal. That is an LU
   factorization. It picks each sign on its way, against that of the pivot, so that no pivot is
   below 1 and it needs no exchanges. Only the top n rows take part: the others are a solve. */
#include "reconstruct.h"

#include "conditional.h"
#include "core/operand.h"
#include "object/workspace.h"

static FLAG_Obj top_of(FLAG_Obj A)
{
    return FLAG_Obj_view(A, 0, 0, FLAG_Obj_width(A), FLAG_Obj_width(A));
}

static void divide(FLAG_Obj B, FLAG_Obj R)
{
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R,
              B);
}

/* UR := U R, with the upper triangle of U. A GPU does that several times as fast by GEMM. */
static void multiply(FLAG_Obj U, FLAG_Obj R, FLAG_Obj spare, FLAG_Obj UR)
{
    FLAG_Copy(U, spare);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, spare);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, spare, R, FLAG_ZERO, UR);
}

/* Takes tau from the U in `top`, and puts S R in its place. */
static void take_signs(flag_call *call, flag_view top, flag_view tau, flag_view r)
{
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = flag_diagonal(top), .c = tau});
    flag_submit(call, (flag_op){.kind = OP_COPY, .a = r, .c = top, .region = REGION_UPPER});
    flag_submit(call, (flag_op){.kind = OP_SIGN_ROWS,
                                .alpha = flag_value(-1.0),
                                .a = tau,
                                .c = top,
                                .region = REGION_UPPER});
    flag_submit(call,
                (flag_op){.kind = OP_SIGN_ROWS, .alpha = flag_value(1.0), .a = tau, .c = tau});
}

/* If R is I and the top rows of A are zero, the other rows stay as they are. */
static void reconstruct(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj R)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    FLAG_Obj storage = flag_member_workspace(call, FLAG_Obj_datatype(A), n, 2 * n);
    if (!flag_ok(call))
        return;
    const FLAG_Obj AT = top_of(A), AB = FLAG_Obj_view(A, n, 0, m - n, n);
    const FLAG_Obj UR = FLAG_Obj_transposed(FLAG_Obj_view(storage, 0, n, n, n));
    const flag_view top = flag_resolve(call, "A", AT);

    divide(AT, R);
    flag_submit_step(call, (flag_op){.kind = OP_LU, .c = top, .shifted = true});
    multiply(AT, R, FLAG_Obj_view(storage, 0, 0, n, n), UR);
    divide(AB, UR);
    take_signs(call, top, flag_resolve(call, "t", t), flag_resolve(call, "R", R));
    flag_workspace_free(&storage);
}

FLAG_Error FLAG_QR_reconstruct(FLAG_Obj A, FLAG_Obj t, FLAG_Obj R)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A), tau = flag_taus(&call, t, a);
    const flag_view r = flag_matrix(&call, "R", R);
    flag_check_shapes(&call, a.m >= a.n, "A needs at least as many rows as columns");
    flag_check_shapes(&call, r.m == a.n && r.n == a.n, "R must be square, with the columns of A");
    flag_check_apart(&call, "R", r, "A", a);
    flag_check_apart(&call, "R", r, "t", tau);
    flag_check_members(&call, a);
    flag_check_members(&call, tau);
    if (flag_ok(&call) && !flag_is_empty(a))
        reconstruct(&call, A, t, R);
    return flag_scope_close_queued(&scope);
}

void flag_multiply_factors(flag_call *call, FLAG_Obj A, FLAG_Obj R, const FLAG_Obj *is_needed)
{
    const FLAG_Dim n = FLAG_Obj_width(A);
    FLAG_Obj storage = flag_member_workspace(call, FLAG_Obj_datatype(A), n, 2 * n);
    if (!flag_ok(call))
        return;
    const FLAG_Obj U = FLAG_Obj_view(storage, 0, 0, n, n), UR = FLAG_Obj_view(storage, 0, n, n, n);
    multiply(top_of(A), R, U, UR);
    if (is_needed != NULL)
        flag_submit_unless(call, *is_needed,
                           (flag_op){.kind = OP_SWAP,
                                     .a = flag_resolve(call, "U", U),
                                     .c = flag_resolve(call, "UR", UR)});
    FLAG_Copyr(FLAG_UPPER_TRIANGULAR, UR, top_of(A));
    flag_workspace_free(&storage);
}
