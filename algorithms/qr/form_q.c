/* Q from its reflectors, in their place. */
#include "common/readback.h"
#include "core/operand.h"
#include "object/workspace.h"

/* Deep enough for the speed of GEMM, and a small share of the work lies in the blocks. */
enum { BLOCK_SIZE = 256 };

/* V := the first columns of the product of its reflectors, which are I - V X. As in reflect.c, the
   triangle X solves a unit triangular system, here with the top of V^H on its right side. V holds
   its ones and zeros. W has room for two triangles. */
static void form_block(FLAG_Obj V, FLAG_Obj t, FLAG_Obj W)
{
    const FLAG_Dim b = FLAG_Obj_width(V);
    const FLAG_Obj S = FLAG_Obj_view(W, 0, 0, b, b), X = FLAG_Obj_view(W, 0, b, b, b);

    FLAG_Set(FLAG_ZERO, S);
    FLAG_Herk(FLAG_UPPER_TRIANGULAR, FLAG_CONJ_TRANSPOSE, FLAG_ONE, V, FLAG_ZERO, S);
    FLAG_Copyt(FLAG_CONJ_TRANSPOSE, FLAG_Obj_view(V, 0, 0, b, b), X);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, t, FLAG_Obj_view(W, 0, 0, b, 2 * b));
    FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG, FLAG_ONE, S, X);
    FLAG_Trmm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
              FLAG_MINUS_ONE, X, V);
    FLAG_Shift_diag(FLAG_NO_CONJUGATE, FLAG_ONE, V);
}

/* Invariant: QBR holds the first columns of the product of the reflectors of tB, with zeros above
   it, and the earlier reflectors lie to its left. */
static void form_backwards(FLAG_Obj Q, FLAG_Obj t, FLAG_Obj W)
{
    const FLAG_Dim k = FLAG_Obj_length(t);
    FLAG_Obj QTL, QTR, QBL, QBR, Q00, Q01, Q02, Q10, Q11, Q12, Q20, Q21, Q22;
    FLAG_Obj tT, tB, t0, t1, t2, QB1, QB2;

    FLAG_Part_2x2(Q, &QTL, &QTR, &QBL, &QBR, k, k, FLAG_TL);
    FLAG_Part_2x1(t, &tT, &tB, k, FLAG_TOP);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, QTL);
    FLAG_Set(FLAG_ZERO, QTR);
    FLAG_Set_to_identity(QBR);

    while (FLAG_Obj_length(tT) > 0) {
        /* The short block comes first, so that all start on a boundary. */
        const FLAG_Dim b = (FLAG_Obj_length(tT) - 1) % BLOCK_SIZE + 1;

        FLAG_Repart_2x2_to_3x3(QTL, QTR, &Q00, &Q01, &Q02, &Q10, &Q11, &Q12, QBL, QBR, &Q20, &Q21,
                               &Q22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(tT, &t0, &t1, tB, &t2, b, FLAG_TOP);

        FLAG_Merge_2x1(Q11, Q21, &QB1);
        FLAG_Merge_2x1(Q12, Q22, &QB2);

        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, QB1, t1, QB2);
        form_block(QB1, t1, W);

        FLAG_Cont_with_3x3_to_2x2(&QTL, &QTR, Q00, Q01, Q02, Q10, Q11, Q12, &QBL, &QBR, Q20, Q21,
                                  Q22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&tT, t0, t1, &tB, t2, FLAG_BOTTOM);
    }
}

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
    const FLAG_Dim k = flag_min(given.m, q.n), b = flag_min(k, BLOCK_SIZE);
    FLAG_Obj taus = flag_workspace(&call, a.type, k, 1);
    FLAG_Obj W = flag_workspace(&call, a.type, b, 2 * b);
    if (flag_ok(&call)) {
        A = by_rows ? FLAG_Obj_transposed(A) : A;
        Q = by_rows ? FLAG_Obj_transposed(Q) : Q;
        FLAG_Copyt(by_rows ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE,
                   FLAG_Obj_view(t, 0, 0, k, 1), taus);
        FLAG_Copy(FLAG_Obj_view(A, 0, 0, a.m, k), FLAG_Obj_view(Q, 0, 0, a.m, k));
        form_backwards(Q, taus, W);
    }
    flag_workspace_free(&W);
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
