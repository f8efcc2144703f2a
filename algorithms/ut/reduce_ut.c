/* The two-sided reductions by the UT transform. Each is LAPACK's, after which the phases that the
   product of reflectors loses go to the rows and columns of the reduced matrix. */

#include "blocks.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "hermitian.h"
#include "object/workspace.h"
#include "schedule/submit.h"

/* The reflectors of one side: k of them in the columns of V. */
typedef struct side {
    FLAG_Dim k;
    FLAG_Obj V, t, s;
} side;

/* Those that start `skipped` rows below the diagonal of A, with t and s in two columns of W. */
static side side_of(FLAG_Obj A, FLAG_Dim skipped, FLAG_Obj W)
{
    const FLAG_Obj V = flag_rows_at(A, skipped, FLAG_Obj_length(A) - skipped);
    const FLAG_Dim k = FLAG_Obj_min_dim(V);
    return (side){k, V, FLAG_Obj_view(W, 0, 0, k, 1), FLAG_Obj_view(W, 0, 1, k, 1)};
}

/* A(i, i) := op(s[i]) A(i, i) */
static void turn(FLAG_Trans trans, FLAG_Obj s, FLAG_Obj A)
{
    const FLAG_Obj diagonal = FLAG_Obj_diagonal(A, 0);
    FLAG_Scal_elemwise(trans, flag_rows_at(s, 0, FLAG_Obj_length(diagonal)), diagonal);
}

/* The number of reflectors that reduce a square A. */
static FLAG_Dim check_square(flag_call *call, FLAG_Obj A, FLAG_Obj T)
{
    const flag_view a = flag_matrix(call, "A", A);
    const FLAG_Dim k = flag_max(a.m - 1, 0);
    flag_check_square(call, a);
    flag_ut_new_blocks(call, "T", T, k, a);
    flag_check_members(call, a);
    return k;
}

FLAG_Error FLAG_Tridiag_UT(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj T)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, uplo, FLAG_LOWER_TRIANGULAR, FLAG_LOWER_TRIANGULAR);
    const FLAG_Dim k = check_square(&call, A, T);
    FLAG_Obj W = flag_member_workspace(&call, call.type, k, 2);
    if (flag_ok(&call) && k > 0) {
        const side q = side_of(A, 1, W);
        call.error = FLAG_Tridiag(uplo, A, q.t);
        flag_make_hermitian(&call, q.V, q.t, q.s);
        turn(FLAG_NO_TRANSPOSE, q.s, q.V);
        turn(FLAG_CONJ_NO_TRANSPOSE, q.s, FLAG_Obj_view(A, 2, 1, k - 1, k - 1));
        flag_ut_store(&call, q.V, q.t, T);
    }
    flag_workspace_free(&W);
    return flag_scope_close_queued(&scope);
}

/* Column j of H := conj(s[j]) times itself, down to its second subdiagonal. */
static void turn_columns(flag_call *call, FLAG_Obj s, FLAG_Obj H)
{
    const flag_view phases = flag_conj_if(true, flag_resolve(call, "s", s));
    const flag_view h = flag_transposed(flag_resolve(call, "H", H));
    if (!flag_ok(call))
        return;
    flag_submit(call, (flag_op){.kind = OP_PRODUCT, .a = phases, .c = flag_block(h, 0, 0, h.m, 2)});
    flag_submit(call, (flag_op){.kind = OP_PRODUCT,
                                .a = phases,
                                .c = flag_block(h, 0, 2, h.m, h.n - 2),
                                .region = REGION_LOWER});
}

FLAG_Error FLAG_Hess_UT(FLAG_Obj A, FLAG_Obj T)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const FLAG_Dim k = check_square(&call, A, T);
    FLAG_Obj W = flag_member_workspace(&call, call.type, k, 2);
    if (flag_ok(&call) && k > 0) {
        const side q = side_of(A, 1, W);
        call.error = FLAG_Hess(A, q.t);
        flag_make_hermitian(&call, q.V, q.t, q.s);
        flag_turn_rows(&call, q.s, q.V);
        turn_columns(&call, q.s, FLAG_Obj_view(A, 0, 1, k + 1, k));
        flag_ut_store(&call, q.V, q.t, T);
    }
    flag_workspace_free(&W);
    return flag_scope_close_queued(&scope);
}

/* The number of reflectors in the columns of a bidiagonalized matrix, or in its rows. */
static FLAG_Dim reflectors_in(flag_view a, bool by_rows)
{
    return flag_max(flag_min(a.m, a.n) - (by_rows != (a.m < a.n)), 0);
}

/* As in an LQ, the reflectors in the rows are those of the transpose but for conjugates. */
static void reduce_to_bidiagonal(flag_call *call, FLAG_Obj A, FLAG_Obj TU, FLAG_Obj TV, FLAG_Obj W)
{
    const bool is_wide = FLAG_Obj_length(A) < FLAG_Obj_width(A);
    const side u = side_of(A, is_wide, flag_columns_at(W, 0, 2));
    const side v = side_of(FLAG_Obj_transposed(A), !is_wide, flag_columns_at(W, 2, 2));
    call->error = FLAG_Bidiag(A, flag_column_of(W, 0), flag_column_of(W, 2));
    FLAG_Conjugate(v.t);
    flag_make_hermitian(call, u.V, u.t, u.s);
    flag_make_hermitian(call, v.V, v.t, v.s);
    flag_conjugate_reflectors(call, v.V);
    if (!flag_ok(call))
        return;
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    for (FLAG_Dim offset = 0; offset <= 1; offset++) {
        turn(FLAG_NO_TRANSPOSE, u.s, FLAG_Obj_view(u.V, 0, offset, u.k, k - offset));
        turn(FLAG_NO_TRANSPOSE, v.s, FLAG_Obj_view(v.V, 0, offset, v.k, k - offset));
    }
    flag_ut_store(call, u.V, u.t, TU);
    flag_ut_store(call, v.V, v.t, TV);
}

FLAG_Error FLAG_Bidiag_UT(FLAG_Obj A, FLAG_Obj TU, FLAG_Obj TV)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A);
    const flag_view tu = flag_ut_new_blocks(&call, "TU", TU, reflectors_in(a, false), a);
    const flag_view tv = flag_ut_new_blocks(&call, "TV", TV, reflectors_in(a, true), a);
    flag_check_apart(&call, "TU", tu, "TV", tv);
    flag_check_members(&call, tu);
    flag_check_members(&call, a);
    FLAG_Obj W = flag_member_workspace(&call, call.type, flag_min(a.m, a.n), 4);
    if (flag_ok(&call) && !flag_is_empty(a))
        reduce_to_bidiagonal(&call, A, TU, TV, W);
    flag_workspace_free(&W);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_Tridiag_UT_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, uplo, FLAG_LOWER_TRIANGULAR, FLAG_LOWER_TRIANGULAR);
    const FLAG_Dim k = flag_max(flag_matrix(&call, "A", A).m - 1, 0);
    FLAG_Obj t = flag_ut_load(&call, "T", T, k, k);
    if (flag_ok(&call))
        FLAG_Tridiag_form_Q(uplo, A, t, Q);
    flag_workspace_free(&t);
    return flag_scope_close_queued(&scope);
}

static FLAG_Error form(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj T, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open_queued(name);
    flag_call call = flag_call_begin_batched(name);
    const flag_view a = flag_matrix(&call, "A", A);
    FLAG_Obj t = flag_ut_load(&call, by_rows ? "TV" : "TU", T, reflectors_in(a, by_rows),
                              flag_min(a.m, a.n));
    if (flag_ok(&call))
        call.error = (by_rows ? FLAG_Bidiag_form_V : FLAG_Bidiag_form_U)(A, t, Q);
    if (flag_ok(&call) && by_rows)
        FLAG_Conjugate(Q);
    flag_workspace_free(&t);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_Bidiag_UT_form_U(FLAG_Obj A, FLAG_Obj TU, FLAG_Obj U)
{
    return form(__func__, false, A, TU, U);
}

FLAG_Error FLAG_Bidiag_UT_form_V(FLAG_Obj A, FLAG_Obj TV, FLAG_Obj V)
{
    return form(__func__, true, A, TV, V);
}
