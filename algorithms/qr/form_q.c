/* Forming the Q of a QR or an LQ factorization. */
#include "core/operand.h"
#include "object/workspace.h"

/* Deep enough for the speed of GEMM, and a small share of the work lies in the blocks. */
enum { BLOCK_SIZE = 256 };

/* The Q of an LQ is the transpose of that of the QR of the transpose, with tau conjugated. */
static FLAG_Error form(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin(name);
    const FLAG_Trans turn = by_rows ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const flag_view a = flag_op_of(turn, flag_matrix(&call, "A", A));
    const flag_view given = flag_some_taus(&call, t, a);
    const flag_view q = flag_op_of(turn, flag_matrix(&call, "Q", Q));
    flag_check_shapes(&call, q.m == a.m && q.n <= q.m,
                      by_rows ? "Q must have the columns of A, and no more rows"
                              : "Q must have the rows of A, and no more columns");

    /* Reflectors beyond the last column of Q do not reach it. */
    const FLAG_Dim k = flag_min(given.m, q.n);
    FLAG_Obj taus = flag_workspace(&call, a.type, k, 1);
    if (flag_ok(&call)) {
        A = by_rows ? FLAG_Obj_transposed(A) : A;
        Q = by_rows ? FLAG_Obj_transposed(Q) : Q;
        FLAG_Copyt(by_rows ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE,
                   FLAG_Obj_view(t, 0, 0, k, 1), taus);
        FLAG_Copy(FLAG_Obj_view(A, 0, 0, a.m, k), FLAG_Obj_view(Q, 0, 0, a.m, k));
        FLAG_QR_form_Q_blocked(Q, taus, BLOCK_SIZE);
    }
    flag_workspace_free(&taus);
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
