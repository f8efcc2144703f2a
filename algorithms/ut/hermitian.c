/* Real reflectors differ only where LAPACK takes the identity, and the UT transform negates a row.

   A complex one differs in its vector, and so do all that follow it. But the columns of the product
   Q are the same up to phases, so Householder reconstruction (ops/reconstruct.c) finds them: an LU
   factorization of Q - diag(s), with each s opposite in phase to its pivot. */
#include "hermitian.h"

#include "common/chunk.h"
#include "common/slice.h"
#include "object/workspace.h"
#include "ops/conditional.h"

/* Each t lies from 1 to 2, or is 0 and becomes 2. No sum here is rounded. */
static void replace_identities(flag_call *call, flag_view t, flag_view s)
{
    flag_submit_update(call, OP_SHIFT, flag_value(-0.5), t, REGION_ALL);
    flag_submit_update(call, OP_FILL, flag_value(1.0), s, REGION_ALL);
    flag_submit(call, (flag_op){.kind = OP_SIGN_ROWS, .alpha = flag_value(1.0), .a = t, .c = s});
    flag_submit(call, (flag_op){.kind = OP_AXPY, .alpha = flag_value(-1.0), .a = s, .c = t});
    flag_submit_update(call, OP_SHIFT, flag_value(1.5), t, REGION_ALL);
}

static void reconstruct(flag_call *call, FLAG_Obj V, FLAG_Obj t, FLAG_Obj s)
{
    const FLAG_Dim m = FLAG_Obj_length(V), k = FLAG_Obj_length(t);
    FLAG_Obj Q = flag_member_workspace(call, call->type, m, k);
    FLAG_Obj sizes = flag_member_workspace(call, flag_type_real(call->type), k, 1);
    if (flag_ok(call))
        call->error = FLAG_QR_form_Q(V, t, Q);
    if (flag_ok(call)) {
        const FLAG_Obj QT = flag_rows_at(Q, 0, k), pivots = FLAG_Obj_diagonal(QT, 0);
        flag_submit_step(call, (flag_op){.kind = OP_LU,
                                         .c = flag_resolve(call, "Q", QT),
                                         .shifted = true,
                                         .hermitian = true});
        FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
                  QT, flag_rows_at(Q, k, m - k));
        flag_submit(call, (flag_op){.kind = OP_COPY,
                                    .a = flag_resolve(call, "Q", Q),
                                    .c = flag_resolve(call, "V", flag_first_columns(V, k)),
                                    .region = REGION_STRICTLY_LOWER});

        /* A pivot is -s t. */
        FLAG_Column_norms(FLAG_Obj_transposed(pivots), sizes);
        FLAG_Set(FLAG_ONE, t);
        FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, sizes, t);
        FLAG_Copy(pivots, s);
        FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, sizes, s);
        FLAG_Scal(FLAG_MINUS_ONE, s);
    }
    flag_workspace_free(&sizes);
    flag_workspace_free(&Q);
}

void flag_make_hermitian(flag_call *call, FLAG_Obj V, FLAG_Obj t, FLAG_Obj s)
{
    const flag_view taus = flag_resolve(call, "t", t);
    if (!flag_type_is_complex(taus.type) || flag_is_empty(taus)) {
        replace_identities(call, taus, flag_resolve(call, "s", s));
        return;
    }
    for (flag_chunk c = flag_first_chunk(call, V, (FLAG_Obj_length(V) + 1) * taus.m);
         flag_has_chunk(&c); flag_next_chunk(&c))
        reconstruct(&c.call, flag_chunk_of(&c, V), flag_chunk_of(&c, t), flag_chunk_of(&c, s));
}

void flag_turn_rows(flag_call *call, FLAG_Obj s, FLAG_Obj R)
{
    const flag_view phases = flag_resolve(call, "s", s), r = flag_resolve(call, "R", R);
    flag_submit(call, (flag_op){.kind = OP_PRODUCT,
                                .a = phases,
                                .c = flag_block(r, 0, 0, phases.m, r.n),
                                .region = REGION_UPPER});
}

void flag_conjugate_reflectors(flag_call *call, FLAG_Obj V)
{
    const flag_view v = flag_resolve(call, "V", V);
    if (flag_type_is_complex(v.type))
        flag_submit(call, (flag_op){.kind = OP_COPY,
                                    .a = flag_conj_if(true, v),
                                    .c = v,
                                    .region = REGION_STRICTLY_LOWER});
}

FLAG_Error FLAG_QR_UT_panel(FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_view a = flag_matrix(&call, "A", A), taus = flag_taus(&call, t, a);
    FLAG_Obj s = flag_member_workspace(&call, call.type, taus.m, 1);
    if (flag_ok(&call))
        call.error = a.n == 1 && a.m > 0 ? FLAG_Househ(A, t) : FLAG_QR(A, t);
    flag_make_hermitian(&call, A, t, s);
    flag_turn_rows(&call, s, A);
    flag_workspace_free(&s);
    return flag_scope_close_queued(&scope);
}
