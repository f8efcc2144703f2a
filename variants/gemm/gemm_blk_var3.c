#include <flag.h>

/* C := A B + C by outer products.
   Invariant: AL BT has been added to C. */
FLAG_Error FLAG_Gemm_blk_var3(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, FLAG_Dim nb)
{
    FLAG_Obj AL, AR,    A0, A1, A2,    BT,    B0,
                                       BB,    B1,
                                              B2;

    FLAG_Part_1x2(A, &AL, &AR, 0, FLAG_LEFT);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_width(AR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(AR, nb);

        FLAG_Repart_1x2_to_1x3(AL, AR,    &A0, &A1, &A2, b, FLAG_RIGHT);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_BOTTOM);

        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A1, B1, FLAG_ONE, C);

        FLAG_Cont_with_1x3_to_1x2(&AL, &AR,    A0, A1, A2, FLAG_LEFT);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_TOP);
    }
    return FLAG_Status();
}
