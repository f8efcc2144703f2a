#include <flag.h>

/* A X + isgn X op(B) = C, from the bottom. Invariant: CB holds its part XB of X, and CT has lost
   ATR XB. */
FLAG_Error FLAG_Sylv_blk_var2(FLAG_Trans transb, FLAG_Obj isgn, FLAG_Obj A, FLAG_Obj B, FLAG_Obj C,
                              FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    CT,    C0,
             ABL, ABR,    A10, A11, A12,    CB,    C1,
                          A20, A21, A22,           C2;

    C = FLAG_Matching_triangles(A, B, C);

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(C, &CT,
                     &CB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_length(CT) > 0) {
        const FLAG_Dim b = FLAG_Block_size(CT, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(CT,    &C0,
                                      &C1,
                               CB,    &C2, b, FLAG_TOP);

        FLAG_Sylv_leaf(FLAG_NO_TRANSPOSE, transb, isgn, A11, B, C1);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A01, C1, FLAG_ONE, C0);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&CT,    C0,
                                          C1,
                                  &CB,    C2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
