#include <flag.h>

/* A X + isgn X op(B) = C, from the bottom. Invariant: CB holds its part XB of X, and CT has lost
   ATR XB. */
FLAG_Error FLAG_Sylv_unb_var2(FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    FLAG_Obj ATL, ATR,    A00,  a01,     A02,     CT,    C0,
             ABL, ABR,    a10t, alpha11, a12t,    CB,    c1t,
                          A20,  a21,     A22,            C2;

    C = FLAG_Matching_triangles(A, B, C);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(C, &CT,
                     &CB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_length(CT) > 0) {
        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00,  &a01,     &A02,
                                            &a10t, &alpha11, &a12t,
                               ABL, ABR,    &A20,  &a21,     &A22, 1, 1, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(CT,    &C0,
                                      &c1t,
                               CB,    &C2, 1, FLAG_TOP);

        FLAG_Sylv_leaf(FLAG_NO_TRANSPOSE, transb, isgn, alpha11, B, c1t);
        FLAG_Ger(FLAG_MINUS_ONE, a01, c1t, C0);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00,  a01,     A02,
                                                 a10t, alpha11, a12t,
                                  &ABL, &ABR,    A20,  a21,     A22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&CT,    C0,
                                          c1t,
                                  &CB,    C2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
