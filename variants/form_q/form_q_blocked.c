#include <flag.h>

/* V := the first columns of the product of its reflectors, which are I - V X. The triangle X
   solves a unit triangular system with the top of V^H on its right side. V holds its ones and
   zeros, and W has room for two triangles. */
static void form_panel(FLAG_Obj V, FLAG_Obj t, FLAG_Obj W)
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

/* Q from its reflectors, backwards and in place, as in LAPACK's orgqr. Invariant: ABR holds the
   first columns of the product of the reflectors of tB, ATR is zero, and ATL and ABL hold the
   reflectors of tT. */
FLAG_Error FLAG_QR_form_Q_blocked(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,
                          A20, A21, A22,           t2;
    FLAG_Obj AB1, AB2;
    const FLAG_Dim k = FLAG_Obj_length(t);

    if (nb < 1)
        return FLAG_Status_keep(FLAG_ERROR_ARGUMENT, 0,
                                "FLAG_QR_form_Q_blocked: the block size nb must be at least 1");
    A = FLAG_Matching_steps(A, t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, k, k, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, k, FLAG_TOP);

    const FLAG_Dim widest = FLAG_Block_size(ATL, nb);
    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj W = FLAG_Workspace_like(&work, A, widest, 2 * widest);

    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, ATL);
    FLAG_Set(FLAG_ZERO, ATR);
    FLAG_Set_to_identity(ABR);

    while (FLAG_Obj_length(ATL) > 0) {
        /* The short block comes first, so that all start at multiples of nb. */
        const FLAG_Dim b = (FLAG_Obj_length(ATL) - 1) % nb + 1;

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_TOP);

        FLAG_Merge_2x1(A11, A21, &AB1);
        FLAG_Merge_2x1(A12, A22, &AB2);

        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, AB1, t1, AB2);
        form_panel(AB1, t1, W);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_BOTTOM);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
