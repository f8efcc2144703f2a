#include <flag.h>

/* C := A B + C for a symmetric A in the lower triangle, by rows.
   Invariant: ATL BT + ABL^T BB has been added to CT, and CB is untouched. */
FLAG_Error FLAG_Symm_blk_var1(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj ATL, ATR,    A00, A01, A02,    BT,    B0,    CT,    C0,
             ABL, ABR,    A10, A11, A12,    BB,    B1,    CB,    C1,
                          A20, A21, A22,           B2,           C2;

    FLAG_Part_2x2(A, &ATL, &ATR,
                     &ABL, &ABR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);
    FLAG_Part_2x1(C, &CT,
                     &CB, 0, FLAG_TOP);

    while (FLAG_Obj_max_dim(ABR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(ABR, nb);

        FLAG_Repart_2x2_to_3x3(ATL, ATR,    &A00, &A01, &A02,
                                            &A10, &A11, &A12,
                               ABL, ABR,    &A20, &A21, &A22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_BOTTOM);
        FLAG_Repart_2x1_to_3x1(CT,    &C0,
                                      &C1,
                               CB,    &C2, b, FLAG_BOTTOM);

        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A10, B0, FLAG_ONE, C1);
        FLAG_Symm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_ONE, A11, B1, FLAG_ONE, C1);
        FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A21, B2, FLAG_ONE, C1);

        FLAG_Cont_with_3x3_to_2x2(&ATL, &ATR,    A00, A01, A02,
                                                 A10, A11, A12,
                                  &ABL, &ABR,    A20, A21, A22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_TOP);
        FLAG_Cont_with_3x1_to_2x1(&CT,    C0,
                                          C1,
                                  &CB,    C2, FLAG_TOP);
    }
    return FLAG_Status();
}
