/* Forming the Q of a QR or an LQ factorization. */
#include "form_q/form_q.h"
#include "common/chunk.h"
#include "common/slice.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/workspace.h"

/* Deep enough for the speed of GEMM, and a small share of the work lies in the blocks. */
enum { BLOCK_SIZE = 256 };

/* The reflectors in a block of FLAG_QR_form_Q_copied, or 0 if the other loop is faster. That takes
   more launches on a GPU, but fewer passes over a tall matrix. */
static FLAG_Dim copied_block(const flag_call *call, FLAG_Obj Q, FLAG_Dim k)
{
    enum { WIDEST = 1024, MOST_BYTES = 64 << 20, SMALL_BYTES = 4 << 20, MOST_ROWS_PER_COLUMN = 8 };
    const FLAG_Dim m = FLAG_Obj_length(Q), column = m * flag_type_size(call->type);
    const bool is_tall = m > MOST_ROWS_PER_COLUMN * k && column * k > SMALL_BYTES;
    if (flag_advise(call).panel_rows == 0 || FLAG_Obj_is_batch(Q) || k == 0 || is_tall)
        return 0;
    const FLAG_Dim fitting = flag_min(MOST_BYTES / column, WIDEST), blocks = fitting / BLOCK_SIZE;
    return k <= fitting ? k : blocks > 1 ? blocks * BLOCK_SIZE : 0;
}

static void form_from(flag_call *call, FLAG_Obj V, FLAG_Trans conj, FLAG_Obj t, FLAG_Obj Q)
{
    FLAG_Obj taus = flag_member_workspace(call, call->type, FLAG_Obj_length(t), 1);
    const FLAG_Dim nb = copied_block(call, Q, FLAG_Obj_width(V));
    FLAG_Obj W = flag_workspace(call, call->type, FLAG_Obj_length(Q), nb);
    if (flag_ok(call)) {
        FLAG_Copyt(conj, t, taus);
        FLAG_Copy(V, flag_first_columns(Q, FLAG_Obj_width(V)));
        call->error = nb > 0 ? FLAG_QR_form_Q_copied(Q, taus, W)
                             : FLAG_QR_form_Q_blocked(Q, taus, BLOCK_SIZE);
    }
    flag_workspace_free(&W);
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
