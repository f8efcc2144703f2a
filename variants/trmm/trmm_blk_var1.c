#include <flag.h>

/* B := L B for a lower triangular L, by rows of L.
   Invariant: BB holds its part of the product, and BT is untouched. */
FLAG_Error FLAG_Trmm_blk_var1(FLAG_Obj L, FLAG_Obj B, FLAG_Dim nb)
{
    FLAG_Obj LTL, LTR,    L00, L01, L02,    BT,    B0,
             LBL, LBR,    L10, L11, L12,    BB,    B1,
                          L20, L21, L22,           B2;

    FLAG_Part_2x2(L, &LTL, &LTR,
                     &LBL, &LBR, 0, 0, FLAG_BR);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_BOTTOM);

    while (FLAG_Obj_max_dim(LTL) > 0) {
        const FLAG_Dim b = FLAG_Block_size(LTL, nb);

        FLAG_Repart_2x2_to_3x3(LTL, LTR,    &L00, &L01, &L02,
                                            &L10, &L11, &L12,
                               LBL, LBR,    &L20, &L21, &L22, b, b, FLAG_TL);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_TOP);

        FLAG_Trmm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L11, B1);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, L10, B0, FLAG_ONE, B1);

        FLAG_Cont_with_3x3_to_2x2(&LTL, &LTR,    L00, L01, L02,
                                                 L10, L11, L12,
                                  &LBL, &LBR,    L20, L21, L22, FLAG_BR);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_BOTTOM);
    }
    return FLAG_Status();
}
