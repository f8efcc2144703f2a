#include <flag.h>

/* Right-looking L D L', a pivot at a time. Invariant: ATL and ABL hold their parts of L and D, and
   ABR holds the Schur complement. After a pivot of order 2 the first column of ABR is factored
   too, and its step has nothing left to do. */
FLAG_Error FLAG_LDL_unb_var1(FLAG_Conj conj, FLAG_Pivoting pivoting,
                             FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     LB,    l1t,    WB,    w1t,
             ABL, ABR,    a10t, alpha11, a12t,           L2,            W2,
                          A20,  a21,     A22;

    const FLAG_Trans trans = conj == FLAG_CONJUGATE ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE;

    A = FLAG_Matching_ldl(conj, pivoting, A, e, p);
    if (FLAG_Obj_length(A) == 0)
        return FLAG_Status();

    FLAG_Workspace work = FLAG_Workspace_begin();
    LB = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 2);
    WB = FLAG_Workspace_like(&work, A, FLAG_Obj_length(A), 2);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);

    while (FLAG_Obj_length(ABR) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_BR);
        FLAG_Part_2x1(LB, &l1t,
                          &L2, 1, FLAG_TOP);
        FLAG_Part_2x1(WB, &w1t,
                          &W2, 1, FLAG_TOP);

        FLAG_LDL_panel(conj, pivoting, A, e, p, LB, WB);
        FLAG_Gemmt(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, trans,
                   FLAG_MINUS_ONE, W2, L2, FLAG_ONE, A22);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_TL);
        LB = L2;
        WB = W2;
    }
    FLAG_Workspace_end(&work);
    return FLAG_Status();
}
