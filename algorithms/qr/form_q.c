/* Forming the Q of a QR or an LQ factorization. */
#include "common/chunk.h"
#include "common/slice.h"
#include "core/operand.h"
#include "object/workspace.h"

/* Deep enough for the speed of GEMM, and a small share of the work lies in the blocks. */
enum { BLOCK_SIZE = 256 };

static void form_from(flag_call *call, FLAG_Obj V, FLAG_Trans conj, FLAG_Obj t, FLAG_Obj Q)
{
    FLAG_Obj taus = flag_member_workspace(call, call->type, FLAG_Obj_length(t), 1);
    if (flag_ok(call)) {
        FLAG_Copyt(conj, t, taus);
        FLAG_Copy(V, flag_first_columns(Q, FLAG_Obj_width(V)));
        call->error = FLAG_QR_form_Q_blocked(Q, taus, BLOCK_SIZE);
    }
    flag_workspace_free(&taus);
}

/* The Q of an LQ is the transpose of that of the QR of the transpose, with tau conjugated. */
static FLAG_Error form(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin_batched(name);
    const FLAG_Trans turn = by_rows ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const flag_view a = flag_op_of(turn, flag_matrix(&call, "A", A));
    const flag_view given = flag_some_taus(&call, t, a);
    const flag_view q = flag_op_of(turn, flag_matrix(&call, "Q", Q));
    flag_check_shapes(&call, q.m == a.m && q.n <= q.m,
                      by_rows ? "Q must have the columns of A, and no more rows"
                              : "Q must have the rows of A, and no more columns");
    if (flag_check_members(&call, q) && by_rows) {
        A = FLAG_Obj_transposed(A);
        Q = FLAG_Obj_transposed(Q);
    }

    /* Reflectors beyond the last column of Q do not reach it. */
    const FLAG_Dim k = flag_min(given.m, q.n), b = flag_min(k, BLOCK_SIZE);
    for (flag_chunk c = flag_first_chunk(&call, Q, k + 2 * b * b); flag_has_chunk(&c);
         flag_next_chunk(&c))
        form_from(&c.call, flag_first_columns(flag_chunk_of(&c, A), k),
                  by_rows ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE,
                  flag_rows_at(flag_chunk_of(&c, t), 0, k), flag_chunk_of(&c, Q));
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_QR_form_Q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q)
{
    return form(__func__, false, A, t, Q);
}

FLAG_Error FLAG_LQ_form_Q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q)
{
    return form(__func__, true, A, t, Q);
}
