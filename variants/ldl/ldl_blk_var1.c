#include <flag.h>

/* Right-looking L D L' with pivots of order 1 and 2. Invariant: ATL and ABL hold their parts of L
   and D, and ABR holds the Schur complement. If a block of D reaches into ABR, its first column is
   factored too. */
FLAG_Error FLAG_LDL_blk_var1(FLAG_Conj conj, FLAG_Pivoting pivoting,
                             FLAG_Obj A, FLAG_Obj e, FLAG_Obj p, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    LT,    L0,    WT,    W0,
             ABL, ABR,    A10, A11, A12,    LB,    L1,    WB,    W1,
                          A20, A21, A22,           L2,           W2;

    const FLAG_Trans trans = conj == FLAG_CONJUGATE ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE;

    A = FLAG_Matching_ldl(conj, pivoting, A, e, p);
    if (FLAG_Obj_length(A) == 0)
        return FLAG_Status();
    nb = FLAG_Block_size(A, nb < FLAG_LDL_WIDEST ? nb : FLAG_LDL_WIDEST);

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj L = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), nb + 1);
    const FLAG_Obj W = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), nb + 1);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(L, &LT,
                     &LB, 0, FLAG_TOP);
    FLAG_Part_2x1(W, &WT,
                     &WB, 0, FLAG_TOP);

    while (FLAG_Obj_length(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(LT,    &L0,
                                      &L1,
                               LB,    &L2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(WT,    &W0,
                                      &W1,
                               WB,    &W2, b, FLAG_BOTTOM);

        FLAG_LDL_panel(conj, pivoting, A, e, p, LB, WB);
        FLAG_Gemmt(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, trans,
                   FLAG_MINUS_ONE, W2, L2, FLAG_ONE, A22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&LT,    L0,
                                          L1,
                                  &LB,    L2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&WT,    W0,
                                          W1,
                                  &WB,    W2, FLAG_TOP);
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
