#include <flag.h>

/* The reduction to tridiagonal form, blocked as by Dongarra, Hammarling and Sorensen. Invariant:
   ATL and ABL hold their parts of T and of the reflectors, and those have been applied to ABR from
   both sides. */
FLAG_Error FLAG_Tridiag_blk_var1(FLAG_Obj A, FLAG_Obj t, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    tT,    t0,
             ABL, ABR,    A10, A11, A12,    tB,    t1,
                          A20, A21, A22,           t2;

    A = FLAG_Matching_tridiag(A, t);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(t, &tT,
                     &tB, 0, FLAG_TOP);

    while (FLAG_Obj_length(tB) > 0 && FLAG_Obj_length(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(tB, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(tT,    &t0,
                                      &t1,
                               tB,    &t2, b, FLAG_BOTTOM);

        FLAG_Tridiag_panel(ABR, t1);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&tT,    t0,
                                          t1,
                                  &tB,    t2, FLAG_TOP);
    }
    return FLAG_Status();
}
